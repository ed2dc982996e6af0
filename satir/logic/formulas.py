"""Formulas over atoms. Build them with the lower-case functions, which flatten and fold constants."""

from collections.abc import Callable, Iterable
from typing import final

from satir.logic.atoms import Atom, Has, Opaque, Waived, Within
from satir.logic.nodes import Tagged


@final
class Not(Tagged, frozen=True, tag="not"):
    part: "Formula"


@final
class AtLeast(Tagged, frozen=True, tag="at_least"):
    """At least `count` of the parts hold: one is a disjunction, and all of them a conjunction."""

    count: int
    parts: tuple["Formula", ...]


Formula = Has | Within | Opaque | Waived | Not | AtLeast

TRUE = AtLeast(0, ())
FALSE = AtLeast(1, ())


def at_least(count: int, parts: Iterable[Formula]) -> Formula:
    given = list(parts)
    if count == len(given) == 1:
        return given[0]
    kept = [part for part in given if type(part) is not AtLeast or part.parts]
    count -= given.count(TRUE) if len(kept) < len(given) else 0
    if count <= 0:
        return TRUE
    if count > len(kept):
        return FALSE
    if count not in (1, len(kept)):
        return AtLeast(count, tuple(kept))
    conjunction = count == len(kept)
    flat: dict[Formula, None] = {}
    for part in kept:
        alike = type(part) is AtLeast and part.count == (len(part.parts) if conjunction else 1)
        flat.update(dict.fromkeys(part.parts if type(part) is AtLeast and alike else [part]))
    return next(iter(flat)) if len(flat) == 1 else AtLeast(len(flat) if conjunction else 1, tuple(flat))


def all_of(*parts: Formula) -> Formula:
    return at_least(len(parts), parts)


def any_of(*parts: Formula) -> Formula:
    return at_least(1, parts)


def negate(formula: Formula) -> Formula:
    if type(formula) is Not:
        return formula.part
    if formula in (TRUE, FALSE):
        return FALSE if formula == TRUE else TRUE
    return Not(formula)


def implies(condition: Formula, consequence: Formula) -> Formula:
    return any_of(negate(condition), consequence)


def literals(formula: Formula, positive: bool = True) -> list[tuple[Atom, bool]]:
    """Every occurrence of an atom, and whether its being true helps the formula to hold."""
    if type(formula) is Not:
        return literals(formula.part, not positive)
    if type(formula) is AtLeast:
        found = []
        for part in formula.parts:
            found += literals(part, positive)
        return found
    return [(formula, positive)]


def rewrite(formula: Formula, change: Callable[[Atom, bool], Formula], positive: bool = True) -> Formula:
    """Replace each atom by what `change` makes of it and its polarity."""
    if type(formula) is Not:
        return negate(rewrite(formula.part, change, not positive))
    if type(formula) is AtLeast:
        return at_least(formula.count, (rewrite(part, change, positive) for part in formula.parts))
    return change(formula, positive)


def waive(formula: Formula) -> Formula:
    """Give each waived atom its favourable value."""
    return rewrite(
        formula, lambda atom, positive: (TRUE if positive else FALSE) if type(atom) is Waived else atom
    )
