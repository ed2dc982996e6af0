"""Index a collection and match its patients, beside BM25 and the hybrid. Prints one JSON object.

python -m benchmarks FOLDER [--db PATH] [--encoder PATH] [--llm MODEL] [--no-baselines]
"""

import argparse
import json
import sys
import tempfile
import time
from collections import Counter
from datetime import date
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

import satir
from benchmarks.baselines import Bm25, Hybrid
from benchmarks.collection import ELIGIBLE, EXCLUDED, Collection, open_collection
from benchmarks.measures import DEPTH, hardware, process_seconds, quality, spread, watch
from satir.api import opened
from satir.matching.check.case import Verdict
from satir.matching.request import Request
from satir.matching.stopwatch import Stopwatch

SATIR = (sys.executable, "-m", "satir")
_DEPENDENCIES = "import z3, duckdb, pydantic, faiss, onnxruntime, tokenizers, numpy, typer, rich.console"
_EVERYTHING = 10**9

Report = dict[str, Any]


def baselines(collection: Collection) -> Report:
    trials = collection.trials()
    report = {}
    for name, build in {"bm25": Bm25, "hybrid": Hybrid}.items():
        started = time.perf_counter()
        search = build(trials)
        index_seconds = round(time.perf_counter() - started, 1)
        run, times = {}, []
        for patient in collection.patients:
            started = time.perf_counter()
            scores = search.scores(patient.text)
            run[patient.id] = {trials[at].id: float(scores[at]) for at in np.argsort(-scores)[:DEPTH]}
            times.append(1000 * (time.perf_counter() - started))
        report[name] = quality(run, collection.labels) | spread(times) | {"index_seconds": index_seconds}
    return report


def timing(patients: list[satir.Patient], db: Path, **options: Any) -> Report:
    """Each patient is timed once, after another note has warmed the process."""
    satir.match(Path(__file__).parents[1] / "examples" / "patient.txt", db=db, **options)
    times = [satir.match(patient, db=db, **options).timing_ms for patient in patients]
    stages = {
        stage: spread([each[stage] for each in times])["median_ms"] for stage in times[0] if stage != "total"
    }
    return spread([each["total"] for each in times]) | {"median_ms_by_stage": stages}


def funnel(collection: Collection, db: Path, candidates: Any) -> Report:
    """With no end to the list, so that Z3 checks all that pass the gate. Counts and times are means over patients."""
    matcher = opened.matcher(db)
    counts: Counter[str] = Counter()
    found = eligible = 0
    for patient in collection.patients:
        record = matcher.reader.read(patient, date.today())
        lists = []
        for name, gate in {"gate_and_solve_ms": True, "solve_without_gate_ms": False}.items():
            clock = Stopwatch()
            selection = matcher.select(
                record, Request(top=_EVERYTHING, candidates=candidates, gate=gate), clock
            )
            counts[name] += clock.milliseconds()["gate"] + clock.milliseconds()["solve"]
            lists.append([(each.trial, each.total) for each in selection.listed])
            if gate:
                counts.update(selection.funnel.model_dump(exclude={"verdicts", "capped", "filtered_out"}))
                counts.update(selection.funnel.verdicts)
        if lists[0] != lists[1]:
            raise AssertionError(f"{patient.id}: the gate changed the list")
        wanted = {
            trial for trial, grade in collection.labels.get(patient.id, {}).items() if grade == ELIGIBLE
        }
        found += len(wanted & dict(lists[0]).keys())
        eligible += len(wanted)
    means = {name: round(count / len(collection.patients), 1) for name, count in counts.items()}
    return means | {"eligible_pairs_listed": round(found / eligible, 3)}


def long_notes(collection: Collection, db: Path) -> Report:
    """The time for notes made by joining 1, 10 and 100 of the collection's, as the least of three tries."""
    report = {}
    for count in (1, 10, 100):
        note = "\n\n".join(islice(cycle(patient.text for patient in collection.patients), count))
        report[f"{len(note)} characters"] = min(satir.match(note, db=db).timing_ms["total"] for _ in range(3))
    return report


def verdicts(collection: Collection, db: Path) -> Report:
    known = {trial.id for trial in collection.trials()}
    report = {}
    for name, grade in {"eligible": ELIGIBLE, "excluded": EXCLUDED}.items():
        counts: Counter[Verdict] = Counter()
        for patient in collection.patients:
            labels = collection.labels.get(patient.id, {})
            if trials := [trial for trial in labels if labels[trial] == grade and trial in known]:
                counts.update(match.verdict for match in satir.match(patient, db=db, trials=trials).matches)
        report[name] = {"pairs": counts.total()} | {
            v: round(counts[v] / (counts.total() or 1), 3) for v in Verdict
        }
    return report


def ranking(collection: Collection, db: Path) -> Report:
    run, same = {}, 0
    for patient in collection.patients:
        matches = satir.match(patient, db=db, top=DEPTH).matches
        same += matches == satir.match(patient, db=db, top=DEPTH, gate=False).matches
        run[patient.id] = {match.trial: -float(rank) for rank, match in enumerate(matches)}
    return quality(run, collection.labels) | {"same_list_without_gate": f"{same} of {len(run)}"}


def cold_start(collection: Collection, db: Path, scratch: Path) -> Report:
    note = scratch / "patient.txt"
    note.write_text(collection.patients[0].text, encoding="utf-8")
    return {
        "match": process_seconds([*SATIR, "match", note, "--db", db]),
        "importing_dependencies": process_seconds([sys.executable, "-c", _DEPENDENCIES]),
        "help": process_seconds([*SATIR, "--help"]),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--db", type=Path, help="keep the index here; one that is up to date is not built again"
    )
    parser.add_argument("--encoder", help="as for satir index")
    parser.add_argument("--llm", help="as for satir index")
    parser.add_argument("--no-baselines", action="store_true")
    options = parser.parse_args()
    collection = open_collection(options.folder)
    with tempfile.TemporaryDirectory() as folder:
        db = options.db or Path(folder, "benchmark.duckdb")
        flags = [f"--{name}={value}" for name in ("encoder", "llm") if (value := getattr(options, name))]
        index = [*SATIR, "index", collection.trials_file, "--db", db, *flags]
        report: Report = {"hardware": hardware(), "indexing": watch(index), "indexing_again": watch(index)}
        report["index"] = satir.info(db=db).model_dump(
            mode="json", include={"trials", "requirements", "contradictory"}
        )
        report["index"]["file_mb"] = db.stat().st_size >> 20
        report |= {} if options.no_baselines else baselines(collection)
        report["timing"] = timing(collection.patients, db)
        # Caches now know these patients, so the variants compare only with each other.
        variants = {"default": {}, "no_gate": {"gate": False}, "all": {"candidates": "all"}}
        variants["all_no_gate"] = variants["all"] | variants["no_gate"]
        report["second_pass_ms"] = {
            name: timing(collection.patients, db, **each)["median_ms"] for name, each in variants.items()
        }
        report["satir"] = ranking(collection, db)
        report["verdicts"] = verdicts(collection, db)
        report["funnel"] = {limit: funnel(collection, db, limit) for limit in (Request().cap, "all")}
        report["long_notes_ms"] = long_notes(collection, db)
        report["process_seconds"] = cold_start(collection, db, Path(folder))
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
