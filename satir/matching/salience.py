"""What to assume of something that an inclusion asks for and the record does not settle.

These are assumptions: they can make a trial `unlikely`, and never `ineligible`.
"""

from satir.logic.atoms import FEMALE, MALE, Has, Relation
from satir.matching.belief import Belief
from satir.matching.evidence import Evidence
from satir.terminology import Trait
from satir.trials.reading import Requirement

_OWN = frozenset(Relation) - {Relation.FAMILY_HISTORY, Relation.BIOMARKER, Relation.PLANNED}


def presume(atom: Has, requirement: Requirement, evidence: Evidence) -> Belief | None:
    terminology = evidence.terminology
    for parent, specific in requirement.stand_ins:
        if specific == atom.concept and (facts := evidence.mentions(parent)):
            doubt = f"the record has {terminology.label(parent)}, and notes rarely say more"
            return Belief(True, (facts[0],), doubt, charitable=True)
    if evidence.mentions(atom.concept) or atom.relation not in _OWN or atom.concept in (FEMALE, MALE):
        return None
    if requirement.stated:
        return Belief(False, doubt="the trial is for it, and the record does not mention it")
    if atom.concept in requirement.salient or terminology.has_trait(atom.concept, Trait.SALIENT):
        return Belief(False, doubt="a record would mention it")
    return None
