"""Reads eligibility criteria with a grammar. docs/criteria.md describes the stages."""

from satir.trials.grammar.headings import Label
from satir.trials.grammar.outline import Item, outline
from satir.trials.grammar.reader import GrammarReader

__all__ = ["GrammarReader", "Item", "Label", "outline"]
