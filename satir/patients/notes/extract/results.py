"""A measured value to facts: the value in its measure's own unit, and as a multiple of the laboratory's limits."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from satir.language import BLOOD_PRESSURE, Form, Quantity, measurement, pressures, readings
from satir.language.measures import measured_in
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval, Window
from satir.patients.notes.layout.parts import Limits, Result
from satir.patients.notes.layout.wordings import WORDS
from satir.patients.record import Amount, Fact
from satir.patients.timeline.periods import EPISODE_DAYS

_DIFFERENTIAL = ("SATIR:neutrophils", "SATIR:lymphocytes", "SATIR:eosinophils")
_INR, _HEART_RATE = "SATIR:inr", "SATIR:heart_rate"
_MAYO, _WORST_SUBSCORE = "SATIR:mayo", 3
_LONGEST_QUOTE = 160


def result_facts(result: Result) -> Iterator[Fact]:
    """The facts of one value in a grid."""
    name, quantity = result.name, result.quantity
    near = quantity.end - name.start <= _LONGEST_QUOTE
    quote = (name.start if near else quantity.start, quantity.end)
    fact = Fact(result.concept, name.start, name.end, doubt=result.doubt, quote=quote)
    return with_amounts(at_time(fact, result.taken), name.text, quantity, result.limits)


def at_time(fact: Fact, taken: Window | None) -> Fact:
    """The fact of a value that was measured at some time in a window. With none, it is the document's own day."""
    if taken is None or taken.far <= 0:
        return fact
    return replace(fact, certain=None, possible=taken, historical=taken.far > EPISODE_DAYS)


def normal_amounts(concept: str) -> Iterator[Amount]:
    """What is known of a value that is called normal."""
    if known := measurement(concept):
        lower, upper = known.lower_normal, known.upper_normal
        if lower or upper:
            yield Amount(Interval(lower.low if lower else 0, upper.high if upper else inf))
        if lower:
            yield Amount(Interval(1, inf), Aspect.TIMES_LOWER)
        if upper:
            yield Amount(Interval(0, 1), Aspect.TIMES_UPPER)


def with_amounts(fact: Fact, name: str, quantity: Quantity, limits: Limits) -> Iterator[Fact]:
    """The fact with each amount that a quantity gives it. `name` is the measure's, as written."""
    concept = measured_in(fact.concept, quantity.unit)
    fact = replace(fact, concept=concept)
    if concept == BLOOD_PRESSURE:
        for part, interval in pressures(quantity):
            yield replace(fact, concept=part, amount=Amount(interval, value=interval.low, unit="mmHg"))
        return
    if quantity.second and concept == _INR:
        quantity = replace(quantity, interval=quantity.second)  # "PT/INR 12.1/1.1".
    elif quantity.second and concept == _HEART_RATE:
        return
    read = readings(
        concept, quantity if quantity.unit else replace(quantity, unit=_unit_shown(concept, limits))
    )
    if (
        read.doubt
        and quantity.unit == "/mL"
        and not (slip := readings(concept, replace(quantity, unit="/uL"))).doubt
    ):
        read = replace(slip, doubt="the count was taken to be per microlitre")
    if read.hull is None:
        return
    share = "it may be a percentage" if _may_be_share(concept, name, quantity, limits) else ""
    if share and limits.high:
        return
    partial = concept == _MAYO and read.hull.high <= _WORST_SUBSCORE
    fact = replace(
        fact, doubt=fact.doubt or share or read.doubt or "it may be the endoscopic subscore" * partial
    )
    written = quantity.interval.low if quantity.form is Form.VALUE else None
    yield replace(fact, amount=Amount(read.hull, read.aspect, written, quantity.unit or None))
    if read.aspect is Aspect.VALUE and (known := measurement(concept)):
        for limit, aspect, usual in (
            (limits.low, Aspect.TIMES_LOWER, known.lower_normal),
            (limits.high, Aspect.TIMES_UPPER, known.upper_normal),
        ):
            if usual and limit and limit > 0:
                yield replace(fact, amount=Amount(quantity.interval.scaled(1 / limit), aspect))


def _unit_shown(concept: str, limits: Limits) -> str:
    """The omitted unit in which a row's range is near the usual one: a creatinine's 60-110 is in µmol/L."""
    known = measurement(concept)
    if known is None or known.upper_normal is None or not limits.high:
        return ""
    usual = known.upper_normal
    limit = Quantity(0, 0, "", (), Interval.point(limits.high))
    fitting = [
        unit
        for unit in known.unwritten
        if (read := readings(concept, replace(limit, unit=unit)).hull)
        and usual.low / 2 <= read.low <= usual.high * 2
    ]
    return fitting[0] if len(fitting) == 1 else ""


def _may_be_share(concept: str, name: str, quantity: Quantity, limits: Limits) -> bool:
    """Whether a bare "neutrophils 62" may be a differential's percentage: it is too high for a usual count."""
    known = measurement(concept)
    if concept not in _DIFFERENTIAL or quantity.unit or not known or not known.upper_normal:
        return False
    absolute = not WORDS["absolute"].isdisjoint(name.lower().replace("#", " # ").replace(",", " ").split())
    return not absolute and 1.5 * known.upper_normal.high < (limits.high or quantity.interval.low) <= 100
