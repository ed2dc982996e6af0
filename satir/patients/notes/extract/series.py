"""The values that belong to a measure's name: one, a series of them, or one of a pair of lists."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Form, Mention, Quantity, Time, measurement, readings
from satir.logic.intervals import Interval
from satir.patients.notes.context.cues import Piece, Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.layout.wordings import WORDS
from satir.patients.notes.words import words
from satir.terminology import Kind

FLAGS = ("high", "low", "normal")
_LEADS_TO_ANOTHER = frozenset({"and", "to", "→", ">", "then", "but", "from", "vs", "/", "now"})
_JOINERS = ("and", ",", "/")
_OTHER_SUBJECT = frozenset({Sense.RELATIVE, Sense.CONDITION, Sense.ABSENT, Sense.FAMILY, Sense.OTHER})
_REACH = 9


class Value(Struct, frozen=True):
    """A quantity, the piece it is at, and what dates it."""

    at: int
    quantity: Quantity
    time: Time | None = None
    earlier: bool = False


def values(passage: Passage) -> dict[int, list[Value]]:
    """The values of each measure that the passage names, by the name's piece."""
    names = [index for index, piece in enumerate(passage.pieces) if piece.kind and piece.kind is Kind.MEASURE]
    paired = _respectively(passage) if len(names) > 1 else {}
    return {
        name: paired.get(name) or list(_series(passage, name)) or _value_before(passage, name)
        for name in names
    }


def connects(piece: Piece) -> bool:
    """Whether a piece may stand between a measure's name and its value."""
    listed = any(piece.word in words(role) for role in ("connector", "change", *FLAGS))
    return listed or bool(piece.ahead & {Sense.COPULA, Sense.OF})


def _series(passage: Passage, name: int) -> Iterator[Value]:
    """The values after a name: "was 7.1 last year and is 12.4 today", "1.9, up from 1.2"."""
    found: list[Value] = []
    time: Time | None = None
    earlier, changed, led, last = False, False, True, _name_end(passage, name)
    for index in range(last + 1, min(name + 4 * _REACH, len(passage.pieces))):
        piece = passage.pieces[index]
        word = piece.word
        if not found and _is_passed_over(passage, name, index):
            changed |= word in WORDS["shift"]
            continue
        changed |= word in words("change")
        reference = word == "normal" and passage.word(index - 1) in ("(", "the") and bool(found)
        if index - last > _REACH or word in words("unmeasured") or reference:
            break
        if type(quantity := piece.lexeme) is Quantity:
            if found and last == index - 1 and _is_arrow(passage, name, quantity):
                led, quantity = (
                    True,
                    replace(quantity, interval=Interval.point(quantity.interval.low), form=Form.VALUE),
                )
            if not led or not _is_value(passage, index, quantity, found):
                break
            if changed and quantity.form is Form.RANGE and quantity.words[0] == "from":
                start, quantity = _ends(quantity)
                found.append(Value(index, start, earlier=True))
            found.append(Value(index, quantity, time, earlier))
            time, earlier, led, last = None, False, False, index
        elif type(piece.lexeme) is Time:
            if found and found[-1].time is None and not led:
                found[-1] = replace(found[-1], time=piece.lexeme)
            else:
                time = piece.lexeme
        elif word in words("earlier") or word in _LEADS_TO_ANOTHER or word == "←":
            if not found and word in ("and", "/", "but"):
                break
            earlier, led = (
                earlier or word in words("earlier") or word == "←" or (word == "was" and bool(found)),
                True,
            )
        elif not _carries_on(passage, name, index, bool(found)):
            break
        else:
            led |= bool(found) and found[-1].time is not None
    current = [value for value in found if not value.earlier and value.time is None]
    for value in found:
        # In an undated series the last value is the latest.
        yield replace(value, earlier=True) if value in current[:-1] else value


def _name_end(passage: Passage, name: int) -> int:
    """The last piece that describes the measure: "Ki-67 (MIB-1)", "EF by the biplane method is"."""
    opener = passage.word(name + 1)
    if opener != "(" and opener not in WORDS["described"]:
        return name
    for index in range(name + 2, min(name + _REACH - 2, len(passage.pieces))):
        piece = passage.pieces[index]
        if piece.word == ")" if opener == "(" else Sense.COPULA in piece.ahead or piece.word == ":":
            return index
        foreign = piece.word in words("unmeasured") | words("specimen") | words("earlier")
        numbered = type(piece.lexeme) in (Quantity, Time)
        named = piece.target and piece.kind is not Kind.PROCEDURE and opener != "("
        if foreign or numbered or named or piece.separates or piece.ahead & _OTHER_SUBJECT:
            break
    return name


def _is_passed_over(passage: Passage, name: int, index: int) -> bool:
    """Whether a piece that would end the series leads to its first value here: "PSA rise to 4", "in the 40s"."""
    piece, after = passage.pieces[index], passage.word(index + 1).split(" ")[0]
    if type(piece.lexeme) is Quantity:
        return _is_restated(passage, name, index, piece.lexeme)
    if piece.word in ("goal", "target", "at goal", "at target"):
        return "at" in (passage.word(index - 1), piece.words[0]) and after == "at"
    return (piece.word, after) == ("in", "the") or (piece.word in WORDS["shift"] and after in ("to", "from"))


def _is_arrow(passage: Passage, name: int, quantity: Quantity) -> bool:
    """Whether a sign leads to the next value, as in "Cr 1.1 > 1.4". In "eGFR 72 >60" it opens the normal range."""
    measure = passage.pieces[name].lexeme
    known = measurement(measure.concept) if type(measure) is Mention else None
    return quantity.words[0] == ">" and quantity.form is Form.BOUND and bool(known and known.upper_normal)


def _is_restated(passage: Passage, name: int, index: int, quantity: Quantity) -> bool:
    """Whether a value in a unit that is not the measure's is followed by one that is: "FEV1 1.2 L (48%)"."""
    after = passage.pieces[index + 2].lexeme if index + 2 < len(passage.pieces) else None
    measure = passage.pieces[name].lexeme
    if not (type(after) is Quantity and after.unit and type(measure) is Mention):
        return False
    own = readings(measure.concept, quantity)
    unfit = own.hull is None or (not quantity.unit and bool(own.doubt))
    return unfit and passage.word(index + 1) in ("(", ",", "/") and not readings(measure.concept, after).doubt


def _carries_on(passage: Passage, name: int, index: int, valued: bool) -> bool:
    word = passage.word(index)
    if type(passage.pieces[index - 1].lexeme) is Quantity and not valued:
        return True  # The mark between a value and its restatement.
    if word == "," and not valued:
        return passage.word(index + 1) in words("connector")
    closes = word == ")" and (
        type(passage.pieces[index - 1].lexeme) is Time or (passage.word(name - 1) == "(" and not valued)
    )
    return closes or word in WORDS["reported"] or connects(passage.pieces[index])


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
    free = after is None or not after.word.isalpha() or bool(after.ahead) or type(after.lexeme) is Time
    return (
        free
        and not (after and after.target)
        and (not found[0].quantity.unit or quantity.unit in ("", found[0].quantity.unit))
    )


def _value_before(passage: Passage, name: int) -> list[Value]:
    """The value of "40% blasts"."""
    index = name - 1 - (passage.word(name - 1) in ("of", "-", "'"))
    quantity = passage.pieces[index].lexeme if index >= 0 else None
    if type(quantity) is not Quantity or not quantity.unit or quantity.age:
        return []
    claimed = any(piece.kind is Kind.MEASURE for piece in passage.pieces[max(0, index - 3) : index])
    return (
        [] if claimed or passage.word(index - 1) in {"+", *words("unmeasured")} else [Value(index, quantity)]
    )


def _respectively(passage: Passage) -> dict[int, list[Value]]:
    """Pair off "AST and ALT were 40 and 56", and "AST/ALT 40/56"."""
    paired: dict[int, list[Value]] = {}
    names: list[int] = []
    found: list[Value] = []
    for index, piece in enumerate(passage.pieces):
        if type(quantity := piece.lexeme) is Quantity and len(names) > 1:
            halves = filter(None, (quantity.interval, quantity.second))
            found += (Value(index, replace(quantity, interval=half, second=None)) for half in halves)
        elif piece.kind is Kind.MEASURE and names and not found and passage.word(index - 1) in _JOINERS:
            names.append(index)
        elif not (piece.word in _JOINERS or (not found and connects(piece))):
            paired.update(_pairs(names, found))
            names, found = [index] if piece.kind is Kind.MEASURE else [], []
    return paired | dict(_pairs(names, found))


def _pairs(names: list[int], found: list[Value]) -> Iterator[tuple[int, list[Value]]]:
    if len(names) == len(found) > 1:
        for name, value in zip(names, found, strict=True):
            unit = value.quantity.unit or found[-1].quantity.unit
            yield name, [replace(value, quantity=replace(value.quantity, unit=unit))]
