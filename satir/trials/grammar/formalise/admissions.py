"""Turns a sentence that says who is eligible or allowed into a formula that can pass a patient, and fails none."""

import re

from satir.logic.atoms import Has, Opaque, Relation, Waived
from satir.logic.formulas import TRUE, Formula, all_of, any_of, implies, literals
from satir.trials.grammar.formula_queries import SEXES, concepts, is_age
from satir.trials.grammar.opaque import is_formal
from satir.trials.grammar.parse.tree import (
    Directive,
    Read,
    Stance,
)
from satir.trials.grammar.study import Study

_ENROLS = re.compile(r"\b(?:will be|are) (?:included|enrolled|recruited)", re.I)


def formalise_admission(node: Directive, read: Read, study: Study, inclusion: bool) -> Formula:
    """Read "patients with X are eligible [if Y]", which names the population or lets in some who are in doubt."""
    concerned, unread = read(node.body, False), Opaque(node.words)
    if concerned is None:
        return unread if inclusion else Waived(node.words)
    met = read(node.subject, True) if node.subject else TRUE
    met = unread if met is None else met
    population = not is_formal(concerned) or is_age(concerned) or not study.diseases
    population = population or any(map(study.is_about, concepts(concerned)))
    population = population or bool(_ENROLS.search(node.words))
    if node.stance is Stance.ADMITS and inclusion and population:
        return any_of(all_of(read(node.body, True) or unread, met), unread)
    if node.subject:
        return implies(concerned, any_of(met, unread))
    # "Patients with treated X are eligible" leaves in doubt those whose X is not treated.
    named = next((atom for atom, holds in literals(concerned) if holds and type(atom) is Has), None)
    if inclusion and named and named.relation is Relation.FINDING and named.concept not in SEXES:
        bare = Has(Relation.FINDING, named.concept, named.window)
        if bare != concerned:
            return implies(bare, any_of(read(node.body, True) or unread, unread))
    return Waived(node.words)
