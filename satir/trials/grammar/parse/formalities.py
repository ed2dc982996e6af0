"""Finds the sentences and closing clauses that pre-screening does not check, and makes each one waived term.

They are about consent and logistics, contraception or giving tissue, or leave everything to the investigator.
One that names anything else about the patient's health is left for the grammar.
"""

import re

from msgspec.structs import replace

from satir.language.lexemes import Biomarker, Mention
from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.formality_words import (
    OPENING,
    OPINION,
    has_stem,
    is_a_limit,
    is_clinical,
    is_vague,
    pattern_of,
    says,
    spelt,
    unbracketed,
)
from satir.trials.grammar.parse.terms import (
    SEPARATORS,
    SILENT,
    Cue,
    Term,
    Terms,
    first,
    having,
    merged,
)


def waive_formalities(terms: Terms) -> Terms:
    """The sentence, with all of it or its closing clauses as one waived term if they are a formality."""
    if having(terms, Cue.STANDARD):
        return terms
    if is_catch_all(terms) or is_about_tissue(terms):
        return [merged(terms, Cue.WAIVED)]
    contraceptive = says(terms, "contraception") and says(_main_words(terms), "contraception")
    if not contraceptive and not says(terms, "agreement"):
        return terms
    clinical = [at for at in range(len(terms)) if _stands_apart(terms, at, contraceptive)]
    starts = [0] if not clinical else []
    starts += [at + 1 for at in range(max(clinical, default=0), len(terms) - 1) if _parts_clauses(terms, at)]
    start = next((at for at in starts if _opens_a_formality(terms[at:], contraceptive, whole=not at)), None)
    if start is None:
        return terms
    if not start and contraceptive and (end := _subject_end(terms)):
        return [*terms[:end], replace(terms[end], cue=Cue.MUST, text=""), merged(terms[end:], Cue.WAIVED)]
    return [*terms[:start], merged(terms[start:], Cue.WAIVED)]


def _main_words(terms: Terms) -> Terms:
    """The terms less brackets, examples, and the exceptions to a treatment, which may be contraceptives."""
    end = first(terms, Cue.EXAMPLE) or len(terms)
    exception = first(terms, Cue.EXCEPT)
    if exception and having(terms[:exception], Cue.TREATMENT):
        end = min(end, exception)
    return [term for term in terms[:end] if term.cue is not Cue.ASIDE]


def _parts_clauses(terms: Terms, at: int) -> bool:
    return terms[at].cue in SEPARATORS - {Cue.SLASH} and terms[at + 1].cue not in SEPARATORS


def _subject_end(terms: Terms) -> int:
    """Where "women of childbearing potential" ends, if a rule of contraception binds only them."""
    named = False
    for at, term in enumerate(terms):
        if named and term.cue in (Cue.MUST, Cue.MUST_NOT, Cue.EXCEPT, Cue.WITH, Cue.INTENT, Cue.NOT):
            return at
        if term.cue in (Cue.IF, Cue.GUARD, Cue.COLON, Cue.BLOCK) or says(
            terms[max(at - 2, 0) : at + 1], "contraception"
        ):
            break
        named = (
            named
            or "bearing" in term.text.lower()
            or (term.cue is Cue.CONCEPT and Cue.MUST in [t.cue for t in terms[at : at + 3]])
        )
    return 0


def _stands_apart(terms: Terms, at: int, contraceptive: bool) -> bool:
    """Whether a term is clinical, or holds a list, and is no part of the formality."""
    term = terms[at]
    if term.cue is Cue.LIST:
        return not contraceptive or not says(terms[max(at - 2 * OPENING, 0) : at], "contraception")
    if not contraceptive:
        return any(map(_is_apart_from_consent, unbracketed([term])))
    if term.cue is Cue.ASIDE:
        return any(each.value == "breastfeeding" for each in term.inner) and not says(terms[:at], "agreement")
    if term.value in ("pregnancy", "breastfeeding") or term.text.lower().startswith("pregnan"):
        return term.cue is Cue.DENIED or not _is_only_intended(terms, at)
    # What follows the first word of contraception lists its methods, and those who need none.
    return (
        is_clinical(term)
        and not has_stem(term, "fertility")
        and not says(terms[: at + 1], "contraception")
        and not _is_of_fertility(terms, at)
    )


def _is_only_intended(terms: Terms, at: int) -> bool:
    """Whether a pregnancy is one to plan or avoid, as against "current or planned pregnancy" or "or is pregnant"."""
    before = terms[max(at - 3, 0) : at]
    if having(before, Cue.CURRENT):
        return False
    if says([*before[-2:], terms[at]], "contraception") and not having(before[-1:], *SEPARATORS):
        return True
    listed = having([term for term in before if term.cue not in SILENT][-1:], *SEPARATORS)
    return says(terms[:at], "contraception") and (not listed or terms[at].text.lower() == "breastfeed")


def _is_apart_from_consent(term: Term) -> bool:
    return is_a_limit(term) or (is_clinical(term) and not pattern_of("agreement").fullmatch(spelt([term])))


def _is_of_fertility(terms: Terms, at: int) -> bool:
    """Whether it is the "age" or the "child" of "child-bearing age"."""
    near = terms[max(at - 1, 0) : at + 3]
    return terms[at].cue in (Cue.AGE, Cue.AGE_GROUP) and any(
        re.search("(?i)bearing|reproduct|fertile", t.text) for t in near
    )


def _opens_a_formality(terms: Terms, contraceptive: bool, whole: bool) -> bool:
    if contraceptive and says(terms, "contraception"):
        opening = terms[: first(terms, *SEPARATORS) or OPENING]
        fertile = any(has_stem(term, "fertility") for term in opening)
        return whole or fertile or says(opening, "contraception") or says(opening, "agreement")
    for at, term in enumerate(terms[: 3 * OPENING if whole else OPENING]):
        if term.cue is not Cue.FILLER and says(terms[max(at - 2, 0) : at + 2], "agreement"):
            return True
        if term.cue in (Cue.NUMBER, Cue.TIME, Cue.TREATMENT) or (
            term.cue is Cue.UNREAD and not says([term], "paperwork")
        ):
            return False
    return False


def is_about_tissue(terms: Terms) -> bool:
    if not says(terms, "specimen") or not says(terms, "supplying") or says(terms, "finding"):
        return False
    opening = terms[: 2 * OPENING]
    purpose = next((at for at, term in enumerate(terms) if term.text.lower() in ("for", "to")), len(terms))
    return says(opening, "specimen") and not any(
        is_clinical(term) and not has_stem(term, "sampled") and not (at > purpose and _is_assayed(term))
        for at, term in enumerate(terms)
    )


def _is_assayed(term: Term) -> bool:
    """Whether it could be what a specimen is to be tested for, or how."""
    return type(term.lexeme) is Biomarker or (
        type(term.lexeme) is Mention and kind_of(term) not in (Kind.CONDITION, Kind.DRUG)
    )


def is_catch_all(terms: Terms) -> bool:
    """Whether it is like "any condition that in the investigator's opinion would interfere with the study"."""
    if not says(terms, "discretion"):
        return False
    at = next((at for at, term in enumerate(terms) if not is_vague([term])), len(terms))
    judging = having(terms[at : at + 1], Cue.BLOCK) and terms[at].value == "shared"
    judging = (
        judging or any(term.value == OPINION for term in terms[:at]) or says(terms[at : at + 1], "judge")
    )
    about = having(terms[:at], Cue.DISEASE, Cue.OTHER) or says(terms[:at], "vague")
    unfit = bool(
        re.search(r"\b(?:unsuitable|inappropriate|unfit|not (?:be )?(?:suitable|appropriate))", spelt(terms))
    )
    if not (judging or (unfit and says(terms, "judge"))) or not (about or unfit):
        return False
    return not any(
        term.cue in (Cue.LIST, Cue.EXAMPLE, Cue.NUMBER) or (is_clinical(term) and not is_vague([term]))
        for term in unbracketed(terms[at:])
    )
