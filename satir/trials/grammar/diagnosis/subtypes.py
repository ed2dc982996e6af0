"""Turns a word for a subtype of the disease under study into a qualifier: "guttate", "non-squamous"."""

from satir.language import Mention
from satir.language.subtypes import NON, Subtype, read_subtype, subtypes_of
from satir.terminology import Kind
from satir.trials.grammar.diagnosis.words import is_stage, says, words_of
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.terms import SEPARATORS, Cue, Term, Terms, merged
from satir.trials.grammar.study import Study

_BETWEEN = SEPARATORS | {Cue.FILLER, Cue.UNREAD, Cue.QUALIFIER, Cue.NON, Cue.OTHER, Cue.ASIDE}
_LONGEST = 5
_REACH = 14


def mark_subtypes(terms: Terms, study: Study) -> list[Term]:
    known = [subtype for disease in study.diseases for subtype in subtypes_of(disease, study.terminology)]
    if not known:
        return list(terms)
    found: list[Term] = []
    at = 0
    while at < len(terms):
        end, name = _read(terms, at, known) or (at + 1, "")
        if name and _is_of_the_disease(terms[end : end + _REACH], study):
            found.append(merged(terms[at:end], Cue.QUALIFIER, name))
        else:
            found += terms[at:end]
        at = end
    return found


def _read(terms: Terms, at: int, known: list[Subtype]) -> tuple[int, str] | None:
    """Where the subtype that starts at a term ends, and its name."""
    if terms[at].cue not in (Cue.UNREAD, Cue.NON) and kind_of(terms[at]) not in (Kind.MEASURE, Kind.ANATOMY):
        return None
    spelt = [
        (word, end) for end, term in enumerate(terms[at : at + _LONGEST], at + 1) for word in words_of(term)
    ]
    words = [word for word, _ in spelt]
    if not words or not words_of(terms[at]):
        return None
    ways = [
        ("", words, 0),
        (NON, words[1:], 1) if words[0] == "non" else (NON, [words[0][3:], *words[1:]], 0),
    ]
    for prefix, rest, skipped in ways[: 1 + words[0].startswith("non")]:
        if subtype := read_subtype(rest, known):
            count = subtype[0] + skipped
            end = spelt[count - 1][1]
            whole = count == len(spelt) or spelt[count][1] != end
            return (end, prefix + subtype[1].name) if whole else None
    return None


def _is_of_the_disease(after: Terms, study: Study) -> bool:
    """Whether the next noun is the disease under study, or a word such as "histology"."""
    for term in after:
        if kind_of(term) is Kind.CONDITION and type(term.lexeme) is Mention:
            return study.is_about(term.lexeme.concept)
        if says(term, "redundant") or says(term, "disease"):
            return True
        if term.cue not in _BETWEEN and not is_stage(term):
            break
    return False
