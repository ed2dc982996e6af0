"""The concepts that a model's name for something might mean."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from satir.terminology import Terminology

if TYPE_CHECKING:
    from satir.terminology.linker import NearestLinker

_NEAREST = 5
_MOST = 8


def candidates(
    wordings: Sequence[str], terminology: Terminology, linker: "NearestLinker | None"
) -> list[str]:
    """Best first: the dictionary's for a whole wording, the linker's nearest, then the dictionary's for a part."""
    found = [concept for wording in wordings for concept in terminology.lookup(wording)]
    if linker:
        found += [near.concept for nearest in linker.candidates(wordings, _NEAREST) for near in nearest]
    parts = [match for wording in wordings for match in terminology.find(wording)]
    found += [match.concepts[0] for match in sorted(parts, key=lambda match: match.first - match.last)]
    return list(dict.fromkeys(found))[:_MOST]


def named(name: str, terminology: Terminology, linker: "NearestLinker | None") -> str | None:
    """The concept that the whole name stands for, or else one that is near enough."""
    exact = terminology.lookup(name)
    if exact or not linker or not name.strip():
        return next(iter(exact), None)
    return linker.link([name])[0]
