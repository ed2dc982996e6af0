"""Calendar dates, as windows before today. A date that can be read two ways covers both."""

import re
from calendar import monthrange
from datetime import date
from typing import NamedTuple

from satir.language.tokens import Tokens
from satir.logic.intervals import EVER, Window

_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:length]: number for number, name in enumerate(_NAMES.split(), 1) for length in (3, 9)} | {
    "sept": 9
}
_MONTH_NUMBERS = frozenset(f"{month:02}" for month in range(1, 13))
_LONGEST_MASK = 24

_Day = tuple[int, int, int]  # Year, month and day; 0 for a month or a day that is not given.


_AMERICAN = re.compile(r"mg/dL|\d ?lbs?\b|\d ?°F|\b(?:Hb)?A1c\W{1,4}\d\d?\.\d ?%|\bHgb\b")
_NOT_AMERICAN = re.compile(
    r"[uµμ]mol/L|mmol/mol|\b(?:haem|oedema|paediat|anaem|tumour|diarrhoea|lakh|cumm|gm%|k/c/o|NHS|GP|FBC)",
    re.I,
)
_NUMERIC = re.compile(r"(\d(?<![\d/.-].)\d?)([/.-])(\d\d?)\2((?:19|20)\d\d|(?<=/)\d\d)(?![\d/])")
_LONGEST_DATE = 40


class Calendar(NamedTuple):
    """The day on which a text was written, and whether its 3/4/2020 is in April. `None` leaves that open."""

    today: date
    day_first: bool | None = None


def day_first_in(text: str, written: date | None = None) -> bool | None:
    """The order of a text's dates, if they show it: by a number over 12, or by spelling the day it was `written`."""
    orders = set()
    for found in _NUMERIC.finditer(text):
        first, second = int(found[1]), int(found[3])
        if min(first, second) in range(1, 13) and max(first, second) in range(13, 32):
            orders.add(first > 12)
        elif written and first != second and int(found[4]) % 100 == written.year % 100:
            own = {(written.day, written.month): True, (written.month, written.day): False}
            orders.update([own[first, second]] if (first, second) in own else [])
    return orders.pop() if len(orders) == 1 else None


def usual_day_first(text: str) -> bool | None:
    """The order of a chart's dates: as they show it, or else month first where its units and words are American."""
    shown = day_first_in(text)
    if shown is not None or any(int(found[1]) > 12 for found in _NUMERIC.finditer(text)):
        return shown
    return False if _AMERICAN.search(text) and not _NOT_AMERICAN.search(text) else None


def leading_date(text: str, calendar: Calendar) -> tuple[int, list[date]] | None:
    """The length of the full date that a text opens with, and each day that it may be, the earliest first."""
    tokens = Tokens(text[:_LONGEST_DATE])
    stop, written = _read_numeric(tokens, 0, calendar) or _read_named(tokens, 0) or (0, [])
    days = {span[0] for day in written if day[2] and (span := _first_and_last(day))}
    return (tokens.ends[stop - 1], sorted(days)) if days else None


def whole_date(text: str, calendar: Calendar) -> list[date]:
    """Each day that a text may be, if it is a date with at most a time of day after it."""
    length, days = leading_date(text, calendar) or (0, [])
    return days if re.fullmatch(r"(?:[\s,@]+\d\d?:\d\d.{0,12})?", text[length:]) else []


def read_date(
    tokens: Tokens, first: int, calendar: Calendar | None, introduced: bool
) -> tuple[int, Window] | None:
    """Read a date. A year or a month alone counts only if `introduced` by a word such as "in"."""
    words = tokens.words
    if words[first] == "[":
        return _read_mask(tokens, first)
    if (
        introduced
        and words[first] in MONTHS
        and tokens.written(first).istitle()
        and not _read_named(tokens, first)
    ):
        stop = first + 2 if _small(words[first + 1]) else first + 1
        return stop, EVER
    found = _read_numeric(tokens, first, calendar) or _read_named(tokens, first)
    if not found and introduced and (year := _year(words[first])) and not tokens.continues(first + 1):
        found = first + 1, [(year, 0, 0)]
    if not found:
        return None
    spans = [span for day in found[1] if (span := _first_and_last(day))]
    if not spans:
        return None
    if calendar is None:
        return found[0], EVER
    today = calendar.today
    near = min((today - last).days for _, last in spans)
    far = max((today - start).days for start, _ in spans)
    return found[0], Window(float(near if far < 0 else max(near, 0)), float(far))


def mask_end(tokens: Tokens, first: int) -> int | None:
    """Where a de-identified name or date stops: [**Hospital 18**], [**2148-10-1**]."""
    inside = tokens.words[first + 1 : first + _LONGEST_MASK]
    if inside[:2] != ["*", "*"] or "]" not in inside:
        return None
    return first + inside.index("]") + 2


def _read_mask(tokens: Tokens, first: int) -> tuple[int, Window] | None:
    """A de-identified date was shifted by an unknown amount."""
    stop = mask_end(tokens, first)
    letters = {word for word in tokens.words[first : stop or first] if word.isalpha()}
    return (stop, EVER) if stop and (not letters or letters & {"month", "year", "date"}) else None


def _year(word: str) -> int:
    return int(word) if len(word) == 4 and word.isdecimal() and "1900" <= word < "2100" else 0


def _small(word: str) -> int:
    return int(word) if len(word) <= 2 and word.isdecimal() else 0


def _read_numeric(tokens: Tokens, first: int, calendar: Calendar | None) -> tuple[int, list[_Day]] | None:
    words = tokens.words
    if words[first].count(".") == 2:
        stop, (a, b, c) = first + 1, words[first].split(".")
    elif (
        words[first + 1] in ("/", "-") and words[first + 3] == words[first + 1] and tokens.touches(first + 4)
    ):
        stop, (a, b, c) = first + 5, words[first : first + 5 : 2]
    elif (
        _year(words[first])
        and words[first + 1] == "-"
        and tokens.touches(first + 2)
        and words[first + 2] in _MONTH_NUMBERS
    ):
        return first + 3, [(_year(words[first]), int(words[first + 2]), 0)]
    elif words[first + 1] == "/" and _year(words[first + 2]) and _small(words[first]):
        return first + 3, [(_year(words[first + 2]), _small(words[first]), 0)]
    else:
        return None
    if _year(a) and _small(b) and _small(c):
        return stop, [(_year(a), _small(b), _small(c))]
    year = _year(c)
    if len(c) == 2 and c.isdecimal() and words[first + 1] == "/":
        year = (
            2000 + int(c) if calendar is None or 2000 + int(c) <= calendar.today.year + 1 else 1900 + int(c)
        )
    if not (year and _small(a) and _small(b)):
        return None
    readings = [(year, _small(a), _small(b)), (year, _small(b), _small(a))]
    if calendar and calendar.day_first is not None and _first_and_last(readings[calendar.day_first]):
        return stop, [readings[calendar.day_first]]
    return stop, readings


def _read_named(tokens: Tokens, first: int) -> tuple[int, list[_Day]] | None:
    """Read "March 2020", "March 3rd, 2020" or "3 March 2020"."""
    words = tokens.words
    index = first
    if day := _small(words[index]):
        index = tokens.skip(tokens.skip(index + 1, "st", "nd", "rd", "th"), "of", "-")
    month = MONTHS.get(words[index])
    if not month:
        return None
    index = tokens.skip(index + 1, ".", "-", "of")
    if not day and (day := _small(words[index])):
        index = tokens.skip(index + 1, "st", "nd", "rd", "th")
    index = tokens.skip(index, ",")
    year = _year(words[index])
    return (index + 1, [(year, month, day)]) if year else None


def _first_and_last(written: _Day) -> tuple[date, date] | None:
    year, month, day = written
    if not month:
        return date(year, 1, 1), date(year, 12, 31)
    if month > 12 or day > (length := monthrange(year, month)[1]):
        return None
    return date(year, month, day or 1), date(year, month, day or length)
