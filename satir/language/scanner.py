"""Cuts a text into lexemes: flat, in order, and covering every token.

Grades and biomarkers are read first, so that "stage III" and "HER2-positive" are never lost inside a dictionary name.
Names come next. Then, from left to right, a time phrase or a quantity wins over any name that is no longer than it.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import repeat

from satir.language import quantities, times
from satir.language.abbreviations import defined_abbreviations
from satir.language.biomarkers.reader import BiomarkerReader
from satir.language.codes import code_end
from satir.language.composition import Composer
from satir.language.dates import Calendar, mask_end
from satir.language.lexemes import Lexeme, Mark, Mention, Qualifier, Quantity, Time, Word
from satir.language.linking import Linker, link_unknown
from satir.language.names import Candidates, NameFinder, Names
from satir.language.qualifiers import QUALIFIERS, read_qualifier
from satir.language.scales import find_grades
from satir.language.tokens import BREAK, Tokens
from satir.language.unlisted_names import name_unlisted
from satir.language.widen_names import widen_names
from satir.terminology import Terminology

_OPENERS = quantities.OPENERS | times.OPENERS
_HEARTS = quantities.HEARTS | times.HEARTS
_REACH = 12
_NEARSIGHTED = frozenset({"-", "."})
_NOTABLE = QUALIFIERS.openers | {BREAK, "["}
_ENDS_A_WORD = frozenset({"", "¶", *".,;:()/"})


class Scanner:
    def __init__(self, terminology: Terminology, linker: Linker | None = None) -> None:
        self._terminology = terminology
        self._linker = linker
        self._names = NameFinder(terminology)
        self._composer = Composer(terminology)
        self._biomarkers = BiomarkerReader(terminology)

    def scan(
        self, text: str, abbreviations: Mapping[str, str] | None = None, calendar: Calendar | None = None
    ) -> list[Lexeme]:
        """Read a text.

        `abbreviations` are those of the whole document, and by default those that `text` defines. Without `calendar`, a
        calendar date is some time in the past.
        """
        defined = defined_abbreviations(text) if abbreviations is None else abbreviations
        return self.scan_each([text], defined, calendar)[0]

    def scan_each(
        self, texts: Sequence[str], defined: Mapping[str, str], calendar: Calendar | None = None
    ) -> list[list[Lexeme]]:
        """As `scan` does each text. For short ones this is quicker, since each step's code stays in the processor."""
        terminology, linker = self._terminology, self._linker
        every = [Names(Tokens(text)) for text in texts]
        candidates = [self._names.candidates(names.tokens, defined) for names in every]
        claims = list(map(self._claim, every, candidates))
        for names, own in zip(every, candidates, strict=True):
            self._names.choose(names, own, defined)
        for names in every:
            self._composer.compose(names)
        for names in every:
            widen_names(names, defined, terminology)
            name_unlisted(names, defined, terminology)
        found = list(map(self._cut, every, claims, repeat(calendar)))
        return list(map(link_unknown, texts, found, repeat(linker), repeat(terminology))) if linker else found

    def _claim(self, names: Names, candidates: Candidates) -> dict[int, Lexeme]:
        """Takes the tokens of grades and biomarkers, and gives those by their first token."""
        tokens = names.tokens
        claims: dict[int, Lexeme] = {}
        genes = self._names.genes(tokens, candidates)
        found: list[tuple[int, Lexeme]] = [*find_grades(tokens), *self._biomarkers.find(tokens, genes)]
        for first, claim in found:
            stop = first + len(claim.words)
            if not any(names.taken[first:stop]):
                names.taken[first:stop] = [True] * len(claim.words)
                claims[first] = claim
        return claims

    def _cut(self, names: Names, claims: Mapping[int, Lexeme], calendar: Calendar | None) -> list[Lexeme]:
        tokens = names.tokens
        text, words, starts, ends = tokens.text, tokens.words, tokens.starts, tokens.ends
        phrases = _phrase_starts(tokens)
        notable = {*claims, *phrases, *tokens.where(_NOTABLE)}
        lexemes: list[Lexeme] = []
        index = 0
        while index < tokens.count:
            word, start, end = words[index], starts[index], ends[index]
            if index not in notable and not names.at[index]:
                # Most tokens are a mark, or a word that ends here.
                if not word[0].isalnum():
                    lexemes.append(Mark(start, end, text[start:end], (word,)))
                    index += 1
                    continue
                if starts[index + 1] > end or words[index + 1] in _ENDS_A_WORD:
                    lexemes.append(Word(start, end, text[start:end], (word,)))
                    index += 1
                    continue
            if word == BREAK:
                index += 1
                continue
            lexemes.append(claims.get(index) or self._read(names, index, calendar, index in phrases))
            index += len(lexemes[-1].words)
        return lexemes

    def _read(self, names: Names, first: int, calendar: Calendar | None, phrased: bool) -> Lexeme:
        tokens = names.tokens
        word = tokens.words[first]
        name = names.at[first]
        name = name if name and name.first == first else None
        reach = name.stop if name else first
        if tokens.words[first + 1] == ":" and _is_clock(tokens, first) and names.can_cover(first, first + 3):
            return Word(*tokens.span(first, first + 3))
        if phrased:
            phrase = _read_phrase(names, first, calendar)
            if phrase and first + len(phrase.words) >= reach:
                return phrase
        if word in QUALIFIERS.openers and (found := read_qualifier(tokens, first)):
            stop, qualifier = found
            if stop >= reach + bool(name and name.borrows) and names.can_cover(first, stop):
                return Qualifier(*tokens.span(first, stop), qualifier)
        if name:
            sense = name.sense
            kind = self._terminology.kind(sense.concept)
            return Mention(
                *tokens.span(first, reach), sense.concept, kind, sense.approximate, sense.qualifiers
            )
        if (code := code_end(tokens, first)) and not any((*names.at[first:code], *names.taken[first:code])):
            return Word(*tokens.span(first, code))
        if word == "[" and (masked := mask_end(tokens, first)):
            return Word(*tokens.span(first, masked))
        if not word[0].isalnum():
            return Mark(*tokens.span(first, first + 1))
        stop = first + 1
        while tokens.continues(stop) and not names.taken[stop] and not names.at[stop]:
            stop += 1
        return Word(*tokens.span(first, stop))


def _is_clock(tokens: Tokens, first: int) -> bool:
    """Whether this is a time of day or a titre, "8:30" or "1:160", neither of which is two numbers."""
    return tokens.words[first].isdigit() and tokens.words[first + 2].isdigit() and tokens.touches(first + 2)


def _phrase_starts(tokens: Tokens) -> set[int]:
    """Where a quantity or a time may start. Each has a number or a word of time, so most prepositions start none."""
    words, numbers = tokens.words, tokens.numbers()
    found, done = set(numbers), 0
    for heart in sorted([*numbers, *tokens.where(_HEARTS)]):
        for first in range(max(heart - _REACH + 1, done), heart + 1):
            if words[first] in _OPENERS and (first >= heart - 1 or words[first] not in _NEARSIGHTED):
                found.add(first)
        done = heart + 1
    return found


def _read_phrase(names: Names, first: int, calendar: Calendar | None) -> Time | Quantity | None:
    quantity = quantities.read_quantity(names.tokens, first)
    for phrase in (times.read_time(names.tokens, first, calendar, quantity), quantity):
        if phrase and not any(names.taken[first : first + len(phrase.words)]):
            return phrase
    return None


@lru_cache(maxsize=8)
def scanner_of(terminology: Terminology) -> Scanner:
    """One without a linker, made once."""
    return Scanner(terminology)
