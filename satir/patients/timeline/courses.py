"""A record's facts to its courses of treatment, counted from today and merged across documents.

A course is one statement that drugs were given together. Courses whose drugs are all among another's are one regimen.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from math import inf

from msgspec import Struct
from msgspec.structs import replace

from satir.language import implied_qualifiers
from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import Window
from satir.logic.relations import TREATED
from satir.logic.treatments import DETAILS, Detail
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import STAGE_FOUR, is_cancer, is_spread
from satir.patients.timeline.periods import RECENT_DAYS
from satir.resources import table
from satir.terminology import Kind, Terminology

ONGOING = (Relation.TAKING, Relation.UNDERGOING)
_EARLY = frozenset({Detail.ADJUVANT.value, Detail.NEOADJUVANT.value})
_ADVANCED = frozenset({"metastatic", "unresectable", "advanced"})
_SAMPLE = 20  # Statements of a regimen that are searched for its line.
_SLACK = 31  # Days by which two dates of one event may differ.


class Course(Struct, frozen=True):
    """One agent, as one statement has it. Windows count from today."""

    fact: Fact
    kinds: frozenset[str]  # All that the agent is a kind of.
    drugs: frozenset[str]  # The agent, or the members of a regimen that has a name.
    start: Window | None = None
    stop: Window | None = None
    details: frozenset[str] = frozenset()

    @property
    def sure(self) -> bool:
        return not self.fact.doubt

    @property
    def current(self) -> bool:
        certain = self.fact.certain
        return self.fact.relation in ONGOING and certain is not None and certain.near <= 0

    @property
    def seen(self) -> float:
        """It was given on some day that is at most this long ago."""
        fact = self.fact
        return fact.certain.near if fact.certain else self.stop.far if self.stop else fact.possible.far

    @property
    def begun(self) -> float:
        """It began at least this long ago."""
        certain = self.fact.certain
        known = (self.start and self.start.near, self.stop and self.stop.near, certain and certain.far)
        return max(*(each or 0.0 for each in known), self.fact.possible.near)


class Regimen(Struct, frozen=True):
    """Systemic anticancer drugs that were given together, with all the statements of them or of some of them."""

    courses: tuple[Course, ...]
    kinds: frozenset[str]
    details: frozenset[str]
    line: int | None

    @property
    def sure(self) -> bool:
        return any(course.sure for course in self.courses)

    @property
    def seen(self) -> float:
        return min((course.seen for course in self.courses if course.sure), default=inf)

    @property
    def begun(self) -> float:
        return max((course.begun for course in self.courses if course.sure), default=0.0)

    @property
    def early(self) -> bool:
        return Detail.ADVANCED not in self.details and not _EARLY.isdisjoint(self.details)


def courses_of(present: Iterable[Fact], terminology: Terminology) -> list[Course]:
    found = []
    for fact in present:
        if fact.relation in TREATED and fact.source is not Source.DISCUSSION:
            told = fact.course
            start, stop = (
                _shifted(each, fact.recorded) for each in ((told.start, told.stop) if told else (None, None))
            )
            kinds, drugs = terminology.ancestors(fact.concept), _members(fact.concept, terminology)
            found.append(Course(fact, kinds, drugs, start, stop, DETAILS.intersection(fact.qualifiers)))
    return found


def _shifted(window: Window | None, days: float) -> Window | None:
    return window and Window(max(window.near, 0.0) + days, window.far + days)


@lru_cache(1 << 10)
def _members(concept: str, terminology: Terminology) -> frozenset[str]:
    regimen = terminology.resolve("anticancer regimen")
    if concept == regimen or regimen not in terminology.ancestors(concept):
        return frozenset({concept})
    parents = (parent for parent in terminology.parents(concept) if parent != regimen)
    return frozenset(drug for parent in parents for drug in _members(parent, terminology)) or frozenset(
        {concept}
    )


def regimens_of(courses: Sequence[Course], facts: Sequence[Fact], terminology: Terminology) -> list[Regimen]:
    """The latest first, each with the details that are stated of it or that follow from the dates."""
    therapy = terminology.named("systemic anticancer therapy")
    stated: dict[object, list[Course]] = defaultdict(list)
    # A drug with other uses is against cancer where a fact of that class was derived from it.
    places = {course.fact.start for course in courses if therapy in course.kinds and course.fact.course}
    for course in courses:
        if therapy in course.kinds or (course.fact.course and course.fact.start in places):
            fact = course.fact
            stated[(fact.recorded, fact.course.regimen) if fact.course else fact.concept].append(course)
    merged = _merged(list(stated.values()), therapy, terminology)
    regimens = sorted(map(_regimen, merged), key=lambda each: (each.seen, -(each.line or 0), each.begun))
    own = [
        fact
        for fact in facts
        if fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT and not fact.doubt
    ]
    spread = max(advanced_since(own, terminology), default=None)
    progression = terminology.named("disease progression")
    events = [fact for fact in own if fact.concept == progression and fact.course]
    denied = (
        fact.recorded for fact in facts if fact.concept == progression and fact.assertion is Assertion.ABSENT
    )
    quiet = min(
        denied, default=inf
    )  # A progression that a later document denies was not on the latest regimen.
    standing = [event for event in events if event.recorded <= quiet]
    highest = max((each.line or 0 for each in regimens if each.sure), default=0)
    if spread is not None and sum(each.sure and not each.early for each in regimens) <= highest:
        # There are no more regimens than lines, so each is one of them.
        regimens = [
            each if each.early else replace(each, details=each.details | {Detail.ADVANCED})
            for each in regimens
        ]
    return [
        replace(
            each,
            details=each.details
            | frozenset(
                _inferred(each, not at and each.line in (None, highest), spread, events if at else standing)
            ),
        )
        for at, each in enumerate(regimens)
    ]


def _merged(groups: list[list[Course]], therapy: str, terminology: Terminology) -> list[list[Course]]:
    """A statement of some of a regimen's drugs, or of their class, joins it, unless it is plainly another course."""

    def drugs(group: list[Course]) -> set[str]:
        return {
            drug
            for course in group
            for drug in course.drugs
            if drug == course.fact.concept or therapy in terminology.ancestors(drug)
        }

    def breadth(group: list[Course]) -> int:
        return len(frozenset[str]().union(*(course.kinds for course in group)))

    found: list[tuple[frozenset[str], list[Course]]] = []
    for group in sorted(
        groups, key=lambda group: (not any(course.sure for course in group), -breadth(group))
    ):
        named = drugs(group)
        home = next(
            (own for kinds, own in found if named <= kinds and not _distinct(group, own[:_SAMPLE])), None
        )
        if home is None:
            found.append((frozenset[str]().union(*(course.kinds for course in group)), list(group)))
        else:
            home += group
    return [own for _, own in found]


def _distinct(one: Sequence[Course], other: Sequence[Course]) -> bool:
    lines = [
        {course.fact.course.line for course in each if course.fact.course} - {None} for each in (one, other)
    ]
    return all(lines) and lines[0].isdisjoint(lines[1])


def _regimen(courses: list[Course]) -> Regimen:
    sure = [course for course in courses if course.sure]
    lines = (course.fact.course.line for course in sure if course.fact.course)
    kinds = frozenset[str]().union(*(course.kinds for course in sure or courses))
    details = frozenset[str]().union(*(course.details for course in sure))
    return Regimen(tuple(courses), kinds, details, next(filter(None, lines), None))


def advanced_since(facts: Iterable[Fact], terminology: Terminology) -> Iterator[float]:
    """For each fact of an advanced cancer, how long ago at least that was so."""
    for fact in facts:
        staged = (
            fact.amount and fact.amount.aspect is Aspect.STAGE and STAGE_FOUR.contains(fact.amount.interval)
        )
        spread = staged or not _ADVANCED.isdisjoint(implied_qualifiers(fact.qualifiers))
        if (spread and is_cancer(fact.concept, terminology)) or is_spread(fact, terminology):
            yield max(fact.recorded, fact.possible.near, fact.certain.far if fact.certain else 0.0)


def _inferred(regimen: Regimen, latest: bool, spread: float | None, events: Sequence[Fact]) -> Iterator[str]:
    if latest and (regimen.seen != inf or regimen.line):
        yield Detail.LATEST
    if spread is not None and not regimen.early:
        # In a cancer that has spread, what began after it first came back was for advanced disease.
        since = max([spread, *(event.possible.near for event in events if event.certain is None)])
        starts = [course.start.far for course in regimen.courses if course.sure and course.start]
        if regimen.line or regimen.seen + RECENT_DAYS <= since or min(starts, default=inf) <= since + _SLACK:
            yield Detail.ADVANCED
    stops = [course.stop.far for course in regimen.courses if course.sure and course.stop]
    for event in events:
        dated = event.certain is None
        when = event.possible.far if dated else event.recorded
        if when + _SLACK <= regimen.begun or any(
            when <= stop + _SLACK for stop in stops if dated or stop >= when
        ):
            yield Detail.PROGRESSED
            if when + _SLACK <= regimen.begun and regimen.seen <= event.possible.near + _SLACK:
                yield from (Detail.PROGRESSED_ON, Detail.FAILED)


@lru_cache(8)
def family(name: str, terminology: Terminology) -> dict[str, float]:
    """The concepts that have a property in pipelines/cues/treatment_families.tsv, each with its value."""
    rows = (row for row in table("pipelines/cues/treatment_families.tsv") if row["property"] == name)
    named = ((terminology.resolve(row["concept"]), row["value"]) for row in rows)
    return {
        concept: float(value or 0)
        for concept, value in named
        if concept and terminology.kind(concept) in (Kind.DRUG, Kind.PROCEDURE)
    }
