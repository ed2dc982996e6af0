"""Opens a terminology file with its overlays, and answers all questions about concepts.

A `Terminology` never changes. An index may be older than its terminology, so an unknown id is no error:
it is a finding, labelled with its id, and linked to nothing.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from satir.caches import kept
from satir.errors import SatirError
from satir.resources import resource
from satir.terminology.base import FINDINGS, Base, code_key, inverse, steps
from satir.terminology.changes import Changes, curated_digest, load_changes, save_changes
from satir.terminology.concepts import UNLISTED, Kind, Link, Match
from satir.terminology.dictionary import Dictionary
from satir.terminology.graph import Graph
from satir.terminology.overlay import Overlay, curated

BUNDLED = "snomed/built/open.terminology"
IMPORTED = "snomed.terminology"  # Where an import goes by default.


class Terminology:
    def __init__(self, base: Base, changes: Changes | None = None) -> None:
        changes = changes or Changes(base.digest)
        self.name = base.name
        self.path = base.path
        self.digest = base.digest  # Of the file alone.
        self.fingerprint = changes.digest[
            :16
        ]  # Changes with the file, the curated tables and any other overlay.
        self._base = base
        self._dictionary = Dictionary(base, changes.aliases)
        self._graph = Graph(base, self._dictionary, changes.statements)
        self._broader = lru_cache(1 << 14)(self._walk_broader)
        # A match asks these some hundred thousand times, so no Python call stands before the cache.
        self.ancestors = self._graph.ancestors
        """All that the concept truly is a kind of, itself included."""
        self.has_trait = lru_cache(1 << 14)(self._graph.has_trait)
        self.parents = lru_cache(1 << 12)(self._graph.parents)
        self.effects = lru_cache(1 << 12)(self._effects)
        self.kind = kept(1 << 14)(self._kind)
        self.label = kept(1 << 14)(self._label)
        self.named = lru_cache(1 << 10)(self._named)
        """The id of a well-known concept. A name in the curated tables works with any terminology."""
        self.lookup = lru_cache(1 << 13)(self._dictionary.lookup)
        """The concepts that a whole phrase stands for, in this or an equivalent word order; best first."""
        self.definition = lru_cache(1 << 12)(self._graph.definition)
        """What is present or absent in anyone who has the concept. A gene stands for its biomarker."""

    def with_overlay(self, overlay: Overlay) -> "Terminology":
        """This terminology with more changes, which win over the earlier ones."""
        digest = hashlib.sha256(f"{self.fingerprint}{overlay!r}".encode()).hexdigest()
        return Terminology(self._base, self._changes_with(overlay, digest))

    def _changes_with(self, overlay: Overlay, digest: str) -> Changes:
        dictionary = self._dictionary.with_overlay(overlay)
        return Changes(digest, dictionary.aliases, self._graph.with_overlay(dictionary, overlay).statements)

    @property
    def bundled(self) -> bool:
        return self.path == resource(BUNDLED).resolve()

    @property
    def sources(self) -> list[dict[str, str]]:
        """The name, version, licence and credit of each source of the file."""
        return self._base.sources

    @property
    def unresolved(self) -> tuple[str, ...]:
        """Names in the overlays that no concept has. What was said of them is skipped."""
        return tuple(dict.fromkeys(self._graph.statements.unresolved))

    def __contains__(self, concept: str) -> bool:
        return concept in self._dictionary.added or concept in self._base

    def __iter__(self) -> Iterator[str]:
        yield from self._dictionary.added
        yield from self._base

    def _label(self, concept: str) -> str:
        if label := self._dictionary.labels.get(concept):
            return label
        if concept in self._dictionary.added:
            return self._dictionary.added[concept][0]
        if concept.startswith(UNLISTED):
            return concept.removeprefix(UNLISTED).partition("|")[0]
        return self._base.label(concept) if concept in self._base else concept

    def _kind(self, concept: str) -> Kind:
        if concept.startswith(UNLISTED):
            return Kind.MEASURE
        return self._dictionary.kind(concept) if concept in self else Kind.FINDING

    def resolve(self, name: str, kind: Kind | None = None) -> str | None:
        """The concept that a table means by an id or a name, if there is one of that kind."""
        return self._dictionary.resolve(name, kind)

    def _named(self, name: str, kind: Kind | None = None) -> str:
        concept = self.resolve(name, kind)
        if concept is None:
            raise SatirError(f"The terminology {self.name} has no concept named {name!r}.")
        return concept

    def find(self, text: str) -> list[Match]:
        """Every term in the text, overlaps included, by first token and then by length."""
        return self._dictionary.find(text)

    def terms(self) -> Iterator[tuple[str, str]]:
        """Every (term, concept) that `lookup` knows."""
        return self._dictionary.terms()

    def by_code(self, system: str, code: str) -> str | None:
        """The concept for a code of SNOMEDCT, MeSH, ICD10CM, OMIM, MONDO, HP and so on."""
        concept = self._base.by_code(code_key(system, code.rpartition(":")[2]))
        return concept and self.canonical(concept)

    def canonical(self, concept: str) -> str:
        """The concept that an overlay has merged this one into, or else itself."""
        return self._dictionary.merged.get(concept, concept)

    def children(self, concept: str) -> tuple[str, ...]:
        return self._graph.children(concept)

    def broader(self, concept: str) -> dict[str, int]:
        """Steps to each concept above, by is-a or broader-than; 0 to itself. For relevance, never proof."""
        return dict(self._broader(concept))

    def causes(self, concept: str) -> tuple[str, ...]:
        """What the concept is caused by or follows: an infection's organism, a state's procedure."""
        return tuple(dict.fromkeys(self._graph.linked(concept, Link.CAUSED_BY, Link.FOLLOWS)))

    def _effects(self, concept: str) -> tuple[str, ...]:
        """The reverse of `causes`: an organism's infections, the state after a procedure.

        In SNOMED CT each kind of an effect is one too, so those that head the most others come first.
        """
        found = dict.fromkeys(self._graph.linked(concept, inverse(Link.CAUSED_BY), inverse(Link.FOLLOWS)))
        above = {effect: found.keys() & self._graph.linked(effect, Link.IS_A) for effect in found}
        kinds = Counter(parent for parents in above.values() for parent in parents)
        return tuple(sorted(found, key=lambda effect: (bool(above[effect]), -kinds[effect])))

    def disjoint(self, first: str, second: str) -> bool:
        """Whether having one rules out having the other."""
        return not (
            self._graph.rivals(first).isdisjoint(self.ancestors(second))
            or self._graph.rivals(second).isdisjoint(self.ancestors(first))
        )

    def excluded_by(self, concept: str) -> frozenset[str]:
        """The widest concepts that nobody with this one has."""
        return self._graph.rivals(concept)

    def diseases_with(self, finding: str) -> dict[str, float]:
        """The diseases annotated with just this finding, each with the share of its patients who have it."""
        merged = self._dictionary.merged
        return {
            merged.get(found, found): share
            for source in (*self._dictionary.twins.get(finding, ()), finding)
            for found, share in self._base.weighted(source, inverse(FINDINGS)).items()
        }

    def _walk_broader(self, concept: str) -> dict[str, int]:
        return steps(concept, lambda found: self._graph.linked(found, Link.IS_A, Link.BROADER))


def open_terminology(path: Path | None = None) -> Terminology:
    """Open a terminology file, by default the bundled one, with the curated tables applied."""
    path = (path or resource(BUNDLED)).resolve()
    return _open(path, path.stat().st_mtime_ns if path.exists() else 0)


@cache
def _open(path: Path, _modified: int) -> Terminology:
    base = Base(path)
    digest = curated_digest(base)
    changes = load_changes(digest)
    if changes is None:
        changes = Terminology(base)._changes_with(curated(), digest)
        save_changes(changes)
    return Terminology(base, changes)
