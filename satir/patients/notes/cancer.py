"""What a note says of a cancer beyond its name: biomarkers, stage, spread and response to platinum."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from satir.language import Biomarker, Grade, Mention, Quantity, Status, Time, Timing
from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import DAYS, EVER, Interval
from satir.patients.notes.cues import Piece, Sense
from satir.patients.notes.passages import Passage
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact, Subject
from satir.terminology import Kind, Terminology

_STAGE_FOUR = Interval(40, 50, high_open=True)
_SPREAD = frozenset({"metastatic", "recurrent"})
_PLATINUM_FREE = 6 * DAYS["month"]
_TNM = re.compile(
    r"\b[cpy]{0,2}T(?:[0-4][a-d]?|is|[xX])[ ,]{0,2}[cp]?N(?P<nodes>[0-3xX])[a-c]?(?:[ ,]{0,2}[cp]?M(?P<distant>[01xX])[a-d]?)?\b"
)
_STAINED = {"er": "estrogen receptor", "pr": "progesterone receptor", "pd - l 1": "PD-L1", "pdl 1": "PD-L1"}
_REACH = 8


class Oncology:
    """Reads a note's cancer facts, given the facts of its names."""

    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._cancer = terminology.named("cancer")
        self._metastasis = terminology.named("metastasis")
        self._distant = terminology.named("distant metastasis")
        self._nodes = terminology.named("lymph node metastasis")

    def read(self, passages: Sequence[Passage], stated: Sequence[Fact]) -> list[Fact]:
        diseases = {
            fact.start: fact for fact in stated if fact.relation is Relation.DIAGNOSIS and fact.amount is None
        }
        primary = self._primary(list(diseases.values()))
        found: list[Fact] = []
        for passage in passages:
            found += _biomarkers(passage, self._terminology)
            found += _stages(passage, diseases, primary)
            found += self._sites(passage)
            found += self._tnm(passage)
            found += self._platinum(passage, primary) if primary else ()
        if primary:
            found += self._sited(passages, diseases)
        return list(self._with_spread(found, [*stated, *found], primary))

    def _is(self, fact: Fact, concept: str) -> bool:
        own = fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT
        return own and concept in self._terminology.ancestors(fact.concept)

    def _primary(self, diseases: Sequence[Fact]) -> Fact | None:
        """The patient's cancer: the first that is named, with a doubt if there is another."""
        cancers = [
            fact for fact in diseases if self._is(fact, self._cancer) and not self._is(fact, self._metastasis)
        ]
        if not cancers:
            return None
        first, ancestors = min(cancers, key=lambda fact: fact.historical), self._terminology.ancestors
        alone = all(
            fact.concept in ancestors(first.concept) or first.concept in ancestors(fact.concept)
            for fact in cancers
        )
        return first if alone else replace(first, doubt=first.doubt or "the note names more than one cancer")

    def _sited(self, passages: Sequence[Passage], diseases: dict[int, Fact]) -> Iterator[Fact]:
        """Join a bare histology to the organ last named: "a lung mass ... biopsy showed adenocarcinoma"."""
        organ = ""
        for passage in passages:
            for index, piece in enumerate(passage.pieces):
                fact = diseases.get(piece.start)
                if fact and self._is(fact, self._cancer) and piece.word in words("histology"):
                    after = (
                        word for other in passage.pieces[index + 1 : index + _REACH] for word in other.words
                    )
                    site = (
                        next((word for word in after if word in words("organ")), "")
                        if passage.word(index + 1) in ("of", "in")
                        else ""
                    )
                    for concept in self._terminology.lookup(f"{site or organ} {piece.word}")[
                        : bool(site or organ)
                    ]:
                        yield replace(
                            fact,
                            concept=concept,
                            doubt=fact.doubt or "its site is named elsewhere in the note",
                        )
                elif (
                    passage.polarities[index].cue is None and passage.owners[index].subject is Subject.PATIENT
                ):
                    mention = piece.lexeme if piece.target and isinstance(piece.lexeme, Mention) else None
                    named = (
                        self._terminology.label(mention.concept).lower().split() if mention else piece.words
                    )
                    lesion = fact or not words("growth").isdisjoint(
                        word
                        for other in passage.pieces[max(0, index - 4) : index + 3]
                        for word in other.words
                    )
                    if lesion and not (
                        fact and (self._is(fact, self._metastasis) or not self._is(fact, self._cancer))
                    ):
                        organ = next((word for word in named if word in words("organ")), organ)

    def _sites(self, passage: Passage) -> Iterator[Fact]:
        """ "Metastatic to liver and bone"."""
        spreading = False
        for index, piece in enumerate(passage.pieces):
            if piece.word in ("to", "in", "involving") and passage.word(index - 1).rpartition(" ")[
                2
            ] in words("spread"):
                spreading, cue = True, index - 1
            elif spreading and piece.kind is Kind.ANATOMY:
                named = self._terminology.lookup(f"{piece.word} metastasis") or (self._metastasis,)
                fact = passage.fact(cue, named[0], piece)
                if fact.assertion is not Assertion.ABSENT or named[0] != self._metastasis:
                    yield replace(fact, start=piece.start, end=piece.end, relation=Relation.DIAGNOSIS)
            elif piece.target or piece.ahead & {
                Sense.VERB,
                Sense.STOP,
                Sense.LINK,
                Sense.ABSENT,
                Sense.CLAUSE,
            }:
                spreading = False

    def _tnm(self, passage: Passage) -> Iterator[Fact]:
        """The nodes and metastases of "pT2 N1 M0", which were so when the cancer was staged."""
        for match in _TNM.finditer(passage.sentence.text):
            start, end = (passage.sentence.start + offset for offset in match.span())
            index = passage.index_at(start)
            for rank, concept in ((match["nodes"], self._nodes), (match["distant"], self._distant)):
                if rank and rank.isdigit():
                    fact = replace(
                        passage.fact(index, concept), start=start, end=end, relation=Relation.DIAGNOSIS
                    )
                    denied = replace(fact, assertion=Assertion.ABSENT, doubt="so it was at staging")
                    yield denied if rank == "0" else replace(fact, certain=None, possible=EVER)

    def _platinum(self, passage: Passage, primary: Fact) -> Iterator[Fact]:
        """A relapse within six months of platinum is resistant, and a later one sensitive."""
        relapsed = False
        for index, piece in enumerate(passage.pieces):
            relapsed |= (
                bool(piece.ahead & {Sense.RELAPSE, Sense.PROGRESSION})
                and passage.polarities[index].cue is None
            )
            time = piece.lexeme
            if not (
                relapsed
                and isinstance(time, Time)
                and time.length
                and time.link in ("after", "of", "from", "since")
            ):
                continue
            if any("platin" in other.word for other in passage.pieces[index + 1 : index + _REACH]):
                soon = time.length.high < _PLATINUM_FREE or (
                    time.timing is Timing.WITHIN and time.length.high <= _PLATINUM_FREE
                )
                if soon or time.length.low > _PLATINUM_FREE:
                    fact = passage.fact(index, primary.concept)
                    qualifier = "platinum resistant" if soon else "platinum sensitive"
                    yield replace(
                        fact,
                        relation=Relation.DIAGNOSIS,
                        qualifiers=(qualifier,),
                        doubt="worked out from the time to relapse",
                    )

    def _with_spread(
        self, found: list[Fact], everything: Sequence[Fact], primary: Fact | None
    ) -> Iterator[Fact]:
        """Tie stage IV, "metastatic" and metastases together, and doubt a stage that the cancer has outgrown."""
        cancers = [
            fact for fact in everything if self._is(fact, self._cancer) or self._is(fact, self._metastasis)
        ]
        cancers = [fact for fact in cancers if not self._is(fact, self._nodes)]
        spread = next(
            (fact for fact in cancers if "metastatic" in fact.qualifiers or self._is(fact, self._metastasis)),
            None,
        )
        outgrown = spread is not None or any(not _SPREAD.isdisjoint(fact.qualifiers) for fact in cancers)
        last = None
        for fact in found:
            staged = fact.amount is not None and self._is(fact, self._cancer)
            if staged and fact.amount and _STAGE_FOUR.contains(fact.amount.interval):
                last = fact
            elif staged and outgrown:
                fact = replace(fact, doubt=fact.doubt or "the cancer has since spread or come back")
            yield fact
        if primary is None or (source := spread or last) is None:
            return
        # Neither follows for certain: nodes alone may be stage III, and some stage IV disease is local.
        inferred = replace(
            source,
            concept=primary.concept,
            amount=None,
            relation=Relation.DIAGNOSIS,
            doubt="inferred from the cancer's spread",
        )
        if "metastatic" not in primary.qualifiers:
            yield replace(inferred, qualifiers=("metastatic",))
        if last is None:
            yield replace(inferred, qualifiers=(), amount=Amount(_STAGE_FOUR, Aspect.STAGE))
        if not self._is(source, self._metastasis):
            stated = "metastatic" in source.qualifiers
            yield replace(
                inferred,
                concept=self._metastasis,
                qualifiers=(),
                doubt=source.doubt if stated else inferred.doubt,
            )


def _biomarkers(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    for index, piece in enumerate(passage.pieces):
        marker, polarity = piece.lexeme, passage.polarities[index]
        if isinstance(marker, Biomarker):
            fact = replace(
                passage.fact(index, marker.concept), qualifiers=(marker.variant,) if marker.variant else ()
            )
            status = marker.status
        elif piece.target and isinstance(marker, Mention) and marker.kind is Kind.GENE and polarity.cue:
            # A bare name has a status only from a cue: "negative for EGFR, ALK and ROS1".
            fact, status = passage.fact(index, marker.concept), Status.POSITIVE
        elif piece.word in _STAINED and (stained := _staining(passage, index)):
            concept = terminology.named(_STAINED[piece.word], Kind.GENE)
            fact, status = passage.fact(index, concept, stained[1]), stained[0]
        else:
            continue
        if status is Status.UNKNOWN or (
            status is Status.NEGATIVE and fact.assertion is not Assertion.PRESENT
        ):
            fact = replace(fact, assertion=Assertion.HYPOTHETICAL)
        elif status is Status.NEGATIVE:
            fact = replace(fact, assertion=Assertion.ABSENT)
        # A result stands until another replaces it, whenever the test was done.
        yield replace(
            fact,
            relation=Relation.BIOMARKER,
            possible=fact.possible if fact.assertion is Assertion.ABSENT else EVER,
        )


def _staining(passage: Passage, index: int) -> tuple[Status, Piece] | None:
    """The result of "ER 95%" or "PD-L1 TPS < 1%". Trials disagree about what lies between 1 and 10."""
    for piece in passage.pieces[index + 1 : index + 5]:
        if isinstance(share := piece.lexeme, Quantity) and share.unit == "%":
            if share.interval.last < 1:
                return Status.NEGATIVE, piece
            return (Status.POSITIVE, piece) if share.interval.low >= 10 else None
        if piece.word not in ("tps", "expression", "score", ":", "(", "of", "is", "was"):
            break
    return None


def _stages(passage: Passage, diseases: dict[int, Fact], primary: Fact | None) -> Iterator[Fact]:
    for index, piece in enumerate(passage.pieces):
        if isinstance(grade := piece.lexeme, Grade) and grade.aspect is Aspect.STAGE:
            beside = _disease_beside(passage, index, diseases)
            if disease := beside or primary:
                fact = passage.fact(index, disease.concept)
                doubt = fact.doubt or disease.doubt
                yield replace(
                    fact,
                    relation=Relation.DIAGNOSIS,
                    amount=Amount(grade.interval, Aspect.STAGE),
                    doubt=doubt,
                )


def _disease_beside(passage: Passage, stage: int, diseases: dict[int, Fact]) -> Fact | None:
    """The disease that a stage leads up to, or else the nearest before it."""
    pieces = passage.pieces
    for index in range(stage + 1, min(stage + 2 * _REACH, len(pieces))):
        if found := diseases.get(pieces[index].start):
            return found
        listed = pieces[index].word in (",", ")") and not isinstance(pieces[index - 1].lexeme, Biomarker)
        if listed or pieces[index].ahead & {Sense.AND, Sense.STOP, Sense.VERB, Sense.LINK, Sense.CAUSE}:
            break
    before = (diseases.get(piece.start) for piece in reversed(pieces[max(0, stage - _REACH) : stage]))
    return next(filter(None, before), None)
