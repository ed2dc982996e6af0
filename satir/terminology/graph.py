"""Finds a concept's ancestors, rivals and traits, from a file's links and the statements of its overlays.

`ancestors` is transitive and is the only relation here that may serve as proof, with the disjointness and
definitions that it hands down. Every walk ends, even if an overlay makes a cycle.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from satir.caches import kept
from satir.terminology.base import Base, inverse, steps
from satir.terminology.concepts import Link, Trait
from satir.terminology.dictionary import Dictionary
from satir.terminology.overlay import Overlay

_CACHED = 1 << 14
_LINKS_CACHED = 1 << 13


@dataclass(frozen=True)
class Statements:
    """What overlays have said of concepts, by id. A value is replaced and never changed, so copies may share it."""

    links: dict[str, tuple[str, ...]] = field(default_factory=dict)  # By `_edge`.
    denied: dict[str, frozenset[str]] = field(default_factory=dict)
    rivals: dict[str, frozenset[str]] = field(default_factory=dict)
    definitions: dict[str, dict[str, bool]] = field(default_factory=dict)
    traits: dict[Trait, dict[str, bool]] = field(default_factory=dict)
    unresolved: list[str] = field(default_factory=list)


def _edge(concept: str, relation: str) -> str:
    return f"{concept} {relation}"


class Graph:
    def __init__(self, base: Base, dictionary: Dictionary, statements: Statements) -> None:
        self._base = base
        self._dictionary = dictionary
        self.statements = statements
        self._links, self._denied, self._rivals = statements.links, statements.denied, statements.rivals
        self._definitions, self._traits = statements.definitions, statements.traits
        # Nothing walks the graph until its overlay is applied, so no answer goes stale.
        self.linked = lru_cache(_LINKS_CACHED)(self._linked)
        self._resolve = lru_cache(None)(self._resolve_name)
        self._reach = kept(_CACHED)(self._reach_from)
        self.ancestors = kept(_CACHED)(self._ancestors)
        self.rivals = kept(_CACHED)(self._inherited_rivals)

    def with_overlay(self, dictionary: Dictionary, overlay: Overlay) -> "Graph":
        """This graph with an overlay's statements. `dictionary` already has the overlay's words."""
        copied = Statements(*(part.copy() for part in vars(self.statements).values()))
        changed = Graph(self._base, dictionary, copied)
        for twin, concept in dictionary.merged.items():
            if twin not in self._dictionary.merged:
                changed._link(twin, Link.IS_A, concept)
        changed._apply_links(overlay)
        changed._apply_statements(overlay)
        return changed

    def _linked(self, concept: str, *relations: str) -> tuple[str, ...]:
        found: list[str] = []
        for relation in relations:
            found += self._base.linked(concept, relation)
            found += self._links.get(_edge(concept, relation), ())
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
        stated: Mapping[str, bool] = self._traits.get(trait, {})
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
            for parent in self._links.get(_edge(below, Link.IS_A), ())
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
            self.statements.unresolved.append(name)
        return concept

    def _pair(self, kind_name: str, parent_name: str) -> tuple[str, str] | None:
        """Resolve the two ends of an is-a edge. A name with several meanings takes the parent's kind."""
        parent = self._resolve(parent_name)
        child = parent and (
            self._dictionary.resolve(kind_name, self._dictionary.kind(parent)) or self._resolve(kind_name)
        )
        return (child, parent) if child and parent and child != parent else None

    def _link(self, source: str, link: Link, target: str) -> None:
        for edge, end in ((_edge(source, link), target), (_edge(target, inverse(link)), source)):
            if end not in (ends := self._links.get(edge, ())):
                self._links[edge] = (*ends, end)

    def _apply_links(self, overlay: Overlay) -> None:
        for name, link, other in overlay.links:
            if link is Link.IS_A:
                source, target = self._pair(name, other) or (None, None)
            else:
                source, target = self._resolve(name), self._resolve(other)
            if source and target:
                self._link(source, link, target)
                if link is Link.IS_A and source in self._denied:
                    self._denied[source] -= {target}
        for name, other in overlay.not_is_a:
            if pair := self._pair(name, other):
                self._denied[pair[0]] = self._denied.get(pair[0], frozenset()) | {pair[1]}

    def _apply_statements(self, overlay: Overlay) -> None:
        for names in overlay.disjoint:
            group = {concept for name in names if (concept := self._resolve(name))}
            for member in group:
                self._rivals[member] = self._rivals.get(member, frozenset()) | (group - {member})
        for name, other, present in overlay.definitions:
            if (concept := self._resolve(name)) and (part := self._resolve(other)):
                self._definitions[concept] = self._definitions.get(concept, {}) | {part: present}
        for name, trait, holds in overlay.traits:
            if concept := self._resolve(name):
                self._traits[trait] = self._traits.get(trait, {}) | {concept: holds}
