"""What matching returns. These are the JSON's shapes too: they may gain fields, and lose none."""

from datetime import date

from pydantic import BaseModel, ConfigDict

from satir.matching.case import Status, Verdict
from satir.trials.reading import Side


class Result(BaseModel):
    model_config = ConfigDict(frozen=True)


class Quote(Result):
    """Words of the record, with their offsets in its text."""

    start: int
    end: int
    text: str
    origin: str | None = None  # The FHIR resource, for a bundle.


class Criterion(Result):
    text: str
    side: Side
    status: Status  # `passed` is good for the patient on either side.
    evidence: list[Quote]
    needs: str | None = None  # For one that stands against the patient: what it was read to require.
    remark: str | None = None


class Assumption(Result):
    """Something taken to be so without proof. It can move a trial, and never rules one out."""

    text: str
    criterion: str
    evidence: list[Quote]
    against: bool  # Whether it is part of why the verdict is `unlikely`.


class Question(Result):
    text: str
    criterion: str
    side: Side


class Match(Result):
    trial: str
    title: str
    score: float
    verdict: Verdict
    cohort: str | None
    status: str | None  # Of recruitment, as the registry spells it.
    updated: date | None
    url: str | None
    found_by: list[Quote]  # What in the record the trial targets. Empty if it was found by its wording alone.
    criteria: list[Criterion]
    assumptions: list[Assumption]
    questions: list[Question]
    remarks: list[str]


class Funnel(Result):
    """Candidates are checked best first, until no unchecked one could enter the list."""

    trials: int
    relevant: int
    candidates: int
    past_gate: int
    verdicts: dict[Verdict, int]  # Of those that Z3 checked.
    capped: bool  # Whether a relevant trial beyond the candidates might have been listed.


class Matches(Result):
    patient: str
    timing_ms: dict[str, float]
    matches: list[Match]
    inferred: list[str]  # Diagnoses that the record does not state, assumed for the search.
    funnel: Funnel
    warnings: list[str]
