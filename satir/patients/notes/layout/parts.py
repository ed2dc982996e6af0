"""What the layout of a document comes to: sentences that know their place, and results read from grids."""

from msgspec import Struct

from satir.language import Quantity
from satir.logic.intervals import Window
from satir.patients.notes.layout.sections import Section


class Stretch(Struct, frozen=True):
    """Some of the document's text, with layout blanked out."""

    start: int
    text: str

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Period(Struct, frozen=True):
    """The dates of a row, in days before the document's own. A single date is both `start` and `stop`."""

    written: Stretch
    start: Window
    stop: Window | None  # `None` if it is left open. "To present" is `NOW`, and `ongoing`.
    ongoing: bool = False


class Answer(Struct, frozen=True):
    """What a form says to the question that a sentence puts."""

    written: Stretch
    yes: bool | None  # `None` if it is unsure, unanswered, or answered both ways.
    asked: Window | None = None  # The time that the question covers, if it is not just the present.


class Sentence(Struct, frozen=True):
    start: int
    text: str  # As long as its part of the note, with layout blanked out.
    section: Section = Section.NARRATIVE
    heading: Stretch | None = None  # What opened its section.
    item: bool = False  # It is an item of a list, a row of a table, or a field of a form.
    period: Period | None = None
    collected: Window | None = None  # When its values were taken, by a heading or a lead-in.
    answer: Answer | None = None
    doubt: str = ""  # Why its layout gives no proof.

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Limits(Struct, frozen=True):
    """A laboratory's normal range, in the unit of its result."""

    low: float | None = None
    high: float | None = None


NO_LIMITS = Limits()


class Result(Struct, frozen=True):
    """One value in a grid. The quantity's offsets are the document's, and its unit may be its row's or column's."""

    concept: str
    name: Stretch
    quantity: Quantity
    limits: Limits = NO_LIMITS
    taken: Window | None = None
    doubt: str = ""


class Layout(Struct, frozen=True):
    """The sentences are in order and do not overlap. A row that gave results is in no sentence."""

    sentences: list[Sentence]
    results: list[Result]
