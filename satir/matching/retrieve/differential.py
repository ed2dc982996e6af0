"""Infers likely diagnoses for a record that describes an illness and does not name it.

Three sources are combined: the table of typical presentations, HPO's annotations, and the targets of the indexed
trials that read most like the record. The search uses all three. A verdict uses only the first two, as an
assumption in the patient's favour.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.matching.retrieve.presentations import annotated_fits, textbook_fits
from satir.matching.retrieve.problems import Problem, Standing
from satir.patients.record import Assertion, Fact, Record
from satir.terminology import Kind, Terminology, Trait
from satir.trials.reading import Target

_CONVINCING = 25.0  # A fit that leaves little doubt: about two hallmarks and a lesser finding.
_SHARPNESS = 3
_ANNOTATED = 1.5  # Brings HPO's fits, which know no hallmarks, to the table's scale.
_KEPT = 5
_SHOWN = 3
_PLAUSIBLE = 0.3
_DOUBT = "inferred from the presentation; the record does not state it"


def hypotheses(
    record: Record, present: Sequence[Fact], absent: Sequence[Fact], terminology: Terminology
) -> dict[str, float]:
    """The conditions that fit the presentation best, stated or not, each weighted from 0 to 1."""
    fits = textbook_fits(record, present, terminology)
    for disease, fit in annotated_fits((fact.concept for fact in present), terminology).items():
        fits[disease] = max(fits.get(disease, 0.0), fit * _ANNOTATED)
    denied = {fact.concept for fact in absent if not fact.doubt and not fact.qualifiers}
    ranked = sorted(fits.items(), key=lambda pair: (-pair[1], pair[0]))[: 2 * _KEPT]
    kept = [(concept, fit) for concept, fit in ranked if denied.isdisjoint(terminology.ancestors(concept))][
        :_KEPT
    ]
    return {
        concept: (fit / kept[0][1]) ** _SHARPNESS * min(1.0, kept[0][1] / _CONVINCING)
        for concept, fit in kept
    }


def consensus(voters: Sequence[tuple[Sequence[Target], float]], terminology: Terminology) -> dict[str, float]:
    """The conditions that some trials target most, with weights. Each trial comes with its share of the vote."""
    votes: dict[str, float] = defaultdict(float)
    for targets, share in voters:
        for concept, weight in {target.concept: target.weight for target in reversed(targets)}.items():
            votes[concept] += share * weight
    ranked = sorted(votes, key=lambda concept: (-votes[concept], concept))
    clinical = (concept for concept in ranked if terminology.kind(concept) in (Kind.CONDITION, Kind.FINDING))
    return {concept: votes[concept] for concept, _ in zip(clinical, range(_KEPT), strict=False)}


def is_diagnosed(stated: Sequence[Problem], fits: Mapping[str, float], terminology: Terminology) -> bool:
    """Whether the note names the illness that it is about, and not just a sign of a likelier one."""
    named = [
        each.concept
        for each in stated
        if each.standing is Standing.CHIEF and _is_disease(each.concept, terminology)
    ]
    if not named or max(fits.values(), default=0.0) < 1:
        return bool(named)
    return any(_is_stated(concept, stated, terminology) for concept, fit in fits.items() if fit >= _PLAUSIBLE)


def differential(
    stated: Sequence[Problem], fits: Mapping[str, float], votes: Mapping[str, float], terminology: Terminology
) -> list[Problem]:
    """The likeliest diagnoses that the note does not state, each resting on its chief complaint."""
    if not stated:
        return []
    complaint = min(stated, key=lambda problem: problem.standing is not Standing.CHIEF).fact
    weights = {concept: fits.get(concept, 0.0) + votes.get(concept, 0.0) for concept in {**fits, **votes}}
    likely = [
        concept
        for concept in sorted(weights, key=lambda concept: (-weights[concept], concept))
        if weights[concept] >= _PLAUSIBLE
        and _is_disease(concept, terminology)
        and not any(concept in terminology.ancestors(each.concept) for each in stated)
    ]
    assumed = Fact("", complaint.start, complaint.end, Relation.DIAGNOSIS, Assertion.UNCERTAIN, doubt=_DOUBT)
    assumed = replace(assumed, quote=complaint.quote, origin=complaint.origin)
    return [
        Problem(concept, Standing.INFERRED, min(1.0, weights[concept]), replace(assumed, concept=concept))
        for concept in likely[:_SHOWN]
    ]


def _is_disease(concept: str, terminology: Terminology) -> bool:
    return terminology.kind(concept) is Kind.CONDITION and not terminology.has_trait(concept, Trait.GENERIC)


def _is_stated(concept: str, stated: Sequence[Problem], terminology: Terminology) -> bool:
    above = terminology.broader(concept)
    return any(
        concept in terminology.broader(each.concept)
        or (above.get(each.concept) == 1 and _is_disease(each.concept, terminology))
        for each in stated
    )
