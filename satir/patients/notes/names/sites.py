"""Vague words made exact by a part of the body near them: "a 3 cm mass in the right upper lobe"."""

from collections.abc import Sequence
from functools import cache

from satir.patients.notes.context.cues import Piece, Sense
from satir.resources import table
from satir.terminology import Terminology

_REACH = 9
_ENDS = frozenset({Sense.STOP, Sense.CLAUSE, Sense.AND, Sense.ABSENT})


@cache
def _meanings() -> dict[str, dict[str, str]]:
    """By the vague word and then by the site."""
    found: dict[str, dict[str, str]] = {}
    for row in table("pipelines/cues/note-sites.tsv"):
        for word in row["words"].split("|"):
            found.setdefault(word, {}).update(dict.fromkeys(row["sites"].split("|"), row["concept"]))
    return found


def name_by_site(pieces: Sequence[Piece], terminology: Terminology) -> None:
    """Give each such word the concept of the site that is named after it in its phrase, or else before."""
    meanings = _meanings()
    for index, piece in enumerate(pieces):
        if sites := meanings.get(piece.word):
            after = _sited(pieces[index + 1 : index + _REACH], sites)
            if concept := after or _sited(pieces[max(0, index - _REACH) : index][::-1], sites):
                piece.name(concept, piece.own, terminology, approximate=True)


def _sited(pieces: Sequence[Piece], sites: dict[str, str]) -> str | None:
    for piece in pieces:
        if piece.ahead & _ENDS or piece.word == ",":
            break
        for word in piece.words:
            if word in sites:
                return sites[word]
    return None
