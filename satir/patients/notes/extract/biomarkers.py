"""A sentence's biomarker results as facts. One that is pending or of uncertain significance asserts nothing."""

from collections.abc import Iterator

from msgspec.structs import replace

from satir.language import Biomarker, Mention, Quantity, Status
from satir.language.biomarkers.meaning import ALTERATION, EXPRESSION, MUTATION, ORIGINS, markers_of
from satir.language.biomarkers.scores import COMBINED_SCORE, TUMOR_SCORE
from satir.language.lexemes import Span
from satir.language.phrases import cue_table, cue_words
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER
from satir.patients.doubts import NARROWED
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.layout.sections import Section
from satir.patients.record import Assertion, Fact
from satir.terminology import Kind, Terminology

_CONTEXT = cue_table("biomarker_context")
_TESTED = cue_words("biomarker_context")["tested"]
_RECEPTORS = {"er": "ER", "pr": "PR", "pgr": "PR", "estrogen receptor": "ER", "progesterone receptor": "PR"}
_BEFORE_SHARE = frozenset({"expression", "score", ":", "(", ")", "of", "is", "was", "=", "er", "pr"})
_AFTER_ITEM = frozenset({"", ",", ".", ";", "/", ")", "(", "and", "or", "nor"})
_CLEARLY_STAINED = 10  # Per cent. Trials disagree about what lies between 1 and this.
_REACH = 6


def biomarkers(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    results = list(_results(passage, terminology))
    if not results:
        return
    cues: dict[str, int] = {}  # Where each role first occurs.
    for phrase in _CONTEXT.find(
        [Span(each.start, each.end, each.word, each.words or ("",)) for each in passage.pieces]
    ):
        cues.setdefault(phrase.value, phrase.first)
    markers, section = markers_of(terminology), passage.sentence.section
    for index, fact, status in results:
        denied_twice = fact.assertion is not Assertion.PRESENT and section is not Section.NEGATIVES
        if (
            status is Status.UNKNOWN
            or section is Section.UNCERTAIN_VARIANTS
            or (status is Status.NEGATIVE and denied_twice)
        ):
            fact = replace(fact, assertion=Assertion.HYPOTHETICAL)
        elif status is Status.NEGATIVE:
            fact = replace(fact, assertion=Assertion.ABSENT)
        if fact.doubt == NARROWED and _only_the_test_follows(passage, index):
            fact = replace(fact, doubt="")
        genetic = ALTERATION in markers.implied(fact.concept, fact.qualifiers)
        fact = _in_context(fact, index, cues, genetic)
        # A result stands until another replaces it, whenever the test was done.
        yield replace(
            fact,
            relation=Relation.BIOMARKER,
            possible=fact.possible if fact.assertion is Assertion.ABSENT else EVER,
        )


def _only_the_test_follows(passage: Passage, index: int) -> bool:
    """Whether the rest of the clause is such as "on NGS", which does not narrow a denial."""
    for after in range(index + 1, index + 2 * _REACH):
        if passage.word(after) in (".", ",", ";", ")") or after >= len(passage.pieces):
            return after > index + 1
        if not _TESTED.issuperset(passage.pieces[after].words):
            break
    return False


def _in_context(fact: Fact, index: int, cues: dict[str, int], genetic: bool) -> Fact:
    absent = fact.assertion is Assertion.ABSENT
    if genetic and "uncertain" in cues and not absent:
        if cues["uncertain"] < index:
            return replace(fact, assertion=Assertion.HYPOTHETICAL)
        return replace(fact, doubt=fact.doubt or "the variant may be of uncertain significance")
    if cues.get("discussed", index) < index:
        return replace(fact, doubt=fact.doubt or "the marker may only be under discussion")
    if absent and genetic and "germline" in cues and ORIGINS.isdisjoint(fact.qualifiers):
        return replace(fact, qualifiers=tuple(sorted((*fact.qualifiers, "germline"))))
    if absent and cues.get("partial", index) < index and set(fact.qualifiers) <= {MUTATION, ALTERATION}:
        return replace(fact, doubt=fact.doubt or "the denial may not cover every change in the gene")
    return fact


def _results(passage: Passage, terminology: Terminology) -> Iterator[tuple[int, Fact, Status]]:
    markers = markers_of(terminology)
    for index, piece in enumerate(passage.pieces):
        marker = piece.lexeme
        if type(marker) not in (Biomarker, Mention) and piece.word not in _RECEPTORS:
            continue
        if type(marker) is Biomarker:
            yield (
                index,
                replace(passage.fact(index, marker.concept), qualifiers=marker.qualifiers),
                marker.status,
            )
            continue
        scored = type(marker) is Mention and marker.concept in (TUMOR_SCORE, COMBINED_SCORE)
        name = "PD-L1" if scored else _RECEPTORS.get(piece.word)
        if name and (share := _share(passage, index, scored)) and (concept := markers.concept(name)):
            fact = replace(passage.fact(index, concept, share[0]), qualifiers=(EXPRESSION,))
            stained = share[1].interval
            # PD-L1 that is negative by one score may be positive by the other.
            clear = stained.low >= _CLEARLY_STAINED or (stained.last < 1 and not scored)
            if stained.last < 1 or stained.low >= 1:
                doubt = fact.doubt or (
                    "" if clear else "trials draw the line of a positive stain differently"
                )
                yield (
                    index,
                    replace(fact, doubt=doubt),
                    Status.POSITIVE if stained.low >= 1 else Status.NEGATIVE,
                )
        elif piece.target and type(marker) is Mention and marker.kind is Kind.GENE:
            # A bare name has a status only as an item of a denied list: "no EGFR, ALK or ROS1".
            fact = passage.fact(index, marker.concept)
            if fact.assertion is Assertion.ABSENT and passage.word(index + 1) in _AFTER_ITEM:
                concept, qualifiers = markers.stated(marker.concept, ())
                if passage.sentence.section is Section.NEGATIVES and ALTERATION not in markers.implied(
                    concept, qualifiers
                ):
                    qualifiers = (MUTATION,)  # Sequencing says nothing of a protein.
                narrowed = passage.word(index + 1) == "("
                doubt = fact.doubt or ("only some changes in the gene were looked for" if narrowed else "")
                yield (
                    index,
                    replace(fact, concept=concept, qualifiers=qualifiers, doubt=doubt),
                    Status.POSITIVE,
                )


def _share(passage: Passage, index: int, scored: bool) -> tuple[Piece, Quantity] | None:
    """The number of "ER 95%" or "PD-L1 CPS 15"."""
    for piece in passage.pieces[index + 1 : index + _REACH]:
        if type(share := piece.lexeme) is Quantity and (share.unit == "%" or (scored and not share.unit)):
            return piece, share
        if piece.word not in _BEFORE_SHARE:
            break
    return None
