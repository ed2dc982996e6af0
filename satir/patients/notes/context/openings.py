"""The words before a name to whether they can open an assertion of the patient: a label, a subject, a preposition."""

from collections.abc import Sequence
from itertools import pairwise

from satir.language import Mark, Quantity, Time, Word
from satir.language.phrases import cue_words
from satir.language.senses import CUES
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.layout.sections import section_named
from satir.patients.notes.words import words

_WORDS = cue_words("note-constructions")
NOT_OWN = _WORDS["foreign"] | _WORDS["unowned"]
PERSONS = frozenset(word for word in words("female") | words("male") if len(word) > 2)
_RECORDING = _WORDS["labels"] | _WORDS["owns"] | _WORDS["carries"] | _WORDS["asserts"]
_ENDINGS = (
    "al",
    "ic",
    "ive",
    "ous",
    "ar",
    "ary",
    "ory",
    "oid",
    "ly",
    "able",
    "ible",
    "ent",
    "ant",
    "less",
    "ful",
)
_LONGEST_ACRONYM = 4
_REACH = 12


def is_unknown(piece: Piece) -> bool:
    """Whether it is a word that neither the terminology nor a cue table has."""
    return type(piece.lexeme) is Word and not (piece.target or piece.ahead or piece.back)


def is_unread(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a word is unknown, and is not known to describe or measure out what is named beside it."""
    piece = pieces[index]
    word = piece.word
    if not is_unknown(piece) or len(word) < 3 or not word.isalpha() or word.endswith(_ENDINGS):
        return False
    compound = any(
        each.word == "-" and (each.end == piece.start or each.start == piece.end)
        for each in pieces[max(0, index - 1) : index + 2]
    )
    known = word in _WORDS["describes"] or word in _WORDS["dosing"] or word in _WORDS["follows"]
    return not (compound or known or word in _RECORDING or word in CUES["function"])


def may_be_verb(pieces: Sequence[Piece], index: int) -> bool:
    """Whether an unread word stands where a verb does, or ends as one does."""
    before = pieces[index - 1] if index else None
    leads = before is None or before.word in (":", ";", "-", "to", "please") or Sense.CLAUSE in before.ahead
    inflected = pieces[index].word.endswith(("s", "ed")) and not pieces[index].word.endswith(
        ("ss", "us", "is")
    )
    written = lexeme.text if (lexeme := pieces[index].lexeme) else ""
    acronym = written.isupper() and len(written) <= _LONGEST_ACRONYM
    return (leads or inflected) and not acronym and is_unread(pieces, index)


def is_person(piece: Piece) -> bool:
    aged = type(piece.lexeme) is Quantity and (piece.lexeme.age or piece.lexeme.unit in ("m", "°F"))
    return aged or piece.word in PERSONS


def labels_own(pieces: Sequence[Piece], colon: int) -> bool:
    """Whether a label says that what follows is the patient's: "Cardiac:", "CT 3/4:". "Leaflet:" does not."""
    depth = 0
    for piece in reversed(pieces[max(0, colon - _REACH) : colon]):
        depth += (piece.word == ")") - (piece.word == "(")
        if depth > 0 or type(piece.lexeme) in (Time, Quantity, Mark) or len(piece.word) < 2:
            if piece.word in (":", ";"):
                break
        elif piece.word in NOT_OWN or (colon > 1 and pieces[colon - 2].word == "health"):
            return False
        elif not (Sense.LINK in piece.ahead or piece.word in _WORDS["dates"]):
            return not is_unknown(piece) or piece.word in _RECORDING or section_named(piece.word) is not None
    return True


def has_other_subject(pieces: Sequence[Piece], verb: int) -> bool:
    """Whether a verb of having is said of something that is not known to be the patient: "the donor had"."""
    if pieces[verb].word not in _WORDS["having"]:
        return False
    before = [each for each in pieces[max(0, verb - 2 * _REACH) : verb] if not each.word.endswith("ly")]
    if not before:
        return False
    subject = before[-1]
    if subject.word in _WORDS["foreign"] or (type(subject.lexeme) is Quantity and subject.lexeme.unit == "%"):
        return len(before) < _REACH // 2
    if Sense.PATIENT in subject.ahead:
        return len(before) > 1 and before[-2].word in ("his", "her", "another")
    if not is_unknown(subject) or subject.word in _RECORDING or subject.word in CUES["function"]:
        return False
    # A capital may be the patient's name, and a noun after an age or a name is part of a longer subject.
    named = subject.lexeme is not None and not subject.lexeme.text.islower()
    plural = pieces[verb].word in ("are", "have")
    introduced = any(is_person(each) or each.target or Sense.CLAUSE in each.ahead for each in before)
    return not (introduced or (named and not plural) or subject.word in _WORDS["describes"])


def is_unrealised(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a treatment is only what might be: "nervous about taking it", "will need labs while on it"."""
    piece = pieces[index]
    if piece.kind not in TREATMENTS:
        return False
    first = max(0, index - 2 * _REACH)
    cues = (
        at
        for at in range(index - 1, first - 1, -1)
        if pieces[at].ahead & {Sense.USING, Sense.DONE, Sense.STOPPED, Sense.ONSET, Sense.PAST, Sense.STOP}
        or pieces[at] is piece.cue
    )
    if (at := next(cues, None)) is None:
        return False
    clause: list[str] = []
    for each in reversed(pieces[first:at]):
        if each.word in (";", "but", ":", "-", "because") or (each.word == "," and pieces[at].word == "on"):
            break
        clause[:0] = each.words
    cue = pieces[at].word
    if cue in _WORDS["tenseless"]:
        governor = [word for word in clause if word not in ("the", "have", "be")][-2:]
        if not _WORDS["supposes"].isdisjoint((*governor[-1:], " ".join(governor))):
            return True
    if cue not in _WORDS["relative"] or any(
        type(each.lexeme) is Time for each in pieces[index + 1 : index + 3]
    ):
        return False
    # "After surgery she will ..." is as much to come as "she will ... after surgery".
    leading = not clause or clause in (["once"], ["while"], ["when"])
    said = (
        [word for each in pieces[index:][:_REACH] for word in each.words] if leading and cue != "on" else []
    )
    paired = map(" ".join, pairwise(clause))
    return "once" in clause[-1:] or not _WORDS["future"].isdisjoint((*clause, *said, *paired))
