"""An answer's statement to the facts that it adds to a record, aged from its date to the day of the match."""

from collections.abc import Iterable

from msgspec.structs import replace

from satir.logic.atoms import Has, Measure, Relation
from satir.logic.intervals import NOW, Interval, Window
from satir.patients.record import Amount, Assertion, Fact, Record, Source
from satir.patients.timeline.ageing import Age, aged
from satir.screening.statements import EVENTS, Statement
from satir.terminology import Terminology


def facts_of(statement: Statement, chief: bool, record: Record, terminology: Terminology) -> list[Fact]:
    fact, age = replace(_fact(statement), chief=chief), statement.age
    if not age:
        return [fact]
    day = Window(age, age)
    if fact.relation in EVENTS and fact.assertion is Assertion.PRESENT:
        return [replace(fact, certain=day, possible=day, historical=True, recorded=age)]
    return as_of_today([fact], age, record, terminology)


def as_of_today(facts: Iterable[Fact], age: float, record: Record, terminology: Terminology) -> list[Fact]:
    """Facts as they stand today, if they were written `age` days ago into this record."""
    later = [each for each in record.facts if each.recorded < age]
    lists = [each.recorded for each in later if each.listed and each.relation is Relation.TAKING]
    return list(aged(facts, Age(Window(age, age), not later, max(lists, default=None)), terminology))


def from_today(statement: Statement) -> Statement:
    """The statement with its window counted from the day of the match."""
    variable, age = statement.variable, statement.age
    if not age or not isinstance(variable, Has):
        return statement
    window = Window(variable.window.near + age, variable.window.far + age)
    return replace(statement, variable=replace(variable, window=window))


def is_later(fact: Fact, statement: Statement) -> bool:
    """Whether a fact was written after a dated statement, and may speak of a time after it."""
    return bool(statement.age) and max(fact.recorded, fact.possible.near) < statement.age


def _fact(statement: Statement) -> Fact:
    variable, value, origin = statement.variable, statement.value, statement.words
    if isinstance(variable, Measure):
        assert isinstance(value, Interval)
        return Fact(
            variable.concept,
            0,
            0,
            qualifiers=variable.qualifiers,
            amount=Amount(value, variable.aspect),
            origin=origin,
            source=Source.ANSWER,
        )
    window = variable.window
    return Fact(
        variable.concept,
        0,
        0,
        variable.relation,
        Assertion.PRESENT if value else Assertion.ABSENT,
        historical=window.far > 0,
        certain=window if not value or window == NOW else None,
        possible=window,
        qualifiers=variable.qualifiers,
        origin=origin,
        source=Source.ANSWER,
    )
