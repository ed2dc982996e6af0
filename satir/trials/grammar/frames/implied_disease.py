"""Finds the disease under study in a phrase that describes it without naming it."""

from msgspec.structs import replace

from satir.language import Mention
from satir.language.qualifiers import SLOTS, Slot
from satir.language.subtypes import NON, subtypes_of
from satir.language.tokens import words_in
from satir.terminology import Kind
from satir.trials.grammar.diagnosis.extents import is_extent
from satir.trials.grammar.diagnosis.stages import CATEGORIES
from satir.trials.grammar.diagnosis.words import ROLES, is_stage, says, words_of
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.parse.terms import Cue, Term
from satir.trials.grammar.study import Study


def implied_disease(phrase: PhraseTerms, study: Study, demanded: bool) -> tuple[Term, Mention] | None:
    """Read "metastatic disease", "disease duration" or a stage alone as said of the disease under study."""
    nouns = [term for term in phrase.unused if term.text.lower() in ROLES["disease"]]
    nouns += [term for term in phrase.unused if term.cue is Cue.DURATION and says(term, "disease")]
    qualifiers = phrase.has(Cue.QUALIFIER)
    spread = [term for term in phrase.unused if is_extent(term)]
    kinds = [
        term
        for term in qualifiers
        if any(term.value in subtype_names(each, study) for each in study.diseases)
    ]
    alone = [term for term in phrase.unused if is_stage(term) or term.value == "untreated"] + kinds
    alone += [
        term
        for term in spread
        if demanded and (term.inner or term.value == CATEGORIES or SLOTS.get(term.value) is Slot.EXTENT)
    ]
    stated = demanded and (
        any(term.value in SLOTS for term in qualifiers) or phrase.has(Cue.DURATION, Cue.TIME, Cue.PAST)
    )
    others = [
        term
        for term in phrase.has(Cue.UNREAD, Cue.OTHER, Cue.JUDGEMENT, Cue.HEAD)
        if not (is_stage(term) or is_redundant(term))
    ]
    concept = study.disease or (study.cancer if spread and demanded else None)
    if others or not concept or not (alone or (nouns and (spread or stated))):
        return None
    term = nouns[0] if nouns and nouns[0].cue is not Cue.DURATION else None
    term = term or replace([*alone, *nouns][0], lexeme=None, text="the disease")
    return term, Mention(
        term.start, term.end, term.text, tuple(words_in(term.text)) or ("disease",), concept, Kind.CONDITION
    )


def is_redundant(term: Term, wanted: bool = True) -> bool:
    """Whether the term is a word such as "histology", which adds nothing beside a disease."""
    words = set(words_of(term))
    plain = term.cue is Cue.UNREAD and bool(words) and words <= ROLES["redundant"]
    return plain and (wanted or words.isdisjoint(("primary", "malignant")))


def subtype_names(concept: str, study: Study) -> set[str]:
    names = {subtype.name for subtype in subtypes_of(concept, study.terminology)}
    return {*names, *(NON + name for name in names)}
