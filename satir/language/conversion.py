"""A quantity as written, in a measurement's own unit.

Conversion is exact. An omitted unit is never guessed: every unit that makes the value plausible gives a reading.
"""

from functools import reduce
from math import ceil, floor, inf, isfinite

from msgspec import Struct, structs

from satir.language.lexemes import Form, Quantity
from satir.language.measures import DIASTOLIC, GESTATIONAL_AGE, SCORES, SYSTOLIC, Measurement, measurement
from satir.language.units import LOWER_NORMAL, UPPER_NORMAL, is_time, size
from satir.logic.atoms import AGE, Aspect
from satir.logic.intervals import Interval

_MULTIPLES = {UPPER_NORMAL: Aspect.TIMES_UPPER, LOWER_NORMAL: Aspect.TIMES_LOWER}


class Readings(Struct, frozen=True):
    """All that a quantity may mean. There is no interval if its unit does not fit the measurement."""

    aspect: Aspect
    intervals: tuple[Interval, ...]
    doubt: str = ""  # Why this is not proof, for people.

    @property
    def hull(self) -> Interval | None:
        return reduce(Interval.hull, self.intervals) if self.intervals else None


def readings(concept: str, quantity: Quantity) -> Readings:
    """Express a quantity in the canonical unit of the measurement `concept`."""
    if quantity.unit in _MULTIPLES:
        return Readings(_MULTIPLES[quantity.unit], (quantity.interval,))
    known = measurement(concept)
    if known is None:
        return Readings(Aspect.VALUE, (), "the units of this measurement are not known")
    written = "" if quantity.unit == "point" and not known.unit else quantity.unit
    found = [
        interval
        for unit in ((written,) if written else known.unwritten)
        if (interval := _converted(known, quantity, unit))
    ]
    if not found:
        doubt = f"{written} is not a unit of {known.label}" if written else f"{known.label} needs a unit"
        return Readings(Aspect.VALUE, (), doubt)
    if plausible := tuple(interval for interval in found if _is_plausible(known, interval)):
        # A score that fits its own scale is on that scale: "VAS 6" is not 6 mm.
        return Readings(Aspect.VALUE, plausible[:1] if concept in SCORES else plausible)
    return Readings(Aspect.VALUE, tuple(found), f"{quantity.text} is not a plausible {known.label}")


def pressures(quantity: Quantity) -> tuple[tuple[str, Interval], ...]:
    """The systolic and the diastolic half of "140/90", or nothing if the quantity cannot be a blood pressure."""
    if quantity.second is None or quantity.unit not in ("", "mmHg"):
        return ()
    halves = (SYSTOLIC, quantity.interval), (DIASTOLIC, quantity.second)
    fits = all((known := measurement(concept)) and _is_plausible(known, half) for concept, half in halves)
    return halves if fits and _ends(quantity.interval) > _ends(quantity.second) else ()


def whole_numbers(interval: Interval) -> Interval:
    """The same whole numbers with closed ends: more than 2 is at least 3."""
    low = ceil(interval.first) if isfinite(interval.low) else -inf
    high = floor(interval.last) if isfinite(interval.high) else inf
    return Interval(low, high) if low <= high else interval


def _converted(known: Measurement, quantity: Quantity, unit: str) -> Interval | None:
    interval = quantity.interval
    if known.concept in (AGE, GESTATIONAL_AGE) and is_time(unit):
        interval = _completed(interval) if known.concept == AGE or quantity.form is Form.VALUE else interval
    elif known.whole:
        interval = whole_numbers(interval)
    if unit == known.unit:
        return interval
    if size(known.unit).dimension == ("count", "volume") and size(unit).dimension == ("volume",):
        unit = f"/{unit}"  # "1,500 mm3" lost its slash.
    theirs = size(unit)
    for bridge, (factor, offset) in (
        {known.unit: (1.0, 0.0)} if known.unit else {}
    ).items() | known.bridges.items():
        if size(bridge).dimension == theirs.dimension:
            return _rounded(interval.scaled(theirs.factor / size(bridge).factor * factor, offset))
    return None


def _rounded(interval: Interval) -> Interval:
    """Factors such as 5/9 have no exact decimal, and 100.4 °F must still be 38 °C."""
    return structs.replace(interval, low=float(f"{interval.low:.10g}"), high=float(f"{interval.high:.10g}"))


def _completed(interval: Interval) -> Interval:
    """Someone who is 80 is anywhere short of 81, and is not "over 80"."""
    if interval.low_open and interval.low.is_integer():
        interval = structs.replace(interval, low=interval.low + 1, low_open=False)
    if not interval.high_open and interval.high.is_integer():
        interval = structs.replace(interval, high=interval.high + 1, high_open=True)
    return interval


def _ends(interval: Interval) -> list[float]:
    return [end for end in (interval.low, interval.high) if isfinite(end)]


def _is_plausible(known: Measurement, interval: Interval) -> bool:
    ends = [end for end in _ends(interval) if end or interval.low == interval.high]
    return all(known.plausible.low <= end <= known.plausible.high for end in ends)
