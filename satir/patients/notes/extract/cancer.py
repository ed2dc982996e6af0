"""What a note says of a cancer beyond its name: markers, stage, spread and the site of a bare histology."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from satir.language import Mention, Time, Timing
from satir.logic.atoms import Relation
from satir.logic.intervals import DAYS
from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.extract.biomarkers import biomarkers
from satir.patients.notes.extract.disease_words import ROLES
from satir.patients.notes.extract.staging import categories, kidney_stages, metastases, stages, tnm
from satir.patients.notes.words import words
from satir.patients.record import Assertion, Fact, Subject
from satir.patients.timeline.cancer import SITED, TOLD, primary_cancer
from satir.terminology import Terminology, Trait

_PLATINUM_FREE = 6 * DAYS["month"]
_REACH = 8


class Oncology:
    """Reads a note's cancer facts, given the facts of its names."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._cancer = terminology.named("cancer")
        self._metastasis = terminology.named("metastasis")

    def read(self, passages: Sequence[Passage], stated: Sequence[Fact]) -> list[Fact]:
        diseases = {
            fact.start: fact
            for fact in reversed(stated)  # The fact of a name comes before those that add to it.
            if fact.relation is Relation.DIAGNOSIS and fact.amount is None and fact.doubt != TOLD
        }
        primary = primary_cancer(reversed(diseases.values()), self._terminology)
        found: list[Fact] = []
        for passage in passages:
            found += biomarkers(passage, self._terminology)
            found += stages(passage, diseases, primary)
            found += kidney_stages(passage, diseases)
            found += metastases(passage, self._terminology)
            found += tnm(passage, primary, self._terminology)
            found += [*categories(passage, primary), *_platinum(passage, primary)] if primary else ()
        if primary:
            found += self._sited(passages, diseases)
        return found

    def with_nodes_apart(self, passages: Sequence[Passage], facts: Sequence[Fact]) -> list[Fact]:
        """The same facts, but "metastatic carcinoma in two axillary nodes" is spread to the nodes alone."""
        nodal = {
            piece.start
            for passage in passages
            if passage.spelt & ROLES["node"] and not passage.spelt & ROLES["distant"]
            for piece in passage.pieces
        }
        found = []
        for fact in facts:
            if fact.start in nodal and fact.concept == self._metastasis:
                fact = replace(fact, concept=self._terminology.named("lymph node metastasis"))
            elif fact.start in nodal and self._terminology.has_trait(fact.concept, Trait.GENERIC):
                fact = replace(fact, qualifiers=tuple(q for q in fact.qualifiers if q != "metastatic"))
            found.append(fact)
        return found

    def _is(self, fact: Fact, concept: str) -> bool:
        own = fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT
        return own and concept in self._terminology.ancestors(fact.concept)

    def _sited(self, passages: Sequence[Passage], diseases: Mapping[int, Fact]) -> Iterator[Fact]:
        """Join a bare histology to the organ last named: "a lung mass ... biopsy showed adenocarcinoma"."""
        organ, organs = "", words("organ")
        for passage in passages:
            for index, piece in enumerate(passage.pieces):
                if type(piece.lexeme) is not Mention and organs.isdisjoint(piece.words):
                    continue
                fact = diseases.get(piece.start)
                if not (fact and self._is(fact, self._cancer) and piece.word in words("histology")):
                    organ = self._organ(passage, index, fact) or organ
                elif site := _organ_after(passage, index) or organ:
                    for concept in self._terminology.lookup(f"{site} {piece.word}")[:1]:
                        yield replace(fact, concept=concept, doubt=fact.doubt or SITED)

    def _organ(self, passage: Passage, index: int, disease: Fact | None) -> str:
        """The organ that a piece names as the seat of the patient's cancer, or of a growth."""
        piece = passage.pieces[index]
        label = self._terminology.label(piece.lexeme.concept) if type(piece.lexeme) is Mention else piece.word
        organ = next(filter(words("organ").__contains__, label.lower().split()), "")
        if not organ or passage.polarities[index].cue or passage.owners[index].subject is not Subject.PATIENT:
            return ""
        if disease:
            return (
                organ if self._is(disease, self._cancer) and not self._is(disease, self._metastasis) else ""
            )
        near = passage.pieces[max(0, index - 4) : index + 3]
        return organ if any(not words("growth").isdisjoint(other.words) for other in near) else ""


def _organ_after(passage: Passage, index: int) -> str:
    after = passage.pieces[index + 1 : index + _REACH] if passage.word(index + 1) in ("of", "in") else ()
    return next((word for piece in after for word in piece.words if word in words("organ")), "")


def _platinum(passage: Passage, primary: Fact) -> Iterator[Fact]:
    """A relapse within six months of platinum is resistant, and a later one sensitive."""
    relapsed = False
    for index, piece in enumerate(passage.pieces if "platin" in passage.sentence.text.lower() else ()):
        relapsed |= (
            bool(piece.ahead & {Sense.RELAPSE, Sense.PROGRESSION}) and passage.polarities[index].cue is None
        )
        if relapsed and type(time := piece.lexeme) is Time and time.link and time.length:
            platinum = any("platin" in other.word for other in passage.pieces[index + 1 : index + _REACH])
            longest = time.length.high - (time.timing is Timing.WITHIN)
            if platinum and (longest < _PLATINUM_FREE or time.length.low > _PLATINUM_FREE):
                qualifier = "platinum resistant" if longest < _PLATINUM_FREE else "platinum sensitive"
                fact = replace(passage.fact(index, primary.concept), relation=Relation.DIAGNOSIS)
                yield replace(fact, qualifiers=(qualifier,), doubt="worked out from the time to relapse")
