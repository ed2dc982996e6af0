"""Tells whether a criterion's text has one of the wordings in pipelines/cues/questions.tsv."""

import re
from functools import cache, lru_cache

from satir.resources import table


@lru_cache(1 << 12)
def says(cue: str, text: str) -> bool:
    """Whether a text has one of a cue's wordings in questions.tsv."""
    return _cues()[cue].search(text.lower()) is not None


@cache
def _cues() -> dict[str, re.Pattern[str]]:
    return {
        row["cue"]: re.compile(rf"\b(?:{row['wordings']})") for row in table("pipelines/cues/questions.tsv")
    }
