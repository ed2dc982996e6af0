"""Calendar dates, as windows before today. A date that can be read two ways covers both."""

from calendar import monthrange
from datetime import date

from satir.language.tokens import Tokens
from satir.logic.intervals import EVER, Window

_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:length]: number for number, name in enumerate(_NAMES.split(), 1) for length in (3, 9)} | {
    "sept": 9
}
_MONTH_NUMBERS = frozenset(f"{month:02}" for month in range(1, 13))
_LONGEST_MASK = 24

_Day = tuple[int, int, int]  # Year, month and day; 0 for a month or a day that is not given.


def read_date(tokens: Tokens, first: int, today: date | None, introduced: bool) -> tuple[int, Window] | None:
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
    found = _read_numeric(tokens, first, today) or _read_named(tokens, first)
    if not found and introduced and (year := _year(words[first])) and not tokens.continues(first + 1):
        found = first + 1, [(year, 0, 0)]
    if not found:
        return None
    spans = [span for day in found[1] if (span := _first_and_last(day))]
    if not spans:
        return None
    if today is None:
        return found[0], EVER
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


def _read_numeric(tokens: Tokens, first: int, today: date | None) -> tuple[int, list[_Day]] | None:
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
        year = 2000 + int(c) if today is None or 2000 + int(c) <= today.year + 1 else 1900 + int(c)
    if not (year and _small(a) and _small(b)):
        return None
    return stop, [(year, _small(a), _small(b)), (year, _small(b), _small(a))]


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
