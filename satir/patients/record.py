"""What the readers make of a chart: facts, and the record that holds them."""

from bisect import bisect_right
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import NOW, Interval, Window
from satir.patients.chart import Document
from satir.patients.memo import Memo

if TYPE_CHECKING:
    from satir.language import Calendar


class Assertion(StrEnum):
    PRESENT = "present"
    ABSENT = "absent"
    UNCERTAIN = "uncertain"
    HYPOTHETICAL = "hypothetical"


class Subject(StrEnum):
    PATIENT = "patient"
    FAMILY = "family"
    OTHER = "other"


class Source(StrEnum):
    """How a fact came to be known."""

    NOTE = "note"
    DISCUSSION = "discussion"  # A note only discusses it. It may speak for a trial, and never against one.
    ENTRY = "entry"  # A coded entry.
    DERIVED = "derived"  # Worked out from other facts, whose offsets it shares.
    MODEL = "model"  # A language model read it in a note.
    SUGGESTION = "suggestion"  # A diagnosis that a language model proposes, and the record does not state.
    ANSWER = "answer"  # The user's. It has no place in the text.


class Amount(Struct, frozen=True):
    """A number about a fact's concept."""

    interval: Interval  # Every value that it may have, in the aspect's canonical unit.
    aspect: Aspect = Aspect.VALUE
    value: float | None = None  # As written, with `unit`, for people.
    unit: str | None = None


class Administration(Struct, frozen=True):
    """How a treatment was given, as one statement tells it. Windows count from the day of its document."""

    regimen: int  # The same for the agents that it names as given together.
    start: Window | None = None
    stop: Window | None = None  # The last dose so far.
    ended: bool = False
    line: int | None = None
    dose: float | None = None  # Milligrams a day.
    changed: Window | None = None  # When the dose last changed.


class Fact(Struct, frozen=True):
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
    origin: str = ""  # The FHIR resource that it came from, or the words of the user's answer.
    source: Source = Source.NOTE
    recorded: float = 0.0  # How many days ago its document or entry was written.
    listed: bool = False  # It is an item of a list of problems, diagnoses, past history or medications.
    course: Administration | None = None


class ListKind(StrEnum):
    PROBLEMS = "problem list"
    DIAGNOSES = "list of diagnoses"
    MEDICATIONS = "medication list"
    TREATMENTS = "treatment history"
    ALLERGIES = "allergy list"
    FAMILY = "family history"


class Listing(Struct, frozen=True):
    """A list that a record keeps, so that what is missing from it is probably absent."""

    kind: ListKind
    start: int
    recorded: float = 0.0


class Reading(Struct, frozen=True):
    """What one document says on its own day, with offsets into its own text."""

    facts: tuple[Fact, ...] = ()
    affirmed: str = ""  # The text less what is denied, hypothetical or someone else's: what to search with.
    warnings: tuple[str, ...] = ()
    lists: tuple[Listing, ...] = ()


@dataclass(frozen=True, slots=True)
class Record:
    """What is known of a patient on the day `today`."""

    id: str
    text: str  # The chart's.
    facts: tuple[Fact, ...]
    affirmed: str  # Each reading's, the latest first.
    warnings: tuple[str, ...] = ()
    documents: tuple[Document, ...] = ()
    today: date | None = None
    lists: tuple[Listing, ...] = ()
    memo: Memo = field(default_factory=Memo, compare=False, repr=False)  # Shared with its revisions.

    def document_at(self, offset: int) -> int | None:
        """Which of `documents` holds an offset into the text."""
        number = bisect_right(self.documents, offset, key=lambda document: document.start) - 1
        return number if number >= 0 and offset < self.documents[number].end else None


class NoteReader(Protocol):
    def read(self, text: str, calendar: "Calendar") -> Reading: ...
