"""What a user asks of a match."""

from dataclasses import dataclass

from satir.errors import SatirError
from satir.options import DEFAULT_CANDIDATES, DEFAULT_TOP, Objective


@dataclass(frozen=True)
class Request:
    objective: Objective = Objective.RELEVANT_TO_ANY
    top: int = DEFAULT_TOP
    candidates: int | None = DEFAULT_CANDIDATES  # None is every relevant trial.
    trials: tuple[str, ...] = ()  # Check just these, and list them whatever the verdict.
    ineligible: bool = False
    gate: bool = True

    def __post_init__(self) -> None:
        if self.top < 1:
            raise SatirError(f"top must be at least 1, not {self.top}.")
        if self.candidates is not None and self.candidates < 1:
            raise SatirError(f"candidates must be at least 1 or 'all', not {self.candidates}.")
