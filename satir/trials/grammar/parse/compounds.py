"""Finds words that only describe a later name, and marks them so that they assert and permit nothing."""

import re
from itertools import pairwise, takewhile

from msgspec.structs import replace

from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, merged
from satir.trials.grammar.word_classes import WORDS

_REACH = 16  # Terms between a suspended hyphen and the word that completes it.
_ADJECTIVE = re.compile(r"[a-z]+(?:ic|ile|ive|ous|gnant)", re.I)
_TEST = re.compile(
    r"\b(?:ct|mri?|pet|egd|e[ck]g|eeg|dexa|dxa)\b|scan|imaging|graph|gram|scopy|ultraso|x-ray", re.I
)
_OPENERS = frozenset({"on", "by", "acceptable"})
_BETWEEN_CAUSES = SEPARATORS | {Cue.FILLER, Cue.OTHER, Cue.TREATMENT}


def mark_compounds(terms: Terms) -> list[Term]:
    """The terms, with each describing compound as one unread term, inside brackets too."""
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, length = terms[at], 1
        following = terms[at + 1] if at + 1 < len(terms) else term
        if term.inner:
            term = replace(term, inner=tuple(mark_compounds(term.inner)))
        elif following.text == "-" or following.cue in SEPARATORS or term.text.lower() in _OPENERS:
            term, length = _compound(found[-3:], terms, at)
        found.append(term)
        at += length
    return found


def _compound(before: Terms, terms: Terms, at: int) -> tuple[Term, int]:
    """The term that stands for those from `at`, and how many they are."""
    term, ahead = terms[at], terms[at : at + _REACH]
    if _is_suspended(ahead):
        return merged(ahead[:2]), 2
    if _is_listed_cause(ahead):
        return merged([term]), 1
    if _is_negative_kind(ahead):
        return merged(ahead[:3]), 3
    if _says_by_which_test(before, ahead[:4]):
        return replace(term, cue=Cue.METHOD), 1
    if _is_acceptable_thing(ahead):
        return replace(term, cue=Cue.ADEQUACY), 1
    if _is_shared_adjective(terms[max(at - 1, 0) : at], ahead):
        return replace(merged([term]), text=f"{term.text} {ahead[3].text}"), 1
    return term, 1


def _is_hyphenated(terms: Terms) -> bool:
    """Whether a hyphen is attached to the first term, and something follows it."""
    return len(terms) > 2 and terms[1].text == "-" and terms[0].end == terms[1].start


def _is_suspended(terms: Terms) -> bool:
    """Whether a name waits for the end of a later compound, as "steroid-" does in "steroid- or drug-induced".

    Some endings leave the name meaning itself: "cisplatin- or carboplatin-based".
    """
    if terms[0].cue is not Cue.HEAD or not _is_hyphenated(terms) or terms[2].cue not in SEPARATORS:
        return False
    ending = _next_ending(terms[2:])
    return bool(ending) and ending not in WORDS["neutral_ending"]


def _is_listed_cause(terms: Terms) -> bool:
    """Whether a treatment is one of a list of causes with no hyphens: "steroid, alcohol or drug-induced"."""
    if not _is_a_treatment(terms[0]) or len(terms) < 3 or terms[1].cue not in SEPARATORS:
        return False
    listed = len(list(takewhile(lambda term: term.cue in _BETWEEN_CAUSES or _is_a_treatment(term), terms)))
    return _next_ending(terms[1 : listed + 1]) in WORDS["causal_ending"]


def _is_a_treatment(term: Term) -> bool:
    return kind_of(term) in (Kind.DRUG, Kind.PROCEDURE)


def _next_ending(terms: Terms) -> str:
    """The word after the hyphen of the first whole compound, which may be one term or three."""
    for before, term in pairwise(term for term in terms if not term.inner):
        attached = before.text == "-" and before.end == term.start and term.cue not in SEPARATORS
        if words := (term.text if attached else term.text.partition("-")[2]).lower().split():
            return words[0]
    return ""


def _is_negative_kind(terms: Terms) -> bool:
    """Whether "X-negative" names a kind of the condition after it, and denies only X."""
    if not _is_hyphenated(terms) or terms[2].cue is not Cue.NEGATIVE or terms[2].text.lower() != "negative":
        return False
    name = next((term for term in terms[3:] if term.cue not in (Cue.QUALIFIER, Cue.UNREAD)), None)
    return name is not None and kind_of(name) is Kind.CONDITION


def _is_acceptable_thing(terms: Terms) -> bool:
    """Whether "acceptable" means adequate, as in "acceptable liver function", and so permits nothing."""
    nouns = (Cue.HEAD, Cue.UNREAD, Cue.ADEQUACY)
    return terms[0].text.lower() == "acceptable" and len(terms) > 1 and terms[1].cue in nouns


def _is_shared_adjective(before: Terms, terms: Terms) -> bool:
    """Whether a condition's adjective waits for the next item's noun: "febrile or withdrawal seizures"."""
    if len(terms) < 4 or kind_of(terms[0]) is not Kind.CONDITION or not _ADJECTIVE.fullmatch(terms[0].text):
        return False
    return (
        not any(term.cue in (Cue.VERB, Cue.PERSON, Cue.NOT) for term in before)
        and terms[1].cue in (Cue.OR, Cue.SLASH)
        and terms[2].cue in (Cue.UNREAD, Cue.BLOCK, Cue.QUALIFIER)
        and " " not in terms[2].text
        and kind_of(terms[3]) is Kind.CONDITION
        and "pregnant" not in terms[0].text.lower()
    )


def _says_by_which_test(before: Terms, terms: Terms) -> bool:
    """Whether "on" or "by" stands between a finding and the test that showed it: "varices on endoscopy"."""
    if terms[0].text.lower() not in ("on", "by"):
        return False
    finding = [term for term in before if term.cue not in SILENT][-1:]
    test = [term for term in terms[1:] if term.cue not in SILENT][:1]
    return any(kind_of(term) is Kind.CONDITION or term.cue is Cue.UNREAD for term in finding) and any(
        kind_of(term) is Kind.PROCEDURE and _TEST.search(term.text) for term in test
    )
