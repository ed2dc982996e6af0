"""What the search keeps of a trial."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from math import log1p

from satir.logic.atoms import Opaque
from satir.logic.formulas import literals
from satir.search.words import stems
from satir.terminology import Terminology, Trait
from satir.trials.reading import Aim, Cohort, Reading, Side, Target
from satir.trials.trial import Trial

TRIAL_TOKENS = 96
_STEPS_UP = 4
_STEP_WEIGHT = 0.8
UNREAD = "unread"  # Weighs a trial by how many of its inclusions ask for something that was not understood.
_USUAL_UNREAD = 3
_MAIN = 0.8


def about(aim: Aim, concept: str) -> str:
    """The term of trials that target just this concept."""
    return f"{aim}={concept}"


def under(aim: Aim, concept: str) -> str:
    """The term of trials that target a kind of it."""
    return f"{aim}<{concept}"


def share(concept: str) -> str:
    """The term that weighs a trial by how much of what it is mainly about this concept is."""
    return f"share={concept}"


@lru_cache(1 << 12)
def above(concept: str, terminology: Terminology) -> Mapping[str, float]:
    """The wider concepts that still say something of this one, each with its closeness.

    Broader-than edges are followed for one step only: two lead from glaucoma to hypertension.
    """
    kinds = terminology.ancestors(concept)
    return {
        wider: _STEP_WEIGHT**steps
        for wider, steps in terminology.broader(concept).items()
        if 0 < steps <= (_STEPS_UP if wider in kinds else 1)
        and not terminology.has_trait(wider, Trait.GENERIC)
    }


def word_counts(trial: Trial, reading: Reading) -> Counter[str]:
    """Exclusions are left out: they name what a trial is not for."""
    inclusions = {
        requirement.text: None
        for cohort in reading.cohorts
        for requirement in cohort.requirements
        if requirement.side is Side.INCLUSION
    }
    fields: list[Iterable[str]] = [
        [trial.title] * 3,
        trial.conditions * 2,
        [trial.official_title, trial.summary],
        trial.keywords,
        trial.mesh_conditions,
        trial.interventions,
        inclusions,
    ]
    return Counter(stems(" ".join(text for field in fields for text in field)))


def concept_weights(reading: Reading, terminology: Terminology) -> dict[str, float]:
    weights: dict[str, float] = {}
    for term, weight in (*_target_terms(reading.targets, terminology), (UNREAD, _unread(reading))):
        weights[term] = max(weight, weights.get(term, 0.0))
    return dict(sorted(weights.items()))


def _target_terms(targets: Sequence[Target], terminology: Terminology) -> Iterator[tuple[str, float]]:
    # A trial whose targets could not be read may have any aim.
    yield from ((aim.value, 1.0) for aim in {target.aim for target in targets} or Aim)
    main = {target.concept for target in targets if target.weight >= _MAIN}
    yield from ((share(concept), 1 / len(main)) for concept in main)
    for target in targets:
        yield about(target.aim, target.concept), target.weight
        for concept, closeness in above(target.concept, terminology).items():
            yield under(target.aim, concept), target.weight * closeness


def _unread(reading: Reading) -> float:
    def demands(cohort: Cohort) -> int:
        inclusions = [each.formula for each in cohort.requirements if each.side is Side.INCLUSION]
        unread = sum(any(isinstance(atom, Opaque) for atom, _ in literals(formula)) for formula in inclusions)
        return unread if cohort.requirements else _USUAL_UNREAD

    return log1p(min(map(demands, reading.cohorts))) / 3


def gist(trial: Trial) -> str:
    """The text that the sentence encoder reads."""
    summary = trial.summary or trial.official_title or trial.criteria
    return ". ".join([trial.title, " . ".join(trial.conditions), " ".join(summary.split())])
