"""Finds the wordings of note-disease.tsv in a passage."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from satir.language.phrases import cue_words
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.context.passages import Passage

ROLES = cue_words("note-disease")
_SHORT = 3  # A word this short counts only as a piece of its own: "PD" and not "PD-L1".
_CLASSES = {"unreal", "unreal_after", "noun", "node", "distant", "lesion", "unmeasured", "earlier"}
_CLASSES |= {"bygone", "institution", "removal", "ongoing", "nothing", "history"}


class Found(NamedTuple):
    role: str
    first: int  # Its first piece.
    stop: int


def _by_first_word() -> dict[str, list[tuple[list[str], str]]]:
    found = defaultdict(list)
    for role in sorted(ROLES.keys() - _CLASSES):
        for wording in ROLES[role]:
            found[wording.split()[0]].append((wording.split(), role))
    return {word: sorted(own, key=lambda each: -len(each[0])) for word, own in found.items()}


_PHRASES = _by_first_word()


def find_wordings(passage: Passage) -> Iterator[Found]:
    """The longest wordings from left to right. They may start or end inside a piece, and hyphens do not count."""
    pieces = () if _PHRASES.keys().isdisjoint(passage.spelt) else passage.pieces
    spelt = [(word, index) for index, piece in enumerate(pieces) for word in piece.words if word != "-"]
    words, free = [word for word, _ in spelt], 0
    for at, word in enumerate(words):
        for wording, role in _PHRASES[word] if word in _PHRASES and at >= free else ():
            initials = len(wording) == 1 and len(word) <= _SHORT and pieces[spelt[at][1]].word != word
            if words[at : at + len(wording)] == wording and not initials:
                free = at + len(wording)
                yield Found(role, spelt[at][1], spelt[free - 1][1] + 1)
                break


def has_word(pieces: Sequence[Piece], role: str) -> bool:
    return not ROLES[role].isdisjoint([word for piece in pieces for word in piece.words])
