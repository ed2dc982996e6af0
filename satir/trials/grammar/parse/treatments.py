"""Finds a clause that is wholly about treatment, so that the parser keeps it as one phrase for its own grammar."""

import re
from itertools import pairwise

from satir.language import Mention
from satir.language.phrases import longest_of
from satir.terminology import Kind
from satir.trials.grammar.frames.treatments.clause import read_clause
from satir.trials.grammar.frames.treatments.words import Role, Word, words_of
from satir.trials.grammar.parse.terms import SEPARATORS, Cue, Term, Terms, first, having
from satir.trials.grammar.parse.tree import Phrase
from satir.trials.grammar.word_classes import WORDS

WHOLE = "treatment clause"  # The value of the empty term that closes such a phrase.
_OPENERS = frozenset({"who", "that", "which", "with", "and", "after", "following", "despite"})
_STRUCTURAL = (Cue.COLON, Cue.STOP, Cue.LIST, Cue.NOT, Cue.EXCEPT, Cue.IF, Cue.EXAMPLE, Cue.QUANTIFIER)
_TREATING = re.compile(longest_of(WORDS["treating"]))
_MOST_TRIES = 3
_STABLE = ("stable", "steady", "unchanged", "constant")
_TAKING = frozenset({Role.CURRENT, Role.USE, Role.NOUN, Role.FOR, Role.COMMA})
_REFERRING = frozenset({"these", "those", "such", "he", "she", "/", "remain", "remained", "kept", "then"})


def treatment_phrase(terms: Terms) -> Phrase | None:
    if not any(map(_may_name_one, terms)) or read_clause(terms) is None:
        return None
    return Phrase((*terms, Term(Cue.FILLER, terms[-1].end, terms[-1].end, "", WHOLE)))


def demand_on_treatment(subject: Terms, demand: Terms) -> Phrase | None:
    """Read a demand whose subject is a treatment, and so binds all patients.

    "X must have been stopped 4 weeks ago", "X must be at a stable dose", "prior therapy must have included X".
    """
    included = next(
        (at for at, term in enumerate(demand[:3]) if term.text.lower().startswith("includ")), None
    )
    if (
        included is not None
        and (past := having(subject, Cue.PAST))
        and not having(subject, Cue.HEAD, Cue.PERSON)
    ):
        return treatment_phrase([past[0], *demand[included + 1 :]])
    terms = [term for term in (*subject, *demand) if term.cue is not Cue.PERSON]
    clause = (
        read_clause(terms) if any(map(_may_name_one, subject)) and not having(subject, Cue.PERSON) else None
    )
    if clause and all(group.washout or all(t.stable for t in group.treatments) for group in clause.groups):
        kept = (term for term in terms if term.cue not in (Cue.PAST, Cue.CURRENT))
        return treatment_phrase([term for term in kept if (term.cue, term.value) != (Cue.RELATION, "taking")])
    return None


def stable_if_taken(terms: Terms) -> Phrase | None:
    """Read "those who take X must be on a stable dose" as "X at a stable dose", which binds only those who take it."""
    opening = next((term for term in terms if term.cue is not Cue.FILLER), None)
    if opening is None or opening.cue not in (Cue.IF, Cue.PERSON):
        return None
    stable = next((at for at, term in enumerate(terms) if term.text.lower().startswith(_STABLE)), 0)
    must = first(terms[:stable], Cue.MUST)
    commas = [at for at in range(must or stable) if terms[at].cue is Cue.COMMA and opening.cue is Cue.IF]
    turn = commas[-1] if commas else must
    drugs = [at for at in range(turn or 0) if _kind(terms[at]) is Kind.DRUG]
    if not (turn and drugs):
        return None
    lead = words_of([term for term in terms[: drugs[0]] if term.cue not in (Cue.IF, Cue.PERSON)])
    named = {words_of([terms[at]])[0].value for at in drugs}
    between = [term for term in terms[drugs[-1] + 1 : stable] if term.cue not in (Cue.MUST, Cue.PERSON)]
    roles = {word.role for word in lead}
    if Role.CURRENT not in roles or not roles <= _TAKING | {Role.QUALIFIER}:
        return None
    if not all(word.role in _TAKING or _repeats(word, named) for word in words_of(between)):
        return None
    listed = [
        term for at, term in enumerate(terms[: drugs[-1] + 1]) if at >= drugs[0] or term.cue is Cue.QUALIFIER
    ]
    rest = [term for term in terms[stable:] if not any(_repeats(word, named) for word in words_of([term]))]
    clause = read_clause([*listed, *rest])
    frames = [each for group in clause.groups for each in group.treatments] if clause else []
    plain = all(each.stable and not each.uses and each.agent.names for each in frames)
    return treatment_phrase([*listed, *rest]) if frames and plain else None


def _repeats(word: Word, named: set[str]) -> bool:
    return word.value in named if word.role is Role.AGENT else word.text.lower() in _REFERRING


def after_disease(terms: Terms) -> tuple[int, Phrase] | None:
    """Where a disease's history of treatment starts, in "myeloma that has progressed on or after two lines"."""
    named = next((at for at, term in enumerate(terms) if _kind(term) is Kind.CONDITION), len(terms))
    tries = 0
    for at in range(named + 1, len(terms) - 1):
        term = terms[at]
        if term.cue in _STRUCTURAL or tries == _MOST_TRIES:
            break
        word = term.text.lower()
        failing = term.value in ("failed", "refractory") or word in ("relapsed", "progressing")
        if (word in _OPENERS or failing) and not having(terms[:named], *_STRUCTURAL):
            tries += 1
            rest = terms[at + (word in _OPENERS) :]
            clause = read_clause(rest)
            frames = [each for group in clause.groups for each in group.treatments] if clause else []
            told = all(each.outcomes or each.count for each in frames)
            if frames and told and (phrase := treatment_phrase(rest)):
                return at, phrase
        if term.cue in SEPARATORS and terms[at + 1].text.lower() not in _OPENERS:
            break
    return None


def after_alternative(terms: Terms) -> tuple[int, Phrase] | None:
    """Where a treatment with a verb of its own starts, in "has immunodeficiency or is receiving steroids"."""
    for at, (joint, verb) in enumerate(pairwise(terms)):
        if joint.cue in _STRUCTURAL or joint.cue is Cue.WITH:
            break
        if at and joint.cue is Cue.OR and verb.cue is Cue.VERB:
            phrase = treatment_phrase(terms[at + 1 :])
            return (at, phrase) if phrase and having(terms[:at], Cue.HEAD) else None
    return None


def before_recovery(terms: Terms) -> Phrase | None:
    """The washout in "X within 2 weeks, or has not recovered ...", whose last term is the whole clause on toxicity."""
    closing = len(terms) > 3 and terms[-2].cue is Cue.OR and "recover" in terms[-1].text.lower()
    return treatment_phrase(terms[:-2]) if closing and having(terms[:-2], Cue.TIME) else None


def shared_window(terms: Terms, at: int) -> Terms:
    """The time after `at`, if it dates the events before it too: "has had a stroke or has received X within a year"."""
    before = terms[:at]
    perfect = any(term.text.lower() in ("had", "been") for term in before)
    if not perfect or having(before, Cue.TIME) or any("histor" in term.text.lower() for term in before):
        return ()
    return having(terms[at:], Cue.TIME)[-1:]


def _kind(term: Term) -> Kind | None:
    return term.lexeme.kind if type(term.lexeme) is Mention else None


def _may_name_one(term: Term) -> bool:
    """A quick test, which spares most sentences the full reading."""
    named = _kind(term) in (Kind.DRUG, Kind.PROCEDURE) or term.cue in (Cue.TREATMENT, Cue.COUNT, Cue.RELATION)
    return named or term.value == "untreated" or bool(_TREATING.search(term.text.lower()))
