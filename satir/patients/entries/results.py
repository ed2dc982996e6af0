"""A result and its components to facts: measures, findings, tumour markers, variants or a stage."""

from msgspec.structs import replace

from satir.logic.atoms import AGE, Relation
from satir.logic.intervals import Window
from satir.patients.coded import Certainty, Coded, Result
from satir.patients.entries.dates import dated, observed
from satir.patients.entries.markers import marker, variant
from satir.patients.entries.names import Names
from satir.patients.entries.outcome import UNKNOWN_NAME, UNKNOWN_UNIT, Outcome
from satir.patients.entries.specimens import is_of_another_specimen, measure_of
from satir.patients.entries.stages import Stages
from satir.patients.entries.values import measured, number_in
from satir.patients.entries.wording import cued, cues, loinc, plain, reworded, written_value
from satir.patients.record import Assertion, Fact, Subject
from satir.patients.timeline.ageing import Age, aged
from satir.terminology import Kind


def read_result(result: Result, names: Names, stages: Stages) -> Outcome:
    when = observed(result.recorded, names.today)
    if stages.is_stage(result):
        parts = [stages.read(result, when)]
    elif loinc(result.coded)[0] == "variant":
        parts = [Outcome(list(variant(result, names)))]
    else:
        parts = [_part(part, result.specimen, when, names) for part in (result, *result.components)]
    facts = [fact for part in parts for fact in part.facts]
    if result.focus and not _is_own(result.focus):
        return Outcome([replace(fact, subject=Subject.OTHER) for fact in facts])
    if result.certainty is not Certainty.CONFIRMED:
        facts = [replace(fact, doubt=fact.doubt or "the result is preliminary") for fact in facts]
    found = (
        fact for fact in facts if fact.relation is Relation.BIOMARKER and fact.assertion is Assertion.PRESENT
    )
    affirmed = " ".join(" ".join([names.terminology.label(fact.concept), *fact.qualifiers]) for fact in found)
    return Outcome(facts, affirmed, unread=next((part.unread for part in parts if part.unread), ""))


def _is_own(focus: str) -> bool:
    """A tumour is the patient's. A fetus, a donor, a device, or a focus that is not understood, is not."""
    return cued("focus", [focus]) == {"own"}


def _part(part: Result, specimen: Coded, when: Window, names: Names) -> Outcome:
    (role, name), value = loinc(part.coded), written_value(part)
    if not value:
        return Outcome()
    if role == "status":
        return Outcome(list(aged(names.said(reworded(value)), Age(when), names.terminology)))
    if role == "marker":
        return Outcome(marker(f"{name} {cues('result').get(value.lower(), value)}", names))
    concept, doubt = measure_of(part, specimen, names)
    if concept is None:
        facts = _found(part.coded, value, when, names)
        return Outcome(facts, unread="" if facts or role or part.coded.wordings else UNKNOWN_NAME)
    # A person's age when it was observed is not their age today.
    if concept == AGE or is_of_another_specimen(concept, part, specimen, names):
        return Outcome()
    facts = [
        dated(replace(fact, doubt=fact.doubt or doubt), when, names.terminology)
        for fact in measured(concept, part, names)
    ]
    return Outcome(facts, unread=UNKNOWN_UNIT if not facts and number_in(part) else "")


def _found(coded: Coded, value: str, when: Window, names: Names) -> list[Fact]:
    """What a test that is positive or negative says of a gene or a condition."""
    result = cues("result").get(value.lower())
    if result is None:
        return []
    if gene := names.single(coded, Kind.GENE):
        symbol = names.terminology.label(gene)
        return marker(f"{plain(coded.name)} {result}", names) or marker(f"{symbol} {result}", names)
    assertion = Assertion.PRESENT if result == "positive" else Assertion.ABSENT
    facts = (
        replace(fact, assertion=assertion)
        for fact in names.problems(coded)
        if fact.assertion is Assertion.PRESENT and not (fact.amount or fact.doubt)
    )
    return list(aged(facts, Age(when), names.terminology))
