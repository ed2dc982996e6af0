"""Tells which role a term's words have around a limit, by pipelines/cues/measurement-words.tsv."""

import re

from satir.caches import kept
from satir.language import Grade, Mention, Quantity, readings
from satir.language.measures import measured_in
from satir.language.phrases import cue_words
from satir.logic.atoms import AGE
from satir.terminology import Kind
from satir.trials.grammar.parse.terms import Cue, Term, Terms

ROLES = cue_words("measurement-words")
_WORD = re.compile(r"[^\W\d_]+")


@kept(1 << 13)
def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def words_in(terms: Terms) -> list[str]:
    """The terms' words in lower case, without their digits and marks."""
    return [word for term in terms for word in _words(term.text)]


def has_role(term: Term, *roles: str) -> bool:
    """Whether every word of the term has one of the roles."""
    return all(any(word in ROLES[role] for role in roles) for word in _words(term.text))


def mentions_role(terms: Terms, role: str) -> bool:
    return not ROLES[role].isdisjoint(words_in(terms))


def measure_of(term: Term) -> str | None:
    """The measurement, scale or age that a term names, if it gives no value itself."""
    if term.cue is Cue.AGE:
        return term.value or AGE
    lexeme = term.lexeme
    if term.cue is Cue.HEAD and type(lexeme) is Mention and lexeme.kind is Kind.MEASURE:
        return lexeme.concept
    return None


def scale_of(term: Term) -> str | None:
    """The scale on which a term gives a rank, as "ECOG 0-1" does."""
    return (term.lexeme.concept or None) if type(term.lexeme) is Grade else None


def fits(term: Term, concept: str) -> bool:
    """Whether the term is a number that could be a value of the measure."""
    if type(number := term.lexeme) is not Quantity:
        return False
    read = readings(measured_in(concept, number.unit), number)
    return bool(read.intervals) and not read.doubt
