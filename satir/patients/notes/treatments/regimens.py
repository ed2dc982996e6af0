"""A note's sentences to its regimens: drugs given together, with the dates, line, setting and outcome said of them.

Words bind to the regimen straight after them, and otherwise to the one before, which may be in an earlier sentence of
the same line: "2L DPd 4/2024-10/2025. VGPR, then PD".
"""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from satir.language import Calendar
from satir.logic.intervals import Window
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.treatments.binding import Binder
from satir.patients.notes.treatments.groups import Regimen
from satir.patients.notes.treatments.marks import Mark, is_agent, marks_of
from satir.terminology import Terminology

_TRAILING_SENTENCES = 3
# A sentence that names no agent is read only if it has one of these.
_STEM = re.compile("progress|relaps|recur|pd|treat|therapy|change|regimen|doses")


class Told(Struct, frozen=True):
    """One sentence's marks and regimens, and its progressions with their dates."""

    passage: Passage
    marks: Sequence[Mark]
    regimens: Sequence[Regimen]
    progressions: Sequence[tuple[Mark, Window | None]]


def read_regimens(
    passages: Sequence[Passage], text: str, calendar: Calendar, terminology: Terminology
) -> Iterator[Told]:
    before: Regimen | None = None
    since = 0
    for passage in passages:
        sentence = passage.sentence
        since += 1
        if before and (since > _TRAILING_SENTENCES or "\n" in text[before.agents[-1].end : sentence.start]):
            before = None
        named = any(is_agent(piece, terminology) for _, piece in passage.targets)
        if not (named or before or _STEM.search(sentence.text.lower())):
            continue
        marks = marks_of(passage, calendar, terminology)
        binder = Binder(passage, marks, before)
        yield Told(passage, marks, binder.regimens, list(binder.bind()))
        if binder.regimens:
            before, since = binder.regimens[-1], 0
