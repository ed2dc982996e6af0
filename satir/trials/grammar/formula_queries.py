"""Tells what kinds of atom a formula holds: ages, limits, concepts or opaque text."""

from satir.logic.atoms import AGE, FEMALE, MALE, Has, Opaque, Relation, Within
from satir.logic.formulas import AtLeast, Formula, literals

SEXES = (FEMALE, MALE)


def is_numeric(formula: Formula) -> bool:
    atoms = [atom for atom, _ in literals(formula)]
    return any(type(atom) is Within for atom in atoms) and not concepts(formula)


def alternatives(formula: Formula) -> tuple[Formula, ...]:
    """The parts of a disjunction, or else the formula alone."""
    return formula.parts if type(formula) is AtLeast and formula.count == 1 else (formula,)


def is_age(formula: Formula) -> bool:
    return any(type(atom) is Within and atom.measure.concept == AGE for atom, _ in literals(formula))


def concepts(formula: Formula) -> list[str]:
    atoms = (atom for atom, _ in literals(formula) if type(atom) is Has)
    return [
        a.concept for a in atoms if a.concept not in (FEMALE, MALE) and a.relation is not Relation.BIOMARKER
    ]


def has_opaque(formula: Formula) -> bool:
    return any(type(atom) is Opaque for atom, _ in literals(formula))
