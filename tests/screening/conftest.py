"""One small index of invented asthma trials, each made to show one thing."""

from datetime import date

import pytest

import satir
from tests.indexes import study, write

LYON = {"city": "Lyon", "country": "France", "geoPoint": {"lat": 45.75, "lon": 4.85}}
GENEVA = {"city": "Genève", "country": "Switzerland", "geoPoint": {"lat": 46.2, "lon": 6.15}}
OREGON = {
    "city": "Portland",
    "state": "Oregon",
    "country": "United States",
    "geoPoint": {"lat": 45.5, "lon": -122.7},
}
MAINE = {**OREGON, "state": "Maine", "geoPoint": {"lat": 43.7, "lon": -70.3}}


def placed(made, *sites):
    made["protocolSection"]["contactsLocationsModule"] = {"locations": list(sites)}
    return made


def phased(*phases):
    return {"studyType": "INTERVENTIONAL", "phases": list(phases)}


STUDIES = [
    placed(
        study(1, include=["ECOG 0-1"], design=phased("PHASE1", "PHASE2")),
        {**LYON, "status": "COMPLETED"},
        {**GENEVA, "status": "RECRUITING", "contacts": [{"name": "Study desk", "phone": "+41 00"}]},
    ),
    placed(study(2, include=["ECOG 0-2"], exclude=["Pregnancy"], design=phased("PHASE3")), LYON),
    placed(
        study(3, include=["Hemoglobin >= 9 g/dL"], status="NOT_YET_RECRUITING", design=phased("PHASE3")), LYON
    ),
    placed(study(4, exclude=["Chemotherapy within 4 weeks"], design=phased("PHASE3")), OREGON, MAINE),
    study(5, include=["Age 18 to 65 years"], design={"studyType": "OBSERVATIONAL"}, title="=Asthma registry"),
    placed(study(6, include=["Owns a trampoline"], exclude=["Diabetes mellitus"]), {"city": "Nowhere"}),
    study(7, "Lung cancer", include=["EGFR mutation"]),
    study(8, "Healthy adults", title="Inhaled Drug Levels"),
]


@pytest.fixture(scope="session")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    satir.index(
        write(folder / "trials.jsonl", STUDIES), db=folder / "index.duckdb", encoder="none", workers=1
    )
    return folder / "index.duckdb"


@pytest.fixture
def match(db):
    def run(note="40-year-old woman with asthma.", **options):
        return satir.match(note, db=db, as_of=date(2030, 1, 1), **options)

    return run


@pytest.fixture
def check(match):
    return lambda trial, *note, **options: match(*note, trials=trial, **options).matches[0]
