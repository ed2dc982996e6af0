"""Matches terms against criteria-formalities.tsv, and tells those that are clinical from those that are vague."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache

from satir.language import days
from satir.language.lexemes import Form, Quantity
from satir.language.phrases import longest_of
from satir.trials.grammar.parse.terms import (
    NAMES,
    SEPARATORS,
    SILENT,
    Cue,
    Term,
    Terms,
    having,
)
from satir.trials.grammar.word_classes import FORMALITIES

OPINION = "opinion"  # The value of a term that appeals to the investigator.
_WORD = re.compile(r"[^\W_]+")
OPENING = 9  # Terms at the start of a clause, among which the word that makes it a formality must be.
_VAGUE = SILENT | SEPARATORS | {Cue.DISEASE, Cue.OTHER, Cue.JUDGEMENT, Cue.ADEQUACY, Cue.QUALIFIER}
_VAGUE |= {Cue.PAST, Cue.CURRENT, Cue.WITH, Cue.QUANTIFIER, Cue.NOT}


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


@cache
def pattern_of(name: str, stems: bool = False) -> re.Pattern[str]:
    phrases = longest_of(" ".join(words_of(phrase)) for phrase in FORMALITIES[name])
    return re.compile(phrases if stems else rf"\b{phrases}\b")


@cache
def _first_words(name: str) -> frozenset[str]:
    return frozenset(words_of(phrase)[0] for phrase in FORMALITIES[name])


@lru_cache(1 << 10)
def _spelling(text: str) -> tuple[str, frozenset[str]]:
    """A sentence is asked for one class after another."""
    words = words_of(text)
    return " ".join(words), frozenset(words)


def spelt(terms: Terms) -> str:
    return _spelling(" ".join([term.text for term in terms]))[0]


def says(terms: Terms, name: str) -> bool:
    """Whether the terms have a phrase of this class of criteria-formalities.tsv."""
    text, words = _spelling(" ".join([term.text for term in terms]))
    return not words.isdisjoint(_first_words(name)) and bool(pattern_of(name).search(text))


def has_stem(term: Term, name: str) -> bool:
    return bool(pattern_of(name, stems=True).search(term.text.lower()))


def unbracketed(terms: Terms) -> Iterator[Term]:
    for term in terms:
        yield from unbracketed(term.inner) if term.cue is Cue.ASIDE else (term,)


def is_clinical(term: Term) -> bool:
    """Whether a term names something that a patient's record could show."""
    if type(term.lexeme) is Quantity:
        return term.lexeme.age or (term.lexeme.unit == "year" and term.lexeme.form is not Form.VALUE)
    return term.cue in NAMES or (
        term.cue is Cue.UNREAD and bool(pattern_of("bodily", stems=True).match(term.text.lower()))
    )


def is_a_limit(term: Term) -> bool:
    """Whether a term bounds a number that is no length of time."""
    number = term.lexeme
    return type(number) is Quantity and number.form is not Form.VALUE and not days(number)


def is_vague(terms: Terms) -> bool:
    """Whether the terms name nothing in particular: "any other serious medical condition"."""
    return all(
        term.cue in _VAGUE
        or (term.cue in (Cue.UNREAD, Cue.HEAD) and FORMALITIES["vague"] >= set(words_of(term.text)))
        for term in terms
    )


def is_any_illness(terms: Terms) -> bool:
    """Whether it is like "uncontrolled intercurrent illness", of which only the examples can be checked."""
    return bool(having(terms, Cue.DISEASE)) and is_vague(terms)
