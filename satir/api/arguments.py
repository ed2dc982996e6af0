"""The forms in which the verbs take paths and choices."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from satir.errors import SatirError
from satir.options import Objective

AnyPath = str | PathLike[str]


def paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    return [Path(given)] if isinstance(given, str | PathLike) else [Path(each) for each in given]


def strings(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def objective_of(name: str) -> Objective:
    try:
        return Objective(name)
    except ValueError:
        raise SatirError(f"The objective must be one of {', '.join(Objective)}, not {name!r}.") from None


def candidates_of(given: int | str) -> int | None:
    try:
        return None if given == "all" else int(given)
    except ValueError:
        raise SatirError(f"candidates must be a number or 'all', not {given!r}.") from None


def refuse(error: SatirError) -> None:
    raise error
