"""A note's sentences to the time since a habit was given up: "former smoker, 15 pack-years, quit 2001"."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.language import Mention, Time, Timing
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.context.windows import since_ended
from satir.patients.notes.words import words
from satir.patients.record import Assertion, Fact, Subject
from satir.terminology import Kind, Terminology

_HABITUAL = (Kind.DRUG, Kind.CONDITION, Kind.FINDING)
_REACH = 4  # Pieces from the cue to its date, and sentences from the habit to the cue.


def quitting(passages: Sequence[Passage], terminology: Terminology) -> Iterator[Fact]:
    habits = {terminology.named(name) for name in words("habit")}
    sober, quits = words("sober"), words("quit")
    habit, named_in, settled = None, 0, False
    for number, passage in enumerate(passages):
        for index, piece in enumerate(passage.pieces):
            if type(name := piece.lexeme) is Mention and name.kind in _HABITUAL:
                habit, named_in = name.concept if name.concept in habits else None, number
                tense, time = passage.tenses[index], passage.times[index]
                settled = tense is Tense.CURRENT or (
                    tense is Tense.ENDED and bool(time and time.timing is Timing.AT)
                )
            elif piece.word in sober:
                for each in ("alcohol use", "alcohol abuse"):
                    yield from _given_up(passage, index, terminology.named(each))
            elif piece.word in quits and habit and not settled and number - named_in < _REACH:
                yield from _given_up(passage, index, habit)


def _given_up(passage: Passage, cue: int, habit: str) -> Iterator[Fact]:
    following = passage.pieces[cue + 1 : cue + _REACH]
    time = next((piece.lexeme for piece in following if type(piece.lexeme) is Time), None)
    if time is None or time.timing not in (Timing.AT, Timing.FOR) or time.window.near < 0 or time.link:
        return
    # "Quit for 2 years" may be long past, and "quit in 2015 but relapsed" has ended.
    spell = time.timing is Timing.FOR and passage.word(cue) in words("quit") and "since" not in time.words
    undone = any(
        not (words("resumed") | words("unfinished")).isdisjoint(piece.words) for piece in passage.pieces
    )
    fact = passage.fact(cue, habit, time)
    if spell or undone or any(piece.target for piece in following if piece.start < time.start):
        return
    if fact.subject is Subject.PATIENT and passage.polarities[cue].cue is None:
        when = since_ended(time)
        yield replace(
            fact, assertion=Assertion.ABSENT, certain=when.certain, possible=when.possible, doubt=""
        )
