"""Names the measure of a number that a finding, a unit or a later word stands for.

"Anemia (< 9 g/dL)" limits hemoglobin, "140 mmHg systolic" the systolic pressure, "knee pain ≥ 4/10" the pain score,
and "grade II or III by Kellgren-Lawrence" that scale.
"""

import re

from msgspec.structs import replace

from satir.language import BLOOD_PRESSURE, DIASTOLIC, SYSTOLIC, Form, Grade, Mention, Quantity, pressures
from satir.language.measures import PAIN_SCORE, measurement
from satir.language.phrases import spellings
from satir.language.quantities import GRADE
from satir.language.scales import LETTERS
from satir.language.units import UPPER_NORMAL
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.resources import table
from satir.terminology import Kind
from satir.trials.grammar.measurement_words import fits, has_role, measure_of, words_in
from satir.trials.grammar.parse.limits.labels import silenced
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, having

_FINDINGS = [
    (tuple(spellings(row["words"])), [f"SATIR:{name}" for name in spellings(row["measures"])])
    for row in table("pipelines/cues/valued-findings.tsv")
]
_PRESSURES = {"systolic": SYSTOLIC, "diastolic": DIASTOLIC}
_PLAIN_KINDS = frozenset(
    {"sinus", "arterial", "systemic", "morbid"}
)  # "Pulmonary hypertension" is another pressure.
_LIVER_TESTS = re.compile(r"lfts?|(?:liver|hepatic) (?:enzymes?|function (?:tests?|studies|values))")
_REACH = 10
_PAIN_RANGES = (Interval(0, 10), Interval(1, 10), Interval(0, 100))
_PAIN_LENGTHS = (Interval.point(10), Interval.point(11), Interval.point(100), Interval.point(101))


def name_numbers(given: Terms) -> list[Term]:
    terms = list(given)
    at = 0
    while at < len(terms):
        lexeme = terms[at].lexeme
        if type(lexeme) is Quantity and lexeme.unit == UPPER_NORMAL:
            _name_liver_tests(terms, at)
        elif pressure := _PRESSURES.get(terms[at].text.lower()):
            _lead_pressure(terms, at, pressure)
        elif type(lexeme) is Mention and terms[at].cue is Cue.HEAD:
            if lexeme.concept in LETTERS:
                _claim_rank(terms, at, lexeme.concept)
            elif lexeme.concept == PAIN_SCORE:
                _drop_pain_range(terms, at)
            elif lexeme.kind.family is Kind.CONDITION and lexeme.words:
                _bound_finding(terms, at, lexeme)
                _rate_pain(terms, at, lexeme)
        at += 1
    return terms


def _as_measure(term: Term, concept: str) -> Term:
    name = Mention(term.start, term.end, term.text, tuple(words_in([term])) or ("",), concept, Kind.MEASURE)
    return Term(Cue.HEAD, term.start, term.end, term.text, lexeme=name)


def _next_spoken(terms: Terms, after: int) -> int | None:
    ahead = range(after + 1, min(after + _REACH, len(terms)))
    return next((at for at in ahead if terms[at].cue not in SILENT - {Cue.PERIOD} | {Cue.DEFINED}), None)


def _bound_finding(terms: list[Term], name: int, finding: Mention) -> None:
    measures = next((each for stems, each in _FINDINGS if finding.words[-1].startswith(stems)), None)
    at = _next_spoken(terms, name) if measures and _PLAIN_KINDS.issuperset(finding.words[:-1]) else None
    if measures is None or at is None or having(terms[max(name - 3, 0) : name], Cue.PAST):
        return
    following = terms[at].inner if terms[at].cue is Cue.ASIDE else terms[at : at + 3]
    number = following[0].lexeme
    if type(number) is not Quantity or number.form is not Form.BOUND or any(map(measure_of, following[:2])):
        return
    if terms[at].cue is Cue.ASIDE and len(following) > 1:
        return
    for concept in measures:
        if pressures(number) if concept == BLOOD_PRESSURE else number.unit and fits(following[0], concept):
            terms[name : at + 1] = [
                _as_measure(terms[name], concept),
                *map(silenced, terms[name + 1 : at]),
                following[0],
            ]
            return


def _name_liver_tests(terms: list[Term], number: int) -> None:
    """Read "liver function tests > 3 x ULN" as a limit on the transaminases."""
    stop = number
    while stop > max(number - 4, 0) and _only_links(terms[stop - 1]):
        stop -= 1
    for start in range(max(stop - 3, 0), stop):
        if _LIVER_TESTS.fullmatch(" ".join(words_in(terms[start:stop]))) and words_in(
            terms[start : start + 1]
        ):
            named = _as_measure(terms[start], "SATIR:transaminases")
            terms[start:number] = [named, *map(silenced, terms[start + 1 : number])]
            return


def _only_links(term: Term) -> bool:
    echo = term.cue is Cue.ASIDE and _LIVER_TESTS.fullmatch(" ".join(words_in([term])))
    return term.cue in SILENT or bool(echo) or words_in([term])[:1] == ["elevated"]


def _rate_pain(terms: list[Term], name: int, finding: Mention) -> None:
    """Put the pain score before the number of "knee pain ≥ 4/10" and "pain of 40 mm or more on a VAS"."""
    at = _next_spoken(terms, name) if finding.words[-1] == "pain" else None
    number = terms[at].lexeme if at is not None else None
    if at is None or type(number) is not Quantity or not fits(terms[at], PAIN_SCORE):
        return
    scaled = any(measure_of(term) == PAIN_SCORE for term in terms[at : at + _REACH])
    if not (scaled or number.second in _PAIN_LENGTHS or (number.second and number.second.low == 10)):
        return
    if len(finding.words) == 1:
        terms[name] = _as_measure(terms[name], PAIN_SCORE)
    else:
        place = terms[at].start
        terms.insert(at, _as_measure(Term(Cue.HEAD, place, place, " "), PAIN_SCORE))


def _drop_pain_range(terms: list[Term], name: int) -> None:
    """Silence "on a 0-10 numeric rating scale" after a pain score's limit, or only its range after a bare number."""
    start = name
    while start > max(name - _REACH // 2, 0) and (
        terms[start - 1].cue in SILENT or _is_range(terms, start - 1)
    ):
        start -= 1
    if not (start and terms[start - 1].cue is Cue.NUMBER and having(terms[start:name], Cue.PREPOSITION)):
        return
    named = any(measure_of(term) == PAIN_SCORE for term in terms[max(start - _REACH // 2, 0) : start])
    terms[start : name + named] = map(silenced, terms[start : name + named])


def _is_range(terms: Terms, at: int) -> bool:
    number = terms[at].lexeme
    described = words_in(terms[max(at - 1, 0) : at]) in (["a"], ["an"], ["the"], ["on"])
    return described and type(number) is Quantity and number.interval in (*_PAIN_RANGES, *_PAIN_LENGTHS)


def _lead_pressure(terms: list[Term], name: int, concept: str) -> None:
    """Move the name of "> 140 mmHg systolic" before its number, and silence the "blood pressure" that leads to it."""
    if not name or not fits(terms[name - 1], concept) or having(terms[name + 1 : name + 2], Cue.NUMBER):
        return
    if any(measure_of(term) in _PRESSURES.values() for term in terms[max(name - 2, 0) : name - 1]):
        return
    start = terms[name - 1].start
    moved = _as_measure(replace(terms[name], start=start, end=start + 1), concept)
    terms[name - 1 : name + 1] = [moved, terms[name - 1]]
    for at in range(name - 2, max(name - _REACH // 2, 0) - 1, -1):
        if measure_of(terms[at]) == BLOOD_PRESSURE:
            terms[at : name - 1] = map(silenced, terms[at : name - 1])
        if terms[at].cue is Cue.NUMBER:
            break


def _claim_rank(terms: list[Term], name: int, concept: str) -> None:
    """Give a scale that is named with no rank the grade or stage before it."""
    linked = having(terms[max(name - 4, 0) : name], Cue.METHOD, Cue.DEFINED, Cue.PREPOSITION)
    known = measurement(concept)
    if not linked or known is None or having(terms[name + 1 : name + 4], Cue.NUMBER):
        return
    for at in range(name - 1, max(name - _REACH, 0) - 1, -1):
        lexeme = terms[at].lexeme
        if terms[at].cue in (Cue.PERIOD, Cue.STOP) or measure_of(terms[at]):
            return
        if (ranks := _ranks(terms[at])) and lexeme and known.plausible.overlaps(ranks):
            grade = Grade(lexeme.start, lexeme.end, lexeme.text, lexeme.words, concept, Aspect.VALUE, ranks)
            terms[at] = replace(terms[at], cue=Cue.HEAD, lexeme=grade)
            first, stop = name, name + 1
            while first > at + 1 and (
                terms[first - 1].cue in (*SILENT, Cue.METHOD, Cue.DEFINED)
                or terms[first - 1].text == "modified"
            ):
                first -= 1
            while stop < len(terms) and terms[stop].cue is Cue.UNREAD and has_role(terms[stop], "ranking"):
                stop += 1
            terms[first:stop] = map(silenced, terms[first:stop])
            return


def _ranks(term: Term) -> Interval | None:
    lexeme = term.lexeme
    if type(lexeme) is Quantity:
        return lexeme.interval if lexeme.unit == GRADE else None
    if not (type(lexeme) is Grade and lexeme.aspect is Aspect.STAGE and lexeme.exact):
        return None
    stages = lexeme.interval.scaled(0.1)
    return Interval(round(stages.low, 1), round(stages.high, 1) - 1)
