"""Whether two names could be of one illness."""

from functools import lru_cache

from satir.terminology import Terminology


def may_be_same(concept: str, other: str, terminology: Terminology) -> bool:
    """True if something is a kind of both, as with "adenocarcinoma" and "lung cancer", or one is the other's spread."""
    above = terminology.ancestors(concept)
    if other in above or concept in terminology.ancestors(other):
        return True
    if terminology.named("metastasis") in above and terminology.named("cancer") in terminology.ancestors(
        other
    ):
        return True
    return not _kinds(concept, terminology).isdisjoint(_kinds(other, terminology))


@lru_cache(maxsize=4096)
def _kinds(concept: str, terminology: Terminology) -> frozenset[str]:
    found, waiting = {concept}, [concept]
    while waiting:
        new = set(terminology.children(waiting.pop())) - found
        found |= new
        waiting.extend(new)
    return frozenset(found)
