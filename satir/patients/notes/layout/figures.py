"""The text after a test's name to its figures: values, ranges, units, flags and dates, each with its column."""

import re

from msgspec import Struct

from satir.patients.notes.layout.analytes import unit_named
from satir.patients.notes.layout.columns import Column, Header
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.parts import Stretch
from satir.patients.notes.layout.periods import CLOCK, FULL_DATE, YEARLESS
from satir.patients.notes.layout.ranges import BOUND, NUMBER, RANGE
from satir.patients.notes.layout.wordings import WORDS

_FIGURE = re.compile(
    rf"(?P<date>{FULL_DATE}|(?<=\(){YEARLESS}(?=\)| \d\d:))|(?P<clock>@?{CLOCK}|(?<=/\d\d )[0-2]\d[0-5]\d(?= +\d))"
    r"|(?P<unit>(?:[x×*] ?)?10(?:[\^*eE]\d\d?|\(\d\d?\)|[³⁶⁹¹²]++|[369](?=/))\s?/\s?\w++"
    r"|[x×] ?1000/\w++|mL/min/1\.73 ?\S*+)"
    rf"|(?P<range>{RANGE})|(?P<bound>{BOUND})|(?P<value>\d{{2,3}}/\d{{2,3}}|-?{NUMBER})"
    r"|(?P<word>[^\s\d|,;:()\[\]*!↑↓↔=<>–—‑-][^\s|,;:()\[\]*!↑↓]*+)",
    re.I,
)
_NO_RESULT = frozenset(
    {"pending", "tnp", "qns", "nd", "n/a", "na", "cancelled", "canceled", "hemolyzed", "."}
)
_SHORT_UNITS = {"f": "°F", "c": "°C", "in": "inch"}
NUMBERS = ("value", "bound", "range")


class Figure(Struct, frozen=True):
    kind: str
    at: Stretch
    column: Column | None = None
    unit: str = ""  # Of a figure that is one.
    bracketed: bool = False  # It opens a bracket.

    @property
    def role(self) -> str:
        return self.column.role if self.column else ""


def figures_in(row: Line, cells: list[Stretch], start: int, header: Header | None) -> list[Figure] | None:
    """`None` if the row has a word that is neither a figure nor a remark in a column of its own."""
    figures: list[Figure] = []
    remarked: Column | None = None
    for found in _FIGURE.finditer(row.text, start - row.start):
        kind, at = found.lastgroup or "", Stretch(row.start + found.start(), found[0])
        column = header.over(row, cells, at.start, at.end) if header else None
        if kind == "clock" or (column and (column is remarked or column.role in ("other", "status"))):
            continue
        unit = _unit(at.text, figures) if kind in ("word", "unit") else ""
        if unit:
            kind = "unit"
        elif kind == "word" and not (kind := _word(at.text.lower(), column)):
            continue
        if kind == "unknown":
            if not column or column.role not in ("", "range"):
                return None
            remarked = column if column.role == "" else None
            continue
        bracketed = row.text[found.start() - 1 : found.start()] in ("(", "[")
        figures.append(Figure(kind, at, column, unit, bracketed))
    return figures


def _unit(written: str, before: list[Figure]) -> str:
    word = written.lower()
    if word in _SHORT_UNITS and before and before[-1].kind == "value":
        number = before[-1].at.text
        fits = {"f": r"(?:9\d|10\d)(?:\.\d+)?", "c": r"(?:3[3-9]|4[0-2])\.\d+", "in": r"[2-8]\d(?:\.\d+)?"}
        return _SHORT_UNITS[word] if re.fullmatch(fits[word], number) else ""
    return "" if word in WORDS["flag"] else unit_named(written)


def _word(word: str, column: Column | None) -> str:
    """The kind of a word that is no unit. One that changes nothing has none."""
    if word in WORDS["flag"]:
        return "flag"
    if word in WORDS["remark"] or word in _NO_RESULT:
        return ""
    return "strange unit" if "/" in word or (column and column.role == "unit") else "unknown"


def unit_of(number: Figure, figures: list[Figure], reference: Figure | None = None) -> str:
    """The unit that follows a number, or else the row's only one."""
    later = (each for each in figures if each.at.start > number.at.start and each.kind != "flag")
    after = next(later, None)
    if after and after.unit:
        return after.unit
    units = {each.unit for each in figures if each.unit}
    if len(units) > 1 and reference:
        return unit_of(reference, figures)
    return units.pop() if len(units) == 1 else ""
