"""A row of a grid to its results: each value with its test, unit, normal range and date.

A row is a name followed by nothing but values, ranges, units, flags and dates. A header tells which is which. Without
one their shapes must, and values that nothing tells apart carry a doubt.
"""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise

from msgspec.structs import replace

from satir.language import BLOOD_PRESSURE, Calendar, Form, Quantity, readings
from satir.language.measures import HIV_LOAD
from satir.language.quantities import read_quantity
from satir.language.tokens import Tokens
from satir.logic.intervals import EVER, Interval, Window
from satir.patients.notes.layout.analytes import Analyte, analyte_named
from satir.patients.notes.layout.columns import Header
from satir.patients.notes.layout.figures import NUMBERS, Figure, figures_in, unit_of
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.parts import Limits, Result, Stretch
from satir.patients.notes.layout.periods import CLOCK, FULL_DATE, has_digit, window_of
from satir.patients.notes.layout.ranges import UNDETECTED, UNDETECTED_COPIES, limits_in

UNCLEAR = "the layout of the table is not understood"
_INEXACT = "the test may be another of a like name"
_OPENING_DATE = re.compile(rf"\|?\s*+({FULL_DATE})(?:[\s@]{{1,3}}{CLOCK})?[\s|:]*+", re.I)
_VALUE_START = re.compile(r"[-.<>≤≥\d](?<=[\s|:=(].)(?<![<>]=.)(?:(?<![-.])|(?<=-)(?:\.?\d|-)|(?<=\.)\d)")
_FLAGGED = re.compile(r" (?<=\w{2} )[HL]$")
_OF_PREDICTED = ("SATIR:fev1", "SATIR:fvc", "SATIR:dlco")
_LONGEST_ROW = 600
_NAME_TRIES = 4


def results_in(
    row: Line, cells: list[Stretch], header: Header | None, calendar: Calendar
) -> list[Result] | None:
    """`None` if the line is no row of results. A row of some other test, or another specimen's, has none."""
    if not (header or has_digit(row.text)) or len("".join(row.text.split())) > _LONGEST_ROW:
        return None
    if header and header.has("analyte"):
        return _across(row, cells, header, calendar) if header.spaced else _in_order(row, header, calendar)
    dated = _OPENING_DATE.match(row.text)
    first = row.start + (dated.end() if dated else row.text.startswith("|"))
    for name, analyte in _names(row, cells, first):
        figures = figures_in(row, cells, name.end, header)
        # A result in its name's own cell has moved every other cell out of its column.
        if figures and header and figures[0].role == "name" and figures[0].kind == "value":
            header, figures = None, figures_in(row, cells, name.end, None)
        if figures is None or (not header and not _is_tabular(figures, cells, bool(dated))):
            continue
        if not analyte.concept:
            return []
        taken = window_of(dated[1], calendar) if dated else None
        return list(results_of(name, analyte, figures, header, taken, calendar))
    return None


def _names(row: Line, cells: list[Stretch], first: int) -> Iterator[tuple[Stretch, Analyte]]:
    """What the name may be, the longest first, since it may end in a number: "CA 19-9 45"."""
    cell = next((cell for cell in cells if cell.end > first and cell.text), row.whole)
    start = max(first, cell.start)
    ends = [
        found.start() + row.start
        for found in _VALUE_START.finditer(row.text, start - row.start, cell.end - row.start)
    ]
    for end in sorted({*ends[:_NAME_TRIES], cell.end}, reverse=True):
        written = row.text[start - row.start : end - row.start].rstrip(" \t\x1f:=(-")
        written = _FLAGGED.sub("", written)  # A flag may stand before its value.
        analyte = analyte_named(written)
        # A number that is no part of a known name is a value.
        wordy = not ends or end <= ends[0]
        celled = end == cell.end and len(cells) > 1
        if analyte and (
            (analyte.exact and (wordy or analyte.concept)) or (wordy and (celled or not analyte.concept))
        ):
            yield Stretch(start, written), analyte


def _is_tabular(figures: list[Figure], cells: list[Stretch], dated: bool) -> bool:
    """With no header, "Hb 9.1" and "ECOG 0-1" are prose."""
    kinds = {figure.kind for figure in figures}
    numbers = sum(figure.kind in NUMBERS for figure in figures)
    columned = len(cells) > 1 and "value" in kinds
    return bool(kinds & {"value", "bound"}) and (
        columned or dated or bool(kinds & {"date", "flag"}) or (numbers > 1 and "range" in kinds)
    )


def results_of(
    name: Stretch,
    analyte: Analyte,
    figures: list[Figure],
    header: Header | None,
    taken: Window | None,
    calendar: Calendar,
) -> Iterator[Result]:
    """The results among the figures of one test. `taken` dates those that have no date of their own."""
    if header and header.has("share"):
        yield from _lung_function(name, analyte, figures, taken)
        return
    values, reference = _values(analyte, figures, header)
    limits = limits_in(reference.at.text) if reference else analyte.limits
    for value, (when, placed) in zip(values, _dates(values, figures, header, calendar), strict=True):
        unit = unit_of(value, figures, reference) or analyte.unit
        doubt = "" if analyte.exact else _INEXACT
        if not unit and any(figure.kind == "strange unit" for figure in figures):
            doubt = "the unit is not known"
        own = unit_of(reference, figures) if reference else analyte.unit
        if quantity := _quantity(value.at, unit, analyte.concept):
            shown = (each.at.end for each in figures if each.unit and each.at.start - quantity.end in (0, 1))
            yield Result(
                analyte.concept,
                name,
                replace(quantity, end=next(shown, quantity.end)),
                limits if own in ("", unit) else Limits(),
                when or taken,
                doubt if placed else UNCLEAR,
            )


def _dates(
    values: list[Figure], figures: list[Figure], header: Header | None, calendar: Calendar
) -> Iterator[tuple[Window | None, bool]]:
    """Each value's date, and whether its place among the others is known."""
    written = [window_of(figure.at.text, calendar) for figure in figures if figure.kind == "date"]
    headed = [column.taken for column in header.columns if column.taken] if header else []
    rivals = sum(value.role not in ("dated", "earlier") for value in values)
    for number, value in enumerate(values):
        if value.column and value.column.taken:
            yield value.column.taken, True
        elif len(written) == len(values):
            yield written[number], written[number] is not None
        elif value.role == "result" and rivals == 1:
            yield None, True
        elif len(headed) >= len(values) and value.role != "earlier":
            # Where cells are empty, a value may be under any date that leaves room for the others.
            under = headed[number : number + len(headed) - len(values) + 1]
            yield Window(min(each.near for each in under), max(each.far for each in under)), True
        elif value.role == "earlier":
            yield EVER, True
        else:
            yield None, rivals <= 1 and not headed


def _values(
    analyte: Analyte, figures: list[Figure], header: Header | None
) -> tuple[list[Figure], Figure | None]:
    """The results, and the reference range. A bound may be either: "eGFR >90 >60"."""
    numbers = _unrepeated(analyte, figures)
    # A range may follow its result in the same cell.
    beside = [
        after
        for before, after in pairwise(numbers)
        if before.role == "result"
        and after.column is before.column
        and (before.kind, after.kind) != ("value",) * 2
    ]
    ranges = beside or [each for each in numbers if each.role == "range"]
    numbers = [each for each in numbers if each.role != "range" and each not in beside]
    if header and any(each.role in ("dated", "result") for each in numbers):
        numbers = [each for each in numbers if each.column is None or each.role or each.kind != "value"]
    loose = [each for each in numbers if each.role not in ("dated", "result", "earlier")]
    ranges = ranges or [each for each in loose if each.kind == "range"]
    if not ranges and len(loose) == 2 and re.fullmatch(r"0(?:\.0+)?", loose[0].at.text):
        # What is normally absent has a reference of zero: "M-protein  0.0 g/dL  1.8 (H)".
        after = figures[figures.index(loose[0]) + 1]
        ranges = loose[:1] if after.unit and figures[-1].kind == "flag" else []
    if not ranges and any(each.kind == "value" or each not in loose for each in numbers):
        dates = sum(each.kind == "date" for each in figures)
        dates = dates or sum(column.role == "dated" for column in (header.columns if header else ()))
        ranges = [each for each in loose if each.kind == "bound" and dates != len(numbers)]
        ranges = ranges[:1] if dates and ranges[:1] == numbers[:1] else ranges
    values = [each for each in numbers if each not in ranges and (each.kind != "range" or each not in loose)]
    return values, ranges[0] if len(ranges) == 1 and ranges[0].kind != "value" else None


def _unrepeated(analyte: Analyte, figures: list[Figure]) -> list[Figure]:
    """The numbers. Of "180 lb (81.6 kg)" and "68% (4.6 K/uL)", the first that is in a unit of the test is kept."""
    kept: list[Figure] = []
    for figure in figures:
        if figure.kind == "value" and figure.bracketed and kept and kept[-1].kind == "value":
            first, second = unit_of(kept[-1], figures), unit_of(figure, figures)
            if second and first != second:
                quantity = _quantity(kept[-1].at, first, analyte.concept)
                fits = first and quantity and readings(analyte.concept, quantity).hull
                kept[-1] = kept[-1] if fits else figure
                continue
        kept += [figure] * (figure.kind in NUMBERS)
    return kept


def _lung_function(
    name: Stretch, analyte: Analyte, figures: list[Figure], taken: Window | None
) -> Iterator[Result]:
    """One result that spans the values before and after a bronchodilator, as a share of the predicted one."""
    role = "share" if analyte.concept in _OF_PREDICTED else "result"
    unit = "%" if role == "share" else analyte.unit
    values = (each for each in figures if each.kind == "value" and each.role == role)
    if found := [quantity for each in values if (quantity := _quantity(each.at, unit, analyte.concept))]:
        span = reduce(Interval.hull, (each.interval for each in found))
        form = Form.VALUE if span.low == span.high else Form.RANGE
        quantity = replace(found[0], end=found[-1].end, interval=span, form=form)
        yield Result(analyte.concept, name, quantity, taken=taken, doubt="" if analyte.exact else _INEXACT)


def _quantity(at: Stretch, unit: str, concept: str) -> Quantity | None:
    found = read_quantity(Tokens(f"= {at.text}"), 1)
    if found is None or (concept == BLOOD_PRESSURE and found.second is None):
        return None
    return replace(found, start=at.start, end=at.end, unit=unit)


def _across(row: Line, cells: list[Stretch], header: Header, calendar: Calendar) -> list[Result] | None:
    """Read a row of a grid that has a test to each column, and a date to each row."""
    labelled = header.columns[0].role != "analyte"
    taken = window_of(cells[0].text, calendar) if labelled else None
    undetected = {}
    for cell in cells[labelled:]:
        column = header.over(row, cells, cell.start, cell.end)
        if UNDETECTED.match(cell.text):
            undetected[column] = cell
        if column and (column in undetected or not column.analyte):  # Its words are no figures.
            before, after = row.text[: cell.start - row.start], row.text[cell.end - row.start :]
            row = replace(row, text=before + " " * len(cell.text) + after)
    figures = figures_in(row, cells, cells[0].end if labelled else row.start, header)
    if len(cells) < 2 or figures is None or not (figures or undetected):
        return None
    doubt = UNCLEAR * (labelled and taken is None and not re.fullmatch(CLOCK, cells[0].text))
    found = []
    for column in header.columns:
        own = [figure for figure in figures if figure.column is column]
        if (analyte := column.analyte) and analyte.concept:
            if analyte.concept == HIV_LOAD and (at := undetected.get(column)):
                none = Quantity(at.start, at.end, at.text, (), UNDETECTED_COPIES, Form.BOUND)
                found.append(Result(HIV_LOAD, column.title, none, taken=taken, doubt=doubt))
            # Under "CD4 (%)", the share is what stands in brackets after the count.
            unit = "" if analyte.unit == "%" and any(each.bracketed for each in own[1:]) else analyte.unit
            for value in _unrepeated(analyte, own)[:1]:
                if quantity := _quantity(value.at, unit_of(value, own) or unit, analyte.concept):
                    found.append(Result(analyte.concept, column.title, quantity, taken=taken, doubt=doubt))
    return found


def _in_order(row: Line, header: Header, calendar: Calendar) -> list[Result] | None:
    """Read such a row by counting, where no spacing shows its columns. With a value missing, none is known."""
    dated = _OPENING_DATE.match(row.text)
    figures = figures_in(row, [row.whole], row.start + dated.end(), None) if dated else None
    if not dated or not figures:
        return None
    values, taken = [each for each in figures if each.kind in NUMBERS], window_of(dated[1], calendar)
    return [
        Result(column.analyte.concept, column.title, quantity, taken=taken)
        for column, value in zip(header.columns, values, strict=False)
        if column.analyte and len(values) == len(header.columns)
        if (quantity := _quantity(value.at, column.analyte.unit, column.analyte.concept))
    ]
