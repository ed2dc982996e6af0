"""A row of a table or a list to what it says, apart from its dates, its status and its reference values."""

import re

from msgspec import Struct

from satir.language import Calendar
from satir.logic.intervals import NOW
from satir.patients.notes.layout.columns import Column, Header
from satir.patients.notes.layout.grids import UNCLEAR
from satir.patients.notes.layout.hypertext import FILL
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.parts import Period, Stretch
from satir.patients.notes.layout.periods import FULL_DATE, leading_period, window_of
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.layout.wordings import WORDS, any_of, spelt

_STATUS = rf"(?:(?P<stopped>{any_of('stopped')})|{any_of('held')})\b"
_STATUS_AFTER = re.compile(
    rf"(?:[(\[]|\s[-–—]\s|  |\t|, |; |(?<=\s)(?=(?-i:[A-Z]{{4}})\w*$))(?:status: )?{_STATUS}"
    r"(?! (?:if|for|when|before|prior|\d+ (?:day|week|hour)))",
    re.I,
)
_STATUS_BEFORE = re.compile(rf"[(\[]{_STATUS}[)\]]", re.I)
_SEVERAL_DRUGS = re.compile(
    r"^[^\d(]*[,;] ?[^\W\d]{4}|\d[^,;]{0,30}[,;] (?!take|one|every|each)[^\W\d]{4,} \d|[a-z]{3}\. \w", re.I
)
# When a prescription was recorded or filled does not date the taking of it.
_FILED = re.compile(
    rf"\s(?:(?:{FULL_DATE}\s{{1,30}}){{1,2}}{any_of('filed')}|{any_of('filed')}:? (?:on )?{FULL_DATE})\)?$",
    re.I,
)
_POSITIVE = re.compile(r"(?:positive|pos|reactive|detected|present)\b", re.I)
_NEGATIVE = re.compile(r"(?:negative|neg|non-? ?reactive|not detected|absent)\b", re.I)
_LONGEST_ROW = 400


class Row(Struct, frozen=True):
    said: Stretch
    period: Period | None = None
    section: Section | None = None  # Where its status, or its table's kind, overrules its heading.
    doubt: str = ""


def table_row(line: Line, cells: list[Stretch], header: Header | None, calendar: Calendar) -> Row:
    """Read `| HIV | negative |` as `HIV: negative`. Of dated columns, only the latest that is filled is read."""
    placed = [
        (cell, header.over(line, cells, cell.start, cell.end) if header else None)
        for cell in cells
        if cell.text.strip("-–— ")
    ]
    period, section, kept = _period(placed, calendar), None, []
    dated = [(column.taken, cell, column) for cell, column in placed if column and column.taken]
    latest = min(dated, key=lambda each: each[0].near) if dated else None
    if latest:
        period = Period(latest[1], latest[0], latest[0])
    for cell, column in placed:
        role = column.role if column else ""
        if role == "status" and (status := re.match(_STATUS, cell.text, re.I)):
            section = Section.STOPPED if status["stopped"] else Section.HELD
        elif role == "status" and spelt(cell.text) == "resolved":
            section = Section.RESOLVED
        elif role in ("range", "earlier") or (role == "dated" and latest and cell is not latest[1]):
            continue
        elif not (period and role in ("date", "start", "stop") and re.match(r"\d|\w+\.? \d|\w+$", cell.text)):
            kept.append(cell)
    if (
        period is None
        and kept
        and (opening := leading_period(kept[0], calendar))
        and opening[1] >= kept[0].end
    ):
        period, kept = opening[0], kept[1:]
    if header and header.has("option"):
        section = Section.ADVICE
    opposed = any(_POSITIVE.match(cell.text) for cell in kept) and any(
        _NEGATIVE.match(cell.text) for cell in kept
    )
    return Row(
        _joined(kept or [Stretch(line.start, "")], ";" if header and header.has("start", "stop") else " "),
        period,
        section,
        UNCLEAR * opposed,
    )


def _joined(cells: list[Stretch], mark: str) -> Stretch:
    parts = [cells[0].text]
    for number, cell in enumerate(cells[1:]):
        sign = ":" if number == 0 and mark == " " and not cells[0].text.endswith(":") else mark
        parts += [sign.ljust(cell.start - cells[number].end), cell.text]
    return Stretch(cells[0].start, "".join(parts))


def _period(placed: list[tuple[Stretch, Column | None]], calendar: Calendar) -> Period | None:
    by_role = {column.role: cell for cell, column in reversed(placed) if column}
    if (cell := by_role.get("date")) and "stop" not in by_role and (found := leading_period(cell, calendar)):
        return found[0]
    first, last = by_role.get("start") or by_role.get("date"), by_role.get("stop")
    start = window_of(first.text, calendar) if first else None
    stop = window_of(last.text, calendar) if last else None
    ongoing = last is not None and spelt(last.text) in WORDS["ongoing"]
    if first and start and not (stop and stop.near > start.far):
        return Period(first, start, NOW if ongoing else stop, ongoing)
    return Period(last, stop, stop) if last and stop else None


def medication_row(said: Stretch) -> Row:
    """Read the status of one drug's row: "warfarin 5 mg  DISCONTINUED", "(Patient not taking: reported 3/4)"."""
    head = said.text[:_LONGEST_ROW]
    found = _STATUS_BEFORE.match(head) or _STATUS_AFTER.search(head)
    if not found or _SEVERAL_DRUGS.search(head[: found.start()]):
        filed = _FILED.search(head) if len(head) < _LONGEST_ROW else None
        return Row(Stretch(said.start, head[: filed.start()]) if filed else said)
    section = Section.STOPPED if found["stopped"] else Section.HELD
    return Row(
        Stretch(said.start, head[: found.start()] or FILL * found.end() + said.text[found.end() :]),
        section=section,
    )
