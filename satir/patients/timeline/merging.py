"""Builds the facts that restate a disease as it is today, from its mentions."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf, isfinite

from msgspec.structs import replace

from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import NOW, Interval
from satir.patients.record import Amount, Assertion, Fact, Source
from satir.patients.timeline.periods import EPISODE_DAYS, RECENT_DAYS
from satir.terminology import Terminology

_NEW_DAYS = 2 * RECENT_DAYS  # How long a diagnosis may be called new.


def as_today(
    source: Fact, concept: str, qualifiers: Iterable[str] = (), amount: Amount | None = None
) -> Fact:
    return replace(
        source,
        concept=concept,
        relation=Relation.DIAGNOSIS,
        assertion=Assertion.PRESENT,
        historical=False,
        certain=NOW,
        possible=NOW,
        qualifiers=tuple(sorted(qualifiers)),
        amount=amount,
        doubt="",
        chief=False,
        listed=False,
        source=Source.DERIVED,
    )


def as_number(source: Fact, concept: str, amount: Amount) -> Iterator[Fact]:
    """The number as it is today, unless its source says just that."""
    if (source.concept, source.amount, source.possible, source.doubt) != (concept, amount, NOW, ""):
        yield as_today(source, concept, amount=amount)


def holds_now(fact: Fact) -> bool:
    return fact.certain is not None and fact.certain.near <= 0


def narrowest(concepts: Iterable[str], terminology: Terminology) -> list[str]:
    """Those that no other is a kind of, less any that an earlier one rules out."""
    kept: list[str] = []
    for concept in dict.fromkeys(concepts):
        if not any(terminology.disjoint(concept, other) for other in kept):
            kept.append(concept)
    return [c for c in kept if not any(c != other and c in terminology.ancestors(other) for other in kept)]


def durations(mentions: Sequence[Fact], concepts: Sequence[str]) -> Iterator[Fact]:
    """The time since diagnosis: as stated, or else at least since the first mention."""
    stated = [(f.amount.interval, f) for f in mentions if f.amount and f.amount.aspect is Aspect.DURATION]
    named = [fact for fact in mentions if fact.amount is None]
    exact = [each for each in stated if isfinite(each[0].high)]
    if exact:
        length, source = max(exact, key=lambda each: each[0].low)
        oldest = max(mentions, key=lambda fact: fact.recorded)
        if oldest.recorded > length.high + EPISODE_DAYS:  # The date is that of something later.
            length, source = Interval(oldest.recorded), oldest
    elif named:
        first = max(named, key=lambda fact: max(fact.recorded, fact.possible.near))
        least = max([first.recorded, first.possible.near, *(length.low for length, _ in stated)])
        new = [
            f.recorded + _NEW_DAYS for f in named if "newly diagnosed" in f.qualifiers and not f.historical
        ]
        most = new[-1] if new and new[-1] > least else inf
        length, source = Interval(least, most), first
    else:
        return
    if length.low > EPISODE_DAYS or isfinite(length.high):
        for concept in concepts:
            yield from as_number(source, concept, Amount(length, Aspect.DURATION))
