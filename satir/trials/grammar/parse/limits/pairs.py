"""Settles how two limits side by side are joined: as both, as either, or as one with a fallback."""

from math import inf

from msgspec.structs import replace

from satir.language import Grade, Quantity
from satir.logic.atoms import AGE
from satir.trials.grammar.measurement_words import (
    has_role,
    measure_of,
    words_in,
)
from satir.trials.grammar.parse.terms import (
    SILENT,
    Cue,
    Term,
    having,
)

_REACH = 18

PERFORMANCE = ("SATIR:karnofsky", "SATIR:lansky")


def join_pair(terms: list[Term], name: int) -> None:
    """Both of "AST/ALT" must be under a limit, and either of "AST, ALT" may be over one."""
    following = terms[name + 1 : name + 9]
    numbers = [term.lexeme for term in following if type(term.lexeme) is Quantity]
    if not numbers or not any(map(measure_of, following[1:3])):
        return
    if following[0].cue is Cue.OR and numbers[0].interval.low == -inf:
        # In "bilirubin < 2, AST or ALT < 3 x ULN" the "or" is within the pair, and does not end a list.
        for at in range(max(name - 2, 1), name):
            if terms[at].cue is Cue.COMMA and terms[at - 1].cue in (Cue.NUMBER, Cue.ASIDE):
                terms[at] = replace(terms[at], cue=Cue.AND)
    elif following[0].cue is Cue.SLASH and numbers[0].interval.low == -inf:
        terms[name + 1] = replace(following[0], cue=Cue.AND)
    elif following[0].cue is Cue.COMMA and numbers[0].interval.high == inf and not having(following, Cue.AND):
        terms[name + 1] = replace(following[0], cue=Cue.OR)


def share_rank(terms: list[Term], name: int, concept: str) -> None:
    """Give both scales of "Karnofsky or Lansky 60 or more" the rank."""
    spoken = [at for at in range(name + 1, min(name + 6, len(terms))) if terms[at].cue is not Cue.FILLER][:2]
    if len(spoken) == 2 and terms[spoken[0]].cue in (Cue.OR, Cue.SLASH):
        grade = terms[spoken[1]].lexeme
        if type(grade) is Grade and grade.concept in PERFORMANCE:
            terms[name] = replace(terms[name], lexeme=replace(grade, concept=concept))


def drop_complement(terms: list[Term], start: int, limited: list[str]) -> None:
    """Silence a condition that only says that the earlier limit is not met, which leaves "X or Y"."""
    if not limited:
        return
    clause = terms[start + 1 : start + _REACH]
    stop, said = 0, False
    for term in clause:
        concept = measure_of(term)
        beyond = term.cue is Cue.NUMBER or (bool(words_in([term])) and has_role(term, "beyond"))
        if term.cue is Cue.PERIOD or not (
            beyond or term.cue in SILENT or term.cue is Cue.WITH or concept in limited[-2:]
        ):
            break
        stop, said = stop + 1, said or (beyond and term.cue not in SILENT)
    named = {measure_of(term) for term in clause[:stop]} - {None}
    before = next((at for at in range(start - 1, -1, -1) if terms[at].cue not in (Cue.FILLER, Cue.COMMA)), 0)
    if not said or AGE in limited[-2:]:
        return
    if terms[before].cue in (Cue.OR, Cue.STOP, Cue.PERIOD) and named <= {limited[-1]}:
        other = next((measure_of(term) for term in clause[stop : stop + 4] if measure_of(term)), None)
        if other is None or other == limited[-1]:
            return
        terms[before] = replace(terms[before], cue=Cue.OR)
        stop += bool(having(clause[stop : stop + 1], Cue.COMMA))
    elif (
        len(limited) < 2
        or named != {limited[-2]}
        or not having(terms[max(start - 2 * _REACH, 0) : start], Cue.OR)
    ):
        return
    terms[start : start + stop + 1] = [
        replace(term, cue=Cue.FILLER, lexeme=None, value="") for term in terms[start : start + stop + 1]
    ]
