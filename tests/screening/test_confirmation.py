"""A match goes ahead on the evaluator's verdicts, but what it returns is Z3's."""

import pytest

from satir.logic.solver import Outcome, Solver
from satir.matching.check.case import Case, Verdict

NOTE = "40-year-old woman with asthma and diabetes. ECOG 2. Hemoglobin 11 g/dL."


def outcome(result):
    return result.model_dump(exclude={"timing_ms"})


@pytest.mark.parametrize("ineligible", [False, True])
@pytest.mark.parametrize("foreseen", list(Verdict))
def test_a_wrong_forecast_changes_nothing(match, monkeypatch, foreseen, ineligible):
    right = match(NOTE, ineligible=ineligible, gate=False)
    assert len({each.verdict for each in right.matches}) > 1
    monkeypatch.setattr(Case, "_evaluated", lambda case: foreseen)
    assert outcome(match(NOTE, ineligible=ineligible, gate=False)) == outcome(right)


def test_a_trial_that_z3_could_not_check_is_not_ruled_out(match, monkeypatch):
    assert "ineligible" in {each.verdict for each in match(NOTE, ineligible=True, gate=False).matches}
    monkeypatch.setattr(Solver, "check", lambda solver, script: Outcome.UNKNOWN)
    monkeypatch.setattr(Solver, "check_each", lambda solver, scripts: [Outcome.UNKNOWN] * len(scripts))
    assert {each.verdict for each in match(NOTE, ineligible=True, gate=False).matches} == {"possible"}
