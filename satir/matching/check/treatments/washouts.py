"""Whether every course of a treatment is known to have ended before an atom's window.

An undated mention of a drug is taken to be of its dated course. Proof needs a statement of the barred thing itself,
or a history of anticancer treatment that is told to its end. That no other of a class was given is only assumed.
"""

from collections.abc import Sequence
from math import inf

from satir.language import implied_qualifiers, opposed_qualifiers
from satir.logic.atoms import Has
from satir.logic.intervals import NOW
from satir.logic.relations import TREATED
from satir.logic.treatments import DETAILS, OUTCOMES, Detail
from satir.matching.check.belief import Belief, all_grounds
from satir.matching.check.treatments.history import History, same_agent
from satir.patients.record import Fact, Source
from satir.patients.timeline.courses import ONGOING, Course, family
from satir.patients.timeline.periods import EPISODE_DAYS, RECENT_DAYS
from satir.terminology import Kind

_LONG_AGO = 365
_NO_OTHER = "those that the record names are over, and it names no other"
_ROUTES = frozenset({"oral", "intravenous", "topical", "inhaled", "intra-articular"})


def has_stopped(atom: Has, history: History) -> Belief | None:
    """That a drug which the record names is no longer taken, good also against a demand for it."""
    if atom.relation not in ONGOING or not history.up_to_date:
        return None
    courses = history.under(atom.concept, atom.besides)
    if not any(course.sure for course in courses) or history.terminology.kind(atom.concept) is not Kind.DRUG:
        return None
    stops = [
        each
        for each in history.dated
        if atom.concept in each.kinds and each.fact.course and each.fact.course.ended
    ]
    if (grounds := all_grounds(_later_stop(course, stops, 0.0) for course in courses)) is None:
        return None
    return _cleared(grounds, "" if _is_named(atom, courses) else _NO_OTHER)


def _is_named(atom: Has, courses: Sequence[Course]) -> bool:
    return any(atom.concept in (*course.drugs, course.fact.concept) for course in courses if course.sure)


def clear_washout(atom: Has, history: History) -> Belief | None:
    """For an atom that is only barred."""
    if atom.relation not in TREATED or atom.approximate or atom.window.near > 0 or not history.up_to_date:
        return None
    courses = history.under(atom.concept, atom.besides)
    if (grounds := all_grounds(_ground(course, atom, history) for course in courses)) is None:
        return None
    if denial := _denial(atom, history):
        return Belief(False, (denial,))
    terminology = history.terminology
    kinds = terminology.ancestors(atom.concept)
    drugs = terminology.named("systemic anticancer therapy") in kinds
    if any(course.sure for course in courses):
        accounted = drugs or terminology.named("anticancer therapy") in kinds or _is_named(atom, courses)
        return _cleared(grounds, "" if accounted else _NO_OTHER)
    if atom.window.far == inf or kinds.isdisjoint(family("history", terminology)):
        return None
    # A history of anticancer drugs that closes before the window leaves room for no other in it.
    treated = [course for regimen in history.regimens for course in regimen.courses]
    plain = Has(
        atom.relation, atom.concept, atom.window if Detail.LONG_ACTING not in atom.qualifiers else NOW
    )
    grounds = all_grounds(_ground(course, plain, history) for course in treated)
    if grounds is None or not any(each.sure and each.stop for each in treated):
        return None
    if history.off_treatment:
        return Belief(False, (*_cleared(grounds, "").facts[:2], history.off_treatment))
    return _cleared(grounds, "" if drugs else "the history of treatment ends earlier, and does not name it")


def is_outside(course: Course, atom: Has, history: History) -> bool:
    """Whether the course is known to be of another kind or time than the atom bars."""
    return _ground(course, atom, history) is not None


def _cleared(grounds: Sequence[Fact], doubt: str) -> Belief:
    latest = sorted(
        dict.fromkeys(grounds),
        key=lambda fact: (bool(fact.doubt), fact.possible.far == inf, fact.possible.near),
    )
    return Belief(False, tuple(latest[:3]), doubt)


def _denial(atom: Has, history: History) -> Fact | None:
    """ "Not on steroids" answers a short washout of them."""
    kinds, allowed = history.terminology.ancestors(atom.concept), implied_qualifiers(atom.qualifiers)
    for fact in history.current_denials if atom.window.far <= EPISODE_DAYS else ():
        if fact.concept in kinds and allowed.issuperset(fact.qualifiers):
            return fact
    return None


def _ground(course: Course, atom: Has, history: History) -> Fact | None:
    """The fact which shows that this course is not what the atom bars."""
    fact, days = course.fact, atom.window.far
    if atom.qualifiers and _is_another_kind(course, atom, history):
        return fact
    if days == inf:
        return None
    if days == 0 and not (fact.course and fact.course.ended) and course.stop:
        days = RECENT_DAYS  # The last dose so far is not the end of a course.
    if _free_days(course, history) > days:
        return fact
    related = history.related(course)
    if stop := _later_stop(course, [course, *related] if course.sure else related, days):
        return stop
    if fact.relation in ONGOING or fact.possible.far != inf or course.start:
        return None
    if dated := next(
        (other for other in related if _is_dated(other) and _free_days(other, history) > days), None
    ):
        return dated.fact
    if not course.sure and (
        history.regimen_of(course) or history.terminology.kind(fact.concept) is not Kind.DRUG
    ):
        return fact  # It is only named, as in a list of options.
    # What failed was stopped before the next drug of its kind that the note names.
    successors = (
        each for each in history.dated if atom.concept in each.kinds and each.fact.recorded == fact.recorded
    )
    if course.details & OUTCOMES and any(
        each.fact.start > fact.start and each.begun > days for each in successors
    ):
        return fact
    # An undated line of therapy came before the one that is dated as the latest.
    latest = history.latest
    earlier = (own := history.regimen_of(course)) is not None and own is not latest
    return fact if earlier and history.latest_begun > days else None


def _is_dated(course: Course) -> bool:
    return course.fact.possible.far != inf or course.fact.recorded > EPISODE_DAYS


def _is_another_kind(course: Course, atom: Has, history: History) -> bool:
    given = implied_qualifiers(course.fact.qualifiers)
    routes = (_ROUTES | {"systemic", "injected"}).intersection(atom.qualifiers)
    if (
        routes
        and given & _ROUTES
        and routes.isdisjoint(given | ({"injected"} if given & {"intravenous", "intra-articular"} else set()))
    ):
        return True
    if any(opposed_qualifiers(asked, own) for asked in atom.qualifiers for own in given):
        return True
    if DETAILS.isdisjoint(atom.qualifiers):
        return False
    details = history.details(course)
    early = not details.isdisjoint((Detail.ADJUVANT, Detail.NEOADJUVANT)) and Detail.ADVANCED not in details
    short = Detail.LONG_ACTING in atom.qualifiers and Detail.LONG_ACTING not in details
    return short or (early and Detail.ADVANCED in atom.qualifiers)


def _free_days(course: Course, history: History) -> float:
    """The least number of days since its last dose, by this statement alone."""
    fact = course.fact
    if course.current or fact.source is Source.ANSWER:  # An answer gives one dose, which may not be the last.
        return 0.0
    over = course.stop or not fact.course or fact.course.ended or fact.relation in ONGOING
    if over or fact.possible.far == inf:
        return fact.possible.near
    brief = family("brief", history.terminology)
    lengths = [brief[each] for each in brief.keys() & course.kinds]
    if not lengths and history.terminology.kind(fact.concept) is not Kind.DRUG:
        return fact.possible.near
    # A date alone may be that of the first dose.
    begun = course.start.near if course.start else fact.possible.near
    return max(begun - max(lengths), fact.recorded) if lengths else fact.possible.near * (begun > _LONG_AGO)


def _later_stop(course: Course, stops: Sequence[Course], days: float) -> Fact | None:
    """A stop of the same drug, before the window, that this statement does not show to have been undone."""
    for other in stops:
        ended = (
            other.stop.near
            if other.stop
            else other.fact.recorded
            if other.fact.course and other.fact.course.ended
            else -1.0
        )
        over = ended > days or (days == 0 and ended == 0 and other.fact.relation not in ONGOING)
        undone = course.current or (course.seen < ended and course is not other)
        if (
            over
            and not undone
            and same_agent(course, other)
            and (course.fact.recorded >= other.fact.recorded or course.seen == inf)
        ):
            return other.fact
    return None
