"""Loosens the text's age limits where the registry's fields disagree with them."""

from collections.abc import Sequence

from msgspec import structs

from satir.logic.atoms import AGE, Atom, Has, Opaque, Within
from satir.logic.formulas import Formula, all_of, any_of, literals, rewrite
from satir.logic.intervals import Interval
from satir.trials.grammar.criterion import Criterion, with_formula
from satir.trials.grammar.formula_queries import SEXES, is_age
from satir.trials.grammar.study import Study
from satir.trials.grammar.wording import Sign

_EARLIEST_BIRTH = 22 / 53  # In years since conception.


def widen_to_registry_ages(criteria: Sequence[Criterion], study: Study) -> list[Criterion]:
    """Leave open the ages that the registry's fields admit and the text does not."""
    return [
        _within_registry_ages(criterion, study) if is_age(criterion.requirement.formula) else criterion
        for criterion in criteria
    ]


def _within_registry_ages(criterion: Criterion, study: Study) -> Criterion:
    """Loosen an age limit that is tighter than the registry's, since it may be for some patients only."""
    if study.youngest < _EARLIEST_BIRTH and criterion.shows(Sign.GESTATION):
        return with_formula(
            criterion, Opaque(criterion.requirement.text), "The weeks may be those of gestation."
        )
    registered = Interval(study.youngest, study.oldest + 1, high_open=True)

    def loosen(atom: Atom, helps: bool) -> Formula:
        if not (helps and type(atom) is Within and atom.measure.concept == AGE):
            return atom
        low = study.youngest if 0 < study.youngest < atom.interval.low - 0.01 else atom.interval.low
        high = (
            registered.high
            if study.oldest < 85 and registered.high > atom.interval.high + 1
            else atom.interval.high
        )
        if (low, high) == (atom.interval.low, atom.interval.high):
            return atom
        wider = structs.replace(atom, interval=structs.replace(atom.interval, low=low, high=high))
        return any_of(atom, all_of(wider, Opaque("the registry admits a wider range of ages")))

    formula = criterion.requirement.formula
    if any(type(atom) is Has and atom.concept not in SEXES for atom, _ in literals(formula)):
        return criterion
    return with_formula(
        criterion, rewrite(formula, loosen), "The registry's age limits are wider than the text's."
    )
