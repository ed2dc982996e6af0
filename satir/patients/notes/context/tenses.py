"""When each thing in a sentence was so: its tense by the cues, and the time phrase that belongs to it."""

from collections.abc import Sequence
from enum import auto

from msgspec.structs import replace

from satir.language import Grade, Time, Timing, Word
from satir.language.phrases import cue_words
from satir.logic.intervals import Window
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense, Senses
from satir.patients.notes.context.lookback import behind
from satir.patients.notes.words import words
from satir.symbols import Symbol
from satir.terminology import Kind


class Tense(Symbol):
    UNMARKED = auto()
    CURRENT = auto()
    BEGUN = auto()
    RECOUNTED = auto()  # In the past tense, which may still be the present illness.
    PAST = auto()
    OVER = auto()
    ENDED = auto()
    FADED = auto()  # Ended, though other words leave it open just what has.
    PLANNED = auto()
    DECLINED = auto()
    ALLERGIC = auto()


# Where a cue has several senses, the first of these counts.
_OF_CONDITIONS = {
    Sense.CLEARED: Tense.ENDED,
    Sense.STOPPED: Tense.ENDED,
    Sense.OVER: Tense.OVER,
    Sense.PAST: Tense.PAST,
    Sense.ONSET: Tense.BEGUN,
    Sense.HAD: Tense.RECOUNTED,
    Sense.ACTIVE: Tense.CURRENT,
}
_OF_TREATMENTS = {
    Sense.ALLERGY: Tense.ALLERGIC,
    Sense.DECLINED: Tense.DECLINED,
    Sense.STOPPED: Tense.ENDED,
    Sense.PLANNED: Tense.PLANNED,
    Sense.PAST: Tense.PAST,
    Sense.ONSET: Tense.BEGUN,
    Sense.USING: Tense.CURRENT,
    Sense.DONE: Tense.RECOUNTED,
    Sense.NEGATIVE: Tense.RECOUNTED,
}
_NEW_CLAUSE = frozenset({Sense.STOP, Sense.CLAUSE})
_BRIEF = (Tense.ENDED, Tense.OVER, Tense.DECLINED)
_GOVERNING = (Tense.PLANNED, Tense.DECLINED, Tense.ENDED, Tense.PAST, Tense.ALLERGIC)
_WORDS = cue_words("note-constructions")
_REACH = 16


def _tense(senses: Senses, meanings: dict[Sense, Tense]) -> Tense | None:
    return next((tense for sense, tense in meanings.items() if sense in senses), None) if senses else None


def tenses(pieces: Sequence[Piece]) -> list[Tense]:
    """The tense of each piece."""
    found = _ahead(pieces, _OF_CONDITIONS)
    if treated := [index for index, piece in enumerate(pieces) if piece.kind and piece.kind in TREATMENTS]:
        treatments = _ahead(pieces, _OF_TREATMENTS)
        for index in treated:
            found[index] = treatments[index]
    for index, piece in enumerate(pieces):
        if piece.own:
            own = _tense(piece.own, _meanings(piece))
            if own and not (own is Tense.CURRENT and found[index] in (*_GOVERNING, Tense.RECOUNTED)):
                found[index] = own
        if piece.back:
            _look_back(pieces, index, found)
    return found


def _meanings(piece: Piece) -> dict[Sense, Tense]:
    return _OF_TREATMENTS if piece.kind in TREATMENTS else _OF_CONDITIONS


def _ahead(pieces: Sequence[Piece], meanings: dict[Sense, Tense]) -> list[Tense]:
    found: list[Tense] = []
    tense, used = Tense.UNMARKED, False
    marking = meanings.keys()
    if marking.isdisjoint([sense for piece in pieces for sense in piece.ahead]):
        return [tense] * len(pieces)
    outer: list[Tense] = []
    for index, piece in enumerate(pieces):
        marked = None if marking.isdisjoint(piece.ahead) else _tense(piece.ahead, meanings)
        if marked is Tense.PAST and any(
            Sense.COMPLAINT in other.ahead for other in pieces[max(0, index - 2) : index]
        ):
            marked = Tense.RECOUNTED  # "Presents with a history of cough".
        if piece.word == "on" and marked is Tense.CURRENT and _recounts(pieces, index):
            marked = Tense.RECOUNTED
        if piece.word == "(":
            outer.append(tense)
        elif piece.word == ")" and outer:
            tense = outer.pop()
        elif marked:
            # "Will start", "stopped taking", "previously on": the first cue rules the second.
            if used or not _rules(tense, marked) or _afresh(piece):
                tense, used = marked, False
        elif (piece.ahead & _NEW_CLAUSE and Sense.EXCEPTION not in piece.ahead) or (
            (used or piece.word == "to") and _closes(piece, tense)
        ):
            tense = Tense.UNMARKED
        used |= piece.target or piece.word == ","
        found.append(tense)
    return found


def _recounts(pieces: Sequence[Piece], on: int) -> bool:
    """Whether "on" tells of what happened then: "overdosed on", "diuresed 7 kg on", "PD on"."""
    for piece in reversed(pieces[max(0, on - _REACH // 4) : on]):
        if piece.word in _WORDS["episodes"]:
            return True
        if piece.separates or piece.target or piece.ahead:
            break
    return False


def _rules(first: Tense, second: Tense) -> bool:
    if first is Tense.RECOUNTED:
        return second is Tense.CURRENT
    return first in _GOVERNING and (second is Tense.PAST or second not in _GOVERNING)


def _afresh(piece: Piece) -> bool:
    return Sense.COMPLAINT in piece.ahead or piece.word in (
        "now",
        "currently",
        "worsening",
        "persistent",
        "ongoing",
    )


def _closes(piece: Piece, tense: Tense) -> bool:
    if Sense.VERB in piece.ahead:
        return True
    if tense in _BRIEF:
        return piece.word == "," or bool(
            piece.ahead & {Sense.LINK, Sense.CAUSE, Sense.RELATIVE, Sense.ABSENT}
        )
    return tense in (Tense.PLANNED, Tense.ALLERGIC) and (
        piece.word in ("after", "following") or Sense.CAUSE in piece.ahead
    )


def _look_back(pieces: Sequence[Piece], cue: int, found: list[Tense]) -> None:
    senses = pieces[cue].back
    # "Start steroids before surgery" looks ahead. "She has had steroids before" looks back.
    relates = pieces[cue].word == "before" and cue + 1 < len(pieces) and not pieces[cue + 1].separates
    if Sense.AFFIRMED in senses:
        senses |= {Sense.USING if pieces[cue].word in ("yes", "y") else Sense.DONE}
    if senses.isdisjoint(_OF_CONDITIONS) and senses.isdisjoint(_OF_TREATMENTS):
        return
    for index, exact in behind(pieces, cue):
        tense = _tense(senses, _meanings(pieces[index]))
        if tense is Tense.ENDED and not exact and found[index] is not Tense.ENDED:
            tense = Tense.FADED
        weak = tense in (Tense.BEGUN, Tense.CURRENT) or Sense.DONE in senses or relates
        if Sense.AFFIRMED in senses and found[index] in (Tense.PAST, Tense.RECOUNTED):
            continue
        if tense and not (
            weak and found[index] in (Tense.PLANNED, Tense.DECLINED, Tense.ENDED, Tense.ALLERGIC)
        ):
            found[index] = tense


def times(pieces: Sequence[Piece]) -> list[Time | None]:
    """The time phrase of each piece. One that counts from another event dates nothing."""
    found: list[Time | None] = [None] * len(pieces)
    leading: Time | None = None
    for index, piece in enumerate(pieces):
        if type(time := piece.lexeme) is Time:
            if time.link or time.timing is Timing.AFTER:
                continue
            if time.timing is Timing.AT and index and pieces[index - 1].word == "since":
                time = _since(time)
            opens = time.words[-1] in ("of", "history", "hx", "o") or (
                not _date_behind(pieces, index, time, found) and _opens_clause(pieces, index)
            )
            leading = time if opens or (time.timing is not Timing.FOR and _leads_on(pieces, index)) else None
        elif leading and _ends_lead(piece, leading):
            leading = None
        elif leading and piece.target and not _predates(piece):
            found[index] = leading
    return found


def _predates(piece: Piece) -> bool:
    """What a visit or a scan finds "old" or "prior" is older than its date."""
    return Sense.OVER in piece.own or (piece.cue is not None and piece.cue.word in words("prior"))


def _since(start: Time) -> Time:
    near, far = max(start.window.near, 0.0), start.window.far
    return (
        replace(start, timing=Timing.FOR, window=Window(0.0, far), certain=Window(0.0, near))
        if far > 0
        else start
    )


def _opens_clause(pieces: Sequence[Piece], at: int) -> bool:
    before = pieces[at - 1]
    return (
        at == 0
        or before.separates
        or bool(before.ahead & {Sense.COMPLAINT, Sense.VERB, Sense.LINK, Sense.RELATIVE})
        or before.word in ("a", "an")
    )


def _leads_on(pieces: Sequence[Piece], at: int) -> bool:
    """Whether a date also holds for what follows: "CT in 2019 showed", "seen last week for"."""
    after = pieces[at + 1] if at + 1 < len(pieces) else None
    return after is not None and (
        after.word in ("with", "for", ":", "was", "when") or Sense.DONE in after.back
    )


def _ends_lead(piece: Piece, time: Time) -> bool:
    if Sense.PAST in piece.ahead and Sense.ABSENT not in piece.ahead and time.timing is Timing.AT:
        return True  # "Admitted 5 days ago with a history of stroke".
    if Sense.STOP in piece.ahead or piece.word in (
        "now",
        "currently",
        "who",
        "is",
        "has",
        "presents",
        "presents with",
    ):
        return True
    return time.timing is Timing.FOR and bool(piece.ahead & {Sense.CAUSE, Sense.COMPLAINT, Sense.RELATIVE})


def _date_behind(pieces: Sequence[Piece], at: int, time: Time, found: list[Time | None]) -> bool:
    """Date the names before a time phrase, and say whether it belongs to the words there."""
    named = worded = False
    for index in range(at - 1, max(-1, at - _REACH), -1):
        piece = pieces[index]
        if piece.ahead & {Sense.STOP, Sense.CLAUSE, Sense.COMPLAINT} or type(piece.lexeme) is Time:
            break
        if piece.target:
            if named and time.timing is Timing.FOR and piece.kind is not Kind.FINDING:
                break
            found[index] = time
            named |= type(piece.lexeme) is not Grade
        elif (
            (named and _ends_phrase(piece, time))
            or (worded and Sense.CAUSE in piece.ahead)
            or (
                not named and (piece.word == "and" or (piece.word == "," and not _resumes(pieces, index, at)))
            )
        ):
            break
        worded |= type(piece.lexeme) is Word
    return named or worded


def _resumes(pieces: Sequence[Piece], comma: int, at: int) -> bool:
    """Whether what follows a comma goes on about the name before it: "asthma, diagnosed in 2015"."""
    after = pieces[comma + 1]
    closes = at + 1 == len(pieces) or pieces[at + 1].word in (".", ",", ";", ")")
    return bool(after.back) or Sense.RELATIVE in after.ahead or (comma + 1 == at and closes)


def _ends_phrase(piece: Piece, time: Time) -> bool:
    if piece.word == "," or piece.ahead & {Sense.AND, Sense.OR}:
        return time.timing is Timing.AT and Sense.OR not in piece.ahead
    return piece.word in ("with", "(", ":", "on") or bool(
        piece.ahead & {Sense.CAUSE, Sense.RELATIVE, Sense.ABSENT, Sense.PAST, Sense.HAD}
    )
