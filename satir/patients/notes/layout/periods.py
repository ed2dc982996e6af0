"""The dates of a layout, as windows before the document's day: a column's, a lead-in's, and a row's period."""

import re
from calendar import monthrange
from datetime import date

from satir.language import Calendar
from satir.language.dates import MONTHS, read_date
from satir.language.tokens import Tokens
from satir.logic.intervals import NOW, Window
from satir.patients.notes.layout.parts import Period, Stretch
from satir.patients.notes.layout.wordings import any_of

_MONTH = rf"(?:{'|'.join(sorted(MONTHS, key=len, reverse=True))})\b\.?"
_YEAR = r"(?:19|20)\d\d"
_NTH = r"\d\d?(?:st|nd|rd|th)?"
FULL_DATE = (
    rf"(?:{_YEAR}[-/]\d\d?[-/]\d\d?|\d\d?/\d\d?/(?:{_YEAR}|\d\d)|\d\d?[-.]\d\d?[-.]{_YEAR}"
    rf"|{_NTH}[ -]{_MONTH}(?:,? {_YEAR}|-{_YEAR}|-\d\d)|{_MONTH} (?:{_NTH},? )?{_YEAR}|\d\d?/{_YEAR}"
    rf"|{_YEAR}-(?:0\d|1[0-2]))(?![\d/]|\.\d)"
)
YEARLESS = rf"(?:\d\d?/\d\d?|{_NTH}[ -]{_MONTH}|{_MONTH} {_NTH})(?![\d/]|\.\d)"
CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m\b)?"
_DATED = re.compile(rf"({FULL_DATE}|{YEARLESS})(?:[\s,@T]{{1,3}}(?:{CLOCK}|\d{{4}}))?", re.I)
_END = rf"{FULL_DATE}|{_YEAR}(?![\d/]|\.\d)"
_PERIOD = re.compile(
    rf"(?:(?P<start>{_END})|(?P<month>{_MONTH})(?=\s?(?:[-–—]|to)\s?{_MONTH} {_YEAR}))"
    rf"(?:\s{{0,3}}(?:[-–—‑→]|to\b|through\b|until\b)\s{{0,3}}"
    rf"(?:(?P<stop>{_END})|(?P<ongoing>{any_of('ongoing')})\b(?! [a-z]))"
    r"|(?P<open> ?[-–—](?=  | ?\t|\s*+(?:\||$))))?",
    re.I,
)
has_digit = re.compile(r"\d").search
may_have_year = re.compile(r"[-/12]\d\d").search  # As every full date has.
_MONTH_START = re.compile("|".join(name for name in MONTHS if len(name) == 3))
_NUMERIC = re.compile(r"\d(?:[-/.]\d|\d{3})")
_AFTER_PERIOD = re.compile(r"\s{0,3}[-–—:|,]\s*+|\s++|$")


def may_be_dated(text: str) -> bool:
    """A quick test that every text with a date passes."""
    return bool(has_digit(text)) and bool(_NUMERIC.search(text) or _MONTH_START.search(text.lower()))


def window_of(written: str, calendar: Calendar) -> Window | None:
    """The days that a text may mean, if it is a date and no more. One without a year is the last such day."""
    if not may_be_dated(written):
        return None
    written = " ".join(written.split()).strip("():")
    if re.fullmatch(_YEAR, written):
        return _read(written, calendar)
    found = _DATED.fullmatch(written)
    if not found:
        return None
    if re.fullmatch(FULL_DATE, found[1], re.I):
        return _read(re.sub(r"(?<=[a-zA-Z])-(\d\d)$", r"-20\1", found[1]), calendar)
    days = [
        day
        for month, number in _readings(found[1], calendar)
        if (day := _last(month, number, calendar.today))
    ]
    return Window(min(days), max(days)) if days else None


def _read(written: str, calendar: Calendar) -> Window | None:
    tokens = Tokens(written)
    orders = (False, True) if calendar.day_first is None else (calendar.day_first,)
    found = [
        read[1] for order in orders if (read := read_date(tokens, 0, Calendar(calendar.today, order), True))
    ]
    # Of two readings, one that is yet to come is not meant.
    found = [window for window in found if window.far >= 0] or found
    return Window(min(each.near for each in found), max(each.far for each in found)) if found else None


def _readings(written: str, calendar: Calendar) -> list[tuple[int, int]]:
    numbers = [int(each) for each in re.findall(r"\d+", written)]
    if name := re.search(_MONTH, written, re.I):
        return [(MONTHS[name[0].lower().rstrip(".")], numbers[0])]
    both = [(numbers[0], numbers[1]), (numbers[1], numbers[0])]
    return both if calendar.day_first is None or max(numbers) > 12 else [both[calendar.day_first]]


def _last(month: int, day: int, today: date) -> float | None:
    year = today.year - ((month, day) > (today.month, today.day))
    if not (year > 0 and 1 <= month <= 12 and 1 <= day <= monthrange(year, month)[1]):
        return None
    return float((today - date(year, month, day)).days)


def leading_period(row: Stretch, calendar: Calendar) -> tuple[Period, int] | None:
    """The date or period that a row opens with, and where the rest of the row starts."""
    found = _PERIOD.match(row.text) if may_have_year(row.text) else None
    gap = _AFTER_PERIOD.match(row.text, found.end()) if found else None
    if not found or not gap:
        return None
    # "2000 mg daily" opens with no year.
    if found[0].isdecimal() and gap.end() < len(row.text) and gap[0] == " ":
        return None
    first = f"{found['month']} {found['stop'][-4:]}" if found["month"] and found["stop"] else found["start"]
    start = window_of(first or "", calendar)
    stop = NOW if found["ongoing"] else None if found["open"] else window_of(found["stop"] or first, calendar)
    if start and stop and found["month"] and start.far < stop.far:
        start = window_of(f"{found['month']} {int(found['stop'][-4:]) - 1}", calendar)
    if start is None or (stop and stop.near > start.far):
        return None
    return Period(Stretch(row.start, found[0]), start, stop, bool(found["ongoing"])), row.start + gap.end()
