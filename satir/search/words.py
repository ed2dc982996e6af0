"""Text as the stems that BM25 counts."""

import re
from functools import cache

import Stemmer

from satir.caches import kept
from satir.resources import table

_WORD = re.compile(r"[^\W\d_]\w+")


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(row["word"] for row in table("pipelines/cues/stop_words.tsv"))


def stems(text: str) -> list[str]:
    return list(filter(None, map(_stem, _WORD.findall(text.lower()))))


@kept(1 << 15)
def _stem(word: str) -> str:
    # A stemmer must not be shared between threads, and costs next to nothing to make.
    return "" if word in _stop_words() else str(Stemmer.Stemmer("english", 0).stemWord(word))
