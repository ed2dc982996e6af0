"""A chart's coded entries to a reading for the timeline, with every window counted from today."""

from collections.abc import Iterator
from datetime import date

from msgspec.structs import replace

from satir.language import Scanner, measurement
from satir.logic.atoms import Aspect
from satir.patients.chart import Chart
from satir.patients.coded import (
    Allergy,
    Entry,
    FamilyHistory,
    Modality,
    Person,
    Problem,
    Result,
    Status,
    Treatment,
)
from satir.patients.entries.names import Names
from satir.patients.entries.outcome import Outcome
from satir.patients.entries.person import read_person
from satir.patients.entries.problems import read_allergy, read_family_history, read_problem
from satir.patients.entries.results import read_result
from satir.patients.entries.stages import Stages
from satir.patients.entries.treatments import read_treatment
from satir.patients.notes import RuleReader
from satir.patients.omissions import Omissions
from satir.patients.record import Fact, Reading, Source
from satir.terminology import Terminology


class EntryReader:
    """Codes and their names are read here, and sent nowhere."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._scanner = Scanner(terminology)
        self._rules = RuleReader(terminology)

    def read(self, chart: Chart, today: date) -> Reading:
        names = Names(self._terminology, self._scanner, self._rules, today)
        stages, omissions = Stages(chart.entries, names), Omissions(chart.entries_called)
        newest = min((each.date.window(today).far for each in chart.documents if each.date), default=0.0)
        facts: list[Fact] = []
        present: list[str] = []
        past: list[str] = []
        warnings: list[str] = []
        for entry in (each for each in chart.entries if each.status is not Status.VOID):
            outcome = _read(entry, names, stages)
            facts += _placed(outcome, entry, _days_old(entry, today, newest))
            words = chart.text[slice(*entry.span)] if outcome.affirmed is True else outcome.affirmed
            (past if outcome.past else present).append(words or "")
            if any(map(_is_implausible, outcome.facts)):
                warnings.append(f"{entry.origin}: the value is not plausible, so it rules out no trial.")
            if outcome.unread:
                omissions.add(outcome.unread, entry.origin)
        affirmed = "\n".join(filter(None, dict.fromkeys(present + past)))
        return Reading(tuple(facts), affirmed, (*warnings, *omissions.warnings()))


def _read(entry: Entry, names: Names, stages: Stages) -> Outcome:
    match entry:
        case Person():
            return read_person(entry, names)
        case Problem():
            return read_problem(entry, names)
        case Result():
            return read_result(entry, names, stages)
        case Treatment():
            return read_treatment(entry, names)
        case Allergy():
            return read_allergy(entry, names)
        case FamilyHistory():
            return read_family_history(entry, names)
    raise TypeError(f"not a kind of entry: {type(entry).__name__}")


def _days_old(entry: Entry, today: date, newest_note: float) -> float:
    """The age of the latest date in it.

    An onset alone does not say when an entry was made. Such an entry, like one with no date, ties with the newest note,
    so that neither overrules the other.
    """
    if isinstance(entry, Person):
        return 0.0
    written = [day.window(today).far for day in (entry.recorded, entry.end) if day and day.first <= today]
    began = [entry.start.window(today).far] if entry.start and entry.start.first <= today else []
    return min([*(written or [newest_note]), *began])


def _placed(outcome: Outcome, entry: Entry, days_old: float) -> Iterator[Fact]:
    medication = isinstance(entry, Treatment) and entry.modality is Modality.MEDICATION
    for fact in dict.fromkeys(outcome.facts):
        yield replace(
            fact,
            start=entry.span[0],
            end=entry.span[1],
            quote=entry.line,
            origin=entry.origin,
            source=Source.ENTRY,
            recorded=days_old,
            listed=medication or isinstance(entry, Problem),
            doubt=entry.doubt or fact.doubt,
        )


def _is_implausible(fact: Fact) -> bool:
    known = measurement(fact.concept) if fact.amount and fact.amount.aspect is Aspect.VALUE else None
    return bool(known and fact.amount and not known.plausible.overlaps(fact.amount.interval))
