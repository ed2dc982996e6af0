"""Gives a program's variables their values: from the evidence, or else by assumption from the record's silence.

A *salient* fact is one that any record would mention, so it is assumed absent if none does. An assumption can make a
trial `unlikely`, and never `ineligible`.
"""

from collections.abc import Sequence

from satir.logic.atoms import FEMALE, MALE, Has, Relation
from satir.logic.programs import Unread, Variable
from satir.matching.check.belief import Belief
from satir.matching.check.evidence import Evidence
from satir.matching.check.healthy import believe_healthy
from satir.terminology import Kind, Terminology, Trait
from satir.trials.compiler import HEALTHY
from satir.trials.reading import Requirement

# Of what a trial demands, silence tells only against a treatment. A finding may be there, and not written down.
_GIVEN = (Relation.TAKING, Relation.TAKEN, Relation.UNDERGOING)
_OWN = frozenset(Relation) - {Relation.FAMILY_HISTORY, Relation.BIOMARKER, Relation.PLANNED}


def bind(
    requirements: Sequence[Requirement], uses: Sequence[Sequence[tuple[Variable, bool]]], evidence: Evidence
) -> dict[Variable, Belief]:
    """`uses` has each requirement's variables, and whether being true helps there."""
    wanted = {variable for each in uses for variable, positive in each if positive}
    beliefs: dict[Variable, Belief] = {}
    for requirement, used in zip(requirements, uses, strict=True):
        for variable, positive in used:
            if type(variable) is Unread or variable in beliefs:
                continue
            if variable == HEALTHY:
                belief = believe_healthy(requirements, evidence)
            else:
                belief = evidence.believe(variable)
                if type(variable) is Has and variable not in wanted and (belief is None or belief.doubt):
                    belief = evidence.clearance(variable) or belief
                if belief is None and positive and type(variable) is Has:
                    belief = _presume(variable, requirement, evidence)
            if belief and (variable in wanted or not belief.charitable):
                beliefs[variable] = belief
        beliefs |= _presumed_words(used, beliefs, evidence.terminology)
    return beliefs


def _presumed_words(
    used: Sequence[tuple[Variable, bool]], beliefs: dict[Variable, Belief], terminology: Terminology
) -> dict[Variable, Belief]:
    """What a requirement's unread words are presumed to come to, if the record says something of the rest of it.

    Words that narrow what is barred ("significant") count against the patient only beside proof. On top of another
    assumption they are too often wrong.
    """
    known = [(variable, beliefs[variable], positive) for variable, positive in used if variable in beliefs]
    barred = any(
        not belief.doubt
        and belief.value is not positive
        and not _is_only_a_sign(variable, belief, terminology)
        for variable, belief, positive in known
    )
    return {
        variable: Belief(variable.presumed, doubt="the study team would have to judge this")
        for variable, positive in (used if known else ())
        if type(variable) is Unread
        and variable.presumed is not None
        and (barred or positive or not variable.presumed)
    }


def _is_only_a_sign(variable: Variable, belief: Belief, terminology: Terminology) -> bool:
    """Whether a class of diseases is met only by signs, as a blood disorder is by petechiae."""
    return (
        type(variable) is Has
        and terminology.kind(variable.concept) is Kind.CONDITION
        and all(terminology.kind(fact.concept) is Kind.FINDING and not fact.listed for fact in belief.facts)
    )


def _presume(atom: Has, requirement: Requirement, evidence: Evidence) -> Belief | None:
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
    return evidence.silence.on_atom(atom, ()) if evidence.silence and atom.relation in _GIVEN else None
