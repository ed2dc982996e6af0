"""`satir index` and `satir remove`."""

from pathlib import Path
from typing import Annotated

import typer

import satir
from satir.cli.output import progress_bar, say, warn
from satir.cli.parameters import DEFAULT_DB, Db, Strict
from satir.reports.lines import counted, wrap


def index(
    trials: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="TRIALS...",
            help="Files or folders of trials. With none, the index is brought up to date.",
        ),
    ] = None,
    db: Db = DEFAULT_DB,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="PATH", help="A folder with the sentence encoder, or none, or default."),
    ] = None,
    terminology: Annotated[
        str | None, typer.Option(metavar="PATH", help="An imported terminology file, or default.")
    ] = None,
    linker: Annotated[
        bool | None,
        typer.Option("--linker/--no-linker", help="Link what the dictionary misses by similarity."),
    ] = None,
    corrections: Annotated[
        str | None, typer.Option(metavar="FILE", help="Your corrections to what is read, or none.")
    ] = None,
    strict: Strict = False,
    workers: Annotated[
        int | None, typer.Option(metavar="N", help="Worker processes. One a core by default.")
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Compile on this Dask cluster.")
    ] = None,
) -> None:
    """Compile trials into an index. Run again, it compiles only what changed and keeps its choices."""
    from satir.reports.info import contents_text

    with progress_bar() as progress:
        summary = satir.index(
            trials or (),
            db=db,
            encoder=encoder,
            terminology=terminology,
            linker=linker,
            corrections=corrections,
            strict=strict,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    for problem in summary.skipped:
        warn(problem)
    counts = {"new": summary.added, "changed": summary.updated, "unchanged": summary.unchanged}
    counts |= {"with a repeated id": summary.repeated} if summary.repeated else {}
    done = (
        f"Read {counted(summary.read, 'record')}: {', '.join(f'{n:,} {name}' for name, n in counts.items())}."
    )
    done += f" Compiled {summary.compiled:,}."
    done += f" Took up {summary.resumed:,} from a stopped run." if summary.resumed else ""
    done += f" Skipped {counted(len(summary.skipped), 'bad record')}." if summary.skipped else ""
    say([wrap(done), *contents_text(summary.index)])


def remove(
    trials: Annotated[list[str], typer.Argument(metavar="ID...", help="Trials in the index.")],
    db: Db = DEFAULT_DB,
) -> None:
    """Take trials out of an index."""
    left = satir.remove(trials, db=db)
    say([wrap(f"Removed {counted(len(set(trials)), 'trial')}. {left.path} has {left.trials:,} left.")])
