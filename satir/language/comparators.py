"""The words and signs that bound a number, before it or after it."""

from math import inf
from typing import NamedTuple

from satir.language.numbers import read_number
from satir.language.phrases import cue_table
from satir.language.tokens import Tokens
from satir.logic.intervals import Interval

COMPARATORS = cue_table("comparators")
DENIALS = frozenset({"no", "not"})
_DENIED = {">": "<=", ">=": "<", "<": ">=", "<=": ">"}
_MOST_PARTS = 4


class Comparator(NamedTuple):
    stop: int
    sign: str  # ">", ">=", "<", "<=", "=" or "about"
    age: bool = False


def bounded(sign: str, low: float, high: float) -> Interval:
    """The numbers that stand in the relation `sign` to a number, known only to lie from `low` to `high`."""
    if sign.startswith(">"):
        return Interval(low, inf, low_open=sign == ">")
    if sign.startswith("<"):
        return Interval(-inf, high, high_open=sign == "<")
    return Interval(low, high)


def read_comparator(tokens: Tokens, first: int) -> Comparator | None:
    """Read a comparator that comes before its number: "≥", "=>", "</=", "> or =", "no more than (≤)"."""
    words = tokens.words
    denied = words[first] in DENIALS
    if not denied and words[first] not in COMPARATORS.openers:
        return None
    index = tokens.skip(first + 1, "to", "be") if denied else first
    stop, roles = first, ""
    for _ in range(_MOST_PARTS):
        found = COMPARATORS.read(tokens, index)
        if not found or found[1].startswith("then"):
            break
        stop = tokens.skip(found[0], "than", "to") if roles or not words[index].isalpha() else found[0]
        roles += f" {found[1]}"
        index = tokens.skip(stop, "or", "/", "and")
    if not roles or ("<" in roles and ">" in roles):
        return None
    sign = ("<" if "<" in roles else ">" if ">" in roles else "") + ("=" if "=" in roles else "")
    if denied and sign not in _DENIED:
        return None
    return Comparator(_after_echo(tokens, stop), _DENIED[sign] if denied else sign or "about", "age" in roles)


def _after_echo(tokens: Tokens, index: int) -> int:
    """Pass the sign in brackets that repeats a comparator's words."""
    if tokens.words[index] not in ("(", "["):
        return index
    for stop in range(index + 1, index + 5):
        if tokens.words[stop] not in ("<", ">", "=", "≤", "≥", "/"):
            return stop + 1 if tokens.words[stop] in (")", "]") and stop > index + 1 else index
    return index


def read_trailing_comparator(tokens: Tokens, first: int) -> Comparator | None:
    """Read "or older" after a number, unless it opens the next one, as in "<30 or above 40"."""
    bracketed = tokens.words[first] == "(" and tokens.words[first + 1] == "or"
    found = COMPARATORS.read(tokens, first + bracketed)
    if not found:
        return None
    stop, role = found
    if (
        role in (">=", "<=")
        and tokens.words[stop] in ("", ".", ",", ";", ")")
        and tokens.words[first].isalpha()
    ):
        return Comparator(stop, role)
    if not role.startswith(("then <", "then >")):
        return None
    if tokens.words[stop] in ("than", "then") or read_number(tokens, stop):
        return None
    if tokens.words[stop] == "or" and tokens.words[stop + 1] in ("equal", "="):
        return None
    return Comparator(tokens.skip(stop, ")") if bracketed else stop, role.split()[1], role.endswith("age"))
