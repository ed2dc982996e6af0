"""A sentence to what it denies without naming: "MRI brain was normal" denies brain metastases."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from satir.language import Mention, Time
from satir.language.phrases import spellings
from satir.logic.atoms import Relation
from satir.logic.intervals import Window
from satir.patients.doubts import NARROWED, SOFTENED
from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.record import Assertion, Fact, Subject
from satir.patients.timeline.periods import RECENT_DAYS
from satir.resources import table
from satir.terminology import Kind, Terminology

_UNSURE = frozenset({Sense.CONDITION, Sense.PLANNED, Sense.UNCERTAIN, Sense.EXCEPTION, Sense.THEN})
_PARTIAL = (
    "new",
    "additional",
    "other",
    "progressive",
    "acute",
    "further",
)  # "No new lesions" leaves the old.


@cache
def _rows() -> list[tuple[str, dict[str, list[str]]]]:
    return [
        (row["concept"], {key: [f" {each} " for each in spellings(cell)] for key, cell in row.items()})
        for row in table("pipelines/cues/note-implied-denials.tsv")
    ]


@cache
def _openers() -> frozenset[str]:
    return frozenset(wording.split()[0] for _, row in _rows() for wording in row["with"])


def implied_denials(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    pieces = passage.pieces
    if _openers().isdisjoint(passage.spelt):
        return
    times = (piece.lexeme.window for piece in pieces if type(piece.lexeme) is Time)
    if any(piece.ahead & _UNSURE or piece.word in _PARTIAL for piece in pieces) or not all(
        Window(0.0, RECENT_DAYS).contains(window) for window in times
    ):
        return
    said = f" {' '.join(piece.word for piece in pieces)} [{passage.sentence.section}] "
    pairs = list(zip(pieces, passage.polarities, strict=True))
    named = {
        piece.lexeme.concept
        for piece, each in pairs
        if type(piece.lexeme) is Mention and each.doubt != NARROWED
    }
    affirmed = {
        f" {word} "
        for piece, each in pairs
        if each.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN) and piece.target
        for word in piece.words
    }
    for name, row in _rows():
        if not all(any(each in said for each in row[key]) for key in ("with", "and") if row[key]):
            continue
        if any(each in said for each in row["unless"]) or not affirmed.isdisjoint(row["denied"]):
            continue
        index = next((at for at in range(len(pieces)) if _shows(passage, at, row)), None)
        concept = terminology.resolve(name)
        if index is None or concept is None or concept in named:
            continue
        if passage.owners[index].subject is Subject.PATIENT:
            given = terminology.kind(concept) is Kind.PROCEDURE
            yield replace(
                passage.fact(index, concept),
                relation=Relation.UNDERGOING if given else Relation.FINDING,
                assertion=Assertion.ABSENT,
                doubt=SOFTENED,
            )


def _shows(passage: Passage, index: int, row: dict[str, list[str]]) -> bool:
    """Whether the piece is one of the row's clear words, or a word of the row's that the sentence denies."""
    piece, assertion = passage.pieces[index], passage.polarities[index].assertion
    if assertion is Assertion.ABSENT:
        return any(f" {word} " in row["denied"] for word in (piece.word, piece.words[-1]))
    following = f" {piece.word} {passage.word(index + 1)} "
    said = assertion is Assertion.PRESENT or passage.word(index - 1) == ":"
    return said and any(map(following.startswith, row["clear"]))
