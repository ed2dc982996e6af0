"""A record's facts to those of the cancers that the patient has had besides their main one."""

from collections.abc import Iterator, Sequence
from math import isfinite

from msgspec.structs import replace

from satir.language.cancers import seat_of
from satir.language.qualifiers import SECOND_PRIMARY
from satir.logic.atoms import Relation
from satir.matching.check.same_illness import may_be_same
from satir.patients.doubts import MAIN_CANCER
from satir.patients.notes.words import words
from satir.patients.record import Fact, Source
from satir.patients.timeline.cancer import is_cancer, is_metastasis, primary_cancer
from satir.patients.timeline.periods import RECENT_DAYS
from satir.terminology import Terminology, Trait


def second_cancers(present: Sequence[Fact], terminology: Terminology) -> Iterator[Fact]:
    """A copy of each such fact, qualified as a second primary. It is proof only if recorded as history."""
    main = primary_cancer(present, terminology)
    if main is None:
        return
    families = {
        each
        for each in terminology.ancestors(main.concept)
        if is_cancer(each, terminology) and not terminology.has_trait(each, Trait.GENERIC)
    }
    unsited = not families or any(main.concept in terminology.lookup(name) for name in words("unsited"))
    for fact in present:
        concept = fact.concept
        if fact.relation is not Relation.DIAGNOSIS or fact.source in (Source.DERIVED, Source.DISCUSSION):
            continue
        if not is_cancer(concept, terminology) or is_metastasis(concept, terminology):
            continue
        if terminology.has_trait(concept, Trait.GENERIC) or may_be_same(concept, main.concept, terminology):
            continue
        # One lymphoma turns into another, and an in situ cancer into an invasive one.
        kin = unsited or not families.isdisjoint(terminology.ancestors(concept))
        dated = fact.historical and isfinite(fact.possible.far) and fact.possible.near > RECENT_DAYS
        kin &= not (dated and _is_elsewhere(concept, main.concept, terminology))
        recorded = (fact.listed and fact.historical) or fact.source is Source.ENTRY
        recorded |= dated and bool((seat := seat_of(concept, terminology)) and seat.metastatic)
        doubt = fact.doubt or ("" if recorded and not (kin or fact.chief) else MAIN_CANCER)
        yield replace(fact, qualifiers=tuple(sorted({*fact.qualifiers, SECOND_PRIMARY})), doubt=doubt)


def _is_elsewhere(concept: str, main: str, terminology: Terminology) -> bool:
    seat, other = seat_of(concept, terminology), seat_of(main, terminology)
    return bool(seat and other and seat.site and other.site and seat != other)
