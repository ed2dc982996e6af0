"""Reads a document's layout: each line is a heading, a table's header or row, a form's field, or running text.

Headings and bullets are in no sentence. Hard-wrapped lines are joined, so that a cue reaches across the break.
"""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.language import Calendar
from satir.patients.notes.layout.columns import Header, cells_of, delimiter, header_of
from satir.patients.notes.layout.diagrams import drawn_results
from satir.patients.notes.layout.forms import fields_in, time_asked
from satir.patients.notes.layout.grids import results_in
from satir.patients.notes.layout.hypertext import FILL
from satir.patients.notes.layout.lines import Line, carries_on, lines_of, wrap_width
from satir.patients.notes.layout.markup import plain
from satir.patients.notes.layout.outline import Outline
from satir.patients.notes.layout.parts import Answer, Layout, Period, Result, Sentence, Stretch
from satir.patients.notes.layout.periods import leading_period
from satir.patients.notes.layout.rows import Row, medication_row, table_row
from satir.patients.notes.layout.sections import DRUG_LISTS, Section
from satir.patients.notes.layout.sentences import sentences_in
from satir.patients.notes.layout.stacks import stacked_results

_IMAGING_REPORT = re.compile(
    r"^[ \t#\x1f-]{0,12}(?:findings|technique|comparison)[ \t\x1f]{0,12}(?::|$)", re.IGNORECASE | re.MULTILINE
)
_UNCONFIRMED = re.compile(
    r"(?:no|none|never|not yet|unconfirmed|not confirmed|suspected|pending)\.?", re.IGNORECASE
)
_FIELD = re.compile(r"[^\W\d][^|]{0,30}?(?::\s*+\S|\s\d)")
_ITEMISED = (*DRUG_LISTS, Section.PROBLEMS, Section.RESOLVED)
_NOT_THE_BLOOD = (Section.SPECIMEN, Section.FAMILY, Section.ADVICE, Section.BOILERPLATE)
_MOST_CELLS = 60


def read_layout(note: str, calendar: Calendar) -> Layout:
    text = plain(note)
    reader = _LineReader(text, calendar)
    reader.read()
    found = reader.sentences
    # A history followed by an impression, with nothing of a consultation between, is a report too.
    brief = {each.section for each in found} == {Section.BACKGROUND, Section.ASSESSMENT}
    background = Section.INDICATION if brief or _IMAGING_REPORT.search(text) else Section.NARRATIVE
    meanings = {Section.BACKGROUND: background}
    # A form may name a condition in one field, and say in another that it is not confirmed.
    if any(each.section is Section.DIAGNOSIS and _UNCONFIRMED.fullmatch(each.text) for each in found):
        meanings[Section.DIAGNOSIS] = Section.DIFFERENTIAL
    return Layout(
        [
            replace(each, section=meanings[each.section]) if each.section in meanings else each
            for each in found
        ],
        reader.results,
    )


def running_text(found: Sequence[Sentence]) -> str:
    """The sentences at their own offsets, parted by a mark that no name or number can span."""
    parts, position = [], 0
    for sentence in found:
        parts += [
            "¶" * (sentence.start > position),
            " " * (sentence.start - position - 1),
            sentence.text.replace("\n", " "),
        ]
        position = sentence.end
    return "".join(parts)


def _cells(line: Line) -> list[Stretch]:
    cells = cells_of(line)
    return cells if 0 < len(cells) <= _MOST_CELLS else [line.whole]


class _LineReader:
    def __init__(self, text: str, calendar: Calendar) -> None:
        self.sentences: list[Sentence] = []
        self.results: list[Result] = []
        self._text, self._calendar = text, calendar
        self._lines = lines_of(text)
        self._width = wrap_width(self._lines)
        self._outline = Outline(calendar)
        self._header: Header | None = None
        self._headed = False  # The last line was the header.
        # A dated row, whose date holds for what is indented under it.
        self._dated: tuple[Line, Period] | None = None

    def read(self) -> None:
        number = 0
        while number < len(self._lines):
            line = self._lines[number]
            number += 1
            drawn = drawn_results(self._lines, number - 1)
            if stacked := drawn or stacked_results(self._lines, number - 1, self._calendar):
                self._keep(stacked[0])
                number, self._header = stacked[1], None
            elif self._outline.opens(line) and not header_of(line, _cells(line), self._calendar):
                self._dated = None
                # A panel's name may stand between the rows of one grid.
                self._header = (
                    self._header if self._outline.now.section in (Section.RESULTS, Section.SPECIMEN) else None
                )
            elif not self._read_structure(line):
                last = line
                while number < len(self._lines) and self._is_wrapped(line, last, self._lines[number]):
                    last, number = self._lines[number], number + 1
                self._read_text(line, Stretch(line.start, self._joined(line, last, number)))

    def _joined(self, first: Line, last: Line, stop: int) -> str:
        """The lines' own text, without any page header that stood between them."""
        parts, end = [], last.end
        for number in range(stop - 1, -1, -1):
            line = self._lines[number]
            parts += [" " * (end - line.end), line.text]
            end = line.start
            if line is first:
                break
        return "".join(reversed(parts))

    def _is_wrapped(self, first: Line, last: Line, line: Line) -> bool:
        in_rows = (
            self._outline.now.section in _ITEMISED or leading_period(first.whole, self._calendar) is not None
        )
        if not carries_on(first, last, line, self._width, in_rows) or self._outline.named(line.text):
            return False
        cells = _cells(line)
        dated = leading_period(line.whole, self._calendar)
        if (
            dated
            and line.indent <= first.indent
            and (in_rows or re.search(r"[:–-]|  ", line.text[: dated[1] - line.start]))
        ):
            return False
        return not (
            delimiter(line)
            or header_of(line, cells, self._calendar)
            or fields_in(line, cells, None, None) is not None
            or (len(cells) > 1 and results_in(line, cells, self._header, self._calendar) is not None)
        )

    def _read_structure(self, line: Line) -> bool:
        outline, cells = self._outline, _cells(line)
        above, self._headed = self._header if self._headed else None, False
        if header := header_of(line, cells, self._calendar, above):
            self._header, self._headed = header, True
            untitled = outline.now.heading is None and header.has("stop")
            if untitled or not header.columns[0].role or header.has("status"):
                outline.opens(replace(line, text=cells[0].text))
            outline.asked = time_asked(cells[0].text) or outline.asked
            return True
        header = self._header
        results = results_in(line, cells, header, self._calendar)
        if results is not None:
            self._keep([] if header and header.has("option") else results)
            return True
        if header and (line.after_gap or line.level or bool(delimiter(line)) != bool(delimiter(header.line))):
            header = self._header = header if header.has("yes") and not line.after_gap else None
        if (fields := fields_in(line, cells, header, outline.asked)) is not None:
            for said, answer in fields:
                self._add(line, Row(said), item=True, answer=answer)
            return True
        # "BP 120/80 | Pulse 70" is a line of fields, and not one row.
        fielded = len(cells) > 1 and all(_FIELD.match(cell.text) for cell in cells)
        barred = line.text.startswith("|") or (delimiter(line) == "|" and not fielded)
        if len(cells) > 1 and (barred or (header and not fielded and not cells[0].text.endswith(":"))):
            row = table_row(line, cells, header, self._calendar)
            if outline.now.section in DRUG_LISTS and not row.section:
                row = replace(medication_row(row.said), period=row.period, doubt=row.doubt)
            self._add(line, row, item=True)
            return True
        if len(line.text) > 80 or line.text.endswith((".", ":")):
            self._header = None
        return False

    def _keep(self, results: list[Result]) -> None:
        if self._outline.now.section not in _NOT_THE_BLOOD:
            self.results += [replace(each, taken=each.taken or self._outline.taken) for each in results]

    def _read_text(self, line: Line, said: Stretch) -> None:
        outline = self._outline
        row = medication_row(said) if outline.now.section in DRUG_LISTS else Row(said)
        if (
            self._dated
            and line.indent <= self._dated[0].indent
            and (self._dated[0].bulleted or not line.bulleted)
        ):
            self._dated = None
        if dated := leading_period(row.said, self._calendar):
            self._dated = line, dated[0]
            row = replace(row, said=Stretch(dated[1], row.said.text[dated[1] - said.start :]))
        row = replace(row, period=self._dated[1] if self._dated else None)
        self._add(line, row, item=line.bulleted or bool(dated) or outline.now.section in _ITEMISED)
        if said.text.endswith(":"):
            outline.lead_in(line, said.text)

    def _add(self, line: Line, row: Row, item: bool, answer: Answer | None = None) -> None:
        outline = self._outline
        for said, listed in self._stretches(row, answer):
            body = said.text[outline.enter(said, line) :].lstrip()
            if body.strip():
                self.sentences.append(
                    Sentence(
                        said.end - len(body),
                        body.rstrip().replace(FILL, " "),
                        row.section or outline.now.section,
                        outline.now.heading,
                        item or listed,
                        row.period,
                        outline.taken,
                        answer,
                        row.doubt,
                    )
                )

    @staticmethod
    def _stretches(row: Row, answer: Answer | None) -> Iterator[tuple[Stretch, bool]]:
        return iter([(row.said, True)]) if answer else sentences_in(row.said)
