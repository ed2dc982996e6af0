"""Loads what trials ask a patient to be able to do, such as to swallow tablets, and finds it in a sentence's words."""

from msgspec import Struct

from satir.language.phrases import spellings
from satir.resources import table

_ROWS = table("pipelines/cues/abilities.tsv")
_COMMON = frozenset(word for row in _ROWS if not row["words"] for word in spellings(row["others"]))
_UNABLE = frozenset(
    {
        "unable",
        "inability",
        "incapable",
        "cannot",
        "not",
        "non",
        "difficulty",
        "difficulties",
        "nonambulatory",
    }
)
_ABLE = frozenset({"able", "ability", "capable", "can", "capacity", "ambulatory"})


class Ability(Struct, frozen=True):
    words: frozenset[str]
    allowed: frozenset[str]
    limits: str
    unless: tuple[str, ...]


_ABILITIES = tuple(
    Ability(
        frozenset(spellings(row["words"])),
        _COMMON.union(spellings(row["words"]), spellings(row["others"])),
        row["limits"],
        tuple(spellings(row["unless"])),
    )
    for row in _ROWS
    if row["words"]
)


def ability_in(words: set[str]) -> Ability | None:
    return next((each for each in _ABILITIES if words & each.words and words <= each.allowed), None)


def is_wanted(words: set[str], inclusion: bool) -> bool:
    """Whether the words favour those who are able. A trial of rehabilitation may want those who are not."""
    return bool(words & _ABLE and not words & _UNABLE) if inclusion else bool(words & _UNABLE)
