"""Corrections that open or close a trial's cohorts, by name."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from satir.corrections.file import CohortFix, Corrections
from satir.trials.compiler import Program
from satir.trials.reading import Cohort, Reading, Role

_ONLY = "all"  # What `satir show` calls a trial's only cohort.


def correct_cohorts(corrections: Corrections, trial: str, reading: Reading) -> Reading:
    """Every cohort carries the remarks, since a match shows only one and a closed one is never shown."""
    fixes = [fix for fix in corrections.cohort if fix.trial == trial]
    cohorts, remarks = [], []
    for cohort in reading.cohorts:
        fix = next((fix for fix in reversed(fixes) if _names(fix, cohort)), None)
        role = cohort.role
        if fix:
            role = Role.CLOSED if not fix.open else Role.PATIENTS if role is Role.CLOSED else role
            state = ("open" if fix.open else "closed") + (f" ({fix.why})" if fix.why else "")
            remarks.append(f"Your correction: {cohort.name or 'the only cohort'} is {state}.")
        cohorts.append(replace(cohort, role=role))
    return replace(reading, cohorts=tuple(replace(cohort, remarks=tuple(remarks)) for cohort in cohorts))


def unapplied_to_cohorts(
    corrections: Corrections, programs: Mapping[str, Sequence[Program]]
) -> Iterator[str]:
    for number, fix in enumerate(corrections.cohort, 1):
        cohorts = [program.cohort for program in programs.get(fix.trial, ())]
        opening = f"Corrections, cohort {number}: not applied, because"
        if not cohorts:
            yield f"{opening} the index has no trial {fix.trial}."
        elif not any(_names(fix, cohort) for cohort in cohorts):
            names = "; ".join(cohort.name or _ONLY for cohort in cohorts)
            yield f"{opening} {fix.trial} has no cohort “{fix.name}”. It has: {names}."


def _names(fix: CohortFix, cohort: Cohort) -> bool:
    return fix.name.casefold().split() == (cohort.name or _ONLY).casefold().split()
