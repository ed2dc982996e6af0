"""Finds what a trial's title says of its patients that this patient's record contradicts."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from satir.logic import programs
from satir.logic.evaluate import evaluate
from satir.logic.programs import Unread, Value, Variable
from satir.matching.check.evidence import Evidence
from satir.patients.record import Fact
from satir.trials.reading import Requirement


class Mismatch(Struct, frozen=True):
    premise: Requirement
    facts: tuple[Fact, ...]


def mismatches(premises: Sequence[Requirement], evidence: Evidence) -> Iterator[Mismatch]:
    """Only beliefs that rest on a fact of the record count."""
    for premise in premises:
        values: dict[Variable, Value] = {}
        facts: list[Fact] = []
        for variable, wanted in programs.uses(premise.formula, 0):
            if type(variable) is Unread:
                values |= {} if variable.presumed is None else {variable: variable.presumed}
            elif (
                (belief := evidence.believe(variable)) and belief.facts and (wanted or not belief.charitable)
            ):
                values[variable] = belief.value
                facts += () if belief.value is wanted else belief.facts
        if facts and evaluate(premise.formula, 0, values) is False:
            yield Mismatch(premise, tuple(facts))
