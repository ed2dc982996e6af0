"""Doubts what a chart names only in passing: a grave disease on none of its lists, a treatment that it also plans."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, NOW
from satir.logic.relations import TREATED
from satir.patients.doubts import NAMED_ONCE, ONLY_PLANNED
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import is_cancer, is_metastasis
from satir.terminology import Terminology, Trait

_AMBIGUOUS_LETTERS = 2  # "AF" is also afebrile, and "MS" mental status.
_LEAST_PROBLEMS = 2  # Fewer make no list.


def corroborated(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """Takes one document's facts or many, each still counted from its own day."""
    return _with_lone_diseases(_with_plans(facts), terminology)


def _with_plans(facts: Sequence[Fact]) -> list[Fact]:
    """One bare "on RT", in a chart that is planning radiotherapy and gives it no date or dose, looks ahead."""
    own = [fact for fact in facts if fact.subject is Subject.PATIENT and fact.amount is None]
    planned = {
        fact.concept
        for fact in own
        if fact.relation is Relation.PLANNED and fact.assertion is not Assertion.ABSENT
    }
    given = [
        fact
        for fact in own
        if fact.concept in planned and fact.relation in TREATED and fact.assertion is Assertion.PRESENT
    ]
    times = Counter(fact.concept for fact in given if not fact.doubt)
    doubtful = {fact for fact in given if times[fact.concept] == 1 and _is_bare(fact)}
    return [replace(fact, doubt=ONLY_PLANNED) if fact in doubtful else fact for fact in facts]


def _is_bare(fact: Fact) -> bool:
    course = fact.course
    told = course is not None and bool(
        course.start or course.stop or course.ended or course.dose or course.line
    )
    return not told and fact.relation is Relation.UNDERGOING and _is_in_passing(fact)


def _with_lone_diseases(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    diseases = [fact for fact in facts if _is_diagnosis(fact)]
    if len({fact.concept for fact in diseases if fact.listed}) < _LEAST_PROBLEMS:
        return list(facts)
    named = Counter(concept for concept, _ in {(fact.concept, fact.start) for fact in diseases})
    under = Counter(above for concept in named.elements() for above in terminology.ancestors(concept))

    def is_alone(fact: Fact) -> bool:
        above = terminology.ancestors(fact.concept)
        if is_metastasis(fact.concept, terminology):
            return not any(is_cancer(each, terminology) for each in named if each != fact.concept)
        return under[fact.concept] == 1 and not any(each in named for each in above if each != fact.concept)

    doubtful = {
        fact
        for fact in diseases
        if _is_in_passing(fact)
        if terminology.has_trait(fact.concept, Trait.SALIENT) or fact.end - fact.start <= _AMBIGUOUS_LETTERS
        if is_alone(fact)
    }
    return [replace(fact, doubt=NAMED_ONCE) if fact in doubtful else fact for fact in facts]


def _is_diagnosis(fact: Fact) -> bool:
    own = fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT and fact.amount is None
    return own and fact.relation is Relation.DIAGNOSIS and fact.source in (Source.NOTE, Source.ENTRY)


def _is_in_passing(fact: Fact) -> bool:
    """A history, a date or a place in a list shows that the writer meant to record it."""
    plain = not (fact.listed or fact.chief or fact.historical or fact.doubt) and fact.possible in (NOW, EVER)
    return plain and fact.source is Source.NOTE
