"""For each term, the trials that have it and its weight in each."""

from collections.abc import Mapping

import marisa_trie
import numpy as np
from numpy.typing import NDArray

ENTRY = np.dtype([("position", "<u4"), ("weight", "<f2")])
_EXTENT = "<QI"


def vocabulary(terms: list[str], lengths: list[int]) -> bytes:
    """Say where each term's entries lie, given the terms in the order in which their entries are stored."""
    starts = np.cumsum([0, *lengths]).tolist()
    extents = zip(terms, zip(starts, lengths, strict=False), strict=True)
    return bytes(marisa_trie.RecordTrie(_EXTENT, extents).tobytes())


class Postings:
    def __init__(self, vocabulary: NDArray[np.uint8], entries: NDArray[np.uint8]) -> None:
        self._extents = marisa_trie.RecordTrie(_EXTENT).frombytes(vocabulary.tobytes())
        self._entries = entries.data

    def count(self, term: str) -> int:
        """How many trials have the term."""
        return found[0][1] if (found := self._extents.get(term)) else 0

    def weighted(self, terms: Mapping[str, float]) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The entries of one term after another: their trials, and their weights times the term's own."""
        known = {term: found[0] for term in terms if (found := self._extents.get(term))}
        extents = known.values()
        size = ENTRY.itemsize
        joined = b"".join(
            [self._entries[start * size : (start + length) * size] for start, length in extents]
        )
        found = np.frombuffer(joined, ENTRY)
        factors = np.array([terms[term] for term in known], np.float32).repeat(
            [length for _, length in extents]
        )
        return found["position"].astype(np.intp), found["weight"] * factors
