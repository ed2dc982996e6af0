"""Ranks on ordinal scales, and stages of disease, as intervals.

grade := scale {filler} ranks | [comparator] ("stage" | "class") ranks
ranks := [comparator] rank {("-" | "to" | "," | "/" | "or" | "and") rank} [comparator]
"""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from satir.language.comparators import read_comparator, read_trailing_comparator
from satir.language.conversion import whole_numbers
from satir.language.lexemes import Grade
from satir.language.measures import MEASURE_NAMES, TOXICITY, measurement
from satir.language.numbers import read_number
from satir.language.phrases import PhraseTable, cue_words, spellings
from satir.language.tokens import BREAK, Tokens
from satir.language.units import read_unit
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.resources import table

NUMERALS = ("0", "I", "II", "III", "IV", "V", "VI")
_ECOG, _KARNOFSKY, _NYHA, _GLEASON = (f"SATIR:{name}" for name in ("ecog", "karnofsky", "nyha", "gleason"))
_STAGE = ""

_ROWS = table("pipelines/cues/scales.tsv")
ROMAN_SCALES = frozenset(row["id"] for row in _ROWS if row["roman"])
LETTERS: dict[str, dict[str, Interval]] = {
    row["id"]: {
        cell[0]: Interval(float(cell[2:].split("..")[0]), float(cell.split("..")[1]))
        for cell in spellings(row["letters"])
    }
    for row in _ROWS
}
_LOOSE_NAMES = PhraseTable((wording, row["id"]) for row in _ROWS for wording in spellings(row["wordings"]))
_WORDS = cue_words("scale_words")
_BETWEEN = _WORDS["filler"] | _WORDS["rank"]
_OPENERS = MEASURE_NAMES.openers_of(LETTERS) | _LOOSE_NAMES.openers | {"stage", "stages", "class", "classes"}
_ROMAN = re.compile(r"(iv|vi?|i{1,3})([a-e]?)")
_LISTED = re.compile(r"\d(?:,\d)+")
_THROUGH = ("-", "to", "through", "~")
_MOST_FILLERS = 14
_LONGEST_GRADING = 24
SEVERITY_WORDS = frozenset({"grade", "grades", "gr"})


class _Ranks(NamedTuple):
    stop: int
    interval: Interval
    exact: bool = True


def find_grades(tokens: Tokens) -> Iterator[tuple[int, Grade]]:
    """Each grade in the text, with its first token."""
    free = 0
    for index in tokens.where(_OPENERS):
        if index >= free and not tokens.continues(index):
            found = _read_named(tokens, index) or _read_unnamed(tokens, index)
            if found:
                concept, ranks = found
                first, ranks = _with_opening(tokens, index, free, concept, ranks)
                aspect = Aspect.VALUE if concept else Aspect.STAGE
                yield (
                    first,
                    Grade(*tokens.span(first, ranks.stop), concept, aspect, ranks.interval, ranks.exact),
                )
                free = ranks.stop


def read_severity(tokens: Tokens, first: int) -> tuple[int, Interval] | None:
    """Read a grade that names no scale: "grade 2", "≥ grade 3", "grade II or worse"."""
    words = tokens.words
    if SEVERITY_WORDS.isdisjoint(words[first : first + _LONGEST_GRADING]):
        return None
    comparator = read_comparator(tokens, first)
    index = comparator.stop if comparator else first
    if comparator and words[index] in _WORDS["grading"]:  # "≥ NCI CTCAE v5.0 grade 2".
        while index < first + _LONGEST_GRADING and (
            words[index] in _WORDS["grading"]
            or (words[index][:1].isdigit() and words[index - 1] in _WORDS["grading"])
        ):
            index += 1
    if words[index] not in SEVERITY_WORDS or tokens.continues(first):
        return None
    ranks = _read_ranks(tokens, tokens.skip(index + 1, ":", "-", ".", "of"), TOXICITY)
    if not ranks or not ranks.exact or tokens.words[ranks.stop] == "/":
        return None
    return ranks.stop, _bounded(TOXICITY, comparator.sign, ranks.interval) if comparator else ranks.interval


def _with_opening(tokens: Tokens, index: int, free: int, concept: str, ranks: _Ranks) -> tuple[int, _Ranks]:
    """Take in the "FIGO" or the "at least" before a grade, and a bracket that it opened."""
    inside = tokens.words[index : ranks.stop]
    if inside.count("(") > inside.count(")"):
        ranks = ranks._replace(stop=tokens.skip(ranks.stop, ")"))
    if index > free and tokens.words[index - 1] in _WORDS["system"] and concept == _STAGE:
        index -= 1
    for first in range(max(free, index - 5), index):
        comparator = read_comparator(tokens, first)
        if comparator and comparator.stop == index and comparator.sign[0] in "<>":
            return first, ranks._replace(interval=_bounded(concept, comparator.sign, ranks.interval))
    return index, ranks


def _read_scale(tokens: Tokens, index: int) -> tuple[int, str] | None:
    found = MEASURE_NAMES.read(tokens, index)
    if found and found[1] in LETTERS:
        return found
    return _LOOSE_NAMES.read(tokens, index) if tokens.written(index) not in ("who", "Who") else None


def _read_named(tokens: Tokens, first: int) -> tuple[str, _Ranks] | None:
    found = _read_scale(tokens, first)
    if not found:
        return None
    index, concept = found
    words = tokens.words
    loose = MEASURE_NAMES.read(tokens, first) != found and concept == _ECOG
    for _ in range(_MOST_FILLERS):
        # "WHO grade III" and "WHO class II" are other scales.
        if loose and words[index] in _WORDS["rank"] - {"score"} and words[first] != "performance":
            return None
        if again := _read_scale(tokens, index):
            if loose or again[1] != _ECOG:
                if not loose and again[1] != concept:
                    return None
                concept, loose = again[1], loose and MEASURE_NAMES.read(tokens, index) != again
            index = again[0]
        elif ranks := _read_ranks(tokens, index, concept):
            return concept, ranks._replace(stop=_after_scale(tokens, ranks.stop, concept))
        elif loose and words[first] == "performance" and (ranks := _read_ranks(tokens, index, _KARNOFSKY)):
            return _KARNOFSKY, ranks._replace(stop=_after_scale(tokens, ranks.stop, _KARNOFSKY))
        elif words[index] in _BETWEEN or words[index] == "/":
            index += 1
        else:
            break
    return None


def _after_scale(tokens: Tokens, stop: int, concept: str) -> int:
    """Pass "on the ECOG scale" or "(NYHA)" after the ranks."""
    index = stop
    while tokens.words[index] in ("on", "the", "by", "per", "according", "to", "(") and index < stop + 4:
        index += 1
    opened = "(" in tokens.words[stop:index]
    end = stop
    while (
        (found := _read_scale(tokens, tokens.skip(index, "("))) and found[1] == concept and index < stop + 16
    ):
        index = tokens.skip(found[0], ")") if tokens.words[index] == "(" else found[0]
        while tokens.words[index] in (
            "performance",
            "status",
            "scale",
            "score",
            "classification",
            "criteria",
            "functional",
        ):
            index += 1
        end = index
    if _read_ranks(tokens, end, concept) or (opened and tokens.words[end] != ")"):
        return stop
    return end + opened if end > stop else stop


def _read_unnamed(tokens: Tokens, first: int) -> tuple[str, _Ranks] | None:
    words = tokens.words
    if words[first] in ("stage", "stages"):
        ranks = _read_ranks(tokens, tokens.skip(first + 1, ":", "-", "of", "is"), _STAGE)
        return (_STAGE, ranks) if ranks else None
    if words[first] in ("class", "classes") and (ranks := _read_ranks(tokens, first + 1, _NYHA)):
        near = words[max(first - 4, 0) : first] + words[ranks.stop : ranks.stop + 7]
        if not _WORDS["heart"].isdisjoint(near) and not any(
            word.startswith(("angina", "anti", "obes")) for word in near
        ):
            return _NYHA, ranks._replace(stop=_after_scale(tokens, ranks.stop, _NYHA))
    return None


def _read_ranks(tokens: Tokens, first: int, concept: str) -> _Ranks | None:
    words = tokens.words
    comparator = read_comparator(tokens, first)
    index = comparator.stop if comparator else tokens.skip(first, "between", "from")
    ranks = _read_rank(tokens, index + (index > first and words[index] in _WORDS["rank"]), concept, None)
    if not ranks:
        return None
    while longer := _read_next(tokens, ranks, concept, words[first] == "between"):
        ranks = longer
    if comparator:
        return ranks._replace(interval=_bounded(concept, comparator.sign, ranks.interval))
    if trailing := read_trailing_comparator(tokens, ranks.stop):
        return _Ranks(trailing.stop, _bounded(concept, trailing.sign, ranks.interval))
    direction = words[ranks.stop + 1] if words[ranks.stop] == "or" else ""
    if direction in ("worse", "better") and words[ranks.stop + 2] != "than":
        upward = (direction == "better") == (concept.removeprefix("SATIR:") in _WORDS["wellness"])
        return _Ranks(ranks.stop + 2, _bounded(concept, ">=" if upward else "<=", ranks.interval))
    return ranks


def _read_next(tokens: Tokens, ranks: _Ranks, concept: str, between: bool) -> _Ranks | None:
    words = tokens.words
    index = tokens.skip(ranks.stop, ",")
    for joiner in ("and", "/", "or", "&"):
        index = tokens.skip(index, joiner)
    through = between or words[ranks.stop] in _THROUGH
    index += words[ranks.stop] in _THROUGH
    if index == ranks.stop:
        return None
    only_comma = words[index - 1] == ","
    following = _read_rank(tokens, index + (words[index] in _WORDS["rank"]), concept, ranks.interval)
    if not following or (
        following.interval.last <= ranks.interval.last and not (through and concept == _KARNOFSKY)
    ):
        return None
    gap = following.interval.low - ranks.interval.high
    # After IIIB comes IIIC or IV, by the edition.
    step = (
        7
        if concept == _STAGE and following.interval.low % 10 <= 1
        else 0
        if concept == _STAGE
        else 10
        if ranks.interval.high >= 20
        else 1
    )
    adjacent = through or gap <= step
    if not adjacent and concept != _STAGE and (only_comma or words[index - 1] == "/"):
        return None
    return _Ranks(following.stop, ranks.interval.hull(following.interval), ranks.exact and adjacent)


def _read_rank(tokens: Tokens, index: int, concept: str, before: Interval | None) -> _Ranks | None:
    if tokens.words[index] in ("", BREAK):
        return None
    ranks = _read_stage(tokens, index, before) if concept == _STAGE else _read_score(tokens, index, concept)
    if not ranks or tokens.continues(ranks.stop):
        return None
    unit = read_unit(tokens, tokens.skip(ranks.stop, "-"))
    if unit and (unit[1] == "point" or (unit[1] == "%" and ranks.interval.high >= 10 and concept != _STAGE)):
        return ranks._replace(stop=unit[0])
    return None if unit else ranks


def _read_score(tokens: Tokens, index: int, concept: str) -> _Ranks | None:
    word = tokens.words[index]
    if word in LETTERS.get(concept, ()) and (
        word != "a" or tokens.written(index) == "A" or tokens.words[index - 1] in _WORDS["rank"] - {"score"}
    ):
        score = _read_score(tokens, index + 1, concept) if tokens.continues(index + 1) else None
        return score or _with_points(tokens, _Ranks(index + 1, LETTERS[concept][word]), concept)
    if word == "o" and concept == _ECOG:  # Typed for zero.
        return _Ranks(index + 1, Interval.point(0))
    if roman := _ROMAN.fullmatch(word):
        stop, interval = index + 1, Interval.point(NUMERALS.index(roman[1].upper()))
    elif _LISTED.fullmatch(word) and word[0] < word[-1] and word[-1] != "5":
        stop, interval = index + 1, Interval(int(word[0]), int(word[-1]))
    elif (number := read_number(tokens, index)) and number.kind == "cardinal":
        stop, interval = number.stop, Interval.point(number.low)
        if concept == _GLEASON and tokens.words[stop] == "+" and (other := read_number(tokens, stop + 1)):
            stop, interval = other.stop, Interval.point(number.low + other.low)
            stop += 2 * (tokens.words[stop] == "=" and tokens.words[stop + 1].isdigit())
    else:
        return None
    known = measurement(concept)
    in_tens = concept != _KARNOFSKY or interval.low >= 10
    return _Ranks(stop, interval) if known and in_tens and known.plausible.contains(interval) else None


def _with_points(tokens: Tokens, lettered: _Ranks, concept: str) -> _Ranks:
    """Narrow a class by the scores in brackets after it: "B (score 7-8)"."""
    if tokens.words[lettered.stop] != "(":
        return lettered
    scores = _read_ranks(tokens, tokens.skip(lettered.stop + 1, "score", "scores"), concept)
    if not scores or tokens.words[scores.stop] != ")" or not scores.interval.overlaps(lettered.interval):
        return lettered
    ours, theirs = lettered.interval, scores.interval
    return _Ranks(scores.stop + 1, Interval(max(ours.low, theirs.low), min(ours.high, theirs.high)))


def _read_stage(tokens: Tokens, index: int, before: Interval | None) -> _Ranks | None:
    """III is [30, 40), IIIA is [31, 32) and IIIA2 is [31.2, 31.3)."""
    word, stop = tokens.words[index], index + 1
    if roman := _ROMAN.fullmatch(word):
        numeral, letter = NUMERALS.index(roman[1].upper()), roman[2]
    elif word in ("0", "1", "2", "3", "4", "5"):
        numeral, letter = int(word), ""
    elif before and word in ("b", "c", "d") and before.high % 10:  # The "C" of "IIIB or C".
        numeral, letter = int(before.high // 10), word
    else:
        return None
    spaced = tokens.written(stop) in ("B", "C") and tokens.words[stop + 1] not in ("-", "cell")
    if not letter and tokens.words[stop] in ("a", "b", "c", "d", "e") and (tokens.touches(stop) or spaced):
        letter, stop = tokens.words[stop], stop + 1
    if letter in ("", "e"):  # E marks a lymphoma outside the nodes, not a substage.
        return _Ranks(stop, Interval(numeral * 10, numeral * 10 + 10, high_open=True))
    low, width = numeral * 10.0 + "abcd".index(letter) + 1, 1.0
    if tokens.words[stop] in ("1", "2", "3") and tokens.touches(stop):
        low, width, stop = low + int(tokens.words[stop]) / 10, 0.1, stop + 1
    return _Ranks(stop, Interval(low, low + width, high_open=True))


def _bounded(concept: str, sign: str, ranks: Interval) -> Interval:
    bounds = {
        ">=": Interval(ranks.low, inf),
        ">": Interval(ranks.high, inf, low_open=not ranks.high_open),
        "<=": Interval(-inf, ranks.high, high_open=ranks.high_open),
        "<": Interval(-inf, ranks.low, high_open=True),
    }
    known = measurement(concept)
    interval = bounds.get(sign, ranks)
    return whole_numbers(interval) if known and known.whole else interval
