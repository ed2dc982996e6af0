"""Quantities as written: a number or a range, with its comparators and its unit.

    quantity := "between" side "and" side | side [joiner side]
    side     := [comparator] ["the age of"] (number ["/" number] [unit] | normal limit) [age words] [comparator]

Two sides join only if some number meets both, so "<30 and >40" stays two quantities.
"""

from math import inf

from msgspec import Struct

from satir.language.acuity import read_acuity
from satir.language.comparators import (
    COMPARATORS,
    DENIALS,
    bounded,
    read_comparator,
    read_trailing_comparator,
)
from satir.language.lexemes import Form, Quantity
from satir.language.numbers import NUMBER_WORDS, Number, is_digits, read_number
from satir.language.scales import SEVERITY_WORDS, read_severity
from satir.language.tokens import Tokens
from satir.language.units import LIMIT_HEARTS, TIMES, is_time, read_normal_limit, read_unit, size
from satir.logic.intervals import Interval

OPENERS = (
    COMPARATORS.openers
    | NUMBER_WORDS.openers
    | DENIALS
    | {"between", "from", "within", "-", "."}
    | SEVERITY_WORDS
)
_FIRST_WORDS = OPENERS | {"the", "age", "ages"}
GRADE = "grade"  # The unit of "grade 2 or higher".
HEARTS = (
    (NUMBER_WORDS.openers - {"a"}) | LIMIT_HEARTS | {"hundred"} | SEVERITY_WORDS
)  # A quantity without digits has one of these.
_THROUGH = frozenset({"-", "to", "through", "thru", "~", "until"})
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_WEEKS = frozenset({"w", "wk", "wks", "week", "weeks"})
_WEEKDAYS = frozenset("0123456")
_ROUGHLY = 0.2  # How far "about" may be off.


class _Side(Struct):
    stop: int
    low: float
    high: float
    kind: str = "cardinal"
    sign: str = ""
    unit: str = ""
    age: bool = False
    second: float | None = None

    @property
    def bound(self) -> bool:
        return self.sign in _MIRRORED


def read_quantity(tokens: Tokens, first: int) -> Quantity | None:
    """The quantity that starts at a token."""
    opener = tokens.words[first]
    if opener not in _FIRST_WORDS and not "0" <= opener < ":":
        return None
    if grade := read_severity(tokens, first):
        stop, interval = grade
        form = Form.VALUE if interval.low == interval.high else Form.BOUND
        return Quantity(*tokens.span(first, stop), interval, form, GRADE)
    if acuity := read_acuity(tokens, first):
        stop, interval = acuity
        form = Form.BOUND if inf in (-interval.low, interval.high) else Form.RANGE
        return Quantity(*tokens.span(first, stop), interval, form, "point")
    ranged = opener in ("between", "from")
    left = _read_side(tokens, first + ranged)
    if not left:
        return None
    if joined := _read_range(tokens, first, left, opener == "between"):
        return joined
    if ranged or left.kind == "multiple" or (left.sign == "=" and opener == "="):
        return None
    low, high = left.low, left.high
    if left.sign == "about":
        low, high = low - abs(low) * _ROUGHLY, high + abs(high) * _ROUGHLY
    form = Form.BOUND if left.bound else Form.VALUE if low == high else Form.VAGUE
    second = None if left.second is None else bounded(left.sign, left.second, left.second)
    span = tokens.span(first, left.stop)
    return Quantity(
        *span, bounded(left.sign, low, high), form, left.unit, left.age, left.kind == "ordinal", second
    )


def _read_side(tokens: Tokens, first: int) -> _Side | None:
    words = tokens.words
    comparator = read_comparator(tokens, first)
    index, sign, age = comparator or (first, "", False)
    within = words[first] == "within"
    index += within
    if comparator or words[first - 1] in ("between", "from"):
        place = tokens.skip(index, "the")
        if words[place] in ("age", "ages"):
            index, age = tokens.skip(place + 1, "of"), True
    number = read_number(tokens, index)
    if number:
        side = _Side(number.stop, number.low, number.high, number.kind, sign, age=age)
        _read_unit(tokens, side)
    elif sign in _MIRRORED and (limit := read_normal_limit(tokens, index, multiplied=False)):
        factor = read_number(tokens, limit[0] + 1) if words[limit[0]] in TIMES else None
        factor = factor or Number(limit[0], 1, 1)
        return _Side(factor.stop, factor.low, factor.low, sign=sign, unit=limit[1])
    elif (
        comparator
        and words[index] in ("a", "an")
        and (unit := read_unit(tokens, index + 1))
        and is_time(unit[1])
    ):
        side = _Side(unit[0], 1, 1, sign=sign, unit=unit[1])
    else:
        return None
    if within:
        side.sign = "<="
        return side if side.unit == "ULN" else None
    _read_trailer(tokens, side)
    return side


def _read_unit(tokens: Tokens, side: _Side) -> None:
    words = tokens.words
    if (
        words[side.stop] == "/"
        and is_digits(words[side.stop + 1])
        and (under := read_number(tokens, side.stop + 1))
    ):
        side.stop, side.second = under.stop, under.low
    if _read_multiple(tokens, side) or _read_customary(tokens, side):
        return
    if words[side.stop] == "+" and tokens.touches(side.stop) and side.low >= 10 and not side.sign:
        side.stop, side.sign = side.stop + 1, ">="
    unit = read_unit(tokens, tokens.skip(side.stop, "-"))
    if not unit or (side.kind == "ordinal" and unit[1] not in ("percentile", "week")):
        return
    side.stop, side.unit = unit
    if side.unit.startswith("10^") and "/" not in side.unit:
        factor = size(side.unit).factor
        side.low, side.high, side.unit = side.low * factor, side.high * factor, ""
    elif side.second and is_time(side.unit) and side.low < side.second <= 4:
        side.low = side.high = side.low / side.second
        side.second = None
    elif words[side.stop] == "(" and (echo := read_unit(tokens, side.stop + 1)) and words[echo[0]] == ")":
        side.stop = echo[0] + 1


def _read_multiple(tokens: Tokens, side: _Side) -> bool:
    """Read "x ULN", "times higher than the upper limit of normal" or "% of LLN" after a number."""
    index = tokens.skip(side.stop, "-")
    percent = tokens.words[index] == "%"
    multiplied = tokens.words[index] in TIMES
    index += multiplied or percent
    beyond = read_comparator(tokens, index) if multiplied else None
    limit = read_normal_limit(tokens, beyond.stop if beyond else index, multiplied or side.kind == "multiple")
    if not limit or (not (multiplied or percent or side.kind == "multiple") and side.low > 20):
        return False
    side.stop, side.unit = limit
    side.kind = "cardinal"
    side.sign = side.sign or (beyond.sign if beyond else "")
    if percent:
        side.low = side.high = side.low / 100
    return True


def _read_customary(tokens: Tokens, side: _Side) -> bool:
    """Read feet and inches, weeks and days ("38w3d"), "the 70s", or a temperature whose scale is one letter."""
    words, index = tokens.words, side.stop
    if words[index] in ("'", "ft", "feet", "foot") and side.low <= 7 and words[index + 1].isdecimal():
        inches = read_number(tokens, index + 1)
        if inches and inches.low < 12:
            side.low = side.high = side.low * 12 + inches.low
            side.stop, side.unit = tokens.skip(inches.stop, '"', "in", "inch", "inches"), "inch"
            return True
    if weeks := _read_weeks_and_days(tokens, side):
        side.low = side.high = side.low + weeks[1] / 7
        side.stop, side.unit = weeks[0], "week"
        return True
    if words[index] == "s" and tokens.touches(index) and side.low >= 20 and side.low % 10 == 0:
        side.stop, side.high = index + 1, side.low + 9
        return True
    # A whole number under 100 before "F" is a woman's age.
    fahrenheit = words[index] == "f" and 90 < side.low < 112 and (side.low >= 100 or "." in words[index - 1])
    if (fahrenheit or (words[index] == "c" and 30 < side.low < 45)) and not tokens.continues(index + 1):
        side.stop, side.unit = index + 1, "°F" if fahrenheit else "°C"
        return True
    return False


def _read_weeks_and_days(tokens: Tokens, side: _Side) -> tuple[int, int] | None:
    """Where "38w3d", "33 6/7 weeks", "24+0 weeks" or "28 weeks and 3 days" stops, and its days."""
    words = tokens.words
    if not (float(side.low).is_integer() and 4 <= side.low <= 44) or side.second is not None:
        return None
    named = words[side.stop] in _WEEKS
    index = tokens.skip(side.stop + named, "and", "+", ",")
    if words[index] not in _WEEKDAYS:
        return None
    sevenths = words[index + 1 : index + 3] == ["/", "7"]
    stop = index + (3 if sevenths else 1)
    if named:
        fits = sevenths or words[stop] in ("d", "day", "days")
        return (tokens.skip(stop, "d", "day", "days"), int(words[index])) if fits else None
    ranged = words[stop] in ("-", "to", "and") and not _WEEKS.isdisjoint(words[stop : stop + 7])
    if sevenths or (words[side.stop] == "+" and (words[stop] in _WEEKS or ranged)):
        return tokens.skip(stop, *_WEEKS), int(words[index])
    return None


def _read_trailer(tokens: Tokens, side: _Side) -> None:
    """Read what may follow a number and its unit, in any order: "or older", "of age", "inclusive"."""
    for _ in range(3):
        found = COMPARATORS.read(tokens, tokens.skip(side.stop, "-"))
        role = found[1] if found else ""
        if found and role == "then year age" and side.unit in ("", "year"):
            side.stop, side.unit, side.age = found[0], "year", True
        elif found and role == "then age" and is_time(side.unit):
            side.stop, side.age = found[0], True
        elif found and role == "then inclusive":
            side.stop = found[0]
        elif not side.bound and (trailing := read_trailing_comparator(tokens, side.stop)):
            side.stop, side.sign, side.age = trailing.stop, trailing.sign, side.age or trailing.age
            if not side.unit:
                _read_unit(tokens, side)
        elif not side.sign and role in _MIRRORED and (mirror := _read_mirrored(tokens, side.stop)):
            side.stop, side.sign = mirror
        else:
            return


def _read_mirrored(tokens: Tokens, first: int) -> tuple[int, str] | None:
    """Read the first sign of "18 ≤ age ≤ 65", which bounds the number before it."""
    comparator = read_comparator(tokens, first)
    if not comparator or tokens.words[first].isalpha() or not tokens.words[comparator.stop].isalpha():
        return None
    for index in range(comparator.stop + 1, min(comparator.stop + 7, tokens.count)):
        if not tokens.words[index].isalpha() and (other := read_comparator(tokens, index)):
            return (
                (comparator.stop, _MIRRORED[comparator.sign]) if other.sign[0] == comparator.sign[0] else None
            )
    return None


def _read_range(tokens: Tokens, first: int, left: _Side, between: bool) -> Quantity | None:
    words = tokens.words
    if left.second is not None:
        return None
    index = tokens.skip(left.stop, ",")
    through = words[left.stop] in _THROUGH or (between and words[left.stop] in ("and", "&"))
    if through:
        index = tokens.skip(left.stop + 1, "to", "-") if words[left.stop] == "-" else left.stop + 1
        right = _read_side(tokens, index)
    elif left.bound:
        right = _read_side(tokens, tokens.skip(index, "and", "but", "&"))
        right = right if right and right.bound else None
    else:
        right = _read_run(tokens, left)
    if not right or right.second is not None or not _share_unit(left, right):
        return None
    lower, upper = (right, left) if left.sign.startswith("<") and right.bound else (left, right)
    # In "18 to 65 or older", the upper end falls away.
    high = inf if upper.sign.startswith(">") and through and not lower.sign else upper.high
    if lower.sign.startswith("<") or (upper.sign.startswith(">") and high != inf) or lower.low >= upper.high:
        return None
    interval = Interval(lower.low, high, lower.sign == ">", upper.sign == "<")
    ordinal = right.kind == "ordinal"
    return Quantity(
        *tokens.span(first, right.stop), interval, Form.RANGE, right.unit, left.age or right.age, ordinal
    )


def _read_run(tokens: Tokens, left: _Side) -> _Side | None:
    """The last of consecutive whole numbers: "0, 1 or 2"."""
    last = left
    while not last.unit and not last.sign:
        index = tokens.skip(tokens.skip(last.stop, ","), "or")
        following = _read_side(tokens, index) if index > last.stop else None
        if not following or following.low != last.low + 1 or following.sign.startswith("<"):
            break
        last = following
        if tokens.words[index - 1] == "or":
            return last
    return last if last.low > left.low + 1 else None


def _share_unit(left: _Side, right: _Side) -> bool:
    """Bring two sides to the right one's unit, if they have the same dimension."""
    if not left.unit or not right.unit or left.unit == right.unit:
        # In "9 g/dL - 12" the second number is something else: a bare end shares a unit only if it is a bound.
        shared = bool(right.unit) or not left.unit or right.bound or left.age
        right.unit = right.unit or left.unit if shared else ""
        return shared
    ours, theirs = size(left.unit), size(right.unit)
    if ours.dimension != theirs.dimension:
        return False
    left.low = left.high = left.low * ours.factor / theirs.factor
    left.unit = right.unit
    if is_time(left.unit) and left.sign == ">":
        left.sign = ">="  # "Over 12 months" must not become "over 1 year", which starts at 2.
    return True


def days(quantity: Quantity) -> Interval | None:
    """A quantity of time, in days."""
    return quantity.interval.scaled(size(quantity.unit).factor) if is_time(quantity.unit) else None
