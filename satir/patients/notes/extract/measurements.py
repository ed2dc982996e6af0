"""Laboratory values, vital signs and scores as facts, each in its measure's own unit and dated where it can be."""

import re
from collections.abc import Iterator, Sequence
from math import inf

from msgspec.structs import replace

from satir.language import (
    Form,
    Grade,
    Mention,
    Quantity,
    Time,
    Timing,
    measurement,
    readings,
)
from satir.language.measures import HIV_LOAD
from satir.logic.atoms import AGE, Aspect
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.patients.notes.context.cues import NONE, Piece, Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.extract.results import at_time, normal_amounts, with_amounts
from satir.patients.notes.extract.series import FLAGS, Value, connects, values
from satir.patients.notes.layout.analytes import unit_named
from satir.patients.notes.layout.parts import Limits
from satir.patients.notes.layout.ranges import BOUND, NUMBER, RANGE, UNDETECTED, UNDETECTED_COPIES, limits_in
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact
from satir.terminology import Kind, Terminology

_REACH = 9
_WEIGHT = "SATIR:weight"
_STONES = re.compile(r" ?st(?:ones?)?\b(?: ?(\d\d?)\b)?")
_POUNDS_A_STONE = 14
_CHANGE = re.compile(
    r"(?:[\s(][-−–+]|[↓↑] ?|\b(?:down|up|decreased|increased|dropped|fell)(?: about| by)? ~?)$", re.I
)
_MOST_CHANGE = 45
_REPORTED = re.compile(
    r"\s*(?:\(?(?:HH?|LL?|\*)\)?(?![\w/]))?\s*(?P<unit>[^\s,;()]*/[^\s,;.]+)?\s*(?:\(?(?:HH?|LL?)\)?\s*)?"
    r"(?:[(\[](?i:(?:ref(?:erence)?|normal|nl|nr|n|rr)\.?(?: range)?:?\s*)?"
    rf"(?:ULN[:=]? ?)?(?P<range>{RANGE}|{BOUND}|(?<=ULN ){NUMBER})\s*(?P<own>[^\s,;()\]]+)?[)\];,])?"
)


def name_analytes(pieces: Sequence[Piece], terminology: Terminology) -> None:
    """Read a drug that is followed by a concentration or a result as what was measured: "vit D: 14 ng/mL"."""
    for index, piece in enumerate(pieces):
        if type(drug := piece.lexeme) is Mention and piece.kind is Kind.DRUG:
            after = [
                other
                for other in pieces[index + 1 : index + 4]
                if other.word not in (":", "of", "was", "is", "=")
            ]
            if after and (Sense.NEGATIVE in after[0].back or _is_concentration(after[0])):
                piece.kind, piece.target = None, False
                piece.name(f"{terminology.label(drug.concept)} level", NONE, terminology)


def _is_concentration(piece: Piece) -> bool:
    """In the blood. Syrups and insulins come in mg/mL and U/mL."""
    unit = piece.lexeme.unit if type(piece.lexeme) is Quantity else ""
    return unit.endswith(("/L", "/dL", "/mL")) and unit not in ("mg/mL", "U/mL")


def measurements(passage: Passage) -> Iterator[Fact]:
    """A fact for each value that the passage gives of a named measure."""
    if passage.sentence.section is Section.SPECIMEN:
        return
    for index, piece in passage.targets:
        if type(grade := piece.lexeme) is Grade and grade.aspect is not Aspect.STAGE:
            fact = _undenied(passage.fact(index, grade.concept), passage, index)
            yield _dated(
                replace(fact, amount=Amount(grade.interval, grade.aspect)),
                passage,
                index,
                passage.times[index],
            )
    for index, found in values(passage).items():
        if type(name := passage.pieces[index].lexeme) is Mention and _is_patients(passage, index, name):
            facts = [fact for value in found for fact in valued(passage, index, name.concept, value)]
            yield from facts or _flagged(passage, index, name.concept)
        if not found:
            yield from _undetected(passage, index)


def _undetected(passage: Passage, name: int) -> Iterator[Fact]:
    """Read "HIV RNA not detected" as a value under what assays detect."""
    measure = passage.pieces[name].lexeme
    if type(measure) is Mention and measure.concept == HIV_LOAD:
        after = UNDETECTED.match(passage.sentence.text, measure.end - passage.sentence.start)
        if after or passage.word(name - 1) == "undetectable":
            fact = passage.fact(name, HIV_LOAD)
            if fact.assertion is not Assertion.HYPOTHETICAL:
                fact = replace(fact, assertion=Assertion.PRESENT, amount=Amount(UNDETECTED_COPIES))
                yield _dated(fact, passage, name, passage.times[name])


def supersede(facts: Sequence[Fact], passages: Sequence[Passage]) -> list[Fact]:
    """Where one undated value of a measure is called the latest, make the other undated ones earlier."""
    latest = {
        piece.start
        for passage in passages
        if passage.spelt & words("latest")
        for index, piece in passage.targets
        if _is_called_latest(passage, index)
    }
    undated = {
        fact for fact in facts if fact.amount and fact.amount.aspect is Aspect.VALUE and fact.possible == NOW
    }
    renewed = {
        fact.concept for fact in undated if fact.start in latest and fact.assertion is Assertion.PRESENT
    }
    return [
        _earlier(fact) if fact.concept in renewed and fact.start not in latest and fact in undated else fact
        for fact in facts
    ]


def _is_called_latest(passage: Passage, name: int) -> bool:
    if passage.pieces[name].kind is not Kind.MEASURE and type(passage.pieces[name].lexeme) is not Grade:
        return False
    around = passage.pieces[max(0, name - _REACH) : name + _REACH // 2]
    return any(not words("latest").isdisjoint(piece.words) for piece in around)


def _earlier(fact: Fact) -> Fact:
    return replace(fact, certain=None, possible=EVER, historical=True)


def _is_patients(passage: Passage, index: int, mention: Mention) -> bool:
    elsewhere = passage.word(index - 1) in words("specimen") or (
        passage.word(index + 1) == "in"
        and {passage.word(index + 2), passage.word(index + 3)} & words("specimen")
    )
    return (
        mention.concept != AGE
        and not elsewhere
        and passage.word(index - 1) not in words("unmeasured") - {"by"}
    )


def _undenied(fact: Fact, passage: Passage, name: int, bounded: bool = False) -> Fact:
    """A value that a denial only runs into ("no fever, WBC 12") holds. One that it governs says nothing."""
    if fact.assertion is Assertion.UNCERTAIN and not bounded and _has_result(passage, name):
        return replace(fact, assertion=Assertion.PRESENT)  # The hedge is about what the value means.
    if fact.assertion is not Assertion.ABSENT:
        return fact
    governed = bounded or passage.polarities[name].cue is passage.pieces[name - 1]
    return replace(
        fact, assertion=Assertion.HYPOTHETICAL if governed else Assertion.PRESENT, doubt="", quote=None
    )


def _has_result(passage: Passage, name: int) -> bool:
    cue, piece = passage.polarities[name].cue, passage.pieces[name]
    return piece.kind is Kind.MEASURE and cue is not None and cue is not passage.pieces[name - 1]


def valued(passage: Passage, name: int, concept: str, value: Value) -> Iterator[Fact]:
    """The facts that a value gives of a concept named by the piece `name`."""
    quantity = value.quantity
    if concept == _WEIGHT and _is_change(passage, quantity):
        return
    fact = passage.fact(name, concept, passage.pieces[value.at], value.time)
    if (
        passage.word(name + 1) in ("level", "levels", "test")
        and passage.polarities[name].cue is passage.pieces[name + 1]
    ):
        fact = replace(fact, assertion=Assertion.PRESENT)
    fact = _undenied(fact, passage, name, quantity.form is Form.BOUND)
    fact = _dated(fact, passage, name, value.time or _shared_time(passage, name, value.at))
    if value.earlier and fact.possible == NOW:
        fact = _earlier(fact)
    quantity, limits = _as_reported(concept, quantity, passage)
    yield from with_amounts(fact, passage.word(name), quantity, limits)


def _is_change(passage: Passage, quantity: Quantity) -> bool:
    """Whether a weight is one that was lost or gained: "−3 kg", "down 8 lb"."""
    at = quantity.start - passage.sentence.start
    changed = quantity.interval.high < 0 or _CHANGE.search(passage.sentence.text[max(at - 16, 0) : at])
    return bool(changed) and quantity.interval.high < _MOST_CHANGE


def _as_reported(concept: str, quantity: Quantity, passage: Passage) -> tuple[Quantity, Limits]:
    """Take in what a laboratory prints after a value: a flag, the unit after that, and the normal range."""
    if quantity.unit == "L" and not readings(concept, bare := replace(quantity, unit="")).doubt:
        quantity = bare  # The flag of a low value, and no litre.
    after = quantity.end - passage.sentence.start
    if concept == _WEIGHT and (stones := _STONES.match(passage.sentence.text, after)):
        pounds = quantity.interval.scaled(_POUNDS_A_STONE, float(stones[1] or 0))
        return replace(quantity, interval=pounds, unit="lb"), Limits()
    found = _REPORTED.match(passage.sentence.text[after : after + 80])
    if not found:
        return quantity, Limits()
    own = unit_named(found["own"] or "")
    quantity = replace(quantity, unit=quantity.unit or unit_named(found["unit"] or "") or own)
    # A range in words of its own, as in "(goal <7)" or "(20-30 last year)", is not matched.
    return quantity, limits_in(found["range"]) if found["range"] and own in ("", quantity.unit) and (
        own or not found["own"]
    ) else Limits()


def _shared_time(passage: Passage, name: int, at: int) -> Time | None:
    """The sentence's date, unless it comes after a later value and so is that one's."""
    time = passage.times[name] or _closing_time(passage, at)
    if time and time is not passage.times[name]:
        return time
    if time is None or time.start < passage.pieces[at].start:
        return time
    later = (piece for piece in passage.pieces[at + 1 : at + _REACH] if piece.end <= time.start)
    return _closing_time(passage, at) if any(type(piece.lexeme) is Quantity for piece in later) else time


def _closing_time(passage: Passage, at: int) -> Time | None:
    """A date after a run of results may be of them all, or of the last alone: "Hb 11, Cr 0.9 (1/5/26)"."""
    for index in range(at + 1, min(at + 4 * _REACH, len(passage.pieces))):
        piece = passage.pieces[index]
        if type(time := piece.lexeme) is Time:
            closes = all(not each.word.isalnum() for each in passage.pieces[index + 1 : index + 3])
            dates = time.timing is Timing.AT and time.window != EVER and time.window.far > 0
            return replace(time, window=Window(0.0, time.window.far)) if closes and dates else None
        if type(piece.lexeme) is Quantity:
            if passage.pieces[index - 1].kind is not Kind.MEASURE:
                break
        elif piece.kind is not Kind.MEASURE and piece.word not in (",", "and", "(", "on"):
            break
    return None


def _dated(fact: Fact, passage: Passage, name: int, time: Time | None) -> Fact:
    if time and time.timing is not Timing.FOR and time.window.far > 0:
        return at_time(fact, time.window)
    before = {passage.word(name - 1), passage.word(name - 2)}
    if time is None and (
        before & (words("earlier") - {"from", "last"}) or passage.tenses[name] is Tense.OVER
    ):
        return _earlier(fact)
    recalled = any(Sense.PAST in piece.ahead for piece in passage.pieces[max(0, name - _REACH) : name])
    if (
        time is None
        and passage.tenses[name] is Tense.PAST
        and (recalled or passage.sentence.section is Section.HISTORY)
    ):
        return replace(fact, doubt=fact.doubt or "the value is undated, and in the past history")
    return fact


def _flag(passage: Passage, name: int) -> tuple[str, Piece] | None:
    pieces = passage.pieces
    for steps in (
        range(name - 1, max(-1, name - _REACH), -1),
        range(name + 1, min(len(pieces), name + _REACH)),
    ):
        for index in steps:
            piece = pieces[index]
            if role := next((role for role in FLAGS if piece.word in words(role)), None):
                # In "ALT, elevated CRP" and "ALT normal, CRP pending" the word belongs to the other.
                other = index + (1 if index > name else -1)
                taken = 0 <= other < len(pieces) and pieces[other].target and abs(index - name) > 1
                if not taken:
                    return role, piece
            listed = piece.kind is Kind.MEASURE or piece.word in ("and", ",", "/", "a", "an")
            if role or not (listed or connects(piece)):
                break
    return None


def _flagged(passage: Passage, name: int, concept: str) -> Iterator[Fact]:
    """Read "elevated ALT" and "platelets are normal", as multiples of the limit of normal."""
    flag, known = _flag(passage, name), measurement(concept)
    if flag is None or known is None or passage.polarities[name].assertion is Assertion.ABSENT:
        return
    amounts = list(normal_amounts(concept)) if flag[0] == "normal" else []
    if flag[0] == "high" and known.upper_normal:
        amounts = [Amount(Interval(1, inf, low_open=True), Aspect.TIMES_UPPER)]
    elif flag[0] == "low" and known.lower_normal:
        amounts = [Amount(Interval(0, 1, high_open=True), Aspect.TIMES_LOWER)]
    fact = passage.fact(name, concept, flag[1])
    if flag[1].word in ("increased", "decreased", "rising", "higher", "reduced"):
        fact = replace(fact, doubt=fact.doubt or "it may only have changed")
    fact = _dated(fact, passage, name, passage.times[name])
    yield from (replace(fact, amount=amount) for amount in amounts)
