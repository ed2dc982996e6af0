"""An atom that a trial only bars, to the statement in the record that clears the patient of it.

A coordinator passes an exclusion on less than would fail an inclusion: a recent "no seizures" answers "history of
seizures", and "MI in 2015" answers "MI within 6 months". Every fact of the barred concept must be accounted for, and
something must be stated: silence clears nothing. It is never used where being false would count against a patient.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache

from satir.language import implied_qualifiers, opposed_qualifiers
from satir.language.phrases import spellings
from satir.language.qualifiers import SECOND_PRIMARY
from satir.logic.atoms import Has, Relation
from satir.logic.intervals import EVER, NOW
from satir.logic.relations import akin
from satir.matching.check.belief import Belief, all_grounds
from satir.matching.check.whole_history import WholeHistory
from satir.patients.doubts import BESIDES, PRESENT_ILLNESS, SOFTENED, UNJOINED
from satir.patients.record import Assertion, Fact, Source
from satir.patients.timeline.cancer import is_metastasis
from satir.patients.timeline.denials import covered, is_lasting, leaves_open
from satir.patients.timeline.periods import EPISODE_DAYS, RECENT_DAYS
from satir.resources import table
from satir.terminology import Terminology, Trait

_ACCEPTED = ("", SOFTENED, UNJOINED, BESIDES, PRESENT_ILLNESS)
_RELATIONS = akin(Relation.FINDING) | {Relation.UNDERGONE, Relation.UNDERGOING}
_GRAVE = frozenset({"significant", "serious", "major"})  # "No significant X" is enough for any bar on X.


class Clearance:
    def __init__(self, present: Sequence[Fact], absent: Sequence[Fact], terminology: Terminology) -> None:
        self._present, self._terminology = present, terminology
        self._history = WholeHistory(present, absent, terminology)
        self._current = any(fact.recorded <= RECENT_DAYS for fact in (*present, *absent))
        self._bygones: dict[tuple[str, float], list[Fact]] = {}
        self._denials: dict[str, list[Fact]] = defaultdict(list)
        named = {fact.concept for fact in (*present, *absent) if fact.doubt != BESIDES}
        for fact in absent:
            # "No other autoimmune disease" means that there is one, which must be known.
            if fact.doubt == BESIDES and not any(
                fact.concept in terminology.ancestors(each) for each in named
            ):
                continue
            if fact.recorded <= RECENT_DAYS and fact.doubt in _ACCEPTED and fact.relation in _RELATIONS:
                for concept in (fact.concept, *covered(fact.concept, terminology)):
                    self._denials[concept].append(fact)

    def of(self, atom: Has, mentions: Sequence[Fact], hinted: bool) -> Belief | None:
        """`mentions` are the facts of the atom's concept. If `hinted`, a related fact speaks for the atom."""
        if atom.approximate or atom.relation not in _RELATIONS or not self._current:
            return None
        if SECOND_PRIMARY in atom.qualifiers:
            mentions, hinted = [fact for fact in mentions if SECOND_PRIMARY in fact.qualifiers], False
        grounds = all_grounds(self._ground(fact, atom, mentions) for fact in mentions)
        if grounds is None:
            return None
        for denial in self._denying(atom):
            if denial.concept == atom.concept or mentions or not hinted:
                return Belief(False, (denial,))
        if not (mentions or hinted) and (statement := self._history.excluding(atom)):
            return Belief(False, (statement,))
        # One old infection says nothing of others. A chart that dates one old cancer would name a later one.
        terminology = self._terminology
        if terminology.has_trait(atom.concept, Trait.SALIENT):
            grounds = grounds or (
                self._bygone(atom) if atom.besides or SECOND_PRIMARY in atom.qualifiers else []
            )
        elif terminology.has_trait(atom.concept, Trait.GENERIC):
            return None
        return Belief(False, tuple(dict.fromkeys(grounds))) if grounds else None

    def _bygone(self, atom: Has) -> list[Fact]:
        """The facts of kinds that the atom spares, where all that is said of a kind lies before the atom's window."""
        days = max(atom.window.far, RECENT_DAYS)
        if (atom.concept, days) not in self._bygones:
            terminology, ancestors = self._terminology, self._terminology.ancestors
            facts = [fact for fact in self._present if atom.concept in ancestors(fact.concept)]
            recent = {fact.concept for fact in facts if fact.doubt or fact.possible.near <= days}
            over = {
                concept
                for concept in {fact.concept for fact in facts}
                if not is_metastasis(concept, terminology)
                if not any(each in ancestors(concept) or concept in ancestors(each) for each in recent)
            }
            self._bygones[atom.concept, days] = [
                fact for fact in facts if fact.concept in over and fact.relation is Relation.DIAGNOSIS
            ]
        return self._bygones[atom.concept, days]

    def _denying(self, atom: Has) -> Iterator[Fact]:
        terminology = self._terminology
        allowed = implied_qualifiers(atom.qualifiers) | _GRAVE
        brief = atom.window.far <= EPISODE_DAYS
        spread = is_metastasis(atom.concept, terminology)
        for concept in sorted(self._denials.keys() & terminology.ancestors(atom.concept)):
            # "No heart disease" answers "cardiovascular disease", and not each kind of that.
            broad = concept != atom.concept and terminology.has_trait(concept, Trait.GENERIC)
            for denial in (each for each in self._denials[concept] if each.concept == concept or not broad):
                # "No other cancer" is not about the spread of the one that the patient has.
                if denial.certain is None or (spread and not is_metastasis(denial.concept, terminology)):
                    continue
                if not (allowed | {"active"} if brief else allowed).issuperset(denial.qualifiers):
                    continue
                if leaves_open(denial.concept, atom.concept, terminology):
                    continue
                undated = denial.possible.far <= RECENT_DAYS and denial.source is not Source.DERIVED
                timeless = undated and is_lasting(denial.concept, terminology)
                if denial.certain.contains(atom.window) or (denial.certain.near <= 0 and (brief or timeless)):
                    yield denial

    def _ground(self, fact: Fact, atom: Has, mentions: Sequence[Fact]) -> Fact | None:
        """The fact which shows that this one is not what the atom bars: itself, or another of the same illness."""
        ancestors = self._terminology.ancestors
        same = [other for other in mentions if not other.doubt and fact.concept in ancestors(other.concept)]
        if fact.assertion is Assertion.PRESENT and self._may_be_dated(fact, atom):
            if not atom.window.overlaps(fact.possible):
                return fact if not fact.doubt else next(iter(same), None)
            if (
                fact.certain is None
                and fact.possible.far == EVER.far
                and fact.possible.near <= RECENT_DAYS + 1
            ):
                return next(
                    (each for each in same if each.possible.near > max(atom.window.far, RECENT_DAYS)), None
                )
        if atom.window.far > RECENT_DAYS or implied_qualifiers(fact.qualifiers).issuperset(atom.qualifiers):
            return None
        latest = [
            other for other in same if other.recorded <= RECENT_DAYS and other.possible.near <= RECENT_DAYS
        ]
        states = implied_qualifiers(name for other in latest for name in other.qualifiers)
        if any(name not in states and _settles(states, name) for name in atom.qualifiers):
            return max(latest, key=lambda other: len(other.qualifiers))
        return None

    def _may_be_dated(self, fact: Fact, atom: Has) -> bool:
        """Whether a date can place the fact out of the atom's time. What a scan once showed may still be there."""
        if is_metastasis(fact.concept, self._terminology):
            return False
        return atom.window != NOW or SECOND_PRIMARY in atom.qualifiers


def _settles(states: frozenset[str], qualifier: str) -> bool:
    opposed = any(opposed_qualifiers(qualifier, state) for state in states)
    return opposed or any(needed <= states and qualifier in settled for needed, settled in _states())


@cache
def _states() -> list[tuple[frozenset[str], list[str]]]:
    rows = table("pipelines/cues/settled_states.tsv")
    return [(frozenset(spellings(row["state"])), spellings(row["settles"])) for row in rows]
