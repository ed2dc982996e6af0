"""A record's latest values to what they say of other measures: ECOG of Karnofsky, grade group of Gleason score.

Each result is wide enough to hold every usual conversion, and is as old and as doubtful as its source.
"""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from satir.language.measures import OTHER_TOXICITY, TOXICITY
from satir.language.phrases import cue_words
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.patients.record import Amount, Fact
from satir.patients.timeline.periods import RECENT_DAYS
from satir.terminology import Terminology

_ECOG, _KARNOFSKY = "SATIR:ecog", "SATIR:karnofsky"
_KARNOFSKY_BY_ECOG = {0: (90, 100), 1: (70, 90), 2: (50, 70), 3: (30, 50), 4: (10, 30)}
_GLEASON = "SATIR:gleason"
_GROUPS_BY_GLEASON = {6: (1,), 7: (2, 3), 8: (4,), 9: (5,), 10: (5,)}
_MILD = Interval(0, 1)
_TOXICITIES = cue_words("toxicities")


def equivalents(latest: Mapping[str, Fact]) -> Iterator[Fact]:
    values = {
        concept: fact.amount.interval
        for concept, fact in latest.items()
        if fact.amount and fact.amount.aspect is Aspect.VALUE
    }
    if ecog := values.get(_ECOG):
        ends = [
            end
            for rank, pair in _KARNOFSKY_BY_ECOG.items()
            if ecog.contains(Interval.point(rank))
            for end in pair
        ]
        yield from _as(latest[_ECOG], _KARNOFSKY, ends)
    if karnofsky := values.get(_KARNOFSKY):
        ranks = [rank for rank, pair in _KARNOFSKY_BY_ECOG.items() if karnofsky.overlaps(Interval(*pair))]
        yield from _as(latest[_KARNOFSKY], _ECOG, ranks)
    if gleason := values.get(_GLEASON):
        groups = [
            end
            for score, pair in _GROUPS_BY_GLEASON.items()
            if gleason.contains(Interval.point(score))
            for end in pair
        ]
        yield from _as(latest[_GLEASON], "SATIR:grade_group", groups)


def _as(source: Fact, concept: str, ends: Sequence[float]) -> Iterator[Fact]:
    if ends:
        yield replace(source, concept=concept, amount=Amount(Interval(min(ends), max(ends))), chief=False)


def worst_toxicities(facts: Sequence[Fact], terminology: Terminology) -> Iterator[Fact]:
    """The worst grade among the recently graded effects of treatment, with and without neuropathy."""
    graded = [fact for fact in facts if fact.amount and fact.amount.aspect is Aspect.GRADE]
    if not graded:
        return
    kinds = {
        role: {concept for name in names for concept in terminology.lookup(name)[:1]}
        for role, names in _TOXICITIES.items()
    }
    latest: dict[str, tuple[Fact, Interval]] = {}
    for fact in sorted(graded, key=lambda fact: -fact.possible.far):
        above = terminology.ancestors(fact.concept)
        role = next((role for role, concepts in kinds.items() if concepts & above), None)
        if role and fact.amount and fact.possible.far <= RECENT_DAYS:
            latest[fact.concept if role == "passing" else role] = fact, fact.amount.interval
    if not latest:
        return
    passing = [each for role, each in latest.items() if role not in kinds]
    fact, others = max(
        passing, key=lambda each: each[1].high, default=(next(iter(latest.values()))[0], _MILD)
    )
    if others.high > _MILD.high:
        fact = replace(fact, doubt=fact.doubt or "it may have passed, or be no effect of treatment")
    yield replace(fact, concept=OTHER_TOXICITY, amount=Amount(others), chief=False)
    if (nerve := latest.get("nerve")) and (nerve[1].low > _MILD.high or nerve[1].high > others.high):
        fact, others = nerve[0], Interval(nerve[1].low, max(nerve[1].high, others.high))
    yield replace(fact, concept=TOXICITY, amount=Amount(others), chief=False)
