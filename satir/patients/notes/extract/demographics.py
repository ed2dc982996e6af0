"""A note's sentences to the facts of the patient's own age and sex. Other people's never count."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.language import Form, Quantity, Time, Timing, readings
from satir.logic.atoms import AGE, FEMALE, MALE
from satir.logic.intervals import DAYS, Interval
from satir.patients.notes.context.cues import Piece, Sense
from satir.patients.notes.layout.parts import Sentence
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.words import words
from satir.patients.record import Amount, Fact

Sentences = Sequence[Sequence[Piece]]

_PEOPLE = frozenset({Sense.FAMILY, Sense.OTHER})
_ARTICLES = ("a", "an", "the", "this")
_OLDEST = 125
_NEWBORN = Interval(0, 28 / DAYS["year"])
_DECADE = re.compile(r"([1-9]0)s")
_PARITY = re.compile(r"g \d\d? p \d+")
_YOUNGEST_MOTHER = 12  # In a child's note, the parity is the mother's.
_REACH = 7
_SLASHED = ("/m",)  # The scanner reads "57/M" as a rate.


def demographics(scanned: Sequence[tuple[Sentence, Sequence[Piece]]]) -> tuple[Fact | None, Fact | None]:
    """The facts of age and of sex, where the note gives them."""
    own = [pieces for sentence, pieces in scanned if sentence.section is not Section.FAMILY]
    ages = [(pieces, index) for pieces in own for index in _ages(pieces)]
    # "A 30-year-old woman brings her 4-year-old son."
    brought = (found for found in ages if any(Sense.BRINGS in piece.ahead for piece in _before(*found, 3)))
    chosen = next(brought, ages[0] if ages else None)
    age = _sharpened(_age_fact(*chosen), own) if chosen else _age_by_birth(own)
    sex = (
        _sex_field(own)
        or (_sex_beside(*chosen) if chosen else None)
        or _sex_named(own)
        or _sex_by_pronoun(own)
        or (
            _sex_by_parity(own)
            if age and age.amount and age.amount.interval.low >= _YOUNGEST_MOTHER
            else None
        )
    )
    if sex and not words("transgender").isdisjoint([piece.word for pieces in own for piece in pieces]):
        sex = replace(sex, doubt="the trial may mean sex at birth")
    return age, sex


def _before(pieces: Sequence[Piece], index: int, count: int) -> Sequence[Piece]:
    return pieces[max(0, index - count) : index]


def _sex_of(word: str) -> str | None:
    last = word.rpartition(" ")[2]
    return FEMALE if last in words("female") else MALE if last in words("male") else None


def _ages(pieces: Sequence[Piece]) -> Iterator[int]:
    for index, piece in enumerate(pieces):
        if type(piece.lexeme) is Quantity and _is_age(pieces, index, piece.lexeme) and _is_own(pieces, index):
            yield index


def _is_age(pieces: Sequence[Piece], index: int, quantity: Quantity) -> bool:
    if quantity.age:
        return True
    before = [piece.word for piece in _before(pieces, index, 4) if piece.word not in (":", "=", "is", "-")]
    after = [piece.word for piece in pieces[index + 1 : index + 3] if piece.word not in ("-", "/", ",")]
    if quantity.ordinal or quantity.second or not 0 <= quantity.interval.low <= _OLDEST:
        return False
    if before[-1:] in (["age"], ["aged"]) or before[-3:] == ["age", "/", "sex"]:
        return before[-2:-1] not in (["bone"], ["mental"], ["maternal"], ["paternal"], ["onset"])
    opening = all(word in (*_ARTICLES, "patient", "pt", "the patient", ",", "(") for word in before[-1:])
    if quantity.unit in ("m", "°F"):  # The scanner reads "67M" and "65F" as a length and a temperature.
        return (
            opening
            and quantity.interval.low.is_integer()
            and quantity.text[-1].isalpha()
            and "°" not in quantity.text
        )
    if quantity.unit not in ("", "year", "month", "week", "day") or quantity.form is not Form.VALUE:
        return False
    if len(before) > 1 and before[-1] == "," and _sex_of(before[-2]) and after[:1] in ([], ["."], ["with"]):
        return True  # "Female, 54".
    return opening and bool(after) and _sex_of(after[0]) is not None


def _is_own(pieces: Sequence[Piece], index: int) -> bool:
    before = [piece for piece in _before(pieces, index, 5) if piece.word not in _ARTICLES]
    if any(Sense.BRINGS in piece.ahead for piece in before[-3:]) and before[-1].word in (
        "her",
        "his",
        "their",
    ):
        return True
    if before and before[-1].word in ("age", "aged", ","):
        before.pop()
    if before and (
        before[-1].word in words("foreign_age") or before[-1].ahead & _PEOPLE or before[-1].word == "was"
    ):
        return False
    if any(piece.ahead & _PEOPLE for piece in before[-2:]) or any(
        piece.word == "when" for piece in before[-3:]
    ):
        return False
    for other, piece in enumerate(pieces[index + 1 : index + 3], index + 1):
        if piece.ahead & _PEOPLE:
            return not before or (other + 1 < len(pieces) and Sense.OF in pieces[other + 1].ahead)
        if piece.ahead or _sex_of(piece.word):
            break
    return True


def _age_fact(pieces: Sequence[Piece], index: int) -> Fact | None:
    piece = pieces[index]
    if type(quantity := piece.lexeme) is not Quantity:
        return None
    if quantity.unit in ("", "m", "°F", *_SLASHED):
        quantity = replace(quantity, unit="year")
    read = readings(AGE, quantity)
    if read.hull is None:
        return None
    amount = Amount(
        read.hull, value=quantity.interval.low if quantity.form is Form.VALUE else None, unit=quantity.unit
    )
    return Fact(AGE, piece.start, piece.end, amount=amount, doubt=read.doubt)


def _sharpened(age: Fact | None, sentences: Sentences) -> Fact | None:
    """A date of birth that agrees with the age says when the next birthday is, which counts as the note ages."""
    born = _age_by_birth(sentences)
    if age and age.amount and born and born.amount and age.amount.interval.contains(born.amount.interval):
        return replace(age, amount=replace(age.amount, interval=born.amount.interval))
    return age


def _age_by_birth(sentences: Sentences) -> Fact | None:
    for pieces in sentences:
        opening = pieces is sentences[0]
        for index, piece in enumerate(pieces):
            if type(piece.lexeme) is Time and (born := _by_birth_date(pieces, index, piece.lexeme)):
                return born
            if opening and (described := _by_description(pieces, index)):
                return described
    return None


def _by_birth_date(pieces: Sequence[Piece], index: int, time: Time) -> Fact | None:
    born = any(other.word.endswith(("dob", "birth", "born")) for other in _before(pieces, index, 2))
    if not born or time.timing is not Timing.AT or time.window.near < 0:
        return None
    # A day's slack either way, since years are not all of one length.
    years = Interval(max(time.window.near - 1, 0), time.window.far + 1).scaled(1 / DAYS["year"])
    if years.high > _OLDEST:
        return None
    amount = Amount(years, value=float(int(years.low)), unit="year")
    return Fact(AGE, pieces[index].start, pieces[index].end, amount=amount)


def _by_description(pieces: Sequence[Piece], index: int) -> Fact | None:
    piece = pieces[index]
    decade = _DECADE.fullmatch(
        "".join(piece.words + (pieces[index + 1].words if index + 1 < len(pieces) else ()))[:3]
    )
    if decade and _in_own_decade(pieces, index):
        years = Interval(int(decade[1]), int(decade[1]) + 10, high_open=True)
        return Fact(AGE, piece.start, piece.end, amount=Amount(years))
    if piece.word in words("newborn") and _is_own(pieces, index):
        return Fact(AGE, piece.start, piece.end, amount=Amount(_NEWBORN), doubt="no age is given")
    return None


def _in_own_decade(pieces: Sequence[Piece], index: int) -> bool:
    """ "A woman in her late 80s", and not "a stroke in her 50s"."""
    before = [
        piece.word for piece in _before(pieces, index, 5) if piece.word not in ("early", "mid", "late", "-")
    ]
    return (
        len(before) > 2
        and before[-2] == "in"
        and before[-1] in ("her", "his")
        and _sex_of(before[-3]) is not None
    )


def _sex_fact(piece: Piece, sex: str, doubt: str = "") -> Fact:
    return Fact(sex, piece.start, piece.end, doubt=doubt)


def _sex_field(sentences: Sentences) -> Fact | None:
    for pieces in sentences:
        for index, piece in enumerate(pieces[:-2]):
            if (
                piece.word in ("sex", "gender")
                and pieces[index + 1].word in (":", "=")
                and (sex := _sex_of(pieces[index + 2].word))
            ):
                return _sex_fact(pieces[index + 2], sex)
    return None


def _sex_beside(pieces: Sequence[Piece], age: int) -> Fact | None:
    quantity = pieces[age].lexeme
    if type(quantity) is Quantity and quantity.unit in ("m", "°F"):
        return _sex_fact(pieces[age], MALE if quantity.unit == "m" else FEMALE)
    if type(quantity) is Quantity and (quantity.unit in _SLASHED or quantity.words[-1] in ("yof", "yom")):
        return _sex_fact(pieces[age], MALE if quantity.words[-1][-1] == "m" else FEMALE)
    for distance, piece in enumerate(pieces[age + 1 : age + 2 * _REACH]):
        if piece.ahead & _PEOPLE and piece.ahead & {Sense.WOMAN, Sense.MAN} and distance < 2:
            return _sex_fact(piece, FEMALE if Sense.WOMAN in piece.ahead else MALE)
        if (sex := _sex_of(piece.word)) and (len(piece.word) > 2 or distance < 3):
            return _sex_fact(piece, sex)
        if piece.ahead & {Sense.VERB, Sense.CLAUSE, Sense.LINK, Sense.OF}:
            break
    for piece in _before(pieces, age, 4):
        if (sex := _sex_of(piece.word)) and piece.word != "ms":
            return _sex_fact(piece, sex)
    return None


def _sex_named(sentences: Sentences) -> Fact | None:
    """A title, or a noun that opens the note: "Mrs Lee", "A pregnant woman"."""
    for pieces in sentences[:3]:
        for index, piece in enumerate(pieces[: 2 * _REACH]):
            written = piece.lexeme.text if piece.lexeme else piece.word
            titled = written in ("Mr", "Mrs", "Ms", "Miss")
            led = any(
                other.ahead & {Sense.LINK, Sense.VERB, Sense.OF} and other.word != "is"
                for other in pieces[:index]
            )
            worded = len(written) > 2 and type(piece.lexeme) is not Quantity  # Not "98.2 °F" or "1.75 m".
            if (sex := _sex_of(piece.word)) and (titled or (worded and not led)):
                return _sex_fact(piece, sex)
    return None


def _sex_by_parity(sentences: Sentences) -> Fact | None:
    found = (piece for pieces in sentences for piece in pieces if _PARITY.fullmatch(" ".join(piece.words)))
    return next((_sex_fact(piece, FEMALE) for piece in found), None)


def _sex_by_pronoun(sentences: Sentences) -> Fact | None:
    found: dict[str, list[Piece]] = {FEMALE: [], MALE: []}
    others = set()
    she, he = words("she"), words("he")
    for pieces in sentences:
        for piece in pieces:
            if piece.word in she or piece.word in he:
                found[FEMALE if piece.word in she else MALE].append(piece)
            elif piece.ahead & _PEOPLE:
                others |= (
                    {FEMALE} if Sense.WOMAN in piece.ahead else {MALE} if Sense.MAN in piece.ahead else set()
                )
    sex, rival = sorted(found, key=lambda each: -len(found[each]))
    if len(found[sex]) == len(found[rival]):
        return None
    doubt = "only pronouns tell the sex" if found[rival] or sex in others else ""
    return _sex_fact(found[sex][0], sex, doubt)
