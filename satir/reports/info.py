"""What an index holds."""

from collections import Counter
from collections.abc import Iterator
from datetime import date

from satir import corrections
from satir.llm import Usage
from satir.matching.results import Result
from satir.reports.lines import counted, spoken, wrap
from satir.store import database
from satir.store.snapshot import Snapshot
from satir.trials.compiler import Formality


class IndexInfo(Result):
    path: str
    format: int
    trials: int
    cohorts: int
    without_criteria: int
    statuses: dict[str, int]
    requirements: dict[Formality, int]  # Written ones: the registry's age and sex fields are not counted.
    readers: dict[str, int]
    contradictory: int  # Requirements left opaque because, as read, they contradicted each other.
    llm: str | None
    terminology: str
    linker: bool
    encoder: str
    unapplied_corrections: list[str]  # Why each correction that has no effect has none.
    indexed: date
    data_date: date | None  # The newest date that the records give.


def describe_index(snapshot: Snapshot) -> IndexInfo:
    tally = Counter(dict(snapshot.rows(database.query("tally"))))
    statuses = dict(
        snapshot.rows(
            "SELECT coalesce(status, 'NOT_GIVEN'), count(*) n FROM trials GROUP BY 1 ORDER BY n DESC, 1"
        )
    )
    [(cohorts,)] = snapshot.rows("SELECT count(*) FROM programs")
    [(data_date,)] = snapshot.rows("SELECT max(coalesce(data_date, updated)) FROM trials")
    choices = snapshot.choices
    return IndexInfo(
        path=str(snapshot.path),
        format=int(snapshot.meta["format"]),
        trials=sum(statuses.values()),
        cohorts=cohorts,
        without_criteria=tally["without_criteria"],
        statuses=statuses,
        requirements={formality: tally[formality] for formality in Formality},
        readers={
            key.removeprefix("read_by_"): count for key, count in tally.items() if key.startswith("read_by_")
        },
        contradictory=tally["contradictory"],
        llm=choices.llm,
        terminology=snapshot.meta["terminology"],
        linker=choices.linker,
        encoder=choices.encoder,
        unapplied_corrections=list(
            corrections.unapplied(corrections.parse(choices.corrections), snapshot.programs)
        ),
        indexed=date.fromisoformat(snapshot.meta["indexed"]),
        data_date=data_date,
    )


def contents_text(info: IndexInfo) -> Iterator[str]:
    lacking = f"; {info.without_criteria:,} without criteria" if info.without_criteria else ""
    yield wrap(f"{info.path}: {counted(info.trials, 'trial')} in {counted(info.cohorts, 'cohort')}{lacking}.")
    if total := sum(info.requirements.values()):
        names = {Formality.FORMAL: "fully formal", Formality.PARTLY_OPAQUE: "partly opaque"}
        shares = ", ".join(
            f"{count / total:.1%} {names.get(kind, kind)}" for kind, count in info.requirements.items()
        )
        yield wrap(f"{counted(total, 'requirement')}: {shares}.")
        readers = ", ".join(f"{reader} {count:,}" for reader, count in info.readers.items())
        clashing = (
            f" {info.contradictory:,} contradicted others as read, and are opaque."
            if info.contradictory
            else ""
        )
        yield wrap(f"Read by: {readers}.{clashing}")


def usage_text(usage: Usage) -> Iterator[str]:
    if usage.calls or usage.cached:
        yield wrap(
            f"Model: {counted(usage.calls, 'call')}, {usage.input_tokens:,} tokens in and "
            f"{usage.output_tokens:,} out; {usage.cached:,} answered from the cache."
        )


def forecast_text(trials: int, usage: Usage) -> Iterator[str]:
    yield wrap(f"Would compile {counted(trials, 'trial')}. Nothing was sent, and the index is as it was.")
    if usage.calls:
        yield wrap(
            f"Model: about {counted(usage.calls, 'call')}, {usage.input_tokens:,} tokens in and "
            f"{usage.output_tokens:,} out. Repairs and a model's own reasoning add to that, and cached replies "
            "take from it."
        )


def info_text(info: IndexInfo) -> Iterator[str]:
    yield from contents_text(info)
    yield ""
    details = {
        "Status": ", ".join(f"{spoken(status).lower()} {count:,}" for status, count in info.statuses.items()),
        "Reading": f"language model {info.llm}" if info.llm else "grammar",
        "Concepts": info.terminology,
        "Linking": "dictionary, then nearest neighbours" if info.linker else "dictionary",
        "Encoder": info.encoder,
        "Data as of": str(info.data_date or "not given"),
        "Indexed": f"{info.indexed}, format {info.format}",
    }
    for name, value in details.items():
        yield wrap(value, f"{name:<12}")
    for problem in info.unapplied_corrections:
        yield wrap(problem, f"{'Unapplied':<12}")
