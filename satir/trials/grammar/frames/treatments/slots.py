"""One item of a treatment clause to a frame, with the slots that its own words fill."""

import re
from collections.abc import Sequence
from math import inf

from msgspec.structs import replace

from satir.language import Quantity, Time, Timing, days
from satir.language.lexemes import Form
from satir.logic.intervals import Interval, Window
from satir.logic.treatments import Detail
from satir.trials.grammar.frames.treatments.frame import Agent, Connective, Counted, Treatment, Use
from satir.trials.grammar.frames.treatments.items import Item, agent_of, items_of, spell_words
from satir.trials.grammar.frames.treatments.words import SEPARATORS, Role, Word, words_of

_USES = {Role.PAST: Use.PAST, Role.NAIVE: Use.PAST, Role.CURRENT: Use.CURRENT, Role.PLANNED: Use.PLANNED}
_MILLIGRAMS = {"mg": 1.0, "g": 1000.0, "ug": 0.001}
_PER = {"": 0.0, "day": 1.0, "week": 1 / 7}
_SIMPLE = SEPARATORS | {Role.AGENT, Role.NOUN, Role.UNREAD, Role.QUALIFIER, Role.FOR, Role.OTHER, Role.ASIDE}
_DESCRIBING = SEPARATORS | {Role.SETTING, Role.QUALIFIER, Role.UNREAD}
_LISTED = _SIMPLE | {Role.EXAMPLE, Role.EXCEPT, Role.PAST, Role.USE, Role.COUNTER, Role.INGREDIENT}


class UnreadableError(Exception):
    """The words say something for which a frame has no slot."""


def fill(item: Item, washout: bool, denied: bool) -> Treatment:
    uses = {_USES[word.role] for word in item.having(*_USES)}
    outcomes = {Detail(word.value) for word in item.having(Role.OUTCOME)}
    if item.having(Role.ALLERGY):
        uses, outcomes = {Use.ALLERGIC}, set()
    elif any(word.value == "both" for word in item.words):
        uses.add(Use.CURRENT)
    if outcomes and _offers_receipt(item):
        outcomes = set()
    frame = Treatment(
        agent_of(item),
        frozenset(uses),
        frozenset(Detail(word.value) for word in item.having(Role.SETTING)),
        frozenset(outcomes),
        next((Detail(word.value) for word in item.having(Role.LINE) if not washout), None),
        _purpose(item),
        equivalent=bool(item.having(Role.EQUIVALENT)),
        alone=bool(item.having(Role.ALONE)),
        stable=bool(item.having(Role.STABLE)),
        way_out=item.text
        if (item.having(Role.UNFIT) and Use.ALLERGIC not in uses) or item.of_disease
        else "",
    )
    for word in item.having(Role.NUMBER, Role.TIME):
        if Use.ALLERGIC in uses:
            frame = replace(frame, way_out=item.text)
            continue
        if type(word.lexeme) is Time:
            frame = _timed(frame, word, word.lexeme, item, washout or denied)
        elif type(word.lexeme) is Quantity:
            frame = _numbered(frame, word.lexeme, item, washout or denied)
    for aside in item.having(Role.ASIDE):
        frame = _with_list(frame, words_of(aside.inner), aside.text)
    for words in filter(None, (item.examples, item.exceptions)):
        frame = _with_list(frame, words, spell_words(words))
    return frame


def _offers_receipt(item: Item) -> bool:
    """Whether having had it is enough, as in "received or is intolerant of"."""
    first, second = [*item.words, *item.words][:2]
    return first.role is Role.PAST and second.role is Role.OR


def _purpose(item: Item) -> tuple[str, ...] | None:
    diseases = item.having(Role.DISEASE)
    if not diseases:  # "Untreated" is said of the disease under study.
        return () if item.having(Role.NAIVE) and not item.having(Role.AGENT) else None
    at = item.words.index(diseases[0])
    before = [word for word in item.words[:at] if word.role not in _DESCRIBING]
    said = bool(before) and before[-1].role is Role.FOR and at > item.head
    nouns = [word.role for word in item.words[at + 1 : at + 2] if word.role in (Role.NOUN, Role.AGENT)]
    if not (said or nouns or (not diseases[0].value and item.having(Role.OUTCOME))):
        raise UnreadableError
    return tuple(word.value for word in diseases if word.value)


def _timed(frame: Treatment, word: Word, time: Time, item: Item, free: bool) -> Treatment:
    """`free` tells that the patient is to have had none, so that any length is that of a window."""
    length = time.length
    leading = item.words.index(word) < item.head
    if time.age or not length or (word.value and not (leading and word.value != "before")):
        raise UnreadableError
    if time.timing is Timing.WITHIN and time.window.far <= 0:
        return replace(frame, uses=frame.uses | {Use.PLANNED})
    earlier = frame.stable and item.words.index(word) < item.words.index(item.having(Role.STABLE)[0])
    if frame.stable and time.timing is Timing.FOR and length.low <= 0:
        raise UnreadableError  # "For up to 30 months" is no least time.
    if frame.stable and not frame.steady and not (earlier and len(item.having(Role.TIME)) > 1):
        most = time.timing is Timing.FOR and length.low <= 0  # "For up to 30 months".
        return replace(
            frame, steady=length if most else Interval(length.low if length.low > 0 else length.high)
        )
    if time.timing is Timing.WITHIN:
        window = time.window
    elif free and length.low > 0 and (time.timing is not Timing.FOR or not frame.window):
        window = Window(0.0, length.low)
    elif time.timing is Timing.AT and length.low == length.high and not (frame.window or frame.outcomes):
        return replace(frame, window=Window(0.0, length.low), undirected=True)
    elif time.timing is Timing.FOR and not frame.lasting:
        if {"past", "last"} & set(time.words) and not frame.uses & {Use.CURRENT}:
            raise UnreadableError
        return replace(frame, lasting=Interval(length.low) if length.low == length.high else length)
    else:
        raise UnreadableError
    if frame.window:
        raise UnreadableError
    return replace(frame, window=window)


def _numbered(frame: Treatment, number: Quantity, item: Item, free: bool) -> Treatment:
    unit, _, period = number.unit.partition("/")
    if length := days(number):
        if frame.stable and length.low > 0:
            return replace(frame, steady=Interval(length.low))
        at = next(at for at, word in enumerate(item.words) if word.lexeme is number)
        lasting = at > 0 and item.words[at - 1].role is Role.FOR
        within = any(type(word.lexeme) is Time for word in item.words[at + 1 :])
        if length.low > 0 and length.high == inf and (within or "chronic" in frame.agent.qualifiers):
            adjectives = tuple(each for each in frame.agent.qualifiers if each != "chronic")
            agent, uses = replace(frame.agent, qualifiers=adjectives), frame.uses or frozenset({Use.CURRENT})
            return replace(frame, agent=agent, lasting=length, uses=frame.uses if within else uses)
        if frame.window or not (free or (length.low <= 0 and not lasting)) or item.having(Role.CURRENT):
            raise UnreadableError
        return replace(frame, window=Window(0.0, length.low if length.low > 0 else length.high))
    if unit in _MILLIGRAMS:
        often = _PER.get(period, -1) or max(
            (float(word.value) for word in item.having(Role.DAILY)), default=1
        )
        if often < 0 or number.form is Form.VALUE or frame.dose:
            return replace(frame, agent=replace(frame.agent, unread=item.text))
        return replace(frame, dose=number.interval.scaled(_MILLIGRAMS[unit] * often))
    at = next(at for at, word in enumerate(item.words) if word.lexeme is number)
    counts = any(word.role in (Role.AGENT, Role.COUNTER, Role.NOUN) for word in item.words[at + 1 : at + 7])
    named = any(word.role is Role.AGENT for word in item.words[:at]) and not item.having(Role.COUNTER)
    if number.unit or number.ordinal or named or not counts or number.interval.low >= 20:
        raise UnreadableError
    counters = {word.value for word in item.having(Role.COUNTER)}
    counted = (
        Counted.CYCLES if "cycles" in counters else Counted.LINES if "lines" in counters else Counted.DRUGS
    )
    count = number.interval
    if frame.count:  # "At least 1 and at most 2".
        low, high = max(frame.count, count, key=_lowest), min(frame.count, count, key=_highest)
        joined = Interval(low.low, high.high, low.low_open, high.high_open)
        count = frame.count.hull(count) if joined.empty else joined
    elif number.form is Form.VALUE and len(item.having(Role.NUMBER)) == 1:
        caps = {word.value for word in item.having(Role.EXACTLY)}
        if "or fewer" in caps:
            count = Interval(high=count.high)
        elif count.low and not caps:
            count = Interval(count.low)  # Who has had three has also had two.
    return replace(frame, count=count, counted=counted)


def _lowest(interval: Interval) -> float:
    return interval.first


def _highest(interval: Interval) -> float:
    return interval.last


def _with_list(frame: Treatment, words: Sequence[Word], text: str) -> Treatment:
    """Add what brackets, "such as" or "except" say of the agent."""
    if len(words) <= 1 and all(map(_restates, words)):
        return frame  # Another name for it, or its window in other units.
    if all(word.role is Role.NOUN or word.role in SEPARATORS for word in words):
        return frame
    opening = words[0].role
    listed = [Word(Role.COMMA, ",") if word.role in (Role.EXAMPLE, Role.EXCEPT) else word for word in words]
    items = items_of(listed)
    agents = tuple(agent_of(item) for item in items)
    plain = all(word.role in _LISTED for word in listed) and not any(w.role is Role.EXCEPT for w in words[1:])
    early = any(word.role is Role.SETTING and word.value != Detail.ADVANCED for word in words)
    spared = frame.purpose is not None or (opening is Role.EXCEPT and not frame.settings)
    if (
        early
        and opening is not Role.EXAMPLE
        and (Detail.ADVANCED in frame.settings or (spared and not frame.window))
    ):
        return replace(frame, settings=frozenset({Detail.ADVANCED}))  # "(Adjuvant therapy is allowed)".
    kinds = all(agent.names for agent in agents) and not any(word.role is Role.EXCEPT for word in words[1:])
    if opening is Role.EXCEPT and kinds and agents and not words[0].text.lower().startswith("unless"):
        return replace(frame, besides=(*frame.besides, *agents))
    if opening is Role.EXCEPT or not (plain or opening is Role.EXAMPLE):
        return frame if Use.ALLERGIC in frame.uses else replace(frame, way_out=text)
    known = () if words[0].text.lower().startswith("requir") else tuple(_inner_agents(items))
    if frame.agent.unread or not frame.agent.names:
        # "Cell-depleting therapy, including investigational agents" bars no other investigational agent.
        known = tuple(each for each in known if not re.match("(?i)investigational|experimental", each.words))
    if not known and opening is not Role.EXAMPLE:
        return replace(frame, agent=replace(frame.agent, unread=f"{frame.agent.words} {text}"))
    includes = None
    if words[0].text.lower() in ("including", "include", "includes", "which includes", "which include"):
        includes = Connective.ANY if any(item.joint is Role.OR for item in items) else Connective.ALL
    return replace(frame, examples=(*frame.examples, *known), includes=frame.includes or includes)


def _restates(word: Word) -> bool:
    return word.role in (Role.NUMBER, Role.TIME) or (word.role is Role.UNREAD and not word.text.islower())


def _inner_agents(items: Sequence[Item]) -> list[Agent]:
    """The known agents of a list, and of the brackets in it."""
    inner = (words_of(aside.inner) for item in items for aside in item.having(Role.ASIDE))
    nested = [
        item for words in inner if words and words[0].role is Role.EXAMPLE for item in items_of(words[1:])
    ]
    return [agent for item in (*items, *nested) if (agent := agent_of(item)).names]
