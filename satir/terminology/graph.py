"""What follows from what: a file's links, under the links and denials of its overlays.

`ancestors` is transitive and is the only relation here that may serve as proof, with the disjointness and
definitions that it hands down. Every walk ends, even if an overlay makes a cycle.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from satir.terminology.base import Base, inverse, steps
from satir.terminology.concepts import Link, Trait
from satir.terminology.dictionary import Dictionary
from satir.terminology.overlay import Overlay

_CACHED = 1 << 16


class Graph:
    def __init__(self, base: Base, dictionary: Dictionary, overlays: Sequence[Overlay]) -> None:
        self._base = base
        self._dictionary = dictionary
        self._links: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._denied: dict[str, set[str]] = defaultdict(set)
        self._rivals: dict[str, set[str]] = defaultdict(set)
        self._definitions: dict[str, dict[str, bool]] = defaultdict(dict)
        self._traits: dict[Trait, dict[str, bool]] = {trait: {} for trait in Trait}
        self.unresolved: list[str] = []
        # Nothing walks the graph until the overlays are applied, so no answer goes stale.
        self.linked = lru_cache(_CACHED)(self._linked)
        self._resolve = lru_cache(None)(self._resolve_name)
        self._reach = lru_cache(_CACHED)(self._reach_from)
        self.ancestors = lru_cache(_CACHED)(self._ancestors)
        self.rivals = lru_cache(_CACHED)(self._inherited_rivals)
        for twin, concept in dictionary.merged.items():
            self._links[twin, Link.IS_A].append(concept)
            self._links[concept, inverse(Link.IS_A)].append(twin)
        for overlay in overlays:
            self._apply_links(overlay)
            self._apply_statements(overlay)

    def _linked(self, concept: str, *relations: str) -> tuple[str, ...]:
        found: list[str] = []
        for relation in relations:
            found += self._base.linked(concept, relation)
            found += self._links.get((concept, relation), ())
        return tuple(found)

    def parents(self, concept: str) -> tuple[str, ...]:
        """The nearest ancestors along each edge: a denied parent gives way to its own parents."""
        above = self.ancestors(concept)
        passed = steps(concept, lambda c: self.linked(c, Link.IS_A) if c == concept or c not in above else ())
        return tuple(found for found in passed if found in above and found != concept)

    def children(self, concept: str) -> tuple[str, ...]:
        below = dict.fromkeys(self.linked(concept, inverse(Link.IS_A)))
        return tuple(child for child in below if concept in self.ancestors(child))

    def definition(self, concept: str) -> tuple[tuple[str, bool], ...]:
        defined = self._definitions.keys() & self.ancestors(concept)
        return tuple(sorted({part for above in defined for part in self._definitions[above].items()}))

    def has_trait(self, concept: str, trait: Trait) -> bool:
        stated = self._traits[trait]
        if trait is Trait.GENERIC or concept in stated:
            return stated.get(concept, False)
        above = stated.keys() & self.ancestors(concept)
        exceptions = {ancestor for ancestor in above if not stated[ancestor]}
        # An exception holds unless the trait is stated again below it.
        return any(exceptions <= self.ancestors(ancestor) for ancestor in above - exceptions)

    def _reach_from(self, concept: str) -> frozenset[str]:
        return frozenset(steps(concept, lambda found: self.linked(found, Link.IS_A)))

    def _ancestors(self, concept: str) -> frozenset[str]:
        reach = self._reach(concept)
        denied = {
            target
            for above in self._denied.keys() & reach
            for target in self._denied[above] & reach
            if not self._restated(reach, above, target)
        }
        if not denied:
            return reach
        # What is not a cancer is no kind of cancer either. Concepts on a cycle share their denials.
        return frozenset(
            above
            for above in reach - (denied - {concept})
            if concept in self._reach(above) or denied.isdisjoint(self.ancestors(above))
        )

    def _restated(self, reach: frozenset[str], denier: str, target: str) -> bool:
        """Whether an overlay's edge from below `denier` leads to `target` by another way.

        Tachycardia is no arrhythmia, yet ventricular tachycardia is one.
        """
        return any(
            target in self._reach(parent)
            and denier not in self._reach(parent)
            and target in self.ancestors(parent)
            for below in reach - {denier}
            for parent in self._links.get((below, Link.IS_A), ())
            if denier in self._reach(below) and below not in self._reach(parent)
        )

    def _inherited_rivals(self, concept: str) -> frozenset[str]:
        above = self.ancestors(concept)
        # A concept that a source files under both sides, such as a mixed tumour, is at odds with neither.
        return (
            frozenset(rival for found in self._rivals.keys() & above for rival in self._rivals[found]) - above
        )

    def _resolve_name(self, name: str) -> str | None:
        concept = self._dictionary.resolve(name)
        if concept is None:
            self.unresolved.append(name)
        return concept

    def _pair(self, kind_name: str, parent_name: str) -> tuple[str, str] | None:
        """Resolve the two ends of an is-a edge. A name with several meanings takes the parent's kind."""
        parent = self._resolve(parent_name)
        child = parent and (
            self._dictionary.resolve(kind_name, self._dictionary.kind(parent)) or self._resolve(kind_name)
        )
        return (child, parent) if child and parent and child != parent else None

    def _apply_links(self, overlay: Overlay) -> None:
        for name, link, other in overlay.links:
            if link is Link.IS_A:
                source, target = self._pair(name, other) or (None, None)
            else:
                source, target = self._resolve(name), self._resolve(other)
            if source and target:
                self._links[source, link].append(target)
                self._links[target, inverse(link)].append(source)
                if link is Link.IS_A and source in self._denied:
                    self._denied[source].discard(target)
        for name, other in overlay.not_is_a:
            if pair := self._pair(name, other):
                self._denied[pair[0]].add(pair[1])

    def _apply_statements(self, overlay: Overlay) -> None:
        for names in overlay.disjoint:
            group = {concept for name in names if (concept := self._resolve(name))}
            for member in group:
                self._rivals[member] |= group - {member}
        for name, other, present in overlay.definitions:
            if (concept := self._resolve(name)) and (part := self._resolve(other)):
                self._definitions[concept][part] = present
        for name, trait, holds in overlay.traits:
            if concept := self._resolve(name):
                self._traits[trait][concept] = holds
