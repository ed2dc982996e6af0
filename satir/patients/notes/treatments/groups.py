"""A sentence's marks to its regimens: the drugs that it names as given together."""

from collections.abc import Sequence

from msgspec import Struct, field

from satir.language.phrases import cue_words
from satir.logic.intervals import Window
from satir.logic.treatments import Detail
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.treatments.marks import AGENT, Mark

_JOINING = cue_words("note-treatments")["joining"]
_REACH = 14  # Marks between two drugs of one regimen.


class Regimen(Struct):
    passage: Passage
    agents: list[Mark]
    first: int  # Its place among its sentence's marks.
    last: int
    start: Window | None = None
    stop: Window | None = None
    changed: Window | None = None
    ended: bool = False
    begun: bool = False  # A word says that `start` is the first dose.
    ongoing: bool = False
    steady: bool = False
    naive: bool = False
    spanned: bool = False  # A period that began in the past is written beside it.
    withdrawn: bool = False  # The plan is to stop it.
    held: bool = False  # It is paused.
    harmed: bool = False  # A side effect stands in brackets after it.
    tried: bool = False  # It is in a list of drugs that were given.
    day: Window | None = None  # The date in "on 10/5".
    counted: bool = False  # Its cycles are counted: "x 6".
    line: int | None = None
    details: set[Detail] = field(default_factory=set)
    end: int = 0  # The offset at which the words about it stop.


def grouped(passage: Passage, marks: Sequence[Mark]) -> list[Regimen]:
    found: list[Regimen] = []
    joined, depth = False, 0
    for at, mark in enumerate(marks):
        if mark.role == AGENT:
            if joined and mark.text and found[-1].agents[-1].text and at - found[-1].last <= _REACH:
                found[-1].agents.append(mark)
                found[-1].last = at
            else:
                found.append(Regimen(passage, [mark], at, at))
            joined = True
        elif mark.text in ("(", ")"):
            depth = int(mark.text == "(")
        elif not (mark.text in _JOINING or mark.text[:1].isdigit() or (depth and mark.text == ",")):
            joined = False
    return found
