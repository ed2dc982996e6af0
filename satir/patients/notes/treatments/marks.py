"""A sentence to the marks in it that bear on treatment, in order: agents, dates and cue phrases."""

import re
from collections.abc import Iterator

from msgspec import Struct

from satir.language import Calendar, Mention, Time, Timing
from satir.language.dates import MONTHS
from satir.language.lexemes import Span
from satir.language.phrases import cue_table
from satir.language.tokens import Tokens
from satir.logic.intervals import NOW, Window
from satir.patients.notes.context.cues import TREATMENTS, Piece
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.layout.periods import FULL_DATE, YEARLESS, may_be_dated, window_of
from satir.patients.timeline.courses import family
from satir.terminology import Kind, Terminology

AGENT, DATE, PERIOD, LENGTH, OTHER = "agent", "date", "period", "length", "other"
_CUES = cue_table("note-treatments")
_DAY = rf"{FULL_DATE}|(?:19|20)\d\d(?![\d/]|\.\d| ?(?:m?g|mcg|units?|i?u|ml|c?gy)\b)|{YEARLESS}"
_DATES = re.compile(
    rf"(?<![\w/.])({_DAY})(?:,? ?(?:[-–—→]|to|through|until) ?(?:({_DAY})|(present|current|now|ongoing)\b))?",
    re.I,
)
_MONTH_TO = re.compile(
    rf"\b({'|'.join(MONTHS)})\.? ?(?:[-–—]|to|through|until) ?$", re.I
)  # Of the same year.
_YEARLESS = re.compile(r"\d\d?/\d\d?")
_LONGEST_SHORT_COURSE = 45  # "10/22-10/24" is days. "6/21-11/21" may be months and years.


class Mark(Struct, frozen=True):
    role: str  # One of the names above, or a role of pipelines/cues/note-treatments.tsv.
    start: int
    end: int
    text: str = ""
    index: int = -1  # An agent's piece.
    when: Window | None = None  # A date, or the start of a period or a length.
    until: Window | None = None  # A period's end. `NOW` if it goes on.
    yearless: bool = False


def marks_of(passage: Passage, calendar: Calendar, terminology: Terminology) -> list[Mark]:
    """Every token is in one mark. Of two that overlap, the earlier is kept, and then the longer."""
    sentence = passage.sentence
    found = [
        *_agents(passage, terminology),
        *_dates(passage, calendar),
        *_cues(sentence.text, sentence.start),
    ]
    kept: list[Mark] = []
    for mark in sorted(found, key=lambda mark: (mark.start, -mark.end)):
        if (
            not kept
            or mark.start >= kept[-1].end
            or (mark.role in (AGENT, DATE, PERIOD) and kept[-1].role not in (AGENT, DATE, PERIOD, LENGTH))
        ):
            kept.append(mark)
    return kept


def is_agent(piece: Piece, terminology: Terminology) -> bool:
    """Whether the piece names a drug, or a procedure that treats."""
    if not (piece.target and piece.kind in TREATMENTS and type(piece.lexeme) is Mention):
        return False
    kinds = terminology.ancestors(piece.lexeme.concept)
    return piece.kind is Kind.DRUG or not kinds.isdisjoint(family("treats", terminology))


def _agents(passage: Passage, terminology: Terminology) -> Iterator[Mark]:
    for index, piece in passage.targets:
        if is_agent(piece, terminology):
            yield Mark(AGENT, piece.start, piece.end, "drug" if piece.kind is Kind.DRUG else "", index)


def _dates(passage: Passage, calendar: Calendar) -> Iterator[Mark]:
    offset = passage.sentence.start
    written = []
    for found in _DATES.finditer(passage.sentence.text) if may_be_dated(passage.sentence.text) else ():
        opening = _MONTH_TO.search(passage.sentence.text, max(found.start() - 20, 0), found.start())
        first = window_of(found[1], calendar)
        if (
            opening
            and first
            and (start := window_of(f"{opening[1]} {found[1][-4:]}", calendar))
            and start.far > first.far
        ):
            written.append(Mark(PERIOD, offset + opening.start(), offset + found.end(), "", -1, start, first))
            continue
        last = NOW if found[3] else window_of(found[2], calendar) if found[2] else None
        yearless = bool(_YEARLESS.fullmatch(found[1]))
        if first is None or first.far < 0 or (last and (last.near > first.far or last.far < 0)):
            continue
        if not (yearless and last and first.far - last.near > _LONGEST_SHORT_COURSE):
            role = PERIOD if last else DATE
            written.append(
                Mark(role, offset + found.start(), offset + found.end(), "", -1, first, last, yearless)
            )
    yield from written
    for piece in passage.pieces:
        time = piece.lexeme
        if type(time) is Time and not (time.link or time.age) and _is_apart(time, written):
            if time.timing is Timing.AT and time.window.near >= 0:
                yield Mark(DATE, time.start, time.end, when=time.window)
            elif time.timing is Timing.FOR and time.certain:
                yield Mark(LENGTH, time.start, time.end, when=Window(time.certain.far, time.window.far))


def _is_apart(time: Span, written: list[Mark]) -> bool:
    return not any(mark.start < time.end and time.start < mark.end for mark in written[:20])


def _cues(text: str, offset: int) -> Iterator[Mark]:
    tokens = Tokens(text)
    words, at = tokens.words, 0
    while at < tokens.count:
        stop, role = (words[at] in _CUES.openers and _CUES.read(tokens, at)) or (at + 1, OTHER)
        yield Mark(role, offset + tokens.starts[at], offset + tokens.ends[stop - 1], " ".join(words[at:stop]))
        at = stop
