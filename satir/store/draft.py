"""The next version of an index, while it is being made.

The index itself is only ever read, and then replaced by one rename. New records and compilations are committed,
a batch at a time, to a staging file in `<index>.work/`. A kill or a full disk therefore leaves the last good
index as it was, readers are never blocked, and the next run takes up the compilations already made.
"""

import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection
from filelock import FileLock, Timeout

from satir.errors import SatirError
from satir.store import database
from satir.store.arrays import write_search
from satir.store.packed_lists import write_packed_lists
from satir.store.rows import FROM_PROTOCOL, Rows
from satir.trials.trial import Trial

_MEMORY_MB = 700
_TRIALS_PER_MB = 400
_SPILL = "duckdb.tmp"
_SCRATCH = ("empty", "old", "next")
_COMPILED = ("compilations", "programs", "gate", "targets")


class Draft:
    def __init__(self, path: Path, work: Path, connection: DuckDBPyConnection) -> None:
        self._path, self._work, self._connection = path, work, connection
        self.migrated = False
        self._open_old()
        self._open_stage()
        self.meta = database.read_meta(connection, "old")
        self._compiling = False
        self.has_work = self.holds_other_work()

    def digests(self) -> dict[str, str]:
        """Of each record in the index as it stands."""
        return dict(self._connection.execute("SELECT trial, digest FROM old.trials").fetchall())

    def protocol_records(self) -> list[str]:
        """The JSON of each trial in the index whose criteria are a protocol's."""
        rows = self._connection.execute(f"SELECT record FROM old.trials WHERE {FROM_PROTOCOL}").fetchall()
        return [record for (record,) in rows]

    def stage(self, batch: Iterable[Rows]) -> None:
        """Keep the rows of several trials: all of them, or after a kill none."""
        merged: Rows = {}
        for rows in batch:
            for table, more in rows.items():
                merged.setdefault(table, []).extend(more)
        self._connection.begin()
        for table, values in merged.items():
            self._insert(table, values)
        self._connection.commit()
        self.has_work |= "compilations" in merged

    def unstage_records(self, ids: Sequence[str]) -> None:
        self._delete(("trials", "sites"), ids)

    def plan(self, removed: Sequence[str] = ()) -> dict[str, str]:
        """Fix which trials the next version holds, and give the digest of each one's content."""
        self._connection.execute(database.query("wanted"), {"removed": list(removed)})
        return dict(self._connection.execute("SELECT trial, content FROM wanted ORDER BY trial").fetchall())

    def lacking(self, recipes: Mapping[str, str]) -> tuple[list[str], int]:
        """The trials with no compilation by their recipe, and how many have one from a stopped run.

        From here on the staged compilations of planned trials go into the next version. Those of other trials wait
        for the run that brings their records.
        """
        old, staged = (
            dict(self._connection.execute(f"SELECT trial, recipe FROM {name}.compilations").fetchall())
            for name in ("old", "stage")
        )
        changed = {trial for trial, recipe in recipes.items() if recipe != old.get(trial)}
        usable = {trial for trial in changed if recipes[trial] == staged.get(trial)}
        self._delete(_COMPILED, sorted(staged.keys() & recipes.keys() - usable))
        self._compiling = True
        # The batches that follow are small, and the workers have the cores.
        self._connection.execute("SET threads = 1")
        return sorted(changed - usable), len(usable)

    def holds_other_work(self) -> bool:
        """Whether a stopped run compiled trials that this one has not published."""
        planned = "ANTI JOIN wanted USING (trial)" if self._compiling else ""
        return bool(
            self._connection.execute(f"SELECT 1 FROM stage.compilations {planned} LIMIT 1").fetchall()
        )

    def trials(self, ids: Sequence[str]) -> list[Trial]:
        records = {}
        for name in ("old", "stage"):
            select = f"SELECT trial, record FROM {name}.trials WHERE trial IN ?"
            records.update(dict(self._connection.execute(select, [list(ids)]).fetchall()))
        return [Trial.model_validate_json(records[trial]) for trial in ids]

    def publish(self, meta: dict[str, str]) -> None:
        """Replace the index by the planned version."""
        new = self._work / "next.duckdb"
        self._connection.execute("RESET threads")
        database.attach(self._connection, new, "new", writable=True)
        database.migrate(self._connection, "new")
        fresh = "SELECT trial, position FROM wanted SEMI JOIN stage.compilations USING (trial) WHERE ?"
        self._connection.execute(f"CREATE OR REPLACE TEMP TABLE fresh AS {fresh}", [self._compiling])
        self._connection.execute(database.query("publish"))
        # A checkpoint holds all the arrays in memory and writes them anew, so there is only the last one.
        [(trials,)] = self._connection.execute("SELECT count(*) FROM wanted").fetchall()
        self._connection.execute(f"SET memory_limit = '{_MEMORY_MB + trials // _TRIALS_PER_MB}MB'")
        self._connection.execute("CHECKPOINT new; SET checkpoint_threshold = '1TB'")
        write_search(self._connection)
        write_packed_lists(self._connection)
        database.write_meta(self._connection, "new", meta)
        self._connection.execute("CHECKPOINT new; DETACH new; DETACH old")
        if self._path.exists():
            shutil.copymode(self._path, new)
        with new.open("r+b") as file:
            os.fsync(file.fileno())
        Path(f"{self._path}.wal").unlink(missing_ok=True)
        new.replace(self._path)

    def _open_old(self) -> None:
        if not self._path.exists():
            database.attach(self._connection, None, "old", writable=True)
            database.migrate(self._connection, "old")
        elif (version := database.open_index(self._connection, self._path, "old")) < len(
            database.migrations()
        ):
            self._connection.execute("DETACH old")
            copy = Path(shutil.copyfile(self._path, self._work / "old.duckdb"))
            database.attach(self._connection, copy, "old", writable=True)
            database.migrate(self._connection, "old", version)
            self.migrated = True

    def _open_stage(self) -> None:
        path = self._work / f"stage-{len(database.migrations())}.duckdb"
        if not path.exists():
            # Made under another name, so that a staging file always has its tables.
            empty = self._work / "empty.duckdb"
            database.attach(self._connection, empty, "stage", writable=True)
            database.migrate(self._connection, "stage")
            self._connection.execute("CREATE INDEX trials_by_id ON stage.trials (trial); DETACH stage")
            empty.replace(path)
        database.attach(self._connection, path, "stage", writable=True)
        # A stopped run's records belong to its input, which this run may not have been given.
        self._connection.execute("DELETE FROM stage.trials; DELETE FROM stage.sites")
        self._columns = {
            table: {
                name: kind for name, kind, *_ in self._connection.sql(f"DESCRIBE stage.{table}").fetchall()
            }
            for table in ("trials", "sites", *_COMPILED)
        }

    def _insert(self, table: str, rows: Sequence[Sequence[object]]) -> None:
        # One JSON parameter goes in some fifty times as fast as a parameter for each value.
        columns = self._columns[table]
        shape = {name: "VARCHAR" if kind == "BLOB" else kind for name, kind in columns.items()}
        values = ", ".join(
            f"unhex(r.{name})" if kind == "BLOB" else f"r.{name}" for name, kind in columns.items()
        )
        self._connection.execute(
            f"INSERT INTO stage.{table} SELECT {values} FROM (SELECT unnest(from_json(?, '[{json.dumps(shape)}]')) r)",
            [json.dumps([dict(zip(columns, row, strict=True)) for row in rows], default=str)],
        )

    def _delete(self, tables: Iterable[str], ids: Sequence[str]) -> None:
        if ids:
            self._connection.begin()
            for table in tables:
                self._connection.execute(
                    f"DELETE FROM stage.{table} WHERE trial IN (SELECT unnest(?))", [ids]
                )
            self._connection.commit()


@contextmanager
def draft(path: Path) -> Iterator[Draft]:
    """Hold the index's one writer's lock. Staged compilations are kept until they are published."""
    database.check_path(path)
    path = path.resolve() if path.is_symlink() else path
    work = Path(f"{path}.work")
    try:
        with FileLock(f"{path}.lock", blocking=False):
            work.mkdir(exist_ok=True)
            _clear(work, _SCRATCH)
            settings = {"memory_limit": f"{_MEMORY_MB}MB", "temp_directory": str(work / _SPILL)}
            next_index = None
            try:
                with database.connect(preserve_insertion_order=False, **settings) as connection:
                    next_index = Draft(path, work, connection)
                    yield next_index
                    next_index.has_work = next_index.holds_other_work()
            finally:
                _clear(work, (*_SCRATCH, "stage-*") if next_index and not next_index.has_work else _SCRATCH)
                with suppress(OSError):  # It still holds work, or files that are not ours.
                    work.rmdir()
    except Timeout as error:
        raise SatirError(
            f"{path}: another process is writing this index. Try again when it has finished."
        ) from error
    except (OSError, duckdb.OperationalError, duckdb.FatalException) as error:
        raise SatirError(
            f"{path}: could not write the index: {database.first_line(error)}. The last good index is unharmed, "
            f"and the next run goes on from the work done. If that work is what is damaged, delete {work}."
        ) from error


def upgrade(path: Path) -> None:
    """Bring an index to the current format, with nothing compiled again."""
    with draft(path) as index:
        index.plan()
        index.publish(index.meta)


def _clear(work: Path, names: Sequence[str]) -> None:
    shutil.rmtree(work / _SPILL, ignore_errors=True)
    for name in names:
        for file in (*work.glob(f"{name}.duckdb.wal"), *work.glob(f"{name}.duckdb")):
            file.unlink()
