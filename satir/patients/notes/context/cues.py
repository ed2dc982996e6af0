"""A sentence's lexemes to pieces: each cue phrase becomes one piece, marked with its senses and their direction."""

from collections.abc import Sequence
from enum import auto
from functools import cache
from itertools import pairwise
from math import inf

from msgspec import Struct

from satir.language import (
    Biomarker,
    Grade,
    Lexeme,
    Mark,
    Mention,
    Phrase,
    PhraseTable,
    Qualifier,
    Quantity,
    Time,
    Timing,
)
from satir.language.phrases import spellings
from satir.logic.intervals import Window
from satir.patients.notes.words import words
from satir.resources import table
from satir.symbols import Symbol
from satir.terminology import Kind, Terminology


class Sense(Symbol):
    """What a cue can mean."""

    ABSENT = auto()
    NEGATIVE = auto()  # A test's result: what it looks for is absent, and the test was done.
    LISTING = auto()  # The denial covers a list even with no "or" in it.
    VERBAL = auto()  # The cue governs a verb, which so does not end its scope.
    AFFIRMED = auto()
    DOUBTED = auto()  # Probably absent.
    PSEUDO = auto()  # Looks like a denial, and denies nothing that follows.
    UNCERTAIN = auto()
    LIKELY = auto()  # Present, as the writer's inference.
    CONDITION = auto()  # Opens a clause about what may happen.
    HYPOTHETICAL = auto()

    PAST = auto()
    HAD = auto()  # A condition in the past tense, which may be part of the present illness.
    THEN = auto()  # At some earlier time that is not given.
    OVER = auto()  # Past even if it is of a chronic kind, though not denied.
    CLEARED = auto()  # A condition was present, and is absent now.
    STOPPED = auto()  # The same, of a treatment or a habit.
    ACTIVE = auto()  # A condition is present now.
    USING = auto()  # A treatment goes on now.
    DONE = auto()  # A treatment was given.
    ONSET = auto()  # A date beside it is a beginning.
    PLANNED = auto()
    DECLINED = auto()  # A treatment was spoken of, and not given.
    ALLERGY = auto()

    RELAPSE = auto()
    PROGRESSION = auto()
    FAILURE = auto()  # Of the treatment that follows.

    FAMILY = auto()
    KINSHIP = auto()  # A family history, with nobody named.
    OTHER = auto()
    PATIENT = auto()
    WOMAN = auto()
    MAN = auto()
    INFORMS = auto()  # The person before it speaks of the patient.
    BRINGS = auto()

    COMPLAINT = auto()
    DIAGNOSIS = auto()

    STOP = auto()  # Ends every scope.
    EXCEPTION = auto()
    CAUSE = auto()
    CLAUSE = auto()  # A new subject.
    RELATIVE = auto()
    VERB = auto()
    COPULA = auto()
    LINK = auto()  # A preposition.
    OF = auto()
    AND = auto()
    OR = auto()
    EXAMPLE = auto()
    DETERMINER = auto()
    FILLER = auto()  # Does not narrow a denial.


Senses = frozenset[Sense]
NONE: Senses = frozenset()
TREATMENTS = (Kind.DRUG, Kind.PROCEDURE)
_ANATOMY = Kind.ANATOMY
_RATED = (Biomarker, Grade)
_RESULTS = frozenset({Sense.NEGATIVE, Sense.AFFIRMED})
_BREAKS = frozenset({Sense.AND, Sense.OR, Sense.STOP, Sense.CLAUSE})
_EARLIER = Window(1.0, inf)
_REACH = 10


class Piece(Struct):
    """A lexeme, a cue, or both. Offsets are into the note."""

    start: int
    end: int
    word: str
    words: tuple[str, ...]
    lexeme: Lexeme | None
    kind: Kind | None = None  # Of a mention.
    target: bool = False  # Names something that a patient can have.
    ahead: Senses = NONE
    back: Senses = NONE
    own: Senses = NONE  # What a neighbouring cue, or its own wording, says of this piece alone.
    cue: "Piece | None" = None  # That neighbour.

    def name(self, name: str, own: Senses, terminology: Terminology, approximate: bool = False) -> None:
        """Make it a mention of a concept, if the terminology has one of that name."""
        for concept in terminology.lookup(name)[:1]:
            self.kind, self.own = terminology.kind(concept), own
            self.target = self.kind is not Kind.ANATOMY
            self.lexeme = Mention(
                self.start, self.end, self.word, self.words, concept, self.kind, approximate
            )

    @property
    def separates(self) -> bool:
        """Whether it stands between two items of a list, or two clauses."""
        return self.word in (",", "(", ")", ":", ".") or not self.ahead.isdisjoint(_BREAKS)


class _Entry(Struct, frozen=True):
    looks: dict[str, Senses]
    names: str = ""
    unless: frozenset[str] = frozenset()
    after: frozenset[str] = frozenset()


@cache
def _entries() -> PhraseTable[_Entry]:
    found: dict[str, _Entry] = {}
    for row in table("pipelines/cues/note-wordings.tsv"):
        for phrase in row["phrases"].split("|"):
            senses = frozenset(map(Sense, row["senses"].split()))
            unless, after = (frozenset(spellings(row[column])) for column in ("unless", "after"))
            found[phrase] = _Entry({"own": senses}, row["concept"], unless, after)
    for row in table("pipelines/cues/note-cues.tsv"):
        for phrase in row["phrases"].split("|"):
            looks = found.setdefault(phrase, _Entry({})).looks
            looks[row["looks"]] = looks.get(row["looks"], NONE) | frozenset(map(Sense, row["senses"].split()))
    return PhraseTable(found.items())


def pieces_of(lexemes: Sequence[Lexeme], terminology: Terminology) -> list[Piece]:
    """Find the cues among a sentence's lexemes, and settle which way each looks."""
    pieces, cues = _cut(lexemes, terminology)
    for index, entry in cues:
        _aim(pieces, index, entry.looks)
    therapies = words("treatment")
    for before, piece in pairwise(pieces):
        if piece.word in therapies and before.kind in TREATMENTS:
            # "Statin therapy" names one thing.
            before.own |= piece.own
            piece.target, piece.kind, piece.ahead = False, None, frozenset({Sense.FILLER})
        if piece.cue and piece.cue.word == "non" and len(piece.words) > 1:
            # "Non-bloody diarrhea" is diarrhea.
            piece.name(" ".join(piece.words[1:]), NONE, terminology)
    return pieces


def _cut(lexemes: Sequence[Lexeme], terminology: Terminology) -> tuple[list[Piece], list[tuple[int, _Entry]]]:
    """The pieces, and the place and entry of each that is a cue."""
    entries, free = _entries(), 0
    pieces: list[Piece] = []
    cues = []
    for index, first in enumerate(lexemes):
        if index < free:
            continue
        spelt = first.words
        phrase = entries.at(lexemes, index) if spelt[0] in entries.openers else None
        if phrase and _is_a_cue(lexemes, phrase):
            cues.append((len(pieces), phrase.value))
            pieces.append(_cue(lexemes, phrase, terminology))
            free = phrase.stop
        elif type(first) is Mention:
            target = first.kind is not _ANATOMY
            pieces.append(Piece(first.start, first.end, " ".join(spelt), spelt, first, first.kind, target))
        else:
            pieces.append(
                Piece(first.start, first.end, " ".join(spelt), spelt, first, None, type(first) in _RATED)
            )
    return pieces, cues


def _is_a_cue(lexemes: Sequence[Lexeme], phrase: Phrase[_Entry]) -> bool:
    if phrase.value.after and not _follows(lexemes, phrase.first, phrase.value.after):
        return False
    return phrase.stop > phrase.first + 1 or not _outranks_cue(lexemes[phrase.first], phrase.value)


def _cue(lexemes: Sequence[Lexeme], phrase: Phrase[_Entry], terminology: Terminology) -> Piece:
    first, entry = lexemes[phrase.first], phrase.value
    spelt, ahead = first.words, entry.looks.get("ahead", NONE)
    for index in range(phrase.first + 1, phrase.stop):
        spelt += lexemes[index].words
    whole = phrase.stop == phrase.first + 1 or Sense.USING in ahead
    kept = first if whole and type(first) in (Qualifier, Mark) else None
    piece = Piece(first.start, lexemes[phrase.stop - 1].end, " ".join(spelt), spelt, kept)
    if Sense.THEN in ahead:
        piece.lexeme = Time(piece.start, piece.end, piece.word, spelt, Timing.AT, _EARLIER)
    if entry.names and not (
        entry.unless and any(not entry.unless.isdisjoint(each.words) for each in lexemes)
    ):
        piece.name(entry.names, entry.looks["own"], terminology)
    return piece


def _follows(lexemes: Sequence[Lexeme], index: int, earlier: frozenset[str]) -> bool:
    """Whether shorthand comes after a slash and one of these words, as the "d" of "n/v/d" does."""
    return index > 1 and lexemes[index - 1].word == "/" and lexemes[index - 2].words[-1] in earlier


def _outranks_cue(lexeme: Lexeme, entry: _Entry) -> bool:
    if type(lexeme) is Mention:
        return lexeme.kind in (Kind.MEASURE, Kind.GENE) and not lexeme.text.islower() and not entry.names
    return type(lexeme) in (Time, Quantity, Grade, Biomarker)


def _aim(pieces: list[Piece], index: int, looks: dict[str, Senses]) -> None:
    piece = pieces[index]
    piece.ahead, piece.back = looks.get("ahead", NONE), looks.get("back", NONE)
    if piece.word == "on" and not _treatment_follows(pieces, index):
        piece.ahead -= {Sense.USING}
    if "answer" in looks and _is_answer(pieces, index):
        piece.ahead, piece.back, piece.target = frozenset({Sense.STOP}), looks["answer"], False
        return
    if "both" in looks:
        if _looks_back(pieces, index, looks["both"]):
            piece.back |= looks["both"]
        else:
            piece.ahead |= looks["both"]
    if (
        "last" in looks
        and (named := _neighbour(pieces, index, -1))
        and Sense.OF not in _senses_at(pieces, index + 1)
    ):
        named.own, named.cue = named.own | looks["last"], piece
    elif "next" in looks and (named := _neighbour(pieces, index, 1)):
        named.own, named.cue = named.own | looks["next"], piece


def _treatment_follows(pieces: Sequence[Piece], index: int) -> bool:
    for piece in pieces[index + 1 : index + 7]:
        if piece.target or piece.word in (":", ",", "with", "for", "and"):
            return piece.kind in TREATMENTS or piece.word in (",", "and")
    return False


def _senses_at(pieces: Sequence[Piece], index: int) -> Senses:
    return pieces[index].ahead if index < len(pieces) else NONE


def _is_answer(pieces: Sequence[Piece], index: int) -> bool:
    if index == 0:
        return False
    after = pieces[index + 1] if index + 1 < len(pieces) else None
    closed = after is None or after.word in (",", ".", ";", "(", ")") or type(after.lexeme) is Time
    before = pieces[index - 1]
    in_column = before.target and pieces[index].start - before.end > 1
    return closed and (before.word in (":", "-", "?", "=") or in_column)


def _looks_back(pieces: Sequence[Piece], index: int, senses: Senses) -> bool:
    before = pieces[index - 1] if index else None
    if before is None or (
        before.word in (";", "(") and index + 1 < len(pieces) and pieces[index + 1].word != ")"
    ):
        return False
    if senses & _RESULTS and (before.word == "-" or (before.target and before.kind is not Kind.PROCEDURE)):
        return True
    after = pieces[index + 1] if index + 1 < len(pieces) else None
    if after is None:
        return True
    if after.target or type(after.lexeme) is Qualifier or after.word in ("a", "an", "the", "his", "her"):
        passive = Sense.COPULA in before.ahead and index > 1 and pieces[index - 2].target
        return passive and senses.isdisjoint({Sense.UNCERTAIN, Sense.ONSET, Sense.VERBAL})
    if after.word in (",", ".", ";", ")", "(", "and", "but") or type(after.lexeme) is Time:
        return True
    # "MI was excluded with troponins", "pneumonitis resolved with steroids".
    if after.word == "with" and senses & {Sense.ABSENT, Sense.CLEARED}:
        return before.target or Sense.COPULA in before.ahead
    # Entries are aimed from left to right, so only the words of what follows are known yet.
    leads_on = after.word in (
        "due to",
        "secondary to",
        "from",
        "related to",
        "2 / 2",
        "be",
        "to",
        "for",
        "with",
    )
    return not leads_on and (before.target or Sense.COPULA in before.ahead or before.word in (":", ","))


def _neighbour(pieces: Sequence[Piece], index: int, step: int) -> Piece | None:
    """The name beside a cue. Ahead of it, adjectives may come between."""
    for other in range(index + step, index + step * _REACH, step):
        if not 0 <= other < len(pieces):
            break
        piece = pieces[other]
        if piece.target and type(piece.lexeme) is not Grade:
            return piece
        describes = type(piece.lexeme) in (Qualifier, Grade) or piece.kind is Kind.ANATOMY
        if not (
            piece.word == "-" or (step > 0 and (describes or piece.word in ("a", "an", "the", "his", "her")))
        ):
            break
    return None
