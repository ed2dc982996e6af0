"""Turns the words that describe the patient (sex, pregnancy, age group) into atoms."""

from math import inf

from satir.language import Grade, Quantity
from satir.logic.atoms import AGE, FEMALE, MALE, Has, Measure, Relation, Within
from satir.logic.formulas import Formula, negate
from satir.logic.intervals import Interval
from satir.trials.grammar.distribute.copying import is_limit
from satir.trials.grammar.frames.limits import is_recent
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.opaque import either_reading
from satir.trials.grammar.parse.terms import Cue, Term, Terms, having
from satir.trials.grammar.study import Study


def age_group(term: Term) -> Formula:
    """An age that is given by a word, such as "adult", whose edges are a matter of custom."""
    low, high, widest_low, widest_high = map(float, term.value.split())
    sure = Within(Measure(AGE), Interval(low or -inf, high, high_open=True))
    loose = Within(Measure(AGE), Interval(widest_low or -inf, widest_high, high_open=True))
    return either_reading(sure, loose, term.text)


def says_for_whom(terms: Terms) -> bool:
    """Whether an age only says whom a limit binds: "Lansky 50 or more for patients under 16"."""
    limit = next((at for at, term in enumerate(terms) if type(term.lexeme) in (Quantity, Grade)), None)
    if (
        limit is None
        or not is_limit(terms[: limit + 1])
        or having(terms[: limit + 1], Cue.AGE, Cue.AGE_GROUP)
    ):
        return False
    return any(term.text.lower() in ("for", "in") for term in terms[limit + 1 :])


def read_person(phrase: PhraseTerms, study: Study) -> list[Formula]:
    """Atoms for the sex, pregnancy, breastfeeding and age groups that the phrase names."""
    found: list[Formula] = []
    for term in phrase.has(Cue.CONCEPT, Cue.DENIED):
        if term.value in (FEMALE, MALE):
            found.append(Has(Relation.FINDING, term.value))
        elif phrase.has(Cue.RELATION, Cue.PAST, Cue.QUALIFIER):
            continue
        else:
            atom = Has(Relation.FINDING, study.named(term.value))
            found.append(negate(atom) if (term.cue is Cue.DENIED) != phrase.take_non(term) else atom)
            phrase.take(Cue.CURRENT, Cue.EITHER_SUSPECTED)
            phrase.drop(*(own for own in phrase.unused if term.cue is Cue.DENIED and is_recent(own)))
        phrase.drop(term)
    for term in phrase.has(Cue.AGE_GROUP):
        # After another name it is someone else's age: "women nursing infants".
        if not any(other.cue is Cue.CONCEPT and other.end < term.start - 1 for other in phrase.terms):
            found.append(age_group(term))
            phrase.drop(term)
    return found
