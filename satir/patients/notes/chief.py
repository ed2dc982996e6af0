"""What a note is about: the presenting complaint, the main diagnosis, and a procedure that is planned for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from satir.logic.atoms import FEMALE, MALE, Relation
from satir.patients.notes.cues import Sense
from satir.patients.notes.passages import Passage
from satir.patients.notes.polarity import behind
from satir.patients.notes.sections import Section
from satir.patients.record import Assertion, Fact, Subject
from satir.terminology import Kind, Terminology, Trait

_MOST_COMPLAINTS = 4
_MOST_DIAGNOSES = 3
_ENOUGH = 2.0
_CLOSE = 0.8
_SECTION_WEIGHT = {
    Section.DIAGNOSIS: 5.0,
    Section.COMPLAINT: 3.0,
    Section.ASSESSMENT: 2.0,
    Section.TREATMENTS: 1.0,
    Section.PROBLEMS: -1.0,
    Section.HISTORY: -2.0,
    Section.MEDICATIONS: -2.0,
    Section.SOCIAL: -3.0,
    Section.ALLERGIES: -9.0,
}
_ENDS_CUE = frozenset({Sense.PAST, Sense.STOP, Sense.CLAUSE})


@dataclass(frozen=True, slots=True)
class _Place:
    """Where a name stands."""

    sentence: int  # Counted from the first that names a problem.
    section: Section
    complained: bool
    diagnosed: bool


def mark_chief(facts: Sequence[Fact], passages: Sequence[Passage], terminology: Terminology) -> list[Fact]:
    """The same facts, with `chief` set on the few that the note is about."""
    places = dict(_places(passages))
    problems = [fact for fact in facts if fact.start in places and _is_problem(fact, terminology)]
    first = min((places[fact.start].sentence for fact in problems), default=0)
    placed = [
        (fact, replace(places[fact.start], sentence=places[fact.start].sentence - first)) for fact in problems
    ]
    chosen = {*_complaints(placed), *_diagnoses(placed, terminology)}
    planned = (
        fact for fact in facts if fact.relation is Relation.PLANNED and _is_affirmed(fact, terminology)
    )
    chosen.update([fact for fact in planned if terminology.kind(fact.concept) is Kind.PROCEDURE][:1])
    return [replace(fact, chief=True) if fact in chosen else fact for fact in facts]


def _is_affirmed(fact: Fact, terminology: Terminology) -> bool:
    stated = fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN) and fact.subject is Subject.PATIENT
    return stated and fact.amount is None and not terminology.has_trait(fact.concept, Trait.GENERIC)


def _is_problem(fact: Fact, terminology: Terminology) -> bool:
    ailment = fact.relation in (Relation.DIAGNOSIS, Relation.FINDING, Relation.SYMPTOM)
    return ailment and fact.concept not in (FEMALE, MALE) and _is_affirmed(fact, terminology)


def _places(passages: Sequence[Passage]) -> Iterator[tuple[int, _Place]]:
    for number, passage in enumerate(passages):
        pieces, section = passage.pieces, passage.sentence.section
        confirmed = {
            index
            for cue, piece in enumerate(pieces)
            if Sense.DIAGNOSIS in piece.back
            for index, _ in behind(pieces, cue)
        }
        complained, diagnosed = section is Section.COMPLAINT, False
        for index, piece in enumerate(pieces):
            if piece.ahead & _ENDS_CUE and not (
                complained and Sense.COMPLAINT in pieces[max(0, index - 2)].ahead
            ):
                complained = diagnosed = False
            complained |= Sense.COMPLAINT in piece.ahead
            diagnosed |= Sense.DIAGNOSIS in piece.ahead
            if piece.target:
                place = _Place(number, section, complained, diagnosed or index in confirmed)
                yield piece.start, place
                diagnosed &= piece.kind is not Kind.CONDITION


def _complaints(placed: Sequence[tuple[Fact, _Place]]) -> list[Fact]:
    stated = [(fact, place) for fact, place in placed if place.complained and place.sentence <= 2]
    stated = (
        stated or [(fact, place) for fact, place in placed if place.sentence == 0 and not fact.historical][:1]
    )
    distinct = {fact.concept: fact for fact, place in stated if place.sentence == stated[0][1].sentence}
    return list(distinct.values())[:_MOST_COMPLAINTS]


def _diagnoses(placed: Sequence[tuple[Fact, _Place]], terminology: Terminology) -> list[Fact]:
    diseases = [(fact, place) for fact, place in placed if fact.relation is Relation.DIAGNOSIS]
    mentions = Counter(fact.concept for fact, place in diseases if place.section is not Section.HISTORY)
    best: dict[str, tuple[float, Fact]] = {}
    for order, (fact, place) in enumerate(diseases):
        weight = _weight(fact, place) + (1.0 if order == 0 and place.sentence <= 1 else 0.0)
        weight += 1.5 * terminology.has_trait(fact.concept, Trait.SALIENT)
        if fact.concept not in best or weight > best[fact.concept][0]:
            best[fact.concept] = weight, fact
    ranked = []
    for concept, (weight, fact) in best.items():
        # A broader name is the same disease again: "the tumor", "his diabetes".
        again = (
            sum(mentions[broader] for broader in terminology.ancestors(concept) if broader in mentions) - 1
        )
        ranked.append((weight + min(max(again, 0), 3), fact))
    ranked.sort(key=lambda pair: -pair[0])
    floor = max(_ENOUGH, _CLOSE * ranked[0][0]) if ranked else 0.0
    return [fact for weight, fact in ranked[:_MOST_DIAGNOSES] if weight >= floor]


def _weight(fact: Fact, place: _Place) -> float:
    weight = 1.0 + _SECTION_WEIGHT.get(place.section, 0.0)
    weight += 1.5 * (place.sentence == 0) + 1.5 * place.complained + 3.0 * place.diagnosed
    return weight - 1.5 * fact.historical - 0.5 * (fact.assertion is Assertion.UNCERTAIN)
