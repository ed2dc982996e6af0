"""A group of tests that is called normal, as in "CBC and CMP unremarkable", to a normal value of each of its tests."""

from collections.abc import Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from satir.language import PhraseTable, Time
from satir.language.phrases import spellings
from satir.language.tokens import Tokens
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.extract.results import at_time, normal_amounts
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.layout.wordings import WORDS
from satir.patients.record import Assertion, Fact
from satir.resources import table

_JOINERS = (",", "and", "&", "/", "+")
_OPENERS = (
    "",
    "with",
    "has",
    "had",
    "showed",
    "shows",
    "show",
    "revealed",
    "her",
    "his",
    ";",
    ":",
    "(",
    *_JOINERS,
)
_LONGEST_SENTENCE = 400
_MOST_OTHERS = 3  # Words in a row, in a list of groups, that name none.


@cache
def _panels() -> PhraseTable[list[str]]:
    return PhraseTable(
        (name, [f"SATIR:{measure}" for measure in spellings(row["measures"])])
        for row in table("pipelines/cues/note-test-panels.tsv")
        for name in spellings(row["names"])
    )


def normal_panels(passages: Sequence[Passage], stated: Sequence[Fact]) -> Iterator[Fact]:
    """A test whose own value is `stated` in the document is left to that."""
    valued = {fact.concept for fact in stated if fact.amount}
    for passage in passages:
        sentence = passage.sentence
        if sentence.section in (Section.PLAN, Section.SPECIMEN) or len(sentence.text) > _LONGEST_SENTENCE:
            continue
        if passage.spelt & WORDS["normal"] and passage.spelt & _panels().openers:
            found = (fact for fact in _in_sentence(passage) if fact.concept not in valued)
            yield from {(fact.concept, fact.amount): fact for fact in found}.values()


def _in_sentence(passage: Passage) -> Iterator[Fact]:
    sentence, tokens = passage.sentence, Tokens(passage.sentence.text)
    if not WORDS["normal but"].isdisjoint(tokens.words):
        return
    times = [piece.lexeme for piece in passage.pieces if type(piece.lexeme) is Time]
    if len(times) > 1:
        return
    taken = times[0].window if times else sentence.period.start if sentence.period else sentence.collected
    dated = {index for index in range(tokens.count) if _is_in(times, sentence.start + tokens.starts[index])}
    index = 0
    while index < tokens.count:
        stop, measures = _panels().read(tokens, index) or (index + 1, [])
        if measures and (cue := _cue_after(tokens, stop, dated) or _cue_before(tokens, index)):
            start, end = sentence.start + tokens.starts[index], sentence.start + tokens.ends[stop - 1]
            quote = (min(start, sentence.start + cue[0]), max(end, sentence.start + cue[1]))
            at = passage.index_at(start)
            owner = passage.owners[at]
            for concept in measures if passage.polarities[at].assertion is not Assertion.HYPOTHETICAL else ():
                fact = Fact(concept, start, end, subject=owner.subject, doubt=sentence.doubt, quote=quote)
                yield from (replace(at_time(fact, taken), amount=each) for each in normal_amounts(concept))
        index = stop


def _is_in(times: Sequence[Time], offset: int) -> bool:
    return any(time.start <= offset < time.end for time in times)


def _cue_after(tokens: Tokens, first: int, dated: set[int]) -> tuple[int, int] | None:
    """The "normal" that ends a list of groups, and does not describe what follows it."""
    words, index, others = tokens.words, first, 0
    while index < tokens.count:
        word = words[index]
        if word in WORDS["normal"]:
            after = words[index + 1]
            free = not after.isalpha() or after in WORDS["normal end"] or after in WORDS["normal link"]
            return (tokens.starts[index], tokens.ends[index]) if free and not others else None
        if panel := _panels().read(tokens, index):
            index, others = panel[0], 0
            continue
        if word in _JOINERS:
            others = 0
        elif word in WORDS["normal link"] or index in dated:
            # In "CBC pending, TSH is normal" the list has ended. In "CBC and TSH are normal" it has not.
            others = 0 if word in ("are", "were", "all", "both") else others
        elif word.isalnum() and (others or words[index - 1] in _JOINERS) and others < _MOST_OTHERS:
            others += 1
        else:
            return None
        index += 1
    return None


def _cue_before(tokens: Tokens, first: int) -> tuple[int, int] | None:
    """The "normal" of "normal CBC and LFTs"."""
    words = tokens.words
    for index in range(first - 1, max(-1, first - 12), -1):
        if words[index] in WORDS["normal"] and words[index + 1] not in _JOINERS:
            place = index + 1
            while place < first and (found := _panels().read(tokens, place)):
                place = tokens.skip(tokens.skip(found[0], *_JOINERS), "and")
            listed = place == first and words[index - 1] in _OPENERS
            return (tokens.starts[index], tokens.ends[index]) if listed else None
    return None
