"""Turns criteria text into items, each with its side and cohorts. Every line ends in a heading or an item."""

import re
from collections.abc import Iterator
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from satir.trials.grammar.layout.bullets import MAX_DEPTH, Bullet, nest, paragraphs
from satir.trials.grammar.layout.headings import (
    Label,
    cohort_labels,
    heading,
    is_a,
    names_an_arm,
    trailing_labels,
)
from satir.trials.grammar.layout.nesting import (
    is_usual_inclusion,
    join_remarks,
    nest_under_lead_ins,
    rejoin_cut_lists,
    release_false_children,
)
from satir.trials.reading import Side

_SHORT_LABEL = 40
_EMPTY = re.compile(
    r"(?:[\w /]{3,30}: (?=not specified|not applicable|see (?:disease|patient) ch))?"
    r"\W*(?:none|n/?a|nil|not specified|not applicable|see (?:disease|patient) characteristics|and)?\W*$",
    re.I,
)
_THIS_LINE = re.compile(r"^for\b|\bonly\b", re.I)
_OR_ALONE = re.compile(r"\W*(?:and/)?or\W*$", re.I)
_OR_AFTER = re.compile(r"[\s,;]\(?(?:and/)?or[\s,;:.)]*$", re.I)
_OR_BEFORE = re.compile(r"\W*or\b", re.I)
# At the head of a whole section, "A woman is eligible if" speaks of every patient.
_ANYONE = re.compile(r"^(?:A (?:wo)?man|A (?:fe)?male|(?:Fe)?males)\b(?=.* following criteria:?$)", re.I)


class Item(Struct, frozen=True):
    """A criterion as it was laid out: a bullet and whatever is nested under it."""

    text: str  # Empty for alternatives that are joined by "or" under no lead-in.
    side: Side
    children: tuple["Item", ...] = ()
    cohorts: tuple[Label, ...] = ()  # Empty when it binds them all.
    allowed: bool = False  # It stands under "Allowed:", and bars no one.

    @property
    def full_text(self) -> str:
        """Its words and its children's, on one line."""
        parts = [child.full_text for child in self.children]
        listed = "".join(part + (" " if part.endswith((";", ",", ".")) else "; ") for part in parts[:-1])
        return f"{self.text} {listed}{''.join(parts[-1:])}".strip()


class _Section(Struct):
    side: Side
    labels: tuple[Label, ...]
    bullets: list[Bullet]
    formal: bool = True


def outline(criteria: str, side: Side = Side.INCLUSION) -> list[Item]:
    """Lay out a trial's criteria. Text before any heading is on `side`."""
    return [
        item
        for section in _sections(paragraphs(criteria), side)
        for item in _items(
            release_false_children(nest(section.bullets)), Item("", section.side, cohorts=section.labels)
        )
    ]


def _sections(bullets: list[Bullet], side: Side) -> list[_Section]:
    sections = [_Section(side, (), [])]
    above: tuple[Label, ...] = ()  # From a line that stands over both of a cohort's headings.
    resume: tuple[float, _Section] | None = None
    for bullet in bullets:
        last = sections[-1]
        opening = not last.bullets and not bullet.marker
        found = heading(_ANYONE.sub("A patient", bullet.text) if opening else bullet.text)
        if resume and not found and bullet.marker and bullet.indent <= resume[0] and last.bullets:
            last, resume = replace(resume[1], bullets=[]), None
            sections.append(last)
        if not found:
            last.bullets.append(bullet)
            continue
        resume = (bullet.indent, last) if bullet.marker and not found.formal else None
        if found.formal and (title := _title(last, found.side)) is not None:
            above = title
        elif found.labels:
            paired = any(section.side is Side.EXCLUSION for section in sections[-3:])
            above = found.labels if found.side is Side.INCLUSION and paired else ()
        labels = found.labels or (above if found.formal else last.labels)
        rest = [Bullet(found.rest, bullet.indent)] if found.rest else []
        sections.append(_Section(found.side, labels, rest, found.formal))
    return _number_repeats(sections)


def _title(section: _Section, side: Side) -> tuple[Label, ...] | None:
    """Take a cohort's name off the end of a section, where it stands over the next one."""
    if not section.bullets or (side is Side.EXCLUSION and len(section.bullets) > 1):
        return None
    line = section.bullets[-1]
    if (line.marker == "dash" and not line.leads) or (":" in line.text.rstrip(":") and line.marker):
        return None
    labels = cohort_labels(line.text)
    if labels is None and side is Side.INCLUSION and not line.marker and len(line.text) < 60:
        known = line.text.endswith(":") and not is_a("topic", line.text)
        labels = (Label(line.text.lower(), line.text.rstrip(":")),) if known else None
    if labels is not None:
        section.bullets.pop()
    return labels


def _number_repeats(sections: list[_Section]) -> list[_Section]:
    """Label each repeated pair of inclusion and exclusion sections as a cohort of its own."""
    pairs: list[list[_Section]] = []
    for section in sections:
        if section.formal and section.bullets and not section.labels:
            if not pairs or (section.side is Side.INCLUSION and pairs[-1][-1].side is Side.EXCLUSION):
                pairs.append([])
            pairs[-1].append(section)
    if len(pairs) > 1 and all(pair[0].side is not pair[-1].side for pair in pairs):
        for number, pair in enumerate(pairs, 1):
            for section in pair:
                section.labels = (Label(f"set {number}", f"Criteria set {number}"),)
    return sections


def _items(bullets: list[Bullet], scope: Item) -> Iterator[Item]:
    """Make items of sibling bullets. A bullet that is a label is applied to the items that it governs."""
    current = scope
    run: list[Bullet] = []
    inline = False  # The current label had a criterion on its own line, so nothing shows how far it reaches.
    for bullet, following in zip_longest(bullets, bullets[1:]):
        if inline and not bullet.marker and is_usual_inclusion(bullet.text):
            yield from _grouped(run, current)
            run, current, inline = [], scope, False
        front, colon, rest = bullet.text.partition(":")
        rest = rest.strip()
        over_a_list = bullet.children or (not bullet.marker and following and following.marker)
        numbered = not bullet.marker and len(front) < _SHORT_LABEL and names_an_arm(front)
        inner = _labelled(front, scope) if colon or over_a_list or numbered else None
        if bullet.children and is_a("title", bullet.text):
            inner = scope
        if rest and inner == scope and not is_a("topic", front):
            bullet = replace(bullet, text=rest)
        if inner is None or (rest and inner == scope):
            run.append(bullet)
            continue
        yield from _grouped(run, current)
        # Where the label before had only its own line, so has this one.
        alone = inline and not run
        run, inline = [], bool(rest) and not bullet.marker
        if inner == scope:
            inner = current = replace(current, allowed=False)
        if rest:
            yield from _grouped([replace(bullet, text=rest)], inner)
        else:
            yield from _items(bullet.children, inner)
        if not bullet.marker and rest and not _reaches_on(front, following, scope.side, alone):
            current = scope
        elif (not bullet.children and not (rest and bullet.marker)) or (rest and not bullet.marker):
            current = inner
        elif inner.cohorts != scope.cohorts:
            current = scope if bullet.marker else inner
    yield from _grouped(run, current)


def _reaches_on(label: str, following: Bullet | None, side: Side, alone: bool) -> bool:
    """Whether a label with a criterion on its own line also governs the lines after it."""
    if following is None or following.marker:
        return True
    return side is Side.INCLUSION and not _THIS_LINE.search(label) and not (alone and _is_whole(following))


def _is_whole(bullet: Bullet) -> bool:
    """Whether a line is a criterion with its own subject or verb, and so no item of a list."""
    return bool(
        re.match(r"(?i)(?:all |the )?(?:patients?|subjects?|participants?|must|has|have)\b", bullet.text)
    )


def _is_a_title(bullet: Bullet) -> bool:
    return not bullet.children and is_a("title", bullet.text)


def _without_titles(bullet: Bullet) -> Bullet:
    """Drop the next group's title, where the registry ran it into the end of a criterion or under it."""
    text, stop, last = bullet.text.rpartition(". ")
    return replace(
        bullet,
        text=f"{text}." if stop and is_a("title", last) else bullet.text,
        children=[child for child in bullet.children if not _is_a_title(child)],
    )


def _labelled(front: str, scope: Item) -> Item | None:
    if is_a("allowed", front):
        return replace(scope, allowed=True)
    if is_a("topic", front):
        return scope
    labels = cohort_labels(front)
    return None if labels is None else replace(scope, cohorts=labels)


def _grouped(bullets: list[Bullet], scope: Item, depth: int = 0) -> list[Item]:
    """Make items of siblings, joining those that "or" links."""
    groups: list[list[Item]] = []
    linked = False
    bullets = join_remarks([_without_titles(bullet) for bullet in bullets if not _is_a_title(bullet)])
    bullets = rejoin_cut_lists(bullets) if scope.side is Side.EXCLUSION else bullets
    for bullet in nest_under_lead_ins(bullets, scope.side) if depth < MAX_DEPTH else bullets:
        if _OR_ALONE.match(bullet.text):
            linked = True
            if not bullet.children:
                continue
        children = tuple(_grouped(bullet.children, scope, depth + 1))
        if not children and (_EMPTY.match(bullet.text) or is_a("measure", bullet.text)):
            continue
        item = replace(scope, text=bullet.text, children=children)
        item = replace(item, cohorts=trailing_labels(bullet.text) or scope.cohorts)
        if groups and (linked or _OR_BEFORE.match(bullet.text)):
            groups[-1].append(item)
        else:
            groups.append([item])
        last = bullet.children[-1] if bullet.children else bullet
        linked = bool(_OR_AFTER.search(last.text[-14:]) or _OR_ALONE.match(last.text))
    return [group[0] if len(group) == 1 else replace(scope, children=tuple(group)) for group in groups]
