"""Names a drug by the first letters of one that the note has already spelt out: "abiraterone ... abi stopped"."""

from collections.abc import Sequence

from satir.language import Mention
from satir.language.phrases import cue_words
from satir.patients.notes.context.cues import NONE, Piece, Sense
from satir.terminology import Kind, Terminology

_PLAIN = cue_words("note-treatments")["plain"]
_LENGTHS = range(3, 6)
_TREATING = frozenset({Sense.STOPPED, Sense.USING, Sense.ONSET})


class ClippedNames:
    """Remembers one note's drugs, sentence by sentence."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._full: dict[str, set[str]] = {}

    def name(self, pieces: Sequence[Piece]) -> None:
        for index, piece in enumerate(pieces):
            if type(piece.lexeme) is Mention and piece.kind is Kind.DRUG and len(piece.words) == 1:
                for length in _LENGTHS:
                    self._full.setdefault(piece.word[:length], set()).add(piece.word)
            elif (
                (full := self._full.get(piece.word))
                and len(full) == 1
                and _is_treated_as_a_drug(pieces, index)
            ):
                piece.name(next(iter(full)), NONE, self._terminology)


def _is_treated_as_a_drug(pieces: Sequence[Piece], index: int) -> bool:
    piece = pieces[index]
    if piece.target or piece.ahead or piece.back or piece.word in _PLAIN:
        return False
    before, after = pieces[max(index - 1, 0)], pieces[min(index + 1, len(pieces) - 1)]
    return Sense.STOPPED in after.ahead | after.back or not _TREATING.isdisjoint(before.ahead)
