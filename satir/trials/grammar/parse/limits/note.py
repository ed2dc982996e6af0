"""The kinds of note that a limit may carry, and the terms that hold them."""

from enum import StrEnum, auto

from msgspec.structs import replace

from satir.trials.grammar.measurement_words import (
    fits,
)
from satir.trials.grammar.parse.terms import (
    Cue,
    Term,
    Terms,
    merged,
    spell,
)

ENDS = (Cue.PERIOD, Cue.STOP, Cue.LIST, Cue.COLON)


class Note(StrEnum):
    RESTATED = auto()
    ALLOWANCE = auto()
    WINDOW = auto()
    SUPPORT = auto()
    MANNER = auto()


Found = tuple[list[Term], int]  # Notes, and how many terms they stand for.


def as_note(kind: Note, terms: Terms, number: Term | None = None) -> Term:
    words = spell(terms).strip("()[] ")
    return replace(merged(terms, value=kind), text=words, lexeme=number and number.lexeme, inner=tuple(terms))


def fitting(terms: Terms, concept: str) -> list[Term]:
    return [term for term in terms if fits(term, concept)]
