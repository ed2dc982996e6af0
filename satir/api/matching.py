"""Find the trials for a patient."""

from collections.abc import Iterable
from datetime import date
from typing import Literal

from satir.api import opened
from satir.api.arguments import AnyPath, candidates_of, objective_of, strings
from satir.api.patients import AnyPatient, one_patient
from satir.matching.request import Request
from satir.matching.results import Matches
from satir.options import DEFAULT_CANDIDATES, DEFAULT_DB, DEFAULT_TOP, Objective


def match(
    patient: AnyPatient,
    *,
    db: AnyPath = DEFAULT_DB,
    objective: str = Objective.RELEVANT_TO_ANY,
    top: int = DEFAULT_TOP,
    candidates: int | Literal["all"] = DEFAULT_CANDIDATES,
    trials: str | Iterable[str] = (),
    ineligible: bool = False,
    gate: bool = True,
    as_of: date | None = None,
    encoder: AnyPath | None = None,
) -> Matches:
    """Rank and explain the trials for one patient: a note's text, a `Path` or a `Patient`.

    The arguments are those of `satir match`. The index stays open, so later calls are quick.
    """
    request = Request(
        objective_of(objective), top, candidates_of(candidates), strings(trials), ineligible, gate
    )
    given = one_patient(patient)
    return opened.matcher(db, encoder).match(given, request, as_of or date.today())
