"""A condition's place in a sentence to what the words near it say of its control: "HTN (TKI related, controlled)"."""

from collections.abc import Iterator
from functools import cache
from math import inf

from satir.language import Time, Timing
from satir.language.phrases import spellings
from satir.logic.intervals import Window
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.scopes import OPENERS
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.words import words
from satir.patients.record import Fact
from satir.patients.timeline.cancer import is_cancer, is_metastasis
from satir.resources import table
from satir.terminology import Kind, Terminology, Trait

_ENDS = OPENERS | {Sense.STOP, Sense.CLAUSE, Sense.PLANNED, Sense.PSEUDO, Sense.DECLINED, Sense.PROGRESSION}
_GOES_ON = frozenset({Sense.RELAPSE, Sense.PROGRESSION, Sense.USING, Sense.ACTIVE})
_REACH = 14
OVER = "over"  # A state that is no qualifier: the condition has ended.


def states(passage: Passage, index: int, fact: Fact, terminology: Terminology) -> set[str]:
    """The qualifiers that say that the condition is controlled, stable, inactive or treated."""
    found = {_states()[piece.word] for piece in _said_of(passage, index) if piece.word in _states()}
    if is_cancer(fact.concept, terminology) or terminology.has_trait(fact.concept, Trait.CHRONIC):
        found.discard(OVER)  # It is a symptom or one lesion that has resolved.
    if not is_metastasis(fact.concept, terminology):
        return found - {"treated"}
    return found | ({"treated"} if _was_treated(passage, index) else set())


def treated_when(passage: Passage, index: int) -> Window | None:
    """The time of an undated past illness, from its treatment's: "colon cancer s/p colectomy in 2015"."""
    pieces, treated = passage.pieces, False
    for other in range(index + 1, min(index + _REACH, len(pieces))):
        piece = pieces[other]
        if not piece.ahead.isdisjoint(_ENDS) or piece.kind in (Kind.CONDITION, Kind.FINDING):
            break
        treated |= piece.word in ("s / p", "status post") or piece.word in words("state treated")
        treated |= piece.kind is Kind.PROCEDURE and piece.word.endswith(tuple(words("removal")))
        if type(time := piece.lexeme) is Time:
            goes_on = any(each.ahead & _GOES_ON for each in pieces[other : other + _REACH])
            if time.timing is not Timing.AT or time.link or time.window.near < 0 or goes_on:
                break
            if treated:
                return Window(time.window.near, inf)
            # "NSTEMI and a stent (9/2026)".
            return (
                time.window if passage.word(index + 1) == "and" and passage.word(other - 1) == "(" else None
            )
    return None


@cache
def _states() -> dict[str, str]:
    rows = (row for row in table("pipelines/cues/note-words.tsv") if row["role"].startswith("state "))
    return {word: row["role"].removeprefix("state ") for row in rows for word in spellings(row["wordings"])}


def _said_of(passage: Passage, index: int) -> Iterator[Piece]:
    """The pieces after a name, up to the next illness. One that describes a later noun is that noun's."""
    pieces = passage.pieces
    for other in range(index + 1, min(index + _REACH, len(pieces))):
        piece = pieces[other]
        if not piece.ahead.isdisjoint(_ENDS) or piece.word in words("unsettled"):
            return
        if piece.target and piece.kind not in TREATMENTS:
            if other == index + 2 and passage.word(index + 1) == "and":
                continue  # "Hypertension and hyperlipidemia, controlled".
            return
        after = pieces[other + 1] if other + 1 < len(pieces) else None
        closed = after is None or after.separates or after.kind in TREATMENTS or bool(after.ahead)
        if (
            after is None
            or closed
            or after.word in ("-", ";")
            or after.words[0] in words("since")
            or piece.kind in TREATMENTS
        ):
            yield piece


def _was_treated(passage: Passage, index: int) -> bool:
    if passage.word(index - 1) in words("state treated"):
        return True
    for other in range(index + 1, min(index + _REACH // 2, len(passage.pieces))):
        piece = passage.pieces[other]
        if piece.kind is Kind.PROCEDURE:
            done = passage.tenses[other] in (Tense.PAST, Tense.RECOUNTED)
            return done and any(each.word in ("s / p", "status post") for each in passage.pieces[index:other])
    return False
