"""The whole of a match: read, retrieve, gate, solve, explain. One matcher serves any number of threads."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np

from satir.errors import SatirError
from satir.matching.case import Verdict
from satir.matching.evidence import Evidence
from satir.matching.explain import Explanation, quotes
from satir.matching.problems import Problem, Standing, targeted
from satir.matching.ranking import Ranking, score
from satir.matching.relevance import Retriever, best
from satir.matching.request import Request
from satir.matching.results import Funnel, Match, Matches
from satir.matching.shortlist import Checked, Shortlist
from satir.matching.stopwatch import Stopwatch
from satir.patients.reader import PatientReader
from satir.patients.record import Patient, Record
from satir.search import encoder
from satir.store import gate
from satir.store.snapshot import Snapshot
from satir.trials.reading import Target
from satir.trials.trial import Trial

_REGISTRY_ID = re.compile(r"NCT\d{8}")


@dataclass(frozen=True)
class Selection:
    """The trials to list for a record, before they are put into words."""

    listed: list[Checked]
    problems: list[Problem]
    funnel: Funnel


class Matcher:
    def __init__(self, snapshot: Snapshot, encoder_choice: str | None = None) -> None:
        """`encoder_choice` says where the index's sentence encoder is on this machine, or "none" to go without."""
        self.snapshot = snapshot
        self.terminology = snapshot.choices.open_terminology()
        self.reader = PatientReader(self.terminology)
        self.ranking = Ranking()
        self._encoder_choice = encoder_choice

    @cached_property
    def retriever(self) -> Retriever:
        choice = self._encoder_choice or self.snapshot.choices.encoder
        if encoder.NONE in (choice, self.snapshot.choices.encoder):
            return Retriever(self.snapshot, self.terminology, None)
        files = encoder.locate(choice, download=False)
        if choice != encoder.DEFAULT and files.digest() != self.snapshot.meta["encoder"]:
            raise SatirError(
                f"{files.model}: not the sentence encoder that {self.snapshot.path} was built with."
            )
        return Retriever(self.snapshot, self.terminology, encoder.Encoder(files))

    def match(self, patient: Patient, request: Request, today: date) -> Matches:
        return self.work_up(patient, request, today)[1]

    def work_up(self, patient: Patient, request: Request, today: date) -> tuple[Record, Matches]:
        """The record as it was read, before any answer, and its matches."""
        self.retriever  # noqa: B018 - loading belongs to no patient's time
        clock = Stopwatch()
        with clock.stage("read"):
            record = self.reader.read(patient, today)
        selection = self.select(record, request, clock)
        with clock.stage("explain"):
            matches = self.explain(record, selection)
        inferred = [each.concept for each in selection.problems if each.standing is Standing.INFERRED]
        return record, Matches(
            patient=patient.id,
            timing_ms=clock.milliseconds(),
            matches=matches,
            inferred=[self.terminology.label(concept) for concept in inferred],
            funnel=selection.funnel,
            warnings=list(record.warnings),
        )

    def select(self, record: Record, request: Request, clock: Stopwatch) -> Selection:
        snapshot = self.snapshot
        named = [snapshot.positions[trial] for trial in dict.fromkeys(map(snapshot.resolve, request.trials))]
        with clock.stage("retrieve"):
            found = self.retriever.relevance(record, request.objective)
            totals = self.ranking.relevance(found.signals)
            limit = request.candidates and max(request.candidates, request.top)
            ranked = best(np.where(found.relevant, totals, np.float32(-np.inf)), limit and limit + 1)
            candidates = named or ranked[:limit]
        with clock.stage("gate"):
            inferred = [each.fact for each in found.problems if each.standing is Standing.INFERRED]
            evidence = Evidence(record.facts, self.terminology, inferred)
            dropped = (
                gate.ruled_out(snapshot, candidates, evidence.proof) if request.gate and not named else set()
            )
            remaining = [position for position in candidates if position not in dropped]
        with clock.stage("solve"):
            shortlist = Shortlist(snapshot, evidence, self.ranking, totals)
            listed = shortlist.every(named) if named else shortlist.open(remaining, request.top)
            cut = not named and len(ranked) > len(candidates)
            capped = cut and not shortlist.settled(listed, request.top, ranked[-1])
            if request.ineligible and not named:
                listed += shortlist.ruled_out(candidates, request.top)
        funnel = Funnel(
            trials=len(snapshot.ids),
            relevant=int(found.relevant.sum()),
            candidates=len(candidates),
            past_gate=len(remaining),
            verdicts={verdict: shortlist.verdicts[verdict] for verdict in Verdict},
            capped=capped,
        )
        return Selection(listed, found.problems, funnel)

    def explain(self, record: Record, selection: Selection) -> list[Match]:
        ids = [checked.trial for checked in selection.listed]
        trials, targets = self.snapshot.trials(ids), self.snapshot.targets(ids)
        return [
            self._explain(checked, trials[checked.trial], targets[checked.trial], record, selection.problems)
            for checked in selection.listed
        ]

    def _explain(
        self,
        checked: Checked,
        trial: Trial,
        targets: Sequence[Target],
        record: Record,
        problems: Sequence[Problem],
    ) -> Match:
        case = checked.case
        explanation = Explanation(case, record, self.terminology)
        reasons = [each.fact for each in targeted(problems, targets, self.terminology)]
        return Match(
            trial=trial.id,
            title=trial.title or trial.official_title,
            score=0.0 if case.verdict is Verdict.INELIGIBLE else score(checked.total),
            verdict=case.verdict,
            cohort=case.program.cohort.name or None,
            status=trial.status,
            updated=trial.updated,
            url=f"https://clinicaltrials.gov/study/{trial.id}" if _REGISTRY_ID.fullmatch(trial.id) else None,
            found_by=quotes(reasons, record),
            criteria=explanation.criteria(),
            assumptions=explanation.assumptions(),
            questions=explanation.questions(),
            remarks=list(explanation.remarks()),
        )
