"""Follows a document's headings, line by line, to know which section each line is in and what dates its values."""

import re
from dataclasses import dataclass, field

from msgspec import Struct

from satir.language import Calendar
from satir.language.quantities import read_quantity
from satir.language.times import read_time
from satir.language.tokens import Tokens
from satir.logic.intervals import Window
from satir.patients.notes.layout.forms import time_asked
from satir.patients.notes.layout.hypertext import FILL
from satir.patients.notes.layout.lines import LABEL, Line
from satir.patients.notes.layout.parts import Stretch
from satir.patients.notes.layout.periods import (
    CLOCK,
    FULL_DATE,
    YEARLESS,
    may_be_dated,
    may_have_year,
    window_of,
)
from satir.patients.notes.layout.sections import DRUG_LISTS, LISTS, Section, section_introduced, section_named
from satir.patients.notes.layout.wordings import WORDS, any_of, spelt

_DATE = re.compile(rf"(?<![\w/.])(?:{FULL_DATE}|{YEARLESS})", re.I)
_DATE_AND_TIME = re.compile(rf"{_DATE.pattern}(?:[ @]{CLOCK})?", re.I)
_COLLECTED = re.compile(rf"\b{any_of('collected')}\s{{0,3}}:?\s{{0,12}}({FULL_DATE})", re.I)
_AGO = re.compile(r"\b(\w+\s(?:day|week|month|year)s?)\s(?:ago|prior|earlier)\b", re.I)
_TESTS_OF = re.compile(rf"(?:\w+ ){{0,3}}{any_of('tests')} (?:\w+ ){{0,3}}\(?(?:{_DATE.pattern})", re.I)
_ABOUT_PATIENT = re.compile(
    rf"(?:the |this )?(?:patient|pt)\b(?!'s)|(?:an? |this is an? )?\d{{1,3}}[- ]?{FILL}*(?:year|yo\b|y/o)",
    re.I,
)
_PRESENT = re.compile(r"\b(?:today|now|currently|on exam\w*|vitals)\b", re.I)
_STATUS = re.compile(rf"(?:(?P<stopped>{any_of('stopped')})|{any_of('held')})\b", re.I)
_PRONOUN = re.compile(r"(?:s?he|his|her|i|we)\b", re.IGNORECASE)
# What is planned, offered or a relative's stays so under subheadings: "Medications" in a plan are not yet taken.
_GOVERNING = (
    Section.PLAN,
    Section.ADVICE,
    Section.BOILERPLATE,
    Section.FAMILY,
    Section.DIFFERENTIAL,
    Section.UNCERTAIN_VARIANTS,
)
_ENDED = (Section.STOPPED, Section.HELD, Section.RESOLVED)
_PROBLEM_LISTS = (Section.PROBLEMS, Section.HISTORY, Section.RESOLVED)
_MEASURED = (Section.RESULTS, Section.EXAMINATION)
_LONGEST_HEADING = 120
_LONGEST_INDICATION = 400
_SHORT_LINE = 60


class Opened(Struct, frozen=True):
    section: Section = Section.NARRATIVE
    heading: Stretch | None = None


@dataclass(slots=True)
class Outline:
    """A heading on a line of its own, which is `outer`, outlasts one that has its content beside it."""

    calendar: Calendar
    now: Opened = field(default_factory=Opened)
    outer: Opened = field(default_factory=Opened)
    collected: Window | None = None
    asked: Window | None = None
    _sampled: Window | None = None  # A report's date of collection, which holds for all its results.
    _spoken: Window | None = None  # A date that holds to the end of its line: "Echo 6/2025: ...".
    _titles: list[tuple[int, Opened]] = field(default_factory=list)
    _filled: bool = False
    _previous: Line | None = None
    _inline: Line | None = (
        None  # The line of a heading that holds only for that line and what is indented under it.
    )
    _indent: int | None = None  # Of the section's first line.

    @property
    def taken(self) -> Window | None:
        return (
            self._spoken
            or self.collected
            or (self._sampled if self.now.section in (*_MEASURED, Section.NARRATIVE) else None)
        )

    def named(self, words: str) -> Section | None:
        """The section that these words would open here, with or without a date."""
        if len(words) > _LONGEST_HEADING:
            return None
        if spelt(words) in WORDS["current"]:
            section = self.outer.section
            return (
                Section.MEDICATIONS
                if section in DRUG_LISTS
                else Section.PROBLEMS
                if section in _PROBLEM_LISTS
                else None
            )
        return section_named(_DATE_AND_TIME.sub(" ", words) if may_be_dated(words) else words)

    def opens(self, line: Line) -> bool:
        """Move on to a line, and say whether it is a heading and no more."""
        section, self._spoken = self.named(line.text), None
        if self._is_past_indication(line):
            self.now = self.outer = Opened()
            self.collected = None  # The date of a comparison is not that of the findings.
        self._previous = line
        if line.level:
            while self._titles and self._titles[-1][0] >= line.level:
                self._titles.pop()
        parent = self._titles[-1][1] if self._titles else Opened()
        governed = parent.section in _GOVERNING and (
            line.level or section in (*_MEASURED, Section.MEDICATIONS, Section.TREATMENTS)
        )
        if section or line.level:
            opened = parent if governed else Opened(section or Section.NARRATIVE, line.whole)
            if line.bulleted and self.outer.section in _GOVERNING:
                opened = self.outer
            self._open(opened, line.text)
            # "# Gout" heads one problem of an assessment, and governs nothing.
            self._titles += [(line.level, opened)] if line.level else []
        else:
            self._move_to(line)
        if may_have_year(line.text) and (found := _COLLECTED.search(line.text[: 4 * _LONGEST_HEADING])):
            self.collected = window_of(found[1], self.calendar)
            reported = ":" in found[0] or line.text.startswith("Results for")
            self._sampled = self.collected if reported else self._sampled
        return section is not None

    def _is_past_indication(self, line: Line) -> bool:
        """An indication or a comparison that is written beside its heading ends with that line, unless it wraps."""
        last, heading = self._previous, self.now.heading
        if (
            self.now.section is not Section.INDICATION
            or not last
            or not heading
            or heading.start < last.start
        ):
            return False
        beside = last.text.partition(":")[2].strip()
        wrapped = len(last.text) > _SHORT_LINE and not last.text.endswith((".", "?"))
        return (
            bool(beside)
            and not (wrapped or line.bulleted or line.indent > last.indent)
            and line.text[:1].isupper()
        )

    def _open(self, opened: Opened, words: str) -> None:
        self.now = self.outer = opened
        self._filled, self._inline, self._indent, self.asked = False, None, None, None
        self.collected = self.date_in(words) or (
            self.collected
            if opened.section is Section.RESULTS and not self._filled and len(words) < 12
            else None
        )

    def _move_to(self, line: Line) -> None:
        labelled = not line.bulleted and LABEL.match(line.text) is not None
        if (
            self._inline
            and line.indent <= self._inline.indent
            and (line.bulleted or not self._inline.bulleted or line.after_gap or labelled)
        ):
            self.now, self._inline = self.outer, None
        outdented = self._indent is not None and line.indent < self._indent and not line.bulleted
        left = (
            self.outer.section in _ENDED
            and self._filled
            and (outdented or (labelled and ":" in line.text[:25] and not _STATUS.match(line.text)))
        )
        if left or (line.after_gap and self._filled and not line.bulleted and self.outer.section in LISTS):
            governing = self._titles and self._titles[-1][1].section in _GOVERNING
            self.now = self.outer = (
                self._titles[-1][1] if governing and self.outer.section not in _GOVERNING else Opened()
            )
        elif self._filled and not line.bulleted and (line.after_gap or labelled):
            self.now = self.outer
        if self._filled and line.after_gap:
            self.collected = self.asked = None
        self._indent = line.indent if self._indent is None else self._indent
        self._filled = True

    def date_in(self, words: str) -> Window | None:
        words = words[:_LONGEST_HEADING]
        dates = _DATE.findall(words) if may_be_dated(words) else []
        if not dates and (ago := _AGO.search(words)):
            tokens = Tokens(f"{ago[1]} ago")
            time = read_time(tokens, 0, None, read_quantity(tokens, 0))
            return time.window if time else None
        return window_of(dates[0], self.calendar) if len(dates) == 1 else None

    def enter(self, said: Stretch, line: Line) -> int:
        """Take in any heading that a sentence opens with, and say how long it is."""
        label, heading = LABEL.match(said.text), self.now.heading
        if (
            self.now.section is Section.INDICATION
            and heading
            and said.start - heading.start > _LONGEST_INDICATION
        ):
            self.now = self.outer = Opened()  # The heading that ends it was not recognised.
        section = self.named(label[1]) if label else None
        if label:
            self._spoken = None if section else self.date_in(label[1])
        elif may_be_dated(said.text) and _TESTS_OF.match(said.text):
            self._spoken = self.date_in(said.text)
            if (
                said.text == line.text
                and said.text[-1] in "0123456789)"
                and len(said.text) < _LONGEST_HEADING // 3
            ):
                self.collected = self._spoken  # A title, with its results under it.
        elif self._spoken and _PRESENT.search(said.text[:_LONGEST_HEADING]):
            self._spoken = None
        if not label or section is None:
            if label and self._inline is None and self.now is not self.outer:
                self.collected = None
            if self._leaves(said.text):
                self.now = Opened()
            return 0
        outer = self.outer.section
        # "Mother: diabetes" is one entry of a family history, which goes on.
        if section is outer is Section.FAMILY:
            return 0
        if (
            outer in (Section.ADVICE, Section.BOILERPLATE, Section.PLAN)
            and (line.bulleted or self._titles)
            and section not in _GOVERNING
            and section not in _ENDED
        ):
            return label.end()
        self.now, self.asked = Opened(section, Stretch(said.start, label[1])), None
        self.collected = self.date_in(label[1]) or (
            self.collected if section is outer is Section.RESULTS or outer is Section.RESULTS else None
        )
        if line.bulleted or section in _ENDED:
            self._inline = line
        elif outer not in (*_MEASURED, Section.PLAN):
            self.outer = Opened()
        return label.end()

    def _leaves(self, sentence: str) -> bool:
        section = self.now.section
        # In a family history, "she" is more often the relative.
        return section in LISTS and bool(
            _ABOUT_PATIENT.match(sentence) or (section is not Section.FAMILY and _PRONOUN.match(sentence))
        )

    def lead_in(self, line: Line, words: str) -> None:
        """Take in a line that ends in a colon, and introduces what follows."""
        words = words[-200:]
        self._filled = False
        if line.bulleted:
            return
        section = self.now.section
        stays = section in (Section.FAMILY, Section.MEDICATIONS, Section.HISTORY) and not line.after_gap
        governed = self.outer.section in (Section.PLAN, Section.ADVICE, Section.BOILERPLATE)
        introduced = section_introduced(words)
        if self.outer.section in DRUG_LISTS and (status := _STATUS.match(words)):
            introduced = Section.STOPPED if status["stopped"] else Section.HELD
        if governed and (self._titles or not introduced):
            self.now = self.outer
        elif introduced or not (
            stays or (LABEL.fullmatch(words) and self.now.heading and self.now.heading.start >= line.start)
        ):
            self.now = Opened(introduced or Section.NARRATIVE, line.whole)
        self.outer, self._inline, self._indent = self.now, None, None
        self.collected, self.asked = self.date_in(words), time_asked(words)
