"""The word classes of diagnosis-words.tsv, and tests of a term against them."""

import re

from satir.caches import kept
from satir.language import Grade
from satir.language.phrases import cue_words
from satir.logic.atoms import Aspect
from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.terms import Cue, Term

ROLES = cue_words("diagnosis-words")
_WORD = re.compile(r"[^\W\d_]+|\d+(?:\.\d+)?")


@kept(1 << 13)
def _split(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def words_of(term: Term) -> tuple[str, ...]:
    """A term's words and numbers in lower case, without punctuation."""
    return _split(term.text)


def says(term: Term, role: str) -> bool:
    """Whether any word of the term has the role."""
    return not ROLES[role].isdisjoint(words_of(term))


def is_stage(term: Term) -> bool:
    return type(term.lexeme) is Grade and term.lexeme.aspect is Aspect.STAGE


def is_disease(term: Term) -> bool:
    """Whether the term names a condition, or is a noun that stands for one."""
    return kind_of(term) is Kind.CONDITION or term.cue is Cue.DISEASE
