"""Small invented trials, and the `satir` command as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"
SATIR = [sys.executable, "-m", "satir"]


def study(
    number, condition="Asthma", include=(), exclude=(), *, title=None, design=None, status="RECRUITING"
):
    criteria = "Inclusion Criteria:\n\n" + "".join(f"* {line}\n" for line in (condition, *include))
    criteria += "\nExclusion Criteria:\n\n" + "".join(f"* {line}\n" for line in exclude) if exclude else ""
    return {
        "protocolSection": {
            "identificationModule": {"nctId": f"T{number}", "briefTitle": title or f"A Drug for {condition}"},
            "statusModule": {"overallStatus": status},
            "conditionsModule": {"conditions": [condition]},
            "designModule": design or {"studyType": "INTERVENTIONAL"},
            "eligibilityModule": {"eligibilityCriteria": criteria},
        }
    }


def write(path, studies):
    path.write_text("".join(json.dumps(each) + "\n" for each in studies), encoding="utf-8")
    return path


def contents(db):
    """Every row of an index, in a fixed order."""
    from satir.store.snapshot import Snapshot

    snapshot = Snapshot(Path(db))
    tables = [name for (name,) in snapshot.rows("SHOW TABLES")]
    return {name: snapshot.rows(f"FROM {name} ORDER BY ALL") for name in tables}


def run(*arguments, **options):
    command = [*SATIR, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
