"""Mends a section's tree of bullets where its indentation does not show what belongs to what.

The registry's texts lose indentation, so that a list stands beside its lead-in. They also gain it, so that a
criterion holds the ones after it.
"""

import re

from msgspec.structs import replace

from satir.trials.grammar.layout.bullets import Bullet
from satir.trials.grammar.word_classes import WORDS
from satir.trials.reading import Side

_LONGEST_LABEL = 80
_MOST_REMARKS = 6  # Joined to one criterion. The cap keeps the work linear.
_CHOICE = re.compile(r"\b(?:one|two|three|[1-3]|any|either)(?: or more)? of (?:the )?following", re.I)
_UNLISTED = re.compile(
    r"\b(?:one|1|any)(?: or more)? of the (?:following |below )?criteria\b[^:(;]*(?:;[^:]*)?$", re.I
)
_REFERS_TO_A_LIST = re.compile(
    r":|\b(?:following|follows|below|either|one of|criteria|defined|includ\w+|such as|except\w*|unless)\b"
    r"|\b(?:with|of|by|for|and|or|who|that|have|has|if|to|is|are|be)\W*$",
    re.I,
)
_REMARK = re.compile(
    r"\W*(?:(?:please )?notes?\b(?: \d)?\s*[:,-]|note that|n\.?b\b|exceptions?\s*:|however\b)", re.I
)
_SENTENCE = re.compile(r"\b(?:must|should|will|may|can|is|are) (?!\d)", re.I)


def _opening(words: frozenset[str]) -> re.Pattern[str]:
    starts = "|".join(map(re.escape, sorted(words)))
    subject = r"(?:(?:the )?(?:patients?|subjects?|participants?) (?:with |who )?)?"
    return re.compile(rf"{subject}(?:must |has |have |an? |any )*(?:{starts})", re.I)


_STANDARD = _opening(WORDS["standard"])
_STANDARD_ON = {
    Side.INCLUSION: _opening(WORDS["standard_inclusion"]),
    Side.EXCLUSION: _opening(WORDS["standard_exclusion"]),
}


def release_false_children(roots: list[Bullet]) -> list[Bullet]:
    """Make siblings of the criteria that are indented under one that announces no list."""
    found: list[Bullet] = []
    for bullet in roots:
        if bullet.children and _holds_by_accident(bullet, alone=len(roots) == 1):
            found += [replace(bullet, children=[]), *bullet.children]
        else:
            found.append(bullet)
    return found


def _holds_by_accident(bullet: Bullet, alone: bool) -> bool:
    """Whether it is a section's first bullet and holds all the others, or a paragraph between two bullets."""
    if _REFERS_TO_A_LIST.search(bullet.text[-_LONGEST_LABEL:]) or _CHOICE.search(bullet.text):
        return False
    if bullet.marker:
        return alone and len(bullet.children) > 1 and bullet.children[0].marker == bullet.marker
    return bullet.text.endswith(".") or len(bullet.text) > _LONGEST_LABEL


def join_remarks(bullets: list[Bullet]) -> list[Bullet]:
    """Make a note, or the whole sentences under a finished one, further sentences of their criterion."""
    kept: list[Bullet] = []
    joined = 0
    for bullet in bullets:
        if _has_only_remarks(bullet):
            bullet = _continued(bullet, bullet.children)
        follows = kept and not (kept[-1].children or kept[-1].leads or bullet.children or bullet.leads)
        if follows and joined < _MOST_REMARKS and _REMARK.match(bullet.text):
            kept[-1], joined = _continued(kept[-1], [bullet]), joined + 1
        else:
            kept.append(bullet)
            joined = 0
    return kept


def _has_only_remarks(bullet: Bullet) -> bool:
    if not bullet.children or bullet.leads or any(child.children for child in bullet.children):
        return False
    finished = bullet.text.endswith(".") and not _REFERS_TO_A_LIST.search(bullet.text[-_LONGEST_LABEL:])
    return all(
        _REMARK.match(child.text) or (finished and _SENTENCE.search(child.text) and child.text.endswith("."))
        for child in bullet.children
    )


def _continued(bullet: Bullet, remarks: list[Bullet]) -> Bullet:
    texts = [bullet.text, *(remark.text[0].upper() + remark.text[1:] for remark in remarks)]
    ended = [text if text.endswith(".") else f"{text.rstrip(';,')}." for text in texts[:-1]]
    return replace(bullet, text=" ".join([*ended, texts[-1]]), children=[])


def rejoin_cut_lists(bullets: list[Bullet]) -> list[Bullet]:
    """Rejoin a list that a line break cut before its last item, whose ending may be said of them all."""
    kept: list[Bullet] = []
    whole = True
    for bullet in bullets:
        cut = kept and whole and kept[-1].text.endswith(", or") and not kept[-1].children
        whole = not (cut and not bullet.marker and bullet.text[0].islower())
        if whole:
            kept.append(bullet)
        else:
            kept[-1] = replace(kept[-1], text=f"{kept[-1].text} {bullet.text}", children=bullet.children)
    return kept


def nest_under_lead_ins(bullets: list[Bullet], side: Side) -> list[Bullet]:
    """Give a lead-in with nothing under it the siblings that follow, as far as they could be its list."""
    kept: list[Bullet] = []
    adopter: Bullet | None = None
    for bullet in bullets:
        if adopter and (not adopter.children or _goes_on(bullet, adopter, side)):
            adopter.children.append(bullet)
            continue
        announcing = (
            bullet.leads
            or (bullet.marker == "run-on" and ":" in bullet.text and _CHOICE.search(bullet.text))
            or (side is Side.INCLUSION and _UNLISTED.search(bullet.text))
        )
        adopter = replace(bullet, children=[]) if announcing and not bullet.children else None
        kept.append(adopter or bullet)
    return kept


def _goes_on(bullet: Bullet, adopter: Bullet, side: Side) -> bool:
    """Whether a line may be part of the list before it. Pregnancy belongs in a list of what is denied."""
    choice = side is Side.INCLUSION and bool(_CHOICE.search(adopter.text))
    denied = bool(re.search(r"\b(?:no|none|not)\b", adopter.text, re.I))
    if _STANDARD.match(bullet.text) and not (denied and bullet.text.lower().startswith("pregnan")):
        return False
    if choice:
        return True
    usual = _STANDARD_ON[side]
    afresh = usual.match(bullet.text) and not usual.match(adopter.children[0].text)
    defining = side is Side.EXCLUSION and re.search(
        r"(?i)\b(?:all of|both|and)\W*(?:the following)?\W*$", adopter.text
    )
    return not bullet.leads and (not afresh or bool(defining) or (denied and side is Side.INCLUSION))


def is_usual_inclusion(text: str) -> bool:
    """Whether a line starts as the criteria do that most trials ask of everyone."""
    return bool(_STANDARD.match(text) or _STANDARD_ON[Side.INCLUSION].match(text))
