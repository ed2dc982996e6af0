"""Cuts a text into lexemes: flat, in order, and covering every token.

Grades and biomarkers are read first, so that "stage III" and "HER2-positive" are never lost inside a dictionary name.
Names come next. Then, from left to right, a time phrase or a quantity wins over any name that is no longer than it.
"""

from collections.abc import Mapping
from datetime import date

from satir.language import quantities, times
from satir.language.abbreviations import defined_abbreviations
from satir.language.biomarkers import BiomarkerReader
from satir.language.composition import Composer
from satir.language.lexemes import Lexeme, Mark, Mention, Qualifier, Quantity, Time, Word
from satir.language.linking import Linker, link_unknown
from satir.language.names import NameFinder, Names, widen
from satir.language.qualifiers import QUALIFIERS, read_qualifier
from satir.language.scales import find_grades
from satir.language.tokens import BREAK, Tokens
from satir.terminology import Terminology

_OPENERS = quantities.OPENERS | times.OPENERS


class Scanner:
    def __init__(self, terminology: Terminology, linker: Linker | None = None) -> None:
        self._terminology = terminology
        self._linker = linker
        self._names = NameFinder(terminology)
        self._composer = Composer(terminology)
        self._biomarkers = BiomarkerReader(terminology)

    def scan(
        self, text: str, abbreviations: Mapping[str, str] | None = None, today: date | None = None
    ) -> list[Lexeme]:
        """Read a text.

        `abbreviations` are those of the whole document, and by default those that `text` defines. Without `today`, a
        calendar date is some time in the past.
        """
        defined = defined_abbreviations(text) if abbreviations is None else abbreviations
        tokens = Tokens(text)
        names = Names(tokens)
        candidates = self._names.candidates(tokens, defined)
        claims: dict[int, Lexeme] = {}
        genes = self._names.genes(tokens, candidates)
        for first, claim in (*find_grades(tokens), *self._biomarkers.find(tokens, genes)):
            stop = first + len(claim.words)
            if not any(names.taken[first:stop]):
                names.taken[first:stop] = [True] * len(claim.words)
                claims[first] = claim
        self._names.choose(names, candidates, defined)
        self._composer.compose(names)
        widen(names, defined)

        lexemes = []
        index = 0
        while index < tokens.count:
            if tokens.words[index] == BREAK:
                index += 1
                continue
            lexeme = claims.get(index) or self._read(names, index, today)
            lexemes.append(lexeme)
            index += len(lexeme.words)
        return link_unknown(text, lexemes, self._linker, self._terminology) if self._linker else lexemes

    def _read(self, names: Names, first: int, today: date | None) -> Lexeme:
        tokens = names.tokens
        word = tokens.words[first]
        name = names.at[first]
        name = name if name and name.first == first else None
        reach = name.stop if name else first
        if word in _OPENERS or "0" <= word[0] <= "9":
            phrase = _read_phrase(names, first, today)
            if phrase and first + len(phrase.words) >= reach:
                return phrase
        if word in QUALIFIERS.openers and (found := read_qualifier(tokens, first)):
            stop, qualifier = found
            if stop >= reach and names.can_cover(first, stop):
                return Qualifier(*tokens.span(first, stop), qualifier)
        if name:
            concept, approximate, qualifiers = name.sense
            kind = self._terminology.kind(concept)
            return Mention(*tokens.span(first, reach), concept, kind, approximate, qualifiers)
        if not word[0].isalnum():
            return Mark(*tokens.span(first, first + 1))
        stop = first + 1
        while tokens.continues(stop) and not names.taken[stop] and not names.at[stop]:
            stop += 1
        return Word(*tokens.span(first, stop))


def _read_phrase(names: Names, first: int, today: date | None) -> Time | Quantity | None:
    quantity = quantities.read_quantity(names.tokens, first)
    for phrase in (times.read_time(names.tokens, first, today, quantity), quantity):
        if phrase and not any(names.taken[first : first + len(phrase.words)]):
            return phrase
    return None
