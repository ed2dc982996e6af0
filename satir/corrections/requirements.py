"""Corrections to single requirements. One applies only while the criterion's words are those that it quotes."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from satir.corrections.file import Corrections, RequirementFix
from satir.logic.atoms import Opaque, Waived
from satir.logic.formulas import negate
from satir.trials.compiler import Program
from satir.trials.reading import Reading, Requirement, Side
from satir.trials.trial import Trial

if TYPE_CHECKING:
    from satir.trials.grammar import GrammarReader

CORRECTION = "correction"


def correct_requirements(
    corrections: Corrections, trial: Trial, reading: Reading, grammar: "GrammarReader"
) -> Reading:
    fixes = [fix for fix in corrections.requirement if fix.trial == trial.id]

    def correct(requirement: Requirement) -> Requirement:
        fix = next((fix for fix in reversed(fixes) if _quotes(fix, requirement)), None)
        return _corrected(requirement, fix, trial, grammar) if fix else requirement

    cohorts = (
        replace(cohort, requirements=tuple(map(correct, cohort.requirements))) for cohort in reading.cohorts
    )
    return replace(reading, cohorts=tuple(cohorts)) if fixes else reading


def unapplied_to_requirements(
    corrections: Corrections, programs: Mapping[str, Sequence[Program]]
) -> Iterator[str]:
    for number, fix in enumerate(corrections.requirement, 1):
        requirements = [
            each for program in programs.get(fix.trial, ()) for each in program.cohort.requirements
        ]
        if not requirements:
            yield f"Corrections, requirement {number}: not applied, because the index has no trial {fix.trial}."
        elif not any(each.reader == CORRECTION and _quotes(fix, each) for each in requirements):
            yield (
                f"Corrections, requirement {number}: not applied, because {fix.trial} has no written criterion "
                f"“{fix.text}”. It may have changed: see `satir show {fix.trial}`."
            )


def _quotes(fix: RequirementFix, requirement: Requirement) -> bool:
    def plain(text: str) -> list[str]:
        return text.casefold().rstrip(" .;,").split()

    return fix.side in (None, requirement.side) and plain(fix.text) == plain(requirement.text)


def _corrected(old: Requirement, fix: RequirementFix, trial: Trial, grammar: "GrammarReader") -> Requirement:
    if fix.read_as:
        new, change = grammar.read_criterion(fix.read_as, old.side, trial), f"read as “{fix.read_as}”"
    else:
        atom = Waived(old.text) if fix.waive else Opaque(old.text)
        new = Requirement(old.text, old.side, atom if old.side is Side.INCLUSION else negate(atom))
        change = "waived" if fix.waive else "left open"
    remark = f"Your correction: {change}{f' ({fix.why})' if fix.why else ''}."
    return replace(new, text=old.text, side=old.side, reader=CORRECTION, remark=remark)
