"""What to assume of a variable that the chart does not mention, given the lists that it keeps.

A chart with a problem list, a medication list or a treatment history would name a transplant, warfarin or a prior
taxane there. Silence never settles a test, and a record with no such list supports no such inference. All that comes
of it is an assumption, which names the list that was searched.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache, cached_property, lru_cache
from itertools import chain
from math import inf

from msgspec import Struct

from satir.language import Biomarker, Grade, Mention
from satir.language.measures import findings_by_value
from satir.language.phrases import cue_words
from satir.language.scanner import scanner_of
from satir.logic.atoms import FEMALE, MALE, Has, Relation
from satir.logic.intervals import NOW
from satir.matching.check.belief import Belief
from satir.patients.record import Fact, Listing, ListKind, Record
from satir.patients.timeline.periods import RECENT_DAYS
from satir.search.words import stems
from satir.terminology import Kind, Terminology, Trait

_DRUGS, _TREATMENTS = ListKind.MEDICATIONS, ListKind.TREATMENTS
_PROBLEMS = (ListKind.PROBLEMS, ListKind.DIAGNOSES)
# The lists that would name a thing, the likeliest first.
_LISTS = {
    Relation.TAKING: (_DRUGS,),
    Relation.TAKEN: (_TREATMENTS, _DRUGS),
    Relation.EXPOSED: (_TREATMENTS, _DRUGS, *_PROBLEMS),
    Relation.UNDERGONE: (_TREATMENTS, *_PROBLEMS),
    Relation.UNDERGOING: (_TREATMENTS, _DRUGS, *_PROBLEMS),
    Relation.PLANNED: (*_PROBLEMS, _TREATMENTS),
    Relation.ALLERGIC: (ListKind.ALLERGIES, _DRUGS),
    Relation.FAMILY_HISTORY: (ListKind.FAMILY, ListKind.PROBLEMS),
    Relation.BIOMARKER: (),
}
_WORDS = cue_words("silence")
_REMOTE_DAYS = 366  # An undated item of the past history is probably older than this.
_SHARED = 0.5  # A sentence with over this share of a criterion's telling words may be speaking of it.


class Silence:
    def __init__(self, record: Record, terminology: Terminology) -> None:
        self._record, self._terminology = record, terminology
        self._lists: dict[ListKind, Listing] = {}
        if any(each.recorded <= RECENT_DAYS for each in record.lists):
            for each in sorted(record.lists, key=lambda each: each.recorded):
                self._lists.setdefault(each.kind, each)

    def on_atom(self, atom: Has, mentions: Sequence[Fact]) -> Belief | None:
        """For an atom that nothing bears out. `mentions` are the record's facts of its concept, which fall short."""
        searched = self._searched(atom) if self._lists else None
        if searched is None or not _would_be_listed(atom.concept, self._terminology):
            return None
        if not mentions:
            if self._may_be_unread(atom.concept):
                return None
            return Belief(False, doubt=f"not in {self._name(searched)}, nor elsewhere in the chart")
        if atom.window.far <= _REMOTE_DAYS and all(_is_remote(fact, atom) for fact in mentions):
            return Belief(False, tuple(mentions[:1]), "the chart has it only in the past history")
        wanted = set(atom.qualifiers)
        if wanted & _WORDS["remarkable"] and not any(fact.chief for fact in mentions):
            return Belief(
                False, tuple(mentions[:1]), f"the chart does not call it {' and '.join(sorted(wanted))}"
            )
        return None

    def on_words(self, text: str, has: Callable[[str], bool]) -> Belief | None:
        """For unread words that would exclude the patient. `has` says whether the record has a concept."""
        gist = _gist(text) if self._lists else None
        searched = self._first(gist.lists) if gist else None
        if not (gist and searched):
            return None
        if self._in_a_line(gist.telling, int(_SHARED * len(gist.telling)) + 1):
            return None
        # Scanning the words costs most, so it comes last.
        named = _named(text, gist.said, self._terminology)
        if named is None or any(map(has, named)):
            return None
        return Belief(
            False, doubt=f"nothing like it is in {self._name(searched)}, nor elsewhere in the chart"
        )

    def _may_be_unread(self, concept: str) -> bool:
        """Whether a line has all the words of the concept's name, though no fact was read of it or of its kinds."""
        name = _name_stems(concept, self._terminology)
        if not name or not self._in_a_line(name, len(name)):
            return False
        return concept not in self._read

    @cached_property
    def _read(self) -> frozenset[str]:
        concepts = {fact.concept for fact in self._record.facts}
        return frozenset[str]().union(*map(self._terminology.ancestors, concepts))

    def _in_a_line(self, wanted: frozenset[str], least: int) -> bool:
        """Whether some line has so many of the stems."""
        found = [self._lines[stem] for stem in self._lines.keys() & wanted]
        return len(found) >= least and max(Counter(chain.from_iterable(found)).values()) >= least

    @cached_property
    def _lines(self) -> dict[str, list[int]]:
        return self._record.memo(_lines, self._record.affirmed)

    def _searched(self, atom: Has) -> Listing | None:
        kinds = _LISTS.get(atom.relation, _PROBLEMS)
        if self._terminology.kind(atom.concept) is Kind.DRUG and atom.window == NOW and _DRUGS in kinds:
            kinds = (_DRUGS,)
        return self._first(kinds)

    def _first(self, kinds: Sequence[ListKind]) -> Listing | None:
        return next((self._lists[kind] for kind in kinds if kind in self._lists), None)

    def _name(self, listing: Listing) -> str:
        number = self._record.document_at(listing.start)
        day = None if number is None else self._record.documents[number].date
        return f"the {listing.kind}{f' of {day.written}' if day else ''}"


def _lines(affirmed: str) -> dict[str, list[int]]:
    """For each stem, the sentences about the patient that have it."""
    found = defaultdict(list)
    for number, line in enumerate(affirmed.split("\n")):
        for stem in set(stems(line)):
            found[stem].append(number)
    return found


@lru_cache(1 << 12)
def _would_be_listed(concept: str, terminology: Terminology) -> bool:
    if concept in (FEMALE, MALE) or concept in _tested(terminology):
        return False
    return _stems("unlisted").isdisjoint(_name_stems(concept, terminology))


@lru_cache(1 << 12)
def _name_stems(concept: str, terminology: Terminology) -> frozenset[str]:
    return frozenset(stems(terminology.label(concept)))


def _is_remote(fact: Fact, atom: Has) -> bool:
    dated_near = fact.possible.far != inf and fact.possible.overlaps(atom.window)
    return fact.historical and not dated_near and not (fact.certain and fact.certain.overlaps(NOW))


class _Gist(Struct, frozen=True):
    said: frozenset[str]
    telling: frozenset[str]  # Stems that few criteria have.
    lists: tuple[ListKind, ...]  # Those that would name it.


@lru_cache(1 << 12)
def _gist(text: str) -> _Gist | None:
    """What the stems of unread words show. None if they speak of a test."""
    said = frozenset(stems(text))
    if not said.isdisjoint(_stems("tested")):
        return None
    telling = frozenset(stem for stem in said - _stems("empty") - _stems("treatment") if stem[0].isalpha())
    treatment = said.isdisjoint(_stems("unusual")) and not said.isdisjoint(_stems("treatment"))
    return _Gist(said, telling, (_TREATMENTS, _DRUGS) if treatment else _PROBLEMS)


@lru_cache(1 << 12)
def _named(text: str, said: frozenset[str], terminology: Terminology) -> frozenset[str] | None:
    """The concepts in unread words. None if they are a test, any treatment at all, or nothing that a list holds."""
    lexemes = scanner_of(terminology).scan(text)
    mentions = [each for each in lexemes if type(each) is Mention]
    treatment, unusual = (not said.isdisjoint(_stems(role)) for role in ("treatment", "unusual"))
    # Beside "inhibitor", a gene is a drug's target.
    tests = (Kind.MEASURE,) if treatment else (Kind.MEASURE, Kind.GENE)
    if any(type(each) in (Biomarker, Grade) for each in lexemes) or any(
        each.kind in tests for each in mentions
    ):
        return None
    named = frozenset(
        each.concept for each in mentions if not terminology.has_trait(each.concept, Trait.GENERIC)
    )
    if treatment and not unusual:
        # Every patient has had some treatment, so the words must say which is meant.
        return named if named or not said.isdisjoint(_stems("drug_class")) else None
    return named if mentions or unusual or not said.isdisjoint(_stems("illness")) else None


@cache
def _stems(role: str) -> frozenset[str]:
    return frozenset(stem for word in _WORDS[role] for stem in stems(word))


@cache
def _tested(terminology: Terminology) -> frozenset[str]:
    """The findings that are no more than a value, such as hypokalemia: only a test shows them."""
    return frozenset(concept for name in findings_by_value() for concept in terminology.lookup(name)[:1])
