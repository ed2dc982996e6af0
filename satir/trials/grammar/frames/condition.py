"""Fills a `Condition` from a phrase's terms."""

from itertools import pairwise
from math import inf

from msgspec.structs import replace

from satir.language import Form, Mention, Quantity, Time, Timing, days
from satir.language.qualifiers import SLOTS, Slot
from satir.language.subtypes import read_subtype, subtypes_of
from satir.logic.atoms import Opaque, Relation
from satir.logic.formulas import Formula, all_of
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.terminology import Trait
from satir.trials.grammar.diagnosis.extents import Extent, is_extent, read_extents
from satir.trials.grammar.diagnosis.formalities import FORMALITY
from satir.trials.grammar.diagnosis.measurable import EVALUABLE
from satir.trials.grammar.diagnosis.words import ROLES, is_stage, says, words_of
from satir.trials.grammar.frames.condition_frame import Condition, condition_formula
from satir.trials.grammar.frames.implied_disease import is_redundant, subtype_names
from satir.trials.grammar.frames.modifiers import (
    deny,
    family_relations,
    is_unrelated,
    relevant_kind,
    take_qualifiers,
    take_redundant,
    take_relation,
)
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.frames.timing import Timed, take_time
from satir.trials.grammar.parse.terms import Cue, Term, having, spell
from satir.trials.grammar.study import Study


def read_condition(
    term: Term, mention: Mention, phrase: PhraseTerms, study: Study, demanded: bool
) -> Formula:
    """One condition, with its qualifiers, time, stage and denial."""
    denied = phrase.take_non(term) or _take_negative(term, mention, phrase, study)
    wanted = demanded != denied
    condition = take_condition(term, mention, phrase, study, wanted)
    parts = [condition_formula(condition, study, wanted)]
    if is_unrelated(mention, study):
        phrase.take(Cue.OTHER)
    if not wanted and study.is_broad(mention.concept) and not condition.qualified:
        parts.append(relevant_kind(term))
    if not wanted and not denied and study.is_about(mention.concept):
        parts += _take_variant(term, phrase)
    means = [each for each in phrase.terms if each.value == FORMALITY and says(each, "means")]
    if means and not wanted:
        parts.append(Opaque(spell(means), presumed=True))
    return deny(all_of(*parts), phrase, demanded) if denied else all_of(*parts)


def take_condition(
    term: Term, mention: Mention, phrase: PhraseTerms, study: Study, wanted: bool
) -> Condition:
    """Use up the terms that describe the condition. `wanted` tells whether having it helps the patient in."""
    if wanted:
        mention = _without_rival_adjective(term, mention, phrase, study)
    mention = _as_the_study_disease(_without_rival_course(term, mention, phrase, study), phrase, study)
    concept, own = mention.concept, study.is_about(mention.concept)
    chronic = study.terminology.has_trait(concept, Trait.CHRONIC)
    take_redundant(term, Cue.DISEASE, phrase)
    if own and (wanted or phrase.has(Cue.QUALIFIER)):
        phrase.drop(*(each for each in phrase.unused if is_redundant(each, wanted)))
    _take_idle(concept, phrase, study, wanted)
    subtypes = _take_subtypes(concept, phrase, study)
    extents = _take_extents(phrase, wanted)
    state = _take_state(mention, phrase, study, wanted)
    time = take_time(term, phrase, False, chronic or own, barred=not wanted)
    if wanted and chronic and not time.lasting:
        time = replace(time, lasting=_take_duration(term, phrase))
    if wanted and not time.lasting and (least := _take_leading_duration(term, phrase)):
        time = Timed(NOW, least)
    window = time.window
    if wanted and chronic and time.lasting and time.lasting.low > 0 and window is None:
        window = NOW  # "A history of diabetes for a year" has not ended.
    relations = family_relations(phrase) or _take_relations(phrase, wanted)
    condition = Condition(
        _distant(mention, phrase, study),
        term.text,
        tuple((relation, window or usual) for relation, usual in relations),
        extents,
        state,
        subtypes,
        time.lasting,
        term.value == EVALUABLE,
        mention.approximate and concept not in study.diseases,  # Its trial settles an acronym's sense.
    )
    if wanted and own and window is None and _stays(condition, phrase, study):
        return replace(condition, relations=tuple((relation, EVER) for relation, _ in relations))
    return condition


def _take_variant(name: Term, phrase: PhraseTerms) -> list[Opaque]:
    """The unknown adjective of "fibrolamellar HCC", apart from the name, so that a chart's silence on it can count."""
    words = phrase.unused
    plain = all(term.cue in (Cue.UNREAD, Cue.TREATMENT) and not term.copied for term in words)
    if not words or not plain or len(words) > 2 or not 0 <= name.start - words[-1].end <= 1:
        return []
    phrase.drop(*words)
    return [Opaque(f"{spell(words)} disease")]


def _without_rival_adjective(name: Term, mention: Mention, phrase: PhraseTerms, study: Study) -> Mention:
    """In "squamous or non-squamous NSCLC" the first item borrows the name, and not the subtype in it."""
    before = [term for term in phrase.terms if term.end <= name.start][-1:]
    if not having(before, Cue.QUALIFIER) or before[0].copied or name.start - before[0].end <= 2:
        return mention
    words = [word for word in (each.removeprefix("non") for each in words_of(name)) if word]
    known = subtypes_of(mention.concept, study.terminology)
    found = read_subtype(words, known) or read_subtype(words_of(name), known)
    rest = (
        study.terminology.lookup(" ".join(words_of(name)[found[0] + (words_of(name)[0] == "non") :]))
        if found
        else ()
    )
    return replace(mention, concept=rest[0] if rest else found[1].disease) if found else mention


def _without_rival_course(name: Term, mention: Mention, phrase: PhraseTerms, study: Study) -> Mention:
    """In "acute or chronic acidosis" the first item borrows the name, and not the "chronic" in it."""
    course, *rest = words_of(name) or ("",)
    rival = {"acute": "chronic", "chronic": "acute"}.get(course)
    rivals = [term for term in phrase.has(Cue.QUALIFIER) if term.value == rival]
    phrase.drop(*(term for term in rivals if term.copied))
    if all(term.copied for term in rivals):
        return mention
    plain = study.terminology.lookup(" ".join(rest))
    return replace(mention, concept=plain[0]) if plain else mention


def _take_idle(concept: str, phrase: PhraseTerms, study: Study, wanted: bool) -> None:
    """Use up "involvement" beside a metastasis, and of a demand, "radiographic evidence" and a neighbour's subtype."""
    if study.named("metastasis") in study.terminology.ancestors(concept):
        phrase.drop(*(term for term in phrase.has(Cue.UNREAD) if says(term, "spread")))
    if not wanted:
        return
    if concept == study.named("disease progression") or study.is_about(concept):
        phrase.drop(*(term for term in phrase.has(Cue.JUDGEMENT) if says(term, "means")))
    if copied := [term for term in phrase.has(Cue.QUALIFIER) if term.copied and term.value not in SLOTS]:
        foreign = {name for disease in study.diseases for name in subtype_names(disease, study)}
        phrase.drop(*(term for term in copied if term.value in foreign - subtype_names(concept, study)))


def _as_the_study_disease(mention: Mention, phrase: PhraseTerms, study: Study) -> Mention:
    """In a trial for one cancer, "mucinous tumors" are that subtype of it."""
    if not study.disease or mention.concept != study.named("neoplasm"):
        return mention
    kinds = subtype_names(study.disease, study)
    typed = any(term.value in kinds for term in phrase.has(Cue.QUALIFIER))
    return replace(mention, concept=study.disease) if typed else mention


def _take_subtypes(concept: str, phrase: PhraseTerms, study: Study) -> frozenset[str]:
    kinds = subtype_names(concept, study)
    own = [term for term in phrase.has(Cue.QUALIFIER) if term.value in kinds]
    phrase.drop(*own)
    return frozenset(term.value for term in own)


def _take_extents(phrase: PhraseTerms, wanted: bool) -> tuple[Extent, ...]:
    """A stage that may be another disease's, or the one first given, cannot count against the patient."""
    terms = [term for term in phrase.unused if is_extent(term)]
    phrase.drop(*terms)
    extents = read_extents(terms, wanted)
    dating = having(phrase.terms, Cue.PAST, Cue.UNREAD)
    earlier = any(says(term, "at_first") or term.value == "then" for term in dating)
    if not earlier and not any(term.copied and any(map(is_stage, term.inner)) for term in terms):
        return extents
    return tuple(replace(extent, stages_bind=False) for extent in extents)


def _take_state(mention: Mention, phrase: PhraseTerms, study: Study, wanted: bool) -> frozenset[str]:
    names, terminology = take_qualifiers(mention, phrase), study.terminology
    for graded in [name for name in names if name.endswith(" active")]:
        names = names - {graded} | {"active", graded.split()[0].removesuffix("ly")}  # "Moderately active".
    if not having(phrase.terms, Cue.PAST, Cue.TIME):
        dormant = any(terminology.has_trait(mention.concept, trait) for trait in Trait)
        if not dormant and study.named("hepatitis") not in terminology.ancestors(mention.concept):
            names.discard("active")  # What cannot lie dormant is active whenever it is present.
    if wanted and terminology.has_trait(mention.concept, Trait.CHRONIC):
        names.discard("chronic")
    degrees = {name for name in names if SLOTS.get(name) is Slot.SEVERITY}
    if wanted and (len(degrees) > 1 or phrase.has(Cue.UNREAD)):
        names -= degrees  # A range such as "mild to severe", or one whose other end is unread.
    return frozenset(names)


def _take_duration(name: Term, phrase: PhraseTerms) -> Interval | None:
    """Read "of 6 months' duration" as a least length, and "diabetes of less than 5 years" as a greatest."""
    for before, term in pairwise(phrase.terms):
        if term not in phrase.unused or term.start < name.end or phrase.has(Cue.UNREAD):
            continue
        if type(time := term.lexeme) is Time and time.timing is Timing.FOR and not time.link:
            length = time.length and Interval(time.length.low)
        elif type(number := term.lexeme) is Quantity and not number.age and before.text in ("of", "for"):
            length = days(number) if number.form is not Form.VALUE else None
        else:
            continue
        if length:
            phrase.drop(term, *phrase.has(Cue.DURATION))
        return length
    return None


def _take_leading_duration(name: Term, phrase: PhraseTerms) -> Interval | None:
    """Read "at least a 1-year history of" as a least length."""
    spans = phrase.has(Cue.TIME, Cue.NUMBER)
    if (
        len(spans) != 1
        or spans[0].end > name.start
        or "history" not in spell(phrase.terms).lower()
        or phrase.has(Cue.UNREAD)
    ):
        return None
    span = spans[0].lexeme
    length = span.length if type(span) is Time else days(span) if type(span) is Quantity else None
    bounds = [term for term in phrase.has(Cue.BOUND) if term.value in ("low", "above")]
    if not length or length.low <= 0 or not (bounds or length.high == inf):
        return None
    phrase.drop(*spans, *bounds)
    return Interval(length.low)


def _take_relations(phrase: PhraseTerms, wanted: bool) -> list[tuple[Relation, Window]]:
    """Whether the condition must be found or only suspected, each with its window if no time is given."""
    either = bool(phrase.take(Cue.EITHER_SUSPECTED))
    window, suspected = EVER if having(phrase.terms, Cue.PAST) else NOW, take_relation("suspicion", phrase)
    if either or (suspected and wanted):
        return [(Relation.FINDING, window), (Relation.SUSPICION, window)]
    return [(Relation.SUSPICION if suspected else Relation.FINDING, window)]


def _distant(mention: Mention, phrase: PhraseTerms, study: Study) -> str:
    """The concept meant. Plain "metastatic disease" is spread beyond the nearby lymph nodes."""
    plain = mention.concept == study.named("metastasis") and not phrase.has(Cue.UNREAD, Cue.HEAD)
    return study.named("distant metastasis") if plain and "metastatic" in mention.words else mention.concept


def _stays(condition: Condition, phrase: PhraseTerms, study: Study) -> bool:
    """Whether an old diagnosis still meets the demand: a stroke does, and a cancer whose histology is asked for."""
    if condition.qualified or having(phrase.terms, Cue.CURRENT, Cue.JUDGEMENT) or phrase.unused:
        return False
    above = study.terminology.ancestors(condition.concept)
    events = (concept for name in ROLES["permanent"] for concept in study.terminology.lookup(name)[:1])
    diagnosed = any(says(term, "shown") for term in phrase.terms) and condition.extents == (Extent(),)
    return not above.isdisjoint(events) or (diagnosed and study.named("cancer") in above)


def _take_negative(name: Term, mention: Mention, phrase: PhraseTerms, study: Study) -> bool:
    """Take a word that denies the condition. In "seronegative arthritis" it names a kind, and is left unread."""
    infection = study.named("infectious disease") in study.terminology.ancestors(mention.concept)
    if not infection and any(
        term.text.lower() == "seronegative" and term.end <= name.start for term in phrase.has(Cue.NEGATIVE)
    ):
        return False
    return bool(phrase.take(Cue.NEGATIVE))
