"""Takes a patient and an index to ranked, explained trials, in five stages: read, retrieve, gate, solve, explain."""

from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, lru_cache, partial
from typing import TypeVar

from satir.matching.check.case import Verdict
from satir.matching.check.confirmation import confirming
from satir.matching.check.evidence import Evidence
from satir.matching.check.silence import Silence
from satir.matching.explain.matches import Explained, explain_matches
from satir.matching.rank.score import Ranking
from satir.matching.rank.shortlist import Amend, Checked, Shortlist
from satir.matching.recall import Recall, Search
from satir.matching.request import Request
from satir.matching.results import Funnel
from satir.matching.retrieve.candidates import Candidates, choose_candidates
from satir.matching.retrieve.filters import TrialFilter
from satir.matching.retrieve.relevance import Relevance, Retriever
from satir.matching.retrieve.searches import open_encoder
from satir.matching.stopwatch import Stopwatch
from satir.patients.chart import Patient
from satir.patients.reader import PatientReader
from satir.patients.readings import Readings
from satir.patients.record import Fact, Record
from satir.search import encoder
from satir.store import gate
from satir.store.snapshot import Snapshot

Result = TypeVar("Result")

_FILTERS_KEPT = 8
_UNPLACED = 100  # More than any score, so that trials known to be within reach fill the list first.


@dataclass(frozen=True)
class Overrides:
    """How a user's answers change the evidence and the stored programs."""

    evidence: Callable[[Sequence[Fact]], Evidence]  # Given the inferred diagnoses.
    programs: Amend
    # These trials skip the gate, whose clauses follow from the stored programs only.
    amended: Collection[str]
    key: Hashable = None  # Of two for one chart, those with equal keys give the same record and evidence.


@dataclass(frozen=True)
class Selection:
    """The trials to list for a record, before they are explained."""

    record: Record
    relevance: Relevance
    trial_filter: TrialFilter
    evidence: Evidence
    listed: list[Checked]
    funnel: Funnel
    recall: Recall


class Pipeline:
    """The stages, over one index. It keeps nothing of a patient, and serves any number of threads."""

    def __init__(self, snapshot: Snapshot, encoder_choice: str | None = None) -> None:
        """`encoder_choice` says where the index's sentence encoder is on this machine, or "none" to go without."""
        self.snapshot = snapshot
        self.terminology = snapshot.choices.open_terminology()
        self.reader = PatientReader(self.terminology, snapshot.choices.open_linker(self.terminology))
        self.ranking = Ranking()
        self._encoder_choice = encoder_choice and encoder.choice_of(encoder_choice)
        self._trial_filter = lru_cache(_FILTERS_KEPT)(partial(TrialFilter, snapshot))

    @cached_property
    def retriever(self) -> Retriever:
        return Retriever(self.snapshot, self.terminology, open_encoder(self.snapshot, self._encoder_choice))

    def read(
        self,
        patient: Patient,
        request: Request,
        today: date,
        clock: Stopwatch,
        readings: Readings | None = None,
    ) -> Record:
        with clock.stage("read"):
            # To decide, a model is sent the passages that it needs, and not every document.
            llm = None if request.decide else request.llm
            return self.reader.read(
                patient, today, llm, (readings if readings and not llm else Readings()).through
            )

    def select(
        self,
        record: Record,
        request: Request,
        clock: Stopwatch,
        overrides: Overrides | None = None,
        recall: Recall | None = None,
    ) -> Selection:
        """`recall` must come from matches of this same chart, on the same day."""
        return self.conclude(lambda selection: selection, record, request, clock, overrides, recall)

    def conclude(
        self,
        use: Callable[[Selection], Result],
        record: Record,
        request: Request,
        clock: Stopwatch,
        overrides: Overrides | None = None,
        recall: Recall | None = None,
    ) -> Result:
        """What `use` makes of the selection.

        It runs on the evaluator's verdicts while Z3 checks them, and runs again if Z3 gives any other.
        """
        recall = recall or Recall()
        recall.trim()
        given = overrides or Overrides(
            partial(Evidence, record.facts, self.terminology, silence=Silence(record, self.terminology)),
            lambda _, stored: stored,
            (),
        )
        search = recall.search
        if search is None or search.key != (given.key, request.objective):
            search = recall.begin(self._search(record, request, given, clock))
        while True:
            selection, shortlist = self._select(record, request, clock, given, search, recall)
            with clock.stage("solve"):
                confirmed = confirming(shortlist.cases)
            try:
                result = use(selection)
            finally:
                with clock.stage("solve"):
                    if not (agreed := confirmed()):
                        recall.explained.clear()
            if agreed:
                return result

    def _select(
        self,
        record: Record,
        request: Request,
        clock: Stopwatch,
        given: Overrides,
        search: Search,
        recall: Recall,
    ) -> tuple[Selection, Shortlist]:
        relevance, evidence = search.relevance, search.evidence
        with clock.stage("retrieve"):
            trial_filter = self._trial_filter(request.filters)
            if not request.trials:
                lowered = _UNPLACED * trial_filter.unplaced.astype(search.totals.dtype)
                search = replace(search, totals=search.totals - lowered)
            candidates = choose_candidates(self.snapshot, request, relevance, search.totals, trial_filter)
        with clock.stage("gate"):
            shortlist = Shortlist(self.snapshot, given.programs, search, self.ranking, recall.tried)
            remaining = candidates.positions
            if request.gate and not candidates.named:
                with shortlist.prefetching(remaining, request.top):
                    remaining = self._past_gate(remaining, search, given.amended)
        with clock.stage("solve"):
            listed, capped = shortlist.choose(candidates, remaining, request)
        funnel = self._funnel(candidates, remaining, shortlist, capped)
        return Selection(record, relevance, trial_filter, evidence, listed, funnel, recall), shortlist

    def explain(self, selection: Selection, clock: Stopwatch) -> list[Explained]:
        with clock.stage("explain"):
            return explain_matches(
                selection.listed,
                self.snapshot,
                selection.record,
                selection.relevance.problems,
                selection.trial_filter,
                self.terminology,
                selection.recall.explained,
            )

    def _search(self, record: Record, request: Request, given: Overrides, clock: Stopwatch) -> Search:
        with clock.stage("retrieve"):
            relevance = self.retriever.relevance(record, request.objective)
            totals = self.ranking.relevance(relevance.signals)
        with clock.stage("gate"):
            return Search(
                (given.key, request.objective), relevance, totals, given.evidence(relevance.inferred)
            )

    def _past_gate(self, positions: list[int], search: Search, exempt: Collection[str]) -> list[int]:
        if new := [position for position in positions if position not in search.gated]:
            dropped = gate.ruled_out(self.snapshot, new, search.evidence.proof, search.evidence.bears_on)
            search.gated.update({position: position in dropped for position in new})
        return [at for at in positions if not search.gated[at] or self.snapshot.ids[at] in exempt]

    def _funnel(
        self, candidates: Candidates, remaining: list[int], shortlist: Shortlist, capped: bool
    ) -> Funnel:
        return Funnel(
            trials=len(self.snapshot.ids),
            relevant=candidates.relevant,
            candidates=len(candidates.positions),
            past_gate=len(remaining),
            verdicts={verdict: shortlist.verdicts[verdict] for verdict in Verdict},
            capped=capped,
            filtered_out=candidates.filtered_out,
        )
