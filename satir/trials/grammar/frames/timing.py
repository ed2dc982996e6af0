"""Turns a phrase's time expression into the window or the duration of its condition or treatment."""

from math import inf

from msgspec import Struct

from satir.language import Quantity, Time, Timing, days
from satir.logic.intervals import EVER, Interval, Window
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.parse.terms import Cue, Term, having

_OLDEST_DURATION = 11 * 365.25  # A longer bare span beside a disease is more likely the patient's age.


class Timed(Struct, frozen=True):
    window: Window | None = None
    lasting: Interval | None = None  # Days since it began.


def take_time(name: Term, phrase: PhraseTerms, treatment: bool, chronic: bool, barred: bool) -> Timed:
    """Take the phrase's time. One that cannot be placed is left, and the atom then covers all of the past."""
    times = having(phrase.terms, Cue.TIME)
    if not times:
        return _bare_span(name, phrase, treatment, chronic)
    time = times[0].lexeme
    if type(time) is not Time or time.age or len(times) > 1:
        return Timed(EVER)
    free = having(phrase.terms, Cue.NEGATIVE, Cue.NAIVE) and time.timing is Timing.FOR
    if free and time.length and time.length.low > 0 and not time.link:
        phrase.take(Cue.TIME)  # "Seizure-free for 6 months" dates the absence.
        return Timed(Window(0.0, time.length.low))
    # A time that is copied from a neighbour does not date this phrase's diagnosis.
    diagnosed = chronic and phrase.says("diagnos") and not times[0].copied
    began = diagnosed or any(term.value == "onset" for term in phrase.terms)
    if time.timing is Timing.BEYOND and time.link and not (chronic or treatment or barred):
        return Timed(EVER)  # "A day since any vomiting" is a washout, and demands none.
    found = _placed(
        time, times[0].start < name.start and not phrase.has(Cue.UNREAD, Cue.HEAD), treatment, began, barred
    )
    if found is None:
        return Timed(None if time.timing is Timing.FOR else EVER)
    phrase.take(Cue.TIME, Cue.DURATION)
    return found


def _placed(time: Time, leading: bool, treatment: bool, began: bool, barred: bool) -> Timed | None:
    if time.link and (not leading or time.link == "before"):
        return None
    match time.timing:
        case Timing.AT | Timing.FOR if time.link:
            return None
        case Timing.WITHIN if began:
            return Timed(EVER, Interval(high=time.window.far))
        case Timing.WITHIN:
            return Timed(time.window)
        case Timing.AT if time.length and "ago" not in time.words and not began:
            return Timed(Window(0.0, time.length.low))
        case Timing.BEYOND if not treatment:
            return Timed(EVER, Interval(time.window.near))
        case Timing.FOR if time.length and time.length.low != time.length.high:
            return Timed(None, time.length)
        case Timing.FOR if time.length and barred and treatment and {"prior", "before"} & set(time.words):
            return Timed(
                Window(0.0, time.length.low)
            )  # "No use for 2 weeks before screening", less its "no".
    return None


def _bare_span(name: Term, phrase: PhraseTerms, treatment: bool, chronic: bool) -> Timed:
    """Read "diabetes duration over 5 years" and "surgery < 3 months"."""
    numbers = phrase.has(Cue.NUMBER)
    number = numbers[0].lexeme if len(numbers) == 1 else None
    length = days(number) if type(number) is Quantity and not number.age else None
    if not length or length.low == length.high:
        return Timed()
    if phrase.has(Cue.DURATION):
        found = Timed(lasting=length)
    elif phrase.has(Cue.UNREAD) or numbers[0].start < name.start:
        return Timed()
    elif length.high == inf and length.low < _OLDEST_DURATION and not treatment:
        found = Timed(lasting=length)
    elif length.low <= 0 and length.high < _OLDEST_DURATION and not chronic and _is_ago(phrase, numbers[0]):
        found = Timed(Window(0.0, length.high))
    else:
        return Timed()
    phrase.take(Cue.NUMBER, Cue.DURATION)
    return found


def _is_ago(phrase: PhraseTerms, number: Term) -> bool:
    """Whether a span says how long ago: "prior surgery < 3 months", but not "therapy of < 24 hours"."""
    before = [term for term in phrase.terms if term.end <= number.start][-1:]
    return bool(having(phrase.terms, Cue.PAST)) and not having(before, Cue.PREPOSITION)
