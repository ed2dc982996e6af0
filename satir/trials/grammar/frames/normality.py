"""Turns a limit without a number, such as "normal bilirubin" or "elevated ALT", into a formula."""

import re

from msgspec.structs import replace

from satir.language import measurement
from satir.logic.atoms import Aspect, Measure, Opaque, Within
from satir.logic.formulas import TRUE, Formula, all_of, any_of
from satir.logic.intervals import Interval
from satir.trials.grammar.frames.limits import (
    FLOORS,
)
from satir.trials.grammar.measurement_words import measure_of
from satir.trials.grammar.parse.terms import Cue, Term, Terms, having, spell

_HIGH, _LOW = (
    (Aspect.TIMES_UPPER, Interval(1, low_open=True)),
    (Aspect.TIMES_LOWER, Interval(high=1, high_open=True)),
)
_ABNORMAL = {
    "abnormal": (_HIGH, _LOW),
    "elevated": (_HIGH,),
    "high": (_HIGH,),
    "low": (_LOW,),
    "decreased": (_LOW,),
}
_BEYOND = {"below": "low", "under": "low", "above": "high", "over": "high", "exceeding": "high"}
_BEYOND |= dict.fromkeys(("outside", "out", "beyond"), "abnormal")


def read_normality(terms: Terms, demanded: bool) -> tuple[list[Formula], list[Term]]:
    """The limits that the phrase sets, and the terms that they leave unused."""
    if any(map(_is_normal, terms)):
        beyond = [term for term in terms if term.text.lower() in _BEYOND]
        if not beyond:
            return _normal(terms)
        rest = [term for term in terms if term not in beyond and not _is_normal(term)]
        side = replace(beyond[0], cue=Cue.ADEQUACY, text=_BEYOND[beyond[0].text.lower()])
        limits, unused = ([], []) if demanded else _abnormal([side, *rest])
        return (limits, unused) if limits else ([], list(terms))
    if not demanded and any(term.text.lower() in _ABNORMAL for term in terms):
        return _abnormal(terms)
    return [], list(terms)


def _is_normal(term: Term) -> bool:
    return term.cue is Cue.ADEQUACY and bool(re.search(r"(?i)\bnormal|wnl|reference|limits", term.text))


def _normal(terms: Terms) -> tuple[list[Formula], list[Term]]:
    """Read "normal bilirubin". A value is held against a patient only on the side that is a sign of illness."""
    measures = [(term, concept) for term in having(terms, Cue.HEAD) if (concept := measure_of(term))]
    known = measurement(measures[0][1]) if len(measures) == 1 else None
    if known is None or not (known.upper_normal or known.lower_normal) or having(terms, Cue.NUMBER):
        return [], list(terms)
    high = Within(Measure(known.concept, Aspect.TIMES_UPPER), Interval(high=1))
    low = Within(Measure(known.concept, Aspect.TIMES_LOWER), Interval(low=1))
    if known.concept in FLOORS:
        limit: Formula = low
    elif known.low or known.upper_normal is None:
        limit = all_of(any_of(low, Opaque(spell(terms))), high if known.upper_normal else TRUE)
    else:
        limit = high
    return [limit], [
        t for t in terms if t is not measures[0][0] and t.cue is not Cue.AGE and not _is_normal(t)
    ]


def _abnormal(terms: Terms) -> tuple[list[Formula], list[Term]]:
    """Read a bar on "elevated bilirubin". A normal value passes it, and how abnormal one must be is left open."""
    names, said = having(terms, Cue.HEAD), [term for term in terms if term.text.lower() in _ABNORMAL]
    known = measurement(measure_of(names[0]) or "") if len(names) == 1 else None
    if known is None or having(terms, Cue.NUMBER, Cue.PAST):
        return [], list(terms)
    limits = {Aspect.TIMES_UPPER: known.upper_normal, Aspect.TIMES_LOWER: known.lower_normal}
    sides = [
        Within(Measure(known.concept, aspect), interval)
        for aspect, interval in _ABNORMAL[said[0].text.lower()]
        if limits[aspect]
    ]
    if not sides:
        return [], list(terms)
    return [all_of(any_of(*sides), Opaque(spell(terms)))], [
        term for term in terms if term not in (*names, *said)
    ]
