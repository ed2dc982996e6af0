"""Turns a grade of severity into a formula: that of a named condition, or the worst left by earlier treatment."""

from math import inf

from satir.language import Mention, Quantity
from satir.language.measures import OTHER_TOXICITY, TOXICITY
from satir.language.quantities import GRADE
from satir.logic.atoms import Aspect, Has, Measure, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, any_of, negate
from satir.logic.intervals import Interval
from satir.terminology import Kind
from satir.trials.grammar.frames.limits import is_recent
from satir.trials.grammar.measurement_words import words_in
from satir.trials.grammar.parse.standard_clauses import CLAUSE_WORDS, flattened
from satir.trials.grammar.parse.terms import Cue, Term, Terms, having, spell
from satir.trials.grammar.study import Study

_USUAL_GRADE = 1  # What "recovered" means where no grade is given.


def graded_condition(terms: Terms, grade: Quantity, study: Study) -> tuple[Formula, list[int]] | None:
    """Read "neuropathy of grade 2 or more", and say which terms were used beside the grade."""
    names = [
        (at, term.lexeme)
        for at, term in enumerate(terms)
        if term.cue is Cue.HEAD and type(term.lexeme) is Mention and not _names_the_scale(term)
    ]
    if len(names) != 1 or having(terms, Cue.PAST, Cue.RELATION, Cue.NON):
        return None
    if not all(map(is_recent, having(terms, Cue.TIME))):
        return None
    ((at, name),) = names
    ancestors = study.terminology.ancestors(name.concept)
    if name.kind.family is not Kind.CONDITION or study.is_about(name.concept) or name.approximate:
        return None
    if study.named("neoplasm") in ancestors:
        return None
    present = Has(Relation.FINDING, name.concept)
    within = Within(Measure(name.concept, Aspect.GRADE), grade.interval)
    formula = any_of(negate(present), within) if grade.interval.low <= 0 else all_of(present, within)
    said = [
        i
        for i, term in enumerate(terms)
        if _names_the_scale(term) or term.text.lower() in ("sensory", "motor", "ongoing", "severity")
    ]
    return formula, [at, *said]


def _names_the_scale(term: Term) -> bool:
    words = words_in([term])
    return bool(words) and CLAUSE_WORDS["grading"].issuperset(words) and words != ["cancer"]


def recovered(terms: Terms) -> Formula:
    """What holds of a patient who has recovered from earlier treatment as the clause asks."""
    flat = list(flattened(terms))
    split = next(
        (at for at, term in enumerate(flat) if term.cue is Cue.EXCEPT or term.text.lower() == "however"),
        len(flat),
    )
    grades = [
        term.lexeme.interval for term in flat if type(term.lexeme) is Quantity and term.lexeme.unit == GRADE
    ]
    # The lowest that is named is the rule, and any other an exception.
    most = min(
        (each.low - 1 if each.high == inf or each.low > 2 else each.high for each in grades),
        default=_USUAL_GRADE,
    )
    words = set(words_in(flat))
    formula: Formula = Within(Measure(TOXICITY), Interval(high=most))
    if words & CLAUSE_WORDS["nerve"] and (split < len(flat) or having(flat, Cue.ALLOWED)):
        others = Within(Measure(OTHER_TOXICITY), Interval(high=most))
        formula = any_of(formula, all_of(others, Within(Measure(TOXICITY), Interval(high=2))))
    excepted = [
        term for term in flat[split + 1 :] if term.cue in (Cue.HEAD, Cue.UNREAD, Cue.JUDGEMENT, Cue.BLOCK)
    ]
    unread = [term for term in excepted if not CLAUSE_WORDS["harmless"].issuperset(words_in([term]))]
    judged = having(flat, Cue.JUDGEMENT, Cue.ALLOWED, Cue.BLOCK) and "significant" in words
    if (
        (unread and not _resumes(flat[split + 1 :], unread[0]))
        or judged
        or not grades
        or len(set(grades)) > 1
    ):
        return any_of(formula, Opaque(spell(terms), presumed=None if unread else False))
    return formula


def _resumes(exception: Terms, unread: Term) -> bool:
    """Whether the clause goes on after an exception for hair loss alone: "toxicity (except alopecia) of grade 2"."""
    return not having(exception[: exception.index(unread)], Cue.COMMA, Cue.AND, Cue.OR, Cue.SLASH) and (
        "alopecia" in words_in(exception[: exception.index(unread)])
    )
