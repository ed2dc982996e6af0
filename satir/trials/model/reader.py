"""The trial reader that asks a language model. Whatever fails its checks keeps the grammar's reading.

The model's formulas then pass through the grammar's cohort passes, so the disease under study is exempt from
broader exclusions whichever reader made them.
"""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from satir.language import Scanner
from satir.llm import Model, Usage, concepts
from satir.terminology import Kind, Terminology, Trait
from satir.trials.grammar import GrammarReader, outline
from satir.trials.grammar.criterion import Criterion
from satir.trials.grammar.pipeline import build_cohorts, read_items
from satir.trials.grammar.study import TrialContext
from satir.trials.grammar.wording import read_wording
from satir.trials.model.entities import link_names
from satir.trials.model.estimate import estimate
from satir.trials.model.formalising import MODEL, Task, formalise
from satir.trials.model.grouping import extract, joined, split_cohorts
from satir.trials.model.judgements import asked_for, judge_salience, label_targets
from satir.trials.model.preparation import Prepared, prepare
from satir.trials.model.slots import Slots
from satir.trials.reading import Cohort, Reading, Requirement, Side
from satir.trials.trial import Trial

if TYPE_CHECKING:
    from satir.terminology.linker import NearestLinker

_TARGETED = (Kind.CONDITION, Kind.FINDING, Kind.PROCEDURE)


class ModelReader:
    def __init__(self, model: Model, terminology: Terminology, linker: "NearestLinker | None" = None) -> None:
        self._model, self._terminology, self._linker = model, terminology, linker
        self._grammar = GrammarReader(terminology, linker)
        # With no linker of its own: here the model chooses among the linker's candidates.
        self._dictionary = Scanner(terminology)

    def read(self, trial: Trial) -> Reading:
        by_grammar = self._grammar.read(trial)
        context, lines = self._lines(trial)
        found = self._cohorts(trial, lines, context) if lines else by_grammar.cohorts
        found = self._grammar.with_premises(found, trial, context)
        return Reading(found, label_targets(self._model, trial, by_grammar.targets, self._target))

    def estimate(self, trial: Trial) -> Usage:
        return estimate(trial, self._lines(trial)[1])

    def _lines(self, trial: Trial) -> tuple[TrialContext, list[Criterion]]:
        """The criteria as the layout parts them, each line with the grammar's reading to fall back on."""
        items = outline(trial.criteria)
        context = self._grammar.context(items, trial)
        return context, read_items(items, context)

    def _cohorts(self, trial: Trial, lines: Sequence[Criterion], context: TrialContext) -> tuple[Cohort, ...]:
        model, terminology, study = self._model, self._terminology, context.study
        criteria = extract(model, split_cohorts(model, lines, study, trial))
        # What stands under "Allowed:" bars no one, and its own words do not say so.
        asked = {at: joined(own) for at, own in enumerate(criteria) if not own[0].item.allowed}
        requirements = [criterion.requirement for criterion in asked.values()]
        prepared = prepare(model, requirements, trial.title)
        tasks = self._tasks(requirements, prepared, context)
        about = {"trial": trial.title, "diseases": list(map(terminology.label, study.diseases))}
        kinds: dict[tuple[str, Side], str | None] = {}
        for at, own, clauses in zip(
            asked, prepared, formalise(model, tasks, about, terminology), strict=True
        ):
            if clauses:
                line = asked[at]
                criteria[at] = [
                    replace(line, requirement=each, wording=read_wording(each, line.item, study))
                    for each in clauses
                ]
                kinds |= {(each.text, each.side): own.kind if own else None for each in clauses}

        def classed(requirement: Requirement) -> Requirement:
            kind = kinds.get((requirement.text, requirement.side))
            if requirement.reader != MODEL or kind is None:
                return requirement
            return replace(requirement, stated=kind == "must_be_stated" and bool(asked_for(requirement)))

        found = [
            replace(cohort, requirements=tuple(map(classed, cohort.requirements)))
            for cohort in build_cohorts([criterion for own in criteria for criterion in own], study, trial)
        ]
        return judge_salience(model, found, terminology)

    def _tasks(
        self, requirements: Sequence[Requirement], prepared: Sequence[Prepared | None], context: TrialContext
    ) -> list[Task]:
        """Links the names that the model listed, and tells the next stage which of them SatIR knows."""
        names = [own.names if own else [] for own in prepared]
        plain = Slots("", self._dictionary, context, {})
        unknown = (name for own in names for name in own if not (plain.name(name) or plain.marker(name)))
        candidates = partial(concepts.candidates, terminology=self._terminology, linker=self._linker)
        linked = link_names(self._model, unknown, self._terminology, candidates)
        tasks = []
        for requirement, own, listed in zip(requirements, prepared, names, strict=True):
            slots = Slots(requirement.text, self._dictionary, context, linked)
            known = [name for name in listed if slots.name(name) or slots.marker(name)]
            notes = {"logic": own and own.logic, "known": known}
            tasks.append(Task(requirement, slots, {key: value for key, value in notes.items() if value}))
        return tasks

    def _target(self, name: str) -> str | None:
        concept = concepts.named(name, self._terminology, self._linker)
        if concept is None or self._terminology.has_trait(concept, Trait.GENERIC):
            return None
        return concept if self._terminology.kind(concept) in _TARGETED else None
