"""Time, memory and file size as the index grows. Prints a JSON object for each size.

python -m benchmarks.scale PATIENTS FOLDER [--trials FILE...] [--replicate N]

FOLDER keeps the indexes. `--trials` builds one from real trials. `--replicate` copies its compiled rows under new
ids up to N trials: that index is synthetic, and says nothing of quality or of the time to compile.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.measures import hardware, process_seconds, watch
from satir.store.draft import draft
from satir.store.snapshot import Snapshot

SATIR = (sys.executable, "-m", "satir")
_TABLES = ("trials", "sites", "compilations", "programs", "gate", "targets")


def replicate(source: Path, db: Path, size: int) -> None:
    """Through the same staging and publishing as a real refresh."""
    original = Snapshot(source)
    with draft(db) as index:
        connection = index._connection
        connection.execute(f"ATTACH '{source}' AS source (READ_ONLY); DROP INDEX stage.trials_by_id")
        for copy, start in enumerate(range(0, size, len(original.ids))):
            last = original.ids[min(size - start, len(original.ids)) - 1]
            for table in _TABLES:
                rows = f"SELECT * REPLACE (? || trial AS trial) FROM source.{table} WHERE trial <= ?"
                connection.execute(f"INSERT INTO stage.{table} {rows}", [f"COPY{copy:02}-", last])
        index.plan()
        index.lacking({})
        index.publish(original.meta)


def measure(patients: Path, db: Path) -> dict[str, object]:
    output = db.with_suffix(".timing")
    script = (
        "import json, sys; from benchmarks.__main__ import Path, satir, timing; "
        "Path(sys.argv[3]).write_text(json.dumps(timing(list(satir.read_patients(sys.argv[1])), Path(sys.argv[2]))))"
    )
    used = watch([sys.executable, "-c", script, patients, db, output])
    return {
        "trials": len(Snapshot(db).ids),
        "file_mb": db.stat().st_size >> 20,
        "matching": json.loads(output.read_text()) | {"peak_mb": used["peak_mb"]},
        "cold_match_seconds": process_seconds([*SATIR, "match", Path("examples/patient.txt"), "--db", db], 3),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patients", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--trials", type=Path, nargs="+")
    parser.add_argument("--replicate", type=int, metavar="N")
    parser.add_argument("--only-copy", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.folder.mkdir(exist_ok=True)
    real, synthetic = options.folder / "real.duckdb", options.folder / "synthetic.duckdb"
    if options.only_copy:
        replicate(real, synthetic, options.replicate)
        return
    if options.trials:
        built = watch([*SATIR, "index", *options.trials, "--db", real])
        print(
            json.dumps({"hardware": hardware(), "indexing": built} | measure(options.patients, real)),
            flush=True,
        )
    if options.replicate:
        synthetic.unlink(missing_ok=True)
        arguments = [options.patients, options.folder, "--replicate", options.replicate, "--only-copy"]
        built = watch([sys.executable, "-m", "benchmarks.scale", *arguments])
        print(json.dumps({"synthetic": True, "writing": built} | measure(options.patients, synthetic)))


if __name__ == "__main__":
    main()
