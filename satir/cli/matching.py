"""`satir match`."""

from enum import StrEnum
from typing import Annotated

import typer

import satir
from satir.cli.output import say, warn
from satir.cli.parameters import DEFAULT_DB, AsOf, Db, Patients, Strict
from satir.cli.patients import each_patient
from satir.options import DEFAULT_CANDIDATES, DEFAULT_TOP, Objective


class MatchFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    TREC = "trec"


def match(
    patients: Patients,
    db: Db = DEFAULT_DB,
    objective: Annotated[
        Objective, typer.Option(help="What makes a trial relevant.")
    ] = Objective.RELEVANT_TO_ANY,
    top: Annotated[int, typer.Option(metavar="N", help="How many trials to list.")] = DEFAULT_TOP,
    candidates: Annotated[
        str, typer.Option(metavar="N", help="How many relevant trials to consider, or all.")
    ] = str(DEFAULT_CANDIDATES),
    form: Annotated[
        MatchFormat, typer.Option("--format", help="JSON is a line a patient.")
    ] = MatchFormat.TEXT,
    trial: Annotated[
        list[str] | None,
        typer.Option(metavar="ID", help="Check just this trial, and show it in full. Repeatable."),
    ] = None,
    ineligible: Annotated[
        bool,
        typer.Option("--ineligible", help="Also list relevant trials that are ruled out, with the reason."),
    ] = False,
    no_gate: Annotated[
        bool, typer.Option("--no-gate", help="Skip the SQL gate. The list is the same.")
    ] = False,
    as_of: AsOf = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="PATH", help="Where the index's sentence encoder is here, or none.")
    ] = None,
    strict: Strict = False,
) -> None:
    """List the trials that a patient may be able to join, best first, with the reasons."""
    from satir.api.arguments import candidates_of
    from satir.reports import terminal

    limit = candidates_of(candidates)
    for patient in each_patient(patients, strict):
        result = satir.match(
            patient,
            db=db,
            objective=objective,
            top=top,
            candidates="all" if limit is None else limit,
            trials=trial or (),
            ineligible=ineligible,
            gate=not no_gate,
            as_of=as_of,
            encoder=encoder,
        )
        for warning in result.warnings:
            warn(f"{result.patient}: {warning}")
        if form is MatchFormat.TEXT:
            say(terminal.matches_text(result, whole=bool(trial)))
        else:
            say(terminal.trec_run(result) if form is MatchFormat.TREC else [result.model_dump_json()])
    if form is MatchFormat.TEXT:
        say([terminal.NOTICE] if trial else ["--trial ID shows a trial's criteria in full.", terminal.NOTICE])
