"""What a sentence's place in the layout adds to its words: a form's answer, a row's dates, a list's status."""

import re
from collections.abc import Sequence
from itertools import takewhile

from msgspec.structs import replace

from satir.language import Time, Timing
from satir.logic.intervals import EVER, Window
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.polarity import Polarity, polarities
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.layout.parts import Answer, Period, Sentence, Stretch
from satir.patients.notes.layout.sections import DRUG_LISTS, Section
from satir.patients.notes.layout.wordings import WORDS
from satir.patients.record import Assertion
from satir.terminology import Kind

_ONE_OF = "the form's answer may be about another thing in the same question"
_DENIED_FIELD = re.compile(r"s? ?: *(?:no|none)\.?", re.IGNORECASE)
_DENYING = re.compile(r": *[nN]")
_SUPPOSING = (*DRUG_LISTS, Section.VACCINES)
_STATUS = {Section.STOPPED: Tense.ENDED, Section.HELD: Tense.FADED}


def answered(answer: Answer, pieces: Sequence[Piece]) -> list[Polarity]:
    """A "no" denies all that was asked, as if it stood before it. A "yes" to "stroke or MI" proves neither."""
    if answer.yes is None:
        return [Polarity(Assertion.HYPOTHETICAL)] * len(pieces)
    cue = Piece(answer.written.start, answer.written.end, "yes" if answer.yes else "no", (), None)
    if answer.yes:
        asked = {piece.word for piece in takewhile(lambda piece: piece.word not in ("(", ":"), pieces)}
        either = not asked.isdisjoint(("or", "/", ","))
        return [
            each if each.cue else Polarity(doubt=_ONE_OF * either, cue=cue) for each in polarities(pieces)
        ]
    own = polarities(pieces)
    cue.ahead = frozenset({Sense.ABSENT, Sense.LISTING})
    denied = polarities([cue, *pieces])[1:]
    cue.back = frozenset({Sense.PAST} if answer.asked == EVER else ())
    # A denial that does not reach a name, or that meets another, leaves it unknown.
    return [
        each
        if each.assertion is Assertion.ABSENT and alone.assertion is Assertion.PRESENT
        else Polarity(Assertion.HYPOTHETICAL)
        for each, alone in zip(denied, own, strict=True)
    ]


def placed_polarities(
    sentence: Sentence, pieces: Sequence[Piece], found: Sequence[Polarity]
) -> list[Polarity]:
    """A drug "as needed for nausea" does not say that there is any, nor a list of vaccines that there is measles."""
    placed, needed = [], False
    if not (sentence.doubt or sentence.section in _SUPPOSING or _DENYING.search(sentence.text)):
        return list(found)
    for piece, polarity in zip(pieces, found, strict=True):
        needed = piece.kind is not Kind.DRUG and (needed or not WORDS["needed"].isdisjoint(piece.words))
        supposed = needed and sentence.section in DRUG_LISTS and piece.target
        supposed |= sentence.section is Section.VACCINES and piece.kind is Kind.CONDITION
        if polarity.cue and _is_denied_event(sentence, piece):
            polarity.cue.back |= {Sense.PAST}
        doubted = replace(polarity, doubt=polarity.doubt or sentence.doubt) if sentence.doubt else polarity
        placed.append(Polarity(Assertion.HYPOTHETICAL) if supposed else doubted)
    return placed


def _is_denied_event(sentence: Sentence, piece: Piece) -> bool:
    return piece.word in WORDS["event"] and bool(
        _DENIED_FIELD.fullmatch(sentence.text, piece.end - sentence.start)
    )


def placed_tense(sentence: Sentence, piece: Piece, tense: Tense) -> Tense:
    """The tense of a name, where the layout overrules its sentence's or gives it one."""
    treatment = piece.kind in TREATMENTS
    if treatment and sentence.section in _STATUS and (tense is Tense.UNMARKED or sentence.item):
        return _STATUS[sentence.section]
    if tense is not Tense.UNMARKED:
        return tense
    if sentence.section is Section.RESOLVED:
        return Tense.PAST if treatment else Tense.OVER
    if _is_denied_event(sentence, piece):
        return Tense.PAST
    if answer := sentence.answer:
        if answer.asked:
            return Tense.PAST
        return Tense.CURRENT if piece.kind is Kind.DRUG and sentence.section is Section.NARRATIVE else tense
    if (
        treatment
        and (period := sentence.period)
        and period.start.far >= 0
        and sentence.section is not Section.ALLERGIES
    ):
        if period.ongoing:
            return Tense.CURRENT
        if period.stop is None:
            return Tense.CURRENT if sentence.section is Section.MEDICATIONS else Tense.BEGUN
        if period.stop != period.start:
            return Tense.PAST if period.stop.near >= 0 else Tense.BEGUN
    return tense


def placed_time(sentence: Sentence, piece: Piece) -> Time | None:
    """The time of a name that has none in its own sentence."""
    if sentence.answer and sentence.answer.asked not in (None, EVER):
        return _time(sentence.answer.written, Timing.WITHIN, sentence.answer.asked or EVER)
    if sentence.period:
        return _during(sentence.period, piece, sentence.section is Section.MEDICATIONS)
    if sentence.collected and piece.kind is Kind.MEASURE:
        return _time(Stretch(piece.start, ""), Timing.AT, sentence.collected)
    return None


def _during(period: Period, piece: Piece, current: bool) -> Time:
    start, stop = period.start, period.stop
    goes_on = period.ongoing or (current and stop in (None, start))
    if goes_on and piece.kind in TREATMENTS and start.near >= 0:
        return replace(
            _time(period.written, Timing.FOR, Window(0.0, start.far)), certain=Window(0.0, start.near)
        )
    if stop is None and piece.kind in TREATMENTS:
        return _time(period.written, Timing.AT, start)
    return _time(period.written, Timing.AT, Window(min(stop.near if stop else 0.0, start.near), start.far))


def _time(written: Stretch, timing: Timing, window: Window) -> Time:
    return Time(written.start, written.end, written.text, (written.text,), timing, window)
