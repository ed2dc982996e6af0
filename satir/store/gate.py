"""The SQL gate: which trials proof alone rules out, without a solver.

An arm is refuted when what is proved of its variable lies wholly outside its range. A clause fails when all its
arms are refuted, a cohort when any clause fails, and a trial only when every cohort does. The queries are built
once, as trees, and everything about a patient goes in as a parameter.
"""

from collections.abc import Callable, Sequence
from functools import cache

from sqlglot import exp

from satir.logic.atoms import Has, Measure
from satir.logic.clauses import as_range
from satir.logic.programs import Value
from satir.store.rows import read_variable
from satir.store.snapshot import Snapshot


def ruled_out(
    snapshot: Snapshot,
    positions: Sequence[int],
    proof: Callable[[Has | Measure], Value | None],
    bears_on: Callable[[str], bool] = lambda concept: True,
) -> set[int]:
    """Those of the trials at `positions` that cannot match, given what `proof` says of each variable.

    `bears_on` spares the question for concepts of which nothing is known.
    """
    candidates = {"positions": list(positions)}
    used = snapshot.rows(_variables(), candidates)
    values = {key: proof(read_variable(key)) for concept, key in used if bears_on(concept)}
    proved = {key: as_range(value) for key, value in values.items() if value is not None}
    if not proved:
        return set()
    lows, highs = zip(*proved.values(), strict=True)
    evidence = {"variable": list(proved), "low": list(lows), "high": list(highs)}
    return {position for (position,) in snapshot.rows(_refuted(), candidates | evidence)}


def _unnested(name: str) -> exp.Expr:
    return exp.Explode(this=exp.Placeholder(this=name)).as_(name)


def _arms(*columns: exp.Expr) -> exp.Select:
    is_candidate = exp.column("position").isin(query=exp.select(_unnested("positions")))
    return exp.select(*columns).from_(exp.table_("gate")).where(is_candidate)


@cache
def _variables() -> str:
    return _arms(exp.column("concept"), exp.column("variable")).distinct().sql("duckdb")


@cache
def _refuted() -> str:
    def arm(name: str) -> exp.Column:
        return exp.column(name, "gate")

    def proved(name: str) -> exp.Column:
        return exp.column(name, "evidence")

    evidence = exp.select(*map(_unnested, ("variable", "low", "high"))).subquery("evidence")
    failed_clauses = (
        _arms(*map(arm, ("position", "cohorts", "cohort")))
        .join(evidence, on=arm("variable").eq(proved("variable")))
        .where(exp.or_(proved("high") < arm("low"), proved("low") > arm("high")))
        .group_by(*map(arm, ("position", "cohorts", "cohort", "clause", "arms")))
        .having(exp.Count(this=exp.Star()).eq(arm("arms")))
    )
    failed_cohorts = exp.Count(this=exp.Distinct(expressions=[exp.column("cohort")]))
    return (
        exp.select(exp.column("position"))
        .from_(failed_clauses.subquery("failed"))
        .group_by(exp.column("position"), exp.column("cohorts"))
        .having(failed_cohorts.eq(exp.column("cohorts")))
        .sql("duckdb")
    )
