"""The pieces that a criterion or a note is cut into before a grammar reads it.

A scan is flat and in order, no two lexemes overlap, and every token is in exactly one. Offsets are into the text as
it was given. Nothing here decides negation, scope or whose fact it is: that is each grammar's work.
"""

from enum import StrEnum
from typing import final

from msgspec import Struct

from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval, Window
from satir.symbols import Symbol
from satir.terminology import Kind


class Span(Struct, frozen=True):
    """What every lexeme has. White space is in no lexeme: look at the text between two for line breaks."""

    start: int
    end: int
    text: str  # Exactly `text[start:end]`.
    words: tuple[str, ...]  # Its tokens in lower case, unstemmed: "s/p" is ("s", "/", "p").

    @property
    def word(self) -> str:
        """The tokens joined by single spaces."""
        return " ".join(self.words)


@final
class Word(Span, frozen=True):
    """A written word that is nothing else, a time of day, or a de-identified name such as [**Hospital 18**]."""


@final
class Mark(Span, frozen=True):
    """One character of punctuation. Every kind of dash has the word "-"."""


@final
class Mention(Span, frozen=True):
    """A name of a concept.

    "Breast, ovarian or lung cancer" is Mention Mark Mention Word Mention, the first being breast cancer over the
    word "breast". An abbreviation in brackets straight after its long form is inside the long form's Mention.
    """

    concept: str
    kind: Kind
    approximate: bool = False  # Linked by similarity, or an acronym whose sense is a guess: never proof.
    qualifiers: tuple[
        str, ...
    ] = ()  # What its words add to the concept: "left" in "fracture of the left femur".


class Form(Symbol):
    """How a quantity was written."""

    VALUE = "value"  # "9.1 g/dL"
    BOUND = "bound"  # "at least 18", "65 or older"
    RANGE = "range"  # "18-65", "between 7 and 10", ">= 18 and <= 65", "0, 1 or 2"
    VAGUE = "vague"  # "several", "about 10": the interval is a generous guess.


@final
class Quantity(Span, frozen=True):
    """A number or a range, with its comparator and unit. `readings` turns it into a measure's own unit.

    "x 10^9/L" is part of the unit, not of the number. A stretch of time with no word that places it ("6 months",
    "> 18 years", "3 weeks or more") is a Quantity, and `days` gives its length. "58-year-old", "58 yo" and
    "18 years of age or older" are Quantities with `age` set. "<30 or >40" is two Quantities and a Word, and so is
    "<30 and >40", which no number could meet.
    """

    interval: Interval  # As written, in `unit`.
    form: Form = Form.VALUE
    unit: str = ""  # A name from units.tsv: "mg/dL", "%", "year", "ULN", "LLN", "10^9/L". Empty if none.
    age: bool = False  # The words themselves say that it is an age.
    ordinal: bool = False  # "first", "2nd"
    second: Interval | None = None  # The diastolic half of "140/90", or the denominator of "24/30".


class Timing(Symbol):
    """What a time phrase says."""

    WITHIN = "within"  # "in the past 6 months", "within 4 weeks of enrolment", "in the next year"
    BEYOND = "beyond"  # "at least 4 weeks since", "more than 5 years ago", ">= 28 days before screening"
    AT = "at"  # "3 weeks ago", "yesterday", "last year", "in 2015", "on 3/4/2020", "[**2137**]", "at age 8"
    FOR = "for"  # "for at least 6 months", "3-day history of", "x 2 weeks", "since 2015", "of 2 years' duration"
    AFTER = "after"  # "3 days later", "2 weeks after": counted from some other event, so it places nothing.


@final
class Time(Span, frozen=True):
    """A phrase that places something in time, or says how long it lasted.

    `window` is where the event may lie, in days before today, with the future negative. For WITHIN and BEYOND it is
    exactly what was written: (0, 182.6) and (28, inf). For AT it is the *possible* window: "3 weeks ago" is
    (17.5, 24.5). For FOR it reaches from today back to the earliest possible start. For AFTER it is EVER.

    Words that only name the present ("prior to enrolment", "of the first dose of study drug", "before admission") are
    inside the lexeme. Where the phrase counts from something else ("within 6 months of surgery", "at least 4 weeks
    since chemotherapy", "2 weeks after"), the lexeme ends with its preposition, which is `link`, and the event
    follows it as other lexemes. `window` is then as if that event were today.
    """

    timing: Timing
    window: Window
    length: Interval | None = None  # The days that were written; for FOR, how long it has lasted.
    certain: Window | None = None  # For FOR: from today back to the latest possible start.
    link: str = ""  # "of", "since", "after", "before" or "from"; empty when it counts from today.
    age: Interval | None = (
        None  # "at age 8", "before the age of 30", "since age 12": years. `window` is EVER.
    )


@final
class Qualifier(Span, frozen=True):
    """A word from the controlled vocabulary of qualifiers.tsv. "Moderate to severe" is one name of its own."""

    name: str


class Status(StrEnum):
    POSITIVE = "positive"  # Or mutated, amplified, rearranged.
    NEGATIVE = "negative"  # Or wild-type.
    UNKNOWN = "unknown"  # Not tested, pending or equivocal.


@final
class Biomarker(Span, frozen=True):
    """A marker with its status. "ER/PR negative" is Biomarker Mark Biomarker, both negative.

    A marker that is named without a status is a Mention of kind GENE. "No EGFR mutation" is a Word and a positive
    Biomarker: the grammar negates it.
    """

    concept: str
    status: Status
    qualifiers: tuple[str, ...]  # The kind of result, as an atom has it: "V600E", "amplification", "low".


@final
class Grade(Span, frozen=True):
    """A place on an ordinal scale, with the scale's name: "ECOG 0-1", "NYHA class III or IV", "stage IIIB-IV".

    `interval` is canonical, ready for `Within(Measure(concept, aspect), interval)`. A stage has the aspect STAGE and
    an empty `concept`: it belongs to the disease beside it. A scale named without a value is a Mention of kind MEASURE.
    """

    concept: str
    aspect: Aspect
    interval: Interval
    exact: bool = (
        True  # False when the list had gaps ("stage I or III"), so that `interval` is only its hull.
    )


Lexeme = Word | Mark | Mention | Quantity | Time | Qualifier | Biomarker | Grade
