import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satir.logic import programs
from satir.logic.atoms import Has, Measure, Opaque, Relation, Within
from satir.logic.clauses import BUDGET, project
from satir.logic.formulas import all_of, any_of, at_least, negate
from satir.logic.intervals import Interval
from satir.logic.solver import Outcome, solver
from satir.store.draft import draft
from satir.store.gate import ruled_out
from satir.store.rows import Compilation, compilation_rows, trial_rows
from satir.store.snapshot import Snapshot
from satir.trials.compiler import Program
from satir.trials.reading import Cohort, Requirement, Side
from satir.trials.trial import Trial
from tests.strategies import formulas, proofs

A, B, C = (Has(Relation.FINDING, name) for name in "ABC")
X = Measure("x")


def stored(path, trials):
    """An index of trials, each a list of cohorts, each a list of formulas."""
    with draft(path) as index:
        for number, cohorts in enumerate(trials):
            trial = Trial(id=f"T{number:04}")
            made = [
                Program(
                    Cohort("", tuple(Requirement("", Side.INCLUSION, formula) for formula in cohort)),
                    programs.write_program(cohort),
                )
                for cohort in cohorts
            ]
            rows = compilation_rows(Compilation(trial.id, "recipe", made, [], {}, {}, None))
            index.stage([trial_rows(trial, trial.model_dump_json()), rows])
        index.plan()
        index.lacking({})
        index.publish({"choices": "{}"})
    return Snapshot(path)


def refuted(program, proof):
    names = programs.name_variables(each.formula for each in program.cohort.requirements)
    claims = "".join(
        f"(assert {programs.equals(names[v], value)})" for v, value in proof.items() if v in names
    )
    return solver().check(program.smt + claims) is Outcome.UNSAT


def test_the_gate_drops_only_what_z3_refutes(tmp_path):
    trials = []

    @settings(max_examples=150)
    @given(st.lists(st.lists(formulas, min_size=1, max_size=2), min_size=1, max_size=2))
    def generate(cohorts):
        trials.append(cohorts)

    generate()
    snapshot = stored(tmp_path / "index.duckdb", trials)
    compiled = snapshot.programs(snapshot.ids)
    dropped = []

    @settings(max_examples=60)
    @given(proofs)
    def check(proof):
        for position in ruled_out(snapshot, range(len(trials)), proof.get):
            assert all(refuted(program, proof) for program in compiled[snapshot.ids[position]])
            dropped.append(position)

    check()
    assert len(dropped) > 200


CASES = {
    "a refuted inclusion": ([[A]], {A: False}, True),
    "an unknown": ([[A]], {B: False}, False),
    "every arm refuted": ([[any_of(A, B)]], {A: False, B: False}, True),
    "one arm left": ([[any_of(A, B)]], {A: False}, False),
    "an opaque arm": ([[any_of(A, Opaque("frail"))]], {A: False}, False),
    "an opaque conjunct": ([[all_of(A, Opaque("frail"))]], {A: False}, True),
    "too few left": ([[at_least(2, [A, B, C])]], {A: False, C: False}, True),
    "another cohort": ([[A], [B]], {A: False}, False),
    "a cohort with no clauses": ([[A], [Opaque("controls")]], {A: False}, False),
    "every cohort": ([[A], [B]], {A: False, B: False}, True),
    "an open end": ([[Within(X, Interval(low=18))]], {X: Interval(17, 18, high_open=True)}, True),
    "a closed end": ([[Within(X, Interval(low=18))]], {X: Interval(17, 18)}, False),
    "inside an excluded range": ([[negate(Within(X, Interval(1, 5)))]], {X: Interval.point(5)}, True),
}


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    return stored(tmp_path_factory.mktemp("gate") / "index.duckdb", [case[0] for case in CASES.values()])


@pytest.mark.parametrize("name", CASES)
def test_what_the_gate_drops(examples, name):
    _, proof, expected = CASES[name]
    assert bool(ruled_out(examples, [list(CASES).index(name)], proof.get)) == expected


def test_clauses_past_the_budget_are_dropped_whole():
    pairs = [all_of(Has(Relation.FINDING, f"a{i}"), Has(Relation.FINDING, f"b{i}")) for i in range(40)]
    assert len(project(any_of(*pairs[:6]))) == BUDGET
    assert project(all_of(A, any_of(*pairs))) == project(A)
