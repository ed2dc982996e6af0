"""What a criterion asks of one condition, as typed slots, and the formula that follows from them."""

from msgspec import Struct

from satir.logic.atoms import Aspect, Has, Measure, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, any_of, negate
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.trials.grammar.diagnosis.extents import Extent
from satir.trials.grammar.frames.measurement import graded
from satir.trials.grammar.opaque import with_way_out
from satir.trials.grammar.study import Study


class Condition(Struct, frozen=True):
    """Qualifiers are names from qualifiers.tsv, and subtypes from subtypes.tsv."""

    concept: str
    name: str  # As written.
    relations: tuple[tuple[Relation, Window], ...] = ((Relation.FINDING, NOW),)  # Any one will do.
    extents: tuple[Extent, ...] = (Extent(),)  # Any one will do.
    state: frozenset[str] = frozenset()  # Its activity, control, severity and any other qualifier.
    subtypes: frozenset[str] = frozenset()
    duration: Interval | None = None  # Days since its onset or diagnosis.
    evaluable: bool = False  # Of measurable disease: a cancer that can be followed otherwise will do.
    approximate: bool = False

    @property
    def qualified(self) -> bool:
        return bool(self.state or self.subtypes) or any(extent.qualifiers for extent in self.extents)


def condition_formula(condition: Condition, study: Study, wanted: bool) -> Formula:
    """That the patient has the condition. `wanted` tells whether having it helps them in."""
    concept = condition.concept
    parts = [any_of(*(_with_extent(condition, extent, wanted) for extent in condition.extents))]
    if condition.evaluable:
        parts = [any_of(*parts, Has(Relation.FINDING, study.named("cancer"), qualifiers=("evaluable",)))]
    if condition.duration:
        parts.append(Within(Measure(concept, Aspect.DURATION), condition.duration))
    if wanted and "untreated" in condition.state and (therapies := study.therapies(concept)):
        treated = any_of(*(Has(Relation.TAKEN, therapy, EVER) for therapy in therapies))
        parts.append(negate(all_of(treated, Opaque(f"the treatment was for {condition.name}", True))))
    return all_of(*parts)


def _with_extent(condition: Condition, extent: Extent, wanted: bool) -> Formula:
    qualifiers = tuple(sorted(condition.state | condition.subtypes | extent.qualifiers))
    ways = (
        Has(relation, condition.concept, window, qualifiers, approximate=condition.approximate)
        for relation, window in condition.relations
    )
    stages = [graded(stage, condition.concept) for stage in extent.stages]
    stages += [
        any_of(*(Has(Relation.FINDING, condition.concept, qualifiers=(name,)) for name in sorted(choice)))
        for choice in extent.categories
    ]
    if stages and not extent.stages_bind:
        stages = [with_way_out(all_of(*stages), f"{condition.name} was of that stage earlier", wanted)]
    return all_of(any_of(*ways), *stages)
