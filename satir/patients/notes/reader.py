"""The default note reader: a grammar and cue tables, with nothing sent anywhere."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from satir.language import Calendar, Linker, Scanner, measurement
from satir.logic.atoms import FEMALE, Aspect
from satir.patients.doubts import PRESENT_ILLNESS
from satir.patients.notes.context.cues import NONE, Piece, Sense, pieces_of
from satir.patients.notes.context.days import date_days
from satir.patients.notes.context.passages import passages
from satir.patients.notes.context.years import date_years
from satir.patients.notes.extract.affirmed import affirmed
from satir.patients.notes.extract.cancer import Oncology
from satir.patients.notes.extract.demographics import demographics
from satir.patients.notes.extract.diseases import disease_details
from satir.patients.notes.extract.grades import grades
from satir.patients.notes.extract.habits import habits
from satir.patients.notes.extract.idioms import idioms
from satir.patients.notes.extract.implied_denials import implied_denials
from satir.patients.notes.extract.lists import lists
from satir.patients.notes.extract.measurements import measurements, name_analytes, supersede
from satir.patients.notes.extract.normal_panels import normal_panels
from satir.patients.notes.extract.past_history import with_cancers_dated
from satir.patients.notes.extract.pregnancy import gestational_ages, settle_pregnancy
from satir.patients.notes.extract.quitting import quitting
from satir.patients.notes.extract.results import result_facts
from satir.patients.notes.extract.serology import with_serology
from satir.patients.notes.extract.statements import statements
from satir.patients.notes.extract.topic import mark_chief
from satir.patients.notes.extract.unit_systems import settle_units
from satir.patients.notes.layout.document import read_layout, running_text
from satir.patients.notes.layout.parts import Sentence
from satir.patients.notes.layout.sections import DRUG_LISTS
from satir.patients.notes.names.clipped import ClippedNames
from satir.patients.notes.names.misspellings import name_misspelt
from satir.patients.notes.names.predicates import name_predicates
from satir.patients.notes.names.routes import name_routes
from satir.patients.notes.names.sites import name_by_site
from satir.patients.notes.treatments.blanket_denials import blanket_denials
from satir.patients.notes.treatments.facts import with_courses
from satir.patients.record import Assertion, Fact, Reading
from satir.terminology import Kind, Terminology, Trait


class RuleReader:
    """Reads a note in time linear in its length. Whatever is not certain carries a doubt."""

    def __init__(self, terminology: Terminology, linker: Linker | None = None) -> None:
        self._terminology = terminology
        self._scanner = Scanner(terminology, linker)
        self._oncology = Oncology(terminology)

    def read(self, text: str, calendar: Calendar) -> Reading:
        terminology = self._terminology
        layout = read_layout(text, calendar)
        scanned = self._scan(layout.sentences, calendar)
        age, sex = demographics(scanned)
        pronoun = frozenset({Sense.WOMAN if sex.concept == FEMALE else Sense.MAN}) if sex else NONE
        read = list(passages(scanned, pronoun, age.amount.interval if age and age.amount else None))
        facts = [fact for fact in (age, sex) if fact]
        facts += [fact for result in layout.results for fact in result_facts(result)]
        for passage in read:
            facts += statements(passage, terminology)
            facts += measurements(passage)
            facts += grades(passage, terminology)
            facts += habits(passage)
            facts += idioms(passage, terminology)
            facts += implied_denials(passage, terminology)
            facts += gestational_ages(passage)
        facts = settle_units(facts) + list(normal_panels(read, facts))
        facts += quitting(read, terminology)
        facts = with_serology(facts, read, terminology)
        facts = list(settle_pregnancy(supersede(facts, read), text, terminology))
        if any(Sense.COMPLAINT in piece.ahead for passage in read for piece in passage.pieces):
            facts = [_spare_present_illness(fact, terminology) for fact in facts]
        warnings = tuple(_warnings(facts, text))
        facts = mark_chief(facts, read, terminology)
        facts = with_cancers_dated(read, facts, terminology)
        facts = self._oncology.with_nodes_apart(read, facts)
        facts += disease_details(read, facts, terminology)
        facts = with_courses(facts, read, text, calendar, terminology)
        facts += blanket_denials(text, read, facts, terminology)
        facts += self._oncology.read(read, facts)
        facts.sort(key=lambda fact: fact.start)
        return Reading(tuple(facts), affirmed(read), warnings, lists(read))

    def _scan(self, found: list[Sentence], calendar: Calendar) -> list[tuple[Sentence, list[Piece]]]:
        # One scan of the whole note, since an acronym's sense may show only in another sentence.
        lexemes = self._scanner.scan(running_text(found), calendar=calendar)
        starts = [lexeme.start for lexeme in lexemes]
        terminology = self._terminology
        own = (lexemes[bisect_left(starts, each.start) : bisect_left(starts, each.end)] for each in found)
        cut = [pieces_of(each, terminology) for each in own]
        for rename in (name_predicates, name_by_site, name_misspelt, name_analytes):
            for pieces in cut:
                rename(pieces, terminology)
        scanned, clipped = list(zip(found, cut, strict=True)), ClippedNames(terminology)
        for sentence, pieces in scanned:
            clipped.name(pieces)
            name_routes(pieces, sentence.item and sentence.section in DRUG_LISTS)
            date_years(pieces, calendar.today)
            date_days(pieces, calendar)
        return scanned


def _spare_present_illness(fact: Fact, terminology: Terminology) -> Fact:
    """Who has "no history of heart disease" and comes in with chest pain may turn out to have some."""
    if fact.assertion is not Assertion.ABSENT or terminology.kind(fact.concept) is not Kind.CONDITION:
        return fact
    broad = terminology.has_trait(fact.concept, Trait.GENERIC)
    return replace(fact, doubt=fact.doubt or PRESENT_ILLNESS) if broad else fact


def _warnings(facts: Iterable[Fact], text: str) -> Iterator[str]:
    for fact in facts:
        known = measurement(fact.concept) if fact.amount and fact.amount.aspect is Aspect.VALUE else None
        if known and fact.amount and not known.plausible.overlaps(fact.amount.interval):
            start, end = fact.quote or (fact.start, fact.end)
            written = " ".join(text[start:end].split())
            yield f'"{written}" is not a plausible {known.label}, so it rules out no trial.'
