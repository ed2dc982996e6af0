"""What "and", a comma or a list of bullets means between formulas. Writers use each for both "all" and "any"."""

from collections.abc import Sequence

from satir.logic.atoms import FEMALE, MALE, Has, Measure, Waived, Within
from satir.logic.formulas import Formula, Not, all_of, any_of, literals
from satir.trials.grammar.doubt import between, is_formal
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import Cue, having, spell
from satir.trials.grammar.tree import Framed, Join, Joined, Negated, Node, terms_in


def join(node: Joined, parts: Sequence[tuple[Node, Formula]], study: Study, demanded: bool) -> Formula:
    formulas = [formula for _, formula in parts]
    every, some = all_of(*formulas), any_of(*formulas)
    if len(parts) == 1:
        return every
    if node.count == 1 and sum(bool(having(terms_in(part), Cue.GUARD)) for part, _ in parts) == len(parts):
        return every if demanded else some
    if node.join is Join.ANY:
        return every if demanded and _are_bounds(formulas) else some
    if _are_rivals(formulas, study):
        return some
    if node.join is Join.ALL:
        return every
    if demanded and _are_cumulative(parts):
        return every
    if not demanded and _are_listed(node, formulas, study):
        return some
    return between(every, some, f"which of: {spell(terms_in(node))}")


def _are_bounds(formulas: Sequence[Formula]) -> bool:
    """Whether "or" stands between the two ends of one range, where it would admit everyone."""
    limits = [formula for formula in formulas if isinstance(formula, Within)]
    if len(limits) != 2 or len(formulas) != 2 or limits[0].measure != limits[1].measure:
        return False
    first, second = limits[0].interval, limits[1].interval
    return (
        first.overlaps(second)
        and not first.contains(second)
        and not second.contains(first)
        and (first.hull(second).low == -first.hull(second).high)
    )


def _are_rivals(formulas: Sequence[Formula], study: Study) -> bool:
    """Whether no patient could meet two of them: "BMI < 30 and >= 40", "children and adults"."""
    limits: dict[Measure, list[Within]] = {}
    concepts: list[str] = []
    for formula in formulas:
        for atom, holds in literals(formula):
            if holds and isinstance(atom, Within):
                limits.setdefault(atom.measure, []).append(atom)
            elif holds and isinstance(atom, Has):
                concepts.append(atom.concept)
    apart = any(
        not a.interval.overlaps(b.interval)
        for own in limits.values()
        for a, b in zip(own, own[1:], strict=False)
    )
    pairs = zip(concepts, concepts[1:], strict=False)
    return apart or {FEMALE, MALE} <= set(concepts) or any(study.terminology.disjoint(a, b) for a, b in pairs)


def _positive_concepts(formula: Formula) -> set[str]:
    atoms = (atom for atom, holds in literals(formula) if holds and isinstance(atom, Has))
    return {atom.concept for atom in atoms if atom.relation != "biomarker"} - {FEMALE, MALE}


def _are_cumulative(parts: Sequence[tuple[Node, Formula]]) -> bool:
    """Demands add up, unless several of them could each be the condition that lets a patient in."""
    naming = [
        formula
        for node, formula in parts
        if not isinstance(node, Framed | Negated) and (_positive_concepts(formula) or not is_formal(formula))
        if not isinstance(formula, Waived | Not)
    ]
    limited = any(isinstance(atom, Within) for _, formula in parts for atom, _ in literals(formula))
    unread = sum(not is_formal(formula) for formula in naming)
    return len(naming) < 2 or (limited and len(naming) - unread < 2 and unread < len(parts) / 2)


def _are_listed(node: Joined, formulas: Sequence[Formula], study: Study) -> bool:
    """Bars stand each by itself in a list, but two that "and" joins may be one bar."""
    if node.join is Join.BULLETS or (node.listed and node.join is Join.COMMA and len(formulas) > 2):
        return True
    states = {study.terminology.named(name) for name in ("pregnancy", "breastfeeding")}
    named = [_positive_concepts(formula) for formula in formulas]
    if any(concepts and concepts <= states for concepts in named) and all(named):
        return True
    return sum(map(bool, named)) >= (2 if node.join is Join.COMMA else 3)
