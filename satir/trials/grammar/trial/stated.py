"""Marks the criteria that count as unmet unless the patient's record states what they ask for."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.logic.atoms import Opaque, Relation
from satir.logic.formulas import AtLeast, any_of
from satir.trials.grammar.criterion import Criterion
from satir.trials.grammar.study import Study
from satir.trials.reading import Requirement


def mark_stated(criteria: Sequence[Criterion], study: Study) -> list[Criterion]:
    """Mark the inclusions that name the disease under study, which a patient's record must state."""
    return [replace(criterion, requirement=_marked(criterion, study)) for criterion in criteria]


def _marked(criterion: Criterion, study: Study) -> Requirement:
    named = [
        atom
        for atom in criterion.demanded
        if atom.relation in (Relation.FINDING, Relation.SUSPICION) and study.is_about(atom.concept)
    ]
    stand_ins = tuple(
        dict.fromkeys(
            (disease, atom.concept)
            for atom in named
            for disease in study.diseases
            if disease != atom.concept and disease in study.terminology.parents(atom.concept)
            if not any(
                study.terminology.disjoint(atom.concept, kind) for kind in study.terminology.children(disease)
            )
        )
    )
    formula = criterion.requirement.formula
    if named and type(formula) is AtLeast and formula.count == 1:
        # A note would mention an unread alternative to the disease as surely as the disease.
        formula = any_of(*(Opaque(p.text, False) if type(p) is Opaque else p for p in formula.parts))
    return replace(criterion.requirement, formula=formula, stated=bool(named), stand_ins=stand_ins)
