"""A sentence to the person whom each thing in it is said of: the patient, a relative or someone else.

A person who is only an informant or a companion ("her mother reports fever") owns nothing.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Quantity, Time
from satir.patients.notes.context.cues import NONE, Piece, Sense, Senses
from satir.patients.record import Subject

_PEOPLE = frozenset({Sense.FAMILY, Sense.OTHER})
_SEXES = frozenset({Sense.WOMAN, Sense.MAN})
_BACK_TO_PATIENT = frozenset({Sense.PATIENT, Sense.COMPLAINT})
_PERSONAL = _PEOPLE | _SEXES | {Sense.PATIENT}
_REACH = 8


class Owner(Struct, frozen=True):
    subject: Subject = Subject.PATIENT
    doubt: str = ""
    sex: Senses = NONE
    cue: Piece | None = None
    aside: bool = (
        False  # Named in passing, so that the sentence's verb is not theirs: "born to a mother with".
    )


PATIENT = Owner()
_UNSURE = Owner(doubt="this may be said of someone else")


def owners(pieces: Sequence[Piece], default: Owner, previous: Owner, patient_sex: Senses) -> list[Owner]:
    """The owner of each piece. `previous` is who the last sentence ended on, whom a pronoun may mean."""
    cued = [piece for piece in pieces if piece.ahead or piece.back or piece.word == "born"]
    if not any(
        piece.ahead & _PERSONAL or Sense.KINSHIP in piece.back or piece.word == "born" for piece in cued
    ):
        return [default] * len(pieces)
    found: list[Owner] = []
    owner, depth, opened_at = default, 0, 0
    for index, piece in enumerate(pieces):
        depth += (piece.word == "(") - (piece.word == ")")
        if depth < opened_at:
            owner, opened_at = default, 0
        if piece.ahead & _PEOPLE:
            if _owns_what_precedes(pieces, index):
                _claim(pieces, index, found)
            elif _owns_what_follows(pieces, index):
                before = _preposition(pieces, index)
                aside = (
                    before is not None
                    and Sense.LINK in before.ahead
                    and _followed_by(pieces, index, ("with",))
                )
                owner, opened_at = replace(_person(piece), aside=aside), depth
        elif piece.word == "to" and any(
            other.word == "born" for other in pieces[max(0, index - _REACH) : index]
        ):
            owner = Owner(Subject.FAMILY, cue=piece, aside=True)
        elif Sense.KINSHIP in piece.back:
            _claim(pieces, index, found)
        elif Sense.CLAUSE in piece.ahead and piece.ahead & _SEXES:
            owner = _pronoun(piece, owner if index else previous, default, patient_sex)
        elif owner is not PATIENT and _returns(piece, owner):
            owner = PATIENT if Sense.PATIENT in piece.ahead else default
        found.append(owner)
    return found


def _person(piece: Piece) -> Owner:
    subject = Subject.OTHER if Sense.OTHER in piece.ahead else Subject.FAMILY
    return Owner(subject, sex=piece.ahead & _SEXES, cue=piece)


def _returns(piece: Piece, owner: Owner) -> bool:
    if Sense.PATIENT in piece.ahead or (owner.aside and Sense.VERB in piece.ahead):
        return True
    unnamed = owner.cue is not None and Sense.KINSHIP in owner.cue.ahead
    return unnamed and (Sense.COMPLAINT in piece.ahead or piece.word in ("but", "who", ";", "however"))


def _pronoun(pronoun: Piece, antecedent: Owner, default: Owner, patient_sex: Senses) -> Owner:
    sex = pronoun.ahead & _SEXES
    if antecedent.subject is Subject.PATIENT or antecedent.sex != sex:
        if sex == patient_sex:
            return PATIENT
        return _UNSURE if patient_sex and default is PATIENT else default
    if default.subject is Subject.FAMILY or (patient_sex and sex != patient_sex):
        return antecedent
    return _UNSURE


def _preposition(pieces: Sequence[Piece], index: int) -> Piece | None:
    """What comes before "his older brother" or "her mother and two aunts"."""
    for piece in reversed(pieces[max(0, index - _REACH) : index]):
        if (
            piece.target
            or piece.word in ("(", ":", "-")
            or piece.ahead & {Sense.LINK, Sense.VERB, Sense.STOP, Sense.BRINGS}
        ):
            return piece
    return None


def _owns_what_precedes(pieces: Sequence[Piece], index: int) -> bool:
    before = _preposition(pieces, index)
    if before is None or Sense.KINSHIP in pieces[index].ahead or before.word not in ("in", "(", ":", "-"):
        return False
    return (before.word == "in" and not _followed_by(pieces, index, ("who",))) or not _has_something(
        pieces, index
    )


def _owns_what_follows(pieces: Sequence[Piece], index: int) -> bool:
    if Sense.KINSHIP in pieces[index].ahead:
        return True
    before = _preposition(pieces, index)
    if before and Sense.BRINGS in before.ahead:
        return False
    if before and before.word in ("by", "per", "with") and not _followed_by(pieces, index, ("who", "whose")):
        return False
    return _has_something(pieces, index)


def _followed_by(pieces: Sequence[Piece], index: int, words: tuple[str, ...]) -> bool:
    return any(piece.word in words for piece in pieces[index + 1 : index + 3])


def _has_something(pieces: Sequence[Piece], index: int) -> bool:
    """Whether the words after a person go on to say what that person has."""
    for other, piece in enumerate(pieces[index + 1 : index + _REACH], index + 1):
        following = pieces[other + 1 : other + 3]
        if Sense.COPULA in piece.ahead and any(
            Sense.INFORMS in each.ahead and each.word != "found" for each in following
        ):
            return False
        if Sense.AND in piece.ahead and not (following and following[0].target):
            return False
        if piece.ahead & {Sense.INFORMS, Sense.OF, Sense.PATIENT, Sense.STOP} or piece.word in (
            ")",
            "for",
            "he",
            "she",
        ):
            return False
        if piece.word == "age":
            continue  # "Colon cancer - father, age 60".
        if piece.ahead & _BACK_TO_PATIENT or piece.word in ("because", "because of", "due to", "after"):
            return False
        verb = piece.ahead & {Sense.VERB, Sense.PAST, Sense.ABSENT, Sense.ONSET, Sense.DONE}
        if verb or piece.target or piece.word in ("with", "w", ":", "died", "passed", "deceased"):
            return not (
                piece.word in ("is", "was", "are")
                and _followed_by(pieces, index + 1, ("concerned", "present"))
            )
    return False


def _claim(pieces: Sequence[Piece], index: int, found: list[Owner]) -> None:
    """Give a person the names just before: "asthma and eczema in his father"."""
    person, named = replace(_person(pieces[index]), sex=NONE), False
    for other in range(index - 1, max(-1, index - 2 * _REACH), -1):
        piece = pieces[other]
        if piece.ahead & {Sense.STOP, Sense.CLAUSE, Sense.VERB} or (
            named and piece.word in (",", "with", ")")
        ):
            return
        if piece.target or type(piece.lexeme) in (Quantity, Time):
            found[other], named = person, named or piece.target
