"""Turns one phrase into a formula, by calling each kind's reader. Terms that none uses become an opaque atom."""

from itertools import pairwise

from satir.language import Grade, Mention, Quantity, Time
from satir.language.measures import PAIN_SCORE
from satir.logic.atoms import AGE, Has, Opaque, Relation, Waived, Within
from satir.logic.formulas import Formula, all_of, implies, literals
from satir.terminology import Kind
from satir.trials.grammar.formula_queries import is_age
from satir.trials.grammar.frames.biomarker import read_biomarkers
from satir.trials.grammar.frames.limits import if_so_measured
from satir.trials.grammar.frames.measurement import (
    read_grades,
    read_limits,
    take_redundant_beside_limits,
)
from satir.trials.grammar.frames.names import read_names
from satir.trials.grammar.frames.person import read_person, says_for_whom
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.frames.standard import read_standard_clause
from satir.trials.grammar.frames.treatment import read_line_count, read_treatment_clause
from satir.trials.grammar.parse.coordination import is_treatment, kind_of
from satir.trials.grammar.parse.formality_words import words_of
from satir.trials.grammar.parse.terms import NAMES, SILENT, Cue, Term, Terms, having, spell
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS

_TELLING = NAMES | {
    Cue.NUMBER,
    Cue.QUALIFIER,
    Cue.TREATMENT,
}  # A phrase with none of these yields no formal atom.
_IDLE_BESIDE: dict[Kind | None, str] = {
    Kind.CONDITION: "idle_condition",
    Kind.DRUG: "idle_drug",
    Kind.PROCEDURE: "idle_procedure",
}
_CIRCUMSTANCES = ("on", "at", "by", "per")


def read_phrase(terms: Terms, study: Study, demanded: bool) -> Formula | None:
    """What the phrase says of the patient, or None if it says nothing.

    `demanded` tells whether its being true helps the patient in. A doubt is settled in their favour.
    """
    if all(term.cue in SILENT or term.copied for term in terms):
        return None
    if (treatment := read_treatment_clause(terms, study, demanded)) is not None:
        return treatment
    cues = {term.cue for term in terms}
    if Cue.STANDARD in cues:
        return read_standard_clause(terms, study, demanded)
    if Cue.WAIVED in cues:
        return Waived(spell(terms))
    if Cue.FUTURE in cues and cues.isdisjoint((Cue.TIME, Cue.PAST, Cue.CURRENT, Cue.CONCEPT)):
        return Opaque(spell(terms)) if demanded else Waived(spell(terms))
    if cues.isdisjoint(_TELLING):
        return Opaque(spell(terms))
    measured, unused = (
        read_limits(terms, study, demanded) if cues & {Cue.NUMBER, Cue.ADEQUACY} else ([], list(terms))
    )
    phrase = PhraseTerms.of(terms, unused)
    guards = phrase.take(Cue.GUARD)
    parts = [read_line_count(limit, phrase, study, demanded) for limit in measured]
    parts += [*read_grades(phrase, demanded), *read_person(phrase, study)]
    numeric = {atom.measure.concept for part in parts for atom, _ in literals(part) if type(atom) is Within}
    if numeric:
        take_redundant_beside_limits(phrase, numeric)
    ages = [part for part in parts if is_age(part)] if demanded and says_for_whom(terms) else []
    parts = [part for part in parts if part not in ages]
    parts += read_biomarkers(phrase)
    if not demanded or numeric <= {AGE, PAIN_SCORE} or _names_the_disease(phrase, study):
        parts += read_names(phrase, study, demanded)
    variants = phrase.take(Cue.VARIANT) if numeric else []
    if not parts or (phrase.unused and demanded and _changes_the_sense(phrase, numeric)):
        return Opaque(spell(terms))
    phrase.drop(*([] if numeric else _idle_words(phrase, demanded)))
    if variants:
        parts = [if_so_measured(all_of(*parts), spell(variants), demanded)]
    if phrase.unused:
        parts.append(_unread_atom(phrase, demanded))
    formula = all_of(*parts) if len(parts) > 1 else parts[0]
    if ages:
        formula = implies(all_of(*ages), formula)
    if guards:
        sex = Has(Relation.FINDING, guards[0].value)
        return implies(sex, formula) if demanded else all_of(sex, formula)
    return formula


def _idle_words(phrase: PhraseTerms, demanded: bool) -> list[Term]:
    """The unused terms, if none of them changes what the phrase's one name means."""
    names = [term for term in phrase.terms if kind_of(term) and not term.copied]
    if len(names) != 1:
        return []
    kind = kind_of(names[0])
    classes = ["idle", _IDLE_BESIDE.get(kind, "idle")]
    classes += ["idle_result"] if having(phrase.terms, Cue.POSITIVE) and kind is Kind.CONDITION else []
    classes += ["idle_demand"] if demanded and kind is Kind.CONDITION else []
    restated = set(words_of(names[0].text))
    idle = all(
        any(term.text.lower() in WORDS[name] for name in classes)
        or (term.cue is Cue.UNREAD and term.text.lower() in restated)
        for term in phrase.unused
    )
    return phrase.unused if idle else []


def _unread_atom(phrase: PhraseTerms, demanded: bool) -> Opaque:
    """An opaque atom for the unused terms. A matter of judgement ("significant") is presumed true."""
    copied = all(term.copied for term in phrase.unused)
    text = spell(phrase.unused if copied else [term for term in phrase.terms if not term.copied])
    judged = all(term.cue in (Cue.JUDGEMENT, Cue.OTHER) or term.value == "shared" for term in phrase.unused)
    return Opaque(text, True if judged and not (demanded and phrase.has(Cue.OTHER)) else None)


def _names_the_disease(phrase: PhraseTerms, study: Study) -> bool:
    return any(type(term.lexeme) is Mention and study.is_about(term.lexeme.concept) for term in phrase.unused)


def _changes_the_sense(phrase: PhraseTerms, numeric: set[str]) -> bool:
    """Whether unread words might do more than narrow the phrase, as in "onset before age 30" or "fear of cancer"."""
    terms = phrase.terms
    unknown = phrase.has(Cue.UNREAD, Cue.HEAD, Cue.TIME, Cue.DURATION, Cue.NON, Cue.NEGATIVE, Cue.RELATION)
    if numeric:
        number = next((at for at, term in enumerate(terms) if type(term.lexeme) in (Quantity, Grade)), None)
        after = terms[number + 1 :] if number is not None else ()
        circumstance = (
            bool(after) and after[0].cue is Cue.PREPOSITION and after[0].text.lower() in _CIRCUMSTANCES
        )
        if circumstance and AGE not in numeric and all(term in after for term in phrase.unused):
            return bool(phrase.has(Cue.NUMBER, Cue.HEAD, Cue.TIME))
        return bool(unknown or phrase.has(Cue.NUMBER, Cue.PAST, Cue.TREATMENT, Cue.COUNT, Cue.BOUND))
    last = max((at for at, term in enumerate(terms) if term.cue in NAMES), default=0)
    normal = any(term.text.lower() in WORDS["unaffected"] for term in terms[: last + 2])
    capped = any(type(term.lexeme) is Quantity and term.lexeme.interval.low <= 0 for term in phrase.unused)
    if phrase.has(Cue.NON, Cue.NEGATIVE, Cue.NAIVE) or normal or (capped and is_treatment(terms)):
        return True
    if _is_compound(terms) or _only_dates(phrase) or _only_mentions(phrase):
        return True
    if phrase.says("criteri", "diagnos") and not phrase.has(Cue.HEAD):
        return False
    governed = max((at for at, term in enumerate(terms[:last]) if term.cue is Cue.PREPOSITION), default=0)
    return any(term in unknown for term in terms[:governed])


def _is_compound(terms: Terms) -> bool:
    """Whether a name is only the first half of a hyphenated word, as in "RT-PCR" or "cancer-related"."""
    return any(
        name.cue is Cue.HEAD
        and dash.text == "-"
        and name.end == dash.start == rest.start - 1
        and rest.cue is Cue.UNREAD
        for name, dash, rest in zip(terms, terms[1:], terms[2:], strict=False)
    )


def _only_dates(phrase: PhraseTerms) -> bool:
    """Whether the last name only says from when an unread time counts: "within 2 weeks of rasburicase"."""
    last = max((term.start for term in phrase.terms if term.cue is Cue.HEAD), default=-1)
    return any(
        type(term.lexeme) is Time and term.lexeme.link and not term.copied and term.end <= last
        for term in phrase.unused
    )


def _only_mentions(phrase: PhraseTerms) -> bool:
    """Whether a name is not what is asked for: "HIV screen", "outside intensive care", or urea taken for a drug."""
    spoken = [term for term in phrase.terms if term.cue not in SILENT and not term.copied]
    if any(
        (name.cue is Cue.HEAD and name.end + 1 == after.start and after.text.lower() in WORDS["only_about"])
        or (name.text.lower() == "outside" and kind_of(after) is Kind.PROCEDURE)
        for name, after in pairwise(spoken)
    ):
        return True
    kinds = set(map(kind_of, spoken))
    normal = any("normal" in term.text.lower() for term in phrase.has(Cue.ADEQUACY))
    valued = any(type(term.lexeme) is Quantity and "/" in term.text for term in phrase.unused)
    return (Kind.DRUG in kinds and normal) or (Kind.PROCEDURE in kinds and valued)
