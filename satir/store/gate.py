"""The SQL gate: which trials proof alone rules out, without a solver.

An arm is refuted when what is proved of its variable lies wholly outside its range. A clause fails when all its
arms are refuted, a cohort when any clause fails, and a trial only when every cohort does. Everything about a
patient goes into the query as a parameter.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from pydantic_core import from_json

from satir.logic.atoms import Has, Measure
from satir.logic.clauses import as_range
from satir.logic.programs import Value
from satir.store import database
from satir.store.rows import read_variable
from satir.store.snapshot import Snapshot

_EVIDENCE = ("number", "low", "high")


def ruled_out(
    snapshot: Snapshot,
    positions: Sequence[int],
    proof: Callable[[Has | Measure], Value | None],
    bears_on: Callable[[str], bool] = lambda concept: True,
) -> set[int]:
    """Those of the trials at `positions` that cannot match, given what `proof` says of each variable.

    `bears_on` spares the question for concepts of which nothing is known.
    """
    proved = [
        (number, *as_range(value))
        for number, concept, key in _variables(snapshot, positions)
        if bears_on(concept) and (value := proof(read_variable(key))) is not None
    ]
    if not proved:
        return set()
    evidence = dict(zip(_EVIDENCE, map(list, zip(*proved, strict=True)), strict=True))
    failed = set(snapshot.rows(database.query("gate"), {"position": list(positions), **evidence}))
    counts = Counter((position, cohorts) for position, cohorts, _ in failed)
    return {position for (position, cohorts), count in counts.items() if count == cohorts}


def _variables(snapshot: Snapshot, positions: Sequence[int]) -> Iterator[tuple[int, str, bytes]]:
    gated, variables = snapshot.packed("gated"), snapshot.packed("variables")
    for number in {number for position in positions for number in from_json(gated[position])}:
        concept, _, key = variables[number].rpartition(b"\t")
        yield number, concept.decode(), key
