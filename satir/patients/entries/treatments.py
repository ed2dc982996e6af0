"""A drug or a procedure to facts: it is planned, under way or over."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import NOW, Interval, Window
from satir.patients.coded import Modality, Status, Treatment
from satir.patients.entries.dates import Course
from satir.patients.entries.names import Names
from satir.patients.entries.outcome import UNKNOWN_NAME, Outcome
from satir.patients.entries.problems import ended
from satir.patients.entries.wording import cues
from satir.patients.record import Amount, Assertion, Fact
from satir.patients.timeline.periods import RECENT_DAYS
from satir.terminology import Kind

_RELATIONS = {
    Kind.DRUG: (Relation.TAKING, Relation.TAKEN),
    Kind.PROCEDURE: (Relation.UNDERGOING, Relation.UNDERGONE),
}


def read_treatment(treatment: Treatment, names: Names) -> Outcome:
    course = Course(treatment.start, treatment.end, names.today)
    status, lapse = _status(treatment, course)
    if status is Status.VOID:
        return Outcome()
    named = names.treatments(
        treatment.coded, "drug" if treatment.modality is Modality.MEDICATION else "procedure"
    )
    if any(cue in treatment.route.name.lower() for cue in cues("local")):
        named = [replace(fact, doubt=fact.doubt or "it is applied locally") for fact in named]
    past = status in (Status.OVER, Status.UNKNOWN)
    return Outcome(
        [dated for fact in named for dated in _facts(fact, status, lapse, course, names)],
        affirmed=status is not Status.DECLINED and treatment.modality is not Modality.IMMUNIZATION,
        past=past,
        unread="" if named or (past and treatment.coded.wordings) else UNKNOWN_NAME,
    )


def _status(treatment: Treatment, course: Course) -> tuple[Status, str]:
    """Its status today, which its dates may overrule, and why it may have lapsed if it is not known to be over."""
    status = treatment.status
    if course.future:
        return Status.PLANNED if status in (Status.ACTIVE, Status.PLANNED) else Status.VOID, ""
    if status is Status.PAUSED:
        return status, "it is on hold"
    if status is Status.OVER and course.ends_later:
        return Status.ACTIVE, ""
    if status is not Status.ACTIVE or course.ends_later:
        return status, ""
    return (Status.OVER, "") if course.ended else _order_status(treatment, course)


def _order_status(order: Treatment, course: Course) -> tuple[Status, str]:
    """An order is often left active after it has run out. One that ran out lately may have been renewed."""
    overdue = [(course.today - order.valid_until.first).days] if order.valid_until else []
    supplied = order.supply_days is not None and order.start is not None
    days = max([*overdue, course.began.far - (order.supply_days or 0) if supplied else -inf])
    if days > RECENT_DAYS:
        return Status.OVER, ""
    if days > 0:
        return Status.ACTIVE, "the order has run out"
    ages = [day.window(course.today).near for day in (order.start, order.recorded) if day]
    stale = order.ordered and not supplied and min(ages, default=0) > RECENT_DAYS
    return Status.ACTIVE, f"it was ordered over {RECENT_DAYS} days ago" if stale else ""


def _facts(fact: Fact, status: Status, lapse: str, course: Course, names: Names) -> Iterator[Fact]:
    kind = names.terminology.kind(fact.concept)
    now, past = _RELATIONS[kind]
    certain, possible = course.over
    had = replace(fact, relation=past, certain=certain, possible=possible, historical=True)
    has = replace(fact, relation=now)
    if status is Status.PLANNED:
        yield replace(fact, relation=Relation.PLANNED, certain=None, possible=Window(-inf, 0.0))
    elif lapse:
        yield had
        yield replace(has, doubt=fact.doubt or lapse)
    elif status is Status.ACTIVE:
        yield replace(has, certain=course.ongoing[0], possible=course.ongoing[1])
        if course.start:
            # It may have been taken under an earlier prescription too.
            yield replace(has, amount=Amount(Interval(course.began.near, inf), Aspect.DURATION), possible=NOW)
    elif status is Status.OVER:
        yield had
        yield from [ended(has)] if kind is Kind.DRUG else []
    elif status is Status.DECLINED:
        yield replace(
            has, assertion=Assertion.ABSENT, doubt="the record says only that it was once not given"
        )
    else:
        yield replace(had, doubt=fact.doubt or "the record does not say that it was completed")
