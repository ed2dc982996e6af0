"""A test's name, as a laboratory prints it, to the measurement that it is: "BILIRUBIN, TOTAL", "Neutrophils Abs"."""

import re
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from satir.language.measures import ACRONYMS, MEASURE_NAMES, measurement
from satir.language.phrases import spellings
from satir.language.tokens import Tokens
from satir.language.units import read_unit
from satir.logic.atoms import AGE
from satir.patients.notes.layout.parts import NO_LIMITS, Limits
from satir.patients.notes.layout.ranges import BOUND, RANGE, limits_in
from satir.patients.notes.layout.sections import Section, section_named
from satir.patients.notes.layout.wordings import WORDS
from satir.resources import table

_WORD = re.compile(r"[^\W_]+|[#%]")
_LETTERS = re.compile("[a-z]+")
_ASIDE = re.compile(r"[(\[]([^()\[\]]*)[)\]]")
_RANGED = re.compile(rf"(.*?) ?\(({RANGE}|{BOUND}) ?([^()]*)\)")
_IN_PANEL = re.compile(r"([^:]+?)(?:: | [-–—] )(.+)|([^()]+) \(([^()]+)\)")
_LONGEST_NAME = 70


class Analyte(Struct, frozen=True):
    concept: str  # Empty if the name only holds a measurement's, as "urine creatinine" does.
    unit: str = ""  # Where the name gives one: "Hb (g/L)".
    exact: bool = True  # Every word of the name is accounted for.
    limits: Limits = NO_LIMITS  # Where the name gives them: "Hb (12-16 g/dL)".


@cache
def _by_words() -> dict[frozenset[str], str]:
    rows = (row for name in ("scores", "measures") for row in table(f"snomed/curated/{name}.tsv"))
    return {
        frozenset(_WORD.findall(name.lower())): row["id"]
        for row in rows
        for name in (row["label"], *spellings(row["aliases"]))
        if row["id"] != AGE
    }


@cache
def _telling_words() -> frozenset[str]:
    """The longest word of each measurement's name. A text with none of them names none."""
    names = [*map(" ".join, map(sorted, _by_words())), *ACRONYMS]
    return frozenset(max(_LETTERS.findall(name), key=len) for name in names)


@lru_cache(1 << 12)
def unit_named(text: str) -> str:
    """The unit that a text is, with nothing left over."""
    tokens = Tokens(text)
    found = read_unit(tokens, 0) if tokens.count else None
    return found[1] if found and found[0] == tokens.count else ""


def analyte_named(name: str) -> Analyte | None:
    """The order of the words does not matter. A name with no measurement's in it is `None`."""
    name = " ".join(name.split()).strip(":,-=*• ")
    if len(name) > _LONGEST_NAME or _telling_words().isdisjoint(_LETTERS.findall(name.lower())):
        return None
    return _analyte(name)


@lru_cache(1 << 12)
def _analyte(name: str) -> Analyte | None:
    if (ranged := _RANGED.fullmatch(name)) and (bare := analyte_named(ranged[1])):
        unit = unit_named(ranged[3])
        if unit or not ranged[3]:
            return replace(bare, unit=unit or bare.unit, limits=limits_in(ranged[2]))
    # A panel's name may stand before its first test's: "CBC: WBC", "Tumor markers (CEA)".
    if (panel := _IN_PANEL.fullmatch(name)) and section_named(panel[1] or panel[3]) is Section.RESULTS:
        return analyte_named(panel[2] or panel[4])
    return _by_its_words(name)


def _by_its_words(name: str) -> Analyte | None:
    head, _, tail = name.rpartition(",")
    unit = unit_named(tail) if head and "/" in tail else ""
    name = head if unit else name
    asides = set[str]()
    for aside in _ASIDE.findall(name):
        if len(aside) > 1 or aside in "%L":
            unit = unit or unit_named(aside)
        asides.update(() if unit_named(aside) else _WORD.findall(aside.lower()))
    words = frozenset(_WORD.findall(_ASIDE.sub(" ", name).lower()))
    unit = "%" if "%" in words else unit
    words -= {"%"}
    known = _by_words()
    for tried in (words | asides, (words | asides) - WORDS["test filler"]):
        if tried in known:
            return _checked(name, known[tried], unit)
    spare = sorted(words & WORDS["test filler"])
    core = words - WORDS["test filler"]
    for tried in (words, *(core | {word} for word in spare), core):
        if tried in known:
            other = not asides.isdisjoint(
                WORDS["test other"] - {"index", "ratio", "volume", "mean", "fraction"}
            )
            return Analyte("") if other else _checked(name, known[tried], unit)
    tokens = Tokens(name)
    inside = [
        found[1]
        for index in range(tokens.count)
        if (found := MEASURE_NAMES.read(tokens, index))
        and not tokens.continues(found[0])
        and not tokens.continues(index)
        and (found[0] > index + 1 or len(tokens.words[index]) > 2 or "/" in name)
    ]
    if not inside or inside[0] == AGE or not measurement(inside[0]):
        return None
    other = not (words | asides).isdisjoint(WORDS["test other"])
    if len(set(inside)) > 1 and not other:
        return None  # "AST/ALT" is paired with its values as prose is.
    return Analyte("" if other else inside[0], unit, exact=False)


def _checked(name: str, concept: str, unit: str) -> Analyte | None:
    """Two names with a slash between are a ratio or a pair, in which the order does matter: "K/L", "AST/ALT"."""
    if "/" in name and not MEASURE_NAMES.read(Tokens(name), 0):
        return Analyte(concept, unit, exact=len(name) > 12)
    return Analyte(concept, unit)
