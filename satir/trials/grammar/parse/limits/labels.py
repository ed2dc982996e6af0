"""Marks the words that only announce limits, such as "Adequate renal function with" or "Blood indexes:"."""

from msgspec.structs import replace

from satir.trials.grammar.measurement_words import (
    has_role,
    measure_of,
    words_in,
)
from satir.trials.grammar.organs import ORGANS
from satir.trials.grammar.parse.terms import (
    SEPARATORS,
    SILENT,
    Cue,
    Term,
)

_REACH = 18


def silenced(term: Term) -> Term:
    return term if term.cue in SILENT else replace(term, cue=Cue.FILLER, lexeme=None, value="", inner=())


def drop_unlinked_label(terms: list[Term], name: int) -> None:
    """Silence the "adequate renal function with" before "creatinine under 2 mg/dL"."""
    stop = name
    while stop > max(name - 3, 0) and terms[stop - 1].cue in (Cue.FILLER, Cue.WITH, Cue.COMMA, Cue.VERB):
        stop -= 1
    start = stop
    while start > max(stop - 5, 0) and terms[start - 1].cue not in SEPARATORS and _is_label(terms[start - 1]):
        start -= 1
    organ = set(words_in(terms[start:stop]))
    if {"adequate", "function"} <= organ and not organ.isdisjoint(
        _organ_words(measure_of(terms[name]) or "")
    ):
        terms[start:name] = map(silenced, terms[start:name])


def _organ_words(concept: str) -> frozenset[str]:
    return frozenset().union(*(organ.words for organ in ORGANS if concept in organ.measures))


def mark_labels(terms: list[Term]) -> None:
    """Mark a title such as "Blood routine indexes:" as naming what the limits after it define."""
    for colon, term in enumerate(terms):
        if term.cue not in (Cue.COLON, Cue.DEFINED, Cue.ASIDE, Cue.EXAMPLE):
            continue
        start = colon
        while start > max(colon - _REACH, 0) and _is_label(terms[start - 1]):
            start -= 1
        if start == 0 or terms[start - 1].cue in (Cue.PERIOD, Cue.STOP, Cue.COLON, Cue.MUST):
            terms[start:colon] = [
                replace(each, cue=Cue.ADEQUACY, lexeme=None) if each.cue in (Cue.UNREAD, Cue.HEAD) else each
                for each in terms[start:colon]
            ]


def _is_label(term: Term) -> bool:
    if term.cue in (Cue.UNREAD, Cue.HEAD):
        return bool(words_in([term])) and has_role(term, "label") and not measure_of(term)
    return term.cue is not Cue.PERIOD and term.cue in (*SILENT, *SEPARATORS, Cue.ADEQUACY)
