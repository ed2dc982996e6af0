"""Turns the biomarkers in a phrase into atoms, and uses up the words that only say how a result was obtained."""

from satir.language import Biomarker, Status
from satir.logic.atoms import Has, Relation
from satir.logic.formulas import Formula, literals, negate
from satir.logic.intervals import EVER, NOW
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.parse.assays import basis_terms
from satir.trials.grammar.parse.terms import Cue

_LINKS = (Cue.PREPOSITION, Cue.AND, Cue.OR, Cue.COMMA)


def read_biomarkers(phrase: PhraseTerms) -> list[Formula]:
    heads = phrase.has(Cue.HEAD)
    markers = [
        (term, term.lexeme)
        for term in heads
        if type(term.lexeme) is Biomarker and term.lexeme.status is not Status.UNKNOWN
    ]
    if not markers:
        return []
    # Today's negative result does not refute "a history of positive ANA".
    positive = len(markers) == len(heads) and all(marker.status is Status.POSITIVE for _, marker in markers)
    window = EVER if positive and phrase.take(Cue.PAST) else NOW
    if positive:
        phrase.take(Cue.POSITIVE)
    found: list[Formula] = []
    for term, marker in markers:
        atom = Has(Relation.BIOMARKER, marker.concept, window, qualifiers=marker.qualifiers)
        found.append(atom if marker.status is Status.POSITIVE else negate(atom))
        phrase.drop(term)
    basis = {id(term) for term, within in zip(phrase.terms, basis_terms(phrase.terms), strict=True) if within}
    phrase.drop(*(term for term in phrase.unused if id(term) in basis))
    if not phrase.has(Cue.HEAD, Cue.QUALIFIER):
        phrase.take(Cue.DISEASE)
    if all(term.cue in _LINKS for term in phrase.unused):
        phrase.drop(*phrase.unused)
    return found


def names_variants(head: Formula, tail: Formula) -> bool:
    """Whether the tail lists results of the head's own marker, which may be all that count or only the usual ones."""
    return not _markers(head).isdisjoint(_markers(tail))


def _markers(formula: Formula) -> set[str]:
    atoms = (atom for atom, holds in literals(formula) if holds and type(atom) is Has)
    return {atom.concept for atom in atoms if atom.relation is Relation.BIOMARKER}
