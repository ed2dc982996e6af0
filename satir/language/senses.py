"""Chooses one concept for an ambiguous name, from its case and the words around it.

A sense that is only a guess is marked approximate, so that nothing is ever proved from it.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from satir.language.conversion import readings
from satir.language.lexemes import Quantity
from satir.language.measures import ACRONYMS, HIV_LOAD, MEASURE_NAMES, measured_in, measurement
from satir.language.phrases import cue_words, spellings
from satir.language.qualifiers import read_qualifier
from satir.language.quantities import read_quantity
from satir.language.tokens import Tokens
from satir.language.units import size
from satir.resources import table
from satir.terminology import Kind, Terminology

CUES = cue_words("senses")
PLAIN = CUES["function"] | CUES["plain"]
_EGFR = "SATIR:egfr"
_EXONS = ("18", "19", "20", "21")  # After "EGFR" these are no filtration rate.
_NEAR = 60
_DOSES = {("mass",), ("mass", "time"), ("mass", "mass"), ("activity",), ("charge",)}


class Sense(Struct, frozen=True):
    concept: str
    approximate: bool = False
    qualifiers: tuple[str, ...] = ()


class Senses:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._acronyms: dict[str, list[dict[str, str]]] = defaultdict(list)
        for row in table("pipelines/cues/acronyms.tsv"):
            self._acronyms[row["acronym"]].append(row)
        self.acronyms = frozenset(self._acronyms)
        self.openers = frozenset(acronym.lower() for acronym in self._acronyms)
        self._expand = lru_cache(1 << 12)(self._sense_of_long_form)

    def choose(
        self,
        tokens: Tokens,
        first: int,
        stop: int,
        concepts: Sequence[str],
        acronym: bool,
        defined: Mapping[str, str],
    ) -> Sense | None:
        """The sense of the name from `first` to `stop`, for which the dictionary has `concepts`."""
        written = tokens.written(first, stop)
        if long := defined.get(written) or defined.get(written.removesuffix("s")):
            if sense := self._expand(long):
                return sense
            concepts = [concept for concept in concepts if self._resembles(concept, long, written)]
        measures = [concept for concept in concepts if measurement(concept)]
        others = [concept for concept in concepts if concept not in measures]
        if measures and _is_elsewhere(tokens, first):
            return None
        if measures and self._is_measured(tokens, first, stop, measures[0], others):
            return Sense(measures[0])
        if written in self._acronyms and not long:
            return self._by_clues(tokens, first, stop, written)
        if not others or (acronym and _is_plain(tokens, first, stop)):
            return None
        if not acronym:
            return None if written.lower() in CUES["function"] else Sense(others[0])
        kind = self._terminology.kind
        others = [concept for concept in others if kind(concept) is not Kind.GENE] or others
        rivals = [
            concept
            for concept in others[1:]
            if kind(concept) is kind(others[0]) and not self._related(concept, others[0])
        ]
        # In mCRC and mCRPC, the small letter is "metastatic".
        spread = (
            written[0] == "m"
            and written[1:].isupper()
            and "C" in written
            and kind(others[0]) is Kind.CONDITION
        )
        return Sense(others[0], bool(rivals) and not long, ("metastatic",) if spread else ())

    def _related(self, first: str, second: str) -> bool:
        return first in self._terminology.ancestors(second) or second in self._terminology.ancestors(first)

    def _sense_of_long_form(self, long: str) -> Sense | None:
        """The concept that a long form names, once any qualifiers are taken from its front."""
        tokens = Tokens(long)
        index = 0
        qualifiers: list[str] = []
        while index < tokens.count:
            measure = MEASURE_NAMES.read(tokens, index)
            if measure and measure[0] == tokens.count:
                return Sense(measure[1])
            if concepts := self._terminology.lookup(tokens.written(index, tokens.count)):
                concept = next(filter(measurement, concepts), concepts[0])
                return Sense(concept, qualifiers=tuple(sorted(qualifiers)))
            found = read_qualifier(tokens, index)
            if not found:
                break
            index = found[0]
            qualifiers.append(found[1])
        return None

    def _resembles(self, concept: str, long: str, short: str) -> bool:
        """Whether an unknown long form is only another wording of the dictionary's sense."""
        if measurement(concept) and len(short) > 3:
            return True
        label = {word[:4] for word in Tokens(self._terminology.label(concept)).words if len(word) > 3}
        shared = label & {word[:4] for word in Tokens(long).words}
        return len(shared) * 2 > len(label)

    def _is_measured(
        self, tokens: Tokens, first: int, stop: int, measure: str, others: Sequence[str]
    ) -> bool:
        words = tokens.words
        written = tokens.written(first, stop)
        if written in CUES["unmeasured"]:
            return False
        value = value_after(tokens, stop)
        if exact := ACRONYMS.get(written.lower()):
            scored = words[stop] in ("score", "scores", "scale", "total", "index", "grade")
            scored = scored or (words[first - 1] in ("on", "mm", "cm", "point") and written.isupper())
            return written == exact and (scored or (value is not None and _suits(measure, value)))
        if measure == _EGFR and written == "EGFR":
            return (
                value is not None
                and _suits(measure, value)
                and words[stop] != "-"
                and value.text not in _EXONS
            )
        if measure == HIV_LOAD and words[first] in ("viral", "vl"):
            suited = _suits(measure, value) if value else "undetectable" in words[first - 1 : stop + 3]
            return suited and _is_of_hiv(tokens, first, bool(value and value.unit))
        if (words[stop] in CUES["reading"] and len(written) > 1) or words[first - 1] == "serum":
            return True
        if "".join(words[first:stop]) in CUES["valued"]:
            return value is not None and not value.age and not value.ordinal and _suits(measure, value)
        if value:
            return size(value.unit).dimension not in _DOSES or bool(readings(measure, value).intervals)
        if words[first - 1] in CUES["specimen"] or Kind.DRUG not in map(self._terminology.kind, others):
            return True
        before = words[first - 2] if words[first - 1] in ("of", "with") else words[first - 1]
        return before not in CUES["dosing"] and words[stop] not in CUES["dosing"] - {"on"}

    def _by_clues(self, tokens: Tokens, first: int, stop: int, acronym: str) -> Sense | None:
        words = tokens.words
        if _is_plain(tokens, first, stop):
            return None
        for row in self._acronyms[acronym]:
            stems = tuple(spellings(row["near"]))
            if (
                not (row["before"] or row["after"] or stems)
                or words[first - 1] in spellings(row["before"])
                or words[stop] in spellings(row["after"])
                or any(word.startswith(stems) for word in words[max(first - _NEAR, 0) : stop + _NEAR])
            ):
                sense = self._expand(row["sense"]) if row["sense"] else None
                return replace(sense, approximate=bool(row["guess"])) if sense else None
        return None


def acronyms_of(diseases: Sequence[str], terminology: Terminology) -> dict[str, str]:
    """The ambiguous acronyms that have one of these diseases as a sense, and so need no other clue."""
    above = {each for disease in diseases for each in terminology.ancestors(disease)}
    return {acronym: sense for acronym, sense, concept in _acronym_senses(terminology) if concept in above}


@lru_cache(4)
def _acronym_senses(terminology: Terminology) -> list[tuple[str, str, str]]:
    return [
        (row["acronym"], row["sense"], concept)
        for row in table("pipelines/cues/acronyms.tsv")
        if row["sense"] and row["acronym"].lower() not in PLAIN
        for concept in terminology.lookup(row["sense"])[:1]
    ]


def _is_of_hiv(tokens: Tokens, first: int, counted: bool) -> bool:
    """Whether the last virus named before a viral load is HIV. With none, a count of copies is taken to be its."""
    before = reversed(tokens.words[max(first - _NEAR, 0) : first])
    virus = next((word for word in before if word in CUES["virus"]), None)
    return virus in ("hiv", "cd") if virus else counted


def _is_elsewhere(tokens: Tokens, first: int) -> bool:
    """Whether a measurement is not of the usual specimen or person: "CSF glucose", "fetal heart rate"."""
    return tokens.words[first - 1 - (tokens.words[first - 1] == "of")] in CUES["elsewhere"]


def value_after(tokens: Tokens, index: int) -> Quantity | None:
    """The quantity that follows a name, with nothing but linking words between."""
    for place in range(index, index + 4):
        if quantity := read_quantity(tokens, place):
            return quantity
        if tokens.words[place] not in CUES["linking"] and tokens.words[place] not in CUES["reading"]:
            break
    return None


def _suits(measure: str, value: Quantity) -> bool:
    """Whether a value suits a doubtful name: "ASA 81 mg" is aspirin, and "T-4" no temperature."""
    reading = readings(measured_in(measure, value.unit), value)
    return bool(reading.intervals) and not reading.doubt


def _is_plain(tokens: Tokens, first: int, stop: int) -> bool:
    """Whether a word in capitals is an ordinary one among others in capitals."""
    if stop - first > 1 or tokens.words[first] not in PLAIN:
        return False
    neighbours = [index for index in (first - 1, stop) if tokens.words[index].isalpha()]
    return tokens.words[first] not in ("all", "as", "us") or any(
        tokens.written(index).isupper() and (len(tokens.words[index]) > 4 or tokens.words[index] in PLAIN)
        for index in neighbours
    )
