"""A note's words on tobacco and alcohol to amounts: "1 ppd x 30 years", "half a pack a day", "2-3 beers nightly"."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from satir.language.measures import CIGARETTES, DRINKS, PACK_YEARS
from satir.logic.intervals import DAYS, Interval
from satir.patients.notes.context.passages import Passage
from satir.patients.record import Amount, Assertion, Fact

_SPELLED = {
    **{"half": 0.5, "1/2": 0.5, "½": 0.5, "1/4": 0.25, "3/4": 0.75, "a": 1, "one": 1, "two": 2, "three": 3},
    **{"four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10, "twenty": 20},
}
_ONE = rf"(?:{'|'.join(_SPELLED)}|\d{{1,3}}(?:\.\d+)?)"
_COUNT = rf"(?<![\w./<>])(?P<low>{_ONE})(?:(?: ?[-–] ?| to | or )(?P<high>{_ONE}))?(?: (?:of )?a)?[ -]?"
_EACH = r" ?(?:/ ?|per |a |each |every |most )?(?P<each>day|daily|d|night|nightly|evening|week|weekly|wk|month|mo)s?\b"
_SMOKED = re.compile(
    rf"{_COUNT}(?:ppd\b|(?P<unit>packs?|pks?|cig\w*)(?: of cigarettes)?{_EACH})"
    r"(?:,? (?:for|x|×) ?(?:the past |the last |about )?(?P<years>\d\d?) ?(?:y|yrs?|years?)\b)?",
    re.I,
)
_DRUNK = re.compile(
    rf"{_COUNT}(?:standard |alcoholic )?"
    r"(?P<unit>drinks?|beers?|cocktails?|units?|shots?(?= of)|glass(?:es)?(?= of wine))"
    rf"(?: of (?:wine|beer|whiske?y|vodka|liquor|alcohol))?{_EACH}",
    re.I,
)
_TOPIC = re.compile("smok|ppd|pack|cig|drink|beer|wine|alcohol|etoh|tob")
_GIVEN_UP = re.compile(
    r"\b(?:former|ex|quit|stopped|previous\w*|used to|smoked|drank|until|past|sober|was|h/o|history)\b", re.I
)
_BOUNDED = re.compile(r"(?:than|to|under|over|least|most|goal|limit|[<>≤≥]) ?$", re.I)
_DAYS = {"w": DAYS["week"], "m": DAYS["month"]}
_CIGARETTES_A_PACK = 20
_DRINKS_A_UNIT = 8 / 14  # A British unit against an American drink, in grams of alcohol.


def habits(passage: Passage) -> Iterator[Fact]:
    text = passage.sentence.text
    lowered = text.lower()
    if not _TOPIC.search(lowered):
        return
    for found in _SMOKED.finditer(text):
        in_packs = not (found["unit"] or "").lower().startswith("cig")
        daily = _daily(found).scaled(_CIGARETTES_A_PACK if in_packs else 1)
        if not _GIVEN_UP.search(text.replace("the past", "")):
            yield from _fact(passage, found, CIGARETTES, daily)
        if found["years"] and "pack year" not in lowered.replace("-", " "):
            smoked = daily.scaled(int(found["years"]) / _CIGARETTES_A_PACK)
            yield from _fact(passage, found, PACK_YEARS, smoked)
    for found in () if _GIVEN_UP.search(text) else _DRUNK.finditer(text):
        weekly = _daily(found).scaled(DAYS["week"])
        if not found["unit"].lower().startswith("unit"):
            yield from _fact(passage, found, DRINKS, weekly)
        elif any(topic in lowered for topic in ("alcohol", "etoh", "drink")):
            yield from _fact(passage, found, DRINKS, weekly.hull(weekly.scaled(_DRINKS_A_UNIT)))


def _daily(found: re.Match[str]) -> Interval:
    low, high = (
        _SPELLED.get(number.lower()) or float(number)
        for number in (found["low"], found["high"] or found["low"])
    )
    days = _DAYS.get((found["each"] or "d")[0].lower(), 1)
    return Interval(min(low, high) / days, max(low, high) / days)


def _fact(passage: Passage, found: re.Match[str], concept: str, amount: Interval) -> Iterator[Fact]:
    start, end = (passage.sentence.start + offset for offset in found.span())
    fact = passage.fact(passage.index_at(start), concept)
    if fact.assertion is Assertion.PRESENT and not _BOUNDED.search(found.string[: found.start()][-8:]):
        yield replace(fact, start=start, end=end, quote=None, amount=Amount(amount))
