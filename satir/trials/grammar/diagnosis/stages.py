"""Makes terms of the stages that the scanner leaves: TNM and BCLC categories, and the later numerals of a list."""

import re

from msgspec.structs import replace

from satir.language import Grade
from satir.language.categories import find_categories
from satir.language.scales import find_grades
from satir.language.tokens import Tokens
from satir.trials.grammar.diagnosis.words import ROLES, is_stage, words_of
from satir.trials.grammar.parse.terms import SEPARATORS, Cue, Term, Terms, merged

CATEGORIES = "categories"  # The value of a qualifier whose text holds them.
_NUMERAL = re.compile(r"(?:IV|I{1,3})[A-Ca-c]?")
_REACH = 10


def mark_categories(terms: Terms, text: str) -> list[Term]:
    ends = {found.start: found.end for found in find_categories(text)}
    return _with_categories(terms, ends) if ends else list(terms)


def _with_categories(terms: Terms, ends: dict[int, int]) -> list[Term]:
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, stop = terms[at], at + 1
        while stop < len(terms) and terms[stop].end <= ends.get(term.start, -1):
            stop += 1
        if terms[stop - 1].end == ends.get(term.start):
            found.append(merged(terms[at:stop], Cue.QUALIFIER, CATEGORIES))
        elif term.cue is Cue.ASIDE:
            found += [replace(term, inner=tuple(_with_categories(term.inner, ends))), *terms[at + 1 : stop]]
        else:
            found += terms[at:stop]
        at = stop
    return found


def mark_stage_lists(terms: Terms) -> list[Term]:
    """Let a list go on past a remark on one of its stages: "stage IIIB (with pleural effusion), IV"."""
    found = list(terms)
    for at, term in enumerate(found):
        if type(term.lexeme) is not Grade or not is_stage(term):
            continue
        gap = _remark_end(found, at + 1)
        after = next((i for i in range(gap, min(gap + 3, len(found))) if not _parts(found[i])), gap)
        if after == gap or not (stage := _stage(found[after])):
            continue
        if any(each.text in ("-", "to") for each in found[gap:after]):
            stage = replace(stage, interval=stage.interval.hull(term.lexeme.interval))
        found[after] = replace(found[after], cue=Cue.HEAD, lexeme=stage)
        for index in range(at + 1, after):
            if found[index].cue not in SEPARATORS or index < gap:
                found[index] = replace(found[index], cue=Cue.FILLER)
    return found


def _remark_end(terms: Terms, at: int) -> int:
    if at < len(terms) and terms[at].cue is Cue.ASIDE:
        return at + 1
    end = at
    for index, term in enumerate(terms[at : at + _REACH], at):
        if not ROLES["effusion"].issuperset(words_of(term)):
            break
        end = index + 1 if {"effusion", "effusions"} & set(words_of(term)) else end
    return end


def _parts(term: Term) -> bool:
    return term.cue in SEPARATORS or term.text in ("-", "to")


def _stage(term: Term) -> Grade | None:
    if is_stage(term) and type(term.lexeme) is Grade:
        return term.lexeme
    grades = find_grades(Tokens(f"stage {term.text}")) if _NUMERAL.fullmatch(term.text) else ()
    return next((grade for _, grade in grades), None)
