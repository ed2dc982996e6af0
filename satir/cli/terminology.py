"""`satir terminology import`, `embed` and `search`."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from satir.cli.output import progress_bar, say, warn
from satir.cli.parameters import Format, TextOrJson
from satir.errors import SatirError
from satir.reports.lines import counted, flat, wrap

if TYPE_CHECKING:
    from satir.terminology import Terminology

app = typer.Typer(
    no_args_is_help=True,
    rich_markup_mode=None,
    help="Import SNOMED CT, embed a terminology's terms for the linker, and look concepts up.",
)

Chosen = Annotated[
    str | None,
    typer.Option(
        "--terminology",
        metavar="PATH",
        help="A terminology file, or default for the bundled one. Without it: snomed.terminology if that is here.",
    ),
]


@app.command("import")
def import_(
    release: Annotated[
        list[Path],
        typer.Argument(metavar="RELEASE...", help="RF2 zips or folders: an edition, and any extensions."),
    ],
    output: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The file to write: snomed.terminology by default.")
    ] = None,
) -> None:
    """Make a terminology file from a SNOMED CT release."""
    from satir.terminology.rf2 import import_release
    from satir.terminology.terminology import IMPORTED

    path = output or Path(IMPORTED)
    with progress_bar() as progress:
        done = import_release(release, path, progress)
    if done.orphans:
        warn(
            f"Left out {counted(done.orphans, 'is-a relationship')} to concepts that are missing or retired."
        )
    say(
        [
            wrap(
                f"{path}: {done.name}, with {counted(done.concepts, 'clinical concept')}, "
                f"{counted(done.terms, 'term')}, {counted(done.links, 'link')} and "
                f"{counted(done.retired, 'retired code')}."
            ),
            wrap(
                f"Paired {done.paired:,} with the open terminology by name, and carried over its genes and "
                f"{counted(done.carried, 'concept')} that the curated tables need."
            ),
            f"To use it: satir index TRIALS --terminology {shlex.quote(str(path))}",
        ]
    )


@app.command()
def embed(
    terminology: Chosen = None,
    model: Annotated[
        str | None,
        typer.Option(
            metavar="NAME", help="A model on the Hugging Face hub, or a folder. SapBERT by default."
        ),
    ] = None,
    threshold: Annotated[
        float | None, typer.Option(metavar="COSINE", help="The least similarity at which a name is linked.")
    ] = None,
) -> None:
    """Embed a terminology's terms for `satir index --linker`. Run again, it goes on where it stopped."""
    from satir.terminology import linker

    chosen = _open(terminology)
    least = linker.THRESHOLD if threshold is None else threshold
    with progress_bar() as progress:
        done = linker.embed(chosen, model or linker.SAPBERT, least, progress)
    earlier = (
        f" Took up {done.terms - done.encoded:,} from an earlier run." if done.encoded < done.terms else ""
    )
    say([wrap(f"{done.path}: {counted(done.terms, 'term')} of the terminology {chosen.name}.{earlier}")])


@app.command()
def search(
    text: Annotated[list[str], typer.Argument(metavar="TEXT", help="A name, an id, or SYSTEM:CODE.")],
    terminology: Chosen = None,
    top: Annotated[int, typer.Option(metavar="N", min=1, help="How many of the linker's candidates.")] = 5,
    linker: Annotated[bool, typer.Option(help="Ask the linker too, if the terms are embedded.")] = True,
    output: Format = TextOrJson.TEXT,
) -> None:
    """Show the concepts that a text may stand for: the dictionary's, then the linker's."""
    from dataclasses import asdict

    from satir.terminology.search import search_terminology

    phrase = " ".join(" ".join(text).split())
    if not phrase:
        raise SatirError("Give a name, an id or a code to search for.")
    chosen = _open(terminology)
    hits = search_terminology(chosen, phrase, top if linker else 0, warn)
    if output is TextOrJson.JSON:
        say([json.dumps({"text": phrase, "terminology": chosen.name, "hits": list(map(asdict, hits))})])
        return

    def lines() -> Iterator[str]:
        yield flat(f"{counted(len(hits), 'concept')} for {phrase!r} in the terminology {chosen.name}.")
        for hit in hits:
            how = hit.found_by if hit.score is None else f"{hit.found_by} {hit.score:.2f}"
            yield flat(f"{hit.concept} {hit.label} ({hit.kind})")
            yield wrap(f"{how}: {hit.term}{'' if hit.used else ' (would not be linked)'}", "    ")
            if hit.parents:
                yield wrap(f"a kind of: {'; '.join(hit.parents)}", "    ")

    say(lines())


def _open(given: str | None) -> "Terminology":
    from satir.terminology.terminology import IMPORTED, open_terminology

    if given is None and Path(IMPORTED).exists():
        given = IMPORTED
    return open_terminology(None if given in (None, "default") else Path(str(given)))
