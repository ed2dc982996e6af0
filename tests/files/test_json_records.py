import pytest

from satir.errors import SatirError
from satir.files import limits
from satir.files.archives import read_bytes
from satir.files.json_records import json_records


def records(text, name="f.json"):
    found = read_bytes(text.encode(), name, json_records)
    return [str(item) if isinstance(item, SatirError) else item for item in found]


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ('[{"a": 1}, {"a": 2}]', ["record 1", "record 2"]),
        ('[\n{"a": 1},\n{"a": 2}\n]', ["record 1", "record 2"]),
        ('{"a": 1}\r\n\r\n{"a": 2}', ["line 1", "line 3"]),
        ('{"a": 1}\r{"a": 2}\r', ["line 1", "line 2"]),
        ('{"a": 1}\n\ufeff{"a": 2}\n', ["line 1", "line 2"]),
        ('{\n "a": 1\n}\n{\n "a": 2\n}\n', ["line 1", "line 4"]),
    ],
)
@pytest.mark.parametrize("name", ["f.json", "f.txt"])
def test_layouts(text, places, name):
    assert records(text, name) == [(f"{name}, {place}", {"a": n}) for n, place in enumerate(places, 1)]


@pytest.mark.parametrize(
    ("line", "cause"),
    [('{"a": ', "cut short"), ('{"a": nope}', "expecting value"), ('{"a":' + "[" * 5000, "nested more than")],
)
def test_a_bad_first_line_costs_only_itself(line, cause):
    bad, good = records(line + '\n{"a": 2}\n', "f.jsonl")
    assert bad.startswith("f.jsonl, line 1")
    assert cause in bad
    assert good == ("f.jsonl, line 2", {"a": 2})


def test_a_bad_document_names_line_and_column():
    with pytest.raises(SatirError, match=r"f\.json, line 2, column 7: not valid JSON"):
        records('{\n "a": nope\n}')


def test_a_huge_array_is_streamed_and_a_cut_one_is_not_passed_as_whole(monkeypatch):
    monkeypatch.setattr(limits, "DECODED_BYTES", 100)
    monkeypatch.setattr(limits, "RECORD_BYTES", 200_000)
    text = "[" + ",".join(f'{{"a": "{"é" * 500}"}}' for _ in range(1000)) + "]"
    assert records(text)[-1] == ("f.json, record 1000", {"a": "é" * 500})
    with pytest.raises(SatirError, match=r"record 1000: .* cut short"):
        records(text[:-5])


@pytest.mark.parametrize(("name", "shape"), [("f.jsonl", "%s"), ("f.json", "%s"), ("f.json", "[%s]")])
def test_a_record_past_the_limit_is_refused(name, shape, monkeypatch):
    monkeypatch.setattr(limits, "DECODED_BYTES", 100)
    monkeypatch.setattr(limits, "RECORD_BYTES", 200_000)
    with pytest.raises(SatirError, match="the limit for one record"):
        records(shape % f'{{"a": "{"x" * 400_000}"}}', name)


@pytest.mark.parametrize("name", ["f.json", "f.jsonl"])
def test_half_a_character_is_replaced_and_a_whole_one_kept(name):
    [(_, record)] = records(r'{"a": "\ud83d \ud83d\ude00 \\ud83d"}', name)
    assert record == {"a": "\ufffd 😀 \\ud83d"}
