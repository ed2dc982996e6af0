"""Numbers in a note: laboratory values, vital signs and scores, with or without units, one or in a series."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from satir.language import (
    BLOOD_PRESSURE,
    Form,
    Grade,
    Mention,
    Quantity,
    Time,
    Timing,
    measurement,
    pressures,
    readings,
)
from satir.logic.atoms import AGE, Aspect
from satir.logic.intervals import EVER, NOW, Interval
from satir.patients.notes.cues import NONE, Piece, Sense
from satir.patients.notes.passages import Passage
from satir.patients.notes.sections import Section
from satir.patients.notes.tenses import Tense
from satir.patients.notes.windows import PRESENT_ILLNESS
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact
from satir.terminology import Kind, Terminology

_FLAGS = ("high", "low", "normal")
_LEADS_TO_ANOTHER = frozenset({"and", "to", "→", ">", "then", "but", "from", "vs", "/"})
_REACH = 9


@dataclass(frozen=True, slots=True)
class Value:
    """A quantity, the piece it is at, and what dates it."""

    at: int
    quantity: Quantity
    time: Time | None = None
    earlier: bool = False


def name_analytes(pieces: Sequence[Piece], terminology: Terminology) -> None:
    """Read a drug that is followed by a concentration or a result as what was measured: "vit D: 14 ng/mL"."""
    for index, piece in enumerate(pieces):
        if piece.kind is Kind.DRUG and isinstance(piece.lexeme, Mention):
            after = next(
                (
                    other
                    for other in pieces[index + 1 : index + 4]
                    if other.word not in (":", "of", "was", "is", "=")
                ),
                None,
            )
            value = after.lexeme if after else None
            concentration = (
                isinstance(value, Quantity)
                and value.unit.endswith(("/L", "/dL", "/mL"))
                and not value.unit.startswith(("mg/mL", "U/mL"))
            )
            if concentration or (after and Sense.NEGATIVE in after.back):
                piece.kind, piece.target = None, False
                piece.name(f"{terminology.label(piece.lexeme.concept)} level", NONE, terminology)


def measurements(passage: Passage) -> Iterator[Fact]:
    """A fact for each value that the passage gives of a named measure."""
    if passage.sentence.section is Section.SPECIMEN:
        return
    named = sum(piece.kind is Kind.MEASURE for piece in passage.pieces)
    paired = _respectively(passage) if named > 1 else {}
    for index, piece in enumerate(passage.pieces):
        lexeme = piece.lexeme
        if isinstance(lexeme, Grade) and lexeme.aspect is not Aspect.STAGE:
            fact = replace(passage.fact(index, lexeme.concept), amount=Amount(lexeme.interval, lexeme.aspect))
            if fact.assertion is Assertion.ABSENT:
                direct = passage.polarities[index].cue is passage.pieces[index - 1]
                fact = replace(
                    fact, assertion=Assertion.HYPOTHETICAL if direct else Assertion.PRESENT, quote=None
                )
            yield _dated(fact, passage, index, passage.times[index])
        elif (
            isinstance(lexeme, Mention)
            and lexeme.kind is Kind.MEASURE
            and _is_patients(passage, index, lexeme)
        ):
            values = (
                [paired[index]]
                if index in paired
                else list(_series(passage, index)) or _value_before(passage, index)
            )
            facts = [fact for value in values for fact in valued(passage, index, lexeme.concept, value)]
            yield from facts or _flagged(passage, index, lexeme.concept)


def _is_patients(passage: Passage, index: int, mention: Mention) -> bool:
    elsewhere = passage.word(index - 1) in words("specimen") or (
        passage.word(index + 1) == "in"
        and {passage.word(index + 2), passage.word(index + 3)} & words("specimen")
    )
    return mention.concept != AGE and not elsewhere and passage.word(index - 1) not in words("unmeasured")


def _connects(piece: Piece) -> bool:
    word = piece.word
    flag = any(word in words(role) for role in _FLAGS)
    return (
        flag
        or word in words("connector")
        or word in words("change")
        or bool(piece.ahead & {Sense.COPULA, Sense.OF})
        or word in ("on exam", "found to be")
    )


def _series(passage: Passage, name: int) -> Iterator[Value]:
    """The values after a name: "was 7.1 last year and is 12.4 today", "1.9, up from 1.2"."""
    found: list[Value] = []
    time: Time | None = None
    earlier, changed, led, last = False, False, True, name
    for index in range(name + 1, min(name + 4 * _REACH, len(passage.pieces))):
        piece = passage.pieces[index]
        word = piece.word
        changed |= word in words("change")
        reference = word == "normal" and passage.word(index - 1) in ("(", "the") and bool(found)
        if index - last > _REACH or word in words("unmeasured") or reference:
            break
        if isinstance(quantity := piece.lexeme, Quantity):
            if not led or not _is_value(passage, index, quantity, found):
                break
            if changed and quantity.form is Form.RANGE and quantity.words[0] == "from":
                start, quantity = _ends(quantity)
                found.append(Value(index, start, earlier=True))
            found.append(Value(index, quantity, time, earlier))
            time, earlier, led, last = None, False, False, index
        elif isinstance(piece.lexeme, Time):
            if found and found[-1].time is None and not led:
                found[-1] = replace(found[-1], time=piece.lexeme)
            else:
                time = piece.lexeme
        elif word in words("earlier") or word in _LEADS_TO_ANOTHER or word == "now":
            if not found and word in ("and", "/", "but"):
                break
            earlier, led = earlier or word in words("earlier") or (word == "was" and bool(found)), True
        elif not _carries_on(passage, name, index, bool(found)):
            break
        else:
            led |= bool(found) and found[-1].time is not None
    current = [value for value in found if not value.earlier and value.time is None]
    for value in found:
        # In an undated series the last value is the latest.
        yield replace(value, earlier=True) if value in current[:-1] else value


def _carries_on(passage: Passage, name: int, index: int, valued: bool) -> bool:
    word = passage.word(index)
    if word == "," and not valued:
        return passage.word(index + 1) in words("connector")
    return _connects(passage.pieces[index]) or (word == ")" and passage.word(name - 1) == "(" and not valued)


def _ends(change: Quantity) -> tuple[Quantity, Quantity]:
    """The two values of "from 45 to 410", in the order written."""
    low, high = (
        replace(change, interval=Interval.point(end), form=Form.VALUE)
        for end in (change.interval.low, change.interval.high)
    )
    first = change.words[1].replace(",", "")
    return (
        (high, low)
        if first.replace(".", "", 1).isdecimal() and float(first) == change.interval.high
        else (low, high)
    )


def _is_value(passage: Passage, index: int, quantity: Quantity, found: list[Value]) -> bool:
    if quantity.age or quantity.ordinal or passage.word(index + 1) in words("counted") - {"units"}:
        return False
    if not found:
        return True
    after = passage.pieces[index + 1] if index + 1 < len(passage.pieces) else None
    free = after is None or not after.word.isalpha() or bool(after.ahead) or isinstance(after.lexeme, Time)
    return (
        free
        and not (after and after.target)
        and (not found[0].quantity.unit or quantity.unit in ("", found[0].quantity.unit))
    )


def _value_before(passage: Passage, name: int) -> list[Value]:
    """ "32 weeks of gestation", "40% blasts"."""
    index = name - 1 - (passage.word(name - 1) in ("of", "-", "'"))
    quantity = passage.pieces[index].lexeme if index >= 0 else None
    if not isinstance(quantity, Quantity) or not quantity.unit or quantity.age:
        return []
    claimed = any(piece.kind is Kind.MEASURE for piece in passage.pieces[max(0, index - 3) : index])
    return (
        [] if claimed or passage.word(index - 1) in {"+", *words("unmeasured")} else [Value(index, quantity)]
    )


def _respectively(passage: Passage) -> dict[int, Value]:
    """Pair off "AST and ALT were 40 and 56", and "AST/ALT 40/56"."""
    paired: dict[int, Value] = {}
    names: list[int] = []
    values: list[Value] = []
    for index, piece in enumerate([*passage.pieces, Piece(0, 0, ".", (".",), None)]):
        if isinstance(quantity := piece.lexeme, Quantity) and len(names) > 1:
            values.append(Value(index, replace(quantity, second=None)))
            values += (
                [Value(index, replace(quantity, interval=quantity.second, second=None))]
                if quantity.second
                else []
            )
        elif (
            piece.kind is Kind.MEASURE
            and not values
            and passage.word(index - 1) in ("and", ",", "/")
            and names
        ):
            names.append(index)
        elif not (piece.word in ("and", ",", "/") or (not values and _connects(piece))):
            if len(names) == len(values) > 1:
                unit = values[-1].quantity.unit
                units = (
                    replace(each, quantity=replace(each.quantity, unit=each.quantity.unit or unit))
                    for each in values
                )
                paired.update(zip(names, units, strict=True))
            names, values = [index] if piece.kind is Kind.MEASURE else [], []
    return paired


def valued(passage: Passage, name: int, concept: str, value: Value) -> Iterator[Fact]:
    """The facts that a value gives of a concept named by the piece `name`."""
    at, quantity = value.at, value.quantity
    fact = passage.fact(name, concept, passage.pieces[at], value.time)
    if fact.assertion is Assertion.ABSENT:
        cue = passage.polarities[name].cue
        bound = quantity.form is Form.BOUND or (cue is not None and name and cue is passage.pieces[name - 1])
        fact = replace(
            fact, assertion=Assertion.HYPOTHETICAL if bound else Assertion.PRESENT, doubt="", quote=None
        )
    elif passage.polarities[name].cue is None:
        fact = replace(
            fact,
            assertion=passage.polarities[at].assertion
            if fact.assertion is Assertion.PRESENT
            else fact.assertion,
        )
    if (
        passage.word(name + 1) in ("level", "levels", "test")
        and passage.polarities[name].cue is passage.pieces[name + 1]
    ):
        fact = replace(fact, assertion=Assertion.PRESENT)
    fact = _dated(fact, passage, name, value.time or _shared_time(passage, name, at))
    if value.earlier and fact.possible == NOW:
        fact = replace(fact, certain=None, possible=EVER, historical=True)
    written = quantity.interval.low if quantity.form is Form.VALUE else None
    if concept == BLOOD_PRESSURE:
        for part, interval in pressures(quantity):
            yield replace(fact, concept=part, amount=Amount(interval, value=interval.low, unit="mmHg"))
        return
    read = readings(concept, quantity)
    if (
        read.doubt
        and quantity.unit == "/mL"
        and not (slip := readings(concept, replace(quantity, unit="/uL"))).doubt
    ):
        read = replace(slip, doubt="the count was taken to be per microlitre")
    if read.hull is not None:
        amount = Amount(read.hull, read.aspect, written, quantity.unit or None)
        yield replace(fact, amount=amount, doubt=fact.doubt or read.doubt)


def _shared_time(passage: Passage, name: int, at: int) -> Time | None:
    """The sentence's date, unless it comes after a later value and so is that one's."""
    time = passage.times[name]
    if time is None or time.start < passage.pieces[at].start:
        return time
    later = (piece for piece in passage.pieces[at + 1 : at + _REACH] if piece.end <= time.start)
    return None if any(isinstance(piece.lexeme, Quantity) for piece in later) else time


def _dated(fact: Fact, passage: Passage, name: int, time: Time | None) -> Fact:
    if time and time.timing is not Timing.FOR and time.window.far > 0:
        return replace(fact, certain=None, possible=time.window, historical=time.window.far > PRESENT_ILLNESS)
    before = {passage.word(name - 1), passage.word(name - 2)}
    if time is None and (
        before & (words("earlier") - {"from", "last"}) or passage.tenses[name] is Tense.OVER
    ):
        return replace(fact, certain=None, possible=EVER, historical=True)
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
            if role := next((role for role in _FLAGS if piece.word in words(role)), None):
                # In "ALT, elevated CRP" and "ALT normal, CRP pending" the word belongs to the other.
                other = index + (1 if index > name else -1)
                taken = 0 <= other < len(pieces) and pieces[other].target and abs(index - name) > 1
                if not taken:
                    return role, piece
            listed = piece.kind is Kind.MEASURE or piece.word in ("and", ",", "/", "a", "an")
            if role or not (listed or _connects(piece)):
                break
    return None


def _flagged(passage: Passage, name: int, concept: str) -> Iterator[Fact]:
    """ "Elevated ALT" and "platelets are normal", as multiples of the limit of normal."""
    flag, known = _flag(passage, name), measurement(concept)
    if flag is None or known is None or passage.polarities[name].assertion is Assertion.ABSENT:
        return
    upper, lower = known.upper_normal, known.lower_normal
    if flag[0] == "high" and upper:
        amount = Amount(Interval(1, inf, low_open=True), Aspect.TIMES_UPPER)
    elif flag[0] == "low" and lower:
        amount = Amount(Interval(0, 1, high_open=True), Aspect.TIMES_LOWER)
    elif flag[0] == "normal" and upper:
        amount = Amount(Interval(lower.low / upper.high if lower else 0, 1), Aspect.TIMES_UPPER)
    elif flag[0] == "normal" and lower:
        amount = Amount(Interval(1, inf), Aspect.TIMES_LOWER)
    else:
        return
    fact = replace(passage.fact(name, concept, flag[1]), amount=amount)
    if flag[1].word in ("increased", "decreased", "rising", "higher", "reduced"):
        fact = replace(fact, doubt=fact.doubt or "it may only have changed")
    yield _dated(fact, passage, name, passage.times[name])
