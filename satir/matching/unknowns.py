"""What is still open in a requirement, and what one answer could do about it."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from itertools import chain

from satir.logic.atoms import Waived
from satir.logic.evaluate import evaluate
from satir.logic.formulas import AtLeast, Formula, Not
from satir.logic.programs import Value, Variable, variable_of
from satir.resources import table


@dataclass(frozen=True, slots=True)
class Unknowns:
    live: list[tuple[Variable, bool]]  # Those that still matter, and whether being true helps.
    passing: list[Variable]  # Each could make the requirement hold, alone.
    failing: list[Variable]  # Each could make it fail.


def unknowns(
    formula: Formula, number: int, values: Mapping[Variable, Value], positive: bool = True
) -> Unknowns | bool:
    """Or, if nothing is open, whether the formula does the patient good."""
    if isinstance(formula, Not):
        return unknowns(formula.part, number, values, not positive)
    if isinstance(formula, Waived):
        return True
    if not isinstance(formula, AtLeast):
        variable = variable_of(formula, number)
        if variable in values and (holds := evaluate(formula, number, values)) is not None:
            return holds == positive
        return Unknowns([(variable, positive)], [variable], [variable])
    parts = [unknowns(part, number, values, positive) for part in formula.parts]
    undecided = [part for part in parts if isinstance(part, Unknowns)]
    needed = needed_of(formula, positive) - sum(part is True for part in parts)
    if not 0 < needed <= len(undecided):
        return needed <= 0
    if len(undecided) == 1:
        return undecided[0]
    return Unknowns(
        [each for part in undecided for each in part.live],
        _shared([part.passing for part in undecided], needed),
        _shared([part.failing for part in undecided], len(undecided) - needed + 1),
    )


def needed_of(formula: AtLeast, positive: bool) -> int:
    """How many of the parts must go the patient's way."""
    return formula.count if positive else len(formula.parts) - formula.count + 1


def _shared(groups: list[list[Variable]], times: int) -> list[Variable]:
    groups = [group for group in groups if group]
    if len(groups) < times:
        return []
    if times == 1:
        return [variable for group in groups for variable in group]
    counts = Counter(variable for group in groups for variable in set(group))
    return [variable for variable in dict.fromkeys(chain(*groups)) if counts[variable] >= times]


def says(cue: str, text: str) -> bool:
    """Whether a text has one of a cue's wordings in questions.tsv."""
    return _cues()[cue].search(text.lower()) is not None


@cache
def _cues() -> dict[str, re.Pattern[str]]:
    return {
        row["cue"]: re.compile(rf"\b(?:{row['wordings']})") for row in table("pipelines/cues/questions.tsv")
    }
