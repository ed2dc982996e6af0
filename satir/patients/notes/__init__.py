"""Reads a clinical note into facts: sections, sentences, cues, context, then what each name and number says."""

from satir.patients.notes.derived import derive
from satir.patients.notes.reader import RuleReader

__all__ = ["RuleReader", "derive"]
