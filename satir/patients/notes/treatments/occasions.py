"""Dates a treatment that is given on one day by what stands before it: "6 weeks s/p stent", "Procedure performed:"."""

import re
from collections.abc import Iterator, Sequence
from math import inf

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.logic.intervals import Window
from satir.patients.doubts import MENTIONED, NOT_SAID_GIVEN
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.courses import family
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.terminology import Terminology

_REACH = 200  # Characters of a line before the name.
_DAYS = {"d": 1.0, "w": 7.0, "m": 30.4}
_SINCE = re.compile(
    r"(?<![\d./-])(\d{1,2}(?:\.\d)?) ?(d|w|m)(?:ays?|ks?|eeks?|os?|onths?) "
    r"(?:s/p|status[ -]post|post(?:-?op)?|out from)(?: from)?[ -](?:[\w-]+[ /]){0,4}$",
    re.I,
)
_REPORT = re.compile(r"(?:^|\n) *(?:procedure|operation)(s? performed)? *:\s*[^\n.;]*$", re.I)
_OTHER_TIME = re.compile(r"\b(?:prior|previous|s/p|history|after|for|revision|removal|of|in)\b", re.I)


def is_given_once(fact: Fact, terminology: Terminology) -> bool:
    once = family("once", terminology)
    return "intra-articular" in fact.qualifiers or not terminology.ancestors(fact.concept).isdisjoint(once)


def with_occasions(facts: Sequence[Fact], text: str, terminology: Terminology) -> Iterator[Fact]:
    for fact in facts:
        given = fact.relation in (Relation.UNDERGONE, Relation.TAKEN) and fact.assertion is Assertion.PRESENT
        own = given and fact.subject is Subject.PATIENT and fact.source is Source.NOTE and not fact.amount
        if own and fact.doubt in ("", MENTIONED, NOT_SAID_GIVEN):
            yield from _dated(fact, text) if is_given_once(fact, terminology) else (fact,)
        else:
            yield fact


def _dated(fact: Fact, text: str) -> Iterator[Fact]:
    reach = max(fact.start - _REACH, 0)
    if fact.possible.far != inf:
        yield fact
    elif since := _SINCE.search(text, reach, fact.start):
        unit = _DAYS[since[2].lower()]
        days = float(since[1]) * unit
        yield replace(
            fact, certain=None, possible=Window(max(days - unit / 2, 0.0), days + unit / 2), doubt=""
        )
    elif (report := _REPORT.search(text, reach, fact.start)) and not _OTHER_TIME.search(report[0]):
        # A discharge summary has the same heading as the report of the day.
        lately = replace(fact, certain=None, possible=Window(0.0, EPISODE_DAYS), doubt="")
        if report[1]:
            yield lately
        else:
            yield from () if fact.doubt else (fact,)
            yield replace(lately, doubt="the note is taken to be its report")
    else:
        yield fact
