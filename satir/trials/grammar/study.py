"""What a trial's other fields (diseases, interventions, age limits) tell the passes that read its criteria."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import inf

from satir.language import Scanner
from satir.logic.intervals import DAYS
from satir.resources import table
from satir.terminology import Terminology
from satir.trials.trial import AgeLimit


@dataclass(frozen=True)
class Study:
    terminology: Terminology
    diseases: tuple[str, ...] = ()  # Those under study.
    interventions: tuple[str, ...] = ()
    prevents: bool = False  # Those who join do not have the diseases yet.
    youngest: float = -inf  # The registry's limits, in years.
    oldest: float = inf
    other_named: bool = (
        False  # The sentence being read names "another" disease, which "disease" may then mean.
    )

    @cached_property
    def disease(self) -> str | None:
        """What "the disease" means: the one under study of which all the others are kinds."""
        ancestors = self.terminology.ancestors
        candidates = (d for d in self.diseases if all(d in ancestors(other) for other in self.diseases))
        return None if self.prevents or self.other_named else next(candidates, None)

    @cached_property
    def cancer(self) -> str | None:
        """The concept of cancer, if that is all that the trial studies."""
        cancer, ancestors = self.named("cancer"), self.terminology.ancestors
        tumours = all(self.named("neoplasm") in ancestors(disease) for disease in self.diseases)
        return cancer if self.diseases and tumours and not (self.prevents or self.other_named) else None

    def is_about(self, concept: str) -> bool:
        """Whether the concept is a disease under study, a kind of one, or a class that holds one."""
        ancestors = self.terminology.ancestors
        return any(
            disease in ancestors(concept) or concept in ancestors(disease) for disease in self.diseases
        )

    def is_broad(self, concept: str) -> bool:
        """Whether the concept is a class so wide that no protocol means to bar all of its members."""
        # The phenotype ontology's "Abnormality of the ..." holds every symptom of an organ.
        return concept in _broad(self.terminology) or self.terminology.label(concept).startswith(
            "Abnormality of the "
        )

    def named(self, name: str) -> str:
        return self.terminology.named(name)

    def therapies(self, disease: str, column: str = "therapies") -> tuple[str, ...]:
        """What counts as treatment for the disease, or is in another column of criteria-therapies.tsv."""
        above = self.terminology.ancestors(disease)
        rows = (therapies for concept, therapies in _therapies(self.terminology, column) if concept in above)
        return tuple(dict.fromkeys(therapy for therapies in rows for therapy in therapies))


def years(limit: AgeLimit | None, default: float) -> float:
    return default if limit is None else limit.amount * DAYS[limit.unit] / DAYS["year"]


@lru_cache(4)
def _broad(terminology: Terminology) -> frozenset[str]:
    return frozenset(
        concept
        for row in table("pipelines/cues/criteria-classes.tsv")
        for concept in terminology.lookup(row["concept"])[:1]
    )


@lru_cache(4)
def _therapies(terminology: Terminology, column: str) -> list[tuple[str, list[str]]]:
    return [
        (
            disease,
            [concept for name in row[column].split("; ") if name for concept in terminology.lookup(name)[:1]],
        )
        for row in table("pipelines/cues/criteria-therapies.tsv")
        for disease in terminology.lookup(row["disease"])[:1]
    ]


@dataclass(frozen=True, slots=True)
class TrialContext:
    """What the passes know of the trial whose criteria they read."""

    scanner: Scanner
    study: Study
    abbreviations: Mapping[str, str]
