"""A patient as given, and what a reader makes of one. Nothing after this point knows which reader ran."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from enum import StrEnum
from typing import Any, Protocol

from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import NOW, Interval, Window


@dataclass(frozen=True, slots=True)
class Patient:
    """A note, or a FHIR bundle."""

    id: str
    text: str = ""
    bundle: Mapping[str, Any] | None = None


class Assertion(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"
    HYPOTHETICAL = "hypothetical"


class Subject(StrEnum):
    PATIENT = "patient"
    FAMILY = "family"
    OTHER = "other"


@dataclass(frozen=True, slots=True)
class Amount:
    """A number about a fact's concept."""

    interval: Interval  # Every value that it may have, in the aspect's canonical unit.
    aspect: Aspect = Aspect.VALUE
    value: float | None = None  # As written, with `unit`, for people.
    unit: str | None = None


@dataclass(frozen=True, slots=True)
class Fact:
    """One thing that a record says. `start` and `end` are its concept's offsets in the record's text.

    A present fact held throughout `certain`, if that is known, and at some time within `possible`. An absent
    one held at no time in `certain`. A fact with an `amount` gives a number, dated by `possible`.
    """

    concept: str
    start: int
    end: int
    relation: Relation = Relation.FINDING
    assertion: Assertion = Assertion.PRESENT
    subject: Subject = Subject.PATIENT
    historical: bool = False
    certain: Window | None = NOW
    possible: Window = NOW
    qualifiers: tuple[str, ...] = ()  # On an absence they narrow it: "no acute MI" leaves an old one open.
    amount: Amount | None = None
    doubt: str = ""  # Why this is only an assumption. Empty for proof.
    chief: bool = False  # Part of the chief complaint or its diagnosis.
    quote: tuple[int, int] | None = None  # A wider span that shows the cue or the value as well.
    origin: str = ""  # Where it came from, if not from the text: a FHIR resource, or the user.


@dataclass(frozen=True, slots=True)
class Record:
    """What is known of a patient."""

    id: str
    text: str  # The note exactly as given, or a bundle written out with a line for each resource.
    facts: tuple[Fact, ...]
    affirmed: str  # The text less what is denied, hypothetical or someone else's: what to search with.
    warnings: tuple[str, ...] = ()


class NoteReader(Protocol):
    def read(self, patient: Patient, today: date) -> Record: ...
