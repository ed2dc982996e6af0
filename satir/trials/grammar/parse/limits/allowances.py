"""Reads another limit that holds in some circumstances: "or 5 x ULN with liver metastases"."""

from collections.abc import Iterator
from functools import cache

from msgspec.structs import replace

from satir.language.phrases import spellings
from satir.logic.atoms import FEMALE, MALE, Relation
from satir.resources import table
from satir.trials.grammar.measurement_words import (
    measure_of,
    scale_of,
    words_in,
)
from satir.trials.grammar.parse.limits.note import ENDS, Found, Note, as_note, fitting
from satir.trials.grammar.parse.terms import (
    SEPARATORS,
    SILENT,
    Cue,
    Term,
    Terms,
    having,
)

_LIVER_ENZYMES = frozenset(
    f"SATIR:{name}" for name in ("ast", "alt", "transaminases", "alkaline_phosphatase")
)
_BILIRUBINS = frozenset({"SATIR:bilirubin", "SATIR:direct_bilirubin"})


def circumstances_in(terms: Terms) -> tuple[tuple[tuple[Relation, str], ...], bool]:
    """The circumstances that an allowance names, and whether it names no others."""
    rows = list(_circumstance_rows(terms))
    named = tuple((Relation(row["relation"]), row["concept"]) for row in rows if row["concept"])
    vague = not {"involvement", "infiltration", "tumor", "tumour", "disease"}.isdisjoint(words_in(terms))
    spoken = [term for term in terms if term.cue not in SILENT][1:]
    return named, len(having(spoken, Cue.OR, Cue.SLASH)) < len(named) and not vague


def relaxed_measures(text: str) -> list[str]:
    """The measures whose limits a criterion relaxes, judged by the circumstances that it names."""
    rows = _circumstance_rows([Term(Cue.UNREAD, 0, len(text), text)])
    return [f"SATIR:{name}" for row in rows for name in spellings(row["relaxes"])]


@cache
def _circumstances() -> list[tuple[frozenset[str], frozenset[str], dict[str, str]]]:
    rows = table("pipelines/cues/limit-circumstances.tsv")
    return [(frozenset(spellings(row["any"])), frozenset(spellings(row["also"])), row) for row in rows]


def _circumstance_rows(terms: Terms) -> Iterator[dict[str, str]]:
    words = set(words_in(terms))
    return (row for some, also, row in _circumstances() if some & words and (not also or also & words))


def share_allowances(notes: Terms, concept: str, earlier: list[tuple[int, str]], done: list[Term]) -> None:
    """Give an allowance to the like limits before it: "AST up to 3 x ULN, ALT up to 3 x ULN (5 x ULN if ...)"."""
    allowances = [note for note in notes if note.value == Note.ALLOWANCE]
    for place, other in earlier if allowances else ():
        if {concept, other} <= _LIVER_ENZYMES and not any(
            n.value == Note.ALLOWANCE for n in done[place].inner
        ):
            done[place] = replace(done[place], inner=(*done[place].inner, *allowances))


def read_allowance(rest: Terms, concept: str) -> Found | None:
    """Read "or 5 x ULN with liver metastases", which may be a sentence of its own, or follow "if there are none"."""
    kin = next((group for group in (_LIVER_ENZYMES, _BILIRUBINS) if concept in group), frozenset({concept}))
    clause: list[Term] = []
    count = 0
    for term in rest:
        spoken = [each for each in clause if each.cue not in SILENT and each.cue not in (*SEPARATORS, *ENDS)]
        if term.cue is Cue.LIST or (
            term.cue in (Cue.PERIOD, Cue.STOP) and spoken and fitting(spoken, concept)
        ):
            break
        if term.cue is Cue.PERIOD and spoken:
            return None
        if (measure_of(term) or scale_of(term) or concept) not in kin:
            break
        if term.cue is Cue.NUMBER and fitting(clause, concept) and clause[-1].cue in SEPARATORS:
            break
        clause += term.inner if term.cue is Cue.ASIDE else [term]
        count += 1
    while count and rest[count - 1].cue in (*SEPARATORS, *ENDS, *SILENT):
        count, clause = count - 1, clause[:-1]
    numbers = fitting(clause, concept)
    if not numbers or any(term.value in (FEMALE, MALE) for term in clause):
        return None
    at = clause.index(numbers[0])
    # The words before the last break say when the usual limit holds: "if there are none, or".
    denial = next((i for i in range(at) if clause[i].cue is Cue.NOT), None)
    breaks = [i for i in range(denial or at, at) if clause[i].cue in (*SEPARATORS, *ENDS)]
    clause = clause[breaks[-1] :] if breaks and any(_circumstance_rows(clause[breaks[-1] :])) else clause
    if not any(_circumstance_rows(clause)) or (having(clause, Cue.NOT) and not breaks and denial is not None):
        return None
    return [as_note(Note.ALLOWANCE, clause, numbers[0])], count
