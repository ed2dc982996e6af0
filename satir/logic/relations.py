"""Which relations follow from which."""

from functools import cache

from satir.logic.atoms import Relation

# A treatment was given, or is being given.
TREATED = (Relation.TAKEN, Relation.TAKING, Relation.UNDERGONE, Relation.UNDERGOING)

_HAD = frozenset({Relation.TAKEN, Relation.UNDERGONE, Relation.EXPOSED})
_HAVING = _HAD | {Relation.TAKING, Relation.UNDERGOING}
_FOUND = frozenset({Relation.FINDING, Relation.DIAGNOSIS, Relation.SYMPTOM})

_IMPLIED = {
    Relation.DIAGNOSIS: frozenset({Relation.DIAGNOSIS, Relation.FINDING}),
    Relation.SYMPTOM: frozenset({Relation.SYMPTOM, Relation.FINDING}),
    Relation.TAKEN: _HAD,
    Relation.UNDERGONE: _HAD,
    Relation.TAKING: _HAVING,
    Relation.UNDERGOING: _HAVING,
}


@cache
def implied(relation: Relation) -> frozenset[Relation]:
    """The relations that hold whenever this one does, itself included."""
    return _IMPLIED.get(relation) or frozenset({relation})


@cache
def denied(relation: Relation) -> frozenset[Relation]:
    """The relations that fail whenever this one is denied. "No pneumonia" denies it in every sense."""
    if relation in _FOUND:
        return _FOUND
    return frozenset(other for other in Relation if relation in implied(other))


@cache
def akin(relation: Relation) -> frozenset[Relation]:
    """The relations that this one suggests without proving them."""
    if relation in _FOUND or relation is Relation.SUSPICION:
        return _FOUND | {Relation.SUSPICION}
    if relation in _HAVING or relation is Relation.PLANNED:
        return _HAVING | {Relation.PLANNED}
    return frozenset({relation})


@cache
def suggesting(relation: Relation) -> frozenset[Relation]:
    """The relations to which this one is akin."""
    return frozenset(other for other in Relation if relation in akin(other))
