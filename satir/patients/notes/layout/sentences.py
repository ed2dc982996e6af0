"""Cuts running text into sentences, at full stops, at headings inside a line, and at the items of an inline list."""

import re
from collections.abc import Iterator

from satir.language.sentences import sentence_starts
from satir.patients.notes.layout.lines import BULLET
from satir.patients.notes.layout.parts import Stretch
from satir.patients.notes.layout.sections import Section, section_named

_INNER_LABEL = re.compile(r"(?<=[a-z\d,;)]\s)\s{0,8}([A-Z][A-Za-z/&]{1,30}+(?: [A-Za-z/&]{1,30}+){0,4}):")
_FIRST_ITEM = re.compile(r":\s{1,8}([-–•*])\s")
_GLYPH = re.compile(r"[•▪●](?<=\s.)\s")


def sentences_in(said: Stretch) -> Iterator[tuple[Stretch, bool]]:
    """Each sentence, and whether it is an item of a list such as "Problems: - OSA - COPD"."""
    text = said.text
    items = {glyph.start() for glyph in _GLYPH.finditer(text)}
    if first := _FIRST_ITEM.search(text):
        items.update(
            found.start()
            for found in re.compile(rf"(?<=\s)[{first[1]}]\s(?!\d)").finditer(text, first.start())
        )
    found = _INNER_LABEL.finditer(text, 0, text.rfind(":") + 1)
    labels = [label.start(1) for label in found if _is_heading(text, label)]
    start = 0
    for cut in sorted({*sentence_starts(text), *labels, *items, len(text)}):
        bullet = BULLET.match(text, start, cut) if start else None
        begins = bullet.end() if bullet else start
        if body := text[begins:cut].lstrip():
            yield Stretch(said.start + cut - len(body), body), start in items
        start = cut


def _is_heading(text: str, label: re.Match[str]) -> bool:
    """Tell "... fever Medications: ..." from "Smoking History: ...", where the heading is the end of a label."""
    before = text[max(0, label.start() - 20) : label.start()].split()
    apart = not before or not (before[-1].istitle() and before[-1].isalpha())
    return apart and section_named(label[1]) not in (None, Section.BACKGROUND, Section.NARRATIVE)
