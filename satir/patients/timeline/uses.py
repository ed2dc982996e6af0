"""A record's drugs and diseases to the classes they imply: rituximab in lymphoma is anticancer therapy.

Such a drug has other uses, so the terminology cannot put it in the class for every patient.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.patients.record import Fact
from satir.resources import table
from satir.terminology import Terminology

_GIVEN = (Relation.TAKING, Relation.TAKEN)


class _Use(NamedTuple):
    drugs: frozenset[str]
    drug_class: str
    diseases: frozenset[str]
    unless: frozenset[str]


def classes_by_use(present: Sequence[Fact], terminology: Terminology) -> Iterator[Fact]:
    """`present` are the facts that the record asserts of the patient."""
    ancestors = terminology.ancestors
    mentioned = set().union(*map(ancestors, {fact.concept for fact in present}))
    proved = set().union(*map(ancestors, {fact.concept for fact in present if not fact.doubt}))
    for use in _uses(terminology):
        if use.drugs & mentioned and use.diseases & proved and not use.unless & mentioned:
            for fact in present:
                above = ancestors(fact.concept)
                if (
                    fact.relation in _GIVEN
                    and use.drugs & above
                    and use.drug_class not in above
                    and not fact.amount
                ):
                    yield replace(fact, concept=use.drug_class, chief=False)


@cache
def _uses(terminology: Terminology) -> list[_Use]:
    def concepts(names: str) -> frozenset[str]:
        return frozenset(found for name in names.split("|") if name and (found := terminology.resolve(name)))

    return [
        _Use(
            concepts(row["drugs"]),
            terminology.named(row["class"]),
            concepts(row["diseases"]),
            concepts(row["unless"]),
        )
        for row in table("snomed/curated/drug_uses.tsv")
    ]
