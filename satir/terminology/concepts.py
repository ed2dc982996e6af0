"""The kinds, traits and links of concepts, and a dictionary match."""

from enum import StrEnum
from functools import cached_property

from msgspec import Struct

# Opens the id of a score or a test that no table lists. Its name follows, then perhaps "|" and a unit.
UNLISTED = "UNLISTED:"


class Kind(StrEnum):
    CONDITION = "condition"
    FINDING = "finding"
    DRUG = "drug"
    PROCEDURE = "procedure"  # Devices too: to have one is to have undergone its placement.
    MEASURE = "measure"
    GENE = "gene"  # Or its product: what a biomarker result is about.
    ORGANISM = "organism"
    ANATOMY = "anatomy"

    @cached_property
    def family(self) -> "Kind":
        """Sources disagree on what is a condition and what a finding, so names treat the two as one."""
        return Kind.CONDITION if self is Kind.FINDING else self


class Trait(StrEnum):
    CHRONIC = "chronic"  # Once had, still has. Inherited.
    SALIENT = "salient"  # Any note would mention it. Inherited.
    GENERIC = "generic"  # Too vague to show that a trial is relevant. Not inherited.


class Link(StrEnum):
    """A directed relation between two concepts. Only `IS_A` is proof."""

    IS_A = "is_a"
    BROADER = "broader"
    CAUSED_BY = "caused_by"
    FOLLOWS = "follows"
    ASSOCIATED = "associated"


class Match(Struct, frozen=True):
    """Tokens `first` up to, not including, `last` are a term for `concepts`, the likeliest first."""

    first: int
    last: int
    start: int  # Its offsets in the text.
    end: int
    concepts: tuple[str, ...]
    acronym: bool = False
