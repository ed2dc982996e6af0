"""What a backward cue speaks of: "fever and cough have resolved", "pneumonia cannot be excluded"."""

from collections.abc import Iterator, Sequence

from satir.language import Mark, Qualifier, Time
from satir.patients.notes.context.cues import Piece, Sense
from satir.patients.notes.context.scopes import TRANSPARENT

_REACH = 12


def behind(pieces: Sequence[Piece], cue: int) -> Iterator[tuple[int, bool]]:
    """The names that a backward cue speaks of, each with whether no other words qualify it."""
    exact, plural, named, joined = True, False, None, False
    for index in range(cue - 1, max(-1, cue - 1 - _REACH * 2), -1):
        piece = pieces[index]
        if piece.target and (named is None or joined):
            yield index, exact and _unmodified(pieces, index)
            named, joined = index, False
        elif named is not None:
            slash = piece.word == "/" or (
                piece.ahead & {Sense.OR, Sense.AND} and (plural or Sense.OR in piece.ahead)
            )
            if slash or (plural and piece.word == ","):
                joined = True
            elif piece.target or piece.ahead or piece.back or type(piece.lexeme) is Mark:
                return
        elif (
            piece.ahead & {Sense.STOP, Sense.CLAUSE, Sense.AND}
            or cue - index > _REACH
            or (piece.word == "," and (index < cue - 1 or not _closed(pieces, cue)))
        ):
            return
        else:
            plural |= piece.word in ("are", "were", "have", "have been", "both", "all")
            exact &= bool(piece.ahead & TRANSPARENT) or type(piece.lexeme) in (Mark, Time)


def _closed(pieces: Sequence[Piece], cue: int) -> bool:
    """Whether a cue ends its phrase, as in "pneumonia, resolved", and so has nothing else to speak of."""
    after = pieces[cue + 1] if cue + 1 < len(pieces) else None
    return (
        after is None
        or after.separates
        or type(after.lexeme) is Time
        or bool(after.ahead & {Sense.LINK, Sense.DONE})
    )


def _unmodified(pieces: Sequence[Piece], index: int) -> bool:
    before = pieces[index - 1] if index else None
    if before is None or before.separates or type(before.lexeme) in (Qualifier, Mark):
        return True
    return bool(before.ahead & (TRANSPARENT | {Sense.VERB}) or before.back) and Sense.OF not in before.ahead
