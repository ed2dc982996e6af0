"""One phrase as a formula. Whatever term is not used for an atom is kept in an opaque one."""

from satir.language import Biomarker, Grade, Mention, Quantity, Status, Time, Timing
from satir.logic.atoms import AGE, FEMALE, MALE, Has, Opaque, Relation, Waived, Within
from satir.logic.formulas import Formula, all_of, any_of, implies, literals, negate
from satir.trials.grammar.coordination import is_treatment
from satir.trials.grammar.doubt import softened
from satir.trials.grammar.facts import TREATMENTS, facts, graded
from satir.trials.grammar.lending import is_limit
from satir.trials.grammar.lexicon import WORDS
from satir.trials.grammar.limits import LINES, age_group, limits
from satir.trials.grammar.shapes import is_age
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import NAMES, SILENT, Cue, Term, Terms, having, spell
from satir.trials.grammar.words import Words

_TELLING = NAMES | {
    Cue.NUMBER,
    Cue.QUALIFIER,
    Cue.TREATMENT,
}  # A phrase with none of these yields no formal atom.
_FRESH_DAYS = 93
_CIRCUMSTANCES = ("on", "at", "by", "per")


def read_phrase(terms: Terms, study: Study, demanded: bool) -> Formula | None:
    """What the phrase says of the patient, or None if it says nothing.

    `demanded` tells whether its being true helps the patient in. A doubt is settled in their favour.
    """
    if all(term.cue in SILENT or term.lent for term in terms):
        return None
    cues = {term.cue for term in terms}
    if Cue.WAIVED in cues:
        return Waived(spell(terms))
    if Cue.FUTURE in cues and cues.isdisjoint((Cue.TIME, Cue.PAST, Cue.CURRENT, Cue.CONCEPT)):
        return Opaque(spell(terms)) if demanded else Waived(spell(terms))
    if cues.isdisjoint(_TELLING):
        return Opaque(spell(terms))
    measured, unused = (
        limits(terms, study, demanded) if cues & {Cue.NUMBER, Cue.ADEQUACY} else ([], list(terms))
    )
    words = Words.of(terms, unused)
    guards = words.take(Cue.GUARD)
    parts = [_counted(limit, words, study, demanded) for limit in measured]
    parts += [*_grades(words), *_personal(words, study)]
    numeric = {
        atom.measure.concept for part in parts for atom, _ in literals(part) if isinstance(atom, Within)
    }
    if numeric:
        _settle_limits(words, numeric)
    ages = [part for part in parts if is_age(part)] if demanded and _says_for_whom(terms) else []
    parts = [part for part in parts if part not in ages]
    parts += _biomarkers(words)
    if not demanded or numeric <= {AGE} or _names_the_disease(words, study):
        parts += facts(words, study, demanded)
    variants = words.take(Cue.VARIANT) if numeric else []
    if not parts or (words.left and demanded and _changes_the_sense(words, numeric)):
        return Opaque(spell(terms))
    if variants:
        parts = [_if_so_measured(all_of(*parts), spell(variants), demanded)]
    if words.left:
        parts.append(_question(words, demanded))
    formula = all_of(*parts) if len(parts) > 1 else parts[0]
    if ages:
        formula = implies(all_of(*ages), formula)
    if guards:
        sex = Has(Relation.FINDING, guards[0].value)
        return implies(sex, formula) if demanded else all_of(sex, formula)
    return formula


def _says_for_whom(terms: Terms) -> bool:
    """Whether an age only says whom a limit binds: "Lansky 50 or more for patients under 16"."""
    limit = next((at for at, term in enumerate(terms) if isinstance(term.lexeme, Quantity | Grade)), None)
    if (
        limit is None
        or not is_limit(terms[: limit + 1])
        or having(terms[: limit + 1], Cue.AGE, Cue.AGE_GROUP)
    ):
        return False
    return any(term.text.lower() in ("for", "in") for term in terms[limit + 1 :])


def _question(words: Words, demanded: bool) -> Opaque:
    """What was left unread. A matter of judgement is presumed to go against a patient who has all the rest."""
    lent = all(term.lent for term in words.left)
    text = spell(words.left if lent else [term for term in words.terms if not term.lent])
    judged = all(term.cue in (Cue.JUDGEMENT, Cue.OTHER) or term.value == "shared" for term in words.left)
    return Opaque(text, True if judged and not demanded else None)


def _names_the_disease(words: Words, study: Study) -> bool:
    return any(
        isinstance(term.lexeme, Mention) and study.is_about(term.lexeme.concept) for term in words.left
    )


def _changes_the_sense(words: Words, numeric: set[str]) -> bool:
    """Whether unread words might do more than narrow the phrase, as in "onset before age 30" or "fear of cancer"."""
    terms = words.terms
    unknown = words.has(Cue.UNREAD, Cue.HEAD, Cue.TIME, Cue.DURATION, Cue.NON, Cue.NEGATIVE, Cue.RELATION)
    if numeric:
        number = next(
            (at for at, term in enumerate(terms) if isinstance(term.lexeme, Quantity | Grade)), None
        )
        after = terms[number + 1 :] if number is not None else ()
        circumstance = (
            bool(after) and after[0].cue is Cue.PREPOSITION and after[0].text.lower() in _CIRCUMSTANCES
        )
        if circumstance and AGE not in numeric and all(term in after for term in words.left):
            return bool(words.has(Cue.NUMBER, Cue.HEAD, Cue.TIME))
        return bool(unknown or words.has(Cue.NUMBER, Cue.PAST, Cue.TREATMENT, Cue.COUNT, Cue.BOUND))
    last = max((at for at, term in enumerate(terms) if term.cue in NAMES), default=0)
    normal = any(term.text.lower() in ("normal", "adequate") for term in terms[: last + 2])
    capped = any(isinstance(term.lexeme, Quantity) and term.lexeme.interval.low <= 0 for term in words.left)
    if words.has(Cue.NON, Cue.NEGATIVE, Cue.NAIVE) or normal or (capped and is_treatment(terms)):
        return True
    if _is_compound(terms):
        return True
    if words.says("criteri", "diagnos") and not words.has(Cue.HEAD):
        return False
    governed = max((at for at, term in enumerate(terms[:last]) if term.cue is Cue.PREPOSITION), default=0)
    return any(term in unknown for term in terms[:governed])


def _grades(words: Words) -> list[Formula]:
    """Places on scales. A stage waits for its disease."""
    found: list[Formula] = []
    for term in words.has(Cue.HEAD):
        if isinstance(term.lexeme, Grade) and term.lexeme.concept:
            found.append(graded(term.lexeme, term.lexeme.concept))
            words.drop(term)
    return found


def _counted(limit: Formula, words: Words, study: Study, demanded: bool) -> Formula:
    """A record counts the lines of all therapy, which says little of how many there were of one kind."""
    if not isinstance(limit, Within) or limit.measure.concept != LINES:
        return limit
    words.take(Cue.PAST, Cue.TREATMENT, Cue.RELATION)
    words.drop(*(term for term in words.left if term.text.lower() == "systemic"))
    named = {
        t.lexeme.concept: t
        for t in words.left
        if isinstance(t.lexeme, Mention) and t.lexeme.kind in TREATMENTS
    }
    words.drop(*named.values())
    if named.keys() <= set(map(study.named, WORDS["all_therapy"])):
        return limit
    return softened(limit, spell(words.terms), demanded)


def _settle_limits(words: Words, measures: set[str]) -> None:
    """Account for the words that a limit makes redundant."""
    if measures <= {"SATIR:gestational_age", "SATIR:birth_weight"}:
        words.drop(*(term for term in words.left if term.value == "birth"))
    words.drop(*(term for term in words.left if term.text.lower() == "modified"))  # Part of a scale's name.
    if "SATIR:pack_years" in measures:
        words.take(Cue.PAST)
        words.drop(
            *(term for term in words.left if any(stem in term.text.lower() for stem in ("smok", "cigar")))
        )
    if not words.has(Cue.HEAD):
        words.take(Cue.CURRENT, Cue.ADEQUACY, Cue.DISEASE)
        words.drop(*filter(_is_recent, words.left))


def _is_recent(term: Term) -> bool:
    """Whether a time only says how fresh a test must be, which screening will see to."""
    time = term.lexeme
    return (
        isinstance(time, Time)
        and time.timing is Timing.WITHIN
        and not time.link
        and time.window.far <= _FRESH_DAYS
    )


def _personal(words: Words, study: Study) -> list[Formula]:
    """Sex, pregnancy and age groups."""
    found: list[Formula] = []
    for term in words.has(Cue.CONCEPT, Cue.DENIED):
        if term.value in (FEMALE, MALE):
            found.append(Has(Relation.FINDING, term.value))
        elif words.has(Cue.RELATION, Cue.PAST, Cue.QUALIFIER):
            continue
        else:
            atom = Has(Relation.FINDING, study.named(term.value))
            found.append(negate(atom) if (term.cue is Cue.DENIED) != words.take_non(term) else atom)
            words.take(Cue.CURRENT, Cue.EITHER_SUSPECTED)
            words.drop(*(own for own in words.left if term.cue is Cue.DENIED and _is_recent(own)))
        words.drop(term)
    for term in words.has(Cue.AGE_GROUP):
        # After another name it is someone else's age: "women nursing infants".
        if not any(other.cue is Cue.CONCEPT and other.end < term.start - 1 for other in words.terms):
            found.append(age_group(term))
            words.drop(term)
    return found


def _biomarkers(words: Words) -> list[Formula]:
    found: list[Formula] = []
    for term in words.has(Cue.HEAD):
        if isinstance(term.lexeme, Biomarker) and term.lexeme.status is not Status.UNKNOWN:
            variant = (term.lexeme.variant,) if term.lexeme.variant else ()
            atom = Has(Relation.BIOMARKER, term.lexeme.concept, qualifiers=variant)
            found.append(atom if term.lexeme.status is Status.POSITIVE else negate(atom))
            words.drop(term)
    if found and not words.has(Cue.HEAD, Cue.QUALIFIER):
        words.take(Cue.DISEASE)
    return found


def _if_so_measured(limit: Formula, how: str, demanded: bool) -> Formula:
    """The record's value is presumed to be of the kind asked for."""
    if demanded:
        return any_of(limit, Opaque(f"another value, measured as the trial asks ({how})", presumed=False))
    return all_of(limit, Opaque(f"measured as the trial asks ({how})", presumed=True))


def _is_compound(terms: Terms) -> bool:
    """Whether a name is only the first half of a hyphenated word, as in "RT-PCR" or "cancer-related"."""
    return any(
        name.cue is Cue.HEAD
        and dash.text == "-"
        and name.end == dash.start == rest.start - 1
        and rest.cue is Cue.UNREAD
        for name, dash, rest in zip(terms, terms[1:], terms[2:], strict=False)
    )
