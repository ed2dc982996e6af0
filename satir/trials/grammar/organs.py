"""Loads the organs whose function trials ask for, each with its names and its usual limits."""

from msgspec import Struct

from satir.language.measures import read_limits
from satir.language.phrases import spellings
from satir.logic.formulas import Formula, all_of, any_of
from satir.resources import table


class Organ(Struct, frozen=True):
    words: frozenset[str]
    measures: frozenset[str]
    adequate: Formula


ORGANS = tuple(
    Organ(
        frozenset(spellings(row["words"])),
        frozenset(limit.measure.concept for limit in read_limits(row["limits"])),
        all_of(*(any_of(*read_limits(ways)) for ways in row["limits"].split(";"))),
    )
    for row in table("pipelines/cues/organ-function.tsv")
)
ORGAN_WORDS = frozenset(word for organ in ORGANS for word in organ.words)
