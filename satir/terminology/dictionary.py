"""Finds the concepts that a phrase stands for, from a file's terms and the aliases of its overlays."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from itertools import accumulate, compress, count

import marisa_trie

from satir.caches import kept
from satir.terminology.base import Base, steps
from satir.terminology.concepts import Kind, Link, Match
from satir.terminology.keys import (
    ACRONYM,
    acronym_key,
    cased_piece,
    key,
    pieces,
    reorderings,
    term_key,
)
from satir.terminology.overlay import Entry, Overlay
from satir.terminology.tokens import fold, tokenize

_LONGEST_KEY = 160
_LONGEST_ACRONYM = 32
_CACHED = 1 << 14
# Stands for a dash or a bullet, which no term spans.
_BREAK = "\x01 "


@dataclass(frozen=True)
class Aliases:
    """What overlays have changed of a file's concepts and terms."""

    added: dict[str, tuple[str, Kind]] = field(default_factory=dict)
    labels: dict[str, str] = field(default_factory=dict)
    # From a concept whose very name is an alias of another, to that other.
    merged: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)
    meanings: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By key.
    written: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By concept.
    blocked: set[str] = field(default_factory=set)


class Dictionary:
    def __init__(self, base: Base, aliases: Aliases) -> None:
        self._base = base
        self.aliases = aliases
        self.added, self.labels, self.merged = aliases.added, aliases.labels, aliases.merged
        self._names, self._aliases, self._blocked = aliases.names, aliases.meanings, aliases.blocked
        # Nothing is searched for until the overlay is applied, so no answer goes stale.
        self._openings = {mark: kept(2 * _CACHED)(partial(self._opened_by, mark)) for mark in ("", ACRONYM)}
        self._senses = lru_cache(_CACHED)(self._senses_of)

    def with_overlay(self, overlay: Overlay) -> "Dictionary":
        changed = Dictionary(self._base, Aliases(*(part.copy() for part in vars(self.aliases).values())))
        changed._apply(overlay)
        return changed

    @cached_property
    def twins(self) -> dict[str, list[str]]:
        """The concepts that were merged into each."""
        twins: dict[str, list[str]] = {}
        for twin, concept in self.merged.items():
            twins.setdefault(concept, []).append(twin)
        return twins

    def kind(self, concept: str) -> Kind:
        return self.added[concept][1] if concept in self.added else self._base.kind(concept)

    def resolve(self, name: str, kind: Kind | None = None) -> str | None:
        """The concept that a table means by an id or a name, if there is one of that kind."""
        known = self._names.get(name)
        if known and (kind is None or self.kind(known).family is kind.family):
            return known
        if name in self.added or name in self._base:
            return name
        if anchor := self._base.anchor(name, kind):
            return anchor
        for concept in self._exactly(name):
            if kind is None or self.kind(concept).family is kind.family:
                return concept
        return None

    def lookup(self, phrase: str) -> tuple[str, ...]:
        phrase = " ".join(phrase.split())
        if found := self._exactly(phrase):
            return found
        return next(filter(None, map(self._exactly, reorderings(phrase))), ())

    def find(self, text: str) -> list[Match]:
        texts, starts, ends = tokenize(text)
        plain, cased = pieces(texts), list(map(cased_piece, texts))
        for index in [index for index, share in enumerate(cased) if not share]:
            if (
                index
                and fold(texts[index]) == "-"
                and (ends[index - 1] < starts[index] or texts[index] == "—")
            ):
                plain[index] = cased[index] = _BREAK
        acronyms, phrases = self._scan(cased, ACRONYM, _LONGEST_ACRONYM), self._scan(plain, "", _LONGEST_KEY)
        matches = []
        for span in sorted(acronyms.keys() | phrases.keys()):
            concepts, acronym = self._senses(acronyms.get(span, ""), phrases.get(span, ""))
            if concepts:
                first, last = span
                matches.append(Match(first, last, starts[first], ends[last - 1], concepts, acronym))
        return matches

    def terms(self) -> Iterator[tuple[str, str]]:
        for concept, terms in self.aliases.written.items():
            yield from ((term, concept) for term in terms)
        for term, concept in self._base.terms():
            concept = self.merged.get(concept, concept)
            if concept in self._exactly(term):
                yield term, concept

    def _scan(self, shares: list[str], mark: str, longest: int) -> dict[tuple[int, int], str]:
        """Every span of tokens whose shares spell a key."""
        opened = list(map(self._openings[mark], shares))
        keys: dict[tuple[int, int], str] = {}
        if not any(opened):
            return keys
        text = "".join(shares)
        offsets = list(accumulate(map(len, shares), initial=0))
        for first in compress(count(), opened):
            start = offsets[first]
            rest = mark + text[start : start + longest]
            for prefixes in opened[first]:
                for found in prefixes(rest):
                    end = start + len(found) - len(mark)
                    last = bisect_left(offsets, end, first)
                    if offsets[last] == end:
                        keys[first, last] = found
        return keys

    def _opened_by(self, mark: str, share: str) -> tuple[Callable[[str], list[str]], ...]:
        """The search of each trie that has a key which starts so. Most words start none."""
        tries = (self._base.keys, self._alias_keys) if share else ()
        return tuple(trie.prefixes for trie in tries if next(trie.iterkeys(mark + share), None))

    def _senses_of(self, acronym: str, phrase: str) -> tuple[tuple[str, ...], bool]:
        """What a span with these two keys means, and whether it means anything as an acronym."""
        return self._meanings(acronym, phrase), bool(acronym and self._meanings(acronym))

    @cached_property
    def _alias_keys(self) -> marisa_trie.Trie:
        return marisa_trie.Trie(self._aliases, num_tries=1)

    def _exactly(self, phrase: str) -> tuple[str, ...]:
        return self._meanings("" if phrase.islower() else acronym_key(phrase), key(phrase))

    def _meanings(self, *keys: str) -> tuple[str, ...]:
        """Aliases first; then the file's concepts, of the kinds that no alias has claimed."""
        concepts = [concept for text in keys for concept in self._aliases.get(text, ())]
        claimed = {self.kind(concept).family for concept in concepts}
        for text in keys:
            if text and text not in self._blocked:
                found = [self.merged.get(concept, concept) for concept in self._base.meanings(text)]
                concepts += (c for c in found if self.kind(c).family not in claimed) if claimed else found
        return tuple(dict.fromkeys(concepts))

    def _apply(self, overlay: Overlay) -> None:
        for term in overlay.blocked:
            self._blocked.add(text := _alias_key(term))
            self._aliases.pop(text, None)
        # Names are settled before any alias is added, so that the order of the rows does not matter.
        concepts = [self._concept(entry) for entry in overlay.entries]
        named = {*concepts, *self.labels}
        aliases: dict[str, list[str]] = {}
        written = self.aliases.written
        for entry, concept in zip(overlay.entries, concepts, strict=True):
            terms = [(alias, _alias_key(alias)) for alias in entry.aliases]
            if entry.name != concept and not (entry.id and entry.kind is Kind.MEASURE and entry.aliases):
                terms.append((entry.name, term_key(entry.name)))
            for term, text in terms:
                if text and concept not in aliases.setdefault(text, []):
                    aliases[text].append(concept)
                    written[concept] = (*written.get(concept, ()), term)
                    twin = self._labelled(text, entry.kind)
                    if twin and twin not in named and not self._wider(twin, entry):
                        self.merged.setdefault(twin, concept)
        for text in aliases.keys() & self._aliases.keys():
            claimed = {self.kind(concept).family for concept in aliases[text]}
            aliases[text] += (c for c in self._aliases[text] if self.kind(c).family not in claimed)
        self._aliases.update((text, tuple(found)) for text, found in aliases.items())

    def _concept(self, entry: Entry) -> str:
        concept = entry.id or self.resolve(entry.name, entry.kind)
        if concept is None:
            twins = (self._labelled(_alias_key(alias), entry.kind) for alias in entry.aliases)
            concept = next(filter(None, twins), None)
        if concept is None:
            concept = "SATIR:" + re.sub(r"\W+", "_", entry.name.lower()).strip("_")
            if concept in self.added and self.kind(concept).family is not entry.kind.family:
                concept += f"_{entry.kind}"
        if concept not in self._base:
            self.added.setdefault(concept, (entry.name, entry.kind))
        # A measurement often shares its name with a drug or a gene, and tables refer to it by id.
        if entry.kind is not Kind.MEASURE:
            self._names.setdefault(entry.name, concept)
        if entry.kind is not Kind.GENE and entry.name != concept:
            self.labels.setdefault(concept, entry.name)
        return concept

    def _wider(self, twin: str, entry: Entry) -> bool:
        """Whether an imported file has the twin above the entry's concept.

        To merge it would hand all that the tables say of the entry to every other kind of the twin.
        """
        anchor = self._base.anchor(entry.name, entry.kind)
        return anchor is not None and twin in steps(anchor, lambda c: self._base.linked(c, Link.IS_A))

    def _labelled(self, text: str, kind: Kind) -> str | None:
        """The file's concept of this kind whose own label has this key."""
        if text not in self._blocked:
            for concept in self._base.meanings(text):
                if self._base.kind(concept).family is kind.family and key(self._base.label(concept)) == text:
                    return concept
        return None


def _alias_key(alias: str) -> str:
    return key(alias) if alias == alias.lower() else acronym_key(alias)
