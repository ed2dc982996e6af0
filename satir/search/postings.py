"""For each term, the trials that have it and its weight in each."""

from dataclasses import dataclass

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


@dataclass(frozen=True)
class Posting:
    positions: NDArray[np.intp]
    weights: NDArray[np.float32]


class Postings:
    def __init__(self, vocabulary: NDArray[np.uint8], entries: NDArray[np.uint8]) -> None:
        self._extents = marisa_trie.RecordTrie(_EXTENT).frombytes(vocabulary.tobytes())
        self._entries = entries.view(ENTRY)

    def count(self, term: str) -> int:
        return sum(length for _, length in self._extents.get(term, ()))

    def get(self, term: str) -> Posting | None:
        for start, length in self._extents.get(term, ()):
            found = self._entries[start : start + length]
            return Posting(found["position"].astype(np.intp), found["weight"].astype(np.float32))
        return None
