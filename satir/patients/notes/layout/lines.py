"""A document's text to its lines, less page headers and signatures, and whether a line only carries on the last."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from satir.patients.notes.layout.hypertext import FILL
from satir.patients.notes.layout.parts import Stretch
from satir.patients.notes.layout.wordings import WORDS, any_of, spelt

BULLET = re.compile(
    r"\s*+(?:(?:[-–—*•·▪●◦‣>]++(?![\d.=])|#++(?![\d.])|\(?\d{1,2}[.)](?!\d)|\(?[a-z]\)|\+(?= ))\s*+)*+"
)
LABEL = re.compile(r"([^\W\d][^:.;\n]{0,70}?)(?::(?!\d\d)|\s[-–—]\s)")
_UNFINISHED = re.compile(
    r"(?:[,(/&]|\b(?:an?|the|of|and|or|nor|no|not|any|with|without|for|to|in|on|by|at|from|is|was|has|had|"
    r"her|his|denies|denied))$"
)
_PAGE = re.compile(
    r"\bpage:? \d{1,3}(?: ?(?:of|/) ?\d{1,3})?\W{0,6}(?:$|  |\t|\|)|\bfax\b.*\bP\.? ?\d{1,3}(?:/\d{1,3})?$",
    re.I,
)
_FURNITURE = re.compile(rf"\W{{0,4}}?{any_of('furniture')}(?:(?<!\w)|(?!\w))", re.I)
_PROSE = re.compile(r"[a-z]{4}[.!?]\s+[A-Z]|\b(?:has|had|denies|with|year-old)\b")
_LETTERHEAD = re.compile(
    rf"(?<!\bin )(?<!\bto )(?<!\bat )\b{any_of('institution')}(?: notes?| visit| letter)?(?:$| [-–—] )"
    r"|^(?:department|division) of ",
    re.I,
)
_COLUMNS = re.compile(r" (?<=\S ) +\S|\||\t")
_NARROWEST_WRAP, _WIDEST_WRAP = 45, 135
_LONGEST_FURNITURE = 140
_LETTERHEAD_LINES = 4
_SIGNATURE_LINES, _SIGNATURE_WORDS = 4, 9


class Line(Struct, frozen=True):
    """`text` starts after any bullet. `margin` is where the written line does, which columns count from."""

    start: int
    text: str
    margin: int
    indent: int
    bulleted: bool
    level: int  # Of a Markdown heading, and else 0.
    after_gap: bool

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def whole(self) -> Stretch:
        return Stretch(self.start, self.text)


def lines_of(text: str) -> list[Line]:
    """A page's header goes with the blank lines around it, so that a list or a sentence runs on across it."""
    found: list[Line] = []
    gap = turned = False
    signature = 0
    for number, line in enumerate(_written_lines(text)):
        words = line.text.split() if len(line.text) <= _LONGEST_FURNITURE else []
        short = bool(words) and not _PROSE.search(line.text)
        signed = (
            signature and short and len(words) <= _SIGNATURE_WORDS and not re.search(r":|^P\.?S\b", line.text)
        )
        signature = signature - 1 if signed else 0
        gap |= line.after_gap
        said = spelt(line.text[:_LONGEST_FURNITURE])
        if said in WORDS["topic"] and not line.text.endswith(":"):
            continue
        if short and ("page" in said or "fax" in said) and _PAGE.search(line.text):
            turned = True
        elif short and said.rstrip(",") in WORDS["closing"]:
            signature = _SIGNATURE_LINES
        elif signed or (short and _FURNITURE.match(line.text)):
            gap = True
        elif not (turned and short and re.search(r"\b(?:MRN|DOB|NHS|UR|Acct)\b", line.text)):
            kept = _less_letterhead(line) if short and number < _LETTERHEAD_LINES else line.text
            if body := kept.lstrip():
                start = line.end - len(body)
                found.append(
                    Line(start, body, line.margin, line.indent, line.bulleted, line.level, gap and not turned)
                )
                gap = turned = False
    return found


def _written_lines(text: str) -> Iterator[Line]:
    offset, gap = 0, False
    for written in text.split("\n"):
        bullet = BULLET.match(written)
        marker = bullet[0] if bullet else ""
        if content := written[len(marker) :].rstrip():
            level = marker.count("#")
            indent = len(marker[: len(marker) - len(marker.lstrip())].replace(FILL, ""))
            yield Line(
                offset + len(marker), content, offset, indent, bool(marker.strip()) and not level, level, gap
            )
        gap = not content
        offset += len(written) + 1


def _less_letterhead(line: Line) -> str:
    """ "Heart Failure Clinic" at the top of a letter names no disease of the patient's."""
    name = re.split(r"  |\t|\d", line.text)[0].rstrip()
    titled = all(word[0].isupper() or len(word) < 4 for word in re.findall(r"[^\W\d]+", name.split(" - ")[0]))
    if line.bulleted or ":" in name or not titled or not _LETTERHEAD.search(name):
        return line.text
    return FILL * len(name) + line.text[len(name) :]


def wrap_width(lines: Sequence[Line]) -> int | None:
    """The width that the text was wrapped to, if some of its longest lines break off in mid-sentence."""
    widths = [(line.end - line.margin, line) for line in lines if not _COLUMNS.search(line.text)]
    widest = max((width for width, _ in widths), default=0)
    broken = [line for width, line in widths if width > widest - 12 and line.text[-1] not in ".:?!"]
    sure = any(_is_unfinished(line.text) or ". " in line.text for line in broken)
    return widest if sure and len(lines) > 1 and _NARROWEST_WRAP - 15 <= widest <= _WIDEST_WRAP else None


def _is_unfinished(text: str) -> bool:
    tail = text[-20:].replace(FILL, " ")
    if re.search(r"(?::\s*|\s\s|\t)\w+$|(?:hepatitis|vitamin|hep|type|class|group|pugh) a$", tail, re.I):
        return False  # "Diabetes: no" is finished, whatever follows it.
    return _UNFINISHED.search(tail.lower() if tail.isupper() or tail.endswith("No") else tail) is not None


def carries_on(first: Line, last: Line, line: Line, width: int | None, in_rows: bool) -> bool:
    """Whether `line` is more of what began at `first` and has reached `last`. `in_rows`, a line is mostly an item."""
    if line.bulleted or line.level or first.level or last.text.endswith(":"):
        return False
    label = LABEL.match(line.text)
    if label and (line.text[0].isupper() or LABEL.match(last.text)) and ", " not in label[1]:
        return False
    ended = last.text[-1] in ".!?"
    unfinished = not ended and _is_unfinished(last.text)
    filled = width is not None and last.end - last.margin + 1 + len(line.text[:40].split()[0]) > width
    if line.after_gap:
        runs_on = line.text[0].islower() and not in_rows and last.end - last.margin >= _NARROWEST_WRAP
        return unfinished or (not ended and (runs_on or (filled and last.after_gap)))
    if unfinished or (first.bulleted and line.indent > first.indent):
        return True
    if in_rows:
        return line.indent > first.indent + 1 or (
            filled and ", " in last.text and not first.bulleted and LABEL.match(first.text) is not None
        )
    titled = line.text[0].isupper() and line.text[1:2].islower()
    long = len(last.text) >= _NARROWEST_WRAP and line.text[:3] != "s/p"
    return (filled and not (titled and (ended or first.bulleted))) or (long and not titled)
