"""Narrows a cohort's bars, so that the disease under study and what the trial allows rule no one out."""

from collections.abc import Sequence

from msgspec import structs

from satir.language import opposed_qualifiers
from satir.logic.atoms import Atom, Has, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, literals, rewrite
from satir.logic.intervals import NOW
from satir.terminology import Trait
from satir.trials.grammar.criterion import Criterion, with_formula
from satir.trials.grammar.formula_queries import SEXES
from satir.trials.grammar.parse.terms import Cue, having
from satir.trials.grammar.study import Study

_ADVERSE = frozenset({"untreated", "symptomatic", "uncontrolled", "progressive", "unstable", "active"})


def exempt_study_disease(criteria: Sequence[Criterion], study: Study) -> list[Criterion]:
    """Narrow each bar so that it spares the disease under study, and what other criteria demand or allow."""
    wanted = [
        atom.concept
        for criterion in criteria
        for atom in criterion.demanded
        if atom.relation is Relation.FINDING
    ]
    spared = tuple(dict.fromkeys([*(() if study.prevents else study.diseases), *wanted]))
    # A sentence has already applied its own permissions, unless they are lines of its list.
    permitted = [(criterion, atom) for criterion in criteria for atom in criterion.permitted]
    return [
        _exempt(
            criterion,
            spared,
            [atom for by, atom in permitted if by is not criterion or by.item.children],
            study,
        )
        if any(type(atom) is Has and not helps for atom, helps in criterion.atoms)
        else criterion
        for criterion in criteria
    ]


def _exempt(
    criterion: Criterion, diseases: Sequence[str], permitted: Sequence[Has], study: Study
) -> Criterion:
    """Narrow one criterion's bars to spare `diseases` and what other lines allow."""
    ancestors = study.terminology.ancestors
    text = criterion.requirement.text

    def spare(atom: Atom, helps: bool) -> Formula:
        if helps or type(atom) is not Has or atom.concept in SEXES:
            return atom
        # A permission for another state of the thing ("treated", against "active") leaves the bar whole.
        own = [
            other.concept
            for other in permitted
            if finding(other) == finding(atom) and not _differ_in_state(atom, other)
        ]
        spared = [*own, *(diseases if finding(atom) else ())]
        kinds = {c for c in spared if c != atom.concept and atom.concept in ancestors(c)}
        if finding(atom) and having(criterion.terms, Cue.OTHER):
            kinds |= _with_a_form_under(atom.concept, study)
        narrowed = structs.replace(atom, besides=tuple(sorted({*atom.besides, *kinds})))
        if atom.concept in own or (finding(atom) and _is_the_disease(atom, diseases, study)):
            # A permission for "brain metastases, if ..." is seldom one for the untreated ones that are barred.
            adverse = not _ADVERSE.isdisjoint(atom.qualifiers) and all(
                _ADVERSE.isdisjoint(other.qualifiers) for other in permitted if other.concept == atom.concept
            )
            return all_of(narrowed, Opaque(f"{text} (another criterion admits it)", adverse or None))
        if finding(atom) and not atom.qualifiers and _may_be_its_cause(atom, diseases, criterion, study):
            return all_of(narrowed, Opaque("apart from the illness under study and its cause", presumed=True))
        return atom if atom.qualifiers and not (own or having(criterion.terms, Cue.OTHER)) else narrowed

    def finding(atom: Has) -> bool:
        return atom.relation is Relation.FINDING

    formula = criterion.requirement.formula
    changed = rewrite(formula, spare) if not _is_conditional(formula, criterion) else formula
    return with_formula(criterion, changed, "")


def _with_a_form_under(concept: str, study: Study) -> set[str]:
    """The diseases under study of which a form is a kind of the concept, as AIDS is an immunodeficiency."""
    terminology = study.terminology
    return {
        disease
        for disease in study.diseases
        if disease not in terminology.ancestors(concept)
        and any(concept in terminology.ancestors(form) for form in terminology.children(disease))
    }


def _differ_in_state(barred: Has, allowed: Has) -> bool:
    return any(opposed_qualifiers(one, other) for one in barred.qualifiers for other in allowed.qualifiers)


def _is_conditional(formula: Formula, criterion: Criterion) -> bool:
    """Whether a bar pairs a disease with a number. It then binds only some who have it, and needs no exemption."""
    atoms = [atom for atom, _ in literals(formula)]
    return (
        len(atoms) == 2
        and any(type(atom) is Within for atom in atoms)
        and not having(criterion.terms, Cue.OR)
    )


def _is_the_disease(atom: Has, diseases: Sequence[str], study: Study) -> bool:
    """Whether a bar could be met by the very illness that brings a patient to the trial."""
    if atom.qualifiers:
        return False
    if atom.concept in diseases:
        return True
    earlier = atom.window != NOW and not study.terminology.has_trait(atom.concept, Trait.CHRONIC)
    return earlier and not study.terminology.ancestors(atom.concept).isdisjoint(diseases)


def _may_be_its_cause(atom: Has, diseases: Sequence[str], criterion: Criterion, study: Study) -> bool:
    """Whether "previous thyroid disease" could be met by the illness under study under another name, or its cause."""
    ancestors = study.terminology.ancestors
    if (
        atom.window == NOW
        or having(criterion.terms, Cue.OTHER)
        or study.named("neoplasm") in ancestors(atom.concept)
    ):
        return False
    return any(atom.concept in ancestors(disease) for disease in diseases if disease in study.diseases)
