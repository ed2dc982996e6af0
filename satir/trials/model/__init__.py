"""Reads eligibility criteria with a language model. docs/models.md describes the stages and their checks."""

from satir.trials.model.reader import ModelReader

__all__ = ["ModelReader"]
