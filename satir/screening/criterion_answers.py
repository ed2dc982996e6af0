"""Applies the user's answers about criteria: each answered criterion becomes true or false in its trial's programs.

The stored gate does not follow from the changed program, so such a trial skips the gate.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from satir.errors import SatirError
from satir.logic import programs
from satir.logic.formulas import FALSE, TRUE
from satir.matching.explain.criteria import ANSWER
from satir.matching.request import Answer
from satir.screening.statements import truth_of
from satir.store.snapshot import Snapshot
from satir.trials.compiler import Program
from satir.trials.reading import Requirement, Side


class CriterionAnswers:
    def __init__(self, snapshot: Snapshot, answers: Mapping[str, Sequence[Answer]]) -> None:
        """`answers` are by trial, as the user spells it."""
        self.answered: dict[str, list[Answer]] = defaultdict(list)
        self.warnings: list[str] = []
        for trial, given in answers.items():
            try:
                self.answered[snapshot.resolve(trial)] += given
            except SatirError:
                self.warnings.append(f"An answer was not used: the index has no trial {trial}.")
        for trial, compiled in snapshot.programs(list(self.answered)).items():
            requirements = [each for program in compiled for each in program.cohort.requirements]
            self.warnings += [
                f"An answer was not used: {trial} has no criterion “{answer.criterion}”. It may have been amended."
                for answer in self.answered[trial]
                if not any(_is_about(answer, each) for each in requirements)
            ]

    def programs(self, trial: str, stored: list[Program]) -> list[Program]:
        return (
            [_with_answers(each, self.answered[trial]) for each in stored]
            if trial in self.answered
            else stored
        )


def _is_about(answer: Answer, requirement: Requirement) -> bool:
    same = (answer.criterion or "").casefold().split() == requirement.text.casefold().split()
    return same and answer.side in (None, requirement.side)


def _with_answers(program: Program, answers: Sequence[Answer]) -> Program:
    requirements = list(program.cohort.requirements)
    for answer in answers:
        for number, old in enumerate(requirements):
            if _is_about(answer, old):
                met = truth_of(answer) == (old.side is Side.INCLUSION)
                requirements[number] = Requirement(old.text, old.side, TRUE if met else FALSE, reader=ANSWER)
    smt = programs.write_program(requirement.formula for requirement in requirements)
    return replace(program, cohort=replace(program.cohort, requirements=tuple(requirements)), smt=smt)
