"""The numbers of a record's treatments: lines, drugs, the dose and how long it has lasted. Each is a range."""

from collections.abc import Sequence
from math import inf

from satir.logic.atoms import Aspect, Measure, Relation
from satir.logic.intervals import Interval
from satir.logic.treatments import EVERY_DRUG, LINES, Detail
from satir.matching.check.belief import Belief
from satir.matching.check.treatments.history import History
from satir.patients.record import Fact
from satir.patients.timeline.courses import Course, Regimen, family
from satir.patients.timeline.periods import RECENT_DAYS
from satir.terminology import Terminology

_LOCAL = frozenset({"topical", "inhaled"})


def believe_amount(measure: Measure, stated: Belief | None, history: History) -> Belief | None:
    """`stated` is what the record says of the number in so many words, or the user does."""
    for fact in history.answered:
        if fact.amount and Measure(fact.concept, fact.amount.aspect, fact.qualifiers) == measure:
            return Belief(fact.amount.interval, (fact,))
    if measure.concept == LINES:
        therapy = history.terminology.named("systemic anticancer therapy")
        return _with_stated(_lines(Measure(therapy, Aspect.LINES), history), stated, history)
    courses = [course for course in history.under(measure.concept) if course.sure]
    if measure.aspect is Aspect.STABLE and measure.concept == history.terminology.named("medication"):
        courses = [each for each in history.courses if each.sure and each.fact.relation is Relation.TAKING]
    match measure.aspect:
        case Aspect.LINES:
            return _lines(measure, history)
        case Aspect.DRUGS:
            return _drugs([each for each in courses if history.details(each).issuperset(measure.qualifiers)])
        case Aspect.CURRENT_DRUGS:
            return _drugs([course for course in courses if course.current])
        case Aspect.DOSE:
            return _dose(measure.concept, courses, history.terminology)
        case Aspect.STABLE:
            return _stable(courses, EVERY_DRUG in measure.qualifiers, history.terminology)
        case _ if EVERY_DRUG in measure.qualifiers:
            return _shortest(courses)
        case _:
            return stated or _duration(courses)


def _lines(measure: Measure, history: History) -> Belief | None:
    """At least the regimens that progression or a number sets apart, and at most all that may be of the kind."""
    asked = set(measure.qualifiers)
    held = [each for each in history.regimens if measure.concept in each.kinds]
    sure = [each for each in held if each.sure and each.details >= asked]
    possible = [each for each in held if not (each.early and Detail.ADVANCED in asked)]
    general = measure.concept == history.terminology.named("systemic anticancer therapy") and asked <= {
        Detail.ADVANCED
    }
    numbered = {each.line for each in sure if each.line}
    least = max(max(numbered, default=0) if general else len(numbered), _set_apart(sure), bool(sure))
    whole = _is_whole(history)
    if not (sure or (whole and any(each.sure for each in held))):
        return _none(measure, history)
    # A line that is numbered and not described may have held anything.
    lines = {each.line for each in history.regimens if each.line}
    named = [each for each in possible if each.sure]
    most = len(possible) + max(lines, default=0) - len(lines)
    if general and lines and Detail.LATEST in history.regimens[0].details and history.regimens[0].line:
        most = min(most, max(lines) + sum(each.early for each in named))
    facts = tuple(next(course.fact for course in each.courses if course.sure) for each in sure or named)
    return Belief(Interval(least, max(most, least) if whole else inf), facts)


def _none(measure: Measure, history: History) -> Belief | None:
    kinds = history.terminology.ancestors(measure.concept)
    for fact in history.absent:
        ever = fact.certain and fact.certain.near <= 0 and fact.certain.far == inf
        if ever and fact.concept in kinds and set(fact.qualifiers) <= set(measure.qualifiers):
            return Belief(Interval.point(0), (fact,), fact.doubt)
    if _is_whole(history) and not history.under(measure.concept):
        return Belief(
            Interval.point(0), (history.regimens[0].courses[0].fact,), "none is in the history of treatment"
        )
    return None


def _set_apart(regimens: Sequence[Regimen]) -> int:
    """How many surely are lines of their own: those on which the cancer grew, and a later one."""
    ended: list[Regimen] = []
    for regimen in regimens:
        if (
            Detail.FAILED in regimen.details
            and not regimen.early
            and all(_are_apart(regimen, each) for each in ended)
        ):
            ended.append(regimen)
    later = any(
        each not in ended
        and all(_are_apart(each, other) and each.seen < other.seen != inf for other in ended)
        for each in regimens
    )
    return len(ended) + (bool(ended) and later)


def _are_apart(one: Regimen, other: Regimen) -> bool:
    """Whether they were not given side by side."""
    return not (one.seen < other.begun - 31 and other.seen < one.begun - 31)


def _is_whole(history: History) -> bool:
    """Whether the record tells the history line by line up to today, so that what it leaves out was not given."""
    told = [each for each in history.regimens if each.sure]
    placed = [
        each for each in told if each.line or any(course.start or course.stop for course in each.courses)
    ]
    return history.up_to_date and bool(placed) and 2 * len(placed) > len(told)


def _with_stated(counted: Belief | None, stated: Belief | None, history: History) -> Belief | None:
    """A count that the record states stands, unless its regimens show more."""
    if not (
        stated and counted and isinstance(stated.value, Interval) and isinstance(counted.value, Interval)
    ):
        return stated or counted
    if stated.doubt or counted.doubt:
        return stated if counted.doubt else counted
    low = max(stated.value.low, counted.value.low)
    last = max(fact.start for fact in stated.facts)
    later = sum(all(course.fact.start > last for course in each.courses) for each in history.regimens)
    high = (
        stated.value.high + later
        if stated.value.high >= low and stated.value.high != inf
        else counted.value.high
    )
    if low > counted.value.high and stated.value.high == inf:
        high = inf
    return Belief(Interval(low, max(low, high)), stated.facts if stated.value.low >= low else counted.facts)


def _drugs(courses: Sequence[Course]) -> Belief | None:
    """A record may leave some out, so the count has no upper end."""
    named = {course.fact.concept: course for course in courses}
    distinct = [
        course
        for concept, course in named.items()
        if not any(concept in each.kinds for other, each in named.items() if other != concept)
    ]
    return Belief(Interval(len(distinct)), tuple(course.fact for course in distinct)) if distinct else None


def _dose(concept: str, courses: Sequence[Course], terminology: Terminology) -> Belief | None:
    current = [each for each in courses if each.current and _LOCAL.isdisjoint(each.fact.qualifiers)]
    dosed = [(each, told.dose) for each in current if (told := each.fact.course) and told.dose]
    newest = min((each.fact.recorded for each, _ in dosed), default=0.0)
    steroids = concept == terminology.named("corticosteroid")
    doses = {
        each.fact: dose * (family("prednisone", terminology).get(each.fact.concept, 0.0) if steroids else 1.0)
        for each, dose in dosed
        if each.fact.recorded == newest and (steroids or each.fact.concept == concept)
    }
    if not doses or not all(doses.values()):
        return None
    return Belief(Interval(min(doses.values()), max(doses.values())), tuple(doses))


def _stable(courses: Sequence[Course], every: bool, terminology: Terminology) -> Belief | None:
    """For several drugs of a class it may be any one's, unless `every` asks for the least."""
    fixed = family("fixed_dose", terminology)
    changes: dict[Fact, Interval] = {}
    for each in courses:
        if each.current and (told := each.fact.course) and told.changed:
            near = told.changed.near + each.fact.recorded
            if each.start and not told.changed.near and not each.kinds.isdisjoint(fixed):
                near = each.start.near
            changes[each.fact] = Interval(near, told.changed.far + each.fact.recorded)
    latest: dict[str, Interval] = {}
    for fact, days in sorted(changes.items(), key=lambda pair: (pair[1].high, -pair[1].low)):
        latest.setdefault(fact.concept, days)
    if not latest:
        return None
    undated = any(
        each.current and each.kinds.isdisjoint(latest) and not _holds(each, courses) for each in courses
    )
    lows, highs = [days.low for days in latest.values()], [days.high for days in latest.values()]
    if every:
        days = Interval(0.0 if undated else min(lows), min(highs))
    else:
        days = Interval(max(lows), inf if undated else max(highs))
    begun = [each for each in courses if each.current and each.start and each.start.near > RECENT_DAYS]
    unsaid = all(not (fact.course and fact.course.changed and fact.course.changed.near) for fact in changes)
    if begun and unsaid and days.low <= RECENT_DAYS < days.high:
        since = min(each.start.near for each in begun if each.start)
        return Belief(
            Interval(since), (begun[0].fact,), "the record gives its start, and no change of dose since"
        )
    return Belief(days, tuple(changes)[:3])


def _holds(course: Course, courses: Sequence[Course]) -> bool:
    """Whether it is only the class of a drug that another statement names."""
    concept = course.fact.concept
    return any(each.current and each.fact.concept != concept and concept in each.kinds for each in courses)


def _shortest(courses: Sequence[Course]) -> Belief | None:
    """How long the newest of the drugs now taken has been taken."""
    first: dict[str, Course] = {}
    for each in sorted(courses, key=lambda each: -each.start.near if each.start else 0.0):
        if each.current:
            first.setdefault(each.fact.concept, each)
    starts = [each.start for each in first.values() if each.start]
    if not starts:
        return None
    low = min(start.near for start in starts) if len(starts) == len(first) else 0.0
    facts = tuple(each.fact for each in first.values() if each.start)
    return Belief(Interval(low, min(start.far for start in starts)), facts[:3])


def _duration(courses: Sequence[Course]) -> Belief | None:
    """The longest course. There may have been a longer one."""
    lengths = {
        each.fact: each.start.near - each.seen
        for each in courses
        if each.start and each.start.near > each.seen
    }
    longest = max(lengths, key=lambda fact: lengths[fact], default=None)
    return Belief(Interval(lengths[longest]), (longest,)) if longest else None
