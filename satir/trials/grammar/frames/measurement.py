"""Turns the numbers and grades in a phrase into limits on an age, a measurement, a scale or a count."""

import re
from itertools import pairwise
from math import inf

from msgspec.structs import replace

from satir.language import Grade, Time
from satir.language.lexemes import Form, Quantity
from satir.language.measures import CIGARETTES, DRINKS, GESTATIONAL_AGE, PACK_YEARS
from satir.language.quantities import GRADE
from satir.language.units import LOWER_NORMAL, TIMES, UPPER_NORMAL
from satir.logic.atoms import AGE, Measure, Opaque, Within
from satir.logic.formulas import Formula, all_of
from satir.logic.intervals import Interval, Window
from satir.logic.treatments import LINES
from satir.trials.grammar.distribute.copying import is_limit
from satir.trials.grammar.frames.limits import (
    Allowance,
    Limit,
    if_unsigned,
    is_recent,
    limit_formula,
    with_notes,
)
from satir.trials.grammar.frames.normality import read_normality
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.frames.toxicity import graded_condition
from satir.trials.grammar.measurement_words import has_role, measure_of, mentions_role, words_in
from satir.trials.grammar.parse.limits.allowances import circumstances_in
from satir.trials.grammar.parse.limits.note import Note
from satir.trials.grammar.parse.standard_clauses import is_obstetric
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, having
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS

_LINES = re.compile(r"\b(?:regimens?|lines?)\b", re.I)
_BY_UNIT = {
    "pack-year": PACK_YEARS,
    "kg/m2": "SATIR:bmi",
    **dict.fromkeys(("cigarette/day", "pack/day", "cigarette/week"), CIGARETTES),
    **dict.fromkeys(("drink/day", "drink/week"), DRINKS),
}
_HABITS = {CIGARETTES: "smoking", DRINKS: "drinking"}
_EXACTING = (AGE, LINES, GESTATIONAL_AGE, PACK_YEARS, *_HABITS, "SATIR:tumor_size")
_MOST_UNREAD = 4
_PERFORMANCE = ("SATIR:ecog", "SATIR:karnofsky", "SATIR:lansky")
_YOUNGEST_MOTHER = 10
_AGE_UNITS = ("year", "month", "week", "day", "hour")
_OF_THE_PATIENT = SILENT | {
    Cue.CONCEPT,
    Cue.AGE_GROUP,
    Cue.HEALTHY,
    Cue.NUMBER,
    Cue.NON,
    Cue.GUARD,
    Cue.CURRENT,
}


def read_limits(terms: Terms, study: Study, demanded: bool) -> tuple[list[Formula], list[Term]]:
    """The limits that the phrase sets, and the terms that they leave unused."""
    found: list[Formula] = []
    used: set[int] = set()
    for at, term in enumerate(terms):
        if type(term.lexeme) is not Quantity or term.cue is not Cue.NUMBER:
            continue
        if term.value == "restated" and found and term.lexeme.unit:
            used.add(at)
            continue
        if not term.lexeme.unit and any(after.text.lower() in TIMES for after in terms[at + 1 : at + 2]):
            continue  # A multiple of something that was not read is not a value.
        if term.lexeme.unit == GRADE:
            if graded_as := graded_condition(terms, term.lexeme, study):
                found.append(graded_as[0])
                used.update((at, *graded_as[1]))
            continue
        concept, named = _measured(terms, at, term.lexeme)
        number = term.lexeme
        if concept == AGE and number.unit in (UPPER_NORMAL, LOWER_NORMAL):
            continue  # "Twice the limit for age".
        if concept in (None, AGE) and _counts_gestation(terms, number, study):
            concept = GESTATIONAL_AGE
        bound = next((i for i in range(max(at - 5, 0), at) if terms[i].cue is Cue.BOUND), None)
        if bound is not None and number.form is Form.VALUE:
            value = number.interval.low
            side = terms[bound].value
            if side in ("low", "above"):
                interval = Interval(low=value, low_open=side == "above")
            else:
                interval = Interval(high=value, high_open=side == "below")
            number, named = replace(number, interval=interval, form=Form.BOUND), [*named, bound]
        limit = limit_formula(_frame(concept, number, term.inner), study, demanded) if concept else None
        if limit is not None:
            found.append(limit)
            used.update((at, *named))
    if not found:
        return read_normality(terms, demanded)
    aged = any(type(limit) is Within and limit.measure.concept == AGE for limit in found)
    said = (Cue.AGE, Cue.AGE_GROUP) if aged else ()
    return found, [term for at, term in enumerate(terms) if at not in used and term.cue not in said]


def _frame(concept: str, number: Quantity, notes: Terms) -> Limit:
    """Fill a frame from a number and the notes that `parse/limits/` attached to it."""
    bounds = [(note, note.lexeme) for note in notes if type(note.lexeme) is Quantity]
    return Limit(
        concept,
        number,
        tuple(bound for note, bound in bounds if note.value == Note.RESTATED),
        tuple(_allowance(note, bound, concept) for note, bound in bounds if note.value == Note.ALLOWANCE),
        *_taking(notes),
    )


def _allowance(note: Term, bound: Quantity, concept: str) -> Allowance:
    named = [measure for term in note.inner if (measure := measure_of(term))]
    circumstances, complete = circumstances_in(note.inner)
    # "Total bilirubin up to 1.5 x ULN, or direct bilirubin up to 1.5 x ULN in Gilbert's syndrome".
    other = named[0] if named and named[0].endswith("direct_bilirubin") and concept not in named else ""
    return Allowance(bound, note.text, circumstances, complete, other)


def _taking(notes: Terms) -> tuple[Window | None, str, str]:
    """When, how and with what support a value is to be taken."""
    windows = (note.lexeme.window for note in notes if type(note.lexeme) is Time)
    manner, support = (
        ", ".join(note.text for note in notes if note.value == kind) for kind in (Note.MANNER, Note.SUPPORT)
    )
    return next(windows, None), manner, support


def read_grades(phrase: PhraseTerms, demanded: bool) -> list[Formula]:
    """Limits on scales such as ECOG. A stage is left for the reader of its condition."""
    found: list[Formula] = []
    for term in phrase.has(Cue.HEAD):
        if type(term.lexeme) is Grade and term.lexeme.concept:
            limit, ranks = graded(term.lexeme, term.lexeme.concept), term.lexeme.interval
            if term.lexeme.concept in _PERFORMANCE and ranks.low == ranks.high > 0:
                limit = if_unsigned(limit, term.text, demanded)
            found.append(with_notes(limit, *_taking(term.inner), demanded))
            phrase.drop(term)
    return found


def take_redundant_beside_limits(phrase: PhraseTerms, measures: set[str]) -> None:
    """Use up the words that a limit makes redundant."""
    if measures <= {GESTATIONAL_AGE, "SATIR:birth_weight"}:
        phrase.drop(*(term for term in phrase.unused if term.value == "birth"))
    for habit in measures & _HABITS.keys():
        phrase.drop(*(term for term in phrase.unused if words_in([term]) and has_role(term, _HABITS[habit])))
    if PACK_YEARS in measures:
        phrase.take(Cue.PAST)
        phrase.drop(
            *(term for term in phrase.unused if any(stem in term.text.lower() for stem in WORDS["smoking"]))
        )
    if not phrase.has(Cue.HEAD):
        phrase.take(Cue.CURRENT, Cue.ADEQUACY, Cue.DISEASE)
        phrase.drop(*filter(is_recent, phrase.unused))
        # A finished trial's record may be in the past tense: "participant had a BMI under 30".
        if [term.text.lower() for term in phrase.unused] == ["had"] and not having(phrase.terms, Cue.VERB):
            phrase.take(Cue.PAST)
        if measures.isdisjoint(_EXACTING) and _only_qualifies(phrase.unused) and not _may_misname(phrase):
            phrase.unused = [replace(term, cue=Cue.VARIANT) for term in phrase.unused]


def _may_misname(phrase: PhraseTerms) -> bool:
    """Whether an unread word may be the name of the number after it, or the unit of a bare number before it."""
    return any(
        (one.cue is Cue.UNREAD and other.cue is Cue.NUMBER)
        or (type(one.lexeme) is Quantity and not one.lexeme.unit and other.cue is Cue.UNREAD)
        for one, other in pairwise(phrase.terms)
    )


def _only_qualifies(unread: Terms) -> bool:
    """Whether a few unread words can do no more than say how a value is taken, or of whom it is asked."""
    cues = (Cue.UNREAD, Cue.VARIANT, Cue.JUDGEMENT, Cue.TIME)
    plain = all(term.cue in cues and term.value not in ("then", "birth") for term in unread)
    return (
        plain
        and len(words_in(having(unread, Cue.UNREAD))) <= _MOST_UNREAD
        and not mentions_role(unread, "shifting")
    )


def graded(grade: Grade, concept: str) -> Formula:
    limit = Within(Measure(concept, grade.aspect), grade.interval)
    return limit if grade.exact else all_of(limit, Opaque(grade.text))


def _measured(terms: Terms, at: int, number: Quantity) -> tuple[str | None, list[int]]:
    """What the number at `at` measures, and which terms say so."""
    after = [i for i in range(at + 1, min(at + 6, len(terms))) if terms[i].cue not in SILENT]
    if number.unit in ("U/week", "U/day") and {"alcohol", "alcoholic"} & set(words_in(terms)):
        return DRINKS, []
    if after and terms[after[0]].cue is Cue.AGE and terms[after[0]].value:
        return terms[after[0]].value, after[:1]
    if number.age:
        return AGE, []
    if number.unit in ("", "year") and _follows_whom(terms, at):
        # It is not a second limit on the same measure, and words after it may make it no age either.
        return AGE if all(term.cue in SILENT for term in terms[at + 1 :]) else None, []
    counted = next((i for i in after if terms[i].cue is Cue.COUNT), None)
    if counted is not None and terms[counted].value == "lines" and not number.unit and not number.ordinal:
        return LINES, [counted]
    counted = next((i for i in after[:3] if _LINES.search(terms[i].text)), None)
    if counted is not None and not number.unit and not number.ordinal:
        return LINES, [counted] if measure_of(terms[counted]) else []
    for i in range(at - 1, max(at - 12, -1), -1):
        if concept := measure_of(terms[i]):
            same = [j for j in range(max(i - 4, 0), i) if measure_of(terms[j]) == concept]
            return concept, [i, *same]
        if terms[i].cue is Cue.HEAD:
            break
    if after and (concept := measure_of(terms[after[0]])):
        return concept, after[:1]
    if number.unit in _BY_UNIT:
        return _BY_UNIT[number.unit], []
    personal = all(term.cue in _OF_THE_PATIENT for term in terms[:at]) and not having(terms, Cue.DURATION)
    grouped = bool(having(terms, Cue.AGE_GROUP))
    if personal and (number.unit == "year" or (grouped and number.unit in _AGE_UNITS)):
        alone = all(term.cue in _OF_THE_PATIENT for term in terms[at:])
        if alone and (grouped or _is_adult_sized(number.interval)):
            return AGE, []
    return None, []


def _counts_gestation(terms: Terms, number: Quantity, study: Study) -> bool:
    """Whether weeks that nothing names are those of a pregnancy, in a trial about pregnancy."""
    alone = all(term.cue in _OF_THE_PATIENT for term in terms)
    weeks = number.unit == "week" and not number.age and _is_adult_sized(number.interval)
    return weeks and alone and study.youngest > _YOUNGEST_MOTHER and is_obstetric(study)


def _follows_whom(terms: Terms, at: int) -> bool:
    """Whether the number says whom a limit binds: "Karnofsky 50 or more for patients over 16"."""
    return (
        at > 2
        and terms[at - 1].cue is Cue.PERSON
        and terms[at - 2].text.lower() in ("for", "in")
        and is_limit(terms[: at - 2])
    )


def _is_adult_sized(interval: Interval) -> bool:
    """A bare "> 2 years" is more likely how long something has lasted."""
    return max(end for end in (interval.low, interval.high, 0) if abs(end) != inf) >= 12
