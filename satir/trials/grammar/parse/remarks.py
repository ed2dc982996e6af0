"""Tells which sentences only inform or explain, and so are no requirement of their own."""

import re

from satir.language.lexemes import Form, Quantity
from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.formality_words import (
    OPENING,
    is_clinical,
    pattern_of,
    says,
    spelt,
)
from satir.trials.grammar.parse.sentences import split_at_stance
from satir.trials.grammar.parse.terms import (
    Cue,
    Terms,
    first,
    having,
    spell,
)
from satir.trials.grammar.parse.tree import Attached, Directive, Link, Node, unread
from satir.trials.grammar.word_classes import WORDS


def with_remark(before: Node, sentence: Terms, opening: int) -> Node | None:
    """The tree of the sentence before, if this one only explains it. A definition may narrow it, as brackets do."""
    if any(term.value == "gloss" and term.cue is Cue.DEFINED for term in sentence):
        plain = type(before) is Directive or (type(before) is Attached and before.link is Link.EXCEPT)
        return before if plain else Attached(before, Link.ASIDE, unread(sentence), spell(sentence))
    refers_back = sentence[0].text.lower() in ("this", "these", "examples") and not split_at_stance(sentence)
    explains = sentence[opening].cue in (Cue.EXAMPLE, Cue.REASON) or (
        refers_back and having(sentence, Cue.REASON)
    )
    explains = explains and sentence[-1].cue is not Cue.LIST
    return before if explains or only_informs(sentence, opening=False) else None


def only_informs(terms: Terms, opening: bool) -> bool:
    """Whether a sentence only gives notice or, if it is not the criterion's `opening` one, a way of working."""
    limited = any(type(term.lexeme) is Quantity and term.lexeme.form is not Form.VALUE for term in terms)
    if opening and _only_announces(terms):
        return True
    if limited or having(terms, Cue.LIST, Cue.BARRED, Cue.MUST_NOT):
        return False
    if not opening and is_about_testing(terms):
        return True
    if says(terms, "notice"):
        leading = terms[: first(terms, Cue.COMMA, Cue.ASIDE, Cue.AND) or len(terms)]
        named = leading[:2] if says(leading[:OPENING], "notice") else terms
        return says(leading if opening else terms, "notice") and not any(map(is_clinical, named))
    if opening or not says(terms, "procedure"):
        return False
    return not any(
        term.cue in (Cue.TREATMENT, Cue.CONCEPT, Cue.DENIED)
        or kind_of(term) is Kind.DRUG
        or re.search("(?i)therap|surg|radiat|transplant", term.text)
        for term in terms
    )


def _only_announces(terms: Terms) -> bool:
    """Whether it is a lead-in with no list of its own: "Those with any of the following will not be eligible"."""
    if "the following" not in spelt(terms):
        return False
    named = any(
        is_clinical(term) or term.cue in (Cue.LIST, Cue.COLON, Cue.ASIDE, Cue.TIME, Cue.NUMBER, Cue.ADEQUACY)
        for term in terms
    )
    unread = [term for term in having(terms, Cue.UNREAD) if term.text.lower() not in WORDS["lead_in"]]
    return not named and len(unread) < 2


def is_about_testing(terms: Terms) -> bool:
    """Whether a sentence only says that a test may be repeated, or whether it is required."""
    permissions = having(terms, Cue.ALLOWED)
    if having(terms, Cue.NEGATIVE, Cue.DENIED, Cue.NUMBER) or any(term.value for term in permissions):
        return False
    if permissions and says(terms, "retest"):
        return True
    subject, verb, _ = spelt(terms[: 2 * OPENING]).partition(" required")
    exempting = any("required" not in term.text.lower() for term in permissions)
    return bool(verb) and not exempting and bool(pattern_of("test").search(subject))
