"""A part of the body and what is said of it ("the heart is not enlarged") to a name of the finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from satir.language import Qualifier
from satir.patients.notes.context.cues import NONE, Piece, Sense
from satir.patients.notes.words import words
from satir.resources import table
from satir.terminology import Terminology

_BETWEEN = frozenset({Sense.COPULA, Sense.FILLER, Sense.OF, Sense.DETERMINER, Sense.UNCERTAIN, Sense.ABSENT})
_REACH = 9


@cache
def _parts() -> dict[str, list[tuple[str, dict[str, str]]]]:
    """Each part with its row, by the part's first word."""
    found = defaultdict(list)
    for row in table("pipelines/cues/note-predicates.tsv"):
        for part in row["parts"].split("|"):
            found[part.split()[0]].append((part, row))
    return dict(found)


def _parts_at(pieces: Sequence[Piece], first: int) -> Iterator[tuple[int, dict[str, str]]]:
    for part, row in _parts().get(pieces[first].words[0], ()):
        for stop in range(first + 1, first + part.count(" ") + 2):
            if " ".join(piece.word for piece in pieces[first:stop]) == part:
                yield stop, row


def name_predicates(pieces: Sequence[Piece], terminology: Terminology) -> None:
    """Make a target of each such finding: of the abnormal word, which a cue can deny, or of the normal part."""
    parts = _parts()
    for index, piece in enumerate(pieces):
        if piece.words[0] not in parts or piece.target:
            continue
        for stop, row in _parts_at(pieces, index):
            for other in (*_around(pieces, stop, 1), *_around(pieces, index - 1, -1)):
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
        joins = piece.word in words("predicate_link") or any(_parts_at(pieces, index))
        if step < 0:
            passes = piece.word in ("of", "the", "her", "his") or type(piece.lexeme) is Qualifier
        else:
            adverb = piece.word.endswith("ly") or type(piece.lexeme) is Qualifier
            passes = joins or adverb or bool(piece.ahead & _BETWEEN)
        if not passes:
            return
