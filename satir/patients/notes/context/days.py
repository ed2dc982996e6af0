"""Makes a date of a month and day that stand beside a measured value: "Cr 1.2 (12/20)", "Hb 9.1 on Dec 20"."""

from collections.abc import Sequence

from satir.language import Calendar, Quantity, Time, Timing
from satir.logic.intervals import EVER
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.layout.periods import window_of
from satir.terminology import Kind

_REACH = 8


def date_days(pieces: Sequence[Piece], calendar: Calendar) -> None:
    """The day is the last one of that month and number. Elsewhere "3/10" is more often a score."""
    for index, piece in enumerate(pieces):
        written = piece.lexeme
        if type(written) is Time and written.window == EVER and written.timing is Timing.AT:
            day = written.text.removeprefix("on ")
        elif type(written) is Quantity and written.second and not written.unit:
            day = written.text if _is_dating(pieces, index) else ""
        else:
            continue
        measured = any(each.kind is Kind.MEASURE for each in pieces[max(0, index - _REACH) : index + 3])
        if measured and (window := window_of(day, calendar)):
            piece.lexeme = Time(piece.start, piece.end, written.text, piece.words, Timing.AT, window)


def _is_dating(pieces: Sequence[Piece], index: int) -> bool:
    before = pieces[index - 1].word if index else ""
    after = pieces[index + 1].word if index + 1 < len(pieces) else ""
    if after == ":" and before in ("", ";", ":"):
        return True
    if index < 2:
        return False
    value = pieces[index - 2].lexeme
    plain = type(value) is Quantity and value.second is None
    return before == "on" or (before == "(" and after == ")" and plain)
