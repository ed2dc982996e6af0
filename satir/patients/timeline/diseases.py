"""Merges all that a chart says of each disease into facts that hold today, each with every qualifier that is sure."""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from satir.language.cancers import seat_of
from satir.language.subtypes import Subtype
from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import EVER, Interval
from satir.patients.record import Amount, Assertion, Fact
from satir.patients.timeline.cancer import SIZED, STAGE_FOUR, is_metastasis, is_own
from satir.patients.timeline.extent import Extent, extent_of
from satir.patients.timeline.illnesses import merged_illnesses, outgrown_mentions
from satir.patients.timeline.merging import as_number, as_today, durations, holds_now, narrowest
from satir.patients.timeline.periods import RECENT_DAYS
from satir.patients.timeline.severity import (
    measurable_paraprotein,
    recent_values,
)
from satir.patients.timeline.subtypes import is_outgrown, named_with, subtypes_given
from satir.patients.timeline.tumours import Tumour, main_tumour
from satir.terminology import Terminology

_INFERRED = "inferred from the cancer's spread"
_UNSPREAD = "inferred from the lack of distant spread"
_CHANGED = "a later document gives it another type"
_OUTGROWN = "the cancer has since spread or come back"
_FINDINGS = {
    "metastatic": "distant metastasis",
    "progressive": "disease progression",
    "measurable": "measurable disease",
}


def with_diseases(facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """The stated facts, with a doubt on any stage or subtype that a cancer has outgrown, and then the merged ones."""
    if changed := set(outgrown_mentions(facts, terminology)):
        facts = [replace(fact, doubt=_CHANGED) if fact in changed else fact for fact in facts]
    merged = list(merged_illnesses(facts, terminology))
    tumour = main_tumour(facts, terminology)
    if tumour is None or all(fact.assertion is Assertion.ABSENT for fact in tumour.facts):
        return [*(fact for fact in facts if fact.doubt != SIZED), *merged]
    extent = extent_of(tumour, terminology)
    subtypes = subtypes_given(tumour.named, terminology)
    if measured := _measured(facts, tumour, extent, terminology):
        extent.qualifiers["measurable"] = measured
    merged += _cancer(tumour, extent, subtypes, terminology)
    merged += _findings(extent, terminology)
    outgrown = extent.suspected or not extent.qualifiers.keys().isdisjoint(("metastatic", "recurrent"))
    early = {fact for fact in tumour.facts if outgrown and _is_early_stage(fact)}
    early.update(fact for fact in tumour.named if is_outgrown(fact, subtypes, terminology))
    return [*(replace(f, doubt=f.doubt or _OUTGROWN) if f in early else f for f in facts), *merged]


def _is_early_stage(fact: Fact) -> bool:
    amount = fact.amount
    return amount is not None and amount.aspect is Aspect.STAGE and not STAGE_FOUR.contains(amount.interval)


def _cancer(
    tumour: Tumour, extent: Extent, subtypes: Collection[Subtype], terminology: Terminology
) -> Iterator[Fact]:
    found = extent.qualifiers
    named = [fact for fact in tumour.named if not is_outgrown(fact, subtypes, terminology)]
    stated = list(dict.fromkeys(fact.concept for fact in named if not fact.doubt))
    joined = named_with(stated, list(subtypes), tumour.seat.site if tumour.seat else "", terminology)
    # "Non-small cell carcinoma" is a name of lung cancer, and not of every carcinoma that is not small cell.
    here = (concept for concept in joined if seat_of(concept, terminology) in (None, tumour.seat))
    concepts = narrowest([*stated, *here], terminology) or [terminology.named("cancer")]
    current = (fact for fact in named if holds_now(fact) and "in remission" not in found)
    source = found.get("metastatic") or found.get("progressive") or next(current, None)
    relapse = found.get("recurrent")
    if relapse and relapse.possible.far <= RECENT_DAYS and any(fact.chief for fact in named):
        source = source or relapse
    names = {*found, *(subtype.name for subtype in subtypes)}
    if not found.keys().isdisjoint(("metastatic", "progressive")):
        names |= {"active", "evaluable"}
    if "relapsed or refractory" in found and not (tumour.seat and tumour.seat.early):
        names.add("advanced")  # What is not staged by its spread is called so once it has relapsed.
    if "refractory" in found or (
        "relapsed or refractory" in found and not (tumour.seat and tumour.seat.early)
    ):
        names.add("treated")
    for concept in concepts:
        if source and (names or source.concept != concept):
            yield as_today(source, concept, names)
        elif names and named:
            yield replace(as_today(named[0], concept, names), certain=None, possible=EVER, historical=True)
        if extent.stage:
            yield from as_number(extent.stage[1], concept, Amount(extent.stage[0], Aspect.STAGE))
        elif "non-metastatic" in found and tumour.seat and (last := tumour.seat.metastatic):
            lower = Amount(Interval(0, last.low, high_open=True), Aspect.STAGE)
            yield replace(as_today(found["non-metastatic"], concept, amount=lower), doubt=_UNSPREAD)
        if extent.suspected and tumour.named:
            yield replace(as_today(extent.suspected, concept, ["metastatic"]), doubt=_INFERRED)
    dated = [fact for fact in tumour.facts if not is_metastasis(fact.concept, terminology)]
    yield from durations([fact for fact in dated if is_own(fact) and not fact.doubt], concepts)


def _findings(extent: Extent, terminology: Terminology) -> Iterator[Fact]:
    """The findings that criteria name for a cancer's state: distant metastasis, progression and measurable disease."""
    found = extent.qualifiers
    for name, concept in _FINDINGS.items():
        if name in found:
            shared = found.keys() & _FINDINGS.keys() - {name} if name == "metastatic" else ()
            relation = Relation.DIAGNOSIS if name == "metastatic" else Relation.FINDING
            yield replace(as_today(found[name], terminology.named(concept), shared), relation=relation)
    if extent.suspected and not is_metastasis(extent.suspected.concept, terminology):
        yield replace(as_today(extent.suspected, terminology.named("metastasis")), doubt=_INFERRED)


def _measured(facts: Sequence[Fact], tumour: Tumour, extent: Extent, terminology: Terminology) -> Fact | None:
    """The recent statement, lesion or paraprotein that makes a cancer which is still there measurable."""
    found, measurable = extent.qualifiers, terminology.named("measurable disease")
    said = [
        f for f in facts if f.concept == measurable and f.recorded <= RECENT_DAYS and f.doubt in ("", SIZED)
    ]
    seen = [fact for fact in said if is_own(fact) and fact.possible.near <= RECENT_DAYS]
    if terminology.named("multiple myeloma") in (tumour.seat.cancers if tumour.seat else ()):
        seen += filter(None, [measurable_paraprotein(recent_values(facts))])
    gone = not found.keys().isdisjoint(("in remission", "resected"))
    there = (
        "metastatic" in found or (not gone and any(map(holds_now, tumour.named))) or "progressive" in found
    )
    if seen and there and not any(fact.assertion is Assertion.ABSENT for fact in said):
        return min(seen, key=lambda fact: (bool(fact.doubt), fact.possible.near))
    return None
