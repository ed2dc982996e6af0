"""What the rest of a trial's record tells the reading of one criterion."""

from dataclasses import dataclass
from math import inf

from satir.logic.intervals import DAYS
from satir.terminology import Terminology
from satir.trials.trial import AgeLimit


@dataclass(frozen=True, slots=True)
class Study:
    terminology: Terminology
    diseases: tuple[str, ...] = ()  # Those under study.
    interventions: tuple[str, ...] = ()
    prevents: bool = False  # Those who join do not have the diseases yet.
    youngest: float = -inf  # The registry's limits, in years.
    oldest: float = inf

    def is_about(self, concept: str) -> bool:
        """Whether the concept is a disease under study, a kind of one, or a class that holds one."""
        above = self.terminology.ancestors(concept)
        return any(
            disease in above or concept in self.terminology.ancestors(disease) for disease in self.diseases
        )

    def is_cancer(self, concept: str) -> bool:
        return self.terminology.named("neoplasm") in self.terminology.ancestors(concept)

    @property
    def disease(self) -> str | None:
        """What "the disease" means: the one under study of which all the others are kinds."""
        ancestors = self.terminology.ancestors
        candidates = (d for d in self.diseases if all(d in ancestors(other) for other in self.diseases))
        return None if self.prevents else next(candidates, None)


def years(limit: AgeLimit | None, default: float) -> float:
    return default if limit is None else limit.amount * DAYS[limit.unit] / DAYS["year"]
