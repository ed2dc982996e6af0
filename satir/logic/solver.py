"""Z3, spoken to in SMT-LIB text.

A Z3 context is not thread-safe, so each thread has its own. Every question is asked in its own scope and leaves
nothing behind; after an error, which may swallow a `pop`, the context is replaced.
"""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from typing import TypeVar

import z3

Item = TypeVar("Item")

# Work is bounded in Z3's steps, not in seconds, so that a busy machine gives the same answers.
STEP_LIMIT = 2_000_000
_QUESTIONS_PER_CONTEXT = 20_000
_CORES = "(set-option :produce-unsat-cores true)(set-option :smt.core.minimize true)"


class Outcome(StrEnum):
    SAT = "sat"
    UNSAT = "unsat"
    UNKNOWN = "unknown"


class RejectedError(Exception):
    """Z3 did not accept the text."""


class Solver:
    def __init__(self, options: str = "") -> None:
        self._options = f"{options}(set-option :rlimit {STEP_LIMIT})(set-logic QF_LRA)"
        self._restart()

    def check(self, script: str) -> Outcome:
        """Whether the script's assertions, with those kept, can all hold."""
        return Outcome(self._ask(f"(push){script}(check-sat)(pop)"))

    def check_each(self, scripts: Sequence[str]) -> list[Outcome]:
        """As `check` does for each, but in one call, all through which Python's lock is free."""
        together = "".join(f"(push){script}(check-sat)(pop)" for script in scripts)
        answers = self._ask(together, len(scripts)).split()
        if len(answers) == len(scripts) and Outcome.UNKNOWN not in answers:
            return list(map(Outcome, answers))
        return list(map(self.check, scripts))

    def core(self, script: str) -> list[str]:
        """The names of a minimal set of assertions, of the script's and those kept, that cannot hold together."""
        # Which of several cores Z3 gives depends on what its context has seen before, so a new one is asked.
        answer = Solver(_CORES)._ask(f"{''.join(self._kept)}{script}(check-sat)(get-unsat-core)")
        return sorted(answer.partition("(")[2].rstrip(")").split())

    @contextmanager
    def growing(self) -> Iterator[None]:
        """A scope in which `keep` builds up a program."""
        try:
            yield
        finally:
            if self._kept:
                self._ask(f"(pop {len(self._kept)})")
                self._kept.clear()

    def keep(self, script: str) -> Outcome:
        """Add to the growing program, or roll back unless it stays satisfiable."""
        outcome = Outcome(self._ask(f"(push){script}(check-sat)"))
        if outcome is Outcome.SAT:
            self._kept.append(script)
        elif outcome is Outcome.UNSAT:
            self._ask("(pop)")
        return outcome

    def _restart(self, kept: list[str] | None = None) -> None:
        # A context takes 17 MB. Freed first, the old one leaves room for the new, and the process does not grow.
        vars(self).pop("_context", None)
        self._context = z3.Context()
        self._asked = 0
        self._kept = kept or []
        self._run(self._options + "".join(f"(push){script}" for script in self._kept))

    def _run(self, script: str) -> str:
        return str(z3.Z3_eval_smtlib2_string(self._context.ref(), script)).strip()

    def _ask(self, script: str, questions: int = 1) -> str:
        self._asked += questions
        if self._asked > _QUESTIONS_PER_CONTEXT:
            self._restart(self._kept)
        try:
            answer = self._run(script)
        except z3.Z3Exception as error:
            if "canceled" not in str(error) and "resource" not in str(error):
                self._restart(self._kept)
                raise RejectedError(str(error)) from error
            answer = Outcome.UNKNOWN
        if Outcome.UNKNOWN in answer:
            self._restart(self._kept)
        return answer


def minimal(items: Sequence[Item], refuted: Callable[[list[Item]], bool]) -> list[Item]:
    """Shrink an unsat core until every item is needed. Earlier ones are kept, so the result is always the same."""
    kept = list(items)
    for item in reversed(items):
        if refuted(rest := [other for other in kept if other != item]):
            kept = rest
    return kept


_local = threading.local()


def solver() -> Solver:
    """This thread's solver."""
    if not hasattr(_local, "solver"):
        _local.solver = Solver()
    found: Solver = _local.solver
    return found
