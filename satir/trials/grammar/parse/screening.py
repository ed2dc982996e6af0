"""Gives the words around an infection's screening test their cues: "negative HIV test", "no testing is required"."""

from msgspec.structs import replace

from satir.language import Mention
from satir.language.phrases import cue_words
from satir.language.tokens import Tokens
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, first, having, merged, spell

_WORDS = cue_words("biomarker_context")
_LONGEST_WAIVER = 40
_REACH = 5


def mark_screening(terms: Terms) -> list[Term]:
    if not any(map(_is_screened_for, terms)):
        return list(terms)
    marked: list[Term] = []
    provisional = _provisional_end(terms)
    at = 0
    while at < len(terms):
        term = terms[at]
        if stop := _waiver_end(terms, at):
            term, at = merged(terms[at:stop], Cue.WAIVED), stop - 1
        elif stop := _idle_result_end(terms, at):
            term, at = merged(terms[at:stop], Cue.FILLER), stop - 1
        elif _is_only_tested_for(terms, at):
            term = replace(term, cue=Cue.UNREAD, lexeme=None)
        elif _names_the_test(terms, at) or (term.cue is Cue.ASIDE and _needs_no_test(term.text)):
            term = replace(term, cue=Cue.FILLER)
        marked.append(term)
        if at < provisional and _shows_only_exposure(term):
            marked.append(Term(Cue.UNREAD, term.end, term.end, " by itself"))
        at += 1
    return marked


def _idle_result_end(terms: Terms, start: int) -> int | None:
    """Where words stop that only say that an infection is known by its test.

    They open the sentence ("tested positive or active infection with") or close it ("based on positive tests").
    """
    opens = all(term.cue in SILENT for term in terms[:start])
    if not opens and terms[start].cue is not Cue.METHOD:
        return None
    stop = start
    while stop < len(terms) and terms[stop].cue is not Cue.PERIOD and _tells_of_testing(terms[stop]):
        stop += 1
    if not having(terms[start:stop], Cue.POSITIVE):
        return None
    if opens:
        return stop + 1 if having(terms[stop : stop + 1], Cue.OR) else None
    return stop if stop == len(terms) or terms[stop].cue in (Cue.PERIOD, Cue.STOP) else None


def _tells_of_testing(term: Term) -> bool:
    worded = term.cue in (Cue.UNREAD, Cue.HEAD) and term.text.lower() in _WORDS["test"]
    return worded or term.cue in (*SILENT, Cue.POSITIVE, Cue.METHOD)


def _provisional_end(terms: Terms) -> int:
    """Where the first sentence stops, if it has no denial and a later one asks for a viral load. Otherwise 0."""
    stop = first(terms, Cue.PERIOD) or len(terms)
    later = Tokens(spell(terms[stop:])).words
    denies = having(terms[:stop], Cue.NEGATIVE, Cue.NOT)
    return 0 if denies or _WORDS["load"].isdisjoint(later) else stop


def _shows_only_exposure(term: Term) -> bool:
    """Whether it is a hepatitis antibody, which stays positive after the infection has cleared."""
    words = term.lexeme.words if term.lexeme and _is_screened_for(term) else ()
    return not _WORDS["exposure"].isdisjoint(words) and {"hiv", "immunodeficiency"}.isdisjoint(words)


def _names_the_test(terms: Terms, at: int) -> bool:
    """Whether a word such as "test" only goes with the result beside it: "negative HIV test"."""
    near = terms[max(0, at - _REACH) : at + _REACH + 1]
    return (
        terms[at].text.lower() in _WORDS["test"]
        and any(map(_is_screened_for, near))
        and any(term.cue in (Cue.POSITIVE, Cue.NEGATIVE) for term in near)
    )


def _is_only_tested_for(terms: Terms, at: int) -> bool:
    """Whether an infection only names a test that has no result, as in "an HIV test within 3 months"."""
    if not (_is_screened_for(terms[at]) and spell(terms[at + 1 : at + 2]).lower() in _WORDS["untold"]):
        return False
    before = range(max(0, at - _REACH), at)
    start = max((index for index in before if terms[index].cue is Cue.MUST), default=before.start)
    near = terms[start : at + 3 * _REACH]
    return not any(_WORDS["told"].intersection(Tokens(term.text).words) for term in near)


def _waiver_end(terms: Terms, start: int) -> int | None:
    """Where a sentence such as "No HIV testing is required unless mandated" stops."""
    if terms[start].text.lower() != "no" or (start and terms[start - 1].cue not in (Cue.PERIOD, Cue.COLON)):
        return None
    run = terms[start : start + _LONGEST_WAIVER]
    stop = first(run, Cue.PERIOD, Cue.STOP) or len(run)
    return start + stop if "testing" in spell(run[:3]).lower() and _needs_no_test(spell(run[:stop])) else None


def _needs_no_test(text: str) -> bool:
    words = set(Tokens(text).words)
    return all(not words.isdisjoint(each) for each in (("testing",), ("no", "not"), _WORDS["demanded"]))


def _is_screened_for(term: Term) -> bool:
    return type(term.lexeme) is Mention and not _WORDS["screened"].isdisjoint(term.lexeme.words)
