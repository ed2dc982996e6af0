import subprocess
import sys
from itertools import pairwise, product
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from satir.logic import programs, solver
from satir.logic.atoms import Measure, Opaque
from satir.logic.evaluate import evaluate, unknowns
from satir.logic.formulas import AtLeast, Not, rewrite
from satir.logic.intervals import Interval, tidy
from satir.logic.solver import Outcome, RejectedError, Solver
from tests.strategies import ENDS, formulas, proofs

# A point in every stretch that the generated ends mark out.
_ends = [tidy(end) for end in ENDS]
POINTS = [Interval.point(x) for x in (-9, *_ends, *((a + b) / 2 for a, b in pairwise(_ends)), 1e22)]


def script(requirements, proof):
    names = programs.name_variables(requirements)
    claims = "".join(
        f"(assert {programs.equals(names[v], value)})" for v, value in proof.items() if v in names
    )
    return programs.write_program(requirements) + claims


def check(requirements, proof):
    return solver.solver().check(script(requirements, proof))


def worlds(requirements, proof):
    def choices(variable):
        if isinstance(variable, Measure):
            return [point for point in POINTS if proof.get(variable, Interval()).contains(point)]
        return [proof[variable]] if variable in proof else [False, True]

    variables = list(programs.name_variables(requirements))
    return (dict(zip(variables, values, strict=True)) for values in product(*map(choices, variables)))


@settings(max_examples=300)
@given(st.lists(formulas, min_size=1, max_size=3), proofs)
def test_z3_agrees_with_the_plain_evaluator(requirements, proof):
    possible = any(
        all(evaluate(formula, number, world) for number, formula in enumerate(requirements))
        for world in worlds(requirements, proof)
    )
    assert check(requirements, proof) is (Outcome.SAT if possible else Outcome.UNSAT)


@settings(max_examples=200)
@given(formulas, proofs)
def test_what_partial_evidence_settles_holds_in_every_world(formula, proof):
    outcomes = {evaluate(formula, 0, world) for world in worlds([formula], proof)}
    assert evaluate(formula, 0, proof) is None or outcomes == {evaluate(formula, 0, proof)}
    residue = unknowns(formula, 0, proof)
    assert evaluate(formula, 0, proof) is (residue if isinstance(residue, bool) else None)


@given(formulas, proofs)
def test_folding_keeps_the_meaning(formula, proof):
    folded = rewrite(formula, lambda atom, positive: atom)
    assert all(
        evaluate(formula, 0, world) == evaluate(folded, 0, world) for world in worlds([formula], proof)
    )


def test_opaque_atoms_are_not_shared_between_requirements():
    assert check([Opaque("frail"), Not(Opaque("frail"))], {}) is Outcome.SAT
    assert check([AtLeast(2, (Opaque("frail"), Not(Opaque("frail"))))], {}) is Outcome.UNSAT


def test_a_stock_z3_runs_a_program():
    program = programs.write_program([AtLeast(2, (Opaque("a"), Opaque("b"), Opaque("c")))])
    z3 = Path(sys.executable).with_name("z3")
    if not z3.exists():
        pytest.skip("this z3-solver wheel has no z3 command")
    done = subprocess.run(
        [z3, "-in"], input=f"{program}(check-sat)", text=True, capture_output=True, check=True
    )
    assert done.stdout == "sat\n"


def test_an_error_does_not_spoil_later_answers():
    z3 = Solver()
    with pytest.raises(RejectedError):
        z3.check("(assert false)(assert (or |")
    assert z3.check("") is Outcome.SAT


@given(st.lists(st.tuples(formulas, proofs), max_size=4))
def test_checking_together_is_checking_each(questions):
    scripts = [script([formula], proof) for formula, proof in questions]
    assert solver.solver().check_each(scripts) == list(map(solver.solver().check, scripts))


def test_growing_rolls_back_what_would_not_be_satisfiable():
    z3 = Solver()
    with z3.growing():
        assert z3.keep("(declare-const a Bool)(assert a)") is Outcome.SAT
        assert z3.keep("(assert (not a))") is Outcome.UNSAT
        with pytest.raises(RejectedError):
            z3.keep("(assert undeclared)")
        assert z3.check("") is Outcome.SAT
        assert z3.check("(assert (not a))") is Outcome.UNSAT
    assert z3.check("(declare-const a Bool)(assert (not a))") is Outcome.SAT


def test_running_out_of_steps_is_unknown(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(solver, "STEP_LIMIT", 1)
        program = programs.write_program([Opaque("a"), Opaque("b")])
        outcomes = [Solver().check(program), *Solver().check_each([program, program])]
    assert Solver().check("") is Outcome.SAT  # This also restores the limit, which is global to the process.
    assert outcomes == [Outcome.UNKNOWN] * 3
