"""What the merged facts of a disease prove of its other forms: a metastatic cancer is not an early one."""

from collections import defaultdict
from collections.abc import Callable, Sequence

from msgspec import structs

from satir.language import implied_qualifiers, opposed_qualifiers
from satir.language.cancers import seat_of
from satir.language.qualifiers import SLOTS, Slot
from satir.language.subtypes import NON, Subtype, subtypes_of
from satir.logic.atoms import Has, Relation
from satir.logic.intervals import NOW
from satir.matching.check.belief import Belief
from satir.patients.record import Fact, Source
from satir.patients.timeline.cancer import is_cancer, is_metastasis
from satir.terminology import Terminology, Trait

_SURE = (Slot.EXTENT, Slot.COURSE, Slot.SEVERITY)  # Activity and control go by each trial's own definition.
_FIRST = ("newly diagnosed", "untreated")


class Diseases:
    def __init__(self, facts: Sequence[Fact], present: Sequence[Fact], terminology: Terminology) -> None:
        """`present` are those of `facts` that conflicts leave. "No evidence of lymphoma" unsays no remission."""
        self._terminology = terminology
        told = [fact for fact in present if fact.source is not Source.DISCUSSION]
        self._sure = {fact.concept for fact in told if not fact.doubt}
        # The record's concepts, under all that they are.
        self._kinds: dict[str, list[str]] = defaultdict(list)
        for concept in {fact.concept for fact in told}:
            for above in terminology.ancestors(concept):
                self._kinds[above].append(concept)
        self._merged = [
            fact
            for fact in (*present, *(each for each in facts if "in remission" in each.qualifiers))
            if fact.qualifiers and fact.source is Source.DERIVED and fact.relation is Relation.DIAGNOSIS
            if not fact.doubt
        ]

    def judge(self, atom: Has, weigh: Callable[[Has], Belief | None]) -> Belief | None:
        """`weigh` gives what the facts say of an atom by themselves, which stands if it is proof."""
        belief = weigh(atom)
        if (belief and not belief.doubt) or atom.approximate:
            return belief
        for fact in self._merged if atom.relation is Relation.FINDING else ():
            if self._rules_out_finding(fact, atom):
                return Belief(False, (fact,))
            if not self._is_same_disease(fact, atom):
                continue
            own = [
                each for each in subtypes_of(fact.concept, self._terminology) if each.name in fact.qualifiers
            ]
            if self._refutes(fact, own, atom) and not self._may_be_another(fact, atom):
                return Belief(False, (fact,))
            if met := [name for name in atom.qualifiers if self._is_other_than(name, own, fact)]:
                rest = tuple(name for name in atom.qualifiers if name not in met)
                return weigh(structs.replace(atom, qualifiers=rest))
        return belief

    def names_of_tumour(self) -> frozenset[str]:
        """The specific names of the main cancer. To spare it under one of them is to spare it under all."""
        terminology = self._terminology
        return frozenset(
            fact.concept
            for fact in self._merged
            if is_cancer(fact.concept, terminology) and not is_metastasis(fact.concept, terminology)
            if not terminology.has_trait(fact.concept, Trait.GENERIC)
        )

    def _rules_out_finding(self, fact: Fact, atom: Has) -> bool:
        named, above = self._terminology.named, self._terminology.ancestors(atom.concept)
        if atom.window != NOW or not is_cancer(fact.concept, self._terminology):
            return False
        if named("metastasis") in above - {atom.concept} and named("lymph node metastasis") not in above:
            return "non-metastatic" in fact.qualifiers
        growing = atom.concept in (named("measurable disease"), named("disease progression"))
        return growing and "in remission" in fact.qualifiers

    def _is_same_disease(self, fact: Fact, atom: Has) -> bool:
        terminology = self._terminology
        above, wanted = terminology.ancestors(fact.concept), terminology.ancestors(atom.concept)
        if is_metastasis(atom.concept, terminology):
            return False
        if not is_cancer(fact.concept, terminology):
            kinds = subtypes_of(fact.concept, terminology)
            return self._is_only_kind(fact, atom.concept) or any(
                wanted & {each.disease, *each.concepts} for each in kinds
            )
        seat = seat_of(atom.concept, terminology)
        if atom.concept in above or (seat and seat == seat_of(fact.concept, terminology)):
            return is_cancer(atom.concept, terminology)
        histology = any(atom.concept in each.concepts for each in subtypes_of(fact.concept, terminology))
        return histology or (
            terminology.has_trait(atom.concept, Trait.GENERIC) and is_cancer(atom.concept, terminology)
        )

    def _is_only_kind(self, fact: Fact, concept: str) -> bool:
        """Whether the concept is the fact's, or a wider name under which the patient has no other illness."""
        ancestors = self._terminology.ancestors
        if concept not in ancestors(fact.concept) or self._terminology.has_trait(concept, Trait.GENERIC):
            return concept == fact.concept
        return concept == fact.concept or ancestors(fact.concept).issuperset(self._kinds.get(concept, ()))

    def _refutes(self, fact: Fact, own: Sequence[Subtype], atom: Has) -> bool:
        terminology = self._terminology
        above = terminology.ancestors(atom.concept)
        asked = [
            each
            for each in subtypes_of(fact.concept, terminology)
            if each.name in atom.qualifiers or not above.isdisjoint(each.concepts)
        ]
        for subtype in asked:
            rivals = [each for each in own if each.rivals(subtype)]
            timely = atom.window == NOW or not (
                subtype.changes or terminology.has_trait(atom.concept, Trait.GENERIC)
            )
            unnamed = subtype.changes or subtype.name in atom.qualifiers or atom.concept not in self._kinds
            if (
                rivals
                and timely
                and unnamed
                and not any(each in own for each in asked if each == subtype or each.rivals(subtype))
            ):
                return True
        if atom.window != NOW:
            return False
        spared = [
            each for each in own if each.disease == atom.concept and not is_cancer(each.disease, terminology)
        ]
        if spared and not set(spared[0].concepts).isdisjoint(atom.besides):
            return not any(each.rivals(other) for each in spared for other in own)
        if any(NON + each.name in atom.qualifiers and not any(map(each.rivals, own)) for each in own):
            return True
        missing = set(atom.qualifiers) - implied_qualifiers(fact.qualifiers)
        return any(self._opposes(wanted, fact) for wanted in missing)

    def _opposes(self, wanted: str, fact: Fact) -> bool:
        seat = seat_of(fact.concept, self._terminology)
        if wanted in _FIRST and ("metastatic" in fact.qualifiers or (seat and seat.early)):
            return False  # It may be the spread or the relapse that is new and untreated.
        cancer = is_cancer(fact.concept, self._terminology)
        slots = (*_SURE, Slot.ACTIVITY, None) if cancer else (Slot.SEVERITY,)
        return SLOTS.get(wanted) in slots and any(
            opposed_qualifiers(wanted, given) for given in fact.qualifiers
        )

    def _is_other_than(self, name: str, own: Sequence[Subtype], fact: Fact) -> bool:
        """Whether the name is such as "non-squamous", and the disease has only rivals of that subtype."""
        known = subtypes_of(fact.concept, self._terminology)
        denied = [each for each in known if NON + each.name == name and each not in own]
        return any(each.rivals(other) for each in denied for other in own)

    def _may_be_another(self, fact: Fact, atom: Has) -> bool:
        """Whether the patient has a cancer of another seat, of which the atom might be true."""
        terminology = self._terminology
        seat = seat_of(fact.concept, terminology)
        return any(
            seat_of(other, terminology) not in (seat, None)
            for other in self._sure.intersection(self._kinds.get(atom.concept, ()))
        )
