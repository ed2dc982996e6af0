"""Findings worded as a part of the body and what is said of it: "the heart is not enlarged"."""

from collections.abc import Iterator, Sequence
from functools import cache

from satir.language import PhraseTable, Qualifier
from satir.patients.notes.cues import NONE, Piece, Sense
from satir.resources import table
from satir.terminology import Terminology

_BETWEEN = frozenset({Sense.COPULA, Sense.FILLER, Sense.OF, Sense.DETERMINER, Sense.UNCERTAIN, Sense.ABSENT})
_ALSO_BETWEEN = frozenset(
    {"and", ",", ":", "-", "within", "size", "contours", "hilar", "top", "again", "still", "soft"}
)
_REACH = 9


@cache
def _parts() -> PhraseTable[dict[str, str]]:
    rows = table("pipelines/cues/note-predicates.tsv")
    return PhraseTable((part, row) for row in rows for part in row["parts"].split("|"))


def name_predicates(pieces: Sequence[Piece], terminology: Terminology) -> None:
    """Make a target of each such finding: of the abnormal word, which a cue can deny, or of the normal part."""
    for index, piece in enumerate(pieces):
        for phrase in () if piece.target else _parts().all_at(pieces, index):  # type: ignore[arg-type]
            row = phrase.value
            for other in (*_around(pieces, phrase.stop, 1), *_around(pieces, index - 1, -1)):
                if other.word in row["abnormal"].split("|") and not other.target:
                    other.name(row["concept"], NONE, terminology)
                    other.cue = piece
                elif other.word in row["normal"].split("|") and not piece.target:
                    piece.name(row["concept"], frozenset({Sense.ABSENT}), terminology)
                    piece.cue = other


def _around(pieces: Sequence[Piece], first: int, step: int) -> Iterator[Piece]:
    """The pieces that may be said of a part, going away from it."""
    for index in range(first, first + step * _REACH, step):
        if not 0 <= index < len(pieces):
            return
        piece = pieces[index]
        yield piece
        joins = piece.word in _ALSO_BETWEEN or bool(_parts().at(pieces, index))  # type: ignore[arg-type]
        if step < 0:
            passes = piece.word in ("of", "the", "her", "his") or isinstance(piece.lexeme, Qualifier)
        else:
            adverb = piece.word.endswith("ly") or isinstance(piece.lexeme, Qualifier)
            passes = (
                joins or adverb or bool(piece.ahead & _BETWEEN) or piece.word in ("silhouette", "mediastinal")
            )
        if not passes:
            return
