"""A phrase or list that is wholly about one common exclusion, such as another cancer or drug abuse, to a typed bar.

The grammar reads name by name, and so leaves loose ends in "known alcohol and/or any other drug abuse or dependence".
Here every word must belong to the topic's row of `criteria-topics.tsv`. Words that narrow the bar become one question.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct, field

from satir.caches import kept
from satir.language import Mention, Time, Timing
from satir.language.phrases import spellings
from satir.logic.intervals import EVER, NOW, Window
from satir.resources import table
from satir.terminology import Kind
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, having
from satir.trials.grammar.parse.tree import Attached, Joined, Link, Node, Phrase, terms_in

_WORD = re.compile(r"[a-z]+|\d+")
_WORDLESS = SILENT | SEPARATORS | {Cue.TIME}
_LISTING = (Link.EXAMPLE, Link.COLON, Link.ALTERNATIVE)


class Topic(Struct):
    name: str
    first: bool = False  # Its reading replaces the grammar's own.
    names: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))  # Each word's concepts.
    roles: dict[str, set[str]] = field(default_factory=lambda: defaultdict(set))


class TopicBar(Struct, frozen=True):
    topic: Topic
    concepts: tuple[str, ...]  # Names in the terminology, any of which is barred.
    window: Window | None  # None if neither a time nor a tense is given.
    narrowing: frozenset[str]  # The words that narrow it. A clause that does so is the empty string.
    words: frozenset[str]


@kept(1 << 13)
def words_of(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(text.lower()))


def topics_named(node: Node) -> list[Topic]:
    """The topics that the node's own words name, whatever else it says."""
    said = _said(term for part in _parts(node) for term in _spine(part)[0])
    named = {topic.name: topic for word in said for topic in _naming(word)}
    return [
        topic
        for _, topic in sorted(named.items())
        if not topic.roles.get("needs") or any("needs" in _roles(word, topic.name) for word in said)
    ]


def is_within(node: Node, topic: Topic) -> bool:
    """Whether each of the node's own words is the topic's."""
    terms, tails = _spine(node)
    listed = [term for tail in tails if tail.link in _LISTING for term in terms_in(tail.tail)]
    # "Cancer therapy" and "seizure medication" name treatments.
    if any(map(_is_a_therapy, terms)) or any(
        name.cue is Cue.HEAD and noun.cue is Cue.TREATMENT for name, noun in pairwise(terms)
    ):
        return False
    return bool(terms) and all(_roles(word, topic.name) for word in _said([*terms, *listed]))


def read_topic(node: Node, topic: Topic) -> TopicBar:
    """The bar that a node within the topic states."""
    terms, tails = _spine(node)
    later = [term for tail in tails for term in terms_in(tail.tail)]
    said = _said(terms)
    # "Active or history of" is one term, which narrows nothing.
    narrowing = {
        word
        for word in _said(term for term in terms if term.cue is not Cue.PAST)
        if "narrows" in _roles(word, topic.name)
    }
    if any(
        _roles(word, topic.name) - {"idle", "names", "needs"} or not _roles(word, topic.name)
        for word in _said(later)
    ):
        narrowing.add("")
    times = [term.lexeme for term in having([*terms, *later], Cue.TIME)]
    windows = {
        time.window for time in times if type(time) is Time and time.timing is Timing.WITHIN and not time.link
    }
    if (
        len(windows) != bool(times)
        or any(tail.link is Link.EXCEPT for tail in tails)
        or having(later, Cue.TIME)
    ):
        narrowing.add("")
    window = max(windows, key=lambda each: each.far, default=None)
    if window is None and (times or having(terms, Cue.PAST)):
        window = EVER
    elif window is None and (having(terms, Cue.CURRENT) or "active" in said):
        window = NOW
    concepts = dict.fromkeys(
        name for word in sorted(said) for key in _keys(word) for name in topic.names.get(key, ())
    )
    if len(concepts) > 1 and window != NOW and (having(terms, Cue.CURRENT) or "active" in said):
        narrowing.add("")  # "A past attempt or current ideation" gives each its own time.
    return TopicBar(topic, tuple(concepts), window, frozenset(narrowing), frozenset(said))


def _is_a_therapy(term: Term) -> bool:
    name = term.lexeme
    treatment = type(name) is Mention and name.kind in (Kind.DRUG, Kind.PROCEDURE) and len(name.words) > 1
    return treatment and "transplant" not in term.text.lower()


def _parts(node: Node) -> Sequence[Node]:
    return node.parts if type(node) is Joined else (node,)


def _spine(node: Node) -> tuple[list[Term], list[Attached]]:
    """The terms that say what is barred, and the clauses attached to them. A denial or a directive has none."""
    if type(node) is Phrase:
        return list(node.terms), []
    if type(node) is Joined and node.count == 1:
        each = [_spine(part) for part in node.parts]
        if all(terms for terms, _ in each):
            return [term for terms, _ in each for term in terms], [
                tail for _, tails in each for tail in tails
            ]
    if type(node) is Attached:
        terms, tails = _spine(node.head)
        if node.link is Link.WITH and all(term.cue in _WORDLESS for term in terms):
            return _spine(node.tail)  # "Patients with ...".
        return terms, [*tails, node]
    return [], []


def _said(terms: Iterable[Term]) -> set[str]:
    return {word for term in terms if term.cue not in _WORDLESS for word in words_of(term.text)}


def _keys(word: str) -> Iterator[str]:
    yield word
    yield from (f"{word[:length]}*" for length in range(4, min(len(word), 16) + 1))


@kept(1 << 13)
def _naming(word: str) -> tuple[Topic, ...]:
    keys = set(_keys(word))
    return tuple(topic for topic in _topics().values() if not topic.names.keys().isdisjoint(keys))


@lru_cache(1 << 12)
def _roles(word: str, topic: str) -> frozenset[str]:
    """The word's roles in the topic, or else in any."""
    keys = set(_keys(word))
    for name in (topic, "any"):
        if roles := frozenset(role for role, known in _topics()[name].roles.items() if keys & known):
            return roles
    return frozenset()


@cache
def _topics() -> dict[str, Topic]:
    found: dict[str, Topic] = {}
    for row in table("pipelines/cues/criteria-topics.tsv"):
        topic = found.setdefault(row["topic"], Topic(row["topic"]))
        topic.first |= row["role"] == "first"
        topic.roles[row["role"]].update(spellings(row["words"]))
        for word in spellings(row["words"]) if row["role"] == "names" else ():
            topic.names[word].append(row["concept"])
    return found
