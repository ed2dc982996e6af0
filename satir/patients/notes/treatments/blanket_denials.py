"""A note to its denials of a whole kind of treatment: "no operations", "Meds: none", "never been in a trial".

Such a denial may pass an exclusion. Only that of all drugs against a cancer is proof that can also fail a demand.
"""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from satir.language.phrases import longest_of, spellings
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, NOW, Window
from satir.patients.doubts import BESIDES, SOFTENED
from satir.patients.notes.context.cues import Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.layout.sections import Section
from satir.patients.record import Assertion, Fact, Subject
from satir.patients.timeline.cancer import is_cancer
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.resources import table
from satir.terminology import Kind, Terminology

_SPANS = {"ever": EVER, "lately": Window(0.0, EPISODE_DAYS), "now": NOW}
_ELSEWHERE = (Section.FAMILY, Section.ALLERGIES, Section.BACKGROUND)
_OF_ANY_ILLNESS = (Section.PROBLEMS, Section.HISTORY, Section.SOCIAL)
_SYSTEMIC = "systemic anticancer therapy"
_REACH = 90  # Characters before a noun in which its denial may start.


@cache
def _nouns() -> dict[str, tuple[str, str]]:
    rows = (row for row in table("pipelines/cues/note-blanket-denials.tsv") if row["span"])
    return {noun: (row["role"], row["span"]) for row in rows for noun in spellings(row["wordings"])}


@cache
def _any(*roles: str) -> str:
    rows = (row for row in table("pipelines/cues/note-blanket-denials.tsv") if row["role"] in roles)
    return rf"{longest_of(each for row in rows for each in spellings(row['wordings']))}\b"


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    nouns = _any(*{concept for concept, _ in _nouns().values()})
    fillers = rf"(?:{_any('filler', 'past', 'sparing')} ){{0,5}}"
    listed = r"(?:(?:[\w/-]+(?: [\w/-]+)?, ){0,4}[\w/-]+(?: [\w/-]+)?,? n?or )?"
    end = r"(?=[ ]*(?:$|[\n.;]|, (?:no|and|never|nor)\b|- |  |and (?:would|is|has|no)\b))"
    sources = {
        "said": rf"\b(?:(?P<only>{_any('only')})|(?P<naive>{_any('naive')})(?! (?:with|for|to)\b)|{nouns})",
        "opened": rf"\b{_any('opening', 'never')} {fillers}{listed}{fillers}$",
        "closed": rf"(?: {_any('closing', 'past')}){{0,2}}(?:,? {_any('sparing')}|{end})",
        "label": rf"(?:^|[\n.;|]|  )[ *-]*{fillers}$",
        "answered": rf"[ ]*[:?]\s{{0,12}}{_any('none')}(?=[ ]*(?:$|[\n.;|]|  ))",
        "past": rf"\b{_any('never', 'past')}(?! (?:year|month))",
        "sparing": rf"\b{_any('sparing')}",
    }
    return {name: re.compile(source, re.I) for name, source in sources.items()}


def blanket_denials(
    text: str, passages: Sequence[Passage], facts: Sequence[Fact], terminology: Terminology
) -> list[Fact]:
    found = []
    for start, end, name, window, spares in _denials(text) if passages else ():
        passage = passages[max(bisect_right(passages, end - 1, key=lambda each: each.sentence.start) - 1, 0)]
        if not _is_about_patient(passage, start):
            continue
        doubt = BESIDES if spares else SOFTENED
        if name in ("treatment", _SYSTEMIC):
            if spares or (name != _SYSTEMIC and not _is_about_main_disease(passage, facts)):
                continue
            if name == _SYSTEMIC and _has_untreated_cancer(facts, terminology):
                doubt = ""
            elif name == _SYSTEMIC:
                continue
        concept = terminology.named(name)
        if any(fact.concept == concept and start <= fact.start < end and not fact.doubt for fact in facts):
            continue  # It was read as a denial of that name.
        drug = terminology.kind(concept) is Kind.DRUG
        now, past = (Relation.TAKING, Relation.TAKEN) if drug else (Relation.UNDERGOING, Relation.UNDERGONE)
        relation = now if window == NOW else past
        found.append(
            Fact(
                concept, start, end, relation, Assertion.ABSENT, certain=window, possible=window, doubt=doubt
            )
        )
    return found


def _denials(text: str) -> Iterator[tuple[int, int, str, Window, bool]]:
    """Each one's offsets, concept and time, and whether it spares what is named elsewhere."""
    patterns = _patterns()
    for said in patterns["said"].finditer(text):
        start, end = said.span()
        if said["only"] or said["naive"]:
            name, window = ("medication", NOW) if said["only"] else ("treatment", EVER)
            yield start, end, name, window, bool(said["only"])
            continue
        reach = max(start - _REACH, 0)
        after = patterns["answered"].match(text, end)
        before = after and patterns["label"].search(text, reach, start)
        if not before:
            after = patterns["closed"].match(text, end)
            before = after and patterns["opened"].search(text, reach, start)
        if not (before and after and said[0].lower() in _nouns()):
            continue
        name, span = _nouns()[said[0].lower()]
        words = text[before.start() : after.end()]
        ever = name not in ("medication", "vaccine") and patterns["past"].search(words)
        if ever or span in _SPANS:
            start = after.end() - len(words.lstrip("\n.;| *-"))
            spares = bool(patterns["sparing"].search(words))
            yield start, after.end(), name, EVER if ever else _SPANS[span], spares


def _is_about_patient(passage: Passage, start: int) -> bool:
    if passage.sentence.section in _ELSEWHERE or not passage.pieces:
        return False
    supposed = any(Sense.CONDITION in piece.ahead for piece in passage.pieces if piece.start < start)
    return not supposed and passage.owners[passage.index_at(start)].subject is Subject.PATIENT


def _is_about_main_disease(passage: Passage, facts: Sequence[Fact]) -> bool:
    """In "hepatitis C, never treated" the denial is of treatment for that."""
    first, stop = passage.sentence.start, passage.sentence.start + len(passage.sentence.text)
    named = [fact for fact in facts if first <= fact.start < stop and fact.relation is Relation.DIAGNOSIS]
    chief = {fact.concept for fact in facts if fact.chief}
    if named:
        return all(fact.concept in chief for fact in named if fact.assertion is Assertion.PRESENT)
    return passage.sentence.section not in _OF_ANY_ILLNESS


def _has_untreated_cancer(facts: Sequence[Fact], terminology: Terminology) -> bool:
    """A note that goes on to name a drug that was given spoke of an earlier time."""
    therapy = terminology.named(_SYSTEMIC)
    present = [
        fact for fact in facts if fact.assertion is Assertion.PRESENT and fact.subject is Subject.PATIENT
    ]
    return any(is_cancer(fact.concept, terminology) for fact in present) and not any(
        fact.course and therapy in terminology.ancestors(fact.concept) for fact in present
    )
