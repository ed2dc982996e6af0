"""The default trial reader: a trial in, its cohorts and targets out. It needs no model and no network."""

from collections.abc import Sequence
from math import inf

from msgspec.structs import replace

from satir.language import Linker, Scanner, defined_abbreviations
from satir.language.senses import acronyms_of
from satir.logic.atoms import FEMALE, MALE, Has, Opaque, Relation
from satir.logic.formulas import all_of, literals
from satir.terminology import Terminology
from satir.trials.grammar.layout.items import Item, outline
from satir.trials.grammar.pipeline import build_cohorts, read_formula, read_items
from satir.trials.grammar.study import Study, TrialContext, years
from satir.trials.grammar.trial.targets import TargetFinder, aim_of
from satir.trials.grammar.trial.title import read_title
from satir.trials.reading import Aim, Cohort, Reading, Requirement, Role, Side
from satir.trials.trial import Trial


class GrammarReader:
    def __init__(self, terminology: Terminology, linker: Linker | None = None) -> None:
        self._terminology = terminology
        self._scanner = Scanner(terminology, linker)
        self._target_finder = TargetFinder(terminology, self._scanner)

    def read(self, trial: Trial) -> Reading:
        items = outline(trial.criteria)
        context = self.context(items, trial)
        found = self.with_premises(
            build_cohorts(read_items(items, context), context.study, trial), trial, context
        )
        required = (
            atom.concept
            for cohort in found
            for requirement in cohort.requirements
            if requirement.stated and cohort.role is Role.PATIENTS
            for atom, helps in literals(requirement.formula)
            if helps and type(atom) is Has and atom.relation is Relation.FINDING
            if atom.concept not in (FEMALE, MALE)
        )
        return Reading(found, self._target_finder.targets(trial, required))

    def with_premises(
        self, cohorts: Sequence[Cohort], trial: Trial, context: TrialContext
    ) -> tuple[Cohort, ...]:
        """A title speaks of the main cohort, so it is read only for a trial that has no other."""

        def read(text: str, side: Side) -> Requirement:
            return Requirement(text, side, read_formula(text, side, context))

        if len(cohorts) > 1:
            return tuple(cohorts)
        return (replace(cohorts[0], premises=read_title(trial.title, self._scanner, context.study, read)),)

    def read_criterion(self, text: str, side: Side, trial: Trial) -> Requirement:
        """Read one criterion of the trial by itself, as one requirement."""
        read = self._cohorts([Item(" ".join(text.split()), side)], trial)[0].requirements
        formula = all_of(*(requirement.formula for requirement in read)) if read else Opaque(text)
        return Requirement(
            text,
            side,
            formula,
            stated=any(requirement.stated for requirement in read),
            remark=" ".join(dict.fromkeys(requirement.remark for requirement in read)).strip(),
            stand_ins=tuple(pair for requirement in read for pair in requirement.stand_ins),
        )

    def context(self, items: list[Item], trial: Trial) -> TrialContext:
        """Find what the trial studies, and the abbreviations that its text defines."""
        study = Study(
            self._terminology,
            self._target_finder.diseases(trial),
            self._target_finder.interventions(trial),
            aim_of(trial) is Aim.PREVENTS,
            years(trial.minimum_age, -inf),
            years(trial.maximum_age, inf),
        )
        text = "\n".join(
            (trial.title, trial.official_title, trial.summary, *(item.full_text for item in items))
        )
        acronyms = acronyms_of(study.diseases, self._terminology)
        return TrialContext(self._scanner, study, acronyms | defined_abbreviations(text))

    def _cohorts(self, items: list[Item], trial: Trial) -> tuple[Cohort, ...]:
        context = self.context(items, trial)
        return build_cohorts(read_items(items, context), context.study, trial)
