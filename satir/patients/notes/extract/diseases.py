"""Adds to a note's facts what it says of its diseases apart from their names."""

from collections.abc import Iterable, Sequence

from satir.logic.atoms import AGE, Relation
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.extract.disease_state import early_onsets, onsets, states, subtypes
from satir.patients.notes.extract.disease_words import find_wordings
from satir.patients.notes.extract.lesions import lesions
from satir.patients.notes.extract.past_history import closed_histories
from satir.patients.record import Fact
from satir.patients.timeline.cancer import is_cancer, is_metastasis, is_own, primary_cancer
from satir.terminology import Terminology, Trait


def disease_details(
    passages: Sequence[Passage], stated: Sequence[Fact], terminology: Terminology
) -> list[Fact]:
    diseases = {f.start: f for f in stated if f.relation is Relation.DIAGNOSIS and f.amount is None}
    main = _main(diseases.values(), terminology)
    age = next((f.amount.interval.low for f in stated if f.concept == AGE and f.amount), 0.0)
    facts: list[Fact] = []
    for passage in passages:
        found = list(find_wordings(passage))
        facts += subtypes(passage, diseases, terminology)
        facts += states(passage, found, main, terminology) if main else ()
        if found:
            facts += onsets(passage, found, diseases, main, terminology)
            facts += early_onsets(passage, found, diseases, age)
        facts += closed_histories(passage, found, terminology)
        facts += lesions(passage, terminology)
    return facts


def _main(diseases: Iterable[Fact], terminology: Terminology) -> Fact | None:
    """What "the disease" means in the note: its cancer, unless it is about something else."""
    own = [fact for fact in diseases if is_own(fact)]
    chief = [fact for fact in own if fact.chief]
    cancer = primary_cancer(own, terminology)
    spread = next((fact for fact in own if is_metastasis(fact.concept, terminology) and not fact.doubt), None)
    if spread or not chief or any(is_cancer(fact.concept, terminology) for fact in chief):
        return cancer or spread
    # Its complications and the day's complaints do not rival a lasting disease.
    lasting = [fact for fact in chief if terminology.has_trait(fact.concept, Trait.CHRONIC)] or chief
    broadest = min(lasting, key=lambda fact: len(terminology.ancestors(fact.concept)))
    return broadest if all(broadest.concept in terminology.ancestors(f.concept) for f in lasting) else None
