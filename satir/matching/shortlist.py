"""Check candidates with Z3, best first, until the list is settled.

A verdict can raise a score by no more than the ranking's headroom. So once the last listed trial scores above
what the next candidate could reach, the list is exactly what checking every candidate would give.
"""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from satir.matching.case import Case, Verdict, best_case
from satir.matching.evidence import Evidence
from satir.matching.ranking import Ranking
from satir.matching.signals import Scores
from satir.store.snapshot import Snapshot
from satir.trials.compiler import Program
from satir.trials.reading import Target

_AT_ONCE = 8
_MOST_AT_ONCE = 200


@dataclass(frozen=True)
class Checked:
    trial: str
    total: float
    case: Case


class Shortlist:
    def __init__(self, snapshot: Snapshot, evidence: Evidence, ranking: Ranking, relevance: Scores) -> None:
        self._snapshot, self._evidence, self._ranking, self._relevance = (
            snapshot,
            evidence,
            ranking,
            relevance,
        )
        self._checked: dict[int, Checked] = {}

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(checked.case.verdict for checked in self._checked.values())

    def open(self, positions: Sequence[int], top: int) -> list[Checked]:
        """The best trials that are not ruled out. `positions` come in order of relevance."""
        listed: list[Checked] = []
        checks = self._check(positions, top)
        for position in positions:
            if self.settled(listed, top, position):
                break
            if (checked := next(checks)).case.verdict is not Verdict.INELIGIBLE:
                insort(listed, checked, key=_order)
        return listed[:top]

    def ruled_out(self, positions: Sequence[int], top: int) -> list[Checked]:
        """The most relevant trials that are."""
        listed: list[Checked] = []
        for checked in self._check(positions, top):
            if checked.case.verdict is Verdict.INELIGIBLE:
                listed.append(checked)
            if len(listed) == top:
                break
        return listed

    def every(self, positions: Sequence[int]) -> list[Checked]:
        return sorted(self._check(positions, len(positions)), key=_order)

    def settled(self, listed: Sequence[Checked], top: int, position: int) -> bool:
        """Whether the trial at `position`, and any less relevant, cannot enter the list."""
        return (
            len(listed) >= top and listed[top - 1].total > self._relevance[position] + self._ranking.headroom
        )

    def _check(self, positions: Sequence[int], expected: int) -> Iterator[Checked]:
        start, size = 0, min(expected + _AT_ONCE // 2, _MOST_AT_ONCE)
        while batch := positions[start : start + size]:
            new = [position for position in batch if position not in self._checked]
            stored = self._snapshot.stored_programs([self._snapshot.ids[position] for position in new])
            for position in batch:
                if position not in self._checked:
                    self._checked[position] = self._check_one(stored, position)
                yield self._checked[position]
            start += size
            size = min(max(expected - start, _AT_ONCE), _MOST_AT_ONCE)

    def _check_one(self, stored: Mapping[str, Callable[[], list[Program]]], position: int) -> Checked:
        trial = self._snapshot.ids[position]
        case = best_case(stored[trial](), self._evidence, partial(self._targets, trial))
        adjustment = 0.0 if case.verdict is Verdict.INELIGIBLE else self._ranking.adjustment(case)
        return Checked(trial, float(self._relevance[position]) + adjustment, case)

    def _targets(self, trial: str) -> list[Target]:
        return self._snapshot.targets([trial])[trial]


def _order(checked: Checked) -> tuple[bool, float, str]:
    return checked.case.verdict is Verdict.INELIGIBLE, -checked.total, checked.trial
