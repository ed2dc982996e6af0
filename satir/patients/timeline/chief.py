"""What each document is about to what the chart is about: the patient's chief problem."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.logic.intervals import DAYS
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import is_cancer, is_metastasis
from satir.terminology import Terminology, Trait

_CLOSE = 0.6  # The share of the leading diagnosis's weight that another needs.


def with_chief(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """The same facts, with `chief` kept only where it holds of the whole chart."""
    topics = [fact for fact in facts if fact.chief and fact.assertion is not Assertion.HYPOTHETICAL]
    if len({fact.recorded for fact in topics}) > 1:
        chosen = _across_documents(topics, terminology)
    else:
        chosen = [fact for fact in topics if not (fact.recorded and fact.historical)]
        chosen = chosen or _gravest(facts, terminology) or topics
    kept = set(chosen)
    return [fact if fact.chief == (fact in kept) else replace(fact, chief=not fact.chief) for fact in facts]


def _across_documents(topics: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """Each document votes for its diagnoses, and a later one counts for more. Complaints are the latest one's."""
    latest = min(fact.recorded for fact in topics)
    diagnoses = [fact for fact in topics if fact.relation is Relation.DIAGNOSIS]
    voters: dict[str, set[float]] = defaultdict(set)
    concepts = {fact.concept for fact in diagnoses}
    for fact in diagnoses:
        above = terminology.ancestors(fact.concept)
        for concept in concepts:
            if concept in above or fact.concept in terminology.ancestors(concept):
                voters[concept].add(fact.recorded - latest)
    weights = {
        concept: sum(1 / (1 + days / DAYS["year"]) for days in ages) + (0 in ages)
        for concept, ages in voters.items()
    }
    floor = _CLOSE * max(weights.values(), default=0)
    newest = {fact.concept: fact for fact in sorted(diagnoses, key=lambda fact: -fact.recorded)}
    chosen = [fact for concept, fact in newest.items() if weights[concept] >= floor]
    rest = (fact for fact in topics if fact.recorded == latest and fact.relation is not Relation.DIAGNOSIS)
    return [*chosen, *(fact for fact in rest if not chosen or fact.relation is Relation.PLANNED)]


def _gravest(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """Where no note says what it is about: among coded problems a cancer, another grave disease or the newest."""
    current = [
        fact
        for fact in facts
        if fact.source is Source.ENTRY
        and fact.relation is Relation.DIAGNOSIS
        and fact.subject is Subject.PATIENT
        if fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN) and not (fact.historical or fact.amount)
    ]

    def weight(fact: Fact) -> tuple[bool, bool, bool, float]:
        specific = not terminology.has_trait(fact.concept, Trait.GENERIC)
        primary = is_cancer(fact.concept, terminology) and not is_metastasis(fact.concept, terminology)
        return specific, primary, terminology.has_trait(fact.concept, Trait.SALIENT), -fact.possible.far

    return [max(current, key=weight)] if current else []
