"""Revises a note's facts of treatment by what it says of their ends, in the same sentence or in another."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.logic.intervals import Window
from satir.patients.notes.treatments.regimens import Told
from satir.patients.record import Assertion, Fact
from satir.patients.timeline.courses import ONGOING
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.terminology import Terminology

_RESUMED = ("resumed", "restarted")


def as_over(fact: Fact, start: Window | None, stop: Window) -> Fact:
    near = max(stop.near, 0.0)
    certain = Window(stop.far, start.near) if start and stop.far <= start.near else None
    possible = Window(near, start.far if certain and start else stop.far)
    return replace(fact, certain=certain, possible=possible, historical=near > EPISODE_DAYS)


def with_last_doses(facts: list[Fact]) -> list[Fact]:
    """The day of a drug's last dose is more exact than the month in which its regimen ended."""
    days: dict[str, Window] = {}
    for fact in facts:
        if fact.course and (day := fact.course.stop) and day.far - day.near <= 1 and not fact.doubt:
            days[fact.concept] = min(day, days.get(fact.concept, day), key=lambda window: window.near)

    def revised(fact: Fact) -> Fact:
        course, day = fact.course, days.get(fact.concept)
        if (
            course
            and course.stop
            and day
            and course.stop.near <= day.near <= course.stop.far + 2 * EPISODE_DAYS
        ):
            later = course.start and course.start.far < day.near
            return (
                fact
                if later or fact.relation in ONGOING
                else as_over(replace(fact, course=replace(course, stop=day)), course.start, day)
            )
        return fact

    return list(map(revised, facts)) if days else facts


def after_holds(facts: list[Fact], told: Sequence[Told]) -> list[Fact]:
    """A drug that is on hold may or may not be taken today, wherever the note lists it."""
    places = {
        mark.start for each in told for regimen in each.regimens if regimen.held for mark in regimen.agents
    }
    resumed = max((mark.start for each in told for mark in each.marks if mark.text in _RESUMED), default=-1)
    held = {
        fact.concept
        for fact in facts
        if fact.start in places and fact.start > resumed and fact.possible.near <= EPISODE_DAYS
    }
    return [
        replace(fact, doubt=fact.doubt or "the note says that it is on hold")
        if fact.concept in held and fact.relation in ONGOING and fact.assertion is Assertion.PRESENT
        else fact
        for fact in facts
    ]


def after_stops(facts: list[Fact], terminology: Terminology) -> list[Fact]:
    """A drug that the note lists and later says was stopped is no longer taken."""
    stops: dict[str, int] = {}
    ended = {
        fact.start
        for fact in facts
        if fact.course
        and fact.course.ended
        and not (fact.course.stop and fact.course.stop.near > EPISODE_DAYS)
    }
    for fact in facts:
        if (
            fact.assertion is Assertion.ABSENT
            and fact.relation in ONGOING
            and fact.start in ended
            and not fact.doubt
        ):
            stops[fact.concept] = max(stops.get(fact.concept, 0), fact.start)

    over = {
        fact.concept
        for fact in facts
        if fact.course and fact.course.ended and not fact.course.stop and fact.relation not in ONGOING
    }

    def revised(fact: Fact) -> Fact:
        if fact.relation not in ONGOING or fact.assertion is not Assertion.PRESENT or fact.amount:
            return fact
        if any(stops[each] > fact.start for each in stops.keys() & terminology.ancestors(fact.concept)):
            past = Relation.TAKEN if fact.relation is Relation.TAKING else Relation.UNDERGONE
            return replace(
                fact, relation=past, certain=None, possible=Window(0.0, max(fact.possible.far, EPISODE_DAYS))
            )
        if fact.concept in over and not (fact.listed or (fact.course and fact.course.start)):
            return replace(fact, doubt=fact.doubt or "the note also says that it was stopped")
        return fact

    return list(map(revised, facts)) if stops or over else facts
