"""Tells whether two names of scores or tests that no table lists are names of the same one."""

import re
from enum import Enum, auto
from functools import lru_cache

from msgspec import Struct

from satir.language.measures import measurement
from satir.language.phrases import cue_words

WORDS = cue_words("unlisted-measures")
_IDLE = WORDS["head"] | WORDS["title"] | WORDS["frame"] | WORDS["joining"]
_WORD = re.compile(r"[^\W_]+")
_SHORTEST_SURE = 4  # An acronym of fewer letters often stands for several scales.


class Likeness(Enum):
    SAME = auto()
    ALIKE = auto()  # One may be short for the other.
    DIFFERENT = auto()


class _Name(Struct, frozen=True):
    words: tuple[str, ...]  # Those of the spelled-out name that tell it from others.
    short: str
    initials: frozenset[str]


@lru_cache(1 << 12)
def _parsed(label: str) -> _Name:
    long, _, short = label.partition("(")
    written = _WORD.findall(long)
    telling = [word for word in written if word.lower() not in _IDLE]
    if not short and all(word.isupper() or not word.isalpha() for word in telling):
        return _Name((), "".join(telling).lower(), frozenset())
    unjoined = [word for word in written if word.lower() not in WORDS["joining"]]
    forms = (telling, unjoined, [word for word in unjoined if word.lower() not in WORDS["frame"]])
    return _Name(
        tuple(word.lower() for word in telling),
        "".join(_WORD.findall(short)).lower(),
        frozenset("".join(word[0] for word in form).lower() for form in forms),
    )


def likeness(first: str, second: str) -> Likeness:
    """Compare two unlisted measures by their names. Whether their units agree is left to the caller."""
    ours, theirs = measurement(first), measurement(second)
    if not (ours and theirs):
        return Likeness.DIFFERENT
    one, other = _parsed(ours.label), _parsed(theirs.label)
    if one.words and other.words:
        if one.words == other.words:
            return Likeness.SAME
        fewer, more = sorted((one.words, other.words), key=len)
        # After an acronym, a further word names a part of the scale: "KOOS pain".
        parted = ours.label.split()[0].isupper() or theirs.label.split()[0].isupper()
        clipped = more[: len(fewer)] == fewer and not parted
        shared = bool(one.short) and one.short == other.short and fewer[0] in more
        return Likeness.SAME if shared else Likeness.ALIKE if clipped else Likeness.DIFFERENT
    if one.short and one.short == other.short:
        sure = len(one.short) >= _SHORTEST_SURE or (ours.unit and theirs.unit)
        return Likeness.SAME if sure else Likeness.ALIKE
    if (one.short,) == other.words or (other.short,) == one.words:
        return Likeness.SAME
    abbreviated = one.short in other.initials or other.short in one.initials
    return Likeness.ALIKE if abbreviated else Likeness.DIFFERENT
