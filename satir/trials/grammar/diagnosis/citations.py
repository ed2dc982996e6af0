"""Finds where the words after a disease's name end, if they only cite a standard or say how it was confirmed.

They may hold any name, and so are known by their shape: "per the Ghent Nosology criteria for Marfan syndrome".
"""

import re

from satir.language import Biomarker, Form, Grade, Mention, Quantity
from satir.terminology import Kind
from satir.trials.grammar.diagnosis.words import ROLES, says, words_of
from satir.trials.grammar.parse.terms import Cue, Term, Terms, spell
from satir.trials.grammar.study import Study

_NAME = r"(?:[A-Z][\w'’.]*+|(?:19|20)\d\d|\d(?:st|nd|rd|th)|\([\w\s,./-]{2,24}\))"
_JOINT = r"(?:[\s,/&-]++(?:(?:of|and|for|on|the|s)\s){0,2}|(?=\())"
CITING = frozenset({"criteria", "guideline", "guidelines", "classification", "definition"})
_CITATION = re.compile(
    r"(?i:according to|in accordance with|(?:as )?per|(?:as )?(?:defined|described|outlined) (?:in|by)|by|based on"
    r"|on the basis of|using)\s(?i:the\s)?(?i:(?:revised|modified|current|updated)\s)?"
    rf"{_NAME}(?:{_JOINT}{_NAME}){{0,30}}\s(?i:(?:clinical|diagnostic|classification|preliminary|revised)\s){{0,2}}"
    r"(?i:criteria|guidelines?|classification|definition)(?:\s\((?:[\w\s.,]*\s)?(?:19|20)\d\d\))?"
    r"(?P<subject>\s(?i:for|of)\s(?:(?!(?i:or|and|with|who|without|in)\b)[A-Za-z'-]+\s?){1,10}(?=[.;(]|$))?"
)
_ENDS = (Cue.PERIOD, Cue.STOP)
# What would make the words after "confirmed by" more than a list of tests.
_DEMANDS = frozenset(
    {Cue.TIME, Cue.QUALIFIER, Cue.PERSON, Cue.HEALTHY, Cue.NOT, Cue.NON, Cue.NEGATIVE, Cue.EXCEPT, Cue.IF}
    | {Cue.MUST, Cue.MUST_NOT, Cue.VERB, Cue.WITH, Cue.AND, Cue.COLON, Cue.LIST, Cue.QUANTIFIER, Cue.AGE}
    | {Cue.REQUIRING, Cue.ALLOWED, Cue.BARRED, Cue.TREATMENT, Cue.RELATED, Cue.AGE_GROUP}
)
_LONGEST = 40


def citation_end(terms: Terms, at: int, text: str) -> int | None:
    match = _CITATION.match(text, terms[at].start)
    if not match:
        return None
    stop = len(text[: match.end()].rstrip())
    end = next((i for i in range(at, len(terms)) if terms[i].start >= stop), len(terms))
    rest = [term for term in terms[end : end + 2] if term.cue is not Cue.FILLER]
    closed = not rest or rest[0].cue not in (Cue.NUMBER, Cue.UNREAD, Cue.HEAD, Cue.COLON, Cue.PREPOSITION)
    graded = any(_is_limit(term) or term.value in ("mild", "moderate", "severe") for term in terms[at:end])
    return end if terms[end - 1].end <= stop and closed and not graded else None


def confirmation_end(terms: Terms, at: int, disease: Term, study: Study) -> int | None:
    """For the disease under study alone: "hepatitis B confirmed by HBsAg or HBV DNA"."""
    name = disease.lexeme
    if type(name) is not Mention or study.terminology.ancestors(name.concept).isdisjoint(study.diseases):
        return None
    opening = words_of(terms[at])
    if terms[at].cue is not Cue.METHOD or not says(terms[at], "shown") or opening[-1] not in ROLES["opener"]:
        return None
    end = next((i for i in range(at, len(terms)) if terms[i].cue in _ENDS), len(terms))
    tail = [each for term in terms[at + 1 : end] for each in (term, *term.inner)]
    if not tail or len(tail) > _LONGEST or "central" in spell(tail).lower():
        return None
    above = study.terminology.ancestors(name.concept)
    for term in tail:
        if term.cue in _DEMANDS or _is_limit(term) or (study.cancer and type(term.lexeme) is Biomarker):
            return None
        other = term.lexeme
        if type(other) is Mention and other.kind is Kind.CONDITION and other.concept not in above:
            return None
    return end


def _is_limit(term: Term) -> bool:
    number = term.lexeme
    bounded = type(number) is Quantity and bool(number.unit or number.form is not Form.VALUE)
    return bounded or type(number) is Grade
