"""What is known of each measurement: its units, its limits of normal and the findings that its values name."""

import re
from collections.abc import Mapping

from msgspec import Struct

from satir.language.comparators import bounded
from satir.language.phrases import PhraseTable, spellings
from satir.language.units import LOWER_NORMAL, UPPER_NORMAL, size
from satir.logic.atoms import Aspect, Measure, Within
from satir.logic.intervals import Interval
from satir.resources import table
from satir.terminology.concepts import UNLISTED

BLOOD_PRESSURE = "SATIR:blood_pressure"
SYSTOLIC = "SATIR:systolic_pressure"
DIASTOLIC = "SATIR:diastolic_pressure"
GESTATIONAL_AGE = "SATIR:gestational_age"
TOXICITY = "SATIR:toxicity_grade"
OTHER_TOXICITY = "SATIR:other_toxicity_grade"
HIV_LOAD = "SATIR:hiv_rna"
PAIN_SCORE = "SATIR:pain_score"
CIGARETTES, DRINKS, PACK_YEARS = "SATIR:cigarettes", "SATIR:drinks", "SATIR:pack_years"
_FEW_STEPS = 7
_LIMIT = re.compile(r"(\w+)([<>]=?)([\d.]+)(x?)")


class Abnormal(Struct, frozen=True):
    """The finding that a low or a high value names."""

    finding: str  # A name for `Terminology.lookup`.
    beyond: Interval  # The values at which it holds by any laboratory's limits.


class Measurement(Struct, frozen=True):
    """A row of measures.tsv or scores.tsv. Every interval is in `unit`."""

    concept: str
    label: str
    unit: str
    plausible: Interval
    lower_normal: Interval | None  # Where a laboratory's limit may lie.
    upper_normal: Interval | None
    changeable: bool
    whole: bool  # It takes whole numbers only.
    low: Abnormal | None
    high: Abnormal | None
    bridges: Mapping[str, tuple[float, float]]  # Units of other dimensions, with factor and offset.
    unwritten: tuple[str, ...]  # The units that a bare number may be in.

    @property
    def stepped(self) -> bool:
        """Whether it has so few values that a criterion may ask for just one."""
        return self.whole and self.plausible.high - self.plausible.low <= _FEW_STEPS

    def is_top(self, number: Interval) -> bool:
        """Whether the number is the most that can be scored, as the 30 of "24/30" is."""
        return self.plausible.high in (number.low, number.high)


def _range(cell: str) -> Interval | None:
    low, _, high = cell.partition("..")
    return Interval(float(low), float(high)) if cell else None


def _abnormal(cell: str) -> Abnormal | None:
    if not cell:
        return None
    finding, sign, threshold = re.split("([<>]=?)", cell)
    return Abnormal(finding, bounded(sign, float(threshold), float(threshold)))


def _measurement(row: dict[str, str]) -> Measurement:
    traits = row["traits"].split()
    bridges = [[*bridge.split("="), "0"] for bridge in spellings(row["bridges"])]
    return Measurement(
        concept=row["id"],
        label=row["label"],
        unit=row["unit"],
        plausible=_range(row["plausible"]) or Interval(),
        lower_normal=_range(row.get("lower", "")),
        upper_normal=_range(row.get("upper", "")),
        changeable="fixed" not in traits,
        whole="whole" in traits,
        low=_abnormal(row.get("low", "")),
        high=_abnormal(row.get("high", "")),
        bridges={unit: (float(factor), float(offset)) for unit, factor, offset, *_ in bridges},
        unwritten=() if "bare" in traits else (row["unit"], *spellings(row["unwritten"])),
    )


_SCORES = table("snomed/curated/scores.tsv")
_ROWS = [*table("snomed/curated/measures.tsv"), *_SCORES]
_MEASUREMENTS = {row["id"]: _measurement(row) for row in _ROWS}
_BORROWERS = {(row["borrows"], size(row["unit"]).dimension): row["id"] for row in _SCORES if row["borrows"]}
SCORES = frozenset(row["id"] for row in _SCORES)
ACRONYMS = {name.lower(): name for row in _SCORES for name in spellings(row["acronyms"])}
MEASURE_NAMES = PhraseTable(
    (name, row["id"])
    for row in _ROWS
    for name in (row["label"], *spellings(row["aliases"]), *spellings(row.get("acronyms", "")))
)


def measured_in(concept: str, unit: str) -> str:
    """The measure that a name means beside a value in this unit: "BSA" is an area in m2, and a share of it in %."""
    if concept.startswith(UNLISTED):
        plain = unit in ("", "point", UPPER_NORMAL, LOWER_NORMAL) or "|" in concept
        return concept if plain else f"{concept}|{unit}"
    return _BORROWERS.get((concept, size(unit).dimension), concept) if unit else concept


def read_limits(cell: str) -> list[Within]:
    """The limits in a cell of a table, as "platelets>=100;ast<=3x". With "x" it is a multiple of the upper normal."""
    return [
        Within(
            Measure(f"SATIR:{name}", Aspect.TIMES_UPPER if multiple else Aspect.VALUE),
            bounded(sign, float(value), float(value)),
        )
        for name, sign, value, multiple in _LIMIT.findall(cell)
    ]


def measurement(concept: str) -> Measurement | None:
    """What is known of a measurement, if it is a curated one. Of an unlisted one, only what its id says."""
    if concept.startswith(UNLISTED):
        label, _, unit = concept.removeprefix(UNLISTED).partition("|")
        return Measurement(concept, label, unit, Interval(), None, None, True, False, None, None, {}, (unit,))
    return _MEASUREMENTS.get(concept)


def findings_by_value() -> list[str]:
    """The names of the findings that a low or a high value gives."""
    return [each.finding for known in _MEASUREMENTS.values() for each in (known.low, known.high) if each]
