"""A phrase that counts an illness's episodes, "at least 2 exacerbations in the past year", to one atom."""

from math import inf

from msgspec import structs

from satir.language import Quantity
from satir.language.qualifiers import EPISODES
from satir.logic.atoms import Has, Relation
from satir.logic.formulas import Formula, literals
from satir.trials.grammar.parse.terms import SILENT, Cue, Terms, having
from satir.trials.grammar.study import Study

_PLAIN = SILENT | {Cue.HEAD, Cue.NUMBER, Cue.TIME, Cue.COUNT, Cue.QUALIFIER, Cue.PAST, Cue.DISEASE}


def read_episodes(terms: Terms, formula: Formula, study: Study) -> Has | None:
    """`formula` is the phrase as read without its number. None if the phrase says anything more."""
    numbers, names = having(terms, Cue.NUMBER), having(terms, Cue.HEAD)
    if len(numbers) != 1 or len(names) != 1 or any(term.cue not in _PLAIN for term in terms):
        return None
    number = numbers[0].lexeme
    if type(number) is not Quantity or number.unit or number.ordinal or number.interval.high != inf:
        return None
    count = number.interval.low + number.interval.low_open
    plural = names[0].text.lower().endswith("s") or any(
        term.text.lower().endswith("s") for term in having(terms, Cue.COUNT)
    )
    atoms = [atom for atom, holds in literals(formula) if holds and type(atom) is Has]
    if count not in EPISODES or not plural or numbers[0].start > names[0].start or len(atoms) != 1:
        return None
    atom = atoms[0]
    if atom.relation is not Relation.FINDING or not 0 < atom.window.far < inf or study.is_broad(atom.concept):
        return None
    return structs.replace(atom, qualifiers=tuple(sorted({*atom.qualifiers, EPISODES[int(count)]})))
