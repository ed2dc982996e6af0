"""A document's facts, as it states them on its own day, to how they stand on the day of the match.

What lasts, such as diabetes, stays proof. A drug, a denial or a cancer stays proof while the document is recent, and a
passing illness only while it is the latest. Anything else keeps its date, and is at most an assumption about today.
"""

from collections.abc import Iterable, Iterator
from math import ceil, floor, inf

from msgspec import Struct
from msgspec.structs import replace

from satir.language.measures import GESTATIONAL_AGE
from satir.logic.atoms import AGE, FEMALE, MALE, Aspect, Relation
from satir.logic.intervals import DAYS, NOW, Interval, Window
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact, Subject
from satir.patients.timeline.cancer import STAGE_FOUR, is_cancer, is_spread
from satir.patients.timeline.periods import EPISODE_DAYS, RECENT_DAYS
from satir.patients.timeline.standing import is_standing
from satir.terminology import Terminology, Trait

_ONGOING = (Relation.TAKING, Relation.UNDERGOING)
_TERM_WEEKS = 42
_COUNTED_IN_YEARS = 2


class Age(Struct, frozen=True):
    """How old a document is, and what has been written since."""

    days: Window
    latest: bool = True  # No other document is later.
    relisted: float | None = None  # The age in days of the first later list of medications.


def aged(facts: Iterable[Fact], age: Age, terminology: Terminology) -> Iterator[Fact]:
    for stated in facts:
        fact = replace(stated, recorded=age.days.far) if age.days.far else stated
        if age.days == NOW or fact.concept in (FEMALE, MALE) or fact.subject is not Subject.PATIENT:
            yield fact
        elif fact.amount:
            yield _number(fact, fact.amount, age.days, terminology)
        elif fact.relation is Relation.PLANNED:
            yield _plan(fact, age)
        else:
            yield from _state(fact, age, terminology)


def _shifted(window: Window, days: Window) -> Window:
    return Window(window.near + days.near, window.far + days.far)


def _number(fact: Fact, amount: Amount, days: Window, terminology: Terminology) -> Fact:
    known = amount.interval
    if fact.concept == AGE:
        low, high = known.low + days.near / DAYS["year"], known.high + days.far / DAYS["year"]
        if low >= _COUNTED_IN_YEARS and high != inf:
            low, high = floor(low), ceil(high)
        return replace(fact, amount=replace(amount, interval=Interval(low, high, high_open=True)))
    if fact.concept == GESTATIONAL_AGE and fact.possible == NOW:
        weeks = Interval(known.low + days.near / DAYS["week"], known.high + days.far / DAYS["week"])
        if weeks.high <= _TERM_WEEKS and days.far <= RECENT_DAYS:
            return replace(fact, amount=replace(amount, interval=weeks))
    if amount.aspect is Aspect.DURATION:
        grown = Interval(known.low + days.near, known.high + days.far)
        goes_on = lasts(fact, terminology) or is_cancer(fact.concept, terminology) or days.far <= EPISODE_DAYS
        return replace(fact, amount=replace(amount, interval=grown if goes_on else Interval(known.low, inf)))
    if amount.aspect is Aspect.STAGE and STAGE_FOUR.contains(known) and is_cancer(fact.concept, terminology):
        return fact
    possible = _shifted(fact.possible, days)
    return replace(
        fact, certain=None, possible=possible, historical=fact.historical or days.near > RECENT_DAYS
    )


def _plan(fact: Fact, age: Age) -> Fact:
    if age.latest and age.days.far <= EPISODE_DAYS:
        return fact
    doubt = fact.doubt or "it was planned at an earlier date"
    if age.days.near > RECENT_DAYS:
        return replace(fact, assertion=Assertion.HYPOTHETICAL, historical=True, doubt=doubt)
    return replace(fact, doubt=doubt)


def _state(fact: Fact, age: Age, terminology: Terminology) -> Iterator[Fact]:
    days, certain, possible = age.days, fact.certain, _shifted(fact.possible, age.days)
    current = certain is not None and certain.near <= 0
    if certain and current and _stands(fact, age, terminology):
        kept = tuple(name for name in fact.qualifiers if name not in words("changeable"))
        if kept != fact.qualifiers and days.far > RECENT_DAYS and fact.assertion is not Assertion.ABSENT:
            # The diabetes lasts, and that it was uncontrolled belongs to its date.
            yield replace(fact, certain=None, possible=possible, historical=True)
            fact = replace(fact, qualifiers=kept)
        yield replace(fact, certain=Window(0.0, certain.far + days.near), possible=Window(0.0, possible.far))
        return
    if certain:
        then = Window(certain.near + days.far, certain.far + days.near)
        certain = then if then.near <= then.far else None
    old = days.near > RECENT_DAYS
    if current and fact.relation in _ONGOING and fact.assertion is not Assertion.ABSENT:
        # It went on for an unknown time, and at most until a later list left it out.
        possible = Window(age.relisted or 0.0, possible.far)
        yield replace(fact, certain=certain, possible=possible, historical=old or age.relisted is not None)
        return
    yield replace(fact, certain=certain, possible=possible, historical=fact.historical or old)
    if current and (not old or fact.assertion is Assertion.ABSENT):
        today = Window(0.0, possible.far) if fact.assertion is Assertion.ABSENT else NOW
        yield replace(
            fact, certain=today, possible=today, doubt=fact.doubt or "it was recorded at an earlier date"
        )


def _stands(fact: Fact, age: Age, terminology: Terminology) -> bool:
    """Whether what was so on the document's day is so today."""
    if lasts(fact, terminology):
        return True
    if age.days.far > RECENT_DAYS:
        return False
    if fact.assertion is Assertion.ABSENT or is_cancer(fact.concept, terminology):
        return True
    if fact.relation in _ONGOING:
        return age.relisted is None
    return (age.latest and age.days.far <= EPISODE_DAYS) or is_standing(fact.concept, terminology)


def lasts(fact: Fact, terminology: Terminology) -> bool:
    if fact.relation is Relation.BIOMARKER:
        return True
    if fact.assertion is Assertion.ABSENT:
        return False
    chronic = terminology.has_trait(fact.concept, Trait.CHRONIC) or "chronic" in fact.qualifiers
    return chronic or fact.relation is Relation.ALLERGIC or is_spread(fact, terminology)
