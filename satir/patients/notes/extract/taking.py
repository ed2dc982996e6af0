"""A treatment's place in its sentence to what limits it: as needed, a short course, or words that were not read."""

from collections.abc import Sequence

from satir.language import Quantity, Time, Timing
from satir.language.phrases import cue_words
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.openings import is_unread
from satir.patients.notes.context.passages import Passage
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.terminology import Kind

_WORDS = cue_words("note-constructions")
_REACH = 24


def directions(passage: Passage, index: int) -> Sequence[Piece]:
    """What follows a treatment's name, up to the next treatment or clause."""
    rest = passage.pieces[index + 1 : index + _REACH]
    for at, piece in enumerate(rest):
        brand = at > 0 and rest[at - 1].word in ("(", "-", "/")
        dosed = at + 1 < len(rest) and type(rest[at + 1].lexeme) is Quantity
        listed = piece.word == "," and not (dosed or (passage.sentence.item and index == 0))
        if listed or piece.word in (";", "but") or (piece.kind in TREATMENTS and not brand):
            return rest[:at]
    return rest


def is_as_needed(passage: Passage, index: int) -> bool:
    """ "Oxycodone 5 mg prn" does not say that any was taken. "Oxycodone 5 mg bid and prn" does."""
    said = _spoken(directions(passage, index))
    heading = passage.sentence.heading
    headed = heading is not None and "prn" in heading.text.lower().split()
    if headed or passage.word(index - 1) in ("prn", "as needed", "occasional", "rare"):
        return True
    besides = any(f" {joint} {word} " in said for joint in ("and", "+", "plus") for word in ("prn", "as"))
    limits = any(f" {word} " in said for word in _WORDS["limits"])
    if not limits and any(f" {wording} " in said for wording in _WORDS["provided"]):
        return True
    return not besides and any(f" {wording} " in said for wording in _WORDS["as_needed"])


def is_short_course(passage: Passage, index: int) -> bool:
    """Whether a drug's directions give it an end within days: "x 5 d", "last day 9/28"."""
    after = directions(passage, index)
    said = _spoken(after)
    if any(f" {wording} " in said for wording in _WORDS["cyclic"]):
        return False
    lengths = (piece.lexeme for piece in after if type(piece.lexeme) is Time)
    ordered = any(
        time.timing is Timing.FOR and time.words[0] in ("x", "×") and time.window.far <= EPISODE_DAYS
        for time in lengths
    )
    dosed = any(type(piece.lexeme) is Quantity for piece in after)
    return (ordered and dosed) or any(f" {wording} " in said for wording in _WORDS["bounded"])


def is_one_dose(passage: Passage, index: int) -> bool:
    """Whether the words after a drug speak of one day's dose: "did not take metformin this morning"."""
    said = _spoken(directions(passage, index)[:3])
    return " since " not in said and any(f" {wording} " in said for wording in _WORDS["one_day"])


def is_dated_plainly(passage: Passage, index: int) -> bool:
    """A date shows that a treatment was given only if no unread verb may say what else happened then."""
    pieces, time = passage.pieces, passage.times[index]
    if time and len(time.words) == 2 and time.words[0] == "in" and time.words[1].isalpha():
        return False  # "In March" may be to come.
    following = pieces[index + 1 : index + _REACH // 4]
    lasting = time is not None and time.timing is Timing.FOR and "since" not in time.words
    if lasting and not any(piece.word.endswith("ed") for piece in following):
        return False  # A plan has a length too: "romosozumab for twelve months".
    for other in range(index + 1, min(len(pieces), index + _REACH // 4)):
        piece = pieces[other]
        if type(piece.lexeme) is Time or piece.separates or piece.kind is Kind.CONDITION:
            break
        if Sense.PLANNED in piece.ahead:
            return False
        verb = piece.word.endswith(("ed", "en")) or Sense.COPULA in pieces[other - 1].ahead
        if verb and is_unread(pieces, other) and piece.word not in _WORDS["handles"]:
            return False
    return True


def _spoken(pieces: Sequence[Piece]) -> str:
    return f" {' '.join(piece.word for piece in pieces)} "
