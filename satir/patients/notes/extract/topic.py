"""What a note is about: the presenting complaint, the main diagnosis, and a procedure that is planned for it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from satir.logic.atoms import FEMALE, MALE, Relation
from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.lookback import behind
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.words import words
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
    Section.DIFFERENTIAL: 1.0,
    Section.TREATMENTS: 1.0,
    Section.PROBLEMS: -1.0,
    Section.HISTORY: -2.0,
    Section.MEDICATIONS: -2.0,
    Section.SOCIAL: -3.0,
    Section.ALLERGIES: -9.0,
}
_ENDS_CUE = frozenset({Sense.PAST, Sense.STOP, Sense.CLAUSE})


class _Place(Struct, frozen=True):
    """Where a name stands."""

    sentence: int  # Counted from the first that names a problem.
    section: Section
    complained: bool
    diagnosed: bool
    shown: bool  # By an examination or a test.


def mark_chief(facts: Sequence[Fact], passages: Sequence[Passage], terminology: Terminology) -> list[Fact]:
    """The same facts, with `chief` set on the few that the note is about."""
    places = dict(_places(passages))
    problems = [
        fact
        for fact in facts
        if fact.start in places
        and _is_problem(fact)
        and terminology.label(fact.concept).lower() not in words("circumstance")
    ]
    first = min((places[fact.start].sentence for fact in problems), default=0)
    placed = [
        (fact, replace(places[fact.start], sentence=places[fact.start].sentence - first)) for fact in problems
    ]
    diagnoses = _diagnoses(placed, terminology)
    chosen = {*diagnoses, *_complaints(placed, bool(diagnoses), terminology)}
    if not chosen:
        chosen = {fact for fact, _ in placed if not fact.historical and not _is_generic(fact, terminology)}
        chosen = set(sorted(chosen, key=lambda fact: fact.start)[:1])
    planned = (fact for fact in facts if fact.relation is Relation.PLANNED and _is_affirmed(fact))
    chosen.update(
        [
            fact
            for fact in planned
            if terminology.kind(fact.concept) is Kind.PROCEDURE and not _is_generic(fact, terminology)
        ][:1]
    )
    return [replace(fact, chief=True) if fact in chosen else fact for fact in facts]


def _is_affirmed(fact: Fact) -> bool:
    stated = fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN) and fact.subject is Subject.PATIENT
    return stated and fact.amount is None


def _is_generic(fact: Fact, terminology: Terminology) -> bool:
    return terminology.has_trait(fact.concept, Trait.GENERIC)


def _is_problem(fact: Fact) -> bool:
    ailment = fact.relation in (Relation.DIAGNOSIS, Relation.FINDING, Relation.SYMPTOM)
    return ailment and fact.concept not in (FEMALE, MALE) and _is_affirmed(fact)


def _places(passages: Sequence[Passage]) -> Iterator[tuple[int, _Place]]:
    for number, passage in enumerate(passages):
        pieces, section = passage.pieces if passage.targets else (), passage.sentence.section
        confirmed = {
            index
            for cue, piece in enumerate(pieces)
            if piece.back and Sense.DIAGNOSIS in piece.back
            for index, _ in behind(pieces, cue)
        }
        complained, diagnosed, shown, answered = section is Section.COMPLAINT, False, False, False
        for index, piece in enumerate(pieces):
            if not (piece.ahead or piece.target):
                continue
            if piece.ahead & _ENDS_CUE and (answered or Sense.PAST not in piece.ahead):
                complained = diagnosed = shown = False
            shown |= Sense.DONE in piece.back and Sense.VERB in piece.ahead
            answered = piece.target or (answered and Sense.COMPLAINT not in piece.ahead)
            complained |= Sense.COMPLAINT in piece.ahead
            diagnosed |= Sense.DIAGNOSIS in piece.ahead
            if piece.target:
                place = _Place(number, section, complained, diagnosed or index in confirmed, shown)
                yield piece.start, place
                diagnosed &= piece.kind is not Kind.CONDITION


def _complaints(
    placed: Sequence[tuple[Fact, _Place]], diagnosed: bool, terminology: Terminology
) -> list[Fact]:
    """The first things complained of, the telling ones before "fever" and "pain"."""
    stated = [(fact, place) for fact, place in placed if place.complained and place.sentence <= 2]
    # "A 30-year-old man with cough and fever" complains without a verb.
    opening = (
        (fact, place)
        for fact, place in placed
        if place.sentence == 0 and place.section is Section.NARRATIVE and not diagnosed
    )
    stated = stated or [
        (fact, place)
        for fact, place in opening
        if fact.relation is not Relation.DIAGNOSIS and not fact.historical
    ]
    distinct = {fact.concept: fact for fact, place in stated if place.sentence == stated[0][1].sentence}
    return sorted(distinct.values(), key=lambda fact: _is_generic(fact, terminology))[:_MOST_COMPLAINTS]


def _diagnoses(placed: Sequence[tuple[Fact, _Place]], terminology: Terminology) -> list[Fact]:
    diseases = [
        (fact, place)
        for fact, place in placed
        if (fact.relation is Relation.DIAGNOSIS or place.diagnosed or place.section is Section.DIAGNOSIS)
    ]
    mentions = Counter(concept for concept, _ in {(fact.concept, place.sentence) for fact, place in diseases})
    specific = [(fact, place) for fact, place in diseases if not _is_generic(fact, terminology)]
    best: dict[str, tuple[float, Fact]] = {}
    for order, (fact, place) in enumerate(specific):
        weight = _weight(fact, place) + (order == 0 and place.sentence <= 1)
        weight += terminology.has_trait(fact.concept, Trait.SALIENT) and not fact.historical
        weight += 1.5 * (terminology.named("cancer") in terminology.ancestors(fact.concept))
        if not (place.complained or place.diagnosed) and terminology.label(fact.concept).lower() in words(
            "commonplace"
        ):
            weight -= 2.0
        weight -= fact.relation is not Relation.DIAGNOSIS
        if fact.concept not in best or weight > best[fact.concept][0]:
            best[fact.concept] = weight, fact
    ranked = []
    for concept, (weight, fact) in best.items():
        # A broader name is the same disease again: "the tumor", "his diabetes".
        again = (
            sum(mentions[broader] for broader in terminology.ancestors(concept) if broader in mentions) - 1
        )
        ranked.append((weight + min(again, 3), fact))
    ranked.sort(key=lambda pair: -pair[0])
    top = ranked[0][0] if ranked else 0.0
    floor = max(_ENOUGH, _CLOSE * top) if top >= _ENOUGH else max(top, 1.0)
    chosen = [fact for weight, fact in ranked[: _MOST_DIAGNOSES if top >= _ENOUGH else 1] if weight >= floor]
    # The histology of "breast cancer" is the same diagnosis, more exactly.
    concepts = {fact.concept for fact in chosen}
    narrower = (
        fact for _, fact in ranked if fact not in chosen and concepts & terminology.ancestors(fact.concept)
    )
    return [*chosen, *islice(narrower, 1)]


def _weight(fact: Fact, place: _Place) -> float:
    weight = 1.0 + _SECTION_WEIGHT.get(place.section, 0.0)
    weight += (
        1.5 * (place.sentence == 0) + 2.0 * place.complained + max(4.0 * place.diagnosed, 1.5 * place.shown)
    )
    return weight - 1.5 * fact.historical - 0.5 * (fact.assertion is Assertion.UNCERTAIN)
