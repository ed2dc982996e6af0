"""Removes from a criterion's terms those that only say how a marker is tested for, or restate its result.

    assay := opener {basis word | link | aside}

An assay follows a marker in its sentence, and ends where a clause may: "HER2-positive by local testing".
"""

import re

from msgspec.structs import replace

from satir.language import Biomarker, Mention, Status
from satir.language.biomarkers.meaning import AMPLIFICATION, EXPRESSION, POSITIVE
from satir.language.phrases import cue_table, cue_words
from satir.language.tokens import Tokens
from satir.terminology import Kind
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, spell

_CONTEXT = cue_table("biomarker_context")
_WORDS = cue_words("biomarker_context")
_DEFINING = _WORDS["defining"] | {word.lower() for word in _WORDS["basis"]}
_HER2_CHANGES = (("overexpression",), (AMPLIFICATION,))
_SHARE = re.compile(r"(\d+) ?%")
_GUIDELINE_YEAR = re.compile(r"20\d\d")
_SCORE = re.compile(r"(?<![\d.])(?<!her)(?<!her-)([123])(?= ?\+)|(?<![\d.])(0)(?![\d.])")
_ONE_PER_CENT = re.compile(r"(>|≥|>=|at least|<|less than) ?1 ?%")
_HYBRIDISATION = frozenset({"ish", "fish", "cish", "sish", "dish", "hybridization", "hybridisation"})
# The scores of immunohistochemistry that the guidelines' definitions of each HER2 status name.
_STANDARD_SCORES = {
    (POSITIVE, Status.POSITIVE): ({"2", "3"}, {"3"}),
    (POSITIVE, Status.NEGATIVE): ({"0", "1", "2"}, {"0", "1"}),
    ("low", Status.POSITIVE): ({"1", "2"},),
}
_ENDS = SEPARATORS - {Cue.SLASH} | {Cue.PERIOD, Cue.STOP, Cue.WITH, Cue.BARRED, Cue.ALLOWED, Cue.EXCEPT}
_UNFINISHED = SEPARATORS | {Cue.METHOD, Cue.DEFINED, Cue.PREPOSITION}
_LONGEST_ASSAY = 60
_REACH = 5


def without_assays(terms: Terms) -> list[Term]:
    if not any(
        type(term.lexeme) is Biomarker or _is_triple_negative(term)
        for term in terms
        if type(term.lexeme) in (Biomarker, Mention)
    ):
        return list(terms)
    kept: list[Term] = []
    named: int | None = None  # Where the sentence's last marker is among the kept terms.
    at = 0
    while at < len(terms):
        term = terms[at]
        if named is not None and (stop := _assay_end(terms, at, kept[named])) > at:
            kept[named] = _as_defined(kept[named], terms[at:stop])
            if kept[-1].cue is Cue.COMMA:
                kept.pop()
            at = stop
            continue
        if marker_at := _tumor_end(terms, at):
            term, at = replace(term, cue=Cue.WITH), marker_at - 1
        elif type(term.lexeme) is Biomarker or _is_triple_negative(term):
            named = len(kept)
        elif term.cue in (Cue.PERIOD, Cue.STOP):
            named = None
        kept.append(term)
        at += 1
    return kept


def basis_terms(terms: Terms) -> list[bool]:
    """For each term, whether it lies within words such as "by a validated assay"."""
    words = [(word, at) for at, term in enumerate(terms) for word in Tokens(term.text).words if word]
    tokens = Tokens(" ".join(word for word, _ in words))
    within = [not _is_a_name(term) for term in terms]
    index = 0
    while index < min(tokens.count, len(words)):
        found = _CONTEXT.read(tokens, index)
        if found and found[1] == "basis":
            index = found[0]
            continue
        if not (_GUIDELINE_YEAR.fullmatch(tokens.words[index]) or tokens.words[index] in "()[]/-,&®"):
            within[words[index][1]] = False
        index += 1
    return within


def _assay_end(terms: Terms, first: int, named: Term) -> int:
    """Where the assay that starts at a term stops. That is at the term itself if none starts there."""
    opener = terms[first]
    if opener.cue is Cue.ASIDE:
        return first + (all(basis_terms(opener.inner)) or _restates(opener.inner, named))
    if opener.cue not in (Cue.METHOD, Cue.DEFINED) and opener.text.lower() not in _WORDS["opener"]:
        return first
    run = terms[first : first + _LONGEST_ASSAY]
    within, stops = basis_terms(run), []
    for at, term in enumerate(run):
        if term.cue in (Cue.PERIOD, Cue.STOP) or not (within[at] or _is_defining(term.text)):
            break
        after = first + at + 1
        if at and term.cue not in _UNFINISHED and (after == len(terms) or _ends_a_clause(terms, after)):
            stops.append(at + 1)
    if stops and _restates(run[: stops[-1]], named):
        return first + stops[-1]
    return first + max((stop for stop in stops if all(within[:stop])), default=0)


def _tumor_end(terms: Terms, first: int) -> int | None:
    """Where the marker starts in "whose tumors are HER2-positive"."""
    if terms[first].text.lower() != "whose":
        return None
    run = terms[first + 1 : first + _REACH + 1]
    for at, (term, within) in enumerate(zip(run, basis_terms(run), strict=True)):
        if type(term.lexeme) is Biomarker:
            return first + 1 + at
        if not (within or term.cue in (Cue.VERB, Cue.FILLER)):
            break
    return None


def _ends_a_clause(terms: Terms, at: int) -> bool:
    """Whether what follows is no part of the assay. In "by NGS or another route", "or" goes on with it."""
    return terms[at].cue is Cue.ASIDE or (
        terms[at].cue in _ENDS
        and (terms[at].cue is not Cue.OR or any(type(t.lexeme) is Biomarker for t in terms[at : at + 3]))
    )


def _restates(terms: Terms, named: Term) -> bool:
    """Whether the terms give a marker's result again, or the guidelines' definition of it."""
    marker = named.lexeme
    others = [term.lexeme for term in terms if type(term.lexeme) is Biomarker]
    if type(marker) is Biomarker and len(terms) == len(others) == 1 and _result(others[0]) == _result(marker):
        return True
    rest = spell(
        [
            term
            for term, basis in zip(terms, basis_terms(terms), strict=True)
            if not (basis or term.cue in SILENT)
        ]
    )
    if not _is_defining(rest):
        return False
    text = spell(terms).lower()
    shares = set(_SHARE.findall(text))
    if type(marker) is not Biomarker:
        return shares <= {"0", "1"}
    if marker.qualifiers == (EXPRESSION,):
        limit = _ONE_PER_CENT.search(text)
        agrees = bool(limit and (limit[1] in ("<", "less than")) == (marker.status is Status.NEGATIVE))
        alike = all(other.status is marker.status for other in others)
        return alike and ((agrees and shares == {"1"}) or (bool(others) and not any(map(str.isdigit, rest))))
    kind = POSITIVE if marker.qualifiers in _HER2_CHANGES else " ".join(marker.qualifiers)
    scores = {plus or zero for plus, zero in _SCORE.findall(text)}
    hybridised = not _HYBRIDISATION.isdisjoint(Tokens(text).words)
    own = all(other.concept == marker.concept for other in others)
    return own and hybridised and scores in _STANDARD_SCORES.get((kind, marker.status), ())


def _as_defined(named: Term, assay: Terms) -> Term:
    """Read "HER2 overexpression (IHC 3+ or FISH+)" as HER2-positive, which is what its definition says."""
    marker = named.lexeme
    if not (type(marker) is Biomarker and marker.qualifiers in _HER2_CHANGES and _restates(assay, named)):
        return named
    return replace(named, lexeme=replace(marker, qualifiers=(POSITIVE,)))


def _result(marker: Biomarker) -> tuple[str, Status, tuple[str, ...]]:
    return marker.concept, marker.status, marker.qualifiers


def _is_defining(text: str) -> bool:
    tokens = Tokens(text)
    return all(word in _DEFINING for word in tokens.words if word.isalpha())


def _is_triple_negative(term: Term) -> bool:
    return type(term.lexeme) is Mention and term.lexeme.words[0] in ("triple", "tnbc", "mtnbc")


def _is_a_name(term: Term) -> bool:
    lexeme = term.lexeme
    disease = type(lexeme) is Mention and lexeme.kind is Kind.CONDITION and len(lexeme.words) > 1
    return disease or type(lexeme) is Biomarker
