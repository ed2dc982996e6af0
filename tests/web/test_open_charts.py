import json
import random
import time
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

import satir
from satir.logic.solver import Solver
from satir.patients.notes import RuleReader
from satir.web import open_charts
from satir.web.app import create_app
from satir.web.open_charts import OpenCharts

EXAMPLES = Path(__file__).parents[2] / "examples"
VALUES = {"yes_no": [True, False], "number": [0, 1, 3, 12], "text": ["II", "IV"]}


def serving(db, seconds=60):
    app = create_app(db)
    app.state.workers._local.charts = charts = OpenCharts(seconds)
    return TestClient(app, base_url="http://localhost"), charts


def match(client, patient, **options):
    query = {"patient": patient, "ineligible": True, "as_of": "2026-12-01"} | options
    return client.post("/api/v1/match", json=query).json() | {"timing_ms": None}


def watch(monkeypatch, owner, name):
    """The first argument of each call."""
    calls, original = [], getattr(owner, name)
    monkeypatch.setattr(
        owner, name, lambda self, first, *rest: calls.append(first) or original(self, first, *rest)
    )
    return calls


def test_a_document_is_read_once_through_answers_filters_and_edits(db, monkeypatch):
    client, _ = serving(db)
    first, second = {"date": "2026-10-01", "text": "Has asthma."}, {"date": "2026-11-01", "text": "ECOG 1."}
    read = watch(monkeypatch, RuleReader, "read")
    match(client, {"documents": [first]})
    match(client, {"documents": [first]}, answers=[{"about": "ECOG", "value": 1}], filters={"phases": ["2"]})
    match(client, {"documents": [first, second]}, as_of="2026-12-02")
    assert [text.strip().splitlines()[-1] for text in read] == ["Has asthma.", "ECOG 1."]


def test_z3_checks_again_only_what_an_answer_bears_on(db, note, monkeypatch):
    client, _ = serving(db)
    checked = watch(monkeypatch, Solver, "_ask")
    match(client, {"text": note})
    assert "".join(checked).count("(check-sat)") >= 3
    checked.clear()
    match(client, {"text": note}, filters={"countries": ["France"]})
    assert not checked
    result = match(client, {"text": note}, answers=[{"about": "ECOG", "value": 3}])
    assert [each["verdict"] for each in result["matches"]].count("ineligible") == 2
    scripts = "".join(checked).split("(push)")[1:]
    assert len({script.partition("(assert ")[0] for script in scripts}) == 1


def test_a_chart_expires_though_no_request_comes(db, note):
    client, charts = serving(db, seconds=0.5)
    match(client, {"text": note})
    deadline = time.monotonic() + 30
    while len(charts) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert len(charts) == 0


@pytest.mark.parametrize(
    ("seconds", "limits", "kept"),
    [(60, {}, 3), (0, {}, 0), (60, {"CHARTS": 2}, 2), (60, {"CHARACTERS": 9}, 1)],
)
def test_only_so_much_is_kept(db, note, monkeypatch, seconds, limits, kept):
    for name, value in limits.items():
        monkeypatch.setattr(open_charts, name, value)
    client, charts = serving(db, seconds)
    for grade in range(3):
        match(client, {"text": f"{note} ECOG {grade}."})
    assert len(charts) == kept


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    db = tmp_path_factory.mktemp("examples") / "index.duckdb"
    satir.index(EXAMPLES / "trials.json", db=db, encoder="none", workers=1)
    return db


def next_change(result, options, chance):
    """Something that a coordinator might do next."""
    answers = options.get("answers", [])
    asked = [question for each in result["matches"] for question in each["questions"]]
    criteria = [(each["trial"], one["text"]) for each in result["matches"] for one in each["criteria"]]
    changes = [
        {"answers": [*answers, chance.choice(result["facts"])["correction"]]},
        {"answers": answers[1:]},
        {"filters": chance.choice([{}, {"phases": ["2"]}, {"statuses": ["recruiting"]}])},
        {"objective": chance.choice(["treat-chief", "relevant-to-any"]), "top": chance.choice([2, 20])},
    ]
    for each in chance.sample(asked, min(3, len(asked))):
        changes.append(
            {"answers": [*answers, each["answer"] | {"value": chance.choice(VALUES[each["kind"]])}]}
        )
    for trial, text in chance.sample(criteria, min(1, len(criteria))):
        changes.append(
            {"answers": [*answers, {"trial": trial, "criterion": text, "value": chance.random() < 0.5}]}
        )
    return chance.choice(changes)


@pytest.mark.parametrize("seed", range(2))
def test_an_update_equals_a_match_from_nothing(examples, seed):
    (remembering, _), (forgetting, _) = serving(examples), serving(examples, seconds=0)
    patient, chance = {"text": (EXAMPLES / "patient.txt").read_text(encoding="utf-8")}, random.Random(seed)
    options, result, seen = {}, match(remembering, patient), set()
    for _ in range(20):
        changed = options | next_change(result, options, chance)
        reply = match(remembering, patient, **changed)
        assert reply == match(forgetting, patient, **changed)
        if "matches" in reply:
            options, result = changed, reply
            seen.add(json.dumps(reply["matches"]))
    assert len(seen) > 5
