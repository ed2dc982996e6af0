"""Checks candidates, most relevant first, and stops when no other could enter the list.

A verdict can raise a score by no more than the ranking's headroom. So once the last listed trial scores above
what the next candidate could reach, the list is exactly what checking every candidate would give.
"""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from operator import attrgetter

from satir.matching.background import begin
from satir.matching.check.case import Case, Verdict, best_case, cases_for
from satir.matching.rank.score import Ranking
from satir.matching.recall import Search, Tried
from satir.matching.request import Request
from satir.matching.retrieve.candidates import Candidates
from satir.store.snapshot import Snapshot
from satir.trials.compiler import Program

_PREFETCHED_EACH = 3  # Candidates fetched ahead, for each trial to be listed.
_AHEAD = 20  # Fetched with a batch, since a second query costs more than these rows.
_MOST_AT_ONCE = 200

Amend = Callable[[str, list[Program]], list[Program]]  # From a trial's stored programs to those to check.


@dataclass(frozen=True)
class Checked:
    trial: str
    total: float
    case: Case


class Shortlist:
    def __init__(
        self, snapshot: Snapshot, amend: Amend, search: Search, ranking: Ranking, tried: dict[int, Tried]
    ) -> None:
        """`tried` holds what earlier matches of the chart checked, and gains what this one does."""
        self._snapshot, self._amend, self._evidence = snapshot, amend, search.evidence
        self._ranking, self._relevance, self._tried = ranking, search.totals, tried
        self._checked: dict[int, Checked] = {}
        self._fetched: dict[int, Callable[[], list[Program]]] = {}

    @property
    def verdicts(self) -> Counter[Verdict]:
        return Counter(checked.case.verdict for checked in self._checked.values())

    @property
    def cases(self) -> list[Case]:
        """Every cohort that was looked at. Their verdicts are the evaluator's until they are confirmed."""
        return [case for each in self._checked.values() for case in (each.case, *each.case.rivals)]

    @contextmanager
    def prefetching(self, positions: Sequence[int], top: int) -> Iterator[None]:
        """Fetches the first candidates' programs on the background thread while the block runs."""
        finish = begin(partial(self._fetch, positions[: _PREFETCHED_EACH * top]))
        yield
        finish()

    def choose(
        self, candidates: Candidates, past_gate: Sequence[int], request: Request
    ) -> tuple[list[Checked], bool]:
        """The trials to list, and whether one that the cap on candidates left out might have been among them."""
        if candidates.named:
            return sorted(self._check(candidates.positions, len(candidates.positions)), key=_order), False
        listed = self._open(past_gate, request.top)
        capped = candidates.first_cut is not None and not self._is_final(
            listed, request.top, candidates.first_cut
        )
        if request.ineligible:
            listed += self._ruled_out(candidates.positions, request.top)
        return listed, capped

    def _open(self, positions: Sequence[int], top: int) -> list[Checked]:
        """The best trials that are not ruled out. `positions` come in order of relevance."""
        listed: list[Checked] = []
        checks = self._check(positions, top)
        for position in positions:
            if self._is_final(listed, top, position):
                break
            if (checked := next(checks)).case.verdict is not Verdict.INELIGIBLE:
                insort(listed, checked, key=_order)
        return listed[:top]

    def _ruled_out(self, positions: Sequence[int], top: int) -> list[Checked]:
        """The most relevant trials that are ruled out."""
        listed: list[Checked] = []
        for checked in self._check(positions, top):
            if checked.case.verdict is Verdict.INELIGIBLE:
                listed.append(checked)
            if len(listed) == top:
                break
        return listed

    def _is_final(self, listed: Sequence[Checked], top: int, position: int) -> bool:
        """Whether the trial at `position`, and any less relevant, cannot enter the list."""
        return (
            len(listed) >= top and listed[top - 1].total > self._relevance[position] + self._ranking.headroom
        )

    def _check(self, positions: Sequence[int], expected: int) -> Iterator[Checked]:
        """Fetches the first `expected` in one batch, and then a few at a time, since the caller may stop."""
        for number, position in enumerate(positions):
            if position not in self._checked:
                if position not in self._fetched and position not in self._tried:
                    self._fetch(positions[number : max(number, expected) + _AHEAD])
                self._checked[position] = self._scored(position, self._cases(position))
            yield self._checked[position]

    def _fetch(self, positions: Sequence[int]) -> None:
        """Get these trials' programs from the index, in place of any got before."""
        ids, positions = self._snapshot.ids, positions[: _MOST_AT_ONCE + _AHEAD]
        positions = [position for position in positions if position not in self._tried]
        stored = self._snapshot.stored_programs([ids[position] for position in positions])
        self._fetched = {position: stored[ids[position]] for position in positions}

    def _cases(self, position: int) -> list[Case]:
        old = self._tried.get(position)
        stored = old.stored if old else self._fetched[position]()
        programs = self._amend(self._snapshot.ids[position], stored)
        earlier = old.cases if old and old.programs == programs else []
        if earlier and earlier[0].evidence is self._evidence:
            return earlier
        cases = cases_for(programs, self._evidence, partial(self._snapshot.targets, position))
        cases = [_or_earlier(case, earlier) for case in cases]
        self._tried[position] = Tried(stored, programs, cases)
        return cases

    def _scored(self, position: int, cases: Sequence[Case]) -> Checked:
        for each in cases:
            each.foresee()
        case = best_case(cases)
        adjustment = self._ranking.adjustment(case)
        return Checked(self._snapshot.ids[position], float(self._relevance[position]) + adjustment, case)


def _or_earlier(case: Case, earlier: Sequence[Case]) -> Case:
    """An earlier case of the same program and beliefs, with its verdict, or else this one."""
    old = next((each for each in earlier if each.program == case.program), None)
    if old is None:
        return case
    inputs = attrgetter("proof", "assumed", "mismatches")
    if inputs(old) != inputs(case):
        case.asked = old.asked
        return case
    old.evidence = case.evidence
    return old


def _order(checked: Checked) -> tuple[bool, float, str]:
    return checked.case.verdict is Verdict.INELIGIBLE, -checked.total, checked.trial


def rechecked(old: Checked, case: Case, ranking: Ranking) -> Checked:
    """The same trial at the same relevance, with another case."""
    return Checked(old.trial, old.total - ranking.adjustment(old.case) + ranking.adjustment(case), case)


def relisted(checked: Sequence[Checked], request: Request) -> list[Checked]:
    """Those that the request lists, in order, of trials whose verdicts have changed since they were chosen."""
    ordered = sorted(checked, key=_order)
    if request.trials:
        return ordered
    out = [each for each in ordered if each.case.verdict is Verdict.INELIGIBLE]
    return ordered[: len(ordered) - len(out)][: request.top] + (
        out[: request.top] if request.ineligible else []
    )
