"""Turns the scanner's lexemes into terms: each gets a cue that says its role, and brackets become nested terms."""

import re
from collections.abc import Iterator, Sequence
from enum import auto
from functools import cache
from itertools import product

from msgspec import Struct

from satir.language import PhraseTable
from satir.language.lexemes import (
    Biomarker,
    Grade,
    Lexeme,
    Mark,
    Mention,
    Qualifier,
    Quantity,
    Status,
    Time,
    Word,
)
from satir.language.sentences import abbreviates
from satir.resources import table
from satir.symbols import Symbol
from satir.terminology import Kind
from satir.trials.grammar.word_classes import WORDS

_MAX_BRACKETS = 4
_ACRONYM = re.compile(r"[A-Z][a-z]?[A-Z][A-Za-z]{0,5}")


class Cue(Symbol):
    """What a term does. Those before `HEAD` are rows of pipelines/cues/criteria.tsv."""

    FILLER = auto()  # Never narrows a criterion.
    PREPOSITION = auto()
    PERSON = auto()  # The patient.
    VERB = auto()
    AND = auto()
    OR = auto()
    SLASH = auto()
    COMMA = auto()
    STOP = auto()
    COLON = auto()
    NOT = auto()  # Denies the list that follows.
    NON = auto()  # Denies the next name alone.
    NEGATIVE = auto()  # Denies the name beside it.
    NAIVE = auto()  # Never treated with the name beside it.
    POSITIVE = auto()
    WITH = auto()  # What follows holds as well.
    REQUIRING = auto()  # What follows is needed, and perhaps not yet given.
    RELATED = auto()  # What follows holds, in a relation that the logic cannot state.
    METHOD = auto()  # What follows says how it was established.
    EXCEPT = auto()
    IF = auto()
    GUARD = auto()  # The limit beside it is for one sex.
    EXAMPLE = auto()
    DEFINED = auto()
    MUST = auto()
    MUST_NOT = auto()
    ALLOWED = auto()
    BARRED = auto()
    QUANTIFIER = auto()  # How many of a list must hold.
    PAST = auto()
    CURRENT = auto()
    FUTURE = auto()  # During the study.
    RELATION = auto()
    EITHER_SUSPECTED = auto()
    OTHER = auto()  # Other than the disease under study.
    TREATMENT = auto()  # Says nothing beside a treatment's name.
    DISEASE = auto()  # Says nothing beside a condition's name, and alone means the one under study.
    JUDGEMENT = auto()  # Only the study team can say.
    ADEQUACY = auto()  # Names what the limits after it define.
    DURATION = auto()
    COUNT = auto()
    WAIVED = auto()
    INTENT = auto()  # What follows is waived.
    BLOCK = auto()  # What follows is not a fact about the patient.
    SOMEONE_ELSE = auto()
    CONCEPT = auto()  # Names the concept in its value.
    DENIED = auto()  # Denies the concept in its value.
    AGE = auto()
    AGE_GROUP = auto()  # Its value: the years that surely count, then those that may.
    HEALTHY = auto()
    REASON = auto()  # What follows explains the criterion.
    BOUND = auto()  # Makes a bare value a limit.
    VARIANT = auto()  # How a measurement is to be taken, which a record seldom says.
    HEAD = auto()  # A mention, a biomarker or a grade.
    STANDARD = auto()  # A whole clause that most trials have. Its value says which.
    NUMBER = auto()
    TIME = auto()
    QUALIFIER = auto()
    ASIDE = auto()  # In brackets.
    LIST = auto()  # Stands for the bullets under a lead-in.
    PERIOD = auto()
    UNREAD = auto()


class Term(Struct, frozen=True):
    cue: Cue
    start: int
    end: int
    text: str
    value: str = ""
    lexeme: Lexeme | None = None
    inner: tuple["Term", ...] = ()  # An aside's or a standard clause's terms, or a limit's notes.
    copied: bool = False  # Copied from a neighbouring phrase.


Terms = Sequence[Term]
SILENT = frozenset({Cue.FILLER, Cue.PREPOSITION, Cue.PERSON, Cue.VERB, Cue.PERIOD})
SEPARATORS = frozenset({Cue.AND, Cue.OR, Cue.COMMA, Cue.SLASH})
NAMES = frozenset({Cue.HEAD, Cue.CONCEPT, Cue.DENIED, Cue.AGE, Cue.AGE_GROUP, Cue.STANDARD})
_LOOSE = SEPARATORS | {Cue.COLON, Cue.STOP}
_LEXEME_CUES = {
    Mention: Cue.HEAD,
    Biomarker: Cue.HEAD,
    Grade: Cue.HEAD,
    Quantity: Cue.NUMBER,
    Time: Cue.TIME,
    Qualifier: Cue.QUALIFIER,
}


def spell(terms: Terms) -> str:
    """The terms' words, for an opaque atom."""
    if len(terms) == 1:
        return terms[0].text.strip(" ,;:.")
    pieces = [
        term.text if not at or terms[at - 1].end == term.start else f" {term.text}"
        for at, term in enumerate(terms)
    ]
    return "".join(pieces).strip(" ,;:.")


def having(terms: Terms, *cues: Cue) -> list[Term]:
    return [term for term in terms if term.cue in cues]


def first(terms: Terms, *cues: Cue) -> int | None:
    for at, term in enumerate(terms):
        if term.cue in cues:
            return at
    return None


def merged(terms: Terms, cue: Cue = Cue.UNREAD, value: str = "") -> Term:
    return Term(cue, terms[0].start, terms[-1].end, spell(terms), value)


def spellings(pattern: str) -> Iterator[str]:
    choices = [
        [*word.removesuffix("?").split("|"), *([""] if word.endswith("?") else [])]
        for word in pattern.split()
    ]
    return (" ".join(filter(None, words)) for words in product(*choices))


@cache
def _cues() -> PhraseTable[tuple[Cue, str]]:
    return PhraseTable(
        (phrase, (Cue(row["cue"]), row["value"]))
        for row in table("pipelines/cues/criteria.tsv")
        for pattern in row["phrases"].split("; ")
        for phrase in spellings(pattern)
    )


def terms_of(text: str, lexemes: Sequence[Lexeme]) -> list[Term]:
    """Give each lexeme its cue. An unclosed bracket runs to the end, and an unopened one parts two items."""
    levels: list[list[Term]] = [[]]
    opened: list[int] = []
    for term in _tagged(text, lexemes):
        word = term.lexeme.word if type(term.lexeme) is Mark else ""
        if word in ("(", "[", "{") and len(opened) < _MAX_BRACKETS:
            levels.append([])
            opened.append(term.start)
        elif word in (")", "]", "}") and opened:
            _close(levels, opened.pop(), term.end, text)
        else:
            levels[-1].append(term)
    while opened:
        _close(levels, opened.pop(), len(text), text)
    return levels[0]


def _close(levels: list[list[Term]], start: int, end: int, text: str) -> None:
    inner = levels.pop()
    plural = len(inner) == 1 and inner[0].text.lower() in ("s", "es")
    acronym = len(inner) == 1 and inner[0].cue is Cue.UNREAD and bool(_ACRONYM.fullmatch(inner[0].text))
    silent = plural or acronym or all(term.cue in SILENT for term in inner)
    levels[-1].append(
        Term(Cue.FILLER if silent else Cue.ASIDE, start, end, text[start:end], inner=tuple(inner))
    )


def _tagged(text: str, lexemes: Sequence[Lexeme]) -> Iterator[Term]:
    at, cues = 0, _cues()
    while at < len(lexemes):
        lexeme = lexemes[at]
        phrase = cues.at(lexemes, at) if lexeme.words[0] in cues.openers else None
        if phrase is None and type(lexeme) is Word:
            yield Term(Cue.UNREAD, lexeme.start, lexeme.end, lexeme.text, "", lexeme)
            at += 1
            continue
        stop = phrase.stop if phrase else at + 1
        if type(lexeme) is Quantity and (counted := _quantifier(lexemes, at)):
            (cue, value), stop = (Cue.QUANTIFIER, counted[0]), counted[1]
        elif type(lexeme) is Mark and _joins_a_profile(lexemes, at):
            cue, value, stop = Cue.FILLER, "", at + 1
        elif type(lexeme) is Mention and _names_a_place(lexemes, at):
            cue, value, stop = Cue.UNREAD, "", at + 1
        elif phrase and not (stop == at + 1 and _outranks(lexeme, phrase.value[0])):
            cue, value = phrase.value
        else:
            cue, value = (
                _LEXEME_CUES.get(type(lexeme), Cue.UNREAD),
                lexeme.name if type(lexeme) is Qualifier else "",
            )
            if type(lexeme) is Mark:
                cue = _mark(lexemes, at)
        end = lexemes[stop - 1].end
        yield Term(
            cue, lexeme.start, end, text[lexeme.start : end], value, lexeme if stop == at + 1 else None
        )
        at = stop


def _joins_a_profile(lexemes: Sequence[Lexeme], at: int) -> bool:
    """Whether a slash joins results of one tumor, as in "HR+/HER2-", and not choices, as in "KRAS/NRAS mutation"."""
    if lexemes[at].word != "/" or not 0 < at < len(lexemes) - 1:
        return False
    left, right = lexemes[at - 1], lexemes[at + 1]
    if not (type(left) is Biomarker and type(right) is Biomarker) or left.concept == right.concept:
        return False
    receptors = left.qualifiers == ("expression",) and right.qualifiers in (("positive",), ("low",))
    return receptors or Status.NEGATIVE in (left.status, right.status)


def _names_a_place(lexemes: Sequence[Lexeme], at: int) -> bool:
    """Whether a procedure only says where, as in "the injection site", and so need not have been undergone."""
    lexeme = lexemes[at]
    procedure = type(lexeme) is Mention and lexeme.kind is Kind.PROCEDURE
    return procedure and any(after.word in WORDS["place"] for after in lexemes[at + 1 : at + 2])


def _outranks(lexeme: Lexeme, cue: Cue) -> bool:
    """Whether a concept wins over a cue spelt the same: "ALL", or "drug" in "drug or alcohol abuse"."""
    if type(lexeme) is not Mention:
        return False
    if cue is Cue.TREATMENT:
        return lexeme.kind.family is Kind.CONDITION
    return cue is Cue.FILLER and len(lexeme.text) <= 3 and lexeme.text.isupper()


def _quantifier(lexemes: Sequence[Lexeme], at: int) -> tuple[str, int] | None:
    """Read "at least two of", "2 of the 3" or "two or more following"."""
    number = lexemes[at]
    if type(number) is not Quantity or number.unit or number.ordinal or not 0 < number.interval.low < 10:
        return None
    after = [lexeme.word for lexeme in lexemes[at + 1 : at + 6]]
    if after[:1] == ["of"] and any(
        word.isdigit() or word in ("three", "four", "five") for word in after[1:3]
    ):
        after.append("these")
    if not after or not (after[0] in ("of", "following") and {"following", "these", "below"} & set(after)):
        return None
    return str(int(number.interval.low) + number.interval.low_open), at + 2


def _mark(lexemes: Sequence[Lexeme], at: int) -> Cue:
    word = lexemes[at].word
    if word == ".":
        after = lexemes[at + 1] if at + 1 < len(lexemes) else None
        short = at > 0 and (len(lexemes[at - 1].text) == 1 and type(lexemes[at - 1]) is not Mention)
        short = short and lexemes[at - 1].text.isalpha()
        abbreviated = short or (
            at > 0 and (lexemes[at - 1].word == "no" or abbreviates(lexemes[at - 1].text))
        )
        joined = after is not None and after.start == lexemes[at].end and len(after.text) < 3
        return (
            Cue.PERIOD
            if after is None or (after.text[0].isupper() and not abbreviated and not joined)
            else Cue.FILLER
        )
    return Cue.UNREAD if word in "<>≤≥+±%≠~" else Cue.FILLER


def trimmed(terms: Terms) -> Terms:
    start, end = 0, len(terms)
    while start < end and terms[start].cue in _LOOSE:
        start += 1
    while end > start and (terms[end - 1].cue in _LOOSE or terms[end - 1].text in (".", ";")):
        end -= 1
    return terms[start:end]
