import io
import json
from pathlib import Path

import pytest

from satir.errors import SatirError
from satir.patients.record import Patient
from satir.patients.sources import patients_from_bytes, read_patients


def bundle(*resources):
    return json.dumps({"resourceType": "Bundle", "entry": [{"resource": each} for each in resources]})


@pytest.mark.parametrize(
    "text",
    [
        "Ménière disease\r\nT 38°C\r\n",
        "[**2148-10-1**] admitted",
        "[ ] smoker",
        "<5 cigarettes",
        "History\ngout",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_note_is_kept_exactly(text, encoding):
    assert patients_from_bytes(text.encode(encoding), "ward/p1.txt") == [Patient("p1", text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl", '{"_id": 1, "text": "Gout"}\n{"_id": "2", "text": "Flu"}\n'),
        ("a.json", '[{"patient_id": 1, "note": "Gout"}, {"patient_id": 2, "note": "Flu"}]'),
        ("a.csv", "Notes;\nMRN;Note\n1;Gout\n\n2;Flu\n"),
        ("a.txt", "id\ttext\n1\tGout\n2\tFlu\n"),
        ("a.xml", '<topics><topic number="1">\nGout\n</topic><topic number="2">Flu</topic></topics>'),
    ],
)
def test_many_patients(name, content):
    assert patients_from_bytes(content.encode(), name) == [Patient("1", "Gout"), Patient("2", "Flu")]


def test_age_and_sex_columns_follow_the_note():
    [patient] = patients_from_bytes(b"Age,Gender,Text\n0,F,Jaundice\n", "ward.csv")
    assert patient == Patient("ward-1", "Jaundice\n\nage: 0\nsex: F")


def test_a_form_becomes_lines_without_its_blank_fields():
    form = (
        '<topic number="1" template="gout"><field name="age">50</field><field name="prior stroke"/></topic>'
    )
    assert patients_from_bytes(form.encode(), "a.xml") == [Patient("1", "condition: gout\nage: 50")]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO("Hb ≥ 9".encode()), encoding="ascii"))
    assert list(read_patients([Path("-")], pytest.fail)) == [Patient("stdin", "Hb ≥ 9")]


def test_a_folder_reports_an_empty_note_and_tells_namesakes_apart(tmp_path):
    for name, text in {"a.md": "Gout", "a.txt": "Flu", "b.txt": " \n"}.items():
        (tmp_path / name).write_text(text)
    reported = []
    assert list(read_patients([tmp_path], reported.append)) == [Patient("a", "Gout"), Patient("a#2", "Flu")]
    assert [str(error) for error in reported] == [f"{tmp_path / 'b.txt'}: the note is empty."]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", "\u00a0\n", "the note is empty"),
        ("a.txt", "secret " * 150_000, "longer than 1,000,000 characters"),
        ("a.jsonl", '{"_id": "1", "text": "secret', "line 1, column 22: not valid JSON"),
        ("a.jsonl", '{"_id": "1", "text": ["secret"]}', "not a patient"),
        ("a.csv", "id,text\n1,secret, unquoted\n", "line 2: has 3 cells"),
        ("a.csv", "1,secret\n", "no column headed text"),
        ("a.xml", "<topics><topic>secret & more</topic></topics>", "not valid XML"),
        ("a.json", '{"protocolSection": {}}', "a trial, not a patient"),
        ("a.json", '{"resourceType": "Patient", "id": "secret"}', "a lone FHIR resource"),
        ("a.json", bundle(), "the bundle is empty"),
        ("a.json", bundle(*({"resourceType": "Patient", "id": n} for n in "12")), "holds 2 patients"),
        ("a.json", bundle({"extension": json.loads("[" * 150 + "]" * 150)}), "nested more than"),
    ],
    ids=range(12),
)
def test_a_refusal_names_the_cause_and_quotes_nothing(name, content, cause):
    with pytest.raises(SatirError, match=f"^{name}.*{cause}") as refusal:
        patients_from_bytes(content.encode(), name)
    assert "secret" not in str(refusal.value)


@pytest.mark.parametrize(
    ("name", "count"), [("trec-topics-2021.xml", 75), ("trec-topics-2023.xml", 40), ("fhir-mcode.json", 1)]
)
def test_real_files(shared, name, count):
    assert len(list(read_patients([shared / "formats" / name], pytest.fail))) == count
