from math import inf

import pytest
from msgspec.structs import replace

from satir.language import days, describe, measurement, pressures, readings
from satir.language.quantities import read_quantity
from satir.language.tokens import Tokens
from satir.language.units import read_unit
from satir.logic.atoms import AGE, Aspect
from satir.logic.intervals import Interval
from satir.resources import table

MEASURES = [row["id"] for row in table("snomed/curated/measures.tsv")]


def quantity(text):
    return read_quantity(Tokens(text), 0)


@pytest.mark.parametrize(
    ("measure", "text", "expected"),
    [
        ("hemoglobin", "82 g/L", ["8.2 g/dL"]),
        ("hemoglobin", "82", ["8.2 g/dL"]),
        ("hemoglobin", "21", ["21 g/dL", "2.1 g/dL"]),
        ("platelets", "≥ 100,000/mm3", ["≥ 100 × 10⁹/L"]),
        ("platelets", "54 K/uL", ["54 × 10⁹/L"]),
        ("platelets", "100 G/L", ["100 × 10⁹/L"]),
        ("neutrophils", "> 1500 mm3", ["> 1.5 × 10⁹/L"]),
        ("creatinine", "88.4 umol/L", ["1 mg/dL"]),
        ("creatinine", "≤ 1.5 x ULN", ["≤ 1.5 × ULN"]),
        ("creatinine_clearance", "≥ 60 cc/min", ["≥ 60 mL/min"]),
        ("hba1c", "53 mmol/mol", ["7%"]),
        ("crp", "20", ["20 mg/L", "200 mg/L"]),
        ("tsh", "4 uIU/mL", ["4 mU/L"]),
        ("lvef", "0.35", ["35%"]),
        ("weight", "220 lbs", ["99.79 kg"]),
        ("height", "1.6", ["160 cm"]),
        ("heart_rate", "110 bpm", ["110/min"]),
        ("mmse", "> 24 points", ["≥ 25"]),
        ("gestational_age", "22 weeks", ["22 to < 23 weeks"]),
        ("age", "80", ["80 years"]),
        ("age", "over 80 years", ["≥ 81 years"]),
        ("age", "18-65", ["18 to 65 years"]),
        ("age", "under 6 months", ["< 6 months"]),
        ("age", "10-week-old", ["10 weeks"]),
    ],
)
def test_readings(measure, text, expected):
    found = readings(f"SATIR:{measure}", quantity(text))
    assert [describe(f"SATIR:{measure}", found.aspect, interval) for interval in found.intervals] == expected
    assert not found.doubt


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("80", Interval(80, 81, high_open=True)),
        ("over 80", Interval(81, inf)),
        ("≤ 65", Interval(-inf, 66, high_open=True)),
    ],
)
def test_age_counts_in_completed_units(text, expected):
    assert readings(AGE, quantity(text)).intervals == (expected,)


def test_a_threshold_converts_exactly():
    assert readings("SATIR:temperature", quantity("100.4 °F")).hull == Interval.point(38)


@pytest.mark.parametrize(
    ("measure", "text"), [("hemoglobin", "9 cm"), ("life_expectancy", "> 3"), ("nothing", "3")]
)
def test_a_unit_that_does_not_fit_gives_no_reading(measure, text):
    found = readings(f"SATIR:{measure}", quantity(text))
    assert found.hull is None
    assert found.doubt


def test_an_implausible_value_is_doubted():
    assert readings("SATIR:hemoglobin", quantity("9 mg/dL")).doubt == "9 mg/dL is not a plausible hemoglobin"


def test_only_a_plausible_pair_is_a_blood_pressure():
    assert [half for _, half in pressures(quantity("140/90"))] == [Interval.point(140), Interval.point(90)]
    assert pressures(quantity("24/30")) == pressures(quantity("40/60")) == pressures(quantity("140")) == ()


def test_days():
    assert days(quantity("2-3 weeks")) == Interval(14, 21)
    assert days(quantity("2 days per week")) is None


@pytest.mark.parametrize(
    ("aspect", "interval", "expected"),
    [
        (Aspect.DURATION, Interval(182.625, inf), "≥ 6 months"),
        (Aspect.DURATION, Interval(2.5, 3.5), "2.5 to 3.5 days"),
        (Aspect.COUNT, Interval(-inf, 2), "≤ 2"),
        (Aspect.STAGE, Interval(30, 50, high_open=True), "III to IV"),
        (Aspect.STAGE, Interval(-inf, 32, high_open=True), "IIIA or lower"),
    ],
)
def test_describe(aspect, interval, expected):
    assert describe("any", aspect, interval) == expected


@pytest.mark.parametrize("concept", MEASURES)
def test_a_measurements_row_is_coherent(concept):
    known = measurement(concept)
    for unit in {known.unit, *known.unwritten, *known.bridges} - {"", "fraction"}:
        assert read_unit(Tokens(unit), 0)[1] == unit
    for unit in known.unwritten:
        assert readings(concept, replace(quantity("1"), unit=unit)).intervals
    for limit in filter(None, (known.lower_normal, known.upper_normal)):
        assert known.plausible.overlaps(limit)
    if known.low and known.lower_normal:
        assert known.low.beyond.high <= known.lower_normal.low
    if known.high and known.upper_normal:
        assert known.high.beyond.low >= known.upper_normal.high
