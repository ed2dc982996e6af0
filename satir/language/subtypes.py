"""The kinds of a disease that exclude each other, and the words and concepts that say each."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from satir.language.phrases import spellings
from satir.resources import table
from satir.terminology import Terminology

NON = "non-"  # Before a name, any other subtype on its axis.
_LONGEST = 4  # Words in a wording.


class Subtype(Struct, frozen=True):
    disease: str
    axis: str
    name: str  # Fit to be used as a qualifier of the disease.
    changes: bool
    wordings: frozenset[tuple[str, ...]]
    concepts: tuple[str, ...]

    def rivals(self, other: "Subtype") -> bool:
        return (self.disease, self.axis) == (other.disease, other.axis) and self.name != other.name


@lru_cache(1 << 12)
def subtypes_of(concept: str, terminology: Terminology) -> tuple[Subtype, ...]:
    """The subtypes of every disease that the concept is a kind of."""
    above = terminology.ancestors(concept)
    return tuple(subtype for subtype in _subtypes(terminology) if subtype.disease in above)


def read_subtype(words: Sequence[str], subtypes: Sequence[Subtype]) -> tuple[int, Subtype] | None:
    """The subtype that the words start with, and how many of them say it. They hold no hyphens."""
    for count in range(min(len(words), _LONGEST), 0, -1):
        wording = tuple(words[:count])
        if subtype := next((each for each in subtypes if wording in each.wordings), None):
            return count, subtype
    return None


@lru_cache(4)
def _subtypes(terminology: Terminology) -> tuple[Subtype, ...]:
    return tuple(
        Subtype(
            disease,
            row["axis"],
            row["name"],
            bool(row["changes"]),
            frozenset(tuple(wording.replace("-", " ").split()) for wording in spellings(row["wordings"])),
            _concepts(row, disease, terminology),
        )
        for row in table("pipelines/cues/subtypes.tsv")
        for disease in terminology.lookup(row["disease"])[:1]
    )


def _concepts(row: dict[str, str], disease: str, terminology: Terminology) -> tuple[str, ...]:
    names = [
        *spellings(row["concepts"]),
        *(f"{each} {row['disease']}" for each in spellings(row["wordings"])),
    ]
    found = (concept for name in names for concept in terminology.lookup(name)[:1])
    # A dictionary may know "plaque psoriasis" only as another name for psoriasis.
    return tuple(dict.fromkeys(c for c in found if c not in terminology.ancestors(disease)))
