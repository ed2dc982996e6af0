"""Finds the concepts that a trial treats, prevents or studies. Targets rule no one out, so linking is loose."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache

from satir.language import Scanner
from satir.language.lexemes import Mention
from satir.terminology import Kind, Terminology, Trait
from satir.trials.reading import Aim, Target
from satir.trials.trial import Trial

_CONDITION, _TITLE, _INCLUSION, _OFFICIAL_TITLE, _KEYWORD, _MESH = 1.0, 0.8, 0.7, 0.6, 0.5, 0.4
_PART = 0.6  # Of a name's weight, for a concept that is only part of it.
_PREVENTING = re.compile(r"\b(?:prevent\w*|prophyla\w+|(?:at|high)[ -]risk (?:of|for))\b", re.I)
_TREATING = re.compile(r"\b(?:treat\w*|therap\w+|efficacy|management)\b", re.I)
_STUDYING = ("DIAGNOSTIC", "SCREENING", "BASIC_SCIENCE", "HEALTH_SERVICES_RESEARCH", "DEVICE_FEASIBILITY")
_CLINICAL = (Kind.CONDITION, Kind.FINDING, Kind.PROCEDURE, Kind.ORGANISM)


class TargetFinder:
    def __init__(self, terminology: Terminology, scanner: Scanner) -> None:
        self._terminology = terminology
        self._scanner = scanner
        self._linked = lru_cache(1 << 12)(
            lambda name: tuple(self._link(name))
        )  # Conditions and keywords recur.

    def diseases(self, trial: Trial) -> tuple[str, ...]:
        """The diseases under study: those that the listed conditions name, or failing that the title."""
        for names in (trial.conditions, (trial.title,)):
            found = [concept for name in names for concept, share in self._linked(name) if share == 1]
            diseases = [c for c in found if self._terminology.kind(c).family is Kind.CONDITION]
            specific = [c for c in diseases if not self._terminology.has_trait(c, Trait.GENERIC)]
            if diseases:
                return tuple(dict.fromkeys(specific or diseases))
        return ()

    def interventions(self, trial: Trial) -> tuple[str, ...]:
        scans = (self._scanner.scan(name) for name in trial.interventions)
        return tuple(dict.fromkeys(x.concept for scan in scans for x in scan if type(x) is Mention))

    def targets(self, trial: Trial, required: Iterable[str]) -> tuple[Target, ...]:
        """`required` are the concepts that the inclusions demand of the population."""
        needed = list(required)
        weights = dict.fromkeys(needed, _INCLUSION)
        sources = (
            (trial.conditions, _CONDITION),
            ((trial.title,), _TITLE),
            ((trial.official_title,), _OFFICIAL_TITLE),
            (trial.keywords, _KEYWORD),
            (trial.mesh_conditions, _MESH),
        )
        for names, weight in sources:
            for concept, share in (link for name in names for link in self._linked(name)):
                weights[concept] = max(weights.get(concept, 0.0), weight * share)
        aim = aim_of(trial)
        return tuple(
            Target(concept, self._aim(concept, aim, needed), round(weight, 3))
            for concept, weight in weights.items()
            if not self._terminology.has_trait(concept, Trait.GENERIC)
        )

    def _aim(self, concept: str, aim: Aim, required: list[str]) -> Aim:
        if aim is not Aim.STUDIES and self._terminology.kind(concept) is Kind.PROCEDURE:
            return Aim.IMPROVES
        # A disease that everyone must already have is cared for, not prevented.
        return Aim.TREATS if aim is Aim.PREVENTS and concept in required else aim

    def _link(self, name: str) -> Iterator[tuple[str, float]]:
        """The concepts in a name, each with the share of the name's weight that it earns."""
        terminology = self._terminology
        named = terminology.lookup(name)[:1] if len(name) < 120 else ()
        if not named and name.count(",") in (1, 2):
            named = terminology.lookup(" ".join(reversed(name.split(","))))[:1]
        share = _PART if named else 1.0
        found = [(concept, 1.0) for concept in named]
        found += [(x.concept, share) for x in self._scanner.scan(name) if type(x) is Mention]
        found += [(m.concepts[0], _PART / 2) for m in terminology.find(name) if not m.acronym]
        for concept, earned in found:
            kind = terminology.kind(concept)
            if kind is Kind.ORGANISM:
                yield from ((infection, earned) for infection in terminology.effects(concept)[:2])
            elif kind in _CLINICAL:
                yield concept, earned


def aim_of(trial: Trial) -> Aim:
    """What the trial does about its conditions: from its type and purpose, or else its title."""
    if trial.study_type == "OBSERVATIONAL" or trial.purpose in _STUDYING:
        return Aim.STUDIES
    if trial.purpose == "PREVENTION":
        return Aim.PREVENTS
    if trial.purpose in ("TREATMENT", "SUPPORTIVE_CARE"):
        return Aim.TREATS
    if _PREVENTING.search(trial.title):
        return Aim.PREVENTS
    treating = trial.study_type or trial.interventions or _TREATING.search(trial.title)
    return Aim.TREATS if treating else Aim.STUDIES
