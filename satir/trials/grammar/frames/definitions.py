"""Tells whether the limits after a condition's name define it, by pipelines/cues/defining-values.tsv."""

from functools import cache

from satir.language.phrases import spellings
from satir.logic.atoms import Has, Within
from satir.logic.formulas import Formula, literals
from satir.resources import table
from satir.trials.grammar.measurement_words import words_in
from satir.trials.grammar.parse.terms import Cue, Terms, having
from satir.trials.grammar.study import Study


def defines(named: Terms, head: Formula, limits: Formula, study: Study, demanded: bool) -> bool:
    """Whether the limits can stand for the words before them, whose formula is `head`."""
    measured = {atom.measure.concept for atom, _ in literals(limits) if type(atom) is Within}
    atoms = [atom for atom, _ in literals(head)]
    if not measured or any(type(atom) is Within for atom in atoms):
        return False
    concepts = {atom.concept for atom in atoms if type(atom) is Has}
    if len(concepts) > (1 if demanded else 2) or (demanded and any(map(study.is_about, concepts))):
        return False
    if any(
        term.text.lower().startswith(("history", "prior", "previous")) for term in having(named, Cue.PAST)
    ):
        return False
    text = " ".join(words_in(named))
    fitting = [measures for stems, measures in _definitions() if any(stem in text for stem in stems)]
    return len(concepts) <= len(fitting) and measured <= frozenset().union(*fitting)


@cache
def _definitions() -> list[tuple[list[str], frozenset[str]]]:
    return [
        (spellings(row["words"]), frozenset(f"SATIR:{name}" for name in spellings(row["measures"])))
        for row in table("pipelines/cues/defining-values.tsv")
    ]
