"""A note's drugs to their daily doses, and to how long a word about all of them says that those have lasted."""

from bisect import bisect_left
from collections.abc import Sequence
from math import inf

from msgspec.structs import replace

from satir.language import Quantity, Time, Timing
from satir.language.phrases import cue_words
from satir.language.tokens import Tokens
from satir.logic.intervals import Window
from satir.patients.notes.treatments.marks import AGENT, DATE, LENGTH, Mark
from satir.patients.notes.treatments.regimens import Told
from satir.patients.record import Fact
from satir.patients.timeline.courses import ONGOING

_WORDS = cue_words("note-treatments")
_FREQUENCIES = {
    " ".join(filter(None, Tokens(wording).words)): doses
    for role, doses in {
        "daily_1": 1.0,
        "daily_2": 2.0,
        "daily_3": 3.0,
        "daily_4": 4.0,
        "weekly": 1 / 7,
    }.items()
    for wording in _WORDS[role]
}
_MILLIGRAMS = {"mg": 1.0, "g": 1000.0, "ug": 0.001, "mg/day": 1.0}
_DOSE_REACH = 14


def daily_dose(told: Told, agent: Mark) -> float | None:
    """Milligrams a day, where one strength and how often are written after the name."""
    pieces = told.passage.pieces[agent.index + 1 : agent.index + 6]
    number = next(
        (piece.lexeme for piece in pieces if type(piece.lexeme) is Quantity or piece.word in (",", ";")),
        None,
    )
    if (
        type(number) is not Quantity
        or number.unit not in _MILLIGRAMS
        or number.interval.low != number.interval.high
    ):
        return None
    often = 1.0 if number.unit == "mg/day" else None
    at = bisect_left(told.marks, agent.start, key=lambda mark: mark.start)
    for mark in told.marks[at + 1 : at + _DOSE_REACH]:
        if mark.role == "irregular":
            return None
        if mark.text in (",", ";") or (mark.role == AGENT and mark.start > number.start):
            break
        often = often or _FREQUENCIES.get(mark.text)
    return often and number.interval.low * _MILLIGRAMS[number.unit] * often


def with_no_changes(facts: list[Fact], told: Sequence[Told]) -> list[Fact]:
    """ "No medication changes for 6 months" dates the dose of each present drug that has no later date of its own."""
    spans = [
        days
        for each in told
        if not each.passage.sentence.period
        for at, mark in enumerate(each.marks)
        if mark.role == "unchanged" and (days := _days_after(each, at))
        if all(mark.start <= regimen.agents[-1].start < mark.end for regimen in each.regimens)
    ]
    if not spans:
        return facts
    days = min(spans)

    def revised(fact: Fact) -> Fact:
        course = fact.course
        if not course or fact.relation not in ONGOING:
            return fact
        own = course.changed or Window(0.0, inf)
        if own.near >= days or own.far < days:
            return fact
        return replace(fact, course=replace(course, changed=Window(days, own.far)))

    return list(map(revised, facts))


def _days_after(told: Told, at: int) -> float:
    """The least length of the time that follows a mark. An exception in the sentence leaves it unknown."""
    if any(mark.text in ("except", "besides", "other", "apart", "until", "but") for mark in told.marks):
        return 0.0
    for mark in told.marks[at + 1 : at + 4]:
        if mark.role in (DATE, LENGTH) and mark.when:
            return mark.when.near
    after = (piece.lexeme for piece in told.passage.pieces if piece.start >= told.marks[at].end)
    spans = (time.window.far for time in after if type(time) is Time and time.timing is Timing.WITHIN)
    return next((days for days in spans if days < inf), 0.0)
