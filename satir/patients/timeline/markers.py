"""Biomarker facts to the same facts with all that follows from them: HER2 IHC 1+ is HER2-low, and so HER2-negative."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache

from msgspec.structs import replace

from satir.language.biomarkers.meaning import Markers, markers_of
from satir.language.phrases import spellings
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, NOW
from satir.patients.record import Assertion, Fact
from satir.resources import table
from satir.terminology import Terminology

_DEFINITIONS = table("pipelines/cues/biomarker_definitions.tsv")
_USUALLY = "it usually goes with the result that the record gives"

_Key = tuple[bool, str | None, tuple[str, ...]]  # Whether it was found, the marker, and the kind.


def with_marker_meanings(facts: Iterable[Fact], terminology: Terminology) -> Iterator[Fact]:
    """Other facts pass unchanged. A marker's has every qualifier that its own imply, and definitions add more facts."""
    markers = markers_of(terminology)
    documents: dict[float, dict[_Key, Fact]] = defaultdict(dict)
    for fact in facts:
        if fact.relation is Relation.BIOMARKER:
            concept, qualifiers = markers.stated(fact.concept, fact.qualifiers)
            fact = replace(fact, concept=concept, qualifiers=markers.implied(concept, qualifiers))
            _keep(documents[fact.recorded], fact)
        yield fact
    for results in documents.values():
        yield from _defined(results, markers)


def _keep(results: dict[_Key, Fact], fact: Fact) -> None:
    key = (fact.assertion is not Assertion.ABSENT, fact.concept, fact.qualifiers)
    if key not in results or (results[key].doubt and not fact.doubt):
        results[key] = fact


def _defined(results: dict[_Key, Fact], markers: Markers) -> Iterator[Fact]:
    for row in _DEFINITIONS:
        keys = [_key(each, markers) for each in spellings(row["when"])]
        if not all(key in results for key in keys):
            continue
        source = max((results[key] for key in keys), key=lambda fact: bool(fact.doubt))
        for column, doubt in (("then", source.doubt), ("assumed", source.doubt or _USUALLY)):
            for found, concept, qualifiers in (_key(each, markers) for each in spellings(row[column])):
                # What is only usual gives way to what the document states.
                if concept is None or (column == "assumed" and (not found, concept, qualifiers) in results):
                    continue
                fact = replace(
                    source,
                    concept=concept,
                    qualifiers=qualifiers,
                    assertion=Assertion.PRESENT if found else Assertion.ABSENT,
                    possible=EVER if found else source.certain or NOW,
                    doubt=doubt,
                )
                _keep(results, fact)
                yield fact


@lru_cache(1 << 10)
def _key(result: str, markers: Markers) -> _Key:
    name, kind = result[1:].split(":")
    concept = markers.concept(name)
    return result[0] == "+", concept, markers.implied(concept or "", [kind])
