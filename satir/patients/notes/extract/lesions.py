"""Finds the lesions that are large enough to be measurable disease, if the patient turns out to have a cancer."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.language import Form, Quantity
from satir.logic.intervals import NOW
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.extract.disease_state import date_of
from satir.patients.notes.extract.disease_words import has_word
from satir.patients.notes.layout.sections import Section
from satir.patients.record import Assertion, Fact, Subject
from satir.patients.timeline.cancer import SIZED
from satir.terminology import Terminology

_MILLIMETRES = {"mm": 1, "cm": 10}
_LEAST_LESION, _LEAST_NODE = 10, 15  # Millimetres, by RECIST.
_REACH = 14


def lesions(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    """At most one fact for a passage."""
    pieces = () if passage.sentence.section is Section.SPECIMEN else passage.pieces
    for index, size in passage.numbers if pieces else ():
        if size.form is Form.BOUND and "up" not in size.words:
            continue
        large = size.unit in _MILLIMETRES and _is_large(pieces, index, size)
        if large and not has_word(pieces[max(0, index - 2) : index], "earlier"):
            fact = passage.fact(index, terminology.named("measurable disease"))
            if fact.assertion is Assertion.PRESENT and fact.subject is Subject.PATIENT:
                when = date_of(passage, index) or passage.sentence.collected or NOW
                start = pieces[max(0, index - 4)].start
                yield replace(
                    fact, certain=None, possible=when, doubt=SIZED, quote=(start, pieces[index].end)
                )
                return


def _is_large(pieces: Sequence[Piece], index: int, size: Quantity) -> bool:
    near = pieces[max(0, index - _REACH) : index + _REACH // 2]
    node = has_word(near, "node")
    if has_word(near, "unmeasured") or not (node or has_word(near, "lesion")):
        return False
    return size.interval.high * _MILLIMETRES[size.unit] >= (_LEAST_NODE if node else _LEAST_LESION)
