"""Text as the stems that BM25 counts."""

import re
from functools import cache

import Stemmer

from satir.resources import table

_WORD = re.compile(r"[^\W\d_]\w+")


@cache
def _stop_words() -> frozenset[str]:
    return frozenset(row["word"] for row in table("pipelines/cues/stop_words.tsv"))


def stems(text: str) -> list[str]:
    ignored = _stop_words()
    words = [word for word in _WORD.findall(text.lower()) if word not in ignored]
    # A stemmer must not be shared between threads, and costs next to nothing to make.
    found: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return found
