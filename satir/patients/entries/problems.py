"""Problems, allergies and family history to facts."""

from collections.abc import Iterator
from math import inf

from msgspec.structs import replace

from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.patients.coded import Allergy, Certainty, FamilyHistory, Problem, Status
from satir.patients.entries.dates import Course, dated
from satir.patients.entries.names import Names
from satir.patients.entries.outcome import UNKNOWN_NAME, UNKNOWN_STAGE, Outcome
from satir.patients.entries.stages import is_unreadable, staged
from satir.patients.entries.wording import cues
from satir.patients.record import Amount, Assertion, Fact, Subject
from satir.patients.timeline.ageing import lasts
from satir.patients.timeline.cancer import is_cancer
from satir.patients.timeline.periods import RECENT_DAYS

_OVER = (Status.OVER, Status.REMISSION)
_AILMENTS = (Relation.DIAGNOSIS, Relation.FINDING, Relation.SYMPTOM)


def read_problem(problem: Problem, names: Names) -> Outcome:
    course, named = Course(problem.start, problem.end, names.today), names.problems(problem.coded)
    recorded = problem.recorded.window(names.today) if problem.recorded else None
    if problem.certainty is Certainty.REFUTED:
        return Outcome(list(_refuted(named, recorded or NOW)))
    over = course.ended or (problem.status in _OVER and not course.ends_later)
    # With no onset, all that is known is that it had begun by the day it was recorded.
    began = course.began if problem.start or not recorded else Window(recorded.near, inf)
    facts: list[Fact] = []
    for fact in named:
        if problem.certainty is Certainty.UNSURE and fact.assertion is Assertion.PRESENT:
            fact = replace(fact, assertion=Assertion.UNCERTAIN)
        if fact.amount:
            facts += [] if over else [dated(fact, began, names.terminology)]
        elif fact.assertion is Assertion.ABSENT and fact.relation is not Relation.BIOMARKER:
            facts.append(replace(fact, doubt=fact.doubt or "it is denied only in the name of a condition"))
        elif fact.relation is Relation.BIOMARKER or fact.subject is not Subject.PATIENT:
            facts.append(fact)
        elif fact.relation not in _AILMENTS:  # Problem lists also hold past operations and allergies.
            facts.append(replace(fact, certain=None, possible=EVER) if over else fact)
        elif over:
            facts += _over(fact, course, problem.status)
        else:
            facts += _held(fact, began, Status.ACTIVE if course.ends_later else problem.status, names)
    stages = () if over else problem.stages
    for stage in stages:
        facts += staged(facts, stage, began, names)
    own = not named or any(fact.subject is Subject.PATIENT and _is_stated(fact) for fact in named)
    lost = UNKNOWN_STAGE if any(is_unreadable(stage, names) for stage in stages) else ""
    return Outcome(facts, affirmed=own, past=over, unread=lost if named else UNKNOWN_NAME)


def _is_stated(fact: Fact) -> bool:
    return fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN) and fact.amount is None


def _refuted(named: list[Fact], moment: Window) -> Iterator[Fact]:
    stated = [fact for fact in named if _is_stated(fact)]
    # To refute "stage IV cancer" or "HER2-positive cancer" is not to refute the cancer.
    narrowed = "only one form of it was refuted" if len(named) > 1 else ""
    for fact in stated:
        certain = moment if moment.near == moment.far else None
        denial = replace(fact, assertion=Assertion.ABSENT, doubt=fact.doubt or narrowed)
        yield replace(denial, certain=certain, possible=moment)
        if moment != NOW:
            yield replace(denial, certain=NOW, possible=NOW, doubt="it was refuted at an earlier date")


def _over(fact: Fact, course: Course, status: Status) -> Iterator[Fact]:
    certain, possible = course.over
    yield replace(fact, certain=certain, possible=possible, historical=True)
    if status is not Status.REMISSION:
        yield ended(fact)


def ended(fact: Fact) -> Fact:
    """One episode's end, or one prescription's, does not prove that there is no other."""
    doubt = "the record has only an earlier course of it, which ended"
    return replace(fact, assertion=Assertion.ABSENT, certain=NOW, possible=NOW, historical=False, doubt=doubt)


def _held(fact: Fact, began: Window, status: Status, names: Names) -> Iterator[Fact]:
    if fact.historical:  # "History of stroke" dates from before its entry.
        yield replace(fact, possible=fact.possible if fact.certain else Window(began.near, inf))
        return
    active = status is Status.ACTIVE
    if status is Status.RECURRENT:
        yield replace(fact, qualifiers=tuple(sorted({*fact.qualifiers, "recurrent"})), possible=EVER)
    elif lasts(fact, names.terminology) or (active and is_cancer(fact.concept, names.terminology)):
        yield replace(fact, certain=Window(0.0, began.near), possible=Window(0.0, began.far))
        if began != EVER:
            yield replace(fact, amount=Amount(Interval(began.near, began.far), Aspect.DURATION), possible=NOW)
    elif active and began.near == 0:
        yield replace(fact, certain=NOW, possible=Window(0.0, began.far))
    else:
        # Problem lists leave an old infarct or infection "active" for years.
        old = began.near > RECENT_DAYS
        yield replace(fact, certain=None, possible=began, historical=old)
        if active or not old:
            doubt = fact.doubt or "the record may not have been updated since it began"
            yield replace(fact, certain=NOW, possible=NOW, doubt=doubt)


def read_allergy(allergy: Allergy, names: Names) -> Outcome:
    facts = []
    for named in names.treatments(allergy.coded, "allergen"):
        doubt = named.doubt or ("it is an intolerance" if allergy.intolerance else "")
        fact = replace(named, relation=Relation.ALLERGIC, possible=EVER, doubt=doubt)
        if allergy.certainty is Certainty.REFUTED or allergy.coded.name.lower().startswith("no "):
            facts.append(replace(fact, assertion=Assertion.ABSENT, certain=EVER))
        elif allergy.status in _OVER:
            facts += [
                replace(fact, certain=None, historical=True, doubt="it may have been a mistake"),
                ended(fact),
            ]
        elif allergy.certainty is Certainty.UNSURE:
            facts.append(replace(fact, assertion=Assertion.UNCERTAIN))
        else:
            facts.append(fact)
    return Outcome(facts)


def read_family_history(history: FamilyHistory, names: Names) -> Outcome:
    words = " ".join([*history.relative.wordings, *(code.code for code in history.relative.codes)]).lower()
    subject = Subject.OTHER if any(cue in words for cue in cues("unrelated")) else Subject.FAMILY
    facts = (
        replace(fact, subject=subject, certain=None, possible=EVER, historical=True)
        for coded in history.conditions
        for fact in names.problems(coded)
        if fact.amount is None and fact.relation is not Relation.BIOMARKER
    )
    return Outcome(list(facts))
