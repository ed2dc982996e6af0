"""Finds the lists that a note keeps: of problems, medications, past treatments, allergies and family history."""

from collections.abc import Iterable, Iterator

from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.words import words
from satir.patients.record import Listing, ListKind

_BY_SECTION = {
    Section.PROBLEMS: ListKind.PROBLEMS,
    Section.HISTORY: ListKind.PROBLEMS,
    Section.DIAGNOSIS: ListKind.DIAGNOSES,
    Section.ASSESSMENT: ListKind.DIAGNOSES,
    Section.MEDICATIONS: ListKind.MEDICATIONS,
    Section.TREATMENTS: ListKind.TREATMENTS,
    Section.ALLERGIES: ListKind.ALLERGIES,
    Section.FAMILY: ListKind.FAMILY,
}
_BY_WORDS = {
    "problem_list": ListKind.PROBLEMS,
    "drug_list": ListKind.MEDICATIONS,
    "allergy_list": ListKind.ALLERGIES,
}
_LAST_WORDS = frozenset(each.split()[-1] for role in _BY_WORDS for each in words(role))


def lists(passages: Iterable[Passage]) -> tuple[Listing, ...]:
    """The first list of each kind, whether under a heading or in a sentence: "her medications include"."""
    found: dict[ListKind, Listing] = {}
    for passage in passages:
        for kind in _kinds(passage):
            found.setdefault(kind, Listing(kind, passage.sentence.start))
    return tuple(found.values())


def _kinds(passage: Passage) -> Iterator[ListKind]:
    if kind := _BY_SECTION.get(passage.sentence.section):
        yield kind
    if passage.spelt & _LAST_WORDS and not any(Sense.FAMILY in piece.ahead for piece in passage.pieces):
        said = f" {' '.join(piece.word for piece in passage.pieces)} "
        yield from (
            kind for role, kind in _BY_WORDS.items() if any(f" {each} " in said for each in words(role))
        )
