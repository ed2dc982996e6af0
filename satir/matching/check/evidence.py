"""What a record proves or suggests of any variable. The gate and Z3 both ask here, so they cannot disagree.

Proof is a fact asserted of the patient and linked exactly, carried up true is-a edges if present and down them
if absent, whose time settles the atom's window. Every other belief carries a doubt.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain
from math import isfinite

from msgspec import structs
from msgspec.structs import replace

from satir.language import implied_qualifiers, opposed_qualifiers
from satir.logic.atoms import Has, Measure, Relation
from satir.logic.intervals import NOW
from satir.logic.programs import Value
from satir.logic.relations import akin, denied, implied, suggesting
from satir.matching.check.belief import Belief
from satir.matching.check.clearance import Clearance
from satir.matching.check.diseases import Diseases
from satir.matching.check.markers import judge_marker, unreported
from satir.matching.check.numbers import Numbers
from satir.matching.check.same_illness import may_be_same
from satir.matching.check.second_cancers import second_cancers
from satir.matching.check.silence import Silence
from satir.matching.check.treatments.beliefs import Treatments
from satir.matching.check.unaffected import rank_if_unaffected
from satir.patients.doubts import BESIDES, SLIGHT
from satir.patients.memo import Memo
from satir.patients.record import Fact, Source
from satir.patients.timeline.conflicts import resolve_conflicts
from satir.patients.timeline.denials import leaves_open
from satir.resources import table
from satir.terminology import Terminology, Trait

_STAND_IN_STEPS = 3
_DISCUSSION = Source.DISCUSSION


class Evidence:
    def __init__(
        self,
        facts: Sequence[Fact],
        terminology: Terminology,
        inferred: Iterable[Fact] = (),
        silence: Silence | None = None,
        memo: Memo | None = None,
    ) -> None:
        """`memo` is that of the record whose facts these are."""
        self.silence = silence
        self.terminology = terminology
        self.present, absent = (memo or Memo())(resolve_conflicts, facts, terminology)
        measured = {fact.concept for fact in facts if fact.amount}
        self._measured = {above for concept in measured for above in terminology.ancestors(concept)}
        self._beliefs: dict[Has | Measure, Belief | None] = {}
        self._results = [fact for fact in (*self.present, *absent) if fact.relation is Relation.BIOMARKER]
        self._clearances: dict[Has, Belief | None] = {}
        self._counted: dict[tuple[str, Relation, tuple[str, ...]], tuple[list[Fact], list[Fact]]] = {}
        self._under: dict[str, list[Fact]] = defaultdict(list)
        self._numbers = Numbers(facts, terminology, self._under)
        self._near: dict[str, list[Fact]] = defaultdict(list)
        self._absent: dict[str, list[Fact]] = defaultdict(list)
        self._diseases = Diseases(facts, self.present, terminology)
        self._tumour = self._diseases.names_of_tumour()
        self._treatments = Treatments(facts, self.present, absent, terminology)
        self._clearance = Clearance(self.present, absent, terminology)
        for fact in (*self.present, *second_cancers(self.present, terminology)):
            for concept in terminology.ancestors(fact.concept):
                self._under[concept].append(fact)
        suggestive = [*self.present, *inferred]
        broader = {concept: terminology.broader(concept) for concept in {fact.concept for fact in suggestive}}
        for fact in suggestive:
            for concept in broader[fact.concept]:
                self._near[concept].append(fact)
        for fact in absent:
            self._absent[fact.concept].append(fact)
        # Only a fact that the record never narrows down can stand in for one of its kinds.
        self._unrefined = {
            concept: fact
            for concept, fact in {fact.concept: fact for fact in reversed(suggestive)}.items()
            if not terminology.has_trait(concept, Trait.GENERIC)
            and all(other.concept == concept for other in self._under.get(concept, ()))
        }

    def believe(self, variable: Has | Measure) -> Belief | None:
        if variable not in self._beliefs:
            belief = self._judge(variable) if type(variable) is Has else self._numbers.believe(variable)
            if belief is None and type(variable) is Measure:
                belief = rank_if_unaffected(variable, self.believe, self.terminology)
            self._beliefs[variable] = self._treatments.revise(variable, belief)
        return self._beliefs[variable]

    def proof(self, variable: Has | Measure) -> Value | None:
        belief = self.believe(variable)
        return None if belief is None or belief.doubt else belief.value

    def clearance(self, atom: Has) -> Belief | None:
        """What passes an atom that is only barred, where there is no proof that would also fail a demand."""
        if atom not in self._clearances:
            found = self._treatments.clearance(atom)
            if found is None or found.doubt:
                found = self._clearance.of(atom, self.counting(atom), bool(self._hint(atom))) or found
            self._clearances[atom] = found
        return self._clearances[atom]

    def bears_on(self, concept: str) -> bool:
        """Whether any fact could prove something of the concept."""
        if concept in self._under or concept in self._measured:
            return True
        return not self._absent.keys().isdisjoint(self.terminology.ancestors(concept))

    def mentions(self, concept: str) -> list[Fact]:
        """The facts that say the patient has, or may have, the concept or a kind of it."""
        return self._under.get(concept, [])

    def counting(self, atom: Has) -> list[Fact]:
        """Those of them that speak of the atom's relation, are not among its exceptions, and are not mere talk."""
        return self._speaking_of(atom)[1]

    def _speaking_of(self, atom: Has) -> tuple[list[Fact], list[Fact]]:
        """With mere talk, and without."""
        if atom.concept not in self._under:
            return [], []
        key = atom.concept, atom.relation, atom.besides
        if key not in self._counted:
            facts, relations = self._under[atom.concept], suggesting(atom.relation)
            concepts = {fact.concept for fact in facts} if atom.besides else ()
            spared = {concept for concept in concepts if self._is_spared(concept, atom)}
            facts = [fact for fact in facts if fact.relation in relations and fact.concept not in spared]
            self._counted[key] = facts, [fact for fact in facts if fact.source is not _DISCUSSION]
        return self._counted[key]

    def _judge(self, atom: Has) -> Belief | None:
        if atom.relation is Relation.BIOMARKER:
            belief = judge_marker(atom, self._weigh, self.terminology)
            return belief or unreported(atom, self._results, self.terminology)
        return self._diseases.judge(atom, self._weigh) or self._if_invasive(atom)

    def _if_invasive(self, atom: Has) -> Belief | None:
        """A cancer that is spared only because some of its kinds are in situ is assumed to be none of those."""
        slight = self.terminology.named("carcinoma in situ")
        if slight not in atom.besides:
            return None
        wider = structs.replace(atom, besides=tuple(each for each in atom.besides if each != slight))
        ancestors = self.terminology.ancestors
        if any(slight in ancestors(fact.concept) for fact in self.counting(wider)):
            return None
        belief = self._weigh(wider)
        if belief is None or not belief.value:
            return None
        return replace(belief, doubt=belief.doubt or "the record does not say that it was in situ")

    def _weigh(self, atom: Has) -> Belief | None:
        if not self.bears_on(atom.concept):
            return self._hint(atom)
        facts = self._speaking_of(atom)[0]
        above = self.terminology.ancestors(atom.concept)
        denials = [
            fact
            for concept in sorted(self._absent.keys() & above)
            if not leaves_open(concept, atom.concept, self.terminology)
            for fact in self._absent[concept]
            if not (facts and fact.doubt == BESIDES)  # "No other cancer" is not about the one that is named.
        ]
        beliefs = chain(
            (self._presence(fact, atom) for fact in facts), (_absence(fact, atom) for fact in denials)
        )
        found = []
        for belief in map(_charitable, filter(None, beliefs)):
            found.append(belief)
            if belief.value and not (belief.doubt or belief.charitable):
                break  # Nothing outranks proof of presence.
        if not found:
            return None if facts else self._hint(atom)
        best = min(found, key=lambda belief: (bool(belief.doubt), belief.charitable, not belief.value))
        if best.value is False and best.doubt and any(belief.value for belief in found):
            best = next(belief for belief in found if belief.value)
        if atom.approximate and not best.doubt:
            return Belief(best.value, best.facts, "the criterion's term was linked by similarity")
        return best

    def _presence(self, fact: Fact, atom: Has) -> Belief | None:
        belief = _presence(fact, atom)
        if not (belief and belief.value and "topical" in fact.qualifiers) or atom.concept == fact.concept:
            return belief
        if "topical" in (*atom.qualifiers, *self.terminology.label(atom.concept).lower().split()):
            return belief
        # A bar on a class, such as immunosuppressants, seldom means an ointment or eye drops.
        return Belief(True, (fact,), "the record has it only in a topical form", charitable=True)

    def _counts(self, fact: Fact, atom: Has) -> bool:
        return atom.relation in akin(fact.relation) and not self._is_spared(fact.concept, atom)

    def _is_spared(self, concept: str, atom: Has) -> bool:
        names = self._tumour if concept in self._tumour else (concept,)
        return any(may_be_same(name, spared, self.terminology) for spared in atom.besides for name in names)

    def _hint(self, atom: Has) -> Belief | None:
        """A related fact that speaks for an atom which nothing in the record names."""
        for fact in self._near.get(atom.concept, ()):
            if self._counts(fact, atom):
                doubt = (
                    fact.doubt or f"the record has {self.terminology.label(fact.concept)}, which is related"
                )
                return Belief(True, (fact,), doubt, charitable=True)
        for concept in sorted(self._unrefined.keys() & self.terminology.ancestors(atom.concept)):
            fact = self._unrefined[concept]
            close = self.terminology.broader(atom.concept).get(concept, 0) <= _STAND_IN_STEPS
            if close and self._counts(fact, atom):
                doubt = f"the record has {self.terminology.label(concept)} and does not say which kind"
                return Belief(True, (fact,), fact.doubt or doubt, charitable=True)
        return None


def _charitable(belief: Belief) -> Belief:
    slight = all(fact.source is _DISCUSSION or fact.doubt in SLIGHT for fact in belief.facts)
    return replace(belief, charitable=True) if slight and not belief.charitable else belief


def _presence(fact: Fact, atom: Has) -> Belief | None:
    if atom.qualifiers and (missing := set(atom.qualifiers) - implied_qualifiers(fact.qualifiers)):
        if any(opposed_qualifiers(wanted, given) for wanted in missing for given in fact.qualifiers):
            called = ", ".join(fact.qualifiers).replace("_", " ")
            return Belief(False, (fact,), f"the record calls it {called}")
        return _unsaid(fact, atom, missing)
    if atom.window.contains(fact.possible) or (fact.certain and atom.window.overlaps(fact.certain)):
        if atom.relation in implied(fact.relation):
            return Belief(True, (fact,), fact.doubt)
        doubt = fact.doubt or f"the record has it as {fact.relation.replace('_', ' ')}"
        return Belief(True, (fact,), doubt, charitable=True)
    if atom.window.overlaps(fact.possible):
        telling = atom.relation in implied(fact.relation) and (
            atom.window == NOW or isfinite(fact.possible.far)
        )
        return Belief(True, (fact,), fact.doubt or "the record does not date it closely enough", not telling)
    if atom.window == NOW:
        return Belief(True, (fact,), "the record has it at another time", charitable=True)
    return Belief(False, (fact,), "the record dates it outside the criterion's window")


def _unsaid(fact: Fact, atom: Has, missing: set[str]) -> Belief | None:
    assumed = {_unsaid_qualifiers().get(name) for name in missing}
    doubt = f"the record does not call it {' or '.join(sorted(missing))}"
    if "no" in assumed:
        return Belief(False, (fact,), doubt)
    plain = _presence(fact, structs.replace(atom, qualifiers=())) if assumed == {"yes"} else None
    return plain and replace(plain, doubt=plain.doubt or f"{doubt}, but that often goes unsaid")


@cache
def _unsaid_qualifiers() -> dict[str, str]:
    return {row["qualifier"]: row["assumed"] for row in table("pipelines/cues/unsaid_qualifiers.tsv")}


def _absence(fact: Fact, atom: Has) -> Belief | None:
    applies = atom.relation in denied(fact.relation)
    if not applies or not implied_qualifiers(atom.qualifiers).issuperset(fact.qualifiers):
        return None
    if fact.certain and fact.certain.contains(atom.window):
        return Belief(False, (fact,), fact.doubt)
    if (fact.certain or fact.possible).overlaps(atom.window):
        return Belief(False, (fact,), fact.doubt or "the record denies it for only part of the time")
    return None
