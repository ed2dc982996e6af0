"""Matches a patient as a coordinator sees it: applies the user's answers, runs the pipeline, and adds advice."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from satir.matching.explain.matches import Explained
from satir.matching.explain.quotes import documents_of
from satir.matching.pipeline import Overrides, Pipeline, Selection
from satir.matching.rank.shortlist import rechecked, relisted
from satir.matching.request import Request
from satir.matching.results import Funnel, Matches
from satir.matching.retrieve.problems import Standing
from satir.matching.stopwatch import Stopwatch
from satir.patients.chart import Patient
from satir.patients.record import Record, Source
from satir.screening.advice import Advice, advise, nearest_cohorts
from satir.screening.answers import Answers
from satir.screening.chart_memory import ChartMemory
from satir.screening.criterion_answers import CriterionAnswers
from satir.screening.recommendation import barred
from satir.store.sites import listings
from satir.store.snapshot import Snapshot
from satir.store.version import compiler_digest

if TYPE_CHECKING:
    from satir.screening.model.board.meeting import Agenda, Meeting

_OUTDATED = "Another version of SatIR compiled this index. Run `satir index` to bring it up to date."


class Matcher(Pipeline):
    def __init__(self, snapshot: Snapshot, encoder_choice: str | None = None) -> None:
        super().__init__(snapshot, encoder_choice)
        current = snapshot.meta.get("compiler") == compiler_digest(model=bool(snapshot.choices.llm))
        self._warnings = [] if current else [_OUTDATED]

    def match(self, patient: Patient, request: Request, today: date) -> Matches:
        record, result = self.work_up(patient, request, today)
        if not (request.llm and request.review):
            return result
        from satir.screening.model.review import review

        clock = Stopwatch()
        result = review(result, record, request.llm, request.review)
        spent = clock.milliseconds()["total"]
        timing = result.timing_ms | {"review": spent, "total": round(result.timing_ms["total"] + spent, 1)}
        return result.model_copy(update={"timing_ms": timing})

    def work_up(
        self, patient: Patient, request: Request, today: date, memory: ChartMemory | None = None
    ) -> tuple[Record, Matches]:
        """The record as it was read, before any answer, and its matches.

        With the `memory` of earlier calls for this patient and day, the result is the same and comes sooner.
        """
        memory = memory or ChartMemory()
        self.retriever  # noqa: B018 - loading belongs to no patient's time
        meeting = self._meeting(request) if request.board else None
        clock = Stopwatch()
        record = memory.record = memory.record or self.read(patient, request, today, clock, memory.readings)
        with clock.stage("read"):
            # Answers are compared as written, since Python takes `True` and `1` for equal.
            if memory.answers is None or memory.answers[0] != repr(request.answers):
                memory.answers = repr(request.answers), Answers(record, request.answers, self.terminology)
            answers = memory.answers[1]
            criteria = CriterionAnswers(self.snapshot, answers.criteria)
        of_facts = repr([each for each in request.answers if each.trial is None])
        overrides = Overrides(answers.evidence, criteria.programs, criteria.answered, of_facts)
        advised = partial(self._advised, request, today, clock)
        unanswered: list[str] = []
        if request.decide:
            # A model is asked to check what the grammar rules out, so those trials are selected too.
            wider = replace(request, ineligible=True)
            selection = self.select(answers.record, wider, clock, overrides, memory.recall)
            with clock.stage("decide"):
                selection, unanswered = self._decided(selection, request)
            selection, advice = advised(selection)
        else:
            selection, advice = self.conclude(
                advised, answers.record, request, clock, overrides, memory.recall
            )
        board, minuted = None, list[str]()
        if meeting:
            with clock.stage("board"):
                board, minuted = meeting.hold(self._agenda(selection, advice.contenders[: request.review]))
        searched = [each.fact for each in selection.relevance.problems if each.standing is Standing.INFERRED]
        inferred = [fact.concept for fact in (*searched, *selection.relevance.inferred)]
        inferred += [fact.concept for fact in answers.record.facts if fact.source is Source.SUGGESTION]
        trial_filter = selection.trial_filter
        return record, Matches(
            patient=patient.id,
            timing_ms=clock.milliseconds(),
            matches=advice.matches,
            inferred=[self.terminology.label(concept) for concept in dict.fromkeys(inferred)],
            funnel=_with_remainder(selection.funnel, advice, request),
            warnings=[
                *self._warnings,
                *answers.record.warnings,
                *criteria.warnings,
                *trial_filter.warnings,
                *unanswered,
                *minuted,
            ],
            as_of=today,
            place=trial_filter.place,
            answers=answers.words,
            ask_next=advice.ask_next,
            recommendation=advice.recommendation,
            documents=documents_of(record),
            board=board,
            filters=request.filters,
        )

    def _advised(
        self, request: Request, today: date, clock: Stopwatch, selection: Selection
    ) -> tuple[Selection, Advice]:
        with clock.stage("explain"):
            selection, misses = nearest_cohorts(selection, today)
        explained = self.explain(selection, clock)
        with clock.stage("explain"):
            return selection, advise(explained, misses, selection, request.declined)

    def _meeting(self, request: Request) -> "Meeting":
        from satir.screening.model.board.meeting import Meeting

        return Meeting(request, self.terminology)

    def _agenda(self, selection: Selection, contenders: Sequence[Explained]) -> "Agenda":
        from satir.screening.model.board.meeting import Agenda

        return Agenda(
            selection.record,
            [each.match for each in contenders],
            listings(self.snapshot, [each.match.trial for each in contenders]),
            barred(contenders, selection.relevance.problems, selection.evidence),
        )

    def _decided(self, selection: Selection, request: Request) -> tuple[Selection, list[str]]:
        """The listed trials, checked and ordered again with the model's answers, and a warning of any that it lacks."""
        from satir.llm import Model
        from satir.screening.model.decide import Decider

        assert request.llm
        model = Model(request.llm, request.replies)
        decider = Decider(model, selection.record, self.terminology)
        titles = listings(self.snapshot, [each.trial for each in selection.listed])
        trials = [(titles[each.trial].get("title", ""), each.case) for each in selection.listed]
        cases = decider.decide(trials, whole=bool(request.trials))
        checked = [
            rechecked(old, case, self.ranking) for old, case in zip(selection.listed, cases, strict=True)
        ]
        verdicts = Counter(selection.funnel.verdicts)
        verdicts.subtract(each.case.verdict for each in selection.listed)
        verdicts.update(case.verdict for case in cases)
        funnel = selection.funnel.model_copy(update={"verdicts": dict(verdicts)})
        lost = len(decider.unanswered)
        warnings = [f"{request.llm} gave no usable answer to {lost} of the open questions."] if lost else []
        return replace(
            selection, listed=relisted(checked, request), funnel=funnel
        ), warnings + model.take_usage().warnings()


def _with_remainder(funnel: Funnel, advice: Advice, request: Request) -> Funnel:
    """A list may go on if it is full, or if some relevant trial was no candidate."""
    if request.trials:
        return funnel.model_copy(update={"named": True})
    passing, open_ = funnel.relevant - funnel.filtered_out, len(advice.contenders)
    unlisted, uncovered = passing > len(advice.matches), passing > funnel.candidates
    full_out = len(advice.matches) - open_ >= request.top
    return funnel.model_copy(
        update={
            "more_open": unlisted and (uncovered or open_ >= request.top),
            "more_ruled_out": unlisted and request.ineligible and (uncovered or full_out),
        }
    )
