"""An unknown word to the common name that it misspells by one letter: "pneumona", "sildenifil".

Only long words are tried, and only against the curated tables' names. A match is approximate, so it proves nothing.
"""

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache

from satir.language import Word
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.words import words
from satir.resources import table
from satir.terminology import Terminology

_TABLES = ("conditions", "findings", "drugs")
_SHORTEST = 8
# Two words that differ only in an ending are forms of one word more often than slips: "infected", "infects".
_OPENING, _ENDING = 2, 1


def _shortened(word: str) -> Iterator[str]:
    """The word, and the word less any one inner letter. Two words one edit apart share one of these."""
    yield word
    for index in range(_OPENING, len(word) - _ENDING):
        yield word[:index] + word[index + 1 :]


@cache
def _names() -> dict[str, str]:
    cells = [
        f"{row['name']}|{row['aliases']}" for name in _TABLES for row in table(f"snomed/curated/{name}.tsv")
    ]
    cells += [row["kinds"] for row in table("snomed/curated/is_a.tsv")]
    names = {
        word
        for cell in cells
        for word in cell.replace(" ", "|").split("|")
        if len(word) >= _SHORTEST and word.islower()
    }
    return {short: name for name in sorted(names, reverse=True) for short in _shortened(name)}


@lru_cache(1 << 14)
def _misspelt(word: str) -> str | None:
    names = _names()
    if len(word) > 4 * _SHORTEST or word in words("ordinary") or names.get(word) == word:
        return None
    return next(filter(None, map(names.get, _shortened(word))), None)


def name_misspelt(pieces: Sequence[Piece], terminology: Terminology) -> None:
    """Make a mention of each unknown word that is nearly a name."""
    for piece in pieces:
        if len(piece.word) >= _SHORTEST and type(piece.lexeme) is Word and (near := _misspelt(piece.word)):
            piece.name(near, piece.own, terminology, approximate=True)
