"""Revises a note's facts of treatment by its regimens, and adds the progressions and the denials that it implies."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import inf

from msgspec.structs import replace

from satir.language import Calendar, Mention, implied_qualifiers
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, NOW, Window
from satir.logic.relations import TREATED
from satir.logic.treatments import LINES, OUTCOMES, SETTINGS, Detail
from satir.patients.doubts import MENTIONED, NARROWED, NOT_SAID_GIVEN, SHORT_COURSE
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.layout.sections import Section
from satir.patients.notes.treatments.doses import daily_dose, with_no_changes
from satir.patients.notes.treatments.groups import Regimen
from satir.patients.notes.treatments.occasions import is_given_once, with_occasions
from satir.patients.notes.treatments.regimens import Told, read_regimens
from satir.patients.notes.treatments.stops import after_holds, after_stops, as_over, with_last_doses
from satir.patients.record import Administration, Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import is_cancer
from satir.patients.timeline.courses import ONGOING
from satir.patients.timeline.periods import EPISODE_DAYS
from satir.terminology import Kind, Terminology, Trait

_PRESENT_TENSE = (Section.ASSESSMENT, Section.DIAGNOSIS, Section.COMPLAINT, Section.RESULTS)
_LOCAL = frozenset({"topical", "inhaled", "intra-articular"})
_DRUG_LIST = re.compile(
    r"(?:(?:current|home|regular|usual|active) )?(?:meds|medications?|medicines)"
    r"(?: (?:per|from|by|as per|according to|reviewed|reconciled|confirmed|today)\b[\w' ]{0,30})?:",
    re.I,
)
_LEAST_SYSTEMIC = 2.0  # Milligrams a day. An inhaled dose is smaller.
_LONGEST_QUOTE = 160
_LAST_UNDATED = 270  # A day with no year that seems longer ago than this may be one to come.


def with_courses(
    facts: Sequence[Fact],
    passages: Sequence[Passage],
    text: str,
    calendar: Calendar,
    terminology: Terminology,
) -> list[Fact]:
    told = list(read_regimens(passages, text, calendar, terminology))
    places = {mark.start for each in told for regimen in each.regimens for mark in regimen.agents}
    own: dict[int, list[Fact]] = defaultdict(list)
    found: list[Fact] = []
    for fact in facts:
        if fact.concept != LINES or _may_be_for_cancer(fact, passages, terminology):
            (own[fact.start] if fact.start in places else found).append(fact)
    for each in told:
        for regimen in each.regimens:
            for mark in regimen.agents:
                found += _revised(own[mark.start], regimen, daily_dose(each, mark), terminology)
    found = list(with_occasions(found, text, terminology))
    found = after_stops(with_last_doses(found), terminology)
    found = with_no_changes(after_holds(found, told), told)
    found = _without_false_blanket(found, terminology)
    if any(fact.assertion is Assertion.PRESENT and is_cancer(fact.concept, terminology) for fact in found):
        found += [fact for each in told for fact in _progressions(each, terminology)]
        found += _untreated(told, found, terminology)
        found += _off_treatment(told, found, terminology)
    return found


def _without_false_blanket(facts: list[Fact], terminology: Terminology) -> list[Fact]:
    """ "Better off drug", in a note that names drugs being taken, is about one drug and not about all."""
    anything = terminology.named("medication")
    taking = [fact for fact in facts if fact.relation is Relation.TAKING and fact.subject is Subject.PATIENT]
    if not any(
        fact.assertion is Assertion.PRESENT and not fact.doubt and fact.concept != anything for fact in taking
    ):
        return facts
    false = {fact for fact in taking if fact.concept == anything and fact.assertion is Assertion.ABSENT}
    return [replace(fact, doubt=fact.doubt or NARROWED) if fact in false else fact for fact in facts]


def _may_be_for_cancer(lines: Fact, passages: Sequence[Passage], terminology: Terminology) -> bool:
    """Three lines of therapy for hypertension are not lines of anticancer therapy."""
    passage = passages[max(bisect_right(passages, lines.start, key=lambda each: each.sentence.start) - 1, 0)]
    named = [each.lexeme for each in passage.pieces if type(each.lexeme) is Mention]
    diseases = [each.concept for each in named if each.kind is Kind.CONDITION]
    related = {terminology.named("neoplasm"), terminology.named("anticancer therapy")}
    return not diseases or any(not related.isdisjoint(terminology.ancestors(each.concept)) for each in named)


def _revised(
    facts: list[Fact], regimen: Regimen, dose: float | None, terminology: Terminology
) -> Iterator[Fact]:
    """One agent's facts: that it was given, then perhaps that it has stopped or how long it has lasted."""
    main = next((fact for fact in facts if not fact.amount), None)
    if main is None or main.subject is not Subject.PATIENT:
        yield from facts
        return
    drug = terminology.kind(main.concept) is Kind.DRUG
    now, past = (Relation.TAKING, Relation.TAKEN) if drug else (Relation.UNDERGOING, Relation.UNDERGONE)
    settings = tuple(sorted(each.value for each in regimen.details & SETTINGS))
    if regimen.naive or (main.assertion is Assertion.ABSENT and settings and main.relation in TREATED):
        yield Fact(
            main.concept,
            main.start,
            main.end,
            past,
            Assertion.ABSENT,
            certain=EVER,
            possible=EVER,
            qualifiers=settings,
            quote=main.quote,
        )
        return
    supposed = main.assertion is Assertion.HYPOTHETICAL or main.relation is Relation.PLANNED
    if regimen.spanned and supposed and main.listed and main.relation is not Relation.ALLERGIC:
        main = replace(main, relation=past, assertion=Assertion.PRESENT, source=Source.NOTE, doubt="")
    if regimen.withdrawn and main.relation is Relation.PLANNED:
        main = replace(main, relation=past, certain=None, possible=Window(0.0, EPISODE_DAYS))
    if main.relation is Relation.ALLERGIC:
        yield replace(main, listed=regimen.passage.sentence.section is Section.ALLERGIES)
        return
    if (
        main.relation not in TREATED
        or main.assertion is not Assertion.PRESENT
        or main.source is Source.DISCUSSION
    ):
        yield from facts
        return
    if (
        dose
        and dose >= _LEAST_SYSTEMIC
        and _LOCAL.isdisjoint(main.qualifiers)
        and not implied_qualifiers(main.qualifiers) & {"systemic"}
    ):
        main = replace(main, qualifiers=(*main.qualifiers, "systemic"))
    main = _placed(main, regimen, terminology)
    if regimen.harmed and main.relation not in ONGOING and (regimen.tried or main.listed):
        regimen.details.add(Detail.INTOLERANT)
    details = {*regimen.details, *([Detail.FIRST_LINE] if regimen.line == 1 else [])}
    recounted = regimen.counted or regimen.passage.tenses[regimen.agents[0].index] is Tense.RECOUNTED
    recounted = recounted and main.possible.far != inf
    course = Administration(
        regimen.agents[0].start,
        _start(regimen, main),
        regimen.stop or (main.possible if recounted and main.relation not in ONGOING else None),
        regimen.ended,
        regimen.line,
        dose,
        _changed(regimen, main, dose),
    )
    told = (
        regimen.stop
        or regimen.ended
        or regimen.ongoing
        or (regimen.counted and _looks_back(regimen, main))
        or regimen.tried
        or regimen.details & OUTCOMES
        or (regimen.line and regimen.passage.sentence.text[0].isdigit())
    )
    main = replace(
        main,
        qualifiers=tuple(sorted({*main.qualifiers, *(each.value for each in details)})),
        doubt="" if told and main.doubt in (MENTIONED, NOT_SAID_GIVEN) else main.doubt,
        quote=_quote(main, regimen),
        course=course,
    )
    rest = [fact for fact in facts if fact.amount or fact.assertion is Assertion.ABSENT]
    if regimen.ended and regimen.passage.word(regimen.agents[0].index - 1) == "all":
        rest = [replace(fact, doubt="") if fact.doubt == NARROWED else fact for fact in rest]
    if not (told or regimen.start) and terminology.has_trait(main.concept, Trait.GENERIC) and drug:
        main = replace(main, doubt=main.doubt or "the note does not say which drug")
    continuing = (
        main.relation in ONGOING
        and not regimen.ended
        and regimen.stop
        and regimen.stop.near <= 3 * EPISODE_DAYS
    )
    if regimen.stop and not continuing:
        doubt = "" if main.doubt == SHORT_COURSE else main.doubt
        yield as_over(replace(main, relation=past, doubt=doubt), regimen.start, regimen.stop)
        yield from (fact for fact in rest if not fact.amount)
    elif regimen.ongoing and not regimen.ended and main.relation not in ONGOING:
        start = regimen.start or NOW
        yield replace(
            main,
            relation=now,
            certain=Window(0.0, start.near),
            possible=Window(0.0, start.far),
            historical=False,
        )
    else:
        yield from (main, *rest, *_given_at_least(main))


def _looks_back(regimen: Regimen, fact: Fact) -> bool:
    """Whether a count of cycles is of those given. A plan counts them too: "Consensus: ABVD x 6"."""
    section = regimen.passage.sentence.section
    return bool(regimen.start) or fact.possible.far != inf or section in (Section.TREATMENTS, Section.HISTORY)


def _given_at_least(fact: Fact) -> Iterator[Fact]:
    """A short course was given, whether or not it goes on."""
    if fact.doubt == SHORT_COURSE:
        yield replace(fact, relation=Relation.TAKEN, certain=None, possible=EVER, doubt="", course=None)


def _placed(fact: Fact, regimen: Regimen, terminology: Terminology) -> Fact:
    """Take the time of a fact from the day beside it, or from the list of present drugs that it is in."""
    flagged = regimen.passage.word(regimen.agents[0].index - 1) in ("]", ")")
    if fact.relation is Relation.TAKING and regimen.ended and flagged:  # "[D/C] warfarin" in a list of drugs.
        return replace(fact, relation=Relation.TAKEN, certain=None, possible=EVER)
    if fact.relation in ONGOING or regimen.ended or regimen.stop:
        return fact
    sentence = regimen.passage.sentence
    doubt = "" if fact.doubt in (MENTIONED, NOT_SAID_GIVEN) else fact.doubt
    if is_given_once(fact, terminology):
        dated = regimen.day and fact.possible.far == inf and regimen.day.far <= _LAST_UNDATED
        return (
            replace(fact, certain=None, possible=regimen.day, doubt=doubt) if regimen.day and dated else fact
        )
    begun = regimen.start and regimen.begun and sentence.section is Section.MEDICATIONS
    listed = fact.possible.far == inf and doubt != fact.doubt and _DRUG_LIST.match(sentence.text)
    if fact.relation is not Relation.TAKEN or not (begun or listed) or regimen.details & OUTCOMES:
        return fact
    start = regimen.start or NOW
    return replace(
        fact,
        relation=Relation.TAKING,
        certain=Window(0.0, start.near),
        possible=Window(0.0, start.far),
        historical=False,
        doubt=doubt,
    )


def _start(regimen: Regimen, fact: Fact) -> Window | None:
    if regimen.start or fact.relation not in ONGOING or not fact.certain or fact.certain.far <= 0:
        return regimen.start
    return Window(fact.certain.far, fact.possible.far)


def _changed(regimen: Regimen, fact: Fact, dose: float | None) -> Window | None:
    """When the dose last changed. A dose that is written with its start has been the same since."""
    start = _start(regimen, fact)
    if regimen.changed:
        return Window(regimen.changed.near, inf) if regimen.steady else regimen.changed
    return start and Window(start.near if dose or regimen.steady else 0.0, start.far)


def _quote(fact: Fact, regimen: Regimen) -> tuple[int, int] | None:
    start, end = fact.quote or (fact.start, fact.end)
    return (start, regimen.end) if end < regimen.end <= start + _LONGEST_QUOTE else fact.quote


def _progressions(told: Told, terminology: Terminology) -> Iterator[Fact]:
    passage = told.passage
    for mark, when in told.progressions:
        at = passage.index_at(mark.start)
        named = (
            piece.lexeme for piece in passage.pieces[max(at - 2, 0) : at + 5] if piece.kind is Kind.CONDITION
        )
        others = [
            each
            for each in named
            if type(each) is Mention
            and not is_cancer(each.concept, terminology)
            and "metasta" not in each.text.lower()
            and each.word != "disease"
        ]
        if (
            passage.owners[at].subject is Subject.PATIENT
            and not others
            and (when or passage.sentence.section in _PRESENT_TENSE)
        ):
            yield Fact(
                terminology.named("disease progression"),
                mark.start,
                mark.end,
                certain=None if when else NOW,
                possible=when or NOW,
                course=Administration(mark.start),
            )


def _untreated(told: Sequence[Told], facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """ "Treatment-naive" denies every drug against the cancer, unless the note goes on to name one that was given."""
    therapy = terminology.named("systemic anticancer therapy")
    said = next(
        (
            mark
            for each in told
            for mark in each.marks
            if mark.role == "untreated" and each.passage.sentence.section is not Section.FAMILY
            if each.passage.word(each.passage.index_at(mark.start) - 1) not in ("if", "unless")
        ),
        None,
    )
    given = (fact for fact in facts if fact.course and not fact.doubt)
    if said is None or any(therapy in terminology.ancestors(fact.concept) for fact in given):
        return []
    return [
        Fact(therapy, said.start, said.end, Relation.TAKEN, Assertion.ABSENT, certain=EVER, possible=EVER)
    ]


def _off_treatment(told: Sequence[Told], facts: Sequence[Fact], terminology: Terminology) -> list[Fact]:
    """ "No treatment since" denies any at present, unless the note names one that goes on."""
    therapy = terminology.named("anticancer therapy")
    said = [
        mark
        for each in told
        if each.passage.sentence.section in (Section.NARRATIVE, *_PRESENT_TENSE)
        and not each.passage.sentence.period
        for at, mark in enumerate(each.marks)
        if mark.role == "off_treatment"
        if not any(
            other.role in ("unreal", "progression", "start") for other in each.marks if other.text != "since"
        )
        if [other.text for other in each.marks[at + 1 : at + 2]] != ["for"]
    ]
    given = [fact for fact in facts if fact.course and therapy in terminology.ancestors(fact.concept)]
    if not said or any(fact.relation in ONGOING or fact.possible.far <= EPISODE_DAYS for fact in given):
        return []
    start, end = said[-1].start, said[-1].end
    return [Fact(therapy, start, end, Relation.UNDERGOING, Assertion.ABSENT, certain=NOW, possible=NOW)]
