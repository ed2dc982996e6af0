"""Builds formulas in which opaque atoms stand for unread or ambiguous words, so that those prove nothing."""

from satir.logic.atoms import Opaque, Waived
from satir.logic.formulas import AtLeast, Formula, Not, all_of, any_of, at_least, negate


def either_reading(strict: Formula, loose: Formula, words: str, presumed: bool | None = None) -> Formula:
    """A formula that is true if the strict reading is, false if the loose one is, and otherwise open.

    `presumed` is true if the loose reading is the likelier, and false if the strict one is.
    """
    if strict == loose:
        return strict
    doubt = Opaque(words, presumed)
    if not can_settle(strict, True) and (presumed is not False or not can_settle(strict, False)):
        return all_of(loose, Opaque(words, presumed or None))
    return any_of(strict, all_of(loose, doubt) if can_settle(loose, False) else doubt)


def can_settle(formula: Formula, value: bool) -> bool:
    """Whether facts could give the formula this value, whatever its opaque atoms are."""
    if type(formula) is Not:
        return can_settle(formula.part, not value)
    if type(formula) is AtLeast:
        settled = sum(can_settle(part, value) for part in formula.parts)
        return settled >= (formula.count if value else len(formula.parts) - formula.count + 1)
    return type(formula) is not Opaque


def merge_opaque(formula: Formula) -> Formula:
    """Merge the opaque parts of each conjunction or disjunction, so that people are asked one question."""
    if type(formula) is Not:
        return negate(merge_opaque(formula.part))
    if type(formula) is not AtLeast:
        return formula
    if any(type(part) in (AtLeast, Not) for part in formula.parts):
        formula = at_least(formula.count, map(merge_opaque, formula.parts))
    if type(formula) is not AtLeast or 1 < formula.count < len(formula.parts):
        return formula
    unread = [part for part in formula.parts if type(part) is Opaque]
    texts = [part.text for part in unread]
    presumed = {part.presumed for part in unread}
    if len(texts) < 2:
        return formula
    join, word = (any_of, " or ") if formula.count == 1 else (all_of, "; ")
    if len(texts) < 10:
        texts = [text for text in texts if not any(text != other and text in other for other in texts)]
    return join(
        *(part for part in formula.parts if type(part) is not Opaque),
        Opaque(word.join(texts), presumed.pop() if len(presumed) == 1 else None),
    )


def with_way_out(formula: Formula, words: str, demanded: bool) -> Formula:
    """Add the words as an opaque atom, so that the formula alone cannot count against the patient."""
    return any_of(formula, Opaque(words)) if demanded else all_of(formula, Opaque(words))


def is_formal(formula: Formula) -> bool:
    """Whether the formula has an atom that is neither opaque nor waived."""
    if type(formula) is AtLeast:
        return any(map(is_formal, formula.parts))
    return is_formal(formula.part) if type(formula) is Not else type(formula) not in (Opaque, Waived)
