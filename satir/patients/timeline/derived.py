"""What follows from a record's numbers: BMI, kidney function, and the findings that extreme values name.

A derived interval holds the result of every reading of its inputs. It inherits their doubt, is as old as the oldest,
and is not made where the record states a value that is as recent.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import product
from math import isfinite

from msgspec.structs import replace

from satir.language import measurement
from satir.logic.atoms import AGE, FEMALE, LEVELS, MALE, Aspect, Relation
from satir.logic.intervals import NOW, Interval
from satir.patients.record import Amount, Assertion, Fact, Source, Subject
from satir.patients.timeline.equivalents import equivalents, worst_toxicities
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.patients.timeline.ruled_out import ruled_out_by_values, unable_to_bear
from satir.patients.timeline.uses import classes_by_use
from satir.resources import table
from satir.terminology import Terminology

BMI, WEIGHT, HEIGHT = "SATIR:bmi", "SATIR:weight", "SATIR:height"
CREATININE, EGFR, CLEARANCE = "SATIR:creatinine", "SATIR:egfr", "SATIR:creatinine_clearance"
ADULT = 18


def derive(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """The further facts that these imply. The given ones are not repeated."""
    own = [fact for fact in facts if fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT]
    latest: dict[str, Fact] = {}
    for fact in own:
        if (
            fact.amount
            and fact.amount.aspect in LEVELS
            and _rank(fact) <= _rank(latest.get(fact.concept, fact))
        ):
            latest[fact.concept] = fact
    sexes = [sex for sex in (FEMALE, MALE) if any(fact.concept == sex and not fact.doubt for fact in own)]
    age = _range(latest.get(AGE))
    adult = age is not None and age.low >= ADULT
    kidney = _kidney(latest, sexes or [FEMALE, MALE]) if adult else ()
    computed = _unless_stated([*_body_mass(latest, adult), *kidney], latest)
    known = latest | {fact.concept: fact for fact in computed}
    converted = _unless_stated(equivalents(known), known)
    absent = [
        *(ruled_out_by_values(known, facts, terminology) if adult else ()),
        *unable_to_bear(facts, terminology),
    ]
    child = age is not None and not adult
    named = (_finding(fact, terminology, child) for fact in (*latest.values(), *computed))
    suggested = () if child else _suggested([*latest.values(), *computed], facts, terminology)
    classes = classes_by_use(own, terminology)
    numbers = [*computed, *converted, *worst_toxicities(own, terminology)]
    return [
        replace(fact, source=Source.DERIVED)
        for fact in (*numbers, *filter(None, named), *suggested, *absent, *classes)
    ]


def _rank(fact: Fact) -> tuple[float, bool]:
    """The latest comes first, and a value before the same one as a multiple of its limit."""
    return fact.possible.far, fact.amount is None or fact.amount.aspect is not Aspect.VALUE


def _unless_stated(computed: Iterable[Fact], latest: dict[str, Fact]) -> list[Fact]:
    """A laboratory's own figure from the same weeks is better than a formula's."""
    return [
        fact
        for fact in computed
        if fact.concept not in latest or latest[fact.concept].possible.near > fact.possible.far + EPISODE_DAYS
    ]


def _range(fact: Fact | None) -> Interval | None:
    if fact is None or fact.amount is None or fact.amount.aspect is not Aspect.VALUE:
        return None
    interval = fact.amount.interval
    return interval if interval.low >= 0 and isfinite(interval.high) else None


def _computed(
    concept: str, inputs: Sequence[Fact | None], formulas: Iterable[Callable[..., float]]
) -> Iterator[Fact]:
    """Each formula is monotone in each input, so its extremes lie at the ends of their ranges."""
    given = [fact for fact in inputs if fact]
    ranges = [interval for fact in given if (interval := _range(fact)) and interval.low > 0]
    if len(ranges) < len(inputs):
        return
    corners = list(product(*((interval.low, interval.high) for interval in ranges)))
    results = [formula(*corner) for formula in formulas for corner in corners]
    low, high, known = min(results), max(results), measurement(concept)
    amount = Amount(Interval(low, high), value=round(results[0], 1), unit=known.unit if known else None)
    doubt = next((fact.doubt for fact in given if fact.doubt), "")
    oldest = max((fact.possible for fact in given if fact.concept != AGE), key=lambda window: window.far)
    certain = given[0].certain if oldest == given[0].possible else None
    yield replace(
        given[0], concept=concept, amount=amount, doubt=doubt, chief=False, certain=certain, possible=oldest
    )


def _body_mass(latest: dict[str, Fact], adult: bool) -> Iterator[Fact]:
    height = latest.get(HEIGHT)
    if height and adult:  # An adult's height does not go out of date.
        height = replace(height, possible=NOW)
    yield from _computed(BMI, [latest.get(WEIGHT), height], [lambda kg, cm: kg / (cm / 100) ** 2])


def _ckd_epi(female: bool) -> Callable[[float, float], float]:
    """The 2021 creatinine equation (Inker et al.)."""
    kappa, alpha, factor = (0.7, -0.241, 1.012) if female else (0.9, -0.302, 1.0)
    return lambda creatinine, age: float(
        142 * min(creatinine / kappa, 1) ** alpha * max(creatinine / kappa, 1) ** -1.2 * 0.9938**age * factor
    )


def _mdrd(factor: float) -> Callable[[float, float], float]:
    return lambda creatinine, age: float(175 * creatinine**-1.154 * age**-0.203 * factor)


def _cockcroft_gault(female: bool) -> Callable[[float, float, float], float]:
    return lambda creatinine, age, kg: (140 - age) * kg / (72 * creatinine) * (0.85 if female else 1.0)


def _kidney(latest: dict[str, Fact], sexes: Sequence[str]) -> Iterator[Fact]:
    inputs = [latest.get(CREATININE), latest.get(AGE)]
    females = [sex == FEMALE for sex in sexes]
    # A trial may use either equation, and MDRD with or without its race coefficient.
    older = [_mdrd((0.742 if female else 1.0) * race) for female in females for race in (1.0, 1.212)]
    yield from _computed(EGFR, inputs, [*map(_ckd_epi, females), *older])
    yield from _computed(CLEARANCE, [*inputs, latest.get(WEIGHT)], [*map(_cockcroft_gault, females)])


@cache
def _suggestive() -> list[tuple[str, Interval, str]]:
    rows = table("pipelines/cues/note-suggestive-values.tsv")
    return [(row["measure"], Interval(float(row["from"]), float(row["to"])), row["suggests"]) for row in rows]


def _suggested(values: Sequence[Fact], facts: Sequence[Fact], terminology: Terminology) -> Iterator[Fact]:
    """Conditions that a value points to, unless the record speaks of them itself."""
    ranges = {fact.concept: (fact, interval) for fact in values if (interval := _range(fact))}
    spoken = {fact.concept for fact in facts if fact.subject is Subject.PATIENT}
    for measure, telling, name in _suggestive():
        if measure in ranges and telling.contains(ranges[measure][1]):
            for concept in terminology.lookup(name)[:1]:
                if not any(concept in terminology.ancestors(other) for other in spoken):
                    fact = replace(
                        ranges[measure][0], concept=concept, amount=None, relation=Relation.FINDING
                    )
                    yield replace(fact, doubt="a value suggests it")


def _finding(fact: Fact, terminology: Terminology, child: bool) -> Fact | None:
    known, amount = measurement(fact.concept), fact.amount
    if (
        known is None
        or amount is None
        or (amount.aspect is Aspect.VALUE and not known.plausible.overlaps(amount.interval))
    ):
        return None
    for abnormal, aspect in ((known.low, Aspect.TIMES_LOWER), (known.high, Aspect.TIMES_UPPER)):
        if abnormal is None:
            continue
        past_limit = amount.interval.last < 1 if aspect is Aspect.TIMES_LOWER else amount.interval.first > 1
        flagged = amount.aspect is aspect and past_limit
        if flagged or (amount.aspect is Aspect.VALUE and abnormal.beyond.contains(amount.interval)):
            doubt = "no value is given" if flagged else "a child's normal range differs" if child else ""
            for concept in terminology.lookup(abnormal.finding)[:1]:
                certain = NOW if fact.possible == NOW else None
                return replace(
                    fact,
                    concept=concept,
                    relation=Relation.FINDING,
                    amount=None,
                    certain=certain,
                    doubt=fact.doubt or doubt,
                )
    return None
