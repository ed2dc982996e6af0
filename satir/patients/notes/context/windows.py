"""Turns a tense and a time phrase into the windows in which a fact certainly and possibly held."""

from collections.abc import Iterable
from math import inf

from msgspec import Struct

from satir.language import Time, Timing
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.patients.notes.context.tenses import Tense
from satir.patients.timeline.periods import EPISODE_DAYS

FUTURE = Window(-inf, 0.0)
EARLIER = Window(1.0, inf)
GONE = (Tense.OVER, Tense.ENDED, Tense.FADED)
_PAST = (Tense.PAST, *GONE)


class When(Struct, frozen=True):
    certain: Window | None = NOW
    possible: Window = NOW
    historical: bool = False
    duration: Interval | None = None  # Days since it began, if it goes on.


UNDATED = When(None, EVER, historical=True)


def held(tense: Tense, time: Time | None, chronic: bool) -> When:
    """When something that is affirmed was so. What is `chronic` has been so ever since."""
    lasts = chronic and tense not in GONE
    if time is None or time.window.far < 0:
        if lasts:
            return When(NOW, NOW if tense is Tense.CURRENT else EVER, historical=tense is Tense.PAST)
        if tense is Tense.RECOUNTED:
            return When(None, EVER)
        if tense is Tense.OVER:
            return When(None, EARLIER, historical=True)
        return UNDATED if tense in _PAST else When()
    # "Over the past month" is all through it, and "in the past month" at some point.
    throughout = tense is Tense.CURRENT or (time.words[0] == "over" and tense not in _PAST)
    if time.timing is Timing.WITHIN and throughout and time.window.near == 0:
        return When(NOW, time.window)
    if time.timing is Timing.FOR:
        if tense in GONE:
            return UNDATED
        if tense is Tense.PAST and not lasts:
            return When(None, time.window)  # "A history of crises since childhood" is not a crisis now.
        return When(time.certain or NOW, time.window, duration=_length(time))
    return _dated(tense, time, lasts)


def _length(time: Time) -> Interval | None:
    if time.certain is None or (time.window == EVER and time.certain == NOW):
        return None
    return Interval(time.certain.far, time.window.far)


def _dated(tense: Tense, time: Time, lasts: bool) -> When:
    window = Window(max(time.window.near, 0.0), time.window.far)
    began = tense is Tense.BEGUN and time.timing is Timing.AT and window != EVER
    if lasts or (began and window.far <= EPISODE_DAYS):
        duration = Interval(window.near, window.far if began else inf) if window.near > 0 or began else None
        since = Window(0.0, window.near)
        return When(since, Window(0.0, window.far), lasts and window.near > EPISODE_DAYS, duration)
    if tense is Tense.ENDED:
        # The date is that of its end, or of some day before.
        return When(None, window, historical=True)
    if window.far == 0:
        return When()
    if began:
        return When(None, Window(0.0, window.far), historical=False)
    return When(None, window, historical=window.near > EPISODE_DAYS or tense in _PAST)


def looks_back(lexemes: Iterable[object], own: Time | None = None) -> bool:
    """Whether a sentence is set at an earlier date, so that a length or a count in it may have grown since."""
    times = (each for each in lexemes if type(each) is Time and each is not own)
    return any(time.timing is Timing.AT and time.window.near > EPISODE_DAYS for time in times)


def lacked(tense: Tense, time: Time | None) -> When:
    """The time that a denial covers."""
    if time is None:
        return When(EVER, EVER, historical=True) if tense is Tense.PAST else When()
    if time.timing is Timing.FOR:
        return When(time.certain or NOW, time.window)
    if time.timing is Timing.WITHIN and time.window.near == 0:
        return When(time.window, time.window)
    return (
        When() if time.window.far <= 0 else When(None, time.window, historical=time.window.far > EPISODE_DAYS)
    )


def since_ended(time: Time | None) -> When:
    """The time that is free of something which has stopped."""
    if time is None or time.window.far < 0:
        return When()
    free = (
        time.certain
        if time.timing is Timing.FOR and time.certain
        else Window(0.0, max(time.window.near, 0.0))
    )
    return When(free, free)
