"""Quality, time and memory, each measured one way."""

import contextlib
import platform
import subprocess
import time
from collections.abc import Mapping, Sequence

import ir_measures
import numpy as np
import psutil
from ir_measures import RR, P, R, nDCG

from benchmarks.collection import ELIGIBLE

Run = Mapping[str, Mapping[str, float]]

DEPTH = 100
_MEASURES = {
    "ndcg@10": nDCG @ 10,
    "p@10": P(rel=ELIGIBLE) @ 10,
    "rr": RR(rel=ELIGIBLE),
    "recall@25": R(rel=ELIGIBLE) @ 25,
    "recall@100": R(rel=ELIGIBLE) @ DEPTH,
}


def quality(run: Run, labels: Mapping[str, Mapping[str, int]]) -> dict[str, float]:
    """Unjudged counts as not relevant, and patients with no eligible trial are left out."""
    judged = {patient: grades for patient, grades in labels.items() if ELIGIBLE in grades.values()}
    found = ir_measures.calc_aggregate(_MEASURES.values(), judged, {p: dict(run.get(p, {})) for p in judged})
    return {name: round(found[measure], 3) for name, measure in _MEASURES.items()}


def spread(milliseconds: Sequence[float]) -> dict[str, float]:
    median, p95 = np.percentile(milliseconds, [50, 95])
    return {"median_ms": round(float(median), 1), "p95_ms": round(float(p95), 1)}


def watch(command: Sequence[object]) -> dict[str, float]:
    """Run a command. Memory is the peak of the summed resident sizes of it and its workers."""
    started, peak = time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, str(command))
    return {"seconds": round(time.perf_counter() - started, 1), "peak_mb": peak >> 20}


def process_seconds(command: Sequence[object], repeats: int = 5) -> float:
    """The median time of a whole process."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        subprocess.run(list(map(str, command)), check=True, capture_output=True)
        times.append(time.perf_counter() - started)
    return round(float(np.median(times)), 2)


def hardware() -> str:
    memory = psutil.virtual_memory().total / 2**30
    return f"{psutil.cpu_count()} {platform.machine()} cores, {memory:.0f} GB, Python {platform.python_version()}"
