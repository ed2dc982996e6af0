"""An invented release through import, embed, index and match, as a user would run them."""

import json
import shutil
from pathlib import Path

import pytest
from typer.testing import CliRunner

import satir
from satir.cli import app
from satir.errors import SatirError
from tests.terminology.invented import edition, zipped

TRIALS = {
    "NCT00000001": ("Zorblax growth", "Zorblax growth", "Heart failure\n* Creatinine > 2 mg/dL"),
    "NCT00000002": ("Flib pox", "Flib pox", "Cancer"),
}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).output


def verdicts(patient, db="satir.duckdb"):
    found = satir.match(patient, db=db, trials=list(TRIALS))
    return {match.trial[-1]: match.verdict for match in found.matches}


def study(trial, condition, inclusion, exclusion):
    criteria = f"Inclusion Criteria:\n\n* {inclusion}\n\nExclusion Criteria:\n\n* {exclusion}"
    return {
        "protocolSection": {
            "identificationModule": {"nctId": trial, "briefTitle": f"A treatment for {condition}"},
            "conditionsModule": {"conditions": [condition]},
            "eligibilityModule": {"eligibilityCriteria": criteria},
        }
    }


@pytest.fixture
def site(snomed, tmp_path, monkeypatch):
    """The current folder, with the imported terminology and an index that uses it."""
    folder = tmp_path / "site"
    folder.mkdir()
    monkeypatch.chdir(folder)
    shutil.copy(snomed.path, folder)
    Path("trials.json").write_text(json.dumps({"studies": [study(id_, *row) for id_, row in TRIALS.items()]}))
    run("index", "trials.json", "--terminology", "snomed.terminology", "--encoder", "none")
    return folder


def test_import_writes_the_same_file_under_the_default_name(snomed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    said = run("terminology", "import", zipped(edition().files(), tmp_path / "release.zip"))
    assert "SNOMED CT 20250101, with 32 clinical concepts" in said
    assert Path("snomed.terminology").read_bytes() == snomed.path.read_bytes()


def test_a_match_reasons_with_the_release(site):
    assert "SNOMED CT 20250101" in run("info")
    assert verdicts("She has a deep zorblax growth.") == {"1": "possible", "2": "ineligible"}
    assert verdicts("Zorblax growth and zorblax heart weakness.")["1"] == "ineligible"
    assert verdicts("Zorblax growth. Quux creatinine reading 3.1 mg/dL.")["1"] == "ineligible"


@pytest.mark.parametrize(
    ("code", "verdict"), [("103", "ineligible"), ("901", "ineligible"), ("113", "possible")]
)
def test_a_fhir_code_needs_no_words(site, code, verdict):
    condition = {
        "resourceType": "Condition",
        "clinicalStatus": {"coding": [{"code": "active"}]},
        "code": {"coding": [{"system": "http://snomed.info/sct", "code": code}]},
    }
    resources = [{"resourceType": "Patient", "id": "p"}, condition]
    bundle = {"resourceType": "Bundle", "entry": [{"resource": resource} for resource in resources]}
    Path("bundle.json").write_text(json.dumps(bundle))
    assert verdicts(Path("bundle.json"))["2"] == verdict


def test_an_index_moves_alone_or_with_its_terminology(site, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert verdicts("Zorblax growth.", shutil.copy(site / "satir.duckdb", tmp_path))["2"] == "ineligible"
    db = site.rename(tmp_path / "moved") / "satir.duckdb"
    assert verdicts("Zorblax growth.", db)["2"] == "ineligible"
    assert satir.index(db=db).compiled == 0


def test_a_missing_terminology_is_named(site):
    Path("snomed.terminology").rename("renamed.terminology")
    with pytest.raises(SatirError, match=r"snomed\.terminology: the index was built with this terminology"):
        verdicts("Zorblax growth.")
    with pytest.raises(SatirError, match=r"snomed\.terminology: the index was built with this terminology"):
        satir.index()
    assert satir.index(terminology="renamed.terminology").compiled == 0
    assert verdicts("Zorblax growth.")["2"] == "ineligible"


def test_a_changed_terminology_is_refused_until_the_trials_are_compiled_again(site, terminology):
    shutil.copy(terminology.path, "snomed.terminology")
    with pytest.raises(SatirError, match="has changed since the index was built"):
        verdicts("Flib pox.")
    assert satir.index().compiled == 2
    assert verdicts("Zorblax growth.")["2"] != "ineligible"


def hits(*arguments):
    found = json.loads(run("terminology", "search", "--format", "json", *arguments))["hits"]
    return [(hit["concept"], hit["found_by"]) for hit in found]


def test_search_needs_no_embeddings(site):
    assert "SCT:103 Deep zorblax growth (condition)" in run("terminology", "search", "deep zorblax growths")
    assert hits("901") == hits("SCT:901") == [("SCT:102", "code")]
    assert hits("SCT:113") == [("SCT:113", "id")]
    assert hits("odd", "flib", "pox") == [("SCT:113", "part of the text")]
    assert hits("flib pox", "--terminology", "default", "--no-linker") == []


def test_the_linker_finds_what_the_dictionary_misses_and_proves_nothing(site, model):
    """The tiny model reads 23 letters, so a word that is misspelt after them has a term's own vector."""
    assert "snomed.embeddings" in run("terminology", "embed", "--model", model, "--threshold", 0.9999)
    assert hits("zorblax growth")[:2] == [("SCT:102", "dictionary"), ("SCT:102", "linker")]
    misspelt = "She has zorblaxiform quuxoblastomma."
    assert verdicts(misspelt)["1"] == "unlikely"
    assert satir.index(linker=True).compiled == 2
    assert verdicts(misspelt) == {"1": "possible", "2": "unlikely"}
