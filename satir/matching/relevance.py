"""How much each trial has to do with a patient, before any criterion is checked.

Three kinds of signal are fused: the trial's targets against the patient's problems through the terminology, BM25,
and the sentence encoder. The last two reach notes that name no diagnosis.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from satir.matching.differential import differential
from satir.matching.problems import Problem, Standing, problems
from satir.options import Objective
from satir.patients.record import Record
from satir.search.document import about, under
from satir.search.encoder import Encoder
from satir.search.words import stems
from satir.store.snapshot import Snapshot
from satir.terminology import Terminology, Trait
from satir.trials.reading import Aim

Scores = NDArray[np.float32]

NOTE_TOKENS = 256
_NEAREST = 1000
_VOTERS = 30
_STEPS_UP = 4
_STEP_WEIGHT = 0.8
_NARROWER = 0.7
_AIMS = {
    Objective.TREAT_CHIEF: (Aim.TREATS, Aim.IMPROVES),
    Objective.TREAT_ANY: (Aim.TREATS, Aim.IMPROVES, Aim.PREVENTS),
    Objective.RELEVANT_TO_ANY: tuple(Aim),
}


@dataclass(frozen=True)
class Relevance:
    signals: dict[str, Scores]  # Each has a value for every trial, by position.
    relevant: NDArray[np.bool_]
    problems: list[Problem]


class Retriever:
    def __init__(self, snapshot: Snapshot, terminology: Terminology, encoder: Encoder | None) -> None:
        self._snapshot, self._terminology, self._encoder = snapshot, terminology, encoder
        self._size = len(snapshot.ids)
        self._words = snapshot.postings("word")
        self._concepts = snapshot.postings("concept")
        self._vectors = snapshot.vectors() if encoder else None

    def relevance(self, record: Record, objective: Objective) -> Relevance:
        found = problems(record.facts, self._terminology)
        signals = {"words": self._bm25(record.affirmed), "meaning": self._cosines(record.affirmed)}
        voters = best(signals["words"] + 2 * signals["meaning"], _VOTERS)
        targets = self._snapshot.targets([self._snapshot.ids[position] for position in voters])
        found += differential(found, list(targets.values()), self._terminology)
        for standing in Standing:
            group = [problem for problem in found if problem.standing is standing]
            signals[standing] = self._targeting(group, _AIMS[objective])
        return Relevance(signals, np.ones(self._size, bool), found)

    def _bm25(self, text: str) -> Scores:
        scores = np.zeros(self._size, np.float32)
        for stem, count in sorted(Counter(stems(text)).items()):
            if posting := self._words.get(stem):
                scores[posting.positions] += posting.weights * self._rarity(len(posting.positions)) * count
        return scores / (scores.max(initial=0) or 1)

    def _cosines(self, text: str) -> Scores:
        if self._encoder is None or self._vectors is None:
            return np.zeros(self._size, np.float32)
        positions, cosines = self._vectors.nearest(self._encoder.encode(text, NOTE_TOKENS), _NEAREST)
        scores = np.full(self._size, cosines[-1], np.float32)
        scores[positions] = cosines
        return scores

    def _targeting(self, group: Iterable[Problem], aims: Sequence[Aim]) -> Scores:
        scores = np.zeros(self._size, np.float32)
        for problem in group:
            for concept, steps in self._terminology.broader(problem.concept).items():
                if steps > _STEPS_UP or (steps and self._terminology.has_trait(concept, Trait.GENERIC)):
                    continue
                count = sum(
                    self._concepts.count(term(aim, concept)) for aim in Aim for term in (about, under)
                )
                weight = problem.weight * _STEP_WEIGHT**steps * self._rarity(count) / self._rarity(0)
                for aim in aims if count else ():
                    terms = {about(aim, concept): weight} | (
                        {} if steps else {under(aim, concept): weight * _NARROWER}
                    )
                    for term, factor in terms.items():
                        if posting := self._concepts.get(term):
                            at = posting.positions
                            scores[at] = np.maximum(scores[at], posting.weights * factor)
        return scores

    def _rarity(self, count: int) -> float:
        return log(1 + (self._size - min(count, self._size) + 0.5) / (count + 0.5))


def best(scores: Scores, count: int | None) -> list[int]:
    """The positions of the highest finite scores, best first. Ties go to the lower id."""
    least = -np.inf
    if count is not None and count < len(scores):
        least = np.partition(scores, -count)[-count]
    positions = np.flatnonzero((scores >= least) & np.isfinite(scores))
    ranked: list[int] = positions[np.argsort(-scores[positions], kind="stable")][:count].tolist()
    return ranked
