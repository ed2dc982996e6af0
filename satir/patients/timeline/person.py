"""Every age and sex that a chart gives to the one age and the one sex that hold today."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.logic.atoms import AGE, FEMALE, MALE
from satir.patients.record import Fact, Source, Subject


def one_person(facts: Sequence[Fact]) -> list[Fact]:
    """A coded entry outranks a note, and among equals the latest counts."""
    own = [fact for fact in facts if fact.subject is Subject.PATIENT and fact.concept in (AGE, FEMALE, MALE)]
    ranked = sorted(own, key=lambda fact: (bool(fact.doubt), fact.source is not Source.ENTRY, fact.recorded))
    ages = [fact for fact in ranked if fact.concept == AGE and fact.amount]
    sexes = [fact for fact in ranked if fact.concept != AGE]
    passed_over = set(own)
    return [*_age(ages), *_sex(sexes), *(fact for fact in facts if fact not in passed_over)]


def _age(ages: Sequence[Fact]) -> Iterator[Fact]:
    if not ages:
        return
    best = ages[0]
    assert best.amount
    if best.source is Source.ENTRY:
        yield best
        return
    known, written = best.amount.interval, best.amount.value or 0
    earlier = [
        each.amount for each in ages if each.amount and each.recorded > best.recorded and not each.doubt
    ]
    # Notes are copied forward with their opening line, so an age that has not kept up may be an old one.
    ahead = [each for each in earlier if each.interval.low >= known.high and (each.value or 0) <= written]
    for each in ahead:
        known = known.hull(each.interval)
    for each in () if ahead else earlier:
        if known.contains(each.interval):
            known = each.interval
    yield replace(best, amount=replace(best.amount, interval=known))


def _sex(sexes: Sequence[Fact]) -> Iterator[Fact]:
    for best in sexes[:1]:
        rival = any(
            each.concept != best.concept and not each.doubt and each.recorded <= best.recorded
            for each in sexes
        )
        disputed = rival and best.source is not Source.ENTRY
        yield replace(best, doubt=best.doubt or "the record gives both sexes") if disputed else best
