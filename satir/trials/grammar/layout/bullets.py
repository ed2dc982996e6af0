"""Turns criteria text into a tree of bullets. Only markers, escapes and line wrapping are removed."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from msgspec import Struct, field
from msgspec.structs import replace

from satir.trials.grammar.word_classes import HEADING_WORDS

MAX_DEPTH = 10
_LONGEST_VALUE = 40
_MARGINS = range(50, 133)
_OPENS_A_SIDE = re.compile(r"(?:(?:Key|Main|Major) )?(?:(?:In|Ex)clusion|(?:IN|EX)CLUSION)\b")
_ESCAPE = re.compile(r"\\+([^\w\s]|_)")
_ENTITY = re.compile(r"&(?:[a-z]{2,6}|#\d{2,5});")
_MARKER = re.compile(
    r"(?P<dash>[-–—*]+(?=\s|$|[A-Za-z])|[•·●○▪■◦\uf0b7\uf0a7]|o(?=\s+[A-Z]))\s*"
    r"|(?P<decimal>\d{1,2}(?:\.\d{1,2})+[.)]?)\s+(?=[A-Z][a-z])"
    r"|(?P<number>\(?\d{1,3}(?:\)|\.(?!\d)))\s*"
    r"|(?P<roman>\(?(?:ii|iii|iv|vi|vii|viii|ix)[.)])\s+"
    r"|(?P<letter>\(?[a-z](?:\)|\.(?=\s)))\s*"
    r"|(?P<capital>\(?[A-Z](?:\)|\.(?=\s+[A-Z])))\s*"
)
_INLINE_HEADING = re.compile(
    r"(?<=\S)(?<!clusion and)(?<!clusion or)(?:(?<=[.;:)])|(?<=.{40}[a-z]))\s+(?=(?:(?:Key|Main|Major) )?"
    r"(?:(?:Ex|In)clusion [Cc]riteria\s*:|(?:EX|IN)CLUSION CRITERIA|Exclusions?:))"
)
_INLINE_MARKER = re.compile(r"\s(?=\(?(?:\d{1,2}|[a-h])[.)]\s+[^\W\d]|•|-\s+[A-Z≥≤][a-z\d])")
_ARM_LABEL = re.compile(r"(?:For )?(?:Part|Cohort|Arm|Phase|Group) \w{1,3}(?: only)?(?: \([^()]{1,40}\))?:")
_NEXT_ARM = re.compile(rf"(?<=[.;]) (?={_ARM_LABEL.pattern})")
_TOPICS = sorted(HEADING_WORDS["topic"] | HEADING_WORDS["measure"] | HEADING_WORDS["part"], reverse=True)
_RUN_ON = re.compile(
    r"\W*(?:disease characteristics|patient characteristics|prior.concurrent therapy)\W+\w", re.I
)
_RUN_ON_HEADING = re.compile(rf"(?<!\S)(?=[A-Z])((?i:{'|'.join(map(re.escape, _TOPICS))}):)")
_RUN_ON_START = re.compile(r"(?<=[\w)%*]) (?=[A-Z][a-z]|(?:WBC|ANC|AST|ALT|SGOT|SGPT|BUN|HIV|LVEF)\b)")
_ANNOUNCES = re.compile(
    r"\b(?:(?:the|of|any|all|meets?|with|have) following(?: \w+){0,2}|following(?: criteria)?|follows"
    r"|(?<!\d )(?<!or )(?<!and )(?<!see )below)\W*$",
    re.I,
)
_BARE = re.compile(r"(?!Not? )[^\s:]+(?: [^\s:]+){0,5}")
_DANGLES = re.compile(r" (?:of|for|with|without|by|to|in|on|at|from|the|an?|no|not|than|is|are|who)$")
_CONTINUES = re.compile(
    r"\b(?:of|or|and|for|with|by|to|in|the|no|not|prior|than|if|except|since|York|Heart)$", re.I
)


class Bullet(Struct):
    """A paragraph or a list item, with those that are nested under it."""

    text: str
    indent: float = 0
    marker: str = ""  # The style of its marker, which siblings share. Empty for a plain paragraph.
    children: list["Bullet"] = field(default_factory=list)

    @property
    def leads(self) -> bool:
        """Whether its words announce a list."""
        ending = self.text[-80:].lower()
        pointing = "follow" in ending or "below" in ending
        return ending.endswith(":") or (pointing and bool(_ANNOUNCES.search(ending)))


def paragraphs(criteria: str) -> list[Bullet]:
    """Every paragraph and list item in order, unwrapped and not yet nested."""
    text = _ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", criteria))
    lines = [line.rstrip() for line in text.replace("**", "").expandtabs(4).splitlines()]
    return [piece for bullet in _rejoined(_unwrap(lines)) for piece in _separate(bullet) if piece.text]


def nest(bullets: list[Bullet]) -> list[Bullet]:
    """Arrange one section's bullets as a tree, by indentation, then by marker style."""
    roots: list[Bullet] = []
    open_: list[Bullet] = []
    for bullet in bullets:
        if open_ and _has_lost_its_indent(bullet, open_[-1]):
            open_[-1].children.append(bullet)
            continue
        while open_ and not _holds(open_, bullet):
            open_.pop()
        (open_[-1].children if open_ else roots).append(bullet)
        if len(open_) < MAX_DEPTH:
            open_.append(bullet)
    return roots


def _has_lost_its_indent(bullet: Bullet, lead: Bullet) -> bool:
    """Whether a few bare words at the margin are an item of the list that an indented line announces."""
    bare = not bullet.marker and bullet.indent < lead.indent - 1 and _BARE.fullmatch(bullet.text)
    first = lead.children[0] if lead.children else bullet
    return bool(bare) and lead.text.endswith(":") and first.indent == bullet.indent


def _holds(open_: list[Bullet], bullet: Bullet) -> bool:
    parent = open_[-1]
    if bullet.indent > parent.indent + 1:
        return bool(parent.marker or parent.leads or bullet.marker)
    if bullet.indent < parent.indent - 1 or not bullet.marker:
        return False
    if any(other.marker == bullet.marker and abs(other.indent - bullet.indent) <= 1 for other in open_):
        return False
    if not parent.marker:
        return parent.leads or _is_value_of(parent, bullet)
    inner = ("letter", "roman") if parent.marker == "dash" else ("letter", "roman", "decimal")
    return parent.leads or bullet.marker in inner


def _is_value_of(label: Bullet, bullet: Bullet) -> bool:
    """Whether it is "18 and over" under "Age", which says nothing without its label."""
    name = label.text.lower()
    bare = len(bullet.text) <= _LONGEST_VALUE and name not in bullet.text.lower()
    return name in HEADING_WORDS["measure"] and not label.children and bare


def _unwrap(lines: list[str]) -> Iterator[Bullet]:
    width = max(map(len, lines), default=0)
    wrapped = 70 <= width <= 102 and sum(line.startswith("    ") for line in lines) * 3 > len(lines)
    margin = 0 if wrapped else _margin(lines, width)
    pieces: list[str] = []
    current, column, before = Bullet(""), 0, ""
    for line in lines:
        words = line.lstrip()
        indent = len(line) - len(words)
        marker = _MARKER.match(words)
        pushed = not marker and _is_pushed_down(before, words, margin, bool(current.marker))
        if (
            words
            and before
            and (pushed or _continues(before, words, wrapped, indent >= column, bool(marker)))
        ):
            pieces.append(words)
        elif words:
            yield replace(current, text=" ".join(" ".join(pieces).split()))
            current, pieces = _opened(words, indent)
            column = indent + (marker.end() if marker else 0)
        before = line
    yield replace(current, text=" ".join(" ".join(pieces).split()))


def _margin(lines: list[str], width: int) -> int:
    """The column at which the text was wrapped, or 0 if no full line shows that it was."""
    broken = (
        _is_full(before, after, width) and _goes_on_mid_phrase(before, after.lstrip())
        for before, after in pairwise(lines)
        if after and not _MARKER.match(after.lstrip())
    )
    return width if width in _MARGINS and any(broken) else 0


def _is_full(before: str, after: str, margin: int) -> bool:
    return len(before) + 1 + len(after.split()[0]) > margin


def _goes_on_mid_phrase(before: str, words: str) -> bool:
    if before.count("(") > before.count(")") and ")" in words.partition("(")[0]:
        return True
    # In a list with no bullets and no capitals, the longest line is also followed by a small letter.
    opened = _MARKER.match(before.lstrip()) or _DANGLES.search(before[-12:])
    return bool(opened) and before[-1] not in ".:;" and (words[0].islower() or before[-1] == ",")


def _is_pushed_down(before: str, words: str, margin: int, in_item: bool) -> bool:
    """Whether a line starts where it does only because the one before had no room for its first word."""
    if not (margin and words and _is_full(before, words, margin)) or _OPENS_A_SIDE.match(words):
        return False
    return in_item or not (words[0].isupper() and before.endswith((".", ":", ";")))


def _rejoined(bullets: Iterator[Bullet]) -> list[Bullet]:
    """Mend a list item that a blank line broke in mid-phrase."""
    runs: list[list[Bullet]] = []
    for bullet in bullets:
        broken = runs and runs[-1][0].marker and _DANGLES.search(runs[-1][-1].text[-12:])
        if broken and not bullet.marker and bullet.text[:1].islower():
            runs[-1].append(bullet)
        else:
            runs.append([bullet])
    return [replace(run[0], text=" ".join(piece.text for piece in run)) for run in runs]


def _continues(before: str, words: str, wrapped: bool, aligned: bool, marked: bool) -> bool:
    if wrapped and aligned and len(before) + len(words.split()[0]) >= 88:
        return True
    if marked or before.endswith((".", ":", ";")):
        return False
    if before.lower().endswith(("inclusion/", "inclusion and", "inclusion or", "inclusion /")):
        return True
    return (bool(_CONTINUES.search(before[-12:])) and not before.lower().endswith((" or", " and"))) or (
        words[0].islower() and aligned and len(before) > 60
    )


def _opened(words: str, indent: float) -> tuple[Bullet, list[str]]:
    marker = _MARKER.match(words)
    if not marker:
        return Bullet("", indent), [words]
    rest = words[marker.end() :]
    if second := _MARKER.match(rest):
        marker, rest = second, rest[second.end() :]
    return Bullet("", indent, marker.lastgroup or ""), [rest]


def _separate(bullet: Bullet) -> Iterator[Bullet]:
    """Split what the registry ran together: headings, enumerations, and the old NCI layout's lines."""
    parts = _INLINE_HEADING.split(bullet.text) if "clusion" in bullet.text.lower() else [bullet.text]
    for position, text in enumerate(parts):
        if _RUN_ON.match(text):
            yield from _run_on(text, bullet.indent)
            continue
        if _ARM_LABEL.match(text) and len(arms := _NEXT_ARM.split(text)) > 1:
            yield from (replace(bullet, text=arm, children=[]) for arm in arms)
            continue
        first, *rest = _INLINE_MARKER.split(text)
        if len(rest) < 2 or first.count("(") > first.count(")"):
            first, rest = text, []
        head = Bullet(first, bullet.indent, "" if position else bullet.marker)
        yield head
        for piece in rest:
            item, words = _opened(piece, bullet.indent)
            inside = head.leads or item.marker != head.marker
            yield replace(item, text=words[0], indent=bullet.indent + (2 if inside else 0))


def _run_on(text: str, indent: float) -> Iterator[Bullet]:
    """Split text that has lost its line breaks, at each capital after a word that can end a line."""
    for position, part in enumerate(_RUN_ON_HEADING.split(text.replace("--", " "))):
        if position % 2:
            yield Bullet(part, indent)
            continue
        start = depth = seen = 0
        for gap in _RUN_ON_START.finditer(part):
            depth += part.count("(", seen, gap.start()) - part.count(")", seen, gap.start())
            seen = gap.start()
            if depth <= 0 and not _CONTINUES.search(part[max(start, seen - 12) : seen]):
                yield Bullet(part[start:seen].strip(), indent + 2, "run-on")
                start = gap.end()
        yield Bullet(part[start:].strip(), indent + 2, "run-on")
