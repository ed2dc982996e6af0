"""Settles the omitted unit of a value that is plausible in two, by the creatinine and bilirubin of the same document.

A laboratory that gives creatinine in µmol/L gives bilirubin so too, and glucose and lipids in mmol/L.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.language import Quantity, measurement, readings
from satir.language.units import size
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.patients.record import Fact

_WITNESSES = ("SATIR:creatinine", "SATIR:bilirubin")
_FOLLOWERS = frozenset(
    f"SATIR:{name}"
    for name in (
        *("creatinine", "bilirubin", "direct_bilirubin", "indirect_bilirubin", "glucose", "fasting_glucose"),
        *("cholesterol", "ldl", "hdl", "triglycerides"),
    )
)


def settle_units(facts: Sequence[Fact]) -> list[Fact]:
    """The facts as they are, unless the document shows one system of units and no other."""
    systems = {
        next(iter(found))
        for fact in facts
        if fact.concept in _WITNESSES and not fact.doubt and len(found := _by_system(fact)) == 1
    }
    if len(systems) != 1:
        return list(facts)
    (system,) = systems
    return [
        replace(fact, amount=replace(fact.amount, interval=interval))
        if fact.amount and fact.concept in _FOLLOWERS and (interval := _by_system(fact).get(system))
        else fact
        for fact in facts
    ]


def _by_system(fact: Fact) -> dict[str, Interval]:
    """The plausible readings of a value, by whether their unit is one of mass or of amount."""
    amount, known = fact.amount, measurement(fact.concept)
    if not amount or not known or amount.aspect is not Aspect.VALUE or amount.value is None:
        return {}
    found: dict[str, Interval] = {}
    for unit in (amount.unit,) if amount.unit else known.unwritten:
        read = readings(fact.concept, Quantity(0, 0, "", (), Interval.point(amount.value), unit=unit))
        if read.hull and not read.doubt:
            system = size(unit).dimension[0]
            found[system] = found.get(system, read.hull).hull(read.hull)
    return found
