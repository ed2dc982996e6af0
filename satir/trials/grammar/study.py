"""What the rest of a trial's record tells the reading of one criterion."""

from dataclasses import dataclass
from functools import lru_cache
from math import inf

from satir.logic.intervals import DAYS
from satir.resources import table
from satir.terminology import Terminology
from satir.trials.trial import AgeLimit

_BROAD = [row["concept"] for row in table("pipelines/cues/criteria-classes.tsv")]
_THERAPIES = table("pipelines/cues/criteria-therapies.tsv")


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

    def is_broad(self, concept: str) -> bool:
        return concept in _broad(self.terminology)

    def therapies(self, disease: str) -> tuple[str, ...]:
        """What counts as treatment for the disease."""
        terminology = self.terminology
        above = terminology.ancestors(disease)
        rows = (row for row in _THERAPIES if not above.isdisjoint(terminology.lookup(row["disease"])[:1]))
        names = (name for row in rows for name in row["therapies"].split("; "))
        return tuple(dict.fromkeys(concept for name in names for concept in terminology.lookup(name)[:1]))

    @property
    def disease(self) -> str | None:
        """What "the disease" means: the one under study of which all the others are kinds."""
        ancestors = self.terminology.ancestors
        candidates = (d for d in self.diseases if all(d in ancestors(other) for other in self.diseases))
        return None if self.prevents else next(candidates, None)


def years(limit: AgeLimit | None, default: float) -> float:
    return default if limit is None else limit.amount * DAYS[limit.unit] / DAYS["year"]


@lru_cache(4)
def _broad(terminology: Terminology) -> frozenset[str]:
    return frozenset(concept for name in _BROAD for concept in terminology.lookup(name)[:1])
