"""Judges a biomarker atom by its full meaning, so that a result of one kind settles nothing of another."""

from collections.abc import Callable, Sequence

from msgspec import structs
from msgspec.structs import replace

from satir.language.biomarkers.meaning import ALTERATION, EXPRESSION, MUTATION, ORIGINS, POSITIVE, markers_of
from satir.language.biomarkers.variants import CHANGE
from satir.logic.atoms import Has
from satir.matching.check.belief import Belief
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.terminology import Terminology

_FEWEST_ON_A_PANEL = 3


def judge_marker(atom: Has, judge: Callable[[Has], Belief | None], terminology: Terminology) -> Belief | None:
    markers = markers_of(terminology)
    concept, qualifiers = markers.stated(atom.concept, atom.qualifiers)
    belief = judge(structs.replace(atom, concept=concept, qualifiers=markers.implied(concept, qualifiers)))
    if belief is None and markers.has_hotspots(concept):
        mutated = judge(
            structs.replace(atom, concept=concept, qualifiers=markers.implied(concept, [MUTATION]))
        )
        return _another_variant(qualifiers, mutated) if mutated and mutated.value else None
    if belief is None or belief.value or belief.doubt or atom.qualifiers or qualifiers != (POSITIVE,):
        return belief
    # A stored program's bare HER2 may stand for "HER2 expression", which a HER2-negative tumor can have.
    if markers.shown(concept) == "HER2" and all(fact.source is not Source.ANSWER for fact in belief.facts):
        return replace(belief, doubt=f"the criterion may mean any {EXPRESSION} of the marker")
    return belief


def unreported(atom: Has, facts: Sequence[Fact], terminology: Terminology) -> Belief | None:
    """Assume that a change in a gene is absent where the record has a panel's results, and none for that gene."""
    markers = markers_of(terminology)
    concept, qualifiers = markers.stated(atom.concept, atom.qualifiers)
    wanted = markers.implied(concept, qualifiers)
    if ALTERATION not in wanted or not ORIGINS.isdisjoint(wanted):
        return None
    results = [fact for fact in facts if ALTERATION in fact.qualifiers]
    ancestors = terminology.ancestors
    if any(concept in ancestors(fact.concept) and fact.assertion is not Assertion.ABSENT for fact in results):
        return None
    tested = {
        fact.concept: fact
        for fact in results
        if fact.subject is Subject.PATIENT and fact.assertion in (Assertion.PRESENT, Assertion.ABSENT)
        if not fact.doubt and ORIGINS.isdisjoint(fact.qualifiers)
    }
    if len({fact.start for fact in tested.values()}) < _FEWEST_ON_A_PANEL:
        return None
    shown = tuple(tested.values())[:_FEWEST_ON_A_PANEL]
    return Belief(False, shown, "the record has results for several genes, and reports no change in this one")


def _another_variant(wanted: tuple[str, ...], mutated: Belief) -> Belief | None:
    """What a gene's named variant says of another. Only the same codon has surely been read: G12D is not G12C."""
    named = [name for fact in mutated.facts for name in fact.qualifiers if _is_exact(name)]
    asked = [name for name in wanted if _is_exact(name)]
    if not (named and asked):
        return None
    same_codon = not _codons(named).isdisjoint(_codons(asked))
    doubt = "" if same_codon else "the record names another variant of the gene"
    return Belief(False, mutated.facts, mutated.doubt or doubt)


def _is_exact(name: str) -> bool:
    change = CHANGE.fullmatch(name)
    return bool(change[3]) if change else name.startswith("exon") and not name[-1].isdigit()


def _codons(names: list[str]) -> set[str]:
    changes = filter(None, map(CHANGE.fullmatch, names))
    return {change[1] for change in changes if len(change[3]) == 1}
