"""Ratings of severity as facts about the conditions beside them: "grade 2 neuropathy", "rash (G1)", "pain 7/10"."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from satir.language import Form, Mention, Quantity
from satir.language.measures import OTHER_TOXICITY, PAIN_SCORE, TOXICITY
from satir.language.quantities import GRADE
from satir.logic.atoms import Aspect
from satir.logic.intervals import NOW, Interval
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.record import Amount, Assertion, Fact
from satir.terminology import Kind, Terminology

_SHORT = re.compile(r"G([0-4])")
_EFFECTS = r"(?:toxicit(?:y|ies)|side[- ]effects|adverse (?:events|effects))"
_NOUNS = frozenset({"toxicity", "toxicities", "effects", "events"})
_RECOVERED = re.compile(
    rf"\bno (?:residual|lingering|persistent|ongoing|unresolved) (?:[\w-]+ ){{0,2}}{_EFFECTS}"
    rf"|\b{_EFFECTS} (?:\w+ ){{0,5}}resolved|\brecovered (?:well )?from (?:\w+ ){{0,3}}{_EFFECTS}",
    re.IGNORECASE,
)
_RESERVED = re.compile(
    r"\b(?:not|except|but|other than|apart|aside|once|until|if|when|most|partially)\b", re.IGNORECASE
)
_REACH = 8
_WORST_PAIN = 10
_OUT_OF_TEN = Interval.point(_WORST_PAIN)
_LINKS = frozenset(
    {
        ",",
        ":",
        "-",
        "(",
        "is",
        "was",
        "remains",
        "now",
        "stable",
        "at",
        "to",
        "improved",
        "ctcae",
        "has",
        "from",
        "persists",
        "rated",
        "rates",
        "it",
        "as",
        "of",
    }
)
_BREAKS = frozenset({",", ";", ")", "and", "with", "no", "but", "or"})
_OVER = frozenset({"resolved", "previously", "prior", "history", "had", "peak", "peaked", "if"})
_ENDED = frozenset({"resolved", "recovered", "resolution", "normalized", "normalised", "settled"})
_EPISODE = frozenset(
    {"complicated", "episode", "hospitalized", "hospitalised", "admitted", "admission", "during"}
)
_LASTING = frozenset(
    {
        "persists",
        "persistent",
        "persisting",
        "ongoing",
        "residual",
        "remains",
        "now",
        "still",
        "stable",
        "not",
    }
)


def grades(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    pieces = passage.pieces
    yield from _recovered(passage)
    for at, piece in enumerate(pieces if passage.numbers or "g" in passage.spelt else ()):
        if type(rating := piece.lexeme) is not Quantity and piece.words[0] != "g":
            continue
        if type(rating) is Quantity and rating.second == _OUT_OF_TEN:
            yield from _pain(passage, at, rating, terminology)
        grade = _grade(piece)
        name = grade and (
            _named_after(passage, at) or _named_before(passage, at) or _named_alone(passage, at)
        )
        if not grade or not name or terminology.named("neoplasm") in terminology.ancestors(name[1].concept):
            continue
        fact = passage.fact(name[0], name[1].concept, piece)
        around = {
            word
            for each in pieces[max(min(at, name[0]) - 3, 0) : max(at, name[0]) + 4]
            for word in each.words
        }
        if _is_bygone(passage, at, name[0]):
            continue
        if fact.assertion is Assertion.PRESENT and not around & _OVER and passage.word(at - 1) != "from":
            dated = fact.possible if fact.historical or passage.times[name[0]] else NOW
            if passage.tenses[name[0]] is Tense.PAST and grade.high > 1:
                fact = replace(fact, doubt=fact.doubt or "the grade is told of in the past")
            yield replace(fact, amount=Amount(grade, Aspect.GRADE), possible=dated, chief=False, listed=False)


def _is_bygone(passage: Passage, grade: int, name: int) -> bool:
    """Whether the grade is that of an episode: "complicated by grade 3 colitis", "grade 3 rash in 2024, resolved"."""
    pieces = passage.pieces
    stop = next((at for at in range(grade + 1, len(pieces)) if _grade(pieces[at])), len(pieces))
    before = {word for piece in pieces[max(min(grade, name) - _REACH, 0) : grade] for word in piece.words}
    after = {word for piece in pieces[grade:stop] for word in piece.words}
    if not _LASTING.isdisjoint(before | after):
        return False
    return not _ENDED.isdisjoint(after) or not _EPISODE.isdisjoint(before | after)


def _recovered(passage: Passage) -> Iterator[Fact]:
    """Read "toxicities have resolved" and "no residual side effects"."""
    found = _RECOVERED.search(passage.sentence.text) if passage.spelt & _NOUNS else None
    if found and not _RESERVED.search(passage.sentence.text):
        start, end = (passage.sentence.start + offset for offset in found.span())
        for concept in (TOXICITY, OTHER_TOXICITY):
            yield Fact(concept, start, end, amount=Amount(Interval(0, 1)))


def _pain(passage: Passage, at: int, rating: Quantity, terminology: Terminology) -> Iterator[Fact]:
    name = _named_after(passage, at) or _named_before(passage, at)
    if (
        name
        and rating.interval.high <= _WORST_PAIN
        and terminology.named("pain") in terminology.ancestors(name[1].concept)
    ):
        fact = passage.fact(name[0], PAIN_SCORE, passage.pieces[at])
        if fact.assertion is Assertion.PRESENT and not fact.historical:
            amount = Amount(rating.interval, value=rating.interval.low)
            yield replace(fact, amount=amount, possible=NOW, chief=False, listed=False)


def _grade(piece: Piece) -> Interval | None:
    lexeme = piece.lexeme
    if type(lexeme) is Quantity:
        narrow = lexeme.form is Form.VALUE or lexeme.interval.high - lexeme.interval.low == 1
        return lexeme.interval if lexeme.unit == GRADE and narrow else None
    short = _SHORT.fullmatch(lexeme.text) if lexeme else None
    return Interval.point(int(short[1])) if short else None


def _condition(piece: Piece) -> Mention | None:
    lexeme = piece.lexeme
    return lexeme if type(lexeme) is Mention and lexeme.kind.family is Kind.CONDITION else None


def _named_after(passage: Passage, grade: int) -> tuple[int, Mention] | None:
    for at, piece in enumerate(passage.pieces[grade + 1 : grade + _REACH], grade + 1):
        if name := _condition(piece):
            return at, name
        if piece.word in _BREAKS or _grade(piece):
            break
    return None


def _named_before(passage: Passage, grade: int) -> tuple[int, Mention] | None:
    for at in range(grade - 1, max(grade - _REACH, -1), -1):
        if name := _condition(passage.pieces[at]):
            return at, name
        if passage.word(at) not in _LINKS and not (
            passage.word(at - 1) == "from" and _grade(passage.pieces[at])
        ):
            break
    return None


def _named_alone(passage: Passage, grade: int) -> tuple[int, Mention] | None:
    """The one condition in the sentence before a grade in brackets: "numbness in both feet (grade 2)"."""
    if passage.word(grade - 1) != "(":
        return None
    first = max(grade - 3 * _REACH, 0)
    names = [(at, name) for at in range(first, grade) if (name := _condition(passage.pieces[at]))]
    return names[0] if len(names) == 1 else None
