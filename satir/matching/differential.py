"""A short differential for a note that names no diagnosis. Each entry is an assumption."""

from collections.abc import Sequence

from satir.matching.problems import Problem
from satir.terminology import Terminology
from satir.trials.reading import Target


def differential(
    found: Sequence[Problem], voters: Sequence[Sequence[Target]], terminology: Terminology
) -> list[Problem]:
    return []
