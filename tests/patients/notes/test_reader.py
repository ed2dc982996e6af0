"""Each fixture is a note over the facts that it must give of the concepts named there, and no others of them.

A line reads `concept: assertion relation [subject] [qualifiers] [amount] certain/possible [doubted] [chief]`.
"""

from datetime import date
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from satir.logic.intervals import EVER, NOW
from satir.patients.chart import Patient
from satir.patients.reader import PatientReader

TODAY = date(2026, 1, 15)
FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(scope="module")
def read(terminology):
    reader = PatientReader(terminology)
    return lambda note: reader.read(Patient("p", note), TODAY)


def spell(window):
    if window is None:
        return "-"
    return {NOW: "now", EVER: "ever"}.get(window, f"{window.near:.0f}..{window.far:.0f}")


def line(fact, chief):
    parts = [fact.assertion, fact.relation]
    parts += [fact.subject] if fact.subject != "patient" else []
    parts += [f"[{', '.join(fact.qualifiers)}]"] if fact.qualifiers else []
    if fact.amount:
        ends = dict.fromkeys(f"{end:.4g}" for end in (fact.amount.interval.low, fact.amount.interval.high))
        parts = [*parts[:1], *parts[2:], f"{fact.amount.aspect} {'..'.join(ends)}"]
    parts.append(f"{spell(fact.certain)}/{spell(fact.possible)}")
    return " ".join(parts + ["doubted"] * bool(fact.doubt) + ["chief"] * (chief and fact.chief))


def facts_of(record, name, terminology, chief):
    concept = name if name in terminology else terminology.named(name)
    return [f"{name}: {line(fact, chief)}" for fact in record.facts if fact.concept == concept] or [
        f"{name}: nothing"
    ]


def cases():
    for path in sorted(FIXTURES.glob("*.txt")):
        for block in path.read_text(encoding="utf-8").strip().split("\n\n"):
            note, *expected = block.split("\n")
            written = note.replace("\\n", "\n").replace("\\t", "\t")
            yield pytest.param(written, expected, path.stem, id=f"{path.stem}: {note[:60]}")


@pytest.mark.parametrize(("note", "expected", "topic"), list(cases()))
def test_facts(note, expected, topic, read, terminology):
    record = read(note)
    names = dict.fromkeys(each.rpartition(": ")[0] for each in expected)
    assert [
        each for name in names for each in facts_of(record, name, terminology, topic == "chief")
    ] == expected


@pytest.mark.parametrize(
    ("note", "quoted"),
    [
        ("She denies smoking, diabetes or gout.", "denies smoking, diabetes"),
        ("Labs today: Na 140, Hb 82 g/L.", "Hb 82 g/L"),
        ("# Results\r\n| **Hb** | 82 g/L |\r\n", "Hb** | 82 g/L"),
    ],
)
def test_a_quote_shows_the_cue_or_the_value(note, quoted, read):
    assert any(note[slice(*fact.quote)].endswith(quoted) for fact in read(note).facts if fact.quote)


def test_the_affirmed_text_has_only_the_patients_own_problems(read):
    note = "A man with cough, and no fever or rubs. His father had gout. Return if rash appears.\nAllergies: aspirin"
    words = set(read(note).affirmed.replace(",", " ").split())
    assert "cough" in words
    assert words.isdisjoint({"fever", "rubs", "gout", "rash", "aspirin"})


def test_an_implausible_value_warns(read):
    (warning,) = read("Hemoglobin 820 g/dL, platelets 200.").warnings
    assert "Hemoglobin 820 g/dL" in warning


WORDS = "no not denies if mother she fever asthma warfarin Hb 7.1 g/dL 45-year-old man stage IV cancer ago 3 weeks "
WORDS += "resolved history of on or and but from to 2015 since heart enlarged normal pregnant HER2 + - : , . ( ) ? | **"


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from([*WORDS.split(), "\n", "\n\n", "Allergies:"]), max_size=25).map(" ".join)
    | st.text()
)
def test_any_text_gives_facts_that_lie_inside_it(read, note):
    assume(note.strip())
    record = read(note)
    assert record.text == note
    for fact in record.facts:
        start, end = fact.quote or (fact.start, fact.end)
        assert 0 <= start <= end <= len(note)
        assert 0 <= fact.start < fact.end <= len(note)
        assert fact.possible.near <= fact.possible.far
        assert fact.certain is None or fact.certain.near <= fact.certain.far


@pytest.mark.parametrize("age", ["67 y.o.", "67y.o.", "67 Y. O.", "67 yo"])
def test_an_age_is_quoted_whole_and_ends_a_family_history(read, age):
    note = f"Family history:\nFather: gout.\nThis is a {age} man with asthma."
    own = {note[fact.start : fact.end] for fact in read(note).facts if fact.subject == "patient"}
    assert own == {age, "man", "asthma"}
