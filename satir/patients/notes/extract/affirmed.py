"""A note's sentences to the text that is searched with: the words that are about the patient and not denied."""

from collections.abc import Iterable, Iterator

from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.layout.sections import Section
from satir.patients.record import Assertion, Subject

_UNAFFIRMED = (Assertion.ABSENT, Assertion.HYPOTHETICAL)
_SILENT = (Section.ALLERGIES, Section.ADVICE, Section.NEGATIVES, Section.BOILERPLATE)


def affirmed(passages: Iterable[Passage]) -> str:
    """The note less its headings and what is denied, supposed or someone else's."""
    kept = (
        " ".join("".join(_kept(passage)).split())
        for passage in passages
        if passage.sentence.section not in _SILENT
    )
    return "\n".join(sentence for sentence in kept if any(map(str.isalnum, sentence)))


def _kept(passage: Passage) -> Iterator[str]:
    patient = Subject.PATIENT
    dropped = {index for index, each in enumerate(passage.polarities) if each.assertion in _UNAFFIRMED}
    dropped.update([index for index, owner in enumerate(passage.owners) if owner.subject is not patient])
    dropped.update([index for index, _ in passage.targets if passage.tenses[index] is Tense.ALLERGIC])
    cues = {cue.start for index in dropped if (cue := passage.polarities[index].cue)}
    text, offset, position = passage.sentence.text, passage.sentence.start, 0
    for index, piece in enumerate(passage.pieces if dropped else ()):
        if index in dropped or piece.start in cues:
            yield text[position : piece.start - offset]
            position = piece.end - offset
    yield text[position:]
