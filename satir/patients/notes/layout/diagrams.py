r"""Blood counts and chemistry that are drawn as diagrams, where a number's place names its test, to results.

6.9 \ 11.6 / 203      134 | 99 | 14 / 102      6.9 > 11.6/35 < 203
    / 35   \          4.2 | 26 | 0.8 \
"""

import re
from collections.abc import Iterator, Sequence

from satir.language import Quantity, readings
from satir.logic.intervals import Interval
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.parts import Result, Stretch

_LONGEST_LINE = 100
_MOST_LINES = 3
_DRAWN = re.compile(r"(?:[\d\s.|\\/<>_*()=-]|(?<=\d)[HL]\b|(?<=\d )[HL]\b|(?<=\()[HL]\))+")
_STROKE = re.compile(r"[\\|<>]")


def _diagram(pattern: str) -> re.Pattern[str]:
    """In a pattern, {name} is a measure's value with any flag, and a space is any run of them."""
    value = r"(?<![\\d.])(?P<\1>\\d+(?:\\.\\d+)?)(?![\\d.])[ ]?(?:[HL*]|\\([HL]\\))?"
    return re.compile(re.sub(r"\{(\w+)\}", value, pattern.replace(" ", r"[ \t_-]*")))


_DIAGRAMS = tuple(
    map(
        _diagram,
        (
            r"{wbc} [\\>] {hemoglobin} (?:/ {hematocrit} )?[/<] {platelets}",
            r"{hemoglobin} /?[^\n]*\n {wbc} [>)] [<(] {platelets}",
            r"{sodium} \| {chloride} \| {bun}[^\n]*\n(?:[^\n|]*\n)?"
            r"[^\n|]*?{potassium} \| {bicarbonate} \| {creatinine}",
        ),
    )
)


def drawn_results(lines: Sequence[Line], first: int) -> tuple[list[Result], int] | None:
    """The results of the diagrams that start at the line `first`, and the number of the line after them."""
    if not _DRAWN.fullmatch(lines[first].text):
        return None
    drawn: list[Line] = []
    for line in lines[first : first + _MOST_LINES]:
        if len(line.text) > _LONGEST_LINE or not _DRAWN.fullmatch(line.text) or (drawn and line.after_gap):
            break
        drawn.append(line)
    if not any(_STROKE.search(line.text) for line in drawn):
        return None
    text = drawn[0].text
    for line in drawn[1:]:
        text = f"{text}\n".ljust(line.start - drawn[0].start) + line.text
    results = [
        result
        for diagram in _DIAGRAMS
        if (found := diagram.search(text))
        for result in _plausible(list(_results(found, drawn[0].start)))
    ]
    # A line before the diagram, such as its date, is read by itself.
    opens = any(result.name.start < drawn[0].end for result in results)
    return (results, first + len(drawn)) if opens else None


def _results(found: re.Match[str], offset: int) -> Iterator[Result]:
    for name, written in found.groupdict().items():
        if written:
            at = Stretch(offset + found.start(name), written)
            value = Quantity(at.start, at.end, written, (written,), Interval.point(float(written)))
            yield Result(f"SATIR:{name}", at, value)


def _plausible(results: list[Result]) -> list[Result]:
    """With one value that its place cannot hold, the diagram is of something else."""
    return [] if any(readings(each.concept, each.quantity).doubt for each in results) else results
