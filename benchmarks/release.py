"""Times this checkout beside a checkout of an earlier release, in one run. Prints one JSON object.

    python -m benchmarks.release RELEASE COLLECTION CHARTS [--trials N] [--patients N] [--charts N] [--only PART...]

Both versions run under this interpreter, each with its checkout as PYTHONPATH, and take turns patient by patient.
Every figure is given for both, with the ratio of this checkout's to the release's. Targets are for wall time on an
idle machine; on a busy one, CPU time is the better guide. A process tree's memory is the sum of its proportional set
sizes where the system has them, so that a page that two workers share counts once.
"""

import argparse
import compileall
import gzip
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import mean, median
from typing import Any

import psutil

from benchmarks.load import connect, server
from benchmarks.measures import cpu_seconds, hardware, tree_megabytes

PARTS = ("indexing", "short_note", "chart", "update", "cold_start")
TARGETS = {"indexing": 0.75, "short_note": 0.75, "chart": 0.40, "update": 0.10, "cold_start": 1.2}
MEMORY_TARGET = 1.2
_HERE = Path(__file__).parents[1]
_WARM_UP = {"text": (_HERE / "examples" / "patient.txt").read_text(encoding="utf-8"), "as_of": "2026-12-01"}
_ANSWERS = [
    {"about": "ECOG", "value": 1},
    {"about": "hemoglobin", "value": "9.1 g/dL"},
    {"about": "diabetes mellitus", "value": False},
]
# What a coordinator does to an open chart, in order. Each request differs from all before it.
_UPDATES: list[tuple[str, dict[str, Any]]] = [
    ("answer", {"answers": _ANSWERS[:1]}),
    ("filter", {"filters": {"study_types": ["interventional"]}}),
    ("answer", {"answers": _ANSWERS[:2]}),
    ("filter", {"filters": {"phases": ["2", "3"]}}),
    ("answer", {"answers": _ANSWERS}),
]
_COLD_STARTS = 11

Json = dict[str, Any]
Figures = dict[str, float]


@dataclass(frozen=True)
class Version:
    checkout: Path
    db: Path

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {"PYTHONPATH": str(self.checkout), "PYTHONSAFEPATH": "1"}

    def run(self, *arguments: object) -> Figures:
        """A whole `satir` command, with its workers."""
        command = [sys.executable, "-m", "satir", *map(str, arguments), "--db", str(self.db)]
        started, before, peak = time.perf_counter(), cpu_seconds(psutil.Process(), running=False), 0.0
        with psutil.Popen(command, stdout=subprocess.DEVNULL, env=self.environment) as process:
            while process.poll() is None:
                peak = max(peak, tree_megabytes(process))
                with suppress(psutil.TimeoutExpired):
                    process.wait(0.1)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        cpu = cpu_seconds(psutil.Process(), running=False) - before
        return {"wall_s": time.perf_counter() - started, "cpu_s": cpu, "peak_mb": peak}

    @contextmanager
    def probe(self) -> Iterator[psutil.Popen]:
        command = [sys.executable, str(_HERE / "benchmarks" / "release_probe.py"), str(self.db)]
        pipe = subprocess.PIPE
        with psutil.Popen(command, stdin=pipe, stdout=pipe, text=True, env=self.environment) as process:
            if not Path(found := json.loads(process.stdout.readline())).is_relative_to(self.checkout):
                sys.exit(f"Python took SatIR from {found}, and not from {self.checkout}.")
            yield process


def matching(versions: Sequence[Version], queries: Sequence[Json]) -> list[Figures]:
    """From a text to an explained top 20. Each is timed once, after another note has warmed the process."""

    def timed(probe: psutil.Popen, query: Json) -> list[float]:
        print(json.dumps(query), file=probe.stdin, flush=True)
        return [*json.loads(probe.stdout.readline()), tree_megabytes(probe)]

    with ExitStack() as stack:
        probes = [stack.enter_context(each.probe()) for each in versions]
        rounds = [[timed(probe, query) for probe in probes] for query in (_WARM_UP, *queries)][1:]
    return [
        {"wall_ms": 1000 * median(wall), "cpu_ms": 1000 * median(cpu), "peak_mb": max(memory)}
        for wall, cpu, memory in (zip(*each, strict=True) for each in zip(*rounds, strict=True))
    ]


def updating(version: Version, charts: Sequence[Json]) -> Figures:
    """The page's requests after each answer or filter, over HTTP. CPU time is the server's, and is a mean."""
    times: dict[str, list[tuple[float, float]]] = {"answer": [], "filter": []}
    peak, served = 0.0, 0
    started = time.perf_counter()
    with server(version.db, version.environment) as (process, address), connect(address) as client:
        start = time.perf_counter() - started
        for chart in charts:
            query = {"patient": {"text": chart["text"]}, "as_of": chart["as_of"], "ineligible": True}
            # The release fails on some charts. It cannot be timed on those, so it is not held against it.
            if client.post("api/v1/match", json=query).is_server_error and version.checkout != _HERE:
                continue
            for kind, change in _UPDATES:
                query |= change
                before = cpu_seconds(process)
                reply = client.post("api/v1/match", json=query).raise_for_status()
                times[kind].append((reply.elapsed.total_seconds(), cpu_seconds(process) - before))
            peak, served = max(peak, tree_megabytes(process)), served + 1
    figures = {"peak_mb": peak, "charts": served, "start_s": start}
    for kind, each in times.items():
        wall, cpu = zip(*each, strict=True)
        figures |= {f"{kind}_wall_ms": 1000 * median(wall), f"{kind}_cpu_ms": 1000 * mean(cpu)}
    return figures


def cold_start(versions: Sequence[Version], note: Path) -> list[Figures]:
    rounds = [[each.run("match", note) for each in versions] for _ in range(_COLD_STARTS)]
    return [{key: median(run[key] for run in runs) for key in runs[0]} for runs in zip(*rounds, strict=True)]


def compared(part: str, release: Figures, current: Figures) -> Json:
    targets = {key: TARGETS[part] for key in release if "wall" in key}
    targets |= {"peak_mb": MEMORY_TARGET, "start_s": TARGETS["cold_start"]}
    return {
        key: {"release": round(release[key], 2), "current": round(current[key], 2)}
        | {"ratio": round(current[key] / release[key], 3)}
        | ({"target": targets[key]} if key in targets else {})
        for key in release
    }


def _spaced(path: Path, count: int | None) -> list[str]:
    """So many of a file's lines, evenly spaced."""
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
        lines = list(file)
    count = min(count or len(lines), len(lines))
    return [lines[number * len(lines) // count] for number in range(count)]


def _pasted(chart: Json) -> Json:
    parts = (f"Date of service: {each['date']}\n\n{each['text']}" for each in chart["documents"])
    return {"text": "\n\n".join(parts), "as_of": chart["screened_on"]}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("release", type=Path, help="a checkout of the release")
    parser.add_argument("collection", type=Path, help="a folder with trials.jsonl.gz and patients.jsonl")
    parser.add_argument(
        "folder", type=Path, metavar="charts", help="a folder with the charts' patients.jsonl"
    )
    parser.add_argument("--trials", type=int, metavar="N", help="index only so many, evenly spaced")
    parser.add_argument("--patients", type=int, metavar="N", help="match only so many short notes")
    parser.add_argument("--charts", type=int, metavar="N", help="match only so many charts")
    parser.add_argument("--prefix", default="mm-", help="of the charts' ids")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--encoder", help="as for satir index")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the indexes here for the next run")
    return parser.parse_args()


def main() -> None:
    options = _options()
    trials = _spaced(options.collection / "trials.jsonl.gz", options.trials)
    notes = [
        _WARM_UP | {"text": json.loads(line)["text"]}
        for line in _spaced(options.collection / "patients.jsonl", options.patients)
    ]
    records = map(json.loads, _spaced(options.folder / "patients.jsonl", None))
    charts = [_pasted(each) for each in records if each["_id"].startswith(options.prefix)][: options.charts]
    report: Json = {"hardware": hardware(), "trials": len(trials), "notes": len(notes), "charts": len(charts)}
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.keep or Path(scratch)).absolute()
        folder.mkdir(parents=True, exist_ok=True)
        source, note = Path(scratch, "trials.jsonl"), Path(scratch, "note.txt")
        source.write_text("".join(trials), encoding="utf-8")
        note.write_text(notes[0]["text"], encoding="utf-8")
        versions = [
            Version(checkout, folder / f"{name}-{len(trials)}.duckdb")
            for name, checkout in {"release": options.release.resolve(), "current": _HERE}.items()
        ]
        index = ["index", source, *([f"--encoder={options.encoder}"] if options.encoder else [])]
        for each in versions:
            compileall.compile_dir(each.checkout / "satir", quiet=1)  # As an install does.
            if "indexing" in options.only:
                each.db.unlink(missing_ok=True)
            elif not each.db.exists():
                each.run(*index)
        parts = {
            "indexing": lambda: [each.run(*index) for each in versions],
            "short_note": lambda: matching(versions, notes),
            "chart": lambda: matching(versions, charts),
            "update": lambda: [updating(each, charts) for each in versions],
            "cold_start": lambda: cold_start(versions, note),
        }
        report |= {part: compared(part, *parts[part]()) for part in PARTS if part in options.only}
    print(json.dumps(report, indent=1))


if __name__ == "__main__":
    main()
