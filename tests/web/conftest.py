import json

import pytest
from fastapi.testclient import TestClient

import satir
from satir.web.app import create_app

SITES = {
    "Lyon": {"country": "France", "geoPoint": {"lat": 45.75, "lon": 4.85}},
    "Boston": {"country": "United States", "geoPoint": {"lat": 42.36, "lon": -71.06}},
}


def study(number, title, inclusion, exclusion, city, status="RECRUITING"):
    criteria = f"Inclusion Criteria:\n\n* Asthma\n* {inclusion}\n\nExclusion Criteria:\n\n* {exclusion}"
    site = {"facility": f"{city} Example Hospital", "city": city, "status": status} | SITES[city]
    return {
        "protocolSection": {
            "identificationModule": {"nctId": f"NCT0000000{number}", "briefTitle": title},
            "statusModule": {"overallStatus": status, "lastUpdatePostDateStruct": {"date": "2026-01-05"}},
            "conditionsModule": {"conditions": ["Asthma"]},
            "designModule": {"studyType": "INTERVENTIONAL", "phases": ["PHASE2"]},
            "eligibilityModule": {"eligibilityCriteria": criteria},
            "contactsLocationsModule": {
                "centralContacts": [{"name": "Study office", "email": "office@example.org"}],
                "locations": [site],
            },
        }
    }


STUDIES = [
    study(1, "An Inhaler for Asthma", "ECOG performance status 0-1", "Diabetes mellitus", "Lyon"),
    study(2, "A Tablet for Asthma", "Hemoglobin ≥ 10 g/dL", "Hypertension", "Boston"),
    study(
        3, "=Asthma <i>and</i> Sleep", "Owns a <b>bicycle</b>", "Pregnancy", "Boston", "NOT_YET_RECRUITING"
    ),
]


@pytest.fixture(scope="session")
def note():
    """Its first character is two UTF-16 units long, and it has markup of its own."""
    return "🫁 Adult man with asthma and hypertension. <u>No</u> fever.\nNo diabetes mellitus. Hemoglobin 14 g/dL."


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("web")
    (folder / "trials.json").write_text(json.dumps(STUDIES), encoding="utf-8")
    satir.index(folder / "trials.json", db=folder / "index.duckdb", encoder="none", workers=1)
    return folder / "index.duckdb"


@pytest.fixture(scope="session")
def client(db):
    with TestClient(create_app(db), base_url="http://localhost:8000") as client:
        yield client
