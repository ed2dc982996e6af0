"""A result's value to an amount of a measure, in the measure's own unit."""

import re
from collections.abc import Iterator
from decimal import Decimal
from math import inf

from msgspec.structs import replace

from satir.language import Form, Grade, Quantity, measurement, readings
from satir.language.comparators import bounded
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.patients.coded import Coded, Number, Range, Result
from satir.patients.entries.names import Names
from satir.patients.entries.wording import cues, plain
from satir.patients.record import Amount, Fact

_LONGEST_UNIT = 80
_LARGEST_LOG = 15
_LOG = re.compile(r"(?<![a-z])(?:log|lg)(?:[ _]?10|\(10\))?(?![a-z])[ _.]*", re.IGNORECASE)
_POWER = re.compile(r"(?:x ?)?10(?:[*^e](\d+)|\((\d+)\))", re.IGNORECASE)
_NUMBER = re.compile(r"(\D{0,25}?) ?(\d{1,15}(?:\.\d{1,15})?|\.\d{1,15})(?: ?([^\d.,].*))?")


def measured(concept: str, result: Result, names: Names) -> list[Fact]:
    """Nothing, unless both the value and its unit are understood."""
    value = result.value
    numeric = number_in(result)
    if numeric is None:
        return list(_worded(concept, value, names)) if isinstance(value, Coded) else []
    ends = [numeric] if isinstance(numeric, Number) else [end for end in (numeric.low, numeric.high) if end]
    log_unit = any(_LOG.search(f"{end.unit} {end.ucum}") for end in ends)
    log_name = any(_LOG.search(plain(wording)) for wording in result.coded.wordings)
    quantity = _quantity(numeric, names)
    if log_unit or log_name:
        facts = _valued(concept, quantity and _antilog(quantity))
        disputed = not log_unit and quantity and quantity.unit
        doubt = "its name says that it is a logarithm, and its unit does not" if disputed else ""
        return [replace(fact, doubt=fact.doubt or doubt) for fact in facts]
    if quantity is None:
        return list(_worded(concept, value, names)) if isinstance(value, Coded) else []
    facts = _valued(concept, quantity)
    return [each for fact in facts for each in (*_against_limits(fact, quantity, result.normal, names), fact)]


def number_in(result: Result) -> Number | Range | None:
    """The value, if it is a number or is one written as text: "GT 60", "<0.01 ng/mL"."""
    if not isinstance(result.value, Coded):
        return result.value
    found = _NUMBER.fullmatch(plain(result.value.name)) if result.value.wordings else None
    if found is None or _sign(found[1]) is None:
        return None
    return Number(float(found[2]), (found[3] or "").strip(), comparator=found[1])


def _valued(concept: str, quantity: Quantity | None) -> Iterator[Fact]:
    if quantity and (read := readings(concept, quantity)).hull is not None:
        written = quantity.interval.low if quantity.form is Form.VALUE else None
        amount = Amount(read.hull, read.aspect, written, quantity.unit or None)
        yield Fact(concept, 0, 0, amount=amount, doubt=read.doubt)


def _against_limits(fact: Fact, quantity: Quantity, normal: Range | None, names: Names) -> Iterator[Fact]:
    """The laboratory's own normal range settles "1.5 x ULN" exactly."""
    known = measurement(fact.concept)
    if normal is None or known is None:
        return
    for end, aspect, usual in (
        (normal.low, Aspect.TIMES_LOWER, known.lower_normal),
        (normal.high, Aspect.TIMES_UPPER, known.upper_normal),
    ):
        limit = _quantity(end, names) if end else None
        if usual and limit and limit.interval.low > 0 and limit.unit in ("", quantity.unit):
            yield replace(fact, amount=Amount(quantity.interval.scaled(1 / limit.interval.low), aspect))


def _sign(comparator: str) -> str | None:
    words = comparator.strip().lower()
    return cues("comparator").get(words) if words else ""


def _quantity(value: Number | Range, names: Names) -> Quantity | None:
    if isinstance(value, Range):
        interval = Interval(value.low.value if value.low else -inf, value.high.value if value.high else inf)
        end = value.low or value.high
        unit, form = _unit(end, names) if end else None, Form.RANGE
    else:
        if (sign := _sign(value.comparator)) is None:
            return None
        interval = bounded(sign, value.value, value.value) if sign else Interval.point(value.value)
        unit, form = _unit(value, names), Form.BOUND if sign else Form.VALUE
    return None if unit is None or interval.empty else Quantity(0, 0, "", (), interval, form, unit)


def _antilog(quantity: Quantity) -> Quantity | None:
    """Every count that rounds to the logarithm: 3.0 may be 900 or 1,100."""
    logs = quantity.interval
    ends = [end for end in (logs.low, logs.high) if abs(end) != inf]
    if any(abs(end) > _LARGEST_LOG for end in ends):
        return None
    places = max(1, *(-int(Decimal(repr(end)).as_tuple().exponent) for end in ends))
    slack = 0.5 / 10**places
    counts = Interval(10 ** (logs.low - slack), 10 ** (logs.high + slack))
    return Quantity(0, 0, "", (), counts, Form.RANGE, quantity.unit)


def _unit(number: Number, names: Names) -> str | None:
    """The unit's name without any "log", "" if there is none, and None if it is unknown."""
    spellings = [text[:_LONGEST_UNIT] for text in (number.ucum, number.unit) if text]
    for spelling in spellings:
        if _LOG.search(spelling):  # UCUM has the whole unit in an annotation: "{Log_IU}/mL".
            spelling = re.sub(r"[{}()]", "", _LOG.sub("", spelling))
        usual = "/".join(cues("unit").get(part, part) for part in spelling.split("/"))
        usual = re.sub(r"\{[^}]*\}|[\[\]]", "", cues("unit").get(spelling, usual))
        usual = _POWER.sub(lambda found: f"x 10^{found[1] or found[2]}", usual).strip()
        if usual in ("", "1", "score", "ratio"):
            return ""
        lexemes = names.scan(f"2 {usual}")
        if len(lexemes) == 1 and isinstance(lexemes[0], Quantity) and lexemes[0].unit:
            return lexemes[0].unit
    return None if spellings else ""


def _worded(concept: str, value: Coded, names: Names) -> Iterator[Fact]:
    """A value in words: "1,200", "Class III", or a standard answer's code."""
    answers = (cues("answer").get(code.code, "") for code in value.codes)
    for wording in filter(None, (*answers, *map(plain, value.wordings))):
        alone = names.scan(wording)
        if len(alone) == 1 and isinstance(alone[0], Quantity):
            yield from _valued(concept, alone[0])
            return
        for lexeme in (*alone, *names.scan(f"{names.terminology.label(concept)} {wording}")):
            if isinstance(lexeme, Grade) and lexeme.concept == concept:
                yield Fact(concept, 0, 0, amount=Amount(lexeme.interval, lexeme.aspect))
                return
