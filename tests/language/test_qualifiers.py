import pytest

from satir.language import implied_qualifiers, opposed_qualifiers
from satir.language.phrases import spellings
from satir.resources import table

ROWS = table("pipelines/cues/qualifiers.tsv")


def test_implication_is_transitive_and_keeps_unknown_names():
    assert {"platinum resistant", "relapsed or refractory", "V600E"} < implied_qualifiers(
        ["platinum refractory", "V600E"]
    )
    assert "metastatic" not in implied_qualifiers(["advanced"])


@pytest.mark.parametrize(
    ("first", "second", "opposed"),
    [
        ("mild", "severe", True),
        ("platinum sensitive", "platinum refractory", True),
        ("moderate", "moderate or severe", False),
        ("mild or moderate", "moderate or severe", False),
        ("acute", "chronic", False),
        ("V600E", "severe", False),
    ],
)
def test_opposition_is_symmetric(first, second, opposed):
    assert opposed_qualifiers(first, second) is opposed_qualifiers(second, first) is opposed


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["name"])
def test_a_qualifier_is_consistent(row):
    assert {*spellings(row["implies"]), *spellings(row["opposes"])} <= {other["name"] for other in ROWS}
    assert not opposed_qualifiers(row["name"], row["name"])
