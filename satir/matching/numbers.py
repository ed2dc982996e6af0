"""What a record says of a number: the latest value, as every value that it may stand for."""

from collections import defaultdict
from collections.abc import Iterable
from functools import reduce

from satir.language import measurement
from satir.logic.atoms import AGE, Aspect, Measure
from satir.logic.intervals import Interval
from satir.matching.belief import Belief
from satir.patients.record import Amount, Assertion, Fact, Subject
from satir.terminology import Terminology

FRESH_DAYS = 90
_LEVELS = (Aspect.VALUE, Aspect.TIMES_UPPER, Aspect.TIMES_LOWER)


class Numbers:
    def __init__(self, facts: Iterable[Fact], terminology: Terminology) -> None:
        self._terminology = terminology
        self._by_aspect: dict[Aspect, list[tuple[Fact, Amount]]] = defaultdict(list)
        for fact in facts:
            stated = fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN)
            if fact.amount and not fact.amount.interval.empty and stated and fact.subject is Subject.PATIENT:
                self._by_aspect[_family(fact.amount.aspect)].append((fact, fact.amount))

    def believe(self, measure: Measure) -> Belief | None:
        given = self._by_aspect.get(_family(measure.aspect), [])
        if measure.aspect in _LEVELS:
            return _latest(measure, [pair for pair in given if pair[0].concept == measure.concept])
        ancestors = self._terminology.ancestors
        if exact := [pair for pair in given if measure.concept in ancestors(pair[0].concept)]:
            return _latest(measure, exact)
        loose = [pair for pair in given if pair[0].concept in ancestors(measure.concept)]
        return _latest(measure, loose, "the record says it of a broader condition")


def _family(aspect: Aspect) -> Aspect:
    return Aspect.VALUE if aspect in _LEVELS else aspect


def _latest(measure: Measure, given: list[tuple[Fact, Amount]], doubt: str = "") -> Belief | None:
    if not given:
        return None
    age = min(fact.possible.far for fact, _ in given)
    values = {
        fact: interval
        for fact, amount in given
        if fact.possible.far == age and (interval := _convert(amount, measure))
    }
    if not values:
        return None
    values = {fact: interval for fact, interval in values.items() if not _doubt(fact)} or values
    # Undated values that agree narrow each other ("stage III", "stage IIIA"). Those that differ all stay open.
    narrowest = min(values.values(), key=lambda interval: (interval.last - interval.first, -interval.first))
    others = (interval for interval in values.values() if not interval.contains(narrowest))
    doubt = doubt or _doubt(next(iter(values)))
    if not doubt and age > FRESH_DAYS and _changeable(measure):
        doubt = f"the value may be over {FRESH_DAYS} days old"
    return Belief(reduce(Interval.hull, others, narrowest), tuple(values), doubt)


def _doubt(fact: Fact) -> str:
    return fact.doubt or ("the record is not sure of it" if fact.assertion is Assertion.UNCERTAIN else "")


def _changeable(measure: Measure) -> bool:
    if measure.aspect not in _LEVELS:
        return measure.aspect is Aspect.STAGE
    known = measurement(measure.concept)
    return measure.concept != AGE and (known is None or known.changeable)


def _convert(amount: Amount, measure: Measure) -> Interval | None:
    """The amount in the measure's aspect, whichever of the plausible normal limits the laboratory uses."""
    if amount.aspect is measure.aspect:
        return amount.interval
    known = measurement(measure.concept)
    if known is None:
        return None
    limits = {
        Aspect.VALUE: Interval.point(1),
        Aspect.TIMES_UPPER: known.upper_normal,
        Aspect.TIMES_LOWER: known.lower_normal,
    }
    given, wanted = limits[amount.aspect], limits[measure.aspect]
    if given is None or wanted is None or min(given.low, wanted.low) <= 0:
        return None
    return amount.interval.scaled(given.low / wanted.high).hull(
        amount.interval.scaled(given.high / wanted.low)
    )
