"""Tells cancers from their metastases, and picks the patient's cancer among one document's facts."""

from collections.abc import Iterable

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.logic.intervals import Interval
from satir.patients.record import Assertion, Fact, Subject
from satir.terminology import Terminology

STAGE_FOUR = Interval(40, 50, high_open=True)

# Doubts that a single document leaves, and that the whole chart may settle.
TOLD = "the note says it apart from the disease's name"
SITED = "its site is named apart from it"
SIZED = "a lesion is large enough, and may not be the cancer"
GROUPED = "worked out from the T and N categories"


def is_cancer(concept: str, terminology: Terminology) -> bool:
    return terminology.named("cancer") in terminology.ancestors(concept)


def is_metastasis(concept: str, terminology: Terminology) -> bool:
    return terminology.named("metastasis") in terminology.ancestors(concept)


def is_spread(fact: Fact, terminology: Terminology) -> bool:
    """Whether it says that a cancer has spread beyond the lymph nodes."""
    if terminology.named("lymph node metastasis") in terminology.ancestors(fact.concept):
        return False
    metastatic = "metastatic" in fact.qualifiers and is_cancer(fact.concept, terminology)
    return metastatic or is_metastasis(fact.concept, terminology)


def is_own(fact: Fact) -> bool:
    return fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT


def primary_cancer(facts: Iterable[Fact], terminology: Terminology) -> Fact | None:
    """The patient's cancer: the chief or else the first that is current, with a doubt if there is another."""
    cancers = [
        fact
        for fact in facts
        if is_own(fact) and fact.relation is Relation.DIAGNOSIS and fact.amount is None
        if is_cancer(fact.concept, terminology) and not is_metastasis(fact.concept, terminology)
    ]
    if not cancers:
        return None
    first = min(cancers, key=lambda fact: (bool(fact.doubt), not fact.chief, fact.historical, fact.recorded))
    above = terminology.ancestors
    alone = all(
        fact.concept in above(first.concept) or first.concept in above(fact.concept)
        for fact in cancers
        if not fact.doubt
    )
    return first if alone else replace(first, doubt=first.doubt or "the record names more than one cancer")
