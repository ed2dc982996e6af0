"""Reads the line over a nested list: whether it is only a heading, and which of its words only name the list."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.trials.grammar.parse.sentences import sentences
from satir.trials.grammar.parse.terms import NAMES, SILENT, Cue, Term, Terms, first, having
from satir.trials.grammar.word_classes import WORDS
from satir.trials.reading import Side

_HEADING = SILENT | {Cue.COLON, Cue.COMMA, Cue.AND, Cue.SLASH, Cue.MUST, Cue.DEFINED, Cue.EXAMPLE, Cue.METHOD}
_RESTRICTING = (Cue.IF, Cue.EXCEPT, Cue.GUARD, Cue.CONCEPT, Cue.ALLOWED, Cue.BARRED, Cue.MUST_NOT)


def is_heading(terms: Terms, side: Side) -> bool:
    """Whether a lead-in adds nothing to the lines under it, so that each is a criterion of its own."""
    counts = {term.value for term in having(terms, Cue.QUANTIFIER)}
    own = [
        term
        for term in terms
        if term.cue not in _HEADING and term.cue is not Cue.QUANTIFIER
        if term.text.lower() not in WORDS["lead_in"]
    ]
    if counts - ({"all"} if side is Side.INCLUSION else {"1"}):
        return False
    if side is Side.EXCLUSION:
        plain = all(term.cue in (Cue.BARRED, Cue.MUST_NOT, Cue.WITH, Cue.IF) for term in own)
        return plain and not having(terms, Cue.MUST)
    if all(term.cue in (Cue.WITH, Cue.IF) or term.value == "eligible" for term in own):
        return bool(counts or having(terms, Cue.MUST))
    return len(sentences(terms)) == 1 and _heads_tests(own)


def _heads_tests(terms: Terms) -> bool:
    """Whether it is like "Adequate organ function, without transfusion", and binds every patient."""
    at = next((at for at, term in enumerate(terms) if _names_tests(term)), None)
    if at is None or having(terms, *_RESTRICTING) or having(terms[:at], Cue.NOT):
        return False
    usual = terms[at].text.lower() == "adequate" and not having(terms[:at], *NAMES, Cue.UNREAD)
    described = having(terms[:at], Cue.WITH) and not usual  # "Patients with normal lungs" are one group.
    return not described and not having(terms[: first(terms, Cue.NOT) or len(terms)], Cue.OR)


def _names_tests(term: Term) -> bool:
    return not WORDS["testing"].isdisjoint(term.text.lower().split())


def without_list_nouns(terms: Terms) -> list[Term]:
    """Make fillers of the words that only name a list, as "cardiac" does in "the following cardiac criteria"."""
    found: list[Term] = []
    naming = False
    for term in terms:
        if naming and term.cue is Cue.UNREAD and term.text.lower() not in WORDS["place"]:
            term = replace(term, cue=Cue.FILLER)
        naming = term.cue is Cue.FILLER and (naming or term.text.lower().endswith("the following"))
        found.append(term)
    return found


def lists_what_all_must_hold(lead: Terms, lines: Sequence[Terms]) -> bool:
    """Whether an inclusion's lines are cumulative: "and" joins them, or each is a clause about the lead-in."""
    if having(lead, Cue.QUANTIFIER) or any(having(line[-2:], Cue.OR) for line in lines):
        return False
    if any(having(line[-1:], Cue.AND) for line in lines[:-1] if line):
        return True
    spoken = [term for term in lead if term.cue not in (Cue.FILLER, Cue.COLON, Cue.VERB, Cue.LIST)]
    relative = bool(spoken) and spoken[-1].text.lower() in ("that", "who", "which")
    return relative or (len(lines) > 1 and all(having(line[:2], Cue.MUST, Cue.MUST_NOT) for line in lines))
