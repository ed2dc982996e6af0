"""The frame of a limit on a measurement, a score or an age, and the formula that a filled frame stands for."""

from collections.abc import Sequence
from math import inf, isclose

from msgspec import Struct, structs
from msgspec.structs import replace

from satir.language import BLOOD_PRESSURE, Form, Quantity, Time, Timing, measurement, pressures, readings
from satir.language.measures import Measurement, measured_in
from satir.language.units import UPPER_NORMAL, size
from satir.logic.atoms import AGE, Has, Measure, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, any_of, negate
from satir.logic.intervals import Interval, Window
from satir.logic.treatments import LINES
from satir.trials.grammar.opaque import either_reading
from satir.trials.grammar.parse.terms import Term
from satir.trials.grammar.study import Study

FRESH_DAYS = 93  # A shorter window only says how fresh a test must be, which screening will see to.
_CONCENTRATION = ("mass", "volume")
_TRANSAMINASES = {"SATIR:transaminases": ("SATIR:ast", "SATIR:alt")}
# A trial that asks for one of these without a comparator asks for at least that much.
FLOORS = frozenset(
    f"SATIR:{name}"
    for name in (
        *("platelets", "neutrophils", "wbc", "hemoglobin", "albumin"),
        *("creatinine_clearance", "egfr", "lvef", "life_expectancy"),
    )
)


class Allowance(Struct, frozen=True):
    """Another limit, which takes the place of the usual one in some circumstances."""

    bound: Quantity
    words: str  # The circumstances as written.
    circumstances: tuple[
        tuple[Relation, str], ...
    ] = ()  # Any of these is enough. Concepts are given by name.
    complete: bool = False  # The words name no others.
    concept: str = ""  # What it limits, if not the frame's own measure.


class Limit(Struct, frozen=True):
    concept: str
    bound: Quantity
    restated: tuple[Quantity, ...] = ()  # The same limit in other units.
    allowances: tuple[Allowance, ...] = ()
    window: Window | None = None  # When the value must have been taken.
    manner: str = ""  # Words on how it is taken that a record seldom answers: "on two occasions".
    support: str = ""  # Words on the treatment with or without which it is taken.


def limit_formula(limit: Limit, study: Study, demanded: bool) -> Formula | None:
    """The formula, or None if the numbers do not fit the measure. `demanded` tells whether its truth helps."""
    limit = replace(limit, concept=measured_in(limit.concept, limit.bound.unit))
    if parts := _TRANSAMINASES.get(limit.concept):
        each = [limit_formula(replace(limit, concept=part), study, demanded) for part in parts]
        found = [formula for formula in each if formula is not None]
        return None if not found else any_of(*found) if limit.bound.interval.high == inf else all_of(*found)
    stated = (_bounded(limit.concept, bound, study, demanded) for bound in (limit.bound, *limit.restated))
    formula = next((each for each in stated if each is not None), None)
    if formula is None:
        return _repaired(limit, study, demanded)
    if limit.bound.form is Form.VALUE and limit.concept != LINES:
        formula = if_unsigned(formula, limit.bound.text, demanded)
    for allowance in limit.allowances:
        formula = _allowing(formula, limit, allowance, study, demanded)
    # A value that must be abnormal "off treatment" may be so once the treatment stops.
    unwell = (limit.bound.interval.low == -inf) == (limit.concept in FLOORS)
    manner = limit.manner or (limit.support if demanded and unwell else "")
    return with_notes(formula, limit.window, manner, limit.support, demanded)


def with_notes(formula: Formula, window: Window | None, manner: str, support: str, demanded: bool) -> Formula:
    """Add what is said of a value's taking, in such a way that a limit which the record's value meets is met."""
    if demanded and window and window.far > FRESH_DAYS:
        formula = any_of(formula, Opaque("another value in the time that the trial allows", presumed=False))
    how = manner if demanded else ", ".join(filter(None, (manner, support)))
    return if_so_measured(formula, how, demanded) if how else formula


def is_recent(term: Term) -> bool:
    """Whether a time only says how fresh a test must be, which screening will see to."""
    time = term.lexeme
    return (
        type(time) is Time
        and time.timing is Timing.WITHIN
        and not time.link
        and time.window.far <= FRESH_DAYS
    )


def if_unsigned(limit: Formula, words: str, demanded: bool) -> Formula:
    """Keep a demand for one exact rank from ruling anyone out, since the registry often loses the sign of "≤ 2"."""
    return any_of(limit, Opaque(f"another reading of {words}", presumed=False)) if demanded else limit


def if_so_measured(limit: Formula, how: str, demanded: bool) -> Formula:
    """Qualify a limit by how it is measured ("fasting"). The record's value is presumed to be of that kind."""
    if demanded:
        return any_of(limit, Opaque(f"another value, measured as the trial asks ({how})", presumed=False))
    return all_of(limit, Opaque(f"measured as the trial asks ({how})", presumed=True))


def _allowing(usual: Formula, limit: Limit, allowance: Allowance, study: Study, demanded: bool) -> Formula:
    bound = allowance.bound
    if not bound.unit and limit.bound.unit == UPPER_NORMAL:
        bound = replace(bound, unit=UPPER_NORMAL)
    if bound.form is Form.VALUE:  # "(5 times in liver disease)" points the same way as the usual limit.
        bound = _directed(bound, upward=limit.bound.interval.high == inf)
    other = _bounded(allowance.concept or limit.concept, bound, study, demanded)
    known = [
        Has(relation, concept)
        for relation, name in allowance.circumstances
        for concept in study.terminology.lookup(name)[:1]
    ]
    applies = any_of(*known) if known and allowance.complete else any_of(*known, Opaque(allowance.words))
    if other is None:
        return any_of(usual, applies) if demanded else all_of(usual, negate(applies))
    if demanded:
        return any_of(usual, all_of(applies, other))
    return all_of(usual, any_of(negate(applies), other))


def _directed(number: Quantity, upward: bool) -> Quantity:
    value = number.interval.low
    return replace(number, form=Form.BOUND, interval=Interval(low=value) if upward else Interval(high=value))


def _repaired(limit: Limit, study: Study, demanded: bool) -> Formula | None:
    """Read a limit that lost its comparator or has the wrong unit. It may then be passed, and never failed."""
    bound, known = limit.bound, measurement(limit.concept)
    if known is None or limit.concept in (AGE, LINES) or bound.second or bound.ordinal:
        return None
    if bound.form is Form.VALUE and (bound.unit == UPPER_NORMAL or limit.concept in FLOORS):
        bound = _directed(bound, upward=(bound.unit == UPPER_NORMAL) != demanded)
    if _is_bare_multiple(known, bound):
        bound = replace(bound, unit=UPPER_NORMAL)
    meant = _bounded(limit.concept, bound, study, demanded)
    if meant is None and len(size(bound.unit).dimension) == len(size(known.unit).dimension) > 1:
        meant = _bounded(limit.concept, replace(bound, unit=""), study, demanded)
    if meant is None:
        return None
    slip = f"another reading of {limit.bound.text}"
    return any_of(meant, Opaque(slip, presumed=False)) if demanded else all_of(meant, Opaque(slip, True))


def _bounded(concept: str, number: Quantity, study: Study, demanded: bool) -> Formula | None:
    known = measurement(concept)
    if number.form is Form.VAGUE or (number.ordinal and number.unit != "percentile"):
        return None
    if number.form is Form.VALUE and concept != LINES and not (known and known.stepped):
        # A bare value has usually lost its comparator, or is one of a list.
        return None
    if concept == BLOOD_PRESSURE or (number.second and concept.endswith("_pressure")):
        halves = [Within(Measure(half), interval) for half, interval in pressures(number)]
        if not halves:
            return None
        return any_of(*halves) if number.interval.high == inf else all_of(*halves)
    found = readings(concept, number)
    if not found.intervals or found.doubt or (number.second and not (known and known.is_top(number.second))):
        return None
    if known and (_has_slipped_unit(known, number, found.intervals[0]) or _is_bare_multiple(known, number)):
        return None
    intervals = _sensible(known, found.intervals)
    if concept == AGE:
        intervals = [_lenient_age(interval, study, demanded) for interval in intervals]
    options = [Within(Measure(concept, found.aspect), interval) for interval in intervals]
    return either_reading(all_of(*options), any_of(*options), f"the unit of {number.text}")


def _end(interval: Interval) -> float:
    return interval.high if interval.high < inf else interval.low


def _sensible(known: Measurement | None, intervals: Sequence[Interval]) -> Sequence[Interval]:
    """Of a bare concentration's readings, those that a trial could mean: "bilirubin < 1.8" is not in µmol/L."""
    if known is None or known.upper_normal is None or size(known.unit).dimension != _CONCENTRATION:
        return intervals
    return [each for each in intervals if _end(each) >= known.upper_normal.low / 4] or intervals


def _is_bare_multiple(known: Measurement, number: Quantity) -> bool:
    """Whether an enzyme's limit has lost its "x ULN", as in "ALT < 2.5"."""
    return (
        not number.unit and known.unit == "U/L" and bool(known.upper_normal) and _end(number.interval) <= 10
    )


def _has_slipped_unit(known: Measurement, number: Quantity, converted: Interval) -> bool:
    """Whether a limit is far below normal as written, and ordinary in the usual unit: "ferritin < 100 ng/dL"."""
    if (
        known.lower_normal is None
        or size(number.unit).dimension != _CONCENTRATION
        or number.unit == known.unit
    ):
        return False
    written, meant = _end(number.interval), _end(converted)
    return meant < known.lower_normal.low / 3 and known.lower_normal.low <= written <= known.plausible.high


def _lenient_age(interval: Interval, study: Study, demanded: bool) -> Interval:
    """Where the registry admits the very age that the text's strict bound leaves out, admit it."""
    if demanded:
        if isclose(interval.low, study.youngest + 1):
            interval = structs.replace(interval, low=study.youngest)
        if isclose(interval.high, study.oldest):
            interval = structs.replace(interval, high=study.oldest + 1, high_open=True)
        return interval
    if isclose(interval.high, study.youngest + 1):
        interval = structs.replace(interval, high=study.youngest, high_open=True)
    if isclose(interval.low, study.oldest):
        interval = structs.replace(interval, low=study.oldest + 1)
    return interval
