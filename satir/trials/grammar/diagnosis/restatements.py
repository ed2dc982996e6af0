"""Gives one term to each stock phrase about the disease under study, by diagnosis-phrases.tsv.

"Any histology" becomes a filler, and "a candidate for curative surgery" the qualifier "resectable".
"""

from functools import cache

from msgspec.structs import replace

from satir.language import Grade
from satir.resources import table
from satir.trials.grammar.diagnosis.words import is_disease, words_of
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, having, merged, spellings
from satir.trials.grammar.study import Study

_Row = dict[str, str]
_LONGEST = 14
_CLOSING = (Cue.PERIOD, Cue.STOP)


def mark_restatements(terms: Terms, study: Study) -> list[Term]:
    found: list[Term] = []
    at, openings = 0, _phrases()[1]
    while at < len(terms):
        if terms[at].cue is not Cue.COMMA and words_of(terms[at]) not in openings:
            found.append(terms[at])
            at += 1
            continue
        end, rows = _phrase(terms, at)
        row = next((each for each in rows if _applies(each["where"], terms[:at], terms[end:], study)), None)
        if row:
            if row["where"] == "after" and having(found[-1:], Cue.COMMA):
                found[-1] = replace(found[-1], cue=Cue.FILLER)
            found += _restated(terms[at:end], row)
        else:
            end = at + 1
            found.append(replace(terms[at], cue=Cue.FILLER) if _parts_a_grade(terms, at) else terms[at])
        at = end
    return found


def _restated(terms: Terms, row: _Row) -> list[Term]:
    if not row["qualifier"]:
        return [merged(terms, Cue.FILLER)]
    qualifier = merged(terms, Cue.QUALIFIER, row["qualifier"])
    noun = Term(Cue.DISEASE, qualifier.end, qualifier.end, "disease")
    more = [merged(terms)] if row["more"] else []
    qualifier = replace(qualifier, start=qualifier.end, text="") if more else qualifier
    return [*more, qualifier, noun] if row["where"] == "alone" else [*more, qualifier]


def _applies(where: str, before: Terms, after: Terms, study: Study) -> bool:
    said = [term for term in before if term.cue not in SILENT and term.cue is not Cue.COMMA]
    rest = [term for term in after if term.cue not in SILENT]
    closed = not rest or rest[0].cue in _CLOSING
    if where == "alone":
        return bool(study.cancer) and closed and all(term.cue is Cue.MUST for term in said)
    if where == "after":
        # With a stage or a state before it, "at diagnosis" says when that held.
        plain = not any(term.cue is Cue.QUALIFIER or type(term.lexeme) is Grade for term in said)
        return closed and bool(said) and is_disease(said[-1]) and plain
    if where == "trailing":
        return bool(study.cancer) and bool(said) and is_disease(said[-1]) and closed
    named = next((term for term in rest if term.cue is not Cue.QUALIFIER), None)
    concept = getattr(named.lexeme, "concept", None) if named and is_disease(named) else None
    return concept is not None and not study.terminology.ancestors(concept).isdisjoint(study.diseases)


def _parts_a_grade(terms: Terms, at: int) -> bool:
    """Whether it is the comma of "peripheral neuropathy, grade 2 or higher"."""
    if terms[at].cue is not Cue.COMMA or not 0 < at < len(terms) - 1:
        return False
    grade = terms[at + 1]
    alone = all(term.cue in SILENT for term in terms[at + 2 :]) and not having(terms[:at], Cue.COMMA, Cue.OR)
    named = terms[at - 1].cue is Cue.HEAD and grade.cue is Cue.NUMBER
    return alone and named and "grade" in words_of(grade)


def _phrase(terms: Terms, at: int) -> tuple[int, list[_Row]]:
    """Where the longest phrase that starts at a term ends, and its rows."""
    rows, openings = _phrases()
    words: tuple[str, ...] = ()
    found: tuple[int, list[_Row]] = at + 1, []
    for end, term in enumerate(terms[at : at + _LONGEST], at + 1):
        words += words_of(term)
        if words not in openings or term.cue in (*_CLOSING, Cue.ASIDE):
            break
        if words in rows and words_of(term):
            found = end, rows[words]
    return found


@cache
def _phrases() -> tuple[dict[tuple[str, ...], list[_Row]], frozenset[tuple[str, ...]]]:
    """The rows of each phrase, and every opening of a phrase."""
    rows: dict[tuple[str, ...], list[_Row]] = {}
    for row in table("pipelines/cues/diagnosis-phrases.tsv"):
        for phrase in (each for pattern in row["phrases"].split("; ") for each in spellings(pattern)):
            rows.setdefault(tuple(phrase.split()), []).append(row)
    return rows, frozenset(words[:stop] for words in rows for stop in range(1, len(words) + 1))
