"""What was read from each document and entry of a chart to one record of the patient today.

Every reader's facts take these same steps. Conflicts between facts are settled last, by `conflicts`, when the record is
used as evidence, so that a user's corrections count.
"""

from collections.abc import Iterator, Sequence
from datetime import date
from itertools import islice

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.logic.intervals import Window
from satir.patients.chart import Chart, Document
from satir.patients.record import Fact, Listing, ListKind, Reading, Record, Source, Subject
from satir.patients.timeline.ageing import Age, aged
from satir.patients.timeline.chief import with_chief
from satir.patients.timeline.corroboration import corroborated
from satir.patients.timeline.derived import derive
from satir.patients.timeline.diseases import with_diseases
from satir.patients.timeline.person import one_person
from satir.patients.timeline.resistance import resistant_forms
from satir.terminology import Terminology

_CODED_LISTS = {
    Relation.DIAGNOSIS: ListKind.PROBLEMS,
    Relation.TAKING: ListKind.MEDICATIONS,
    Relation.TAKEN: ListKind.TREATMENTS,
    Relation.ALLERGIC: ListKind.ALLERGIES,
}

Dated = tuple[Document, Window, Reading]
"""A document, how many days old it is, and what it says."""


def build_record(
    chart: Chart, entries: Reading, documents: Sequence[Dated], today: date, terminology: Terminology
) -> Record:
    """`entries` already count their windows from today."""
    newest_first = sorted(documents, key=lambda each: each[1].far)
    facts = [_placed(fact, document) for document, _, reading in newest_first for fact in reading.facts]
    facts = corroborated([*entries.facts, *facts], terminology)
    facts = list(_aged(facts, len(entries.facts), newest_first, terminology))
    facts = one_person(facts)
    facts = with_chief(facts, terminology)
    facts = with_inferences(facts, terminology)
    readings = [entries, *(reading for _, _, reading in newest_first)]
    return Record(
        chart.id,
        chart.text,
        tuple(sorted(facts, key=lambda fact: fact.start)),
        "\n".join(filter(None, dict.fromkeys(reading.affirmed for reading in readings))),
        tuple(dict.fromkeys([*chart.warnings, *(each for reading in readings for each in reading.warnings)])),
        chart.documents,
        today,
        tuple(_lists(entries, newest_first)),
    )


def with_inferences(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """The stated facts and what follows from them. Earlier inferences are made afresh."""
    stated = with_diseases([fact for fact in facts if fact.source is not Source.DERIVED], terminology)
    return [*stated, *derive(stated, terminology), *resistant_forms(stated, terminology)]


def _aged(
    facts: list[Fact], coded: int, newest_first: Sequence[Dated], terminology: Terminology
) -> Iterator[Fact]:
    """`facts` are those of the coded entries, and then those of each document in turn."""
    remaining = iter(facts)
    yield from islice(remaining, coded)
    newest = newest_first[0][1].far if newest_first else 0.0
    drug_lists: list[Window] = []
    for _, days, reading in newest_first:
        relisted = next((each.near for each in reversed(drug_lists) if each.far < days.near), None)
        placed = islice(remaining, len(reading.facts))
        yield from aged(placed, Age(days, days.near <= newest, relisted), terminology)
        if any(fact.listed and fact.relation is Relation.TAKING for fact in reading.facts):
            drug_lists.append(days)


def _lists(entries: Reading, documents: Sequence[Dated]) -> Iterator[Listing]:
    for document, days, reading in documents:
        yield from (Listing(each.kind, each.start + document.start, days.far) for each in reading.lists)
    # An export holds each of its lists as it stands on the day that it is made.
    coded = {
        _CODED_LISTS.get(fact.relation): fact.start
        for fact in entries.facts
        if fact.subject is Subject.PATIENT
    }
    yield from (Listing(kind, start) for kind, start in coded.items() if kind)


def _placed(fact: Fact, document: Document) -> Fact:
    """Count its offsets from the start of the chart."""
    if not (document.start or document.origin):
        return fact
    start = document.start
    quote = fact.quote and (fact.quote[0] + start, fact.quote[1] + start)
    return replace(fact, start=fact.start + start, end=fact.end + start, quote=quote, origin=document.origin)
