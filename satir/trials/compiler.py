"""Turns a trial's reading into SMT-LIB programs, one for each cohort.

Every program is satisfiable, also under what the terminology says of its atoms: criteria that contradict each
other are made opaque, and rule out no one. The compiler trusts the reader for what the formulas mean.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import StrEnum
from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from satir.language import implied_qualifiers
from satir.logic import programs
from satir.logic.atoms import AGE, FEMALE, MALE, Has, Measure, Opaque, Relation, Waived, Within
from satir.logic.formulas import literals, negate
from satir.logic.intervals import DAYS, Interval
from satir.logic.programs import Variable
from satir.logic.relations import implied
from satir.logic.solver import Outcome, RejectedError, solver
from satir.terminology import Terminology
from satir.trials.reading import Cohort, Reading, Requirement, Role, Side
from satir.trials.trial import AgeLimit, Trial

REGISTRY = "registry"
HEALTHY = Has(Relation.FINDING, "SATIR:healthy_volunteer")
CONTRADICTED = "It contradicts the trial's other criteria as they were read, so it is left open."
_REJECTED = "The solver could not check its reading, so it is left open."
_GESTATIONAL = "Trials of newborns often put weeks of gestation in this field, so it is left open."
_OF_GESTATION = re.compile(r"gestation|post-?menstrual|pre-?term|premature", re.IGNORECASE)
_MISSING = Requirement(
    "The record has no eligibility criteria",
    Side.INCLUSION,
    Opaque("criteria missing from the record"),
    remark="Ask the study team for them.",
)


class Program(Struct, frozen=True):
    """A cohort, and its requirements as SMT-LIB."""

    cohort: Cohort
    smt: str


class Formality(StrEnum):
    FORMAL = "formal"
    PARTLY_OPAQUE = "partly_opaque"
    OPAQUE = "opaque"
    WAIVED = "waived"


def compile_reading(trial: Trial, reading: Reading, terminology: Terminology) -> tuple[Program, ...]:
    fields = tuple(_registry_requirements(trial))
    compiled = []
    for cohort in reading.cohorts:
        requirements = _settle([*fields, *(cohort.requirements or [_MISSING])], terminology)
        smt = programs.write_program(requirement.formula for requirement in requirements)
        compiled.append(
            with_role_requirement(Program(replace(cohort, requirements=tuple(requirements)), smt))
        )
    return tuple(compiled)


def with_role_requirement(program: Program) -> Program:
    """A cohort of controls requires a healthy volunteer, unless its criteria already do or ask for a disease."""
    cohort = program.cohort
    if cohort.role is not Role.CONTROLS or any(
        each.stated or any(atom == HEALTHY for atom, _ in literals(each.formula))
        for each in cohort.requirements
    ):
        return program
    requirements = (
        *cohort.requirements,
        Requirement("Healthy volunteer", Side.INCLUSION, HEALTHY, reader=REGISTRY),
    )
    smt = programs.write_program(requirement.formula for requirement in requirements)
    return Program(replace(cohort, requirements=requirements), smt)


def formality(requirement: Requirement) -> Formality:
    kinds = {type(atom) for atom, _ in literals(requirement.formula)}
    if Opaque in kinds:
        return Formality.PARTLY_OPAQUE if kinds & {Has, Within} else Formality.OPAQUE
    return Formality.WAIVED if kinds == {Waived} else Formality.FORMAL


def tally(compiled: Sequence[Program]) -> Counter[str]:
    """Count a trial's written requirements by formality and by reader. One that cohorts share counts once."""
    written = {
        (requirement.text, requirement.side): requirement
        for program in compiled
        for requirement in program.cohort.requirements
        if requirement.reader != REGISTRY
    }
    counts: Counter[str] = Counter(formality(requirement).value for requirement in written.values())
    counts.update(f"read_by_{requirement.reader}" for requirement in written.values())
    counts.update("contradictory" for requirement in written.values() if requirement.remark == CONTRADICTED)
    counts.update("without_criteria" for requirement in written.values() if requirement == _MISSING)
    return counts


def _registry_requirements(trial: Trial) -> Iterator[Requirement]:
    def years(amount: float, limit: AgeLimit) -> float:
        return amount * DAYS[limit.unit] / DAYS["year"]

    def spelled(limit: AgeLimit) -> str:
        return f"{limit.amount:g} {limit.unit}{'' if limit.amount == 1 else 's'}"

    if (least := trial.minimum_age) and least.amount:
        text = f"Age at least {spelled(least)}"
        if least.unit == "week" and 20 <= least.amount <= 44 and _OF_GESTATION.search(trial.criteria):
            yield Requirement(text, Side.INCLUSION, Opaque(text), reader=REGISTRY, remark=_GESTATIONAL)
        else:
            formula = Within(Measure(AGE), Interval(low=years(least.amount, least)))
            yield Requirement(text, Side.INCLUSION, formula, reader=REGISTRY)
    if most := trial.maximum_age:
        formula = Within(Measure(AGE), Interval(high=years(int(most.amount) + 1, most), high_open=True))
        yield Requirement(f"Age at most {spelled(most)}", Side.INCLUSION, formula, reader=REGISTRY)
    if trial.sex:
        sex = Has(Relation.FINDING, FEMALE if trial.sex == "FEMALE" else MALE)
        yield Requirement(f"Sex: {trial.sex.lower()}", Side.INCLUSION, sex, reader=REGISTRY)


def _settle(requirements: list[Requirement], terminology: Terminology) -> list[Requirement]:
    while failure := _grow(requirements, terminology):
        numbers, remark = failure
        written = [number for number in numbers if requirements[number].reader != REGISTRY]
        for number in written or numbers:
            old = requirements[number]
            formula = Opaque(old.text) if old.side is Side.INCLUSION else negate(Opaque(old.text))
            requirements[number] = Requirement(old.text, old.side, formula, reader=old.reader, remark=remark)
    return requirements


def _grow(requirements: Sequence[Requirement], terminology: Terminology) -> tuple[list[int], str] | None:
    """If they cannot all hold, add one at a time. At the first that cannot stay, give those to blame, and why."""
    z3, scripts = solver(), list(_scripts(requirements, terminology))
    with suppress(RejectedError):
        if z3.check("".join(scripts)) is Outcome.SAT:
            return None
    with z3.growing():
        for number, (requirement, script) in enumerate(zip(requirements, scripts, strict=True)):
            try:
                outcome = z3.keep(script)
            except RejectedError:
                outcome = Outcome.UNKNOWN
            if outcome is Outcome.UNSAT:
                core = z3.core(script)
                return [at for at in range(number) if programs.label(at) in core] + [number], CONTRADICTED
            if outcome is Outcome.UNKNOWN and formality(requirement) is not Formality.OPAQUE:
                return [number], _REJECTED
    return None


def _scripts(requirements: Sequence[Requirement], terminology: Terminology) -> Iterator[str]:
    """Each requirement's definition and assertion, with what the terminology says of its atoms and earlier ones."""
    names: dict[Variable, str] = {}
    seen: dict[bool, list[Has]] = {True: [], False: []}
    for number, requirement in enumerate(requirements):
        script = programs.definition(requirement.formula, number, names)
        for atom, positive in literals(requirement.formula):
            if type(atom) is Has and not atom.approximate and atom not in seen[positive]:
                script += "".join(_axioms(atom, positive, seen, names, terminology))
                seen[positive].append(atom)
        yield script + programs.named(programs.label(number), programs.holds(number))


def _axioms(
    atom: Has, positive: bool, seen: dict[bool, list[Has]], names: programs.Names, terminology: Terminology
) -> Iterator[str]:
    """What links a new atom to earlier ones, in the directions that could make a program unsatisfiable."""
    for wanted, refused in product([atom], seen[False]) if positive else product(seen[True], [atom]):
        if _entails(wanted, refused, terminology):
            yield f"(assert (=> {names[wanted]} {names[refused]}))"
    for other in seen[True] if positive else ():
        if atom.window == other.window and terminology.disjoint(atom.concept, other.concept):
            yield f"(assert (not (and {names[atom]} {names[other]})))"


def falls_under(narrow: Has, broad: Has, terminology: Terminology) -> bool:
    """Whether one atom implies another, leaving aside the concepts that either spares."""
    return (
        broad.concept in terminology.ancestors(narrow.concept)
        and broad.relation in implied(narrow.relation)
        and broad.window.contains(narrow.window)
        and implied_qualifiers(narrow.qualifiers).issuperset(broad.qualifiers)
    )


def _entails(narrow: Has, broad: Has, terminology: Terminology) -> bool:
    above = terminology.ancestors(narrow.concept)
    return (
        broad.concept in above
        and falls_under(narrow, broad, terminology)
        and not any(
            spared in above or narrow.concept in terminology.ancestors(spared) for spared in broad.besides
        )
    )
