"""Screening tests in a note to what they show of infections and pregnancy. A test with no result shows nothing.

    results := [result] test {joiner test} {filler} [result]

The tests of a list share its one result: "HBsAg, HCV Ab and HIV nonreactive".
"""

from collections.abc import Iterator, Mapping, Sequence
from math import inf
from typing import NamedTuple

from msgspec.structs import replace

from satir.language import PhraseTable, Timing
from satir.language.phrases import cue_table, spellings
from satir.language.tokens import Tokens
from satir.logic.intervals import EVER, NOW, Window
from satir.patients.notes.context.passages import Passage
from satir.patients.record import Assertion, Fact
from satir.patients.timeline.periods import RECENT_DAYS
from satir.resources import table
from satir.terminology import Terminology

_ROWS = table("pipelines/cues/serology.tsv")
_TESTS = PhraseTable((wording, row) for row in _ROWS for wording in spellings(row["wordings"]))
_WORDS = cue_table("serology_words")
_JOINERS = (",", "and", "/", "or", "&")
_LONGEST_LIST = 12
_LONGEST_GAP = 6
_UNSTATED = "unstated"  # The result of an infection's name that surely stands for its test.
_OLD = "the test was done at an earlier date"


class _Test(NamedTuple):
    first: int
    stop: int
    row: Mapping[str, str]


def with_serology(facts: Sequence[Fact], passages: Sequence[Passage], terminology: Terminology) -> list[Fact]:
    """The facts less those that took a test's name for an infection, and with what the tests show."""
    shown: list[Fact] = []
    covered: set[int] = set()
    for passage in passages:
        if passage.spelt.isdisjoint(_TESTS.openers):
            continue
        tokens, offset = Tokens(passage.sentence.text), passage.sentence.start
        for test, result, span in _results(tokens):
            start, end = offset + tokens.starts[test.first], offset + tokens.ends[test.stop - 1]
            if result in ("negative", _UNSTATED) or not test.row["bare"]:
                covered.update(range(start, end))
                quote = offset + tokens.starts[span[0]], offset + tokens.ends[span[1] - 1]
                shown += (
                    replace(fact, start=start, end=end, quote=quote)
                    for fact in _facts(passage, passage.index_at(start), test.row, result, terminology)
                )
    # A question or a suspicion is answered by the test in the same document.
    cleared = {fact.concept for fact in shown if fact.assertion is Assertion.ABSENT and not fact.doubt}
    kept = (fact for fact in facts if fact.concept not in cleared or not _is_unsure(fact))
    return [fact for fact in kept if fact.amount or fact.start not in covered] + shown


def _is_unsure(fact: Fact) -> bool:
    present = fact.assertion is Assertion.PRESENT and fact.possible == NOW
    return fact.assertion is Assertion.UNCERTAIN or (present and bool(fact.doubt))


def _results(tokens: Tokens) -> Iterator[tuple[_Test, str, tuple[int, int]]]:
    """Each test, its result if it has one, and the tokens that say so."""
    index = free = 0
    virus = ""
    while index < tokens.count:
        tests = _read_tests(tokens, index) if tokens.words[index] in _TESTS.openers else []
        tests = tests or (_read_load(tokens, index, free, virus) if virus else [])
        if not tests:
            index += 1
            continue
        first, opening = _result_before(tokens, index, free)
        stop, closing = _result_after(tokens, tests[-1].stop)
        listed = len(tests) == 1 or tokens.words[tests[-1].first - 1] != ","
        before = (_WORDS.read(tokens, at) for at in range(max(free, index - 3), index))
        had = any(found and found == (index, "having") for found in before)
        heading = _WORDS.read(tokens, index - 2) if index > 1 and tokens.words[index - 1] == "(" else None
        named = heading is not None and heading[1] == "naming"
        for test in tests:
            result = (closing or opening) if test is tests[-1] else (opening or closing)
            # "Hepatitis C, HIV negative" may be said of someone with hepatitis C.
            if named and test.row["bare"] and result != "positive":
                result = result or _UNSTATED
            elif test.row["bare"] and test is not tests[-1] and not opening and (had or not listed):
                result = ""
            yield test, result, (first, stop)
        index = free = stop
        virus = tests[-1].row["virus"]


def _read_load(tokens: Tokens, index: int, free: int, virus: str) -> list[_Test]:
    """Read the "RNA" of "HCV antibody positive, RNA undetectable"."""
    near = index - free < _LONGEST_GAP and not tokens.written(index - 1).isupper()
    found = _WORDS.read(tokens, index) if near else None
    test = _TESTS.read(Tokens(f"{virus} viral load"), 0) if found and found[1] == "load" else None
    return [_Test(index, found[0], test[1])] if found and test else []


def _read_tests(tokens: Tokens, index: int) -> list[_Test]:
    tests: list[_Test] = []
    while len(tests) < _LONGEST_LIST and not tokens.continues(index):
        found = _TESTS.read(tokens, index)
        if not found and tests and tokens.words[index] in ("b", "c"):
            lettered = _TESTS.read(Tokens(f"hepatitis {tokens.words[index]}"), 0)
            found = (index + 1, lettered[1]) if lettered and tests[-1].row["bare"] else None
        if not found or tokens.continues(found[0]):
            break
        tests.append(_Test(index, *found))
        index = found[0]
        for joiner in _JOINERS:
            index = tokens.skip(index, joiner)
        if index == found[0]:
            break
    return tests


def _result_before(tokens: Tokens, first: int, free: int) -> tuple[int, str]:
    """Read "negative for", or a "positive" that is no earlier word's result."""
    first -= tokens.words[first - 1] == "("
    for start in range(max(free, first - 2), first):
        found = _WORDS.read(tokens, start)
        if found and found[0] == first and found[1] in ("positive", "negative"):
            owned = tokens.words[first - 1] != "for" and start > 0 and tokens.written(start - 1).isupper()
            if not owned and tokens.words[start].isalpha():
                return start, found[1]
    return first, ""


def _result_after(tokens: Tokens, stop: int) -> tuple[int, str]:
    index = stop
    if tokens.words[index] == "-" and tokens.words[index + 1] in ("", ",", ";", ".", "/", ")"):
        return index + 1, "negative"
    for _ in range(_LONGEST_GAP):
        found = (index + 1, "filler") if tokens.words[index] == "|" else _WORDS.read(tokens, index)
        if not found or tokens.continues(found[0]) or tokens.words[found[0] - 1] == "for":
            break
        if found[1] in ("positive", "negative", _UNSTATED):
            return found
        if found[1] not in ("filler", "naming"):
            break
        index = found[0]
    return stop, ""


def _facts(
    passage: Passage, index: int, row: Mapping[str, str], result: str, terminology: Terminology
) -> Iterator[Fact]:
    context, time = passage.polarities[index], passage.times[index]
    if result in ("", _UNSTATED) or context.assertion in (Assertion.HYPOTHETICAL, Assertion.UNCERTAIN):
        return
    when = time.window if time and time.timing in (Timing.AT, Timing.WITHIN, Timing.BEYOND) else NOW
    fact = replace(passage.fact(index, ""), doubt=passage.owners[index].doubt)
    if result == "negative":
        cleared = spellings(row["clears"])
        for name in cleared if f"ever {row['finding']}" in cleared else spellings(row["finding"]) + cleared:
            yield from _cleared(fact, name, when, float(row["days"]), terminology)
    elif row["finding"]:
        doubt = fact.doubt or ("the result may be denied" if context.assertion is Assertion.ABSENT else "")
        fact = replace(
            fact, concept=terminology.named(row["finding"]), assertion=Assertion.PRESENT, doubt=doubt
        )
        yield fact if when.far <= RECENT_DAYS else replace(fact, certain=None, possible=when, historical=True)


def _cleared(fact: Fact, name: str, when: Window, days: float, terminology: Terminology) -> Iterator[Fact]:
    likely = name.startswith("likely ")
    ever = name.removeprefix("likely ").startswith("ever ")
    fact = replace(
        fact,
        concept=terminology.named(name.removeprefix("likely ").removeprefix("ever ").removeprefix("active ")),
        qualifiers=("active",) if name.startswith("active ") else (),
        assertion=Assertion.ABSENT,
        doubt=fact.doubt or ("the test does not quite rule it out" if likely else ""),
    )
    window = EVER if ever else NOW
    if when.far > days:
        if ever and when.far < inf:
            yield replace(fact, certain=Window(when.far, inf), possible=Window(when.near, inf))
        fact = replace(fact, doubt=fact.doubt or _OLD)
    yield replace(fact, certain=window, possible=window)
