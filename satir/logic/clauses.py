"""The gate: clauses that a formula implies, and that SQL can decide.

Every arm says that a variable lies in a closed range, with false as 0 and true as 1. A clause with an arm that
proof could never refute is dropped whole, and so is a part whose clauses would pass the budget. Dropping only
weakens the gate, so whatever it refutes, the formula refutes.
"""

from itertools import combinations, product
from math import comb, inf, nextafter, prod

from msgspec import Struct

from satir.logic.atoms import Has, Measure, Within
from satir.logic.formulas import AtLeast, Formula, Not
from satir.logic.programs import Value

BUDGET = 64


class Arm(Struct, frozen=True):
    variable: Has | Measure
    low: float
    high: float


Clause = tuple[Arm, ...]


def as_range(value: Value) -> tuple[float, float]:
    return (float(value), float(value)) if isinstance(value, bool) else (value.first, value.last)


def project(formula: Formula, positive: bool = True) -> list[Clause]:
    if type(formula) is Not:
        return project(formula.part, not positive)
    if type(formula) is AtLeast:
        count = formula.count if positive else len(formula.parts) - formula.count + 1
        return _at_least(count, [project(part, positive) for part in formula.parts])
    if type(formula) is Has and not formula.approximate:
        return [(Arm(formula, *as_range(positive)),)]
    if type(formula) is Within and not formula.interval.empty:
        low, high = as_range(formula.interval)
        if positive:
            return [(Arm(formula.measure, low, high),)]
        below = [Arm(formula.measure, -inf, nextafter(low, -inf))] if low > -inf else []
        above = [Arm(formula.measure, nextafter(high, inf), inf)] if high < inf else []
        return [(*below, *above)] if below or above else []
    return []


def _at_least(count: int, parts: list[list[Clause]]) -> list[Clause]:
    # A part without clauses may always hold. Of the others, any `width` must include one that does.
    decidable = [part for part in parts if part]
    count -= len(parts) - len(decidable)
    width = len(decidable) - count + 1
    if count <= 0 or width <= 0:
        return []
    if width == 1:
        return [clause for part in decidable for clause in part]
    if comb(len(decidable), width) > BUDGET:
        return []
    groups = list(combinations(decidable, width))
    if sum(prod(map(len, group)) for group in groups) > BUDGET:
        return []
    return [
        tuple(dict.fromkeys(arm for clause in chosen for arm in clause))
        for group in groups
        for chosen in product(*group)
    ]
