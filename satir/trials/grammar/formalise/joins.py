"""Combines the formulas of a list, deciding whether its "and", commas or bullets mean "all" or "any"."""

from collections.abc import Sequence
from itertools import pairwise

from satir.logic.atoms import FEMALE, MALE, Has, Relation, Waived, Within
from satir.logic.formulas import AtLeast, Formula, Not, all_of, any_of, implies, literals
from satir.terminology import Kind
from satir.trials.grammar.formula_queries import alternatives, is_age
from satir.trials.grammar.opaque import either_reading, is_formal
from satir.trials.grammar.parse.terms import Cue, having, spell
from satir.trials.grammar.parse.tree import Directive, Join, Joined, Negated, Node, terms_in
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS


def join(node: Joined, parts: Sequence[tuple[Node, Formula]], study: Study, demanded: bool) -> Formula:
    formulas = [formula for _, formula in parts]
    every, some = all_of(*formulas), any_of(*formulas)
    if len(parts) == 1:
        return every
    if node.join is Join.SENTENCES:
        return every if demanded else some
    if node.count == 1 and sum(bool(having(terms_in(part), Cue.GUARD)) for part, _ in parts) == len(parts):
        return every if demanded else some
    if node.join is Join.ANY and demanded and any(map(_for_whom, formulas)):
        return _by_age(formulas, spell(terms_in(node)))
    if node.join is Join.ANY:
        return every if demanded and _are_bounds(formulas) else some
    grouped = sum(bool(having(terms_in(part), Cue.AGE_GROUP)) for part, _ in parts) > 1
    if grouped or _are_rivals(formulas, study) or (not demanded and any(map(_is_in_future, node.parts))):
        return some
    ages = sum(is_age(formula) and bool(having(terms_in(part), Cue.NUMBER)) for part, formula in parts)
    if demanded and ages > 1 and not all(type(f) is Within for f in formulas):
        # A second age in one sentence is for some of the patients: "18 to 50 years, smokers up to 35".
        return either_reading(every, some, spell(terms_in(node)))
    if demanded and any(map(_is_age_group, node.parts)) and not all(map(is_formal, formulas)):
        return either_reading(every, some, spell(terms_in(node)))
    if node.join is Join.ALL:
        return every
    if demanded and _are_different_cancers(formulas, study):
        return some
    if demanded and (_are_cumulative(parts) or (node.join is Join.AND and _are_clauses(parts))):
        return every
    if not demanded and _are_listed(node, formulas, study):
        return some
    few = sum(bool(_positive_concepts(formula)) for formula in formulas) < 4  # More are a choice.
    likely = (
        False if demanded and node.join is Join.AND and few and not _are_studied(formulas, study) else None
    )
    apart = node.join is Join.COMMA and all(map(is_formal, formulas[1:]))
    if not demanded and (apart or _share_a_limit(formulas) or _are_comorbidities(formulas, study)):
        likely = True
    return either_reading(every, some, f"which of: {spell(terms_in(node))}", likely)


def _are_different_cancers(formulas: Sequence[Formula], study: Study) -> bool:
    """Whether most parts name a cancer of their own. No trial asks for two at once."""
    ancestors = study.terminology.ancestors
    cancer, spread = study.named("neoplasm"), study.named("metastasis")
    named = [
        {c for c in _positive_concepts(formula) if cancer in ancestors(c) and spread not in ancestors(c)}
        for formula in formulas
    ]
    others = any(is_formal(formula) and not own for formula, own in zip(formulas, named, strict=True))
    apart = sum(
        all(a not in ancestors(b) and b not in ancestors(a) for a in first for b in second)
        for first, second in pairwise(filter(None, named))
    )
    return not others and apart > 0 and 2 * (apart + 1) > len(formulas)


def _share_a_limit(formulas: Sequence[Formula]) -> bool:
    """Whether it is like "ALT and AST above 3 times normal", which seldom waits for both."""
    limits = [formula.interval for formula in formulas if type(formula) is Within]
    return len(limits) == len(formulas) and len(set(limits)) == 1


def _are_comorbidities(formulas: Sequence[Formula], study: Study) -> bool:
    """Whether it is like "asthma and gout", which seldom waits for both."""
    named = [_positive_concepts(formula) for formula in formulas]
    return all(named) and all(
        study.terminology.kind(concept) is Kind.CONDITION and not study.is_about(concept)
        for concepts in named
        for concept in concepts
    )


def _are_studied(formulas: Sequence[Formula], study: Study) -> bool:
    """Whether several name a disease under study, so that each may be enough."""
    return sum(any(map(study.is_about, _positive_concepts(formula))) for formula in formulas) > 1


def _for_whom(formula: Formula) -> Formula | None:
    """The ages to which a limit is confined, as in "Lansky 50 or more for patients under 16"."""
    ways = (
        way for way in alternatives(formula) if way is not formula
    )  # A bare "not under 18" confines nothing.
    return next((way.part for way in ways if type(way) is Not and is_age(way.part)), None)


def _by_age(formulas: Sequence[Formula], words: str) -> Formula:
    """Combine alternatives for different ages, so that only those for the patient's age can be met."""
    ages = [_for_whom(formula) for formula in formulas]
    met = [
        formula
        if age is None
        else all_of(age, any_of(*(way for way in alternatives(formula) if way != Not(age))))
        for age, formula in zip(ages, formulas, strict=True)
    ]
    if None in ages:
        return either_reading(any_of(*met), any_of(*formulas), words)
    return implies(any_of(*filter(None, ages)), any_of(*met))


def _are_bounds(formulas: Sequence[Formula]) -> bool:
    """Whether "or" stands between the two ends of one range, where it would admit everyone."""
    limits = [formula for formula in formulas if type(formula) is Within]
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
    needed = [atom for formula in formulas for atom in _necessary(formula)]
    limits = sorted((atom for atom in needed if type(atom) is Within), key=lambda atom: atom.measure.concept)
    concepts = [atom.concept for atom in needed if type(atom) is Has]
    return (
        any(a.measure == b.measure and not a.interval.overlaps(b.interval) for a, b in pairwise(limits))
        or {FEMALE, MALE} <= set(concepts)
        or any(not holds and atom in needed for formula in formulas for atom, holds in literals(formula))
        or any(study.terminology.disjoint(a, b) for a, b in pairwise(concepts))
    )


def _necessary(formula: Formula) -> Sequence[Formula]:
    return formula.parts if type(formula) is AtLeast and formula.count == len(formula.parts) else [formula]


def _positive_concepts(formula: Formula) -> set[str]:
    atoms = (atom for atom, holds in literals(formula) if holds and type(atom) is Has)
    return {atom.concept for atom in atoms if atom.relation != "biomarker"} - {FEMALE, MALE}


def _are_cumulative(parts: Sequence[tuple[Node, Formula]]) -> bool:
    """Whether all the demands must hold: yes, unless several could each be the qualifying condition."""
    naming = [
        formula
        for node, formula in parts
        if type(node) not in (Directive, Negated) and (_positive_concepts(formula) or not is_formal(formula))
        if type(formula) not in (Waived, Not) and type(alternatives(formula)[0]) is not Within
    ]
    limited = any(type(atom) is Within for _, formula in parts for atom, _ in literals(formula))
    unread = sum(not is_formal(formula) for formula in naming)
    return len(naming) < 2 or (limited and len(naming) - unread < 2 and unread < len(parts) / 2)


def _are_clauses(parts: Sequence[tuple[Node, Formula]]) -> bool:
    """Whether each part after "and" says something more of the same patient: a verb, or a drug that they had."""
    # Drugs that are being taken may instead be listed as a choice: "patients on warfarin and apixaban".
    drugs = (
        {Relation.TAKEN} if Relation.TAKING in _relations(parts[0][1]) else {Relation.TAKEN, Relation.TAKING}
    )
    return all(_has_a_verb(node) or set() < _relations(formula) <= drugs for node, formula in parts[1:])


def _relations(formula: Formula) -> set[Relation]:
    return {atom.relation for atom, _ in literals(formula) if type(atom) is Has}


def _has_a_verb(node: Node) -> bool:
    own = [term for term in terms_in(node) if not term.copied and term.cue is not Cue.FILLER]
    return any(
        term.cue in (Cue.VERB, Cue.INTENT) or term.text.lower().partition(" ")[0] in WORDS["further_demand"]
        for term in own[:1]
    )


def _are_listed(node: Joined, formulas: Sequence[Formula], study: Study) -> bool:
    """Whether each part is a bar by itself. Two parts joined by "and" may instead be one bar."""
    if node.join is Join.BULLETS or (node.listed and node.join is Join.COMMA and len(formulas) > 2):
        return True
    states = {study.named(name) for name in ("pregnancy", "breastfeeding")}
    named = [_positive_concepts(formula) for formula in formulas]
    if any(concepts and concepts <= states for concepts in named) and (all(named) or node.join is Join.COMMA):
        return True
    limits = {formula.measure for formula in formulas if type(formula) is Within}
    if node.join is Join.COMMA and len(limits) > 2:
        return True
    return sum(map(bool, named)) >= (2 if node.join is Join.COMMA else 3)


def _is_in_future(node: Node) -> bool:
    """Whether it is the second half of "in the last month and during the study"."""
    return any(term.cue is Cue.FUTURE and not term.copied for term in terms_in(node))


def _is_age_group(node: Node) -> bool:
    terms = terms_in(node)
    return bool(having(terms, Cue.AGE_GROUP)) and not having(terms, Cue.NUMBER)
