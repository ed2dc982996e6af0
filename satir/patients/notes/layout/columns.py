"""A line to its cells, a table's first line to its columns, and a place in a row to the column that it is under."""

import re

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Calendar, day_first_in
from satir.language.measures import MEASURE_NAMES
from satir.language.tokens import Tokens
from satir.logic.intervals import Window
from satir.patients.notes.layout.analytes import Analyte, analyte_named
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.parts import Stretch
from satir.patients.notes.layout.periods import CLOCK, FULL_DATE, may_have_year, window_of
from satir.patients.notes.layout.wordings import WORDS, spelt

_ROLES = {
    wording: role.removeprefix("column ")
    for role, wordings in WORDS.items()
    if role.startswith("column ") or role in ("yes", "no", "unsure")
    for wording in wordings
    if wording != "na"
}
_SPACED_CELL = re.compile(r"\S[^ ]*+(?: (?! )[^ ]*+)*+")
_TIME = re.compile(rf"{CLOCK}|[0-2]\d[0-5]\d", re.I)
_DATE_LINE = re.compile(rf"(\D{{1,80}}\s)(?:{FULL_DATE}(?: (?:{_TIME.pattern}))?\s*+)++", re.I)
_MORE_DATES = re.compile(rf"(?:{_TIME.pattern})(?: {FULL_DATE})?", re.I)
_DATE_TITLE = re.compile(r"Date(?:[ /]Time)? ")
_NO_TITLE = re.compile(r"[<>≤≥]?\s?\d|.*:\s*\S")
_ASIDE = re.compile(r" ?\([^()]*\)$")
_TITLE_WORDS = frozenset(
    word for wording, role in _ROLES.items() if role in ("name", "range", "unit") for word in wording.split()
) | {"date"}
_LONGEST_UNSPACED = 300
_MOST_COLUMNS = 40
_LONGEST_TITLE = 60


class Column(Struct, frozen=True):
    """`role` is one of note-layout.tsv's, "dated" or "analyte", and empty if the title is not known."""

    title: Stretch
    role: str
    taken: Window | None = None
    analyte: Analyte | None = None


class Header(Struct, frozen=True):
    line: Line
    columns: tuple[Column, ...]
    spaced: bool = True  # Its titles stand apart, so that a place in a row is under one of them.

    def has(self, *roles: str) -> bool:
        return any(column.role in roles for column in self.columns)

    def over(self, row: Line, cells: list[Stretch], start: int, end: int) -> Column | None:
        """The column of a stretch of a row: by counting cells where none can be missing, and else by position."""
        if not self.spaced:
            return None
        number = sum(cell.start <= start for cell in cells) - 1
        spare = len(cells) - len(self.columns)
        if delimiter(row) or delimiter(self.line):
            # A header may have no title over the names.
            number -= spare == 1 and self.columns[0].role in ("dated", "yes", "no", "result", "range")
            fits = spare >= 0 or delimiter(row)
            return self.columns[number] if fits and 0 <= number < len(self.columns) else None
        left, right = start - row.margin, end - row.margin
        distances = [
            max(column.title.start - self.line.margin - right, left - column.title.end + self.line.margin)
            for column in self.columns
        ]
        nearest, runner_up = sorted([*distances, 99])[:2]
        aligned = nearest <= 2 and runner_up > max(nearest, -1)
        if spare == 0 and self.columns[0].role not in ("dated", "yes", "no", "result", "range"):
            return self.columns[number]
        return self.columns[distances.index(nearest)] if aligned else None


def delimiter(line: Line) -> str:
    return "|" if "|" in line.text else "\t" if "\t" in line.text else ""


def cells_of(line: Line) -> list[Stretch]:
    """Bars and tabs keep their empty cells. Runs of spaces cannot."""
    if not (mark := delimiter(line)):
        return [
            Stretch(line.start + each.start(), each[0].rstrip()) for each in _SPACED_CELL.finditer(line.text)
        ]
    cells, offset = [], line.start
    for written in line.text.split(mark):
        cells.append(Stretch(offset + len(written) - len(written.lstrip()), written.strip()))
        offset += len(written) + 1
    return cells[line.text.startswith("|") : len(cells) - line.text.endswith("|")]


def header_of(
    line: Line, cells: list[Stretch], calendar: Calendar, above: Header | None = None
) -> Header | None:
    """The columns that a line names, if it is a table's first, or carries on the header just `above` it."""
    if line.bulleted or len(cells) > _MOST_COLUMNS:
        return None
    if above and above.has("dated") and (longer := _with_times(above, line, cells, calendar)):
        return longer
    if len(cells) > 1 and (header := _of_cells(line, cells, calendar)):
        return header
    if len(line.text) > _LONGEST_UNSPACED:
        return None
    # Pasted text may keep only single spaces between the titles.
    columns = _after_titles(line, calendar) or _of_tests(line)
    return Header(line, columns, spaced=False) if columns else None


def _after_titles(line: Line, calendar: Calendar) -> tuple[Column, ...]:
    """The dates of "Component Ref Range & Units 01/14/26 01/13/26"."""
    found = _DATE_LINE.fullmatch(line.text) if may_have_year(line.text) else None
    words = spelt(found[1]).split() if found else []
    if not words or not _TITLE_WORDS.issuperset(words):
        return ()
    dated = _dated_columns(line, calendar)
    return dated if len(dated) > 1 or words == ["lab"] or "units" in words else ()


def _of_tests(line: Line) -> tuple[Column, ...]:
    """The tests of "Date Time Temp Pulse Resp BP"."""
    opening = _DATE_TITLE.match(line.text)
    if not opening:
        return ()
    tokens, index, columns = Tokens(line.text[opening.end() :]), 0, []
    while found := MEASURE_NAMES.read(tokens, index):
        title = Stretch(line.start + opening.end() + tokens.starts[index], tokens.written(index, found[0]))
        columns.append(Column(title, "analyte", analyte=Analyte(found[1])))
        index = found[0]
    return tuple(columns) if index == tokens.count else ()


def _dated_columns(line: Line, calendar: Calendar) -> tuple[Column, ...]:
    dates = (Stretch(line.start + each.start(), each[0]) for each in re.finditer(FULL_DATE, line.text, re.I))
    return tuple(_column(date, calendar) for date in dates)


def _with_times(above: Header, line: Line, cells: list[Stretch], calendar: Calendar) -> Header | None:
    """The years or the times of day may stand under the dates, with the last titles beside them."""
    if not above.spaced:
        more = len(line.text) < _LONGEST_TITLE and _MORE_DATES.fullmatch(line.text)
        return Header(line, above.columns + _dated_columns(line, calendar), spaced=False) if more else None
    titles = [_column(cell, calendar) for cell in cells if cell.text and not _TIME.fullmatch(cell.text)]
    if not any(_TIME.fullmatch(cell.text) for cell in cells) or any(
        each.role not in ("other", "unit", "range") for each in titles
    ):
        return None
    years = [cell.text for cell in cells if re.fullmatch(r"20\d\d", cell.text)]
    dated = [each for each in above.columns if each.taken and not re.search(FULL_DATE, each.title.text, re.I)]
    if dated and len(years) == len(dated):
        redated = {
            each: replace(each, taken=window_of(f"{each.title.text} {year}", calendar) or each.taken)
            for each, year in zip(dated, years, strict=True)
        }
        return Header(above.line, tuple(redated.get(each, each) for each in above.columns))
    shift = above.line.margin - line.margin
    last = [
        replace(each, title=Stretch(each.title.start + shift, each.title.text))
        for each in titles
        if each.title.start + shift > above.line.end and not delimiter(line)
    ]
    return Header(above.line, (*above.columns, *last))


def _of_cells(line: Line, cells: list[Stretch], calendar: Calendar) -> Header | None:
    if calendar.day_first is None and "/" in line.text:
        # One "9/23" shows the order of all.
        dates = " ".join(f"{cell.text}/2000" for cell in cells)
        calendar = Calendar(calendar.today, day_first_in(dates))
    columns: tuple[Column, ...] = ()
    for cell in reversed(cells):  # Most lines are rows, which their last cells show soonest.
        columns = (_column(cell, calendar), *columns)
        if not columns[0].role and (len(cell.text) > _LONGEST_TITLE or _NO_TITLE.match(cell.text)):
            return None
    roles = [column.role for column in columns]
    if "yes" in roles or "no" in roles:
        return Header(line, columns) if roles.count("yes") == roles.count("no") == 1 else None
    if roles.count("analyte") and roles[0] in ("date", "other", "") and "dated" not in roles:
        return Header(line, columns) if roles[0] == "date" or roles.count("analyte") > 1 else None
    known = len(roles) - roles.count("") - roles.count("analyte")
    if "dated" in roles:
        titled = all(each.role or not each.title.text for each in columns[1:])
        titled = titled and roles[0] != "analyte" and (known > 1 and "dated" in roles[1:])
        return Header(line, columns) if titled and len(set(roles) - {""}) + roles.count("dated") > 2 else None
    opens = roles[0] in ("name", "option", "date") and len(roles) > 2 and bool(delimiter(line))
    return Header(line, columns) if roles[0] != "analyte" and (known >= 2 or opens) else None


def _column(cell: Stretch, calendar: Calendar) -> Column:
    if len(cell.text) > _LONGEST_TITLE:
        return Column(cell, "")
    title = spelt(cell.text)
    bare = _ASIDE.sub("", title) if title.endswith(")") else title
    inner = title[len(bare) :].strip(" ()")
    if not title.isdecimal() and (taken := window_of(bare, calendar) or window_of(inner, calendar)):
        return Column(cell, "dated", taken)
    if role := _ROLES.get(bare):
        return Column(cell, role)
    if ":" in title and re.fullmatch(CLOCK, title):
        return Column(cell, "result")
    analyte = analyte_named(cell.text)
    return Column(cell, "analyte", analyte=analyte) if analyte and analyte.exact else Column(cell, "")
