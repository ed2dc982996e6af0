"""Connections, the schema and its versions."""

from functools import cache
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from satir.errors import SatirError
from satir.resources import resource

_SETTINGS: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}


@cache
def query(name: str) -> str:
    return resource(f"sql/queries/{name}.sql").read_text(encoding="utf-8")


def migrations() -> list[Path]:
    """The scripts that make each format from the one before. Their number is the current format."""
    return sorted(resource("sql/migrations").glob("*.sql"))


def connect(**settings: str | int | bool) -> DuckDBPyConnection:
    """A database of its own in memory. Files are attached to it, since `connect(path)` would go on giving a
    replaced file's old data."""
    connection = duckdb.connect(config=_SETTINGS | settings)
    connection.execute("SET enable_progress_bar = false")
    return connection


def attach(connection: DuckDBPyConnection, path: Path | None, name: str, *, writable: bool) -> None:
    # ATTACH takes no parameters, so DuckDB itself quotes the path. An absolute one is never taken for a URL.
    literal = duckdb.ConstantExpression(":memory:" if path is None else str(path.absolute()))
    connection.execute(f"ATTACH {literal} AS {name} (TYPE duckdb{'' if writable else ', READ_ONLY'})")


def check_path(path: Path) -> None:
    if path.is_dir():
        raise SatirError(f"{path}: this is a folder, and an index is a file.")
    if str(path.absolute()) != str(path.absolute()).encode(errors="replace").decode():
        raise SatirError(f"{path}: the index's path must be valid UTF-8.")


def open_index(connection: DuckDBPyConnection, path: Path, name: str) -> int:
    """Attach an index for reading, and give its format."""
    check_path(path)
    if not path.is_file():
        raise SatirError(f"{path}: there is no index here. Make one with `satir index TRIALS`, or pass --db.")
    try:
        attach(connection, path, name, writable=False)
        version = int(read_meta(connection, name)["format"])
    except duckdb.IOException as error:
        raise SatirError(f"{path}: cannot be opened as a SatIR index: {first_line(error)}") from error
    except (duckdb.Error, KeyError, ValueError) as error:
        raise SatirError(f"{path}: not a SatIR index.") from error
    if version > len(migrations()):
        raise SatirError(
            f"{path}: the index has format {version}, and this SatIR reads up to format {len(migrations())}. "
            "Upgrade SatIR to use it."
        )
    return version


def migrate(connection: DuckDBPyConnection, name: str, version: int = 0) -> None:
    """Bring an attached database from `version` to the current format, in one transaction."""
    scripts = migrations()
    connection.execute(f"USE {name}; BEGIN")
    for script in scripts[version:]:
        connection.execute(script.read_text(encoding="utf-8"))
    write_meta(connection, name, {"format": str(len(scripts))})
    connection.execute("COMMIT; USE memory")


def read_meta(connection: DuckDBPyConnection, name: str) -> dict[str, str]:
    return dict(connection.execute(f"SELECT key, value FROM {name}.meta").fetchall())


def write_meta(connection: DuckDBPyConnection, name: str, values: dict[str, str]) -> None:
    for key, value in values.items():
        connection.execute(f"DELETE FROM {name}.meta WHERE key = ?", [key])
        connection.execute(f"INSERT INTO {name}.meta VALUES (?, ?)", [key, value])


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0]
