"""One phrase as a formula. Whatever term is not used for an atom is kept in an opaque one."""

from dataclasses import dataclass, field

from satir.language import days
from satir.language.lexemes import Biomarker, Grade, Mention, Qualifier, Quantity, Status, Time, Timing
from satir.logic.atoms import FEMALE, MALE, Aspect, Has, Measure, Opaque, Relation, Waived, Within
from satir.logic.formulas import Formula, all_of, any_of, implies, literals, negate
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.terminology import Kind
from satir.trials.grammar.doubt import softened
from satir.trials.grammar.limits import LINES, age_group, limits
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import NAMES, SILENT, Cue, Term, Terms, having, spell

_TREATMENTS = (Kind.DRUG, Kind.PROCEDURE)


@dataclass(slots=True)
class _Words:
    """A phrase's terms, from which each rule takes those that it accounts for."""

    left: list[Term]
    taken: list[Term] = field(default_factory=list)

    def take(self, *cues: Cue) -> list[Term]:
        found = having(self.left, *cues)
        self.drop(*found)
        return found

    def drop(self, *terms: Term) -> None:
        gone = set(map(id, terms))
        self.taken.extend(terms)
        self.left = [term for term in self.left if id(term) not in gone]

    def had(self, *cues: Cue) -> list[Term]:
        return having([*self.left, *self.taken], *cues)


def read_phrase(terms: Terms, study: Study, demanded: bool) -> Formula | None:
    """What the phrase says of the patient, or None if it says nothing.

    `demanded` tells whether its being true helps the patient in. A doubt is settled in their favour.
    """
    if all(term.cue in SILENT or term.lent for term in terms):
        return None
    text = spell(terms)
    if having(terms, Cue.WAIVED):
        return Waived(text)
    if having(terms, Cue.FUTURE) and not having(terms, Cue.TIME, Cue.PAST, Cue.CURRENT, Cue.CONCEPT):
        return Opaque(text) if demanded else Waived(text)
    measured, rest = limits(terms, study, demanded)
    words = _Words([term for term in rest if term.cue not in SILENT])
    guards = words.take(Cue.GUARD)
    parts = [*measured, *_graded(words), *_personal(words, study, terms)]
    numeric = any(isinstance(atom, Within) for part in parts for atom, _ in literals(part))
    if numeric:
        _settle_limits(words, measured)
    parts += _named(words, study, demanded)
    if not parts:
        return Opaque(text)
    formula = all_of(*parts)
    if words.left:
        if demanded and _changes_the_sense(words.left, terms, numeric):
            return Opaque(text)
        formula = all_of(formula, Opaque(text))
    if guards:
        sex = Has(Relation.FINDING, guards[0].value)
        return implies(sex, formula) if demanded else all_of(sex, formula)
    return formula


def _changes_the_sense(unread: Terms, terms: Terms, numeric: bool) -> bool:
    """Whether unread words might do more than narrow the phrase, as in "onset before age 30" or "fear of cancer"."""
    unknown = having(
        unread, Cue.UNREAD, Cue.HEAD, Cue.TIME, Cue.DURATION, Cue.NON, Cue.NEGATIVE, Cue.RELATION
    )
    if numeric:
        return bool(unknown or having(unread, Cue.NUMBER, Cue.PAST, Cue.TREATMENT, Cue.COUNT))
    if having(unread, Cue.NON, Cue.NEGATIVE, Cue.NAIVE, Cue.ADEQUACY):
        return True
    last = max((at for at, term in enumerate(terms) if term.cue in NAMES), default=0)
    governed = max((at for at, term in enumerate(terms[:last]) if term.cue is Cue.PREPOSITION), default=0)
    return any(term in unknown for term in terms[:governed])


def _graded(words: _Words) -> list[Formula]:
    """Places on scales. A stage waits for its disease."""
    found: list[Formula] = []
    for term in having(words.left, Cue.HEAD):
        if isinstance(term.lexeme, Grade) and term.lexeme.concept:
            found.append(_grade(term.lexeme, term.lexeme.concept))
            words.drop(term)
    return found


def _grade(grade: Grade, concept: str) -> Formula:
    limit = Within(Measure(concept, grade.aspect), grade.interval)
    return limit if grade.exact else all_of(limit, Opaque(grade.text))


def _settle_limits(words: _Words, measured: list[Formula]) -> None:
    """Account for the words that a limit makes redundant."""
    if any(isinstance(limit, Within) and limit.measure.concept == LINES for limit in measured):
        words.take(Cue.PAST, Cue.TREATMENT, Cue.RELATION)
        words.drop(*(term for term in words.left if term.text.lower() in ("systemic", "systemic therapy")))
    if not having(words.left, Cue.HEAD):
        words.take(Cue.CURRENT, Cue.ADEQUACY, Cue.DISEASE)
        # A time beside a limit says how fresh the test must be, which screening will see to.
        words.drop(*(term for term in words.left if _is_recent(term)))


def _is_recent(term: Term) -> bool:
    time = term.lexeme
    return isinstance(time, Time) and time.timing is Timing.WITHIN and not time.link and time.window.far <= 93


def _personal(words: _Words, study: Study, terms: Terms) -> list[Formula]:
    """Sex, pregnancy and age groups."""
    found: list[Formula] = []
    named = having(words.left, Cue.CONCEPT, Cue.DENIED)
    for term in named:
        if term.value in (FEMALE, MALE):
            if not any(other.value not in (FEMALE, MALE) for other in named):
                found.append(Has(Relation.FINDING, term.value))
        elif having(words.left, Cue.RELATION, Cue.PAST, Cue.QUALIFIER):
            continue
        else:
            atom = Has(Relation.FINDING, study.terminology.named(term.value))
            found.append(negate(atom) if (term.cue is Cue.DENIED) != _denied(term, words, terms) else atom)
            words.take(Cue.CURRENT, Cue.EITHER_SUSPECTED)
            words.drop(*(own for own in words.left if term.cue is Cue.DENIED and _is_recent(own)))
        words.drop(term)
    for term in words.take(Cue.AGE_GROUP):
        found.append(age_group(term))
    return found


def _denied(name: Term, words: _Words, terms: Terms) -> bool:
    """Whether "non" stands just before the name."""
    non = next((t for t in having(words.left, Cue.NON) if 0 <= name.start - t.end <= 1), None)
    if non:
        words.drop(non)
    return non is not None


def _named(words: _Words, study: Study, demanded: bool) -> list[Formula]:
    """Atoms for the biomarkers, conditions and treatments."""
    found: list[Formula] = []
    for term in having(words.left, Cue.HEAD):
        if isinstance(term.lexeme, Biomarker) and term.lexeme.status is not Status.UNKNOWN:
            variant = (term.lexeme.variant,) if term.lexeme.variant else ()
            atom = Has(Relation.BIOMARKER, term.lexeme.concept, qualifiers=variant)
            found.append(atom if term.lexeme.status is Status.POSITIVE else negate(atom))
            words.drop(term)
    if found and not having(words.left, Cue.HEAD, Cue.QUALIFIER):
        words.take(Cue.DISEASE)
    mentions = [(term, mention) for term in words.left if (mention := _clinical(term, study))]
    if not mentions and (implied := _implied_disease(words, study)):
        mentions = [implied]
    if len(mentions) > 1:
        if demanded and len(mentions) > 2:
            return found
        if not _are_one(mentions, study):
            found.append(Opaque(spell([term for term, _ in mentions])))
    modifiers = list(words.left)
    for term, mention in reversed(mentions):
        words.drop(term)
        if mention.kind in _TREATMENTS and mention.concept != mentions[-1][1].concept and demanded:
            found.append(Opaque(term.text))
        else:
            found.append(_fact(term, mention, words, modifiers, study, demanded))
    return found


def _are_one(mentions: list[tuple[Term, Mention]], study: Study) -> bool:
    """Whether the names are of one thing, as in "breast cancer adenocarcinoma"."""
    first, last = mentions[0][1].concept, mentions[-1][1].concept
    return len(mentions) == 2 and (
        first in study.terminology.ancestors(last) or last in study.terminology.ancestors(first)
    )


def _clinical(term: Term, study: Study) -> Mention | None:
    mention = term.lexeme
    if term.cue is not Cue.HEAD or not isinstance(mention, Mention):
        return None
    if mention.kind is Kind.ORGANISM:
        infections = study.terminology.effects(mention.concept)
        broadest = [c for c in infections if all(c in study.terminology.ancestors(d) for d in infections)]
        if broadest:
            return Mention(
                mention.start, mention.end, mention.text, mention.words, broadest[0], Kind.CONDITION
            )
    return mention if mention.kind.family in (Kind.CONDITION, *_TREATMENTS) else None


def _implied_disease(words: _Words, study: Study) -> tuple[Term, Mention] | None:
    """Read "metastatic disease", or a stage alone, as said of the disease under study."""
    staged = [term for term in words.left if isinstance(term.lexeme, Grade)]
    nouns = [term for term in having(words.left, Cue.DISEASE) if term.text.lower() == "disease"]
    described = staged or (nouns and having(words.left, Cue.QUALIFIER))
    others = having(words.left, Cue.UNREAD, Cue.OTHER, Cue.JUDGEMENT)
    if not described or not study.disease or others or len(having(words.left, Cue.HEAD)) > len(staged):
        return None
    term = nouns[0] if nouns else Term(Cue.HEAD, staged[0].start, staged[0].end, staged[0].text)
    return term, Mention(term.start, term.end, term.text, (), study.disease, Kind.CONDITION)


def _fact(
    term: Term, mention: Mention, words: _Words, modifiers: Terms, study: Study, demanded: bool
) -> Formula:
    treatment = mention.kind in _TREATMENTS
    words.take(Cue.TREATMENT if treatment else Cue.DISEASE, Cue.POSITIVE)
    words.take(Cue.PAST, Cue.CURRENT)
    qualifiers = {*mention.qualifiers}
    qualifiers.update(t.lexeme.name for t in words.take(Cue.QUALIFIER) if isinstance(t.lexeme, Qualifier))
    denied = _denied(term, words, modifiers) or bool(words.take(Cue.NEGATIVE))
    naive = treatment and bool(words.take(Cue.NAIVE))
    timed = _timed(words, modifiers, treatment, demanded != (denied or naive))
    wanted = demanded != (denied or naive or timed.washout)
    relations = _relations(mention, words, modifiers, timed.window is not None or naive, wanted)
    atoms = [
        Has(
            relation,
            mention.concept,
            EVER if naive else timed.window or window,
            tuple(sorted(qualifiers)),
            approximate=mention.approximate,
        )
        for relation, window in relations
    ]
    parts = [any_of(*atoms)]
    if timed.lasting:
        parts.append(Within(Measure(mention.concept, Aspect.DURATION), timed.lasting))
    for stage in [] if treatment else [t for t in words.left if isinstance(t.lexeme, Grade)]:
        assert isinstance(stage.lexeme, Grade)
        parts.append(_grade(stage.lexeme, mention.concept))
        words.drop(stage)
    formula = all_of(*parts)
    if (
        treatment
        and mention.concept in study.interventions
        and not words.had(Cue.PAST, Cue.TIME, Cue.RELATION)
    ):
        formula = formula if naive else softened(formula, f"{term.text}, which the trial gives", wanted)
    if denied or naive or timed.washout:
        # Words that are left would narrow what is denied, so they must stand inside the denial.
        narrowed = all_of(formula, Opaque(spell(modifiers))) if words.left else formula
        return negate(narrowed) if demanded or not words.left else Opaque(spell(modifiers))
    return formula


@dataclass(frozen=True, slots=True)
class _Timed:
    window: Window | None = None
    lasting: Interval | None = None
    washout: bool = False  # "At least 4 weeks since": there was none in the window.


def _timed(words: _Words, modifiers: Terms, treatment: bool, wanted: bool) -> _Timed:
    times = having(modifiers, Cue.TIME)
    if not times:
        return _lasting(words)
    term, time = times[0], times[0].lexeme
    if not isinstance(time, Time) or time.age or len(times) > 1:
        return _Timed(EVER)
    before_name = any(other.cue is Cue.HEAD and other.start > term.start for other in modifiers)
    if time.timing is Timing.WITHIN and not time.link:
        found = _Timed(time.window)
    elif time.timing is Timing.BEYOND and time.link in ("since", "from", "after") and before_name:
        found = _Timed(Window(0.0, time.window.near), washout=True)
    elif time.timing is Timing.BEYOND and not time.link and not treatment:
        found = _Timed(EVER, Interval(time.window.near))
    elif (
        time.timing is Timing.FOR
        and time.length
        and not time.link
        and (wanted or not treatment or _is_long(time))
    ):
        found = _Timed(None, time.length) if time.length.low != time.length.high else _Timed()
        if not found.lasting:
            return found
    else:
        return _Timed(EVER)
    words.drop(*having(words.left, Cue.TIME))
    words.take(Cue.DURATION)
    return found


def _is_long(time: Time) -> bool:
    return time.length is not None and time.length.low > 0


def _lasting(words: _Words) -> _Timed:
    """Read "diabetes duration over 5 years"."""
    numbers = having(words.left, Cue.NUMBER)
    if len(numbers) == 1 and isinstance(numbers[0].lexeme, Quantity) and having(words.left, Cue.DURATION):
        length = days(numbers[0].lexeme)
        if length and length.low != length.high:
            words.take(Cue.NUMBER, Cue.DURATION)
            return _Timed(lasting=length)
    return _Timed()


def _relations(
    mention: Mention, words: _Words, modifiers: Terms, dated: bool, wanted: bool
) -> list[tuple[Relation, Window]]:
    """How the patient stands to the concept, and when if no time is given. Any one of them will do."""
    cues = {term.value: term for term in having(modifiers, Cue.RELATION)}
    past, current = bool(having(modifiers, Cue.PAST)), bool(having(modifiers, Cue.CURRENT))

    def says(name: str) -> bool:
        words.drop(*(term for term in having(words.left, Cue.RELATION) if term.value == name))
        return name in cues

    if says("family_history"):
        return [(Relation.FAMILY_HISTORY, EVER)]
    if mention.kind not in _TREATMENTS:
        window = EVER if past else NOW
        suspected = says("suspicion")
        if words.take(Cue.EITHER_SUSPECTED) or (suspected and wanted):
            return [(Relation.FINDING, window), (Relation.SUSPICION, window)]
        return [(Relation.SUSPICION if suspected else Relation.FINDING, window)]
    words.take(Cue.EITHER_SUSPECTED)
    if says("allergic"):
        return [(Relation.ALLERGIC, EVER)]
    drug = mention.kind is Kind.DRUG
    done, doing = (Relation.TAKEN, Relation.TAKING) if drug else (Relation.UNDERGONE, Relation.UNDERGOING)
    taking, taken = says("taking"), says("taken") or "failed" in cues
    if says("planned"):
        return [(Relation.PLANNED, NOW), *([(done, EVER)] if wanted or past else [])]
    if dated or past or (taken and not current):
        return [(done, EVER)]
    now = (doing, NOW) if drug or taking or current else (done, EVER)
    return [now, (Relation.PLANNED, NOW)] if wanted and not current and not (drug and taking) else [now]
