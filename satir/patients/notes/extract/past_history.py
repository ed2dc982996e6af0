"""A passage to what it says of the past history: when a cancer was treated, and that there is nothing more."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite

from msgspec.structs import replace

from satir.language import Time, Timing
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, NOW, Window
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.extract.disease_words import ROLES, Found, has_word
from satir.patients.record import Assertion, Fact, Subject
from satir.patients.timeline.cancer import is_cancer, is_metastasis, is_own, is_spread
from satir.patients.timeline.denials import FURTHER_HISTORY
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.terminology import Kind, Terminology

_REACH = 16


def with_cancers_dated(
    passages: Sequence[Passage], facts: Sequence[Fact], terminology: Terminology
) -> list[Fact]:
    """The same facts, but a past cancer has the date of its treatment: "melanoma, excised 8/2023"."""
    cancers = {
        fact.start: fact
        for fact in facts
        if fact.relation is Relation.DIAGNOSIS and is_own(fact) and not (fact.chief or fact.amount)
        if is_cancer(fact.concept, terminology) and not is_spread(fact, terminology)
        if not is_metastasis(fact.concept, terminology) and "recurrent" not in fact.qualifiers
    }
    dated = {fact: window for passage in passages if cancers for fact, window in _dates(passage, cancers)}
    return [
        replace(fact, certain=None, possible=dated[fact], historical=True)
        if fact.start in cancers and fact in dated
        else fact
        for fact in facts
    ]


def _dates(passage: Passage, cancers: Mapping[int, Fact]) -> Iterator[tuple[Fact, Window]]:
    for index, piece in enumerate(passage.pieces):
        if piece.start in cancers and not passage.times[index]:
            after = passage.pieces[index + 1 : index + 2 * _REACH]
            if (window := _treated(after[:_REACH])) and not has_word(after, "ongoing"):
                yield cancers[piece.start], window


def _treated(after: Sequence[Piece]) -> Window | None:
    """The first date, if a treatment comes before it and no other disease does."""
    treated = False
    for piece in after:
        if piece.word == ";" or piece.kind is Kind.CONDITION:
            break
        if type(time := piece.lexeme) is Time and time.timing is Timing.AT and not time.link:
            past = time.window.near > EPISODE_DAYS and isfinite(time.window.far)
            return time.window if treated and past else None
        if has_word([piece], "removal") or piece.word.endswith("ectomy"):
            treated = True
        elif piece.kind in (Kind.MEASURE, Kind.PROCEDURE) or piece.word in (",", "last"):
            treated = False  # The date may be that of a later test.
    return None


def closed_histories(passage: Passage, found: Sequence[Found], terminology: Terminology) -> Iterator[Fact]:
    """That the patient has no condition but those named: "no other medical history", "otherwise healthy"."""
    if _is_empty_history(passage):
        found = [Found("complete", 0, 1)]
    for role, first, stop in found:
        if role not in ("complete", "well") or passage.word(stop) in ("of", "for", "related", "-"):
            continue
        fact = passage.fact(stop - 1, terminology.named(FURTHER_HISTORY))
        if fact.subject is Subject.PATIENT and fact.assertion in (Assertion.PRESENT, Assertion.ABSENT):
            window = EVER if role == "complete" else NOW
            start = passage.pieces[first].start
            yield Fact(
                fact.concept, start, fact.end, assertion=Assertion.ABSENT, certain=window, possible=window
            )


def _is_empty_history(passage: Passage) -> bool:
    """Whether the passage is all that stands under a heading for the medical history, and says "none"."""
    heading, said = passage.sentence.heading, passage.spelt
    if heading is None or len(passage.pieces) > 3 or said.isdisjoint(ROLES["nothing"]):
        return False
    first = passage.sentence.start - heading.start - len(heading.text) <= 3
    medical = heading.text.lower().strip(" :#*") in ROLES["history"]
    return first and medical and said - {".", "-"} <= ROLES["nothing"] | {"otherwise"}
