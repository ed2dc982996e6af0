"""Finds the names of concepts among a text's tokens, preferring the longest, so that none overlap."""

from bisect import bisect_left
from collections.abc import Mapping
from functools import lru_cache
from itertools import groupby

from msgspec import Struct

from satir.language.codes import code_end
from satir.language.measures import MEASURE_NAMES, measurement
from satir.language.numbers import is_digits
from satir.language.qualifiers import DETACHED, read_qualifier
from satir.language.senses import CUES, Sense, Senses, value_after
from satir.language.split_names import split_names
from satir.language.tokens import BREAK, Tokens
from satir.language.units import is_time
from satir.terminology import Kind, Terminology

Candidates = dict[tuple[int, int], tuple[tuple[str, ...], bool]]
"""By first token and stop: the dictionary's concepts, and whether it is an acronym."""


_NO_WORDS = frozenset({BREAK, ""})


class Name(Struct, frozen=True):
    first: int
    stop: int
    sense: Sense
    borrows: bool = False  # Part of its name is written with another conjunct.
    opening: str = ""  # The words that it borrows from the conjunct before it.


class Names:
    """The names found so far, by each token that they cover. `taken` tokens belong to something else."""

    def __init__(self, tokens: Tokens) -> None:
        self.tokens = tokens
        self.at: list[Name | None] = [None] * len(tokens.words)
        self.taken = list(map(_NO_WORDS.__contains__, tokens.words))

    def all(self) -> list[Name]:
        return [name for name, _ in groupby(filter(None, self.at))]

    def put(self, name: Name) -> None:
        """Add a name. Any that it overlaps must lie inside it."""
        self.at[name.first : name.stop] = [name] * (name.stop - name.first)

    def can_cover(self, first: int, stop: int) -> bool:
        """Whether a name here would cut no word, no other name and nothing that is taken."""
        if first < 0 or stop > self.tokens.count or any(self.taken[first:stop]):
            return False
        left, right = self.at[first], self.at[stop - 1]
        cuts = (left and left.first < first) or (right and right.stop > stop)
        return not (cuts or self.tokens.continues(first) or self.tokens.continues(stop))


class NameFinder:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._senses = Senses(terminology)

    def candidates(self, tokens: Tokens, defined: Mapping[str, str]) -> Candidates:
        """Every stretch of whole words that may be a name."""
        starts, ends, words = tokens.starts, tokens.ends, tokens.words
        found: Candidates = {}
        for match in self._terminology.find(tokens.text):
            first, last = bisect_left(starts, match.start), bisect_left(ends, match.end)
            if starts[first] == match.start and ends[last] == match.end and last < tokens.count:
                found[first, last + 1] = match.concepts, match.acronym
        for first, stop, concepts in split_names(tokens, defined, self._terminology):
            found.setdefault((first, stop), (concepts, False))
        for index in tokens.where(MEASURE_NAMES.openers):
            if (measure := MEASURE_NAMES.read(tokens, index)) and not tokens.continues(index):
                stop, concept = measure
                if not tokens.continues(stop) and not _spans_a_value(tokens, index, stop):
                    concepts, acronym = found.get((index, stop), ((), False))
                    found[index, stop] = (concept, *concepts), acronym
        shorts = self._senses.openers.intersection(words).union(map(_first_word, defined))
        for index in tokens.where(shorts):
            if not tokens.continues(index):
                end = tokens.word_end(index)
                for stop in (end, tokens.word_end(end + 1)):
                    written = tokens.written(index, stop)
                    if written in defined or written in self._senses.acronyms:
                        found.setdefault((index, stop), ((), True))
        return found

    def genes(self, tokens: Tokens, candidates: Candidates) -> dict[int, tuple[int, str]]:
        """The longest name of a gene at each token that starts one."""
        kind, gene = self._terminology.kind, Kind.GENE
        # "HIV positive" and "CRP negative" are not about genes, whatever shares their letters.
        found = [
            (*span, concepts[0])
            for span, (concepts, _) in candidates.items()
            if concepts and kind(concepts[0]) is gene
        ]
        return {
            first: (stop, concept)
            for first, stop, concept in sorted(found)
            if not _spans_a_value(tokens, first, stop)
        }

    def choose(self, names: Names, candidates: Candidates, defined: Mapping[str, str]) -> None:
        """Put the longest names first. Of two as long, the later one holds the head noun."""
        tokens = names.tokens
        for first, stop in sorted(candidates, key=lambda span: (span[0] - span[1], -span[0])):
            if any(names.at[first:stop]) or any(names.taken[first:stop]):
                continue
            concepts, acronym = candidates[first, stop]
            if stop - first > 1 and (
                self._is_qualified(tokens, first, stop, candidates)
                or _is_valued_finding(tokens, first, stop)
                or (
                    acronym
                    and not (concepts and measurement(concepts[0]))
                    and _spans_a_value(tokens, first, stop)
                )
            ):
                continue
            sense = self._senses.choose(tokens, first, stop, concepts, acronym, defined)
            if sense and not self._opens_a_code(tokens, stop - 1, sense):
                names.put(Name(first, stop, sense))

    def _opens_a_code(self, tokens: Tokens, last: int, sense: Sense) -> bool:
        """Whether a name's last word is the letters of a code. "AST-120" and "ASA-325" give a value and a dose."""
        if not code_end(tokens, last):
            return False
        numbered = self._terminology.kind(sense.concept) in (Kind.MEASURE, Kind.DRUG, Kind.GENE)
        return not numbered or tokens.words[last + 2].startswith("0")

    def _is_qualified(self, tokens: Tokens, first: int, stop: int, candidates: Candidates) -> bool:
        """Whether a name is better read as a qualifier and a shorter name."""
        qualifier = read_qualifier(tokens, first)
        if not qualifier:
            return False
        rest = candidates.get((tokens.skip(qualifier[0], "-"), stop))
        whole = candidates[first, stop][0]
        if not rest or not rest[0] or not whole or measurement(whole[0]):
            return False
        if rest[0][0] == whole[0]:
            return True
        return (
            qualifier[1] in DETACHED
            and rest[0][0] in self._terminology.ancestors(whole[0])
            and tokens.words[qualifier[0]] not in CUES["partial"]
            and " ".join(tokens.words[first : qualifier[0] + 1]) not in CUES["undivided"]
        )


@lru_cache(1 << 10)
def _first_word(short: str) -> str:
    return Tokens(short).words[0]


def _is_valued_finding(tokens: Tokens, first: int, stop: int) -> bool:
    """Whether "elevated ALT" is followed by its value, which needs the measurement to stand alone."""
    measure = MEASURE_NAMES.read(tokens, first + 1) if tokens.words[first] in CUES["abnormal"] else None
    value = value_after(tokens, stop) if measure and measure[0] >= stop - 1 else None
    return value is not None and not is_time(value.unit)


def _spans_a_value(tokens: Tokens, first: int, stop: int) -> bool:
    """Whether a short name ends in a number that is a result, as "Cr 2" and "CA 9" do."""
    last = stop - 1
    if last == first or not is_digits(tokens.words[last]) or tokens.touches(last):
        return False
    measure = MEASURE_NAMES.read(tokens, first)
    return bool(measure and measure[0] == last) or (not measure and len(tokens.words[first]) < 3)
