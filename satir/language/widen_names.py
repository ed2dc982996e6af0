"""Extends each name over the words that repeat it or belong to it, so that "serum ALT (SGPT) level" is one mention."""

from collections.abc import Mapping

from satir.language.measures import MEASURE_NAMES, measurement
from satir.language.names import Name, Names
from satir.language.senses import CUES, Sense
from satir.language.tokens import Tokens
from satir.terminology import Terminology

_BRACKETS = {"(": 1, "[": 1, ")": -1, "]": -1}
_FOLLOWERS = CUES["reading"] | CUES["redundant"] | {"(", "["}
_RATIO = ("/", "to", ":")
_LEADERS = CUES["specimen"].union(_RATIO)
_LONGEST_BRACKET = 16


def widen_names(names: Names, defined: Mapping[str, str], terminology: Terminology) -> None:
    """Extend each name over its specimen, its redundant nouns and its synonyms in brackets."""
    words = names.tokens.words
    for name in names.all():
        widens = words[name.stop] in _FOLLOWERS or words[name.first - 1] in _LEADERS
        if not widens or names.at[name.first] is not name:
            continue
        first, stop = name.first, _after_synonyms(names, name, name.stop, defined)
        if measurement(name.sense.concept):
            while words[first - 1] in CUES["specimen"] and names.can_cover(first - 1, stop):
                first -= 1
            while words[stop] in CUES["reading"] and names.can_cover(first, stop + 1):
                stop += 1
        elif words[stop] in CUES["redundant"] and _is_infection(name.sense.concept, terminology):
            while words[stop] in CUES["redundant"] and names.can_cover(first, stop + 1):
                stop = _after_synonyms(names, name, stop + 1, defined)
        stop = _after_synonyms(names, name, stop, defined)
        if (first, stop) != (name.first, name.stop):
            names.put(Name(first, stop, name.sense))
        if words[first - 1] in _RATIO and (top := names.at[first - 2]):
            _join_ratio(names, top, Name(first, stop, name.sense))


def _join_ratio(names: Names, top: Name, bottom: Name) -> None:
    """Make one measurement of two that are spelled out in full, if their short names make a known ratio."""
    if measurement(top.sense.concept) and measurement(bottom.sense.concept):
        tokens = Tokens("/".join(name.sense.concept.partition(":")[2] for name in (top, bottom)))
        ratio = MEASURE_NAMES.read(tokens, 0)
        stop = names.tokens.skip(bottom.stop, "ratio")
        if ratio and ratio[0] == tokens.count and names.can_cover(top.first, stop):
            names.put(Name(top.first, stop, Sense(ratio[1])))


def _is_infection(concept: str, terminology: Terminology) -> bool:
    return not terminology.ancestors(concept).isdisjoint(terminology.lookup("infectious disease"))


def _after_synonyms(names: Names, name: Name, first: int, defined: Mapping[str, str]) -> int:
    """Pass brackets that hold nothing but other names for the same concept: "(AST or SGOT)", "(AST [SGOT])"."""
    tokens = names.tokens
    if _BRACKETS.get(tokens.words[first]) != 1:
        return first
    index, depth = first, 0
    while index < min(first + _LONGEST_BRACKET, tokens.count):
        word = tokens.words[index]
        if word in _BRACKETS or word in ("or", "/", ","):
            index, depth = index + 1, depth + _BRACKETS.get(word, 0)
            if not depth:
                return index if names.can_cover(first, index) else first
        elif stop := _after_synonym(names, name, index, defined):
            index = stop
        else:
            break
    return first


def _after_synonym(names: Names, name: Name, first: int, defined: Mapping[str, str]) -> int | None:
    tokens = names.tokens
    inner = names.at[first]
    if inner and inner.sense.concept == name.sense.concept:
        return inner.stop
    if (measure := MEASURE_NAMES.read(tokens, first)) and measure[1] == name.sense.concept:
        return measure[0]
    stop = inner.stop if inner else tokens.word_end(first)
    long = defined.get(tokens.written(first, stop).removesuffix("s"), "").lower()
    return stop if long and long.endswith(tokens.words[first - 2]) else None
