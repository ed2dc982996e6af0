import json

import pytest
from typer.testing import CliRunner

import satir
from satir.cli import app
from tests.scripted_server import entries, failure

NOTE = "A 40-year-old man with asthma. He works nights."
EXCLUSIONS = ("Shift work", "Deep-sea diving", "Asthma in a man under 50 years of age")


@pytest.fixture(scope="module")
def db(tmp_path_factory):
    folder = tmp_path_factory.mktemp("review")
    studies = [
        {
            "protocolSection": {
                "identificationModule": {"nctId": f"NCT0000000{number}", "briefTitle": "Inhalers for asthma"},
                "conditionsModule": {"conditions": ["Asthma"]},
                "eligibilityModule": {
                    "eligibilityCriteria": f"Inclusion Criteria:\n* Asthma\nExclusion Criteria:\n* {barred}",
                    "minimumAge": "60 Years" if number == 2 else "18 Years",
                },
            }
        }
        for number, barred in enumerate(EXCLUSIONS)
    ]
    (folder / "trials.json").write_text(json.dumps({"studies": studies}))
    satir.index(folder / "trials.json", db=folder / "index.duckdb", encoder="none")
    return folder / "index.duckdb"


def doubt(server, criterion, quotes):
    def answer(thing):
        if thing["text"] == criterion:
            return {"reason": "It fits him.", "quotes": quotes, "applies": "yes"}
        return {"reason": "", "quotes": [], "applies": "unclear"}

    server.stages["review"] = lambda call: entries(call.given["criteria"], answer)


def open_criterion(match):
    return next(each.text for each in match.criteria if each.status == "unknown")


def test_a_review_reorders_and_overrules_nothing(server, db, tmp_path):
    first, second, out = satir.match(NOTE, db=db, ineligible=True).matches
    assert not server.calls
    doubt(server, open_criterion(first), ["works  NIGHTS"])
    matches = satir.match(NOTE, db=db, ineligible=True, llm="m", review=5).matches
    assert [match.model_copy(update={"review": None}) for match in matches] == [second, first, out]
    [opinion] = matches[1].review.opinions
    assert (opinion.leaning, opinion.evidence[0].text) == ("fails", "works nights")
    assert matches[2].review is None
    assert not list(tmp_path.iterdir())


def test_only_the_first_n_are_reviewed(server, db):
    assert [bool(each.review) for each in satir.match(NOTE, db=db, llm="m", review=1).matches] == [
        True,
        False,
    ]


@pytest.mark.parametrize("quotes", [[], ["is a pilot"]])
def test_an_opinion_that_does_not_quote_the_note_is_left_out(server, db, quotes):
    first = satir.match(NOTE, db=db).matches[0]
    doubt(server, open_criterion(first), quotes)
    result = satir.match(NOTE, db=db, llm="m", review=2)
    assert (result.matches[0].trial, result.matches[0].review.opinions) == (first.trial, [])
    assert "no usable opinion on 1" in result.warnings[-1]


def test_the_command_shows_the_opinion_as_the_models_and_a_run_file_keeps_the_order(server, db, tmp_path):
    doubt(server, open_criterion(satir.match(NOTE, db=db).matches[0]), ["works nights"])
    (tmp_path / "note.txt").write_text(NOTE)
    command = ["match", str(tmp_path / "note.txt"), "--db", str(db), "--llm", "m", "--review", "2"]
    text = " ".join(CliRunner().invoke(app, command).stdout.split())
    assert "m thinks this fails" in text
    assert "“works nights”" in text
    run = CliRunner().invoke(app, [*command, "--format", "trec"]).stdout.splitlines()
    assert float(run[0].split()[4]) >= float(run[1].split()[4])


def test_the_models_facts_reach_the_match(server, db):
    server.stages["note-differential"] = lambda _: {"diagnoses": [{"name": "asthma", "quote": "whistles"}]}
    note = "A 40-year-old man who whistles."
    assert not satir.match(note, db=db).matches
    result = satir.match(note, db=db, llm="m")
    assert (len(result.matches), [name.lower() for name in result.inferred]) == (2, ["asthma"])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"review": 1}, "needs a model"),
        ({"review": -1, "llm": "m"}, "negative"),
        ({"llm": "m"}, "key was not"),
    ],
)
def test_a_match_that_cannot_be_made_as_asked_is_an_error(server, db, options, message):
    server.stages["*"] = lambda _: failure(401)
    with pytest.raises(satir.SatirError, match=message):
        satir.match(NOTE, db=db, **options)
