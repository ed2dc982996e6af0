"""An affirmed condition's fact to the same fact as the words near it refine it: its state, count, site or end."""

from msgspec.structs import replace

from satir.language import Quantity, Time, Timing
from satir.language.phrases import cue_words
from satir.language.qualifiers import EPISODES
from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.openings import is_unknown
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.context.windows import GONE
from satir.patients.notes.extract.disease_words import ROLES, has_word
from satir.patients.notes.extract.states import OVER, states
from satir.patients.notes.layout.sections import RECORDED
from satir.patients.notes.words import words
from satir.patients.record import Assertion, Fact
from satir.terminology import Kind, Terminology

_WORDS = cue_words("note-constructions")
_REACH = 6


def refined(
    fact: Fact, passage: Passage, index: int, terminology: Terminology
) -> tuple[Fact, Tense, Time | None]:
    """The fact, with the tense and the time that it then has."""
    tense, time, piece = passage.tenses[index], passage.times[index], passage.pieces[index]
    if tense in GONE and any(
        each.word in words("resumed") for each in passage.pieces[index : index + 2 * _REACH]
    ):
        tense, time = Tense.RECOUNTED, None  # "Quit in 2001 but restarted".
    if settled := states(passage, index, fact, terminology):
        fact = replace(fact, qualifiers=tuple(sorted({*fact.qualifiers, *settled} - {OVER})))
        tense = Tense.OVER if OVER in settled and tense not in GONE else tense
    if terminology.named("infectious disease") in terminology.ancestors(fact.concept):
        tense = Tense.ENDED if OVER in settled and tense is Tense.OVER else tense  # "Hepatitis C, cured".
    if (
        _is_infective(fact, piece.kind, terminology)
        and not fact.qualifiers
        and _is_among_tests(passage, index)
    ):
        fact = replace(fact, assertion=Assertion.HYPOTHETICAL)
    if time and time.timing is Timing.WITHIN and (times := _episodes(passage, index)):
        fact, tense = replace(fact, qualifiers=tuple(sorted({*fact.qualifiers, times}))), Tense.RECOUNTED
    if fact.concept == terminology.named("metastasis") and _reports_brain_imaging(passage, index):
        fact = replace(fact, concept=terminology.named("brain metastasis"))
    if piece.word in words("demeanour") and piece.kind is Kind.CONDITION:
        fact = replace(fact, doubt=fact.doubt or "the note describes the patient so, and gives no diagnosis")
    if passage.word(0) in ("ed", "er") and passage.word(1) == "for" and time is None:
        fact = replace(fact, doubt=fact.doubt or "it may be advice on when to seek care")
    return fact, tense, time


def _is_infective(fact: Fact, kind: Kind | None, terminology: Terminology) -> bool:
    return kind is Kind.ORGANISM or terminology.named("infectious disease") in terminology.ancestors(
        fact.concept
    )


def is_unended(fact: Fact, passage: Passage, index: int) -> bool:
    """Whether nothing puts a condition in the past: no date but its start's, no operation, no "childhood"."""
    time = passage.times[index]
    if time and passage.tenses[index] is not Tense.BEGUN and time.timing is not Timing.FOR:
        return False
    near = passage.pieces[max(0, index - 2) : index + _REACH // 2 + 1]
    ended = has_word(near, "bygone") or any(piece.word in ("s / p", "status post") for piece in near[2:])
    operated = any(piece.kind is Kind.PROCEDURE for piece in passage.pieces[index : index + _REACH])
    return not (ended or operated or fact.doubt) and {"in remission", "inactive"}.isdisjoint(fact.qualifiers)


def names_an_institution(passage: Passage, index: int) -> bool:
    """Whether a name is part of a title such as "Joslin Diabetes Center"."""
    sentence = passage.sentence
    pieces = passage.pieces[index : index + _REACH - 1]
    name, *after = (sentence.text[each.start - sentence.start : each.end - sentence.start] for each in pieces)
    for piece, text in zip(pieces[1:], after, strict=True) if name.istitle() else ():
        if piece.word in ROLES["institution"]:
            return text.istitle()
        if piece.word not in ("and", "&") and not text.istitle():
            break
    return False


def _is_among_tests(passage: Passage, index: int) -> bool:
    """Whether an infection's name is in a bare list of tests or vaccines with one outcome: "HIV, HCV Ab neg"."""
    before = [piece for piece in passage.pieces[max(0, index - _REACH) : index] if not piece.target]
    cues = frozenset[Sense]().union(*(piece.ahead for piece in before))
    had = (
        not cues.isdisjoint({Sense.PAST, Sense.ACTIVE, Sense.DIAGNOSIS}) or passage.word(index - 1) == "with"
    )
    if had or passage.sentence.section in RECORDED or passage.pieces[index].own:
        return False
    listed = False
    for piece in passage.pieces[index + 1 : index + 3 * _REACH]:
        if piece.word in _WORDS["outcomes"] or (listed and piece.words[-1] in _WORDS["outcomes"]):
            return True
        tested = piece.kind in (Kind.MEASURE, Kind.CONDITION, Kind.ORGANISM, Kind.FINDING) or is_unknown(
            piece
        )
        joint = (
            piece.word in (",", "/", ":", "and", "-", ")", "+", "of", "which") or Sense.COPULA in piece.ahead
        )
        if not (tested or joint or piece.word in _WORDS["testing"] or type(piece.lexeme) is Time):
            return False
        if piece.words[0] in _WORDS["follows_up"]:
            return False
        listed |= tested or piece.word in ("and", "+")
    return False


def _reports_brain_imaging(passage: Passage, index: int) -> bool:
    """Whether a scan of the brain, and of nothing else, is what shows this: "brain MRI shows three metastases"."""
    near = passage.pieces[max(0, index - 2 * _REACH) : index + _REACH]
    places = [piece for piece in near if piece.kind in (Kind.ANATOMY, Kind.PROCEDURE)]
    said = {word for piece in places for word in piece.words}
    scanned = any(
        piece.kind is Kind.PROCEDURE and piece.start < passage.pieces[index].start for piece in places
    )
    listed = any(piece.word == "and" for piece in near)
    return scanned and "brain" in said and said <= words("brain_scan") and not listed


def _episodes(passage: Passage, index: int) -> str:
    """The qualifier for "two exacerbations" or "3 episodes of pancreatitis", if there is such a number."""
    for piece in reversed(passage.pieces[max(0, index - _REACH // 2) : index]):
        if type(number := piece.lexeme) is Quantity:
            plural = passage.word(index).endswith("s") or passage.word(index - 2) in words("recurrence")
            counts = plural and not (number.unit or number.ordinal or number.age) and number.interval.low >= 2
            return EPISODES[int(min(number.interval.low, max(EPISODES)))] if counts else ""
        if piece.target or piece.separates:
            break
    return ""
