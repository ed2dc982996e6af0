"""One score from relevance and the verdict.

The verdict only adjusts the score: sorted by verdict first, an irrelevant trial with few criteria would win.
"""

from collections.abc import Mapping
from math import exp

import numpy as np

from satir.matching.case import Case, Verdict
from satir.matching.relevance import Scores
from satir.resources import table

CASE_SIGNALS = ("unlikely",)


def case_signals(case: Case) -> dict[str, float]:
    """What checking a trial adds to its relevance, each from 0 to 1."""
    return {"unlikely": float(case.verdict is Verdict.UNLIKELY)}


class Ranking:
    def __init__(self, weights: Mapping[str, float] | None = None) -> None:
        self._weights = weights or {
            row["signal"]: float(row["weight"]) for row in table("pipelines/ranking.tsv")
        }
        self.headroom = sum(max(0.0, self._weights[name]) for name in CASE_SIGNALS)

    def relevance(self, signals: Mapping[str, Scores]) -> Scores:
        total: Scores = np.sum([self._weights[name] * values for name, values in signals.items()], axis=0)
        return total + np.float32(self._weights["bias"])

    def adjustment(self, case: Case) -> float:
        """At most `headroom`."""
        return sum(self._weights[name] * value for name, value in case_signals(case).items())


def score(total: float) -> float:
    return round(1 / (1 + exp(-total)), 6)
