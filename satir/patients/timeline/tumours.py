"""Sorts a chart's mentions of cancer into tumours, and picks the one that the chart is about."""

from collections.abc import Sequence

from msgspec import Struct

from satir.language.cancers import Seat, seat_of
from satir.logic.atoms import Relation
from satir.logic.intervals import DAYS
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import SITED, is_cancer, is_metastasis, is_spread
from satir.terminology import Terminology, Trait

_LEAD = 2.5  # How many times the weight of any other tumour the main one needs, to be given what names none.


class Tumour(Struct, frozen=True):
    seat: Seat | None
    named: tuple[Fact, ...]  # The sure mentions of it by name, the latest first.
    facts: tuple[Fact, ...]  # All that may be said of it, sure or not, metastases and stages included.
    clear: bool  # No other tumour of the patient's could be meant by what names none.


def main_tumour(facts: Sequence[Fact], terminology: Terminology) -> Tumour | None:
    said = sorted(
        (fact for fact in facts if _is_said(fact) and is_cancer(fact.concept, terminology)),
        key=lambda fact: (fact.recorded, -fact.start),
    )
    sure = [
        fact
        for fact in said
        if fact.assertion is Assertion.PRESENT and fact.amount is None and fact.doubt in ("", SITED)
        if not is_metastasis(fact.concept, terminology)
    ]
    seats = _seats(list(dict.fromkeys(fact.concept for fact in sure if not fact.doubt)), terminology)
    weights = dict.fromkeys(seats.values(), 0.0)
    for fact in sure:
        if fact.concept in seats:
            weights[seats[fact.concept]] += _weight(fact, terminology)
    ranked = sorted(weights, key=lambda seat: -weights[seat])
    main = ranked[0] if ranked else None
    own = [
        fact
        for fact in said
        if is_metastasis(fact.concept, terminology)
        or (seats.get(fact.concept) or seat_of(fact.concept, terminology)) in (main, None)
    ]
    kept = set(own)
    named = tuple(fact for fact in sure if fact in kept and (main or not fact.doubt))
    clear = len(ranked) < 2 or weights[ranked[0]] >= _LEAD * weights[ranked[1]]
    return Tumour(main, named, tuple(own), clear) if own else None


def _is_said(fact: Fact) -> bool:
    own = fact.subject is Subject.PATIENT and fact.assertion is not Assertion.HYPOTHETICAL
    return (
        own
        and fact.source is not Source.DISCUSSION
        and fact.relation in (Relation.DIAGNOSIS, Relation.FINDING)
    )


def _seats(concepts: Sequence[str], terminology: Terminology) -> dict[str, Seat]:
    """The seat of each name that has one. A rare cancer is its own, and a bare histology has none."""
    seats = {concept: seat for concept in concepts if (seat := seat_of(concept, terminology))}
    above = terminology.ancestors
    rare = [c for c in concepts if c not in seats and not _is_vague(c, seats, terminology)]
    for concept in rare:
        widest = min((other for other in rare if other in above(concept)), key=lambda c: len(above(c)))
        seats[concept] = Seat(frozenset({widest}))
    return seats


def _is_vague(concept: str, seats: dict[str, Seat], terminology: Terminology) -> bool:
    """Whether it is a class of cancers, or a histology that cancers of several seats have."""
    if terminology.has_trait(concept, Trait.GENERIC) or any(
        concept in terminology.ancestors(c) for c in seats
    ):
        return True
    return len({seat_of(kind, terminology) for kind in terminology.children(concept)} - {None}) > 1


def _weight(fact: Fact, terminology: Terminology) -> float:
    current = fact.chief or is_spread(fact, terminology)
    return (3.0 if current else 0.3 if fact.historical else 1.0) / (1 + fact.recorded / DAYS["year"])
