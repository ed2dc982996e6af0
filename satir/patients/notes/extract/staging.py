"""A disease's stage, and the places that a cancer has spread to."""

import re
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from satir.language import Biomarker, Grade
from satir.language.cancers import stage_group
from satir.language.cancers import stages as stage_range
from satir.language.categories import find_categories
from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import EVER
from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact
from satir.patients.timeline.cancer import GROUPED, TOLD
from satir.terminology import Kind, Terminology

_TNM = re.compile(
    r"\b(?P<basis>[cpy]{0,2})T(?P<tumour>[0-4][a-d]?|is|[xX])"
    r"[ ,]{0,2}[cp]?N(?P<nodes>[0-3xX])[a-c]?"
    r"(?:[ ,]{0,2}[cp]?M(?P<distant>[01xX])[a-d]?)?\b"
)
_NODES = re.compile("N[0-3xX]")
_BARE_STAGE = re.compile(
    r"[ -]?G?([1-5]|IV|V|I{1,3})([abAB]?)(?:[ /]?A[1-3])?(?=$|[ ,;)]|\.(?!\d))(?! (?:y|mo|w|d))"
)
_ENDS_SITES = frozenset({Sense.VERB, Sense.STOP, Sense.LINK, Sense.ABSENT, Sense.CLAUSE})
_REACH = 8


def stages(passage: Passage, diseases: Mapping[int, Fact], primary: Fact | None) -> Iterator[Fact]:
    """Each stage, of the disease beside it, or else of the patient's cancer. `diseases` is by offset."""
    for index, piece in passage.targets:
        if type(grade := piece.lexeme) is Grade and grade.aspect is Aspect.STAGE:
            beside = _disease_beside(passage, index, diseases)
            if disease := beside or primary:
                fact = passage.fact(index, disease.concept)
                near = passage.pieces[max(0, index - _REACH) : index + _REACH]
                rival = not beside and any(other.kind in (Kind.FINDING, Kind.ANATOMY) for other in near)
                doubt = (
                    fact.doubt or disease.doubt or ("it may be the stage of something else" if rival else "")
                )
                yield replace(
                    fact,
                    relation=Relation.DIAGNOSIS,
                    amount=Amount(grade.interval, Aspect.STAGE),
                    doubt=doubt,
                )


def kidney_stages(passage: Passage, diseases: Mapping[int, Fact]) -> Iterator[Fact]:
    """The stage of "CKD 3b" or "CKD G4 A2", which is written without the word."""
    sentence = passage.sentence
    for index, piece in enumerate(passage.pieces if "ckd" in passage.spelt else ()):
        disease = diseases.get(piece.start) if piece.word == "ckd" else None
        if disease and (found := _BARE_STAGE.match(sentence.text, piece.end - sentence.start)):
            fact = replace(passage.fact(index, disease.concept), end=sentence.start + found.end())
            amount = Amount(stage_range(*[found[1] + found[2]] * 2), Aspect.STAGE)
            yield replace(fact, relation=Relation.DIAGNOSIS, amount=amount, doubt=disease.doubt)


def _disease_beside(passage: Passage, stage: int, diseases: Mapping[int, Fact]) -> Fact | None:
    """The disease that a stage leads up to, or else the nearest before it."""
    pieces = passage.pieces
    for index in range(stage + 1, min(stage + 2 * _REACH, len(pieces))):
        if found := diseases.get(pieces[index].start):
            return found
        listed = pieces[index].word in (",", ")") and type(pieces[index - 1].lexeme) is not Biomarker
        if listed or pieces[index].ahead & {Sense.AND, Sense.STOP, Sense.VERB, Sense.LINK, Sense.CAUSE}:
            break
    before = (diseases.get(piece.start) for piece in reversed(pieces[max(0, stage - _REACH) : stage]))
    return next(filter(None, before), None)


def metastases(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    """The sites of "metastatic to liver and bone"."""
    cue: int | None = None
    for index, piece in enumerate(passage.pieces if passage.spelt & words("spread") else ()):
        if (
            piece.word in ("to", "in", "involving")
            and index
            and passage.pieces[index - 1].words[-1] in words("spread")
        ):
            cue = index - 1
        elif cue is not None and piece.kind is Kind.ANATOMY:
            named = terminology.lookup(f"{piece.word} metastasis")
            fact = passage.fact(cue, named[0] if named else terminology.named("metastasis"), piece)
            if named or fact.assertion is not Assertion.ABSENT:
                yield replace(fact, start=piece.start, end=piece.end, relation=Relation.DIAGNOSIS)
        elif piece.target or piece.ahead & _ENDS_SITES:
            cue = None


def tnm(passage: Passage, primary: Fact | None, terminology: Terminology) -> Iterator[Fact]:
    """The nodes, metastases and stage of "pT2 N1 M0", which were so when the cancer was staged."""
    for match in _TNM.finditer(passage.sentence.text) if _NODES.search(passage.sentence.text) else ():
        start, end = (passage.sentence.start + offset for offset in match.span())
        if primary:
            fact = replace(passage.fact(passage.index_at(start), primary.concept), start=start, end=end)
            yield from _grouped(match, replace(fact, relation=Relation.DIAGNOSIS), primary, terminology)
        for rank, name in (
            (match["nodes"], "lymph node metastasis"),
            (match["distant"], "distant metastasis"),
        ):
            if rank and rank.isdigit():
                fact = passage.fact(passage.index_at(start), terminology.named(name))
                fact = replace(fact, start=start, end=end, relation=Relation.DIAGNOSIS)
                denied = replace(fact, assertion=Assertion.ABSENT, doubt="so it was at staging")
                yield denied if rank == "0" else replace(fact, certain=None, possible=EVER)


def _grouped(match: re.Match[str], fact: Fact, primary: Fact, terminology: Terminology) -> Iterator[Fact]:
    """The stage that T and N give, and that a tumour which a pathologist staged was removed."""
    if fact.doubt or primary.doubt or match["distant"] == "1":
        return
    stage = stage_group(primary.concept, match["tumour"].lower(), match["nodes"].lower(), terminology)
    if stage and "y" not in match["basis"]:
        yield replace(fact, amount=Amount(stage, Aspect.STAGE), doubt=GROUPED)
    if "p" in match["basis"]:
        yield replace(fact, certain=None, qualifiers=("resected",), doubt=TOLD)


def categories(passage: Passage, primary: Fact) -> Iterator[Fact]:
    """The T, N and BCLC categories of the note's cancer. A lone "T2" is more often a vertebra or an MRI sequence."""
    for start, end, choices in find_categories(passage.sentence.text):
        names = [min(choice) for choice in choices if len(choice) == 1 and min(choice)[0].isupper()]
        start, end = start + passage.sentence.start, end + passage.sentence.start
        fact = passage.fact(passage.index_at(start), primary.concept)
        if names and (len(choices) > 1 or names[0].startswith("BCLC")) and not (fact.doubt or primary.doubt):
            fact = replace(fact, start=start, end=end, relation=Relation.DIAGNOSIS, certain=None)
            yield replace(fact, qualifiers=tuple(sorted(names)), doubt=TOLD)
