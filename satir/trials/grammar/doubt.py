"""Formulas for what was not read for certain."""

from satir.logic.atoms import Opaque, Waived
from satir.logic.formulas import Formula, all_of, any_of, literals


def between(strict: Formula, loose: Formula, words: str) -> Formula:
    """One of two readings, of which the first implies the second: settled only where they agree."""
    return strict if strict == loose else any_of(strict, all_of(loose, Opaque(words)))


def softened(formula: Formula, words: str, demanded: bool) -> Formula:
    """The formula, with unread words as the patient's way out of it."""
    return any_of(formula, Opaque(words)) if demanded else all_of(formula, Opaque(words))


def is_formal(formula: Formula) -> bool:
    """Whether any fact could bear on it."""
    return any(not isinstance(atom, Opaque | Waived) for atom, _ in literals(formula))
