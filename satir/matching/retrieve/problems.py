"""Picks from a record's facts the patient's problems, which a trial could be about, and weights them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from satir.logic.atoms import FEMALE, MALE, Relation
from satir.logic.intervals import NOW
from satir.patients.record import Assertion, Fact, Subject
from satir.terminology import Kind, Terminology, Trait
from satir.trials.reading import Target

_KINDS = {Kind.CONDITION: 1.0, Kind.ORGANISM: 0.8, Kind.PROCEDURE: 0.6, Kind.FINDING: 0.6}
_GENERIC = 0.3
_HEDGED = 0.8
_REASONS = 2


class Standing(StrEnum):
    CHIEF = "chief"
    CURRENT = "current"
    PAST = "past"
    INFERRED = "inferred"


@dataclass(frozen=True)
class Problem:
    concept: str
    standing: Standing
    weight: float
    fact: Fact


def problems(facts: Iterable[Fact], terminology: Terminology) -> list[Problem]:
    """One for each concept, at the highest standing that any fact gives it. A cause or an effect shares its fact."""
    order = list(Standing)
    found: dict[str, Problem] = {}
    # A chart repeats itself, and of facts that weigh the same only the first can be chosen.
    distinct: dict[object, Fact] = {}
    for fact in filter(_is_own, facts):
        distinct.setdefault((fact.concept, _standing(fact), bool(fact.doubt), fact.assertion), fact)
    for fact in distinct.values():
        for concept in (
            fact.concept,
            *terminology.causes(fact.concept),
            *terminology.effects(fact.concept)[:1],
        ):
            weight = _KINDS.get(terminology.kind(concept), 0.0)
            weight *= _GENERIC if terminology.has_trait(concept, Trait.GENERIC) else 1.0
            weight *= _HEDGED if fact.doubt or fact.assertion is Assertion.UNCERTAIN else 1.0
            problem = Problem(concept, _standing(fact), weight, fact)
            old = found.get(concept)
            if weight and (
                not old or (order.index(problem.standing), -weight) < (order.index(old.standing), -old.weight)
            ):
                found[concept] = problem
    return list(found.values())


def _is_own(fact: Fact) -> bool:
    return (
        fact.subject is Subject.PATIENT
        and fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN)
        and fact.relation not in (Relation.ALLERGIC, Relation.FAMILY_HISTORY)
        and fact.concept not in (FEMALE, MALE)
    )


def _standing(fact: Fact) -> Standing:
    if fact.chief:
        return Standing.CHIEF
    current = fact.relation is Relation.PLANNED or (fact.certain and fact.certain.overlaps(NOW))
    return Standing.CURRENT if current or not fact.historical else Standing.PAST


class Reasons:
    """Finds the stated problems that a trial is most about, for telling people why it was found."""

    def __init__(self, found: Sequence[Problem], terminology: Terminology) -> None:
        self._terminology = terminology
        stated = {problem.concept: problem for problem in found if problem.standing is not Standing.INFERRED}
        self._stated = [
            (problem, terminology.ancestors(concept), not terminology.has_trait(concept, Trait.GENERIC))
            for concept, problem in stated.items()
        ]
        self._hits: dict[str, list[Problem]] = {}

    def of(self, targets: Sequence[Target]) -> list[Problem]:
        hits: dict[str, Problem] = {}
        for target in targets:
            if len(hits) >= _REASONS:
                break
            hits |= {problem.concept: problem for problem in self._related(target.concept)}
        return list(hits.values())[:_REASONS]

    def _related(self, concept: str) -> list[Problem]:
        if concept not in self._hits:
            above = self._terminology.ancestors(concept)
            self._hits[concept] = (
                []
                if self._terminology.has_trait(concept, Trait.GENERIC)
                else [
                    problem
                    for problem, kinds, specific in self._stated
                    if concept in kinds or (specific and problem.concept in above)
                ]
            )
        return self._hits[concept]
