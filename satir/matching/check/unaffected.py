"""A scale that ranks one condition, to the ranks of a patient who lacks it: no heart failure, no NYHA class III."""

from collections.abc import Callable
from functools import cache

from msgspec.structs import replace

from satir.logic.atoms import Has, Measure, Relation
from satir.logic.intervals import EVER, NOW, Interval
from satir.matching.check.belief import Belief
from satir.resources import table
from satir.terminology import Terminology


def rank_if_unaffected(
    measure: Measure, judge: Callable[[Has], Belief | None], terminology: Terminology
) -> Belief | None:
    """`judge` says what is believed of the condition."""
    row = _rows().get(measure)
    if row is None:
        return None
    belief = judge(Has(Relation.FINDING, terminology.named(row["condition"]), EVER if row["ever"] else NOW))
    if belief is None or belief.value is not False:
        return None
    doubt = belief.doubt if row["sure"] else belief.doubt or "the record gives no grade"
    return replace(
        belief, value=Interval(float(row["from"]), float(row["to"])), doubt=doubt, charitable=bool(doubt)
    )


@cache
def _rows() -> dict[Measure, dict[str, str]]:
    return {Measure(row["measure"]): row for row in table("pipelines/cues/unaffected-ranks.tsv")}
