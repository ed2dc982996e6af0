"""The types that every trial reader returns: cohorts of requirements, and targets."""

from enum import StrEnum
from typing import Protocol

from msgspec import Struct

from satir.logic.formulas import Formula
from satir.trials.trial import Trial


class Side(StrEnum):
    INCLUSION = "inclusion"
    EXCLUSION = "exclusion"


class Requirement(Struct, frozen=True):
    """One criterion. `formula` is what must hold of a patient who joins, so an exclusion's is negated.

    Of the three classes of requirement, one that must be in the note has `stated` set, a waived one is made
    true by its waived atoms, and any other is fine unless contradicted.
    """

    text: str  # The source's words, unwrapped and unescaped.
    side: Side
    formula: Formula
    stated: bool = False  # What it asks for is assumed absent unless the record states or suggests it.
    reader: str = "grammar"  # Who made the formula: "registry", "grammar", "model" or "correction".
    remark: str = ""  # Why the formula is not what the text suggests, for people.
    salient: tuple[str, ...] = ()  # Concepts that any note would mention, beyond the terminology's own.
    stand_ins: tuple[tuple[str, str], ...] = ()  # (parent, specific): a note with the parent is taken to fit.


class Role(StrEnum):
    """Whom a cohort enrols."""

    PATIENTS = "patients"
    CONTROLS = "controls"
    DONORS = "donors"
    OTHERS = "others"  # Caregivers, relatives or staff.
    CLOSED = "closed"


class Cohort(Struct, frozen=True):
    """One way into a trial, with every requirement that binds it, the shared ones included."""

    name: str  # Empty when the trial has only one.
    requirements: tuple[Requirement, ...]
    role: Role = Role.PATIENTS
    premises: tuple[Requirement, ...] = ()  # What the title says of the patients. They are only assumed.
    remarks: tuple[str, ...] = ()  # Which of the trial's cohorts the user has opened or closed, for people.


class Aim(StrEnum):
    TREATS = "treats"
    PREVENTS = "prevents"
    IMPROVES = "improves"  # A procedure.
    STUDIES = "studies"


class Target(Struct, frozen=True):
    """Something that a trial is about."""

    concept: str
    aim: Aim
    weight: float = 1.0  # From 1 for a listed condition down toward 0 for a passing mention.


class Reading(Struct, frozen=True):
    """At least one cohort. The registry's age and sex fields are left to the compiler, which adds them."""

    cohorts: tuple[Cohort, ...]
    targets: tuple[Target, ...]


class TrialReader(Protocol):
    def read(self, trial: Trial) -> Reading: ...
