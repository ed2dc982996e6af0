"""Reads the modifiers that conditions and treatments have in common: qualifiers, relations and denial."""

from satir.language import Mention, Quantity
from satir.logic.atoms import Aspect, Has, Measure, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, any_of, negate
from satir.logic.intervals import EVER, Interval, Window
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.frames.timing import Timed
from satir.trials.grammar.parse.terms import Cue, Term, having, spell
from satir.trials.grammar.study import Study

_AT_LEAST_ONCE = Interval(1)


def take_redundant(name: Term, noun: Cue, phrase: PhraseTerms) -> None:
    """Use up the words that add no atom beside a name: its general noun, the tense, "at least one"."""
    phrase.take(noun, Cue.POSITIVE, Cue.PAST, Cue.CURRENT)
    phrase.drop(
        *(
            t
            for t in phrase.unused
            if type(t.lexeme) is Quantity and _is_once(t.lexeme) and t.end <= name.start
        )
    )


def take_qualifiers(mention: Mention, phrase: PhraseTerms) -> set[str]:
    return {*mention.qualifiers, *(term.value for term in phrase.take(Cue.QUALIFIER))}


def take_relation(value: str, phrase: PhraseTerms) -> bool:
    """Use up the relation cues with this value, and tell whether the phrase has any."""
    phrase.drop(*(term for term in phrase.has(Cue.RELATION) if term.value == value))
    return any(term.value == value for term in having(phrase.terms, Cue.RELATION))


def family_relations(phrase: PhraseTerms) -> list[tuple[Relation, Window]]:
    """The relations for "family history" and "personal or family history", or none."""
    if take_relation("family_history", phrase):
        return [(Relation.FAMILY_HISTORY, EVER)]
    if take_relation("any_history", phrase):
        return [(Relation.FINDING, EVER), (Relation.FAMILY_HISTORY, EVER)]
    return []


def timed_atoms(
    mention: Mention, relations: list[tuple[Relation, Window]], time: Timed, qualifiers: tuple[str, ...]
) -> list[Formula]:
    """That the concept holds in any of the relations, then the limit on its duration if there is one."""
    options = [
        Has(relation, mention.concept, time.window or window, qualifiers, approximate=mention.approximate)
        for relation, window in relations
    ]
    parts: list[Formula] = [any_of(*options) if len(options) > 1 else options[0]]
    if time.lasting:
        parts.append(Within(Measure(mention.concept, Aspect.DURATION), time.lasting))
    return parts


def is_unrelated(mention: Mention, study: Study) -> bool:
    """Whether the concept is neither studied nor given by the trial, so that "other" adds nothing to it."""
    concept = mention.concept
    return bool(study.diseases) and not study.is_about(concept) and concept not in study.interventions


def relevant_kind(name: Term) -> Opaque:
    """The open question that keeps a bar on a very broad class from being proved."""
    return Opaque(f"{name.text} of a kind that matters to the study", presumed=True)


def deny(formula: Formula, phrase: PhraseTerms, demanded: bool) -> Formula:
    """Negate a name's formula. Unused words may narrow what is denied, so they stand inside the negation."""
    if not phrase.unused:
        return negate(formula)
    return negate(all_of(formula, Opaque(spell(phrase.terms)))) if demanded else Opaque(spell(phrase.terms))


def _is_once(number: Quantity) -> bool:
    return number.interval == _AT_LEAST_ONCE and not number.unit
