"""Finds the names of scores and tests that no table lists, by their form and the number beside them.

    name := title {word} head ["for" title] ["(" acronym ")"]  |  [long form "("] acronym [")"]  |  analyte

Each becomes a measure whose id holds the name as written, so that a criterion and a chart can be compared by it.
"""

from collections.abc import Mapping

from satir.language.lexemes import Quantity
from satir.language.measures import measurement
from satir.language.names import Name, Names
from satir.language.quantities import read_quantity
from satir.language.senses import CUES, PLAIN, Sense
from satir.language.tokens import BREAK, Tokens
from satir.language.units import LOWER_NORMAL, UPPER_NORMAL, size
from satir.language.unlisted import WORDS
from satir.terminology import Kind, Terminology
from satir.terminology.concepts import UNLISTED

_HEADS = WORDS["head"] | WORDS["title"]
_NO_NAME = PLAIN | WORDS["frame"] | WORDS["unmeasured"]
_SCORED = frozenset({"score", "scores", "total", "scale"})
_BEFORE_AN_ITEM = frozenset({"", BREAK, "¶", ".", ",", ";", ":", "serum", "plasma"})
_FINDING_ENDS = ("emia", "uria", "penia", "osis")
_LONGEST_NAME = 14
_REACH = 8
_MOST_SMALL_WORDS = 2
_ACRONYM_LETTERS = range(3, 10)
_SHORTEST_ANALYTE = 5
_LARGEST_SCORE = 1000  # A greater number without a unit is a year or an identifier.


def name_unlisted(names: Names, defined: Mapping[str, str], terminology: Terminology) -> None:
    tokens = names.tokens
    words, shortest = tokens.words, _ACRONYM_LETTERS.start
    done = 0
    for number in tokens.numbers():
        for index in range(max(done, number - _LONGEST_NAME), min(number + _LONGEST_NAME, tokens.count)):
            word = words[index]
            if len(word) < shortest or names.taken[index]:
                continue
            if word in _HEADS:
                if not _is_measure(names, index):
                    _name_scale(names, index)
            elif word not in _NO_NAME and word.isalpha() and _may_be_name(names, index):
                _name_word(names, index, defined, terminology)
        done = number + _LONGEST_NAME


def _may_be_name(names: Names, index: int) -> bool:
    """Whether a word opens an item, or has capitals that are not those of a whole line."""
    tokens = names.tokens
    small = tokens.text[tokens.starts[index] + 1 : tokens.ends[index]].islower()
    if (small and tokens.words[index - 1] not in _BEFORE_AN_ITEM) or _is_measure(names, index):
        return False
    beside = (tokens.written(at) for at in (index - 1, index + 1) if 0 <= at < tokens.count)
    shouted = any(len(word) > 2 and word.isupper() and word.lower() not in _SCORED for word in beside)
    return not shouted and not tokens.continues(index)


def _is_measure(names: Names, index: int) -> bool:
    name = names.at[index]
    return bool(name and measurement(name.sense.concept))


def _is_title(tokens: Tokens, index: int) -> bool:
    return tokens.written(index)[:1].isupper() and tokens.words[index] not in CUES["function"]


def _name_scale(names: Names, head: int) -> None:
    tokens = names.tokens
    if tokens.words[head] in WORDS["title"] and not (_is_title(tokens, head) and _is_title(tokens, head - 1)):
        return
    first, stop = _title_start(names, head), _title_stop(tokens, head)
    if first == head or any(_is_measure(names, index) for index in range(first, stop)):
        return
    if tokens.words[stop] == "(" and (known := names.at[stop + 1]) and measurement(known.sense.concept):
        if (
            tokens.words[known.stop] == ")"
        ):  # The long form of a listed scale, in other words than the table's.
            _put(names, first, known.stop + 1, known.sense.concept)
        return
    label = tokens.written(first, stop)
    if tokens.words[stop] == "(" and (end := _acronym_end(tokens, stop + 1)) and tokens.words[end] == ")":
        label, stop = f"{label} ({tokens.written(stop + 1, end)})", end + 1
    valued = _value_after(tokens, stop) or _follows_value(tokens, first)
    if valued and not _awaits_value(names, first):
        _put(names, first, stop, _concept(label))


def _title_start(names: Names, head: int) -> int:
    """Where the words with capitals before a head start. That is at the head if there are none."""
    tokens = names.tokens
    words, first, small = tokens.words, head, 0
    for index in range(head - 1, max(head - _LONGEST_NAME, 0) - 1, -1):
        word = words[index]
        if names.taken[index]:
            break
        if tokens.continues(index) or (word.isdigit() and words[index - 1] == "-" and tokens.touches(index)):
            continue
        if _is_title(tokens, index):
            first = first if word in _NO_NAME or word in _HEADS else index
        elif word in WORDS["joining"]:
            if word in ("and", "/", "in") and (first != index + 1 or words[index - 1] in _HEADS):
                break
        elif first == head and word.isalpha() and word not in PLAIN and small < _MOST_SMALL_WORDS:
            small += 1
        else:
            break
    return first


def _title_stop(tokens: Tokens, head: int) -> int:
    """Pass what follows a head in the name: "Scale for Schizophrenia", "Inventory-II"."""
    words, stop = tokens.words, head + 1
    while stop < head + _REACH:
        if words[stop] == "-" and tokens.touches(stop) and tokens.touches(stop + 1):
            stop = tokens.word_end(stop + 1)
        elif words[stop] in _HEADS or (_is_title(tokens, stop) and words[stop] not in _NO_NAME):
            stop = tokens.word_end(stop)
        elif words[stop] in ("for", "of") and _is_title(tokens, after := tokens.skip(stop + 1, "the")):
            stop = tokens.word_end(after)
        else:
            break
    return stop


def _acronym_end(tokens: Tokens, first: int) -> int | None:
    """Where "NDDI-E", "FACT-G" or "SF-36" stops."""
    stop = tokens.word_end(first)
    while tokens.words[stop] == "-" and tokens.touches(stop) and tokens.touches(stop + 1):
        stop = tokens.word_end(stop + 1)
    written = tokens.written(first, stop)
    capitals = sum(map(str.isupper, tokens.written(first)))
    fits = sum(map(str.isalnum, written)) in _ACRONYM_LETTERS and written[-1:].isalnum()
    return stop if fits and capitals * 2 > len(tokens.words[first]) else None


def _name_word(names: Names, first: int, defined: Mapping[str, str], terminology: Terminology) -> None:
    """Name an acronym that has a value, or a word that has a concentration."""
    tokens = names.tokens
    words = tokens.words
    acronym = _acronym_end(tokens, first)
    stop = acronym or first + 1
    bracketed = words[first - 1] == "(" and words[stop] == ")"
    value = _value_after(tokens, stop + bracketed)
    scored = words[stop + bracketed] in _SCORED
    if not (value or (acronym and not names.at[first] and _follows_value(tokens, first))):
        return
    known = names.at[first]
    kind = terminology.kind(known.sense.concept) if known else None
    concentration = bool(value and _is_concentration(value))
    if known and not ((acronym and scored) or (kind is Kind.GENE and concentration)):
        return
    label = tokens.written(first, stop)
    if bracketed:
        long = defined.get(label, "")
        start = first - 1 - Tokens(long).count
        if not long or start < 0 or any(_is_measure(names, index) for index in range(start, first)):
            return
        label, first, stop = f"{long} ({label})", start, stop + 1
    elif acronym:
        label = f"{defined[label]} ({label})" if label in defined else label
        if words[first - 1] in ("-", "/", "(") and tokens.touches(first):
            return
    elif words[first].endswith(_FINDING_ENDS) or not (
        concentration and len(words[first]) >= _SHORTEST_ANALYTE and words[first - 1] in _BEFORE_AN_ITEM
    ):
        return
    if not _awaits_value(names, first):
        _put(names, first, stop, _concept(label))


def _is_concentration(value: Quantity) -> bool:
    top, *bottom = size(value.unit).dimension
    return (
        top in ("mass", "amount", "activity") and bottom in (["volume"], ["mass"]) and "kg" not in value.unit
    )


def _value_after(tokens: Tokens, stop: int) -> Quantity | None:
    """The number after a name, if it can be a score or a result."""
    for index in range(stop, min(stop + _REACH, tokens.count)):
        if value := read_quantity(tokens, index):
            return value if _is_result(tokens, value, index + len(value.words)) else None
        if tokens.words[index] not in WORDS["leading"]:
            break
    return None


def _is_result(tokens: Tokens, value: Quantity, stop: int) -> bool:
    if value.age or value.ordinal or tokens.continues(stop) or not any(map(str.isdigit, value.text)):
        return False
    if value.second and not value.interval.low <= value.second.low < _LARGEST_SCORE:
        return False  # It is a date, and no score out of a total.
    if value.unit:
        return value.unit in ("point", "%", "mm", "mmHg", "second", UPPER_NORMAL, LOWER_NORMAL) or (
            _is_concentration(value)
        )
    dated = tokens.words[stop] in ("/", ":", "-") and tokens.touches(stop + 1)
    counts = tokens.words[stop].isalpha() and tokens.words[stop] not in PLAIN and not _is_title(tokens, stop)
    small = min(abs(value.interval.low), abs(value.interval.high)) < _LARGEST_SCORE
    return small and not dated and not counts


def _follows_value(tokens: Tokens, first: int) -> bool:
    """Whether the name closes words such as "20 or more on the"."""
    index = first - 1
    while index > first - _REACH and tokens.words[index] in WORDS["tying"]:
        index -= 1
    tied = "on" in tokens.words[index:first] or "score" in tokens.words[max(index - _REACH, 0) : index]
    return tied and tokens.words[first - 1] in ("the", "on") and tokens.words[index][:1].isdigit()


def _awaits_value(names: Names, first: int) -> bool:
    """Whether a listed measure before this place has had no number yet, as in "LVEF by MUGA ≥ 50%"."""
    for index in range(first - 1, max(first - _LONGEST_NAME, 0) - 1, -1):
        word = names.tokens.words[index]
        if _is_measure(names, index):
            return True
        if word[:1].isdigit() or word in (".", ";", BREAK, "¶") or names.taken[index]:
            break
    return False


def _concept(label: str) -> str:
    return UNLISTED + " ".join(label.replace("\\", "").replace("|", " ").split())


def _put(names: Names, first: int, stop: int, concept: str) -> None:
    while names.tokens.words[stop] in CUES["reading"] or names.tokens.words[stop] == "total":
        stop += 1
    if names.can_cover(first, stop):
        names.put(Name(first, stop, Sense(concept)))
