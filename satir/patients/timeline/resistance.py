"""A chart's diseases and drugs to the assumption that a disease resists treatment, by `resistance.tsv`."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.logic.atoms import Relation
from satir.patients.record import Fact
from satir.patients.timeline.cancer import is_own
from satir.patients.timeline.merging import as_today, holds_now, narrowest
from satir.resources import table
from satir.terminology import Terminology

_ROWS = table("pipelines/cues/resistance.tsv")
_GIVEN = {
    "now": (Relation.TAKING, Relation.UNDERGOING),
    "ever": (Relation.TAKING, Relation.UNDERGOING, Relation.TAKEN, Relation.UNDERGONE),
}
_INFERRED = "inferred from the treatments that it has needed"


def resistant_forms(facts: Sequence[Fact], terminology: Terminology) -> Iterator[Fact]:
    """Only the chief disease is judged, since a drug of the same class may be for something else."""
    sure = [fact for fact in facts if is_own(fact) and not fact.doubt and fact.amount is None]
    chief = {above for fact in sure if fact.chief for above in terminology.ancestors(fact.concept)}
    for row in _ROWS:
        disease, kind, form = (terminology.resolve(row[key]) for key in ("disease", "treatment", "concept"))
        if disease not in chief or not form:
            continue
        named = [fact for fact in sure if disease in terminology.ancestors(fact.concept) and holds_now(fact)]
        stated = [fact for fact in named if not row["state"] or row["state"] in fact.qualifiers]
        drugs = [
            fact.concept
            for fact in sure
            if fact.relation in _GIVEN[row["when"]] and kind in terminology.ancestors(fact.concept)
            if row["when"] == "ever" or holds_now(fact)
        ]
        said = any(form in terminology.ancestors(fact.concept) for fact in named)
        if stated and not said and len(narrowest(drugs, terminology)) >= int(row["least"]):
            yield replace(as_today(stated[0], form, {*stated[0].qualifiers, "refractory"}), doubt=_INFERRED)
