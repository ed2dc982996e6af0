"""What a record gives reason to believe of one variable."""

from collections.abc import Iterable

from msgspec import Struct

from satir.logic.programs import Value
from satir.patients.record import Fact


class Belief(Struct, frozen=True):
    value: Value
    facts: tuple[Fact, ...] = ()
    doubt: str = ""  # Why this is an assumption. Empty for proof.
    charitable: bool = False  # Too slight to hold against a patient: used only where it helps.
    reader: str = ""  # The language model that read it in the chart, if one did.
    reason: str = ""  # That model's.


def all_grounds(grounds: Iterable[Fact | None]) -> list[Fact] | None:
    """The facts, or `None` as soon as one is missing."""
    found = []
    for ground in grounds:
        if ground is None:
            return None
        found.append(ground)
    return found
