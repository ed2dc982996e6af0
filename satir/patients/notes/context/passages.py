"""A sentence with its context worked out: for each piece, whether it is so, of whom, and when."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Mention, Quantity, Time, Timing
from satir.logic.intervals import DAYS, Interval, Window
from satir.patients.notes.context.assertion import led_in, with_standings
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense, Senses
from satir.patients.notes.context.placement import answered, placed_polarities, placed_tense, placed_time
from satir.patients.notes.context.polarity import Polarity, polarities
from satir.patients.notes.context.subjects import PATIENT, Owner, owners
from satir.patients.notes.context.tenses import Tense, tenses, times
from satir.patients.notes.layout.parts import Sentence
from satir.patients.notes.layout.sections import RECORDED, Section
from satir.patients.record import Assertion, Fact, Source, Subject

_SECTION_POLARITY = {
    Section.NEGATIVES: Assertion.ABSENT,
    Section.DIFFERENTIAL: Assertion.UNCERTAIN,
    Section.INDICATION: Assertion.HYPOTHETICAL,
    Section.ADVICE: Assertion.HYPOTHETICAL,
    Section.BOILERPLATE: Assertion.HYPOTHETICAL,
    Section.UNCERTAIN_VARIANTS: Assertion.UNCERTAIN,
}
_CONDITION_TENSE = {Section.HISTORY: Tense.PAST, Section.FAMILY: Tense.PAST}
_TREATMENT_TENSE = {
    Section.HISTORY: Tense.PAST,
    Section.PROBLEMS: Tense.PAST,
    Section.TREATMENTS: Tense.PAST,
    Section.MEDICATIONS: Tense.CURRENT,
    Section.ALLERGIES: Tense.ALLERGIC,
    Section.PLAN: Tense.PLANNED,
}
_LONGEST_QUOTE = 160


class Passage(Struct, frozen=True):
    """The four lists after `pieces` run beside it."""

    sentence: Sentence
    pieces: Sequence[Piece]
    polarities: Sequence[Polarity]
    owners: Sequence[Owner]
    tenses: Sequence[Tense]
    times: Sequence[Time | None]
    targets: Sequence[tuple[int, Piece]]  # The pieces that name what a patient can have, with their places.
    numbers: Sequence[tuple[int, Quantity]]
    spelt: frozenset[str]  # Every token of its pieces.

    def word(self, index: int) -> str:
        """A piece's words; nothing beyond either end."""
        return self.pieces[index].word if 0 <= index < len(self.pieces) else ""

    def index_at(self, offset: int) -> int:
        """The piece that holds an offset into the note."""
        return max(bisect_right(self.pieces, offset, key=lambda piece: piece.start) - 1, 0)

    def fact(self, index: int, concept: str, *shown: Piece | Time | None) -> Fact:
        """A fact at a piece, with its context but not yet its time. Its quote takes in whatever is `shown`."""
        piece, polarity, owner = self.pieces[index], self.polarities[index], self.owners[index]
        start, end = piece.start, piece.end
        for span in (*shown, polarity.cue, piece.cue, owner.cue):
            if span is not None and max(end, span.end) - min(start, span.start) <= _LONGEST_QUOTE:
                start, end = min(start, span.start), max(end, span.end)
        return Fact(
            concept,
            piece.start,
            piece.end,
            assertion=polarity.assertion,
            subject=owner.subject,
            doubt=polarity.doubt or owner.doubt,
            source=Source.DISCUSSION if polarity.discussed else Source.NOTE,
            quote=(start, end) if (start, end) != (piece.start, piece.end) else None,
        )


def passages(
    scanned: Iterable[tuple[Sentence, Sequence[Piece]]], sex: Senses, age: Interval | None
) -> Iterator[Passage]:
    """Work out the context of each sentence, for a patient of this sex and age."""
    previous = PATIENT
    lead: tuple[Sentence, Polarity] | None = None
    for (sentence, pieces), (after, following) in pairwise(chain(scanned, [(Sentence(0, ""), [])])):
        default = Owner(Subject.FAMILY) if sentence.section is Section.FAMILY else PATIENT
        owned = owners(pieces, default, previous, sex)
        previous = [PATIENT, *[owner for owner in owned if owner.sex or owner.doubt]][-1]
        targets = [(index, piece) for index, piece in enumerate(pieces) if piece.target]
        dated = times(pieces)
        for index, piece in targets:
            time = dated[index]
            dated[index] = _by_age(time, age) if time else placed_time(sentence, piece)
        polarised = placed_polarities(sentence, pieces, _polarities(sentence, pieces, following))
        lead = lead if lead and _is_under(sentence, pieces, lead[0]) else None
        if lead and lead[1] != Polarity():
            polarised = [lead[1] if each == Polarity() else each for each in polarised]
        if len(pieces) > 1 and pieces[-1].word == ":" and not sentence.item:
            lead = sentence, led_in(pieces, after.section is not Section.NARRATIVE)
        numbers = [(index, each.lexeme) for index, each in enumerate(pieces) if type(each.lexeme) is Quantity]
        spelt = frozenset([word for piece in pieces for word in piece.words])
        tensed = _tenses(sentence, pieces, targets)
        yield Passage(sentence, pieces, polarised, owned, tensed, dated, targets, numbers, spelt)


def _is_under(sentence: Sentence, pieces: Sequence[Piece], lead: Sentence) -> bool:
    """Whether a sentence is one of the items that a line ending in a colon introduces."""
    heading = sentence.heading
    governed = heading is not None and heading.start <= lead.start < heading.end
    stated = any(piece.ahead & {Sense.VERB, Sense.CLAUSE} or piece.word == ":" for piece in pieces)
    return governed and not (stated or sentence.answer) and (sentence.item or not sentence.text.endswith("."))


def _polarities(sentence: Sentence, pieces: Sequence[Piece], following: Sequence[Piece]) -> list[Polarity]:
    assertion = _SECTION_POLARITY.get(sentence.section)
    if sentence.answer and not assertion:
        return answered(sentence.answer, pieces)
    found = polarities(pieces)
    if assertion:
        silent = assertion is Assertion.HYPOTHETICAL
        return [polarity if polarity.cue and not silent else Polarity(assertion) for polarity in found]
    if sentence.text.endswith("?") and len(pieces) > 1 and not pieces[-2].target:
        return [Polarity(Assertion.UNCERTAIN)] * len(pieces)
    _read_label(pieces, found)
    return with_standings(pieces, found, sentence.section in RECORDED, () if sentence.item else following)


def _read_label(pieces: Sequence[Piece], found: list[Polarity]) -> None:
    """A form's label is a question. It is affirmed only by a value that says something."""
    opening = [piece.word for piece in pieces[:12]]
    if ":" not in opening:
        return
    colon = opening.index(":")
    value = pieces[colon + 1] if colon + 1 < len(pieces) else None
    if value and value.back and Sense.STOP in value.ahead:
        return
    denies = value is None or value.word in ("normal", "none") or value.ahead & {Sense.ABSENT, Sense.NEGATIVE}
    repeated = {piece.lexeme.concept for piece in pieces[colon:] if type(piece.lexeme) is Mention}
    for index, piece in enumerate(pieces[:colon]):
        answered = type(piece.lexeme) is Mention and piece.lexeme.concept in repeated
        if found[index].cue is None and (denies or answered or (value and Sense.ABSENT in value.own)):
            found[index] = Polarity(Assertion.HYPOTHETICAL if value else Assertion.UNCERTAIN)
        elif (
            found[index].cue is None and value and value.ahead & {Sense.STOPPED, Sense.PAST, Sense.UNCERTAIN}
        ):
            found[index] = Polarity(Assertion.UNCERTAIN)


def _tenses(sentence: Sentence, pieces: Sequence[Piece], targets: Sequence[tuple[int, Piece]]) -> list[Tense]:
    found = tenses(pieces)
    for index, piece in targets:
        found[index] = placed_tense(sentence, piece, found[index])
        if found[index] is Tense.UNMARKED:
            by_section = _TREATMENT_TENSE if piece.kind in TREATMENTS else _CONDITION_TENSE
            found[index] = by_section.get(sentence.section, Tense.UNMARKED)
    return found


def _by_age(time: Time, age: Interval | None) -> Time:
    """Turn "at age 8" into days before today."""
    if age is None or time.age is None or time.age.low > age.high:
        return time
    near = max(age.low - time.age.high, 0.0) * DAYS["year"]
    far = (age.high - max(time.age.low, 0.0)) * DAYS["year"]
    if time.timing is Timing.FOR:
        return replace(time, window=Window(0.0, far), certain=Window(0.0, near), length=Interval(near, far))
    return replace(time, window=Window(near, far))
