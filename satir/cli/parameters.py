"""Arguments and options that several commands take."""

from datetime import date
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from satir import options


class TextOrJson(StrEnum):
    TEXT = "text"
    JSON = "json"


def day(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a date written as YYYY-MM-DD.") from None


DEFAULT_DB = Path(options.DEFAULT_DB)

Db = Annotated[Path, typer.Option(metavar="PATH", help="The index.")]
Patients = Annotated[
    list[Path],
    typer.Argument(
        metavar="PATIENT...", help="Notes, FHIR bundles, files of many or folders; - is standard input."
    ),
]
AsOf = Annotated[
    date | None,
    typer.Option(parser=day, metavar="DATE", help="The day from which ages and time windows count."),
]
Format = Annotated[TextOrJson, typer.Option("--format", help="JSON is one line for each result.")]
Strict = Annotated[
    bool, typer.Option("--strict", help="Stop at the first bad record instead of skipping it.")
]
