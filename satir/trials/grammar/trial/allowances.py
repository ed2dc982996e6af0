"""Leaves a limit open where another criterion relaxes it: "Up to 5 x ULN is allowed with liver metastases"."""

from collections.abc import Sequence
from functools import partial

from satir.logic.atoms import Atom, Opaque, Within
from satir.logic.formulas import Formula, all_of, any_of, rewrite
from satir.trials.grammar.criterion import Criterion, with_formula
from satir.trials.grammar.parse.limits.allowances import relaxed_measures
from satir.trials.grammar.study import Study

_WORDED = ("uln", "normal", "limit", "bilirubin", "mg/d")


def open_relaxed_limits(criteria: Sequence[Criterion], _study: Study) -> list[Criterion]:
    exceptions = [
        (concept, criterion)
        for criterion in criteria
        if any(word in criterion.requirement.text.lower() for word in _WORDED)
        for concept in relaxed_measures(criterion.requirement.text)
        if not _has_usual_limit(criterion, concept)
    ]
    found = list(criteria)
    for concept, exception in exceptions:
        change = partial(_with_way_out, concept, exception.requirement.text)
        found = [
            each
            if each.requirement.text == exception.requirement.text
            else with_formula(
                each, rewrite(each.requirement.formula, change), "Another criterion relaxes it."
            )
            for each in found
        ]
    return found


def _has_usual_limit(criterion: Criterion, concept: str) -> bool:
    """Whether it gives two limits, and so is the rule together with its exception."""
    limits = [atom for atom, _ in criterion.atoms if type(atom) is Within]
    return len({atom for atom in limits if atom.measure.concept == concept}) > 1


def _with_way_out(concept: str, words: str, atom: Atom, helps: bool) -> Formula:
    if type(atom) is not Within or atom.measure.concept != concept:
        return atom
    return any_of(atom, Opaque(words)) if helps else all_of(atom, Opaque(f"not excepted by: {words}"))
