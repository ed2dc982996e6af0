import json

import pytest
from openpyxl import Workbook

from satir.errors import SatirError
from satir.trials.sources import read_trials
from satir.trials.sources.fields import phases
from satir.trials.trial import AgeLimit, Trial

CLEAN = 'id,title,criteria,min age,status\nS-1,Sjögren,"Adults, any sex\nNo stroke",0.5,Open\n'
EXPECTED = Trial(
    id="S-1",
    title="Sjögren",
    criteria="Adults, any sex\nNo stroke",
    minimum_age=AgeLimit(amount=0.5),
    status="RECRUITING",
)


def read(tmp_path, content, name="list.csv"):
    if content is not None:
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    reported = []
    return list(read_trials([tmp_path / name], reported.append)), [str(error) for error in reported]


SAVED = {
    "clean": CLEAN,
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows": CLEAN.replace("\n", "\r\n").encode("cp1252"),
    "title row": "Open studies,,,,\n,,,,\n" + CLEAN + "\n,,,,\n",
    "headings": CLEAN.replace("id,title,criteria", "Protocol\u00a0No., STUDY TITLE ,Eligibility_Criteria"),
    "semicolons": "sep=;\n" + CLEAN.replace(",", ";").replace("; ", ", ").replace("0.5", "0,5"),
    "tabs": 'id\ttitle\tcriteria\tmin age\tstatus\nS-1\tSjögren\t"Adults, any sex\nNo stroke"\t0.5\tOpen\n',
    "padding": CLEAN.replace(',"', ', "').replace('",', '" , '),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_list_as_people_save_it(tmp_path, content):
    assert read(tmp_path, content) == ([EXPECTED], [])


def test_every_sheet_of_a_workbook_with_a_header_is_read(tmp_path):
    book = Workbook()
    book.active.append(["How to use this file"])
    for name, identifier in (("Adults", "S-1"), ("Children", 2041)):
        sheet = book.create_sheet(name)
        sheet.append(["Open studies"])
        sheet.append(["ID", "Title", "Criteria", "Min age", "Status"])
        sheet.append([identifier, "Sjögren", "Adults, any sex\nNo stroke", 0.5, "Open"])
    sheet.append([None, "No id", "Adults"])
    book.save(tmp_path / "list.xlsx")
    trials, [message] = read(tmp_path, None, "list.xlsx")
    assert trials == [EXPECTED, EXPECTED.model_copy(update={"id": "2041"})]
    assert message.endswith("sheet Children, row 4: the trial has no id.")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("S-2,Gout,Adults, not children,18,Open", "has 6 cells but the header has 5"),
        ("Total,,,18,", "neither a title nor criteria"),
        ("S-2,Gout,Adults,about 18,Open", "age limit 'about 18'"),
    ],
)
def test_a_bad_row_is_reported_with_its_line(tmp_path, row, cause):
    trials, [message] = read(tmp_path, CLEAN + row)
    assert trials == [EXPECTED]
    assert "list.csv, line 4: " in message
    assert cause in message


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + 'S-2,Gout,"Adults\nS-3,Flu,Adults\n', "line 4: a quotation mark is not closed"),
        ("id,criteria,Criteria\nS-1,a,b\n", "two columns are headed 'criteria'"),
        ("id,title\nS-1,Gout\n", "no column headed criteria"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, content, cause):
    with pytest.raises(SatirError, match=cause):
        read(tmp_path, content)


@pytest.mark.parametrize(
    "fields",
    [
        {"inclusion": "* Gout", "exclusion": "Exclusion criteria:\n* Stroke"},
        {"criteria": {"inclusion": ["Gout"], "exclusion": ["Stroke"]}},
        {
            "metadata": {
                "inclusion_criteria": "inclusion criteria: \n\n * Gout",
                "exclusion_criteria": ": \n* Stroke",
            }
        },
    ],
    ids=["columns", "object", "trialgpt"],
)
def test_sides_given_apart_get_one_heading_each(tmp_path, fields):
    [trial], _ = read(tmp_path, json.dumps({"_id": 7, "title": "Gout", **fields}), "list.json")
    assert (trial.id, trial.criteria) == (
        "7",
        "Inclusion Criteria:\n\n* Gout\n\nExclusion Criteria:\n\n* Stroke",
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Phase Ib/II", ("PHASE1", "PHASE2")),
        ("PHASE2|PHASE3", ("PHASE2", "PHASE3")),
        ("4", ("PHASE4",)),
        ("Early Phase 1", ("EARLY_PHASE1",)),
        ("N/A", ("NA",)),
        ("", ()),
    ],
)
def test_phases(text, expected):
    assert phases(text) == expected
