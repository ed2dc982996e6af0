"""Cue lists as data: a table of phrases, matched longest first.

A phrase matches whatever the lexemes' types are, so a cue is still found where the dictionary also knows its words,
but it never starts or ends inside a lexeme. Case and hyphens are ignored; nothing is stemmed.
"""

import re
from collections.abc import Container, Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby
from sys import intern
from typing import Generic, TypeVar

from msgspec import Struct, field

from satir.language.lexemes import Span
from satir.language.tokens import Tokens, words_in
from satir.resources import table

T = TypeVar("T")


class Phrase(Struct, Generic[T], frozen=True):
    """`lexemes[first:stop]` spell a phrase of the table."""

    first: int
    stop: int
    value: T


class _Node(Struct, Generic[T], gc=False):
    children: dict[str, "_Node[T]"] = field(default_factory=dict)
    values: tuple[T, ...] = ()


class PhraseTable(Generic[T]):
    """Phrases, each with a value. A phrase that is listed twice keeps both values, in order."""

    def __init__(self, entries: Iterable[tuple[str, T]]) -> None:
        self._root: _Node[T] = _Node()
        for phrase, value in entries:
            words = words_in(phrase)
            node = self._root
            for position, word in enumerate(words):
                if word != "-" or position in (0, len(words) - 1):
                    node = node.children.get(word) or node.children.setdefault(intern(word), _Node())
            node.values += (value,)
        self.openers = frozenset(self._root.children)

    def openers_of(self, values: Container[T]) -> frozenset[str]:
        """The first words of the phrases that have one of these values."""

        def leads_to_one(node: _Node[T]) -> bool:
            return any(each in values for each in node.values) or any(
                map(leads_to_one, node.children.values())
            )

        return frozenset(word for word, node in self._root.children.items() if leads_to_one(node))

    def read(self, tokens: Tokens, first: int) -> tuple[int, T] | None:
        """Where the longest phrase that starts at a token stops, and its first value."""
        words = tokens.words
        node = self._root.children.get(words[first])
        found = None
        index = first + 1
        while node:
            if node.values:
                found = index, node.values[0]
            if words[index] == "-" and "-" not in node.children:
                index += 1
            node = node.children.get(words[index])
            index += 1
        return found

    def all_at(self, lexemes: Sequence[Span], first: int) -> list[Phrase[T]]:
        """Every phrase that starts at `lexemes[first]`, the longest first."""
        ends = reversed(self._ends(lexemes, first))
        return [Phrase(first, stop, value) for stop, values in ends for value in values]

    def at(self, lexemes: Sequence[Span], first: int) -> Phrase[T] | None:
        """The longest phrase that starts at `lexemes[first]`."""
        if first >= len(lexemes) or lexemes[first].words[0] not in self.openers:
            return None
        ends = self._ends(lexemes, first)
        return Phrase(first, ends[-1][0], ends[-1][1][0]) if ends else None

    def _ends(self, lexemes: Sequence[Span], first: int) -> list[tuple[int, tuple[T, ...]]]:
        """Each stop of a phrase, with its values."""
        found: list[tuple[int, tuple[T, ...]]] = []
        node = self._root
        for index in range(first, len(lexemes)):
            before = node
            for word in lexemes[index].words:
                if word in node.children:
                    node = node.children[word]
                elif (
                    word != "-"
                    or node is self._root
                    or (node is before and lexemes[index - 1].words == ("-",))
                ):
                    return found
            if node is not before and node.values:
                found.append((index + 1, node.values))
        return found

    def find(self, lexemes: Sequence[Span]) -> Iterator[Phrase[T]]:
        """The longest phrases from left to right, none overlapping."""
        index = 0
        while index < len(lexemes):
            phrase = self.at(lexemes, index)
            if phrase:
                yield phrase
            index = phrase.stop if phrase else index + 1


def spellings(cell: str) -> list[str]:
    """The wordings in one cell of a table."""
    return [wording for wording in cell.split("|") if wording]


def longest_of(wordings: Iterable[str]) -> str:
    """A regular expression that tries the longest wording first. Those with one initial are tried as a group."""
    ordered = sorted(set(wordings), key=lambda each: (each[0], -len(each), each))
    groups = (
        f"{re.escape(initial)}(?:{'|'.join(re.escape(each[1:]) for each in group)})"
        for initial, group in groupby(ordered, lambda each: each[0])
    )
    return f"(?:{'|'.join(groups)})"


def cue_table(name: str) -> PhraseTable[str]:
    """A shipped table with the columns `role` and `wordings`, as phrases with their roles."""
    rows = table(f"pipelines/cues/{name}.tsv")
    return PhraseTable((wording, row["role"]) for row in rows for wording in spellings(row["wordings"]))


@cache
def cue_words(name: str) -> dict[str, frozenset[str]]:
    """A shipped table with the columns `role` and `wordings`, as the wordings of each role."""
    rows = table(f"pipelines/cues/{name}.tsv")
    return {row["role"]: frozenset(spellings(row["wordings"])) for row in rows}
