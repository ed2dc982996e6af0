"""A line of a form to its questions and their answers: tick boxes, Yes and No columns, and written answers."""

import re
from collections.abc import Iterator
from itertools import pairwise

from satir.language import Timing
from satir.language.quantities import read_quantity
from satir.language.times import read_time
from satir.language.tokens import Tokens
from satir.logic.intervals import EVER, Window
from satir.patients.notes.layout.columns import Header
from satir.patients.notes.layout.hypertext import FILL
from satir.patients.notes.layout.lines import Line
from satir.patients.notes.layout.markup import TICKED, UNTICKED
from satir.patients.notes.layout.parts import Answer, Stretch
from satir.patients.notes.layout.sections import section_named
from satir.patients.notes.layout.wordings import WORDS, any_of, spelt

Field = tuple[Stretch, Answer | None]

_BOX = f"[{TICKED}{UNTICKED}]"
_CHOICE = rf"\b{any_of('yes', 'no', 'unsure')}\b"
_ANSWERS = tuple(WORDS["yes"] | WORDS["no"] | WORDS["unsure"])
_CHOICES = re.compile(
    rf"(?:{_BOX}\s{{0,6}}{_CHOICE}[\s/|,]{{0,30}}){{2,4}}(?!\s{{0,6}}{_BOX}\s*+$)|(?:{_CHOICE}:?\s{{0,6}}{_BOX}[\s/|,]{{0,30}}){{2,4}}",
    re.I,
)
_WRITTEN = re.compile(rf"(?:[\t|?:]|  )[\s|]{{0,80}}?({_CHOICE})[\s.|]{{0,40}}$", re.I)
_QUESTION = re.compile(rf"(?:(?P<ever>{any_of('ever')})|{any_of('question')})\b\s*+(?:an?\s|any\s)?", re.I)
_LONGEST_QUESTION = 300


def time_asked(lead_in: str) -> Window | None:
    """The time that a question or a lead-in covers: "Have you ever had:", "In the last 3 months:"."""
    tokens = Tokens(lead_in[:_LONGEST_QUESTION])
    for index, word in enumerate(tokens.words[: tokens.count]):
        if word in ("in", "within", "during", "over", "past", "last"):
            time = read_time(tokens, index, None, read_quantity(tokens, index))
            if time and time.timing is Timing.WITHIN:
                return time.window
    opening = _QUESTION.match(lead_in)
    return EVER if "ever" in tokens.words or (opening and opening["ever"]) else None


def fields_in(
    line: Line, cells: list[Stretch], header: Header | None, asked: Window | None
) -> list[Field] | None:
    """`None` if the line is no form's. What is left unticked is in no field."""
    if (TICKED in line.text or UNTICKED in line.text) and not (
        header and header.has("yes") and not _CHOICES.search(line.text)
    ):
        return list(_boxed(line.whole, asked))
    if len(line.text) > 10 * _LONGEST_QUESTION:
        return None
    if header and header.has("yes") and (len(cells) > 1 or not line.text.endswith((":", "."))):
        marks = [cell for cell in cells[1:] if spelt(cell.text) in WORDS["tick"]]
        if marks or not _WRITTEN.search(line.text):
            under = [header.over(line, cells, mark.start, mark.end) for mark in marks]
            role = under[0].role if len(under) == 1 and under[0] else ""
            yes = {"yes": True, "no": False}.get(role)
            return (
                [_answered(cells[0], marks[0] if marks else cells[0], yes, asked)]
                if marks or len(cells) > 1 or len(line.text) < 60
                else None
            )
    answered = line.text.rstrip(f" \t.|{FILL}").lower().endswith(_ANSWERS)
    found = _WRITTEN.search(line.text, max(0, len(line.text) - 130)) if answered else None
    label = line.text[: found.start()].lstrip("| ") if found else ""
    # "Fever: none. Cough: yes" is prose, and so is any field with a colon that has no question to answer.
    if not found or re.search(r"[:.;|\t]\s*\w", label) or not label.strip():
        return None
    if found[0][0] == ":" and not (asked or _QUESTION.match(label)):
        return None
    written = Stretch(line.start + found.start(1), found[1])
    return [
        _answered(Stretch(line.start + found.start() - len(label), label), written, _meaning(found[1]), asked)
    ]


def _meaning(word: str) -> bool | None:
    return True if spelt(word) in WORDS["yes"] else False if spelt(word) in WORDS["no"] else None


def _answered(label: Stretch, written: Stretch, yes: bool | None, asked: Window | None) -> Field:
    text = label.text.rstrip(f" \t|:?-{FILL}")
    body = text.lstrip(f" \t|,;{FILL}")
    opening = _QUESTION.match(body)
    rest = body[opening.end() :] if opening else body
    # A whole question has its own time, whatever the lead-in asks.
    asked = time_asked(body) or (None if opening and opening[0].lower().strip() != "any" else asked)
    return Stretch(label.start + len(text) - len(rest), rest), Answer(written, yes, asked)


def _boxed(line: Stretch, asked: Window | None) -> Iterator[Field]:
    position = 0
    for group in _CHOICES.finditer(line.text):
        words = re.findall(_CHOICE, group[0], re.I)
        ticked = [word for word, box in zip(words, re.findall(_BOX, group[0]), strict=False) if box == TICKED]
        label = Stretch(line.start + position, re.sub(_BOX, FILL, line.text[position : group.start()]))
        written = Stretch(line.start + group.start(), group[0].rstrip())
        yield _answered(label, written, _meaning(ticked[0]) if len(ticked) == 1 else None, asked)
        position = group.end()
    rest = Stretch(line.start + position, line.text[position:])
    if re.search(_BOX, rest.text):
        yield from _ticked(rest, asked)
    elif rest.text.strip():
        yield rest, None


def _ticked(line: Stretch, asked: Window | None) -> Iterator[Field]:
    text = line.text
    boxes = [found.start() for found in re.finditer(_BOX, text)]
    lead = text[: boxes[0]]
    opens = lead.rfind(":") + 1
    # A box stands after its label if the line ends with one, and does not begin with one.
    after = bool(lead[opens:].strip(f" \t|{FILL}")) and not text[boxes[-1] + 1 :].strip(f" \t|.{FILL}")
    if after:
        options = [(box, start + 1, box) for start, box in pairwise([opens - 1, *boxes])]
        lead = lead[:opens]
    else:
        options = [(box, box + 1, end) for box, end in pairwise([*boxes, len(text)])]
    if not lead.strip(f" \t|{FILL}") or section_named(lead.strip().rstrip(":")) or time_asked(lead):
        if section_named(lead.strip().rstrip(":")):
            yield Stretch(line.start, lead), None
        for box, start, end in options:
            if text[box] == TICKED:
                label, mark = Stretch(line.start + start, text[start:end]), Stretch(line.start + box, TICKED)
                yield _answered(label, mark, True, time_asked(lead) or asked)
        return
    yield from _chosen(line, lead, options)


def _chosen(line: Stretch, lead: str, options: list[tuple[int, int, int]]) -> Iterator[Field]:
    """Read "Tobacco: ☐ Never ☒ Former" as "Tobacco: Former". A tab or a wide gap and a label start the next field."""
    start, kept, chosen = 0, [lead.replace("|", " ")], False
    for box, first, end in options:
        option = line.text[first:end]
        following = re.search(r"(?:\t|  |\|)\s?(?=[^\W\d][^:\t]{0,40}:)", option[:_LONGEST_QUESTION])
        own = option[: following.start()] if following else option
        chosen |= line.text[box] == TICKED
        shown = own.replace("|", " ") if line.text[box] == TICKED else FILL * len(own)
        kept += [FILL, shown] if box < first else [shown, FILL]
        if following and box < first:
            if chosen:
                yield Stretch(line.start + start, "".join(kept)), None
            start, kept, chosen = first + len(own), [option[len(own) :]], False
        elif following:
            kept.insert(-1, FILL * (len(option) - len(own)))
    rest = "".join(kept)
    if chosen or (start and re.search(r":\s*+\w", rest)):
        yield Stretch(line.start + start, rest), None
