"""The patients named on a command line."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import satir
from satir.cli.output import warn
from satir.errors import SatirError
from satir.reports.lines import counted


def each_patient(files: Sequence[Path], strict: bool) -> Iterator["satir.Patient"]:
    """A bad record is reported and the rest go on, with a count at the end."""
    skipped: list[SatirError] = []

    def report(error: SatirError) -> None:
        skipped.append(error)
        warn(error)

    yield from satir.read_patients(files, on_error=None if strict else report)
    if skipped:
        warn(f"Skipped {counted(len(skipped), 'bad record')}.")
