"""A pasted text to its dated documents, cut where a header gives the date of a visit or a report.

A text with no such header is one undated document.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Calendar, day_first_in, leading_date
from satir.patients.chart import Day, Document
from satir.resources import table

_LINE = re.compile(r"[^\r\n]+")
_YEAR = re.compile(r"\d(?:(?<!\w.)\d(?<=19|20)\d\d|/\d\d?/\d\d)\b")
_DECORATION = " \t#*_=>|-–—:,[]()"
_PROSE = re.compile(r"[a-z]{3}[.!?](?:\s|$)")
_RUNS_ON = re.compile(r"[,:]? ?(?![AP]M\b)[^\W\d]")
_LONGEST_HEADER = 200
_TITLE_WORDS = 9
_HEADER_LINES = 6


class _Line(Struct, frozen=True):
    start: int
    text: str
    opens_paragraph: bool


class _Header(Struct, frozen=True):
    line: int
    role: str
    wording: str
    day: Day


def split_visits(text: str, today: date) -> tuple[Document, ...]:
    """The documents cover the whole text, in order."""
    lines, calendar = list(_lines(text)), Calendar(today, day_first_in(text))
    found = (_header(lines, number, calendar) for number, line in enumerate(lines) if _YEAR.search(line.text))
    headers = _openings(lines, list(filter(None, found)))
    if not headers:
        return (Document(0, len(text)),)
    above = [-1, *(header.line for header in headers[:-1])]
    firsts = [_first_line(lines, header, after) for header, after in zip(headers, above, strict=True)]
    opened = [
        (lines[first].start, header.day, _title(lines, first, header))
        for first, header in zip(firsts, headers, strict=True)
    ]
    # Sentences above the first header are somebody's summary, and do not share its date.
    summary = [(0, None, "")] if _has_prose(lines[: firsts[0]]) else []
    parts = [*summary, *opened]
    cuts = [0, *(start for start, _, _ in parts[1:]), len(text)]
    return tuple(
        Document(*span, day, title) for span, (_, day, title) in zip(pairwise(cuts), parts, strict=True)
    )


def _lines(text: str) -> Iterator[_Line]:
    end = None
    for found in _LINE.finditer(text):
        if any(map(str.isalnum, found[0])):
            gap = end is None or text[end : found.start()].replace("\r\n", "\n") not in ("\n", "\r")
            yield _Line(found.start(), found[0][:_LONGEST_HEADER], gap)
            end = found.end()


@cache
def _wordings(role: str) -> str:
    rows = (row for row in table("pipelines/cues/note-visits.tsv") if row["role"] == role)
    return "|".join(
        map(re.escape, sorted((each for row in rows for each in row["wordings"].split("|")), reverse=True))
    )


@cache
def _field(role: str) -> re.Pattern[str]:
    """A field opens its line or a column, so that "next visit date" is none."""
    return re.compile(
        rf"(?:^[\s#*_>=-]*|[\t|;]\s?\**|  \**)({_wordings(role)})[\s*_]{{0,4}}[:|\t-][\s*_|]*", re.I
    )


@cache
def _titled(role: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{_wordings(role)})(?!\w)", re.IGNORECASE)


def _header(lines: list[_Line], number: int, calendar: Calendar) -> _Header | None:
    text = lines[number].text
    if header := _labelled(text, "label", number, calendar):
        return header
    top = next(
        (
            first
            for first in range(number, max(-1, number - _HEADER_LINES), -1)
            if lines[first].opens_paragraph
        ),
        None,
    )
    if top is None:
        return None
    if header := _labelled(text, "field", number, calendar):
        role = _kind_of_title(lines[top].text) or ("visit" if top == 0 and header.wording == "date" else None)
        return replace(header, role=role) if role and not _has_prose(lines[top:number]) else None
    return _dated_title(text, number, calendar) if top == number else None


def _labelled(text: str, role: str, number: int, calendar: Calendar) -> _Header | None:
    for field in _field(role).finditer(text):
        found = leading_date(text[field.end() :], calendar)
        # Several dates in a row head the columns of a grid.
        if found and not leading_date(text[field.end() + found[0] :].lstrip(" \t|"), calendar):
            return _Header(number, role, field[1].lower(), _day(found[1], calendar.today))
    return None


def _dated_title(text: str, number: int, calendar: Calendar) -> _Header | None:
    """Read "Progress note 8/20/2024" or "2024-08-20 Progress note", and not "CT 8/20/2024 showed a mass"."""
    for word in list(re.finditer(r"\w+", text))[: _TITLE_WORDS + 1]:
        if found := leading_date(text[word.start() :], calendar):
            before, after = text[: word.start()], text[word.start() + found[0] :]
            if any(map(str.isalnum, before)):
                role = None if _RUNS_ON.match(after) else _kind_of_title(before)
            else:
                brief = len(after.split()) <= _TITLE_WORDS and ":" not in after.strip(_DECORATION)
                role = _kind_of_title(after) if brief else None
            return _Header(number, role, "", _day(found[1], calendar.today)) if role else None
    return None


def _kind_of_title(text: str) -> str | None:
    """A title ends in its noun or is in capitals, and is no sentence: "Seen in clinic on" is none."""
    title = re.split(r"  |\t| by ", text.strip(_DECORATION))[0].strip(_DECORATION)
    if _PROSE.search(title) or not title[:1].isupper() or _titled("other").match(title):
        return None
    for role in ("visit", "report"):
        nouns = list(_titled(role).finditer(title))
        if nouns and (title.isupper() or nouns[-1].end() == len(title)):
            return role
    return None


def _day(days: list[date], today: date) -> Day:
    possible = [day for day in days if day <= today] or days
    return Day(possible[0], possible[-1], " or ".join(day.isoformat() for day in possible))


def _has_prose(lines: list[_Line]) -> bool:
    return any(_PROSE.search(line.text) for line in lines)


def _openings(lines: list[_Line], headers: list[_Header]) -> list[_Header]:
    """The headers that open a document, and do not just date a part of one or repeat its date."""
    kept: list[_Header] = []
    prose = next((number for number, line in enumerate(lines) if _PROSE.search(line.text)), len(lines))
    for header in headers:
        if not kept:
            if header.role != "report" or header.line <= prose:
                kept.append(header)
            continue
        last = kept[-1]
        same_day = header.day.first <= last.day.last and last.day.first <= header.day.last
        between = lines[last.line : min(header.line, last.line + _HEADER_LINES) + 1]
        joined = last.role == "label" or not any(line.opens_paragraph for line in between[1:])
        close = joined and header.line - last.line <= _HEADER_LINES and not _has_prose(between[:-1])
        if header.role == "label" and header.wording == last.wording:
            kept.append(header)
        elif close and last.role != "label" and header.role == "label":
            kept[-1] = replace(header, line=last.line)
        elif not (close or same_day) and (header.role != "report" or header.day.first > last.day.last):
            kept.append(header)
    # A lone report's date says nothing of the words that follow it.
    return [] if len(kept) == 1 and kept[0].role == "report" and not kept[0].wording else kept


def _first_line(lines: list[_Line], header: _Header, after: int) -> int:
    """Where a document begins: at the letterhead above its header, if it has one."""
    for first in range(header.line, max(after, header.line - _HEADER_LINES), -1):
        if first < header.line and _PROSE.search(lines[first].text):
            break
        if lines[first].opens_paragraph:
            return first
    return header.line


def _title(lines: list[_Line], first: int, header: _Header) -> str:
    for line in lines[first : header.line + 3]:
        words = re.split(r"\d", line.text)[0] or re.sub(r"^[\d\W]+", "", line.text)
        if _kind_of_title(words) and not _field("label").match(line.text):
            return re.split(r"  |\t| by ", words.strip(_DECORATION))[0].strip(_DECORATION)
    return ""
