"""What the search keeps of a trial."""

from collections import Counter
from collections.abc import Iterable

from satir.search.words import stems
from satir.terminology import Terminology, Trait
from satir.trials.reading import Aim, Reading, Side
from satir.trials.trial import Trial

TRIAL_TOKENS = 96
_STEPS_UP = 4
_STEP_WEIGHT = 0.8


def about(aim: Aim, concept: str) -> str:
    """The term of trials that target just this concept."""
    return f"{aim}={concept}"


def under(aim: Aim, concept: str) -> str:
    """The term of trials that target a kind of it."""
    return f"{aim}<{concept}"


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
    for target in reading.targets:
        terms = {about(target.aim, target.concept): target.weight}
        for concept, steps in terminology.broader(target.concept).items():
            if 0 < steps <= _STEPS_UP and not terminology.has_trait(concept, Trait.GENERIC):
                terms[under(target.aim, concept)] = target.weight * _STEP_WEIGHT**steps
        for term, weight in terms.items():
            weights[term] = max(weight, weights.get(term, 0.0))
    return dict(sorted(weights.items()))


def gist(trial: Trial) -> str:
    """The text that the sentence encoder reads."""
    summary = trial.summary or trial.official_title or trial.criteria
    return ". ".join([trial.title, " . ".join(trial.conditions), " ".join(summary.split())])
