"""Formulas in plain words. They say what a requirement needs, never what value a solver happened to pick."""

from math import inf

from satir.language import describe
from satir.logic.atoms import FEMALE, MALE, Aspect, Has, Measure, Opaque, Relation, Within
from satir.logic.formulas import FALSE, TRUE, AtLeast, Formula, Not
from satir.logic.intervals import DAYS, EVER, NOW, Interval, Window
from satir.terminology import Terminology

_RELATIONS = {
    Relation.SUSPICION: "suspected {}",
    Relation.UNDERGOING: "ongoing {}",
    Relation.PLANNED: "planned {}",
    Relation.TAKEN: "treatment with {}",
    Relation.TAKING: "current use of {}",
    Relation.EXPOSED: "exposure to {}",
    Relation.ALLERGIC: "allergy to {}",
    Relation.FAMILY_HISTORY: "family history of {}",
    Relation.BIOMARKER: "positive {}",
}
_ASPECTS = {Aspect.DURATION: "duration of {}", Aspect.COUNT: "count of {}", Aspect.STAGE: "stage of {}"}


def spell(formula: Formula, terminology: Terminology, positive: bool = True, nested: bool = False) -> str:
    if isinstance(formula, Not):
        return spell(formula.part, terminology, not positive, nested)
    if formula in (TRUE, FALSE):
        return "nothing" if (formula == TRUE) == positive else "the impossible"
    if isinstance(formula, AtLeast):
        count = formula.count if positive else len(formula.parts) - formula.count + 1
        parts = [spell(part, terminology, positive, nested=True) for part in formula.parts]
        if count not in (1, len(parts)):
            return f"at least {count} of ({'; '.join(parts)})"
        joined = (" or " if count == 1 else " and ").join(parts)
        return f"({joined})" if nested else joined
    if isinstance(formula, Within):
        return _spell_range(formula, terminology, positive)
    if isinstance(formula, Has):
        return f"{'' if positive else 'no '}{spell_has(formula, terminology)}"
    if isinstance(formula, Opaque):
        return f"{'' if positive else 'not '}“{formula.text}”"
    return f"waived “{formula.text}”"


def spell_has(atom: Has, terminology: Terminology) -> str:
    if atom.concept in (FEMALE, MALE):
        return f"{'female' if atom.concept == FEMALE else 'male'} sex"
    thing = " ".join([*(name.replace("_", " ") for name in atom.qualifiers), terminology.label(atom.concept)])
    if atom.besides:
        thing += f" other than {', '.join(map(terminology.label, atom.besides))}"
    timeless = atom.relation in (
        Relation.FAMILY_HISTORY,
        Relation.PLANNED,
        Relation.ALLERGIC,
        Relation.BIOMARKER,
    )
    return _RELATIONS.get(atom.relation, "{}").format(thing) + (
        "" if timeless else _spell_window(atom.window)
    )


def spell_measure(measure: Measure, terminology: Terminology) -> str:
    return _ASPECTS.get(measure.aspect, "{}").format(terminology.label(measure.concept))


def spell_days(days: float) -> str:
    """In the largest unit that leaves a whole number, or else in days."""
    for unit in ("year", "month", "week", "day", "hour"):
        count = days / DAYS[unit]
        if round(count) >= 1 and abs(count - round(count)) < 0.01:
            return f"{round(count)} {unit}{'' if round(count) == 1 else 's'}"
    return f"{days:.3g} days" if days < 100 else f"{days:.0f} days"


def _spell_window(window: Window) -> str:
    if window == NOW:
        return ""
    if window == EVER:
        return " at any time"
    if window.far <= 0:
        return " in future" if window.near == -inf else f" in the next {spell_days(-window.near)}"
    if window.near <= 0:
        return " at any time" if window.far == inf else f" in the last {spell_days(window.far)}"
    if window.far == inf:
        return f" at least {spell_days(window.near)} ago"
    return f" {spell_days(window.near)} to {spell_days(window.far)} ago"


def _spell_range(atom: Within, terminology: Terminology, positive: bool) -> str:
    wanted, prefix = atom.interval, ""
    if not positive and wanted.low == -inf:
        wanted = Interval(low=wanted.high, low_open=not wanted.high_open)
    elif not positive and wanted.high == inf:
        wanted = Interval(high=wanted.low, high_open=not wanted.low_open)
    elif not positive:
        prefix = "not "
    measure = atom.measure
    return (
        f"{spell_measure(measure, terminology)} {prefix}{describe(measure.concept, measure.aspect, wanted)}"
    )
