"""Dates that only a note's telegraphic style makes dates: "MI 2018", "quit 1995", "2023: lobectomy"."""

import re
from collections.abc import Sequence
from datetime import date

from satir.language import Quantity, Time, Timing
from satir.logic.intervals import Window
from satir.patients.notes.context.cues import Piece
from satir.terminology import Kind

_YEAR = re.compile(r"19[3-9]\d|20\d\d")
_REACH = 5


def date_years(pieces: Sequence[Piece], today: date) -> None:
    """Make a time of each bare year that opens an entry or follows an event."""
    for index, piece in enumerate(pieces):
        written = _YEAR.fullmatch(piece.lexeme.text) if type(piece.lexeme) is Quantity else None
        if written and int(written[0]) <= today.year and _is_dating(pieces, index):
            year = int(written[0])
            window = Window(max((today - date(year, 12, 31)).days, 0), (today - date(year, 1, 1)).days)
            piece.lexeme = Time(piece.start, piece.end, written[0], piece.words, Timing.AT, window)


def _is_dating(pieces: Sequence[Piece], index: int) -> bool:
    if index == 0:
        return len(pieces) > 1 and pieces[1].word in (":", "-")
    if _closes_an_illness(pieces, index):
        return True
    before = pieces[index - 2] if pieces[index - 1].word in (",", "-") and index > 1 else pieces[index - 1]
    # After a drug or a measure, the number is a dose or a value.
    return before.kind in (Kind.CONDITION, Kind.FINDING, Kind.PROCEDURE) or before.word in (
        "quit",
        "stopped",
        "diagnosed",
        "dx",
        "completed",
        "started",
    )


def _closes_an_illness(pieces: Sequence[Piece], index: int) -> bool:
    """Whether it ends an item about an illness, after words that are not known: "prostate cancer s/p RP 2015"."""
    if index + 1 < len(pieces) and pieces[index + 1].word not in (",", ".", ";", ")"):
        return False
    for piece in reversed(pieces[max(0, index - _REACH) : index]):
        if piece.target or piece.word in (":", "#", "=") or type(piece.lexeme) is Quantity:
            return piece.kind is Kind.CONDITION
    return False
