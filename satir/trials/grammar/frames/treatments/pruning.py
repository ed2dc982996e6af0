"""A treatment clause's words to fewer that ask the same at pre-screening, which its grammar can then read."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.language import Quantity, Time, Timing
from satir.logic.intervals import Interval
from satir.trials.grammar.frames.treatments.items import spell_words
from satir.trials.grammar.frames.treatments.words import SEPARATORS, Role, Word, words_of

_GENERAL = (Role.NOUN, Role.COUNTER)
_LISTED = SEPARATORS | {Role.AGENT, Role.NOUN, Role.UNREAD, Role.QUALIFIER, Role.ASIDE, Role.OTHER, Role.FOR}
_COMMITMENT = {Role.PLANNED, Role.AHEAD, Role.FOR, Role.STABLE, Role.CURRENT, Role.USE, Role.NOUN}
_COMMITTING = frozenset(
    {"willing", "agree", "agrees", "remain", "continue", "maintain", "stay", "will", "keep"}
)
_DESCRIPTION = SEPARATORS | {Role.UNREAD, Role.FOREIGN, Role.DESCRIBES, Role.FOR, Role.NOUN, Role.TRIAL_DRUG}
_CONDITIONS = frozenset(
    {"cannot", "unable", "inability", "if", "but", "allowed", "permitted", "eligible", ";"}
)
_BROKEN_OFF = (Role.EXAMPLE, Role.TIME, Role.EXCEPT, Role.NOT, Role.COLON, Role.AHEAD)


def pruned(words: list[Word]) -> list[Word]:
    words = _with_described_head(words)
    roles = {word.role for word in words}
    for role, step in (
        (Role.AHEAD, _less_commitment),
        (Role.OPTIONAL, _less_option),
        (Role.DESCRIBES, _with_descriptions),
        (Role.COLON, _less_lead_in),
    ):
        words = step(words) if role in roles else words
    return words


def _place(words: Sequence[Word], *roles: Role, start: int = 0) -> int:
    return next((at for at in range(start, len(words)) if words[at].role in roles), len(words))


def _less_commitment(words: list[Word]) -> list[Word]:
    """Cut off a closing "and expected to remain so throughout the study", after a time before the study."""
    joint = max((at for at, word in enumerate(words) if word.role in (Role.AND, Role.OR)), default=0)
    tail = words[joint + 1 :]
    only_ahead = all(
        word.role in _COMMITMENT or word.text.lower().partition(" ")[0] in _COMMITTING for word in tail
    )
    timed = _place(words, Role.TIME, Role.NUMBER) < joint
    if timed and only_ahead and any(word.role is Role.AHEAD for word in tail):
        words = words[:joint]
    return [replace(word, role=Role.PLANNED) if word.role is Role.AHEAD else word for word in words]


def _less_option(words: list[Word]) -> list[Word]:
    """Take out "with or without X". A list there may be the clause's own alternatives, so it stays."""
    first = _place(words, Role.OPTIONAL)
    stop = _place(words, Role.TIME, Role.STABLE, start=first)
    if not all(word.role in _LISTED - SEPARATORS for word in words[first + 1 : stop]):
        return words
    return [*words[: first - (words[first - 1].role is Role.COMMA)], *words[stop:]]


def _with_descriptions(words: list[Word]) -> list[Word]:
    """Make one unread word of "that affect ...", where examples follow or it describes a last alternative."""
    first = _place(words, Role.DESCRIBES)
    if not first or first == len(words) or words[first - 1].role is not Role.NOUN:
        return words
    stop = next(
        (at for at in range(first, len(words)) if words[at].role in _BROKEN_OFF or _has_examples(words[at])),
        len(words),
    )
    joint = max((at for at in range(first) if words[at].role in SEPARATORS), default=-1)
    general = _place(words, Role.AGENT, start=joint + 1) >= first
    listing = any(word.role in (Role.EXAMPLE, Role.COLON) or _has_examples(word) for word in words[stop:])
    further = joint > 0 and words[joint].role is Role.OR and _place(words, Role.AGENT) < joint
    if not general or not (listing or further):
        return words
    return [*words[:first], Word(Role.UNREAD, spell_words(words[first:stop]), "description"), *words[stop:]]


def _with_described_head(words: list[Word]) -> list[Word]:
    """Mark where a description starts, in "drugs directly acting on gut motility, such as ...", whatever its words."""
    first = _place(words, Role.UNREAD, Role.FOREIGN)
    if not first or first == len(words) or words[first - 1].value != "drug":
        return words
    stop = next(
        (at for at in range(first, len(words)) if words[at].role is Role.EXAMPLE or _has_examples(words[at])),
        0,
    )
    said = words[first:stop]
    if not said or any(word.role not in _DESCRIPTION or word.text.lower() in _CONDITIONS for word in said):
        return words
    return [*words[:first], Word(Role.UNREAD, spell_words(said), "description"), *words[stop:]]


def _has_examples(word: Word) -> bool:
    return word.role is Role.ASIDE and any(each.role is Role.AGENT for each in words_of(word.inner))


def _less_lead_in(words: list[Word]) -> list[Word]:
    """Read "failed at least one of these drugs: A, B" as "failed A or B"."""
    colon = _place(words, Role.COLON)
    lead, listed = words[:colon], words[colon + 1 :]
    listed = [replace(word, role=Role.COMMA) if word.text == ";" else word for word in listed]
    if not listed or not all(word.role in _LISTED for word in listed):
        return words
    if any(word.value == "description" for word in lead):
        return [*lead, Word(Role.EXAMPLE, "such as"), *listed]
    numbers = [word for word in lead if word.role is Role.NUMBER]
    unlisted = (Role.AGENT, Role.UNREAD, Role.DISEASE, Role.ASIDE, Role.EXCEPT, Role.EXAMPLE)
    if not all(map(_is_one_or_more, numbers)) or _place(lead, *unlisted) < colon:
        return words
    if any(type(word.lexeme) is Time and word.lexeme.timing is not Timing.WITHIN for word in lead):
        return words
    if numbers:
        listed = [replace(word, role=Role.OR) if word.role is Role.AND else word for word in listed]
    return [*(word for word in lead if word.role not in (*_GENERAL, Role.NUMBER)), *listed]


def _is_one_or_more(word: Word) -> bool:
    number = word.lexeme
    return type(number) is Quantity and not number.unit and number.interval == Interval(1)
