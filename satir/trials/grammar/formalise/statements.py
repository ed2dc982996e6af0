"""Turns statements into criteria, each with a formula. One that no fact could bear on is opaque or waived."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from satir.logic.atoms import Has, Opaque, Relation, Waived, Within
from satir.logic.formulas import TRUE, AtLeast, Formula, Not, all_of, any_of, literals, waive
from satir.terminology import Kind
from satir.trials.grammar.criterion import Criterion
from satir.trials.grammar.formalise.formaliser import Formaliser
from satir.trials.grammar.formalise.history import misplaced_bar
from satir.trials.grammar.formula_queries import SEXES
from satir.trials.grammar.layout.items import Item
from satir.trials.grammar.opaque import is_formal, merge_opaque
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.formality_words import words_of
from satir.trials.grammar.parse.statements import Statement
from satir.trials.grammar.parse.terms import Cue, having
from satir.trials.grammar.parse.tree import (
    Attached,
    Directive,
    Joined,
    Negated,
    Node,
    phrases,
    relaxes,
    terms_in,
)
from satir.trials.grammar.study import Study, TrialContext
from satir.trials.grammar.word_classes import WORDS
from satir.trials.grammar.wording import read_wording
from satir.trials.reading import Requirement, Side

# No trial wants its patients to have these, so on either side the line most likely bars them.
_SURELY_A_BAR = re.compile(
    r"(?i)no (?:other )?(?:concurrent|concomitant|known|uncontrolled|active|serious|severe)"
)
_LACKS = re.compile(r"(?i)no (?:measurable|evaluable|diagnosis|confirm|document|available|test)")


def formalise_statements(statements: Sequence[Statement], context: TrialContext) -> list[Criterion]:
    """Give each statement its formula, as if it were the trial's only criterion."""
    return [_criterion(statement, context.study) for statement in statements]


def _criterion(statement: Statement, study: Study) -> Criterion:
    text, item, tree = statement.text, statement.item, statement.tree
    if item.side is Side.EXCLUSION and _names_another_disease(tree):
        study = replace(study, other_named=True)
    requirement = Requirement(text, item.side, _formula(tree, item, text, study))
    wording = read_wording(requirement, item, study)
    return Criterion(requirement, item, wording, terms_in(tree), tuple(_permitted(tree, study)))


def _names_another_disease(tree: Node) -> bool:
    return any(
        having(phrase.terms, Cue.OTHER) and any(kind_of(term) is Kind.CONDITION for term in phrase.terms)
        for phrase in phrases(tree)
    )


def _formula(node: Node, item: Item, text: str, study: Study) -> Formula:
    inclusion = item.side is Side.INCLUSION
    formula = Formaliser(study).requirement(node, inclusion)
    if formula is None:
        both_sexes = inclusion and WORDS["women"] & set(words_of(text)) and WORDS["men"] & set(words_of(text))
        return any_of(*(Has(Relation.FINDING, sex) for sex in SEXES)) if both_sexes else Waived(text)
    if not inclusion and _may_be_a_demand(node, formula, study):
        return _misplaced(node, text, study)
    if inclusion:
        formula = _less_childbearing(formula, study)
    if is_formal(formula):
        return merge_opaque(formula)
    return Waived(text) if formula != TRUE and waive(formula) == TRUE else Opaque(text)


def _less_childbearing(formula: Formula, study: Study) -> Formula:
    """In "women of childbearing potential, not pregnant and using contraception", the first words say whom it binds."""
    if type(formula) is not AtLeast or formula.count < len(formula.parts):
        return formula
    able, pregnant = (
        Has(Relation.FINDING, study.named(name)) for name in ("childbearing potential", "pregnancy")
    )
    precaution = any(type(part) is Waived or part == Not(pregnant) for part in formula.parts)
    return all_of(*(part for part in formula.parts if part != able)) if precaution else formula


def _misplaced(node: Node, text: str, study: Study) -> Formula:
    """Read "No X" among the exclusions. It mostly bars X, so those without X pass, and nobody fails."""
    demand = Formaliser(study).requirement(node, True)
    if (bar := misplaced_bar(demand)) is not None:
        return merge_opaque(bar)
    atoms = [(atom, helps) for atom, helps in literals(demand) if type(atom) is Has] if demand else []
    wanted = any(
        helps or study.is_about(atom.concept) or atom.relation is Relation.BIOMARKER for atom, helps in atoms
    )
    denies = text.lower().startswith("no ") and not _LACKS.match(text)
    return (
        merge_opaque(any_of(demand, Opaque(text, False if _SURELY_A_BAR.match(text) else None)))
        if demand and atoms and denies and not wanted
        else Opaque(text)
    )


def _may_be_a_demand(node: Node, formula: Formula, study: Study) -> bool:
    """Whether an exclusion may be meant as a demand, as "No X", "Negative test" and "Cannot have X" often are."""
    if type(node) is Directive:
        return node.words.lower().startswith("can")
    atoms = [(atom, helps) for atom, helps in literals(formula) if type(atom) is Has]
    if any(atom.concept in study.diseases for atom, _ in atoms):
        return False
    limited = any(type(atom) is Within and not helps for atom, helps in literals(formula))
    return type(node) is Negated or (bool(atoms) and not limited and all(helps for _, helps in atoms))


def _permitted(node: Node, study: Study) -> Iterator[Has]:
    """The atoms that the sentence, or any line under it, says are allowed."""
    if type(node) is Attached or type(node) is Joined:
        for part in node.parts if type(node) is Joined else (node.head, node.tail):
            yield from _permitted(part, study)
    elif type(node) is Negated:
        yield from _permitted(node.part, study)
    elif type(node) is Directive and not relaxes(node):
        yield from _permitted(node.body, study)
    elif type(node) is Directive and (formula := Formaliser(study).read(node.body, False)):
        yield from (atom for atom, holds in literals(formula) if holds and type(atom) is Has)
