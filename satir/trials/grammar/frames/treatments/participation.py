"""Reads a bar on taking part in another study, however it is worded, as the widest thing that it can bar.

The criterion's own words stay as an opaque condition, so only an investigational drug that it names, in the
time that it gives, can fail a patient.
"""

import re
from collections.abc import Sequence

from satir.language import Quantity, Time, days
from satir.language.phrases import cue_words
from satir.logic.intervals import Window
from satir.trials.grammar.frames.treatments.frame import Agent, Clause, Group, Treatment, Use
from satir.trials.grammar.frames.treatments.words import Role, Word

_WORDS = cue_words("criteria-participation")
_TOKEN = re.compile(r"[a-z]+")
_NAMES = ("clinical trial participation", "investigational drug")
_OTHER = re.compile(
    r"\b(?:another|other|investigational|experimental|(?:a|an|any) \w+(?: \w+)? (?:study|trial))"
)
_NARROWING = (Role.HALF_LIFE, Role.EXCEPT, Role.ASIDE, Role.DESCRIBES, Role.QUALIFIER)
_LONG_HALF_LIVES = 150.0


def read_participation(text: str, words: Sequence[Word]) -> Clause | None:
    said = set(_TOKEN.findall(text.lower()))
    if said.isdisjoint(_WORDS["joining"]):
        return None
    # "Before enrollment in the study" is a time, and is not among the words.
    own = {
        token for word in words if word.role is not Role.TIME for token in _TOKEN.findall(word.text.lower())
    }
    if not (own & _WORDS["joining"] and own & _WORDS["study"]):
        return None
    if said & _WORDS["unlike"] or not _OTHER.search(text.lower()) or any(map(_says_more, words)):
        return None
    denials = [at for at, word in enumerate(words) if word.role in (Role.NOT, Role.NAIVE)]
    lengths = [length for word in words if (length := _days(word))]
    barring = lengths or said & {"another", "other"}
    if denials not in ([], [0]) or not (barring or said & _WORDS["unproven"]):
        return None
    roles = {word.role for word in words}
    if lengths and Role.HALF_LIFE in roles and "shorter" not in said:
        lengths.append(_LONG_HALF_LIVES)
    past = said & {"participated", "previous", "previously", "prior", "past", "history", "recent", "received"}
    window = Window(0.0, max(lengths)) if lengths else None
    uses = frozenset({Use.PAST if past or window else Use.CURRENT})
    frames = tuple(Treatment(Agent(name, (name,), unread=text), uses, window=window) for name in _NAMES)
    drugs = [word for word in words if word.role is Role.AGENT and "vaccin" not in word.text.lower()]
    if drugs and lengths and roles.isdisjoint(_NARROWING) and said.isdisjoint(_WORDS["narrowing"]):
        frames += (Treatment(Agent(drugs[0].text, _NAMES[1:]), uses, window=Window(0.0, min(lengths))),)
    return Clause(text, (Group(frames, denied=bool(denials)),))


def _says_more(word: Word) -> bool:
    """Whether it names a disease or another treatment, which the criterion may bar in its own right."""
    if word.role is Role.AGENT:
        return not any(stem in word.text.lower() for stem in ("investigat", "experiment", "vaccin", "device"))
    return word.role in (Role.DISEASE, Role.ALLERGY) or word.text in (";", ":")


def _days(word: Word) -> float:
    lexeme = word.lexeme
    length = lexeme.length if type(lexeme) is Time else type(lexeme) is Quantity and days(lexeme)
    return 0.0 if not length else length.low if length.low > 0 else length.high
