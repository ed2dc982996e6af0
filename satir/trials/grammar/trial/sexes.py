"""Revises criteria that speak of one sex, so that they do not rule out the other by mistake."""

from collections.abc import Sequence
from functools import partial

from satir.logic.atoms import Atom, Has, Opaque, Relation, Waived
from satir.logic.formulas import FALSE, TRUE, Formula, any_of, rewrite
from satir.trials.grammar.criterion import Criterion, with_formula
from satir.trials.grammar.formula_queries import SEXES
from satir.trials.grammar.study import Study
from satir.trials.grammar.wording import Sign
from satir.trials.reading import Side

_YOUNGEST_MOTHER = 10


def open_mistaken_sex_bars(criteria: Sequence[Criterion], study: Study) -> list[Criterion]:
    """Make opaque a criterion that speaks of both sexes, yet as read would bar a whole sex."""
    return [
        with_formula(criterion, Opaque(criterion.requirement.text), "It is unclear what binds each sex.")
        if _bars_a_sex_by_mistake(criterion, study)
        else criterion
        for criterion in criteria
    ]


def bind_one_sex_only(criteria: Sequence[Criterion], study: Study) -> list[Criterion]:
    """Let men pass an inclusion that only says what women need, and women one that says what men need."""
    both = _admits_both_sexes(criteria)
    return [
        _for_one_sex(criterion, both, study)
        if any(type(atom) is Has and helps for atom, helps in criterion.atoms)
        else criterion
        for criterion in criteria
    ]


def _bars_a_sex_by_mistake(criterion: Criterion, study: Study) -> bool:
    """Whether a line that names both sexes bars both, or as an exclusion bars either."""
    if len({atom.concept for atom, _ in criterion.atoms if type(atom) is Has}.intersection(SEXES)) < 2:
        return False
    barred = [
        rewrite(criterion.requirement.formula, partial(_assuming_sex, sex, study)) == FALSE for sex in SEXES
    ]
    return all(barred) if criterion.requirement.side is Side.INCLUSION else any(barred)


def _admits_both_sexes(criteria: Sequence[Criterion]) -> bool:
    inclusions = [criterion for criterion in criteria if criterion.requirement.side is Side.INCLUSION]
    return all(any(criterion.shows(sex) for criterion in inclusions) for sex in (Sign.MEN, Sign.WOMEN))


def _for_one_sex(criterion: Criterion, both: bool, study: Study) -> Criterion:
    """Make one inclusion bind one sex. Most that speak of women say what women need, and do not bar men."""
    requirement = criterion.requirement
    pregnancy = study.named("pregnancy")
    concepts = [atom.concept for atom in criterion.demanded]
    if pregnancy in concepts and study.oldest < _YOUNGEST_MOTHER:
        return with_formula(criterion, Opaque(requirement.text), "Said of the mother.")
    if requirement.side is not Side.INCLUSION or pregnancy in concepts:
        return criterion
    # Infants of either sex are said to be breastfeeding.
    precaution = (
        study.named("breastfeeding") in concepts
        or criterion.shows(Sign.FERTILITY)
        or any(type(atom) is Waived or (not helps and type(atom) is Has) for atom, helps in criterion.atoms)
    )
    about = any(map(study.is_about, concepts))
    for sex in SEXES if both or (precaution and not about) else ():
        if rewrite(requirement.formula, partial(_assuming_sex, sex, study)) == FALSE:
            formula = any_of(Has(Relation.FINDING, sex), requirement.formula)
            return with_formula(criterion, formula, "Read as binding one sex only.")
    return criterion


def _assuming_sex(sex: str, study: Study, atom: Atom, _helps: bool) -> Formula:
    if type(atom) is not Has:
        return atom
    if atom.concept in SEXES:
        return TRUE if atom.concept == sex else FALSE
    return FALSE if study.terminology.disjoint(atom.concept, sex) else atom
