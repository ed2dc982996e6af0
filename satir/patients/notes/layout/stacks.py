"""A test's name on a line of its own, with its values on the lines under it, to results.

Hemoglobin A1C                  Platelets
01/05/2026  8.1 (H)  %          Your value: 88
06/01/2025  7.2 (H)  %          Normal range: 150 - 400 K/uL
"""

import re
from collections.abc import Sequence

from satir.language import Calendar
from satir.patients.notes.layout.analytes import Analyte, analyte_named
from satir.patients.notes.layout.figures import Figure, figures_in
from satir.patients.notes.layout.grids import results_of
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.parts import Result, Stretch
from satir.patients.notes.layout.wordings import any_of

_TITLE_END = re.compile(rf"(?: {any_of('trend')}\b.*)?:?$", re.I)
_LONGEST_NAME = 60
_LONGEST_ROW = 120
_MOST_ROWS = 40


def stacked_results(lines: Sequence[Line], first: int, calendar: Calendar) -> tuple[list[Result], int] | None:
    """The results under the line `first`, and the number of the line after them."""
    titled = len(lines[first].text) <= _LONGEST_NAME and first + 1 < len(lines)
    named = _named(lines[first]) if titled and _figures(lines[first + 1]) is not None else None
    # Under a column of names, a column of numbers is not the last name's.
    if not named or (first and not lines[first].after_gap and _named(lines[first - 1])):
        return None
    rows: list[list[Figure]] = []
    for line in lines[first + 1 : first + _MOST_ROWS]:
        figures = _figures(line)
        if figures is None or (rows and line.after_gap) or _named(line):
            break
        rows.append(figures)
    dated = [row for row in rows if {"date", "value"} <= {figure.kind for figure in row}]
    groups = dated or [[figure for row in rows for figure in row]]
    results = [each for group in groups for each in results_of(*named, group, None, None, calendar)]
    return (results, first + 1 + len(rows)) if results else None


def _figures(line: Line) -> list[Figure] | None:
    return figures_in(line, [line.whole], line.start, None) if len(line.text) < _LONGEST_ROW else None


def _named(line: Line) -> tuple[Stretch, Analyte] | None:
    if len(line.text) > _LONGEST_NAME:
        return None
    name = _TITLE_END.sub("", line.text)
    analyte = analyte_named(name)
    return (Stretch(line.start, name), analyte) if analyte and analyte.exact and analyte.concept else None
