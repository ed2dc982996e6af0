"""Numbers that a note gives without naming their measure: "165 cm tall", "22 weeks pregnant", "6 cycles of"."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from satir.language import BLOOD_PRESSURE, Form, Mention, Quantity, pressures
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.logic.treatments import LINES
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.context.windows import looks_back
from satir.patients.notes.extract.measurements import valued
from satir.patients.notes.extract.pregnancy import GESTATIONAL_AGE
from satir.patients.notes.extract.series import Value
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact
from satir.patients.timeline.cancer import is_cancer
from satir.terminology import Kind, Terminology, Trait

_BY_UNIT = {"pack-year": "SATIR:pack_years", "°C": "SATIR:temperature", "°F": "SATIR:temperature"}
_BY_NEXT_WORD = {"tall": "SATIR:height", "pregnant": GESTATIONAL_AGE, "gestation": GESTATIONAL_AGE}
_FEVER = ("fever", "fevers", "febrile", "pyrexia", "afebrile", "high fever")
_REACH = 5
_FEWEST_VITALS, _LONGEST_VITALS = 3, 20


def idioms(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    for index, quantity in passage.numbers:
        if not quantity.age:
            if concept := _measure(passage, index, quantity):
                # A fever "up to 39" reached it.
                peak = quantity.words[:2] == ("up", "to")
                reached = replace(quantity, interval=Interval.point(quantity.interval.high), form=Form.VALUE)
                yield from valued(passage, index, concept, Value(index, reached if peak else quantity))
            elif not quantity.unit and quantity.second is None:
                yield from (
                    () if _treats_no_cancer(passage, index, terminology) else _lines(passage, index, quantity)
                )
                yield from _count(passage, index, quantity)


def _measure(passage: Passage, index: int, quantity: Quantity) -> str | None:
    before = passage.pieces[max(0, index - _REACH + 1) : index]
    if any(piece.kind is Kind.MEASURE for piece in before[-3:]) or passage.word(index + 1).startswith(
        "pack year"
    ):
        return None
    if (
        any(piece.word in _FEVER for piece in before)
        and (34 < quantity.interval.high < 44 or 93 < quantity.interval.high < 111)
        and quantity.second is None
        and quantity.unit in ("", "°C", "°F")
    ):
        return _BY_UNIT["°C"]
    if vital := _vital_sign(passage, index, quantity):
        return vital
    if quantity.unit in _BY_UNIT and ("°" in quantity.text or quantity.unit == "pack-year"):
        return _BY_UNIT[quantity.unit]
    after = index + 1 + (passage.word(index + 1) in ("of", "'"))
    unnamed = quantity.unit and passage.word(after) and passage.pieces[after].kind is not Kind.MEASURE
    return _BY_NEXT_WORD.get(passage.word(after)) if unnamed and passage.word(index - 1) != "+" else None


def _vital_sign(passage: Passage, index: int, quantity: Quantity) -> str | None:
    """What a number is in a run of vital signs with no names: "126/78, 84, 94% RA, 61 kg"."""
    if quantity.form is not Form.VALUE:
        return None
    if quantity.unit == "%":
        breathed = passage.word(index + 1 + (passage.word(index + 1) == "on"))
        return "SATIR:oxygen_saturation" if breathed in ("ra", "room air") else None
    if not (quantity.second or quantity.unit in ("kg", "lb")) or len(passage.pieces) > _LONGEST_VITALS:
        return None
    numbers = [piece.lexeme for piece in passage.pieces if type(piece.lexeme) is Quantity]
    worded = [piece for piece in passage.pieces if piece.word[:1].isalpha() and len(piece.word) > 2]
    if len(numbers) < _FEWEST_VITALS or len(worded) > 1 or not any(map(pressures, numbers)):
        return None
    return BLOOD_PRESSURE if quantity.second else "SATIR:weight"


def _noun(passage: Passage, index: int, role: str) -> int | None:
    """Where the thing that a number counts is named: "3 prior cycles", "second-line"."""
    for other in range(index + 1, min(index + 4, len(passage.pieces))):
        piece = passage.pieces[other]
        if not words(role).isdisjoint(piece.word.split()):
            return other
        if piece.separates or Sense.LINK in piece.ahead or type(piece.lexeme) is Quantity:
            break
    return None


def _treats_no_cancer(passage: Passage, index: int, terminology: Terminology) -> bool:
    """Whether the only diseases named just before a number are of another kind: "hypertension needed three lines"."""
    named = [
        piece.lexeme.concept
        for piece in passage.pieces[max(0, index - _REACH) : index]
        if piece.kind is Kind.CONDITION and type(piece.lexeme) is Mention
    ]
    specific = [concept for concept in named if not terminology.has_trait(concept, Trait.GENERIC)]
    return bool(specific) and not any(is_cancer(concept, terminology) for concept in named)


def _lines(passage: Passage, index: int, quantity: Quantity) -> Iterator[Fact]:
    noun = _noun(passage, index, "lines")
    if (
        noun is None
        or passage.pieces[noun].kind is Kind.PROCEDURE
        or passage.polarities[index].assertion is Assertion.ABSENT
    ):
        return
    following = passage.pieces[noun : noun + _REACH]
    treated = next((other for other, piece in enumerate(following, noun) if piece.kind in TREATMENTS), None)
    if treated is None and not any(
        word in piece.word for piece in following for word in ("therap", "treatment", "regimen", "prior")
    ):
        return
    count = quantity.interval
    if quantity.ordinal:
        # Who is yet to start a line has had those before it. Who has had one may have had more.
        planned = any(
            Sense.PLANNED in piece.ahead | piece.back
            for piece in passage.pieces[max(0, index - _REACH) : noun + _REACH]
        )
        count = (
            Interval.point(count.low - 1)
            if planned
            else Interval(count.low - _may_be_current(passage, treated), inf)
        )
    went_on = any(piece.word in ("then", "followed by") for piece in passage.pieces[noun : noun + 4 * _REACH])
    if went_on or looks_back(piece.lexeme for piece in passage.pieces):
        count = Interval(count.low)
    fact = passage.fact(index, LINES, passage.pieces[noun])
    if count != Interval(0, inf):
        yield replace(fact, amount=Amount(count, value=None if quantity.ordinal else count.low))


def _may_be_current(passage: Passage, treatment: int | None) -> bool:
    return treatment is None or passage.tenses[treatment] not in (Tense.PAST, Tense.RECOUNTED, Tense.ENDED)


def _count(passage: Passage, index: int, quantity: Quantity) -> Iterator[Fact]:
    noun = _noun(passage, index, "recurrence")
    if noun is None or quantity.ordinal or quantity.form is Form.VAGUE:
        return
    after = (
        range(noun, min(noun + 4, len(passage.pieces)))
        if "of" in (passage.word(noun) + " " + passage.word(noun + 1)).split()
        else ()
    )
    named = next(
        (
            other
            for other in (*after, *range(index - 1, max(-1, index - 4), -1))
            if _countable(passage.pieces[other])
        ),
        None,
    )
    if named is None or type(mention := passage.pieces[named].lexeme) is not Mention:
        return
    fact = passage.fact(named, mention.concept, passage.pieces[index], passage.pieces[noun])
    if fact.assertion is Assertion.PRESENT and passage.tenses[named] not in (Tense.PLANNED, Tense.DECLINED):
        # There may have been others that the sentence does not speak of.
        yield replace(
            fact, amount=Amount(Interval(quantity.interval.low, inf), Aspect.COUNT, quantity.interval.low)
        )


def _countable(piece: Piece) -> bool:
    return piece.target and piece.kind in (Kind.CONDITION, Kind.FINDING, *TREATMENTS)
