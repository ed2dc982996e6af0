"""One criterion against one note, from text to verdict. The cases are model-labelled."""

import json
from pathlib import Path

import pytest

from benchmarks.pairs import check, one_criterion

CASES = [json.loads(line) for line in Path(__file__).with_name("cases.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case['criterion']} / {case['note']}")
def test_only_proof_rules_out(case):
    verdict = check(one_criterion(case["criterion"], case["side"]), case["note"]).verdict
    assert (verdict == "ineligible") == case["ineligible"]
