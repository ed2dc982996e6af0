"""An answer in plain words, such as "prior oxaliplatin", to the facts that a note with those words would give."""

import re
from collections.abc import Sequence
from datetime import date, timedelta
from math import isfinite

from msgspec import structs
from msgspec.structs import replace

from satir.errors import SatirError
from satir.language import Calendar, describe
from satir.logic.atoms import Aspect, Has, Measure, Relation
from satir.logic.intervals import NOW
from satir.matching.explain.wording import spell_has, spell_measure
from satir.patients.notes import RuleReader
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.screening.statements import Statement, check_possible
from satir.terminology import Kind, Terminology

_NEGATIVE = re.compile(r"(?<![\w%)])[-−–](?=\d)")
_WHOSE = {Subject.PATIENT: "", Subject.FAMILY: "a relative's ", Subject.OTHER: "someone else's "}
_TRUTHS = {Assertion.PRESENT: "yes", Assertion.ABSENT: "no"}
_OLDEST_DAYS = 150 * 366
_EXAMPLES = "“prior oxaliplatin”, “on warfarin”, “no diabetes”, “ECOG 1” or “platelets 150”"


def facts_in(text: str, day: date, terminology: Terminology) -> list[Fact]:
    """As of `day`, each with its reading in words as its origin. Words that settle nothing are an error."""
    facts = RuleReader(terminology).read(text, Calendar(day)).facts
    if not facts:
        raise SatirError(f"no fact was read in those words. Write it as a note would, such as {_EXAMPLES}.")
    if all(fact.doubt for fact in facts):
        raise SatirError(_unsettled(text, facts[0], terminology))
    for fact in facts:
        if fact.amount:
            negative = _NEGATIVE.search(text, *(fact.quote or (fact.start, fact.end)))
            measure = Measure(fact.concept, fact.amount.aspect)
            check_possible(measure, fact.amount.interval, bool(negative), terminology)
    return [
        replace(fact, start=0, end=0, quote=None, source=Source.ANSWER, origin=_words(fact, day, terminology))
        for fact in facts
    ]


def statement_in(fact: Fact) -> Statement | None:
    """What the fact proves of the patient, by which it outranks the record."""
    if fact.doubt or fact.subject is not Subject.PATIENT or fact.assertion not in _TRUTHS:
        return None
    if fact.amount:
        # A value from the past leaves the record's later ones standing.
        age = max(fact.possible.near, 0.0)
        return Statement(Measure(fact.concept, fact.amount.aspect), fact.amount.interval, fact.origin, age)
    truth = fact.assertion is Assertion.PRESENT
    window = fact.possible if truth else fact.certain
    if window is None:
        return None
    return Statement(Has(fact.relation, fact.concept, window, fact.qualifiers), truth, fact.origin)


def shown_back(facts: Sequence[Fact]) -> str:
    return "; ".join(dict.fromkeys(fact.origin for fact in facts))


def _unsettled(text: str, fact: Fact, terminology: Terminology) -> str:
    name, kind = text[fact.start : fact.end], terminology.kind(fact.concept)
    if kind is Kind.DRUG:
        return f"say when: “prior {name}”, “on {name}” or “never had {name}”."
    if kind is Kind.PROCEDURE:
        return f"say when: “prior {name}”, “{name} planned” or “never had {name}”."
    return f"that would only be an assumption, since {fact.doubt}. Say it outright, such as {_EXAMPLES}."


def _words(fact: Fact, day: date, terminology: Terminology) -> str:
    when = _dates(fact, day)
    if amount := fact.amount:
        aspect = amount.aspect
        thing = spell_measure(Measure(fact.concept, aspect), terminology)
        value = describe(fact.concept, aspect, amount.interval)
        when = "" if aspect is Aspect.DURATION else when
    else:
        atom = Has(fact.relation, fact.concept, fact.certain or fact.possible, fact.qualifiers)
        past = atom.window != NOW and not when and fact.assertion is Assertion.PRESENT
        if when or past:
            atom = structs.replace(atom, window=NOW)
        ended = " in the past" if past and fact.historical and fact.relation is not Relation.PLANNED else ""
        thing = spell_has(atom, terminology) + ended
        value = _TRUTHS.get(fact.assertion, fact.assertion.value)
    doubt = f" (assumed: {fact.doubt})" if fact.doubt else ""
    return f"{_WHOSE[fact.subject]}{thing}: {value}{when}{doubt}"


def _dates(fact: Fact, day: date) -> str:
    near, far = fact.possible.near, fact.possible.far
    if not (near > 0 and isfinite(far) and far < min(_OLDEST_DAYS, day.toordinal() - 1)):
        return ""
    first, last = (day - timedelta(round(days)) for days in (far, near))
    return f", on {first}" if first == last else f", between {first} and {last}"
