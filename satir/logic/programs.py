"""Requirements as plain SMT-LIB.

Requirement i is defined as `r<i>` and asserted under the name `requirement<i>`. Variables are `v0`, `v1`, ...
in order of first appearance, so the formulas alone say what each one means. No text from a trial or a note
enters a program, and the same few names serve every program, which keeps Z3's symbol table flat.
"""

from collections.abc import Iterable, Mapping
from decimal import Decimal
from itertools import chain
from math import isfinite
from typing import final

from satir.logic.atoms import Has, Measure, Opaque, Waived, Within
from satir.logic.formulas import AtLeast, Formula, Not, literals
from satir.logic.intervals import Interval
from satir.logic.nodes import Node


@final
class Unread(Node, frozen=True):
    """The variable of an opaque atom, which belongs to one requirement."""

    requirement: int
    text: str
    presumed: bool | None = None


Variable = Has | Measure | Unread
Value = bool | Interval
Names = Mapping[Variable, str]

_ASSERTION = "(assert "


def variable_of(atom: Has | Within | Opaque, requirement: int) -> Variable:
    if type(atom) is Within:
        return atom.measure
    return Unread(requirement, atom.text, atom.presumed) if type(atom) is Opaque else atom


def uses(formula: Formula, requirement: int) -> list[tuple[Variable, bool]]:
    """A requirement's variables at every occurrence, and whether being true helps there."""
    return [
        (variable_of(atom, requirement), positive)
        for atom, positive in literals(formula)
        if type(atom) is not Waived
    ]


def name_variables(formulas: Iterable[Formula]) -> dict[Variable, str]:
    return name_uses(uses(formula, number) for number, formula in enumerate(formulas))


def name_uses(used: Iterable[list[tuple[Variable, bool]]]) -> dict[Variable, str]:
    variables = dict(chain.from_iterable(used))
    return {variable: f"v{number}" for number, variable in enumerate(variables)}


def definition(formula: Formula, requirement: int, names: dict[Variable, str]) -> str:
    """Define one more requirement, declaring its new variables and adding them to `names`."""
    declarations = ""
    for variable, _ in uses(formula, requirement):
        if variable not in names:
            name = names[variable] = f"v{len(names)}"
            declarations += f"(declare-const {name} {'Real' if type(variable) is Measure else 'Bool'})\n"
    return f"{declarations}(define-fun {holds(requirement)} () Bool {term(formula, requirement, names)})\n"


def holds(requirement: int) -> str:
    """The term that is true when a requirement is met."""
    return f"r{requirement}"


def label(requirement: int) -> str:
    """The name of a requirement's assertion, as an unsat core gives it."""
    return f"requirement{requirement}"


def named(name: str, claim: str) -> str:
    return f"{_ASSERTION}(! {claim} :named {name}))\n"


def write_program(formulas: Iterable[Formula]) -> str:
    names: dict[Variable, str] = {}
    defined = [definition(formula, number, names) for number, formula in enumerate(formulas)]
    return "".join(defined + [named(label(number), holds(number)) for number in range(len(defined))])


def definitions(program: str) -> str:
    """A program without its assertions, for asking about single requirements."""
    return program.partition(_ASSERTION)[0]


def term(formula: Formula, requirement: int, names: Names, positive: bool = True) -> str:
    if type(formula) is Not:
        return f"(not {term(formula.part, requirement, names, not positive)})"
    if type(formula) is AtLeast:
        return _at_least(formula.count, [term(part, requirement, names, positive) for part in formula.parts])
    if type(formula) is Waived:
        return "true" if positive else "false"
    name = names[variable_of(formula, requirement)]
    return equals(name, formula.interval) if type(formula) is Within else name


def conjunction(terms: list[str]) -> str:
    return _at_least(len(terms), terms)


def equals(name: str, value: Value) -> str:
    """The term that says a variable has a truth value, or lies in an interval."""
    if isinstance(value, bool):
        return name if value else f"(not {name})"
    if value.empty:
        return "false"
    bounds = []
    if isfinite(value.low):
        bounds.append(f"({'>' if value.low_open else '>='} {name} {_number(value.low)})")
    if isfinite(value.high):
        bounds.append(f"({'<' if value.high_open else '<='} {name} {_number(value.high)})")
    return conjunction(bounds)


def _at_least(count: int, terms: list[str]) -> str:
    if not 0 < count <= len(terms):
        return "true" if count <= 0 else "false"
    if len(terms) == 1:
        return terms[0]
    if count in (1, len(terms)):
        return f"({'or' if count == 1 else 'and'} {' '.join(terms)})"
    return f"(>= (+ {' '.join(f'(ite {part} 1 0)' for part in terms)}) {count})"


def _number(number: float) -> str:
    # SMT-LIB has neither exponents nor negative literals.
    digits = format(Decimal(repr(abs(number))), "f")
    digits = digits if "." in digits else f"{digits}.0"
    return f"(- {digits})" if number < 0 else digits
