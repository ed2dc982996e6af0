"""The clinical part of a release as it stands today: concepts, English terms, links and retired codes.

Only inferred relationships count. The tables `rf2_tags.tsv` and `rf2_links.tsv` say what is kept, and as what.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from sys import intern

from satir.errors import SatirError
from satir.resources import table
from satir.terminology.base import steps
from satir.terminology.concepts import Kind, Link
from satir.terminology.overlay import CURATED
from satir.terminology.rf2.files import Files, Table

PREFIX = "SCT:"
_FULL_NAME = "900000000000003001"
_SYNONYM = "900000000000013009"
_PREFERRED = "900000000000548007"
_US_ENGLISH = "900000000000509007"
_INFERRED = "900000000000011006"
_IS_A = "116680003"
_SAME_AS, _REPLACED_BY = "900000000000527005", "900000000000526001"
_TAGGED = re.compile(r"(.+) \(([^()]+)\)")
# An extension a little ahead of or behind its International edition has a few parents that are gone.
_ORPHANS_TOLERATED = 0.05


@dataclass(slots=True)
class Concept:
    label: str
    kind: Kind
    matched: str  # Which of its terms are matched in text: "all", "phrases" or "none".
    preferred: list[str]  # In any dialect, with the fully specified name.
    synonyms: list[str] = field(default_factory=list)


@dataclass
class Release:
    date: str
    concepts: dict[str, Concept]
    links: dict[Link, dict[str, list[str]]]
    replacements: dict[str, str]  # From a retired concept to the current one.
    orphans: int  # Is-a relationships to concepts that are missing or retired.


def read_release(files: Files, name: str) -> Release:
    active = set(files.current(Table.CONCEPTS, (), lambda _: True))
    edges, orphans = _relationships(files, active, name)
    concepts = _concepts(files, active)
    if not concepts:
        raise SatirError(f"{name}: the release has no active clinical concept with an English name.")
    replacements = _replacements(files, active)
    return Release(files.newest, concepts, _links(edges, concepts), replacements, orphans)


def _concepts(files: Files, active: set[str]) -> dict[str, Concept]:
    preferences = files.current(
        Table.LANGUAGE,
        ("referencedComponentId", "refsetId", "acceptabilityId"),
        lambda row: (row[0], row[1] == _US_ENGLISH) if row[2] == _PREFERRED else None,
    )
    preferred = {description for description, _ in preferences.values()}
    american = {description for description, in_us in preferences.values() if in_us}
    del preferences
    descriptions = files.current(
        Table.DESCRIPTIONS,
        ("conceptId", "languageCode", "typeId", "term"),
        lambda row: (
            (intern(PREFIX + row[0]), intern(row[2]), " ".join(row[3].split()))
            if row[0] in active and row[1][:2] == "en" and row[3].strip()
            else None
        ),
    )
    tags = {tag: row for row in table(f"{CURATED}/rf2_tags.tsv") for tag in row["tags"].split("|")}
    # A later name replaces an earlier one as the label, so the least wanted come first.
    order = sorted(descriptions, key=lambda each: (each in american, each in preferred, each))
    concepts: dict[str, Concept] = {}
    for concept, role, term in map(descriptions.__getitem__, order):
        if role == _FULL_NAME and (tagged := _TAGGED.fullmatch(term)) and (row := tags.get(tagged[2])):
            concepts[concept] = Concept(tagged[1], Kind(row["kind"]), row["terms"], [tagged[1]])
    for description in order:
        concept, role, term = descriptions[description]
        if role == _SYNONYM and (found := concepts.get(concept)):
            if description in preferred:
                found.label = term
            if term not in found.preferred:
                (found.preferred if description in preferred else found.synonyms).append(term)
    return concepts


def _relationships(files: Files, active: set[str], name: str) -> tuple[list[tuple[str, str, str]], int]:
    types = {row["type"] for row in table(f"{CURATED}/rf2_links.tsv")}
    edges = files.current(
        Table.RELATIONSHIPS,
        ("sourceId", "typeId", "destinationId", "characteristicTypeId"),
        lambda row: (
            (intern(PREFIX + row[0]), intern(row[1]), intern(PREFIX + row[2]))
            if row[1] in types and row[3] == _INFERRED and row[0] in active
            else None
        ),
    )
    parents = [target.removeprefix(PREFIX) in active for _, kind, target in edges.values() if kind == _IS_A]
    if not parents:
        raise SatirError(f"{name}: the release has no active, inferred is-a relationship.")
    if (orphans := parents.count(False)) > _ORPHANS_TOLERATED * len(parents):
        raise SatirError(
            f"{name}: {orphans:,} of {len(parents):,} is-a relationships lead to concepts that are not in the "
            "release. If it is an extension, name the International edition that it builds on as well."
        )
    return list(edges.values()), orphans


def _links(
    edges: list[tuple[str, str, str]], concepts: Mapping[str, Concept]
) -> dict[Link, dict[str, list[str]]]:
    rules: dict[tuple[str, Kind, Kind], Link] = {}
    for row in table(f"{CURATED}/rf2_links.tsv"):
        for first in _kinds(row["source"]):
            for second in _kinds(row["target"]):
                rules.setdefault((row["type"], first, second), Link(row["link"]))
    links: dict[Link, dict[str, list[str]]] = {link: defaultdict(list) for link in Link}
    for source, relation, target in edges:
        below, above = concepts.get(source), concepts.get(target)
        if below and above and (link := rules.get((relation, below.kind, above.kind))):
            links[link][source].append(target)
    return links


def _kinds(cell: str) -> Iterator[Kind]:
    return map(Kind, cell.split("|")) if cell else iter(Kind)


def _replacements(files: Files, active: set[str]) -> dict[str, str]:
    """A code may have been replaced several times over. One that leads to several concepts stands for none."""
    associations = files.current(
        Table.ASSOCIATIONS,
        ("refsetId", "referencedComponentId", "targetComponentId"),
        lambda row: row[1:] if row[0] in (_SAME_AS, _REPLACED_BY) and row[1] not in active else None,
    )
    successors: dict[str, list[str]] = defaultdict(list)
    for retired, successor in associations.values():
        successors[retired].append(successor)
    replacements = {}
    for retired in successors:
        current = active.intersection(steps(retired, lambda code: successors.get(code, ())))
        if len(current) == 1:
            replacements[PREFIX + retired] = PREFIX + current.pop()
    return replacements
