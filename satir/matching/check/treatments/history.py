"""A record's treatments, and what they prove of an atom that asks for a setting, a line or an outcome."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from math import inf

from satir.language import implied_qualifiers
from satir.logic.atoms import Has, Relation
from satir.logic.intervals import EVER
from satir.logic.relations import TREATED
from satir.logic.treatments import DETAILS, OUTCOMES, Detail
from satir.matching.check.belief import Belief
from satir.patients.doubts import BESIDES, SOFTENED
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import is_cancer, is_metastasis
from satir.patients.timeline.courses import Course, Regimen, advanced_since, courses_of, family, regimens_of
from satir.patients.timeline.periods import EPISODE_DAYS, RECENT_DAYS
from satir.terminology import Kind, Terminology

_MOST_DATED = 6  # Keeps the work linear in the number of statements.
_HABITS = frozenset({"regular", "chronic"})


class History:
    def __init__(
        self, facts: Sequence[Fact], present: Sequence[Fact], absent: Sequence[Fact], terminology: Terminology
    ) -> None:
        self.facts, self.present, self.absent, self.terminology = facts, present, absent, terminology
        self._related: dict[int, list[Course]] = {}

    @cached_property
    def courses(self) -> list[Course]:
        return courses_of(self.present, self.terminology)

    @cached_property
    def regimens(self) -> list[Regimen]:
        return regimens_of(self.courses, self.facts, self.terminology)

    @cached_property
    def up_to_date(self) -> bool:
        """Whether the record is too recent to have missed a course."""
        return any(fact.recorded <= EPISODE_DAYS for fact in self.present)

    @cached_property
    def dated(self) -> list[Course]:
        """For each agent, the latest few courses that are sure and have a date or an end."""
        found: dict[str, list[Course]] = defaultdict(list)
        for course in sorted(self.courses, key=lambda each: (not each.stop, each.fact.possible.near)):
            fact = course.fact
            told = (
                fact.possible.far != inf
                or fact.recorded > EPISODE_DAYS
                or (fact.course and fact.course.ended)
            )
            if course.sure and told and len(found[fact.concept]) < _MOST_DATED:
                found[fact.concept].append(course)
        return [course for own in found.values() for course in own]

    @cached_property
    def off_treatment(self) -> Fact | None:
        """A recent statement that nothing is being given for the cancer."""
        therapy = self.terminology.named("anticancer therapy")
        denials = (fact for fact in self.absent if fact.concept == therapy and fact.recorded <= EPISODE_DAYS)
        return next((fact for fact in denials if not (fact.doubt or fact.qualifiers)), None)

    @cached_property
    def blanket_denials(self) -> list[Fact]:
        """The recent denials of a whole kind of treatment."""
        kinds = family("blanket", self.terminology)
        return [
            fact
            for fact in self.absent
            if fact.concept in kinds and fact.relation in TREATED and fact.recorded <= RECENT_DAYS
            if fact.doubt in ("", SOFTENED, BESIDES) and not fact.qualifiers
        ]

    @cached_property
    def current_denials(self) -> list[Fact]:
        """Those such as "not on steroids". One that names its own span, such as an answer, covers no more than that."""
        return [
            fact
            for fact in self.absent
            if fact.relation in TREATED and fact.source is not Source.ANSWER and not fact.doubt
            if fact.certain and fact.certain.near <= 0 and fact.certain.far <= fact.recorded
        ]

    @cached_property
    def denied(self) -> set[str]:
        return {fact.concept for fact in self.absent}

    @cached_property
    def answered(self) -> list[Fact]:
        """The numbers that the user gave."""
        return [fact for fact in self.facts if fact.amount and fact.source is Source.ANSWER]

    @cached_property
    def plans(self) -> list[Fact]:
        return [fact for fact in self.present if fact.relation is Relation.PLANNED]

    @cached_property
    def latest(self) -> Regimen | None:
        return next((each for each in self.regimens if Detail.LATEST in each.details), None)

    @cached_property
    def latest_begun(self) -> float:
        return self.latest.begun if self.latest else 0.0

    def regimen_of(self, course: Course) -> Regimen | None:
        return self._regimen_of.get(id(course))

    def under(self, concept: str, besides: Sequence[str] = ()) -> list[Course]:
        courses = self._under.get(concept, [])
        return [each for each in courses if each.kinds.isdisjoint(besides)] if besides else courses

    def related(self, course: Course) -> list[Course]:
        """The other dated courses of the same agent."""
        if id(course) not in self._related:
            others = (each for each in self.dated if each is not course)
            self._related[id(course)] = [each for each in others if same_agent(course, each)]
        return self._related[id(course)]

    def details(self, course: Course) -> frozenset[str]:
        """All that is known of a course: its own details, its regimen's, and those of its kind of drug."""
        regimen = self.regimen_of(course)
        found = set(course.details | regimen.details if regimen else course.details)
        if not course.kinds.isdisjoint(family("long_acting", self.terminology)):
            found.add(Detail.LONG_ACTING)
        if self._one_cancer or Detail.ADVANCED in found or course.current:
            found.add(Detail.OWN_CANCER)
        return frozenset(found)

    def believe(self, atom: Has) -> Belief | None:
        """For an atom that the record's statements do not settle one by one."""
        if atom.relation is Relation.ALLERGIC and atom.concept == self.terminology.named("medication"):
            drugs = (fact for fact in self.allergies if self.terminology.kind(fact.concept) is Kind.DRUG)
            return next((Belief(True, (fact,), fact.doubt) for fact in drugs), None)
        asked = DETAILS.intersection(atom.qualifiers)
        if atom.relation not in TREATED:
            return None
        if not asked:
            return self._habitual(atom)
        courses = [each for each in self.under(atom.concept, atom.besides) if each.sure]
        adjectives = set(atom.qualifiers) - asked
        for course in courses:
            plain = implied_qualifiers(course.fact.qualifiers) >= adjectives
            if plain and self.details(course) >= asked and _is_in_time(course, atom):
                return Belief(True, (course.fact,))
        return self._unsaid(atom, asked, courses) if courses else None

    def _habitual(self, atom: Has) -> Belief | None:
        """Use is regular if it has a schedule, and chronic if that has also gone on for months."""
        habits = _HABITS.intersection(atom.qualifiers)
        if not habits or atom.window.near > 0:
            return None
        rest = set(atom.qualifiers) - habits
        scheduled = [
            each
            for each in self.under(atom.concept, atom.besides)
            if each.sure and each.current and each.fact.course and each.fact.course.dose
            if implied_qualifiers(each.fact.qualifiers) >= rest
        ]
        lasting = (each for each in scheduled if "chronic" not in habits or each.begun > RECENT_DAYS)
        return next((Belief(True, (each.fact,)) for each in lasting), None)

    def still_taken(self, atom: Has) -> Belief | None:
        """The assumption that a daily drug which was lately started, with no word of an end, goes on."""
        if atom.relation not in TREATED or atom.window.near > 0 or not DETAILS.isdisjoint(atom.qualifiers):
            return None
        if not (courses := self.under(atom.concept, atom.besides)):
            return None
        brief = {self.terminology.named(name) for name in ("antimicrobial", "corticosteroid", "analgesic")}
        over = self.denied | {
            each.fact.concept
            for each in courses
            if each.stop or (each.fact.course and each.fact.course.ended)
        }
        for each in courses:
            fact = each.fact
            daily = each.sure and fact.course and fact.course.dose and brief.isdisjoint(each.kinds)
            lately = each.start and each.start.far <= RECENT_DAYS and fact.relation is Relation.TAKEN
            if (
                daily
                and lately
                and fact.concept not in over
                and set(atom.qualifiers) <= implied_qualifiers(fact.qualifiers)
            ):
                return Belief(True, (fact,), "it was started lately, and no end is recorded")
        return None

    def _unsaid(self, atom: Has, asked: frozenset[str], courses: Sequence[Course]) -> Belief | None:
        facts = (courses[0].fact,)
        regimens = [each for each in self.regimens if atom.concept in each.kinds]
        if Detail.ADVANCED in asked and regimens and all(each.early for each in regimens):
            return Belief(False, facts, "the record has it only around surgery")
        if asked == {Detail.ADVANCED} and atom.window == EVER and regimens and self._never_curable:
            grew = any(Detail.PROGRESSED in each.details and not each.early for each in regimens)
            doubt = "the cancer is advanced, and the record has no earlier attempt at cure"
            return Belief(True, facts, "" if grew and self._one_cancer else doubt)
        current = {drug for each in courses if each.current for drug in each.drugs}
        going_on = all(each.drugs & current for each in courses)
        latest = Detail.LATEST in asked and any(each.current for each in courses)
        if (
            asked & OUTCOMES
            and (going_on or latest)
            and not any(asked & OUTCOMES & self.details(each) for each in courses if not latest)
        ):
            return (
                Belief(False, facts, "it goes on, and the record does not say that it has failed")
                if regimens
                else None
            )
        if atom.window == EVER and Detail.LONG_ACTING not in asked:
            return Belief(
                True, facts, f"the record has it, without saying: {', '.join(sorted(asked))}", charitable=True
            )
        return None

    @cached_property
    def allergies(self) -> list[Fact]:
        return [fact for fact in self.present if fact.relation is Relation.ALLERGIC]

    @cached_property
    def _never_curable(self) -> bool:
        """Whether the cancer is advanced, with no word of surgery, radiotherapy or a relapse that might date that."""
        local = {self.terminology.named(name) for name in ("resection", "radiotherapy", "transplantation")}
        sure = [fact for fact in self.present if not fact.doubt]
        return (
            any(True for _ in advanced_since(sure, self.terminology))
            and all(local.isdisjoint(course.kinds) for course in self.courses)
            and not any(each.early for each in self.regimens)
            and not any("recurrent" in fact.qualifiers for fact in self.present)
        )

    @cached_property
    def _under(self) -> dict[str, list[Course]]:
        found = defaultdict(list)
        for course in self.courses:
            for kind in course.kinds:
                found[kind].append(course)
        return found

    @cached_property
    def _regimen_of(self) -> dict[int, Regimen]:
        return {id(course): regimen for regimen in self.regimens for course in regimen.courses}

    @cached_property
    def _one_cancer(self) -> bool:
        """Whether every cancer that the patient has had is a kind of, or a class of, the one under treatment."""
        terminology = self.terminology
        cancers = [
            fact
            for fact in self.facts
            if fact.subject is Subject.PATIENT and fact.assertion is Assertion.PRESENT and not fact.doubt
            if is_cancer(fact.concept, terminology) and not is_metastasis(fact.concept, terminology)
        ]
        chief = {fact.concept for fact in cancers if fact.chief}
        above = {each for concept in chief for each in terminology.ancestors(concept)}
        return bool(chief) and all(
            fact.concept in above or not chief.isdisjoint(terminology.ancestors(fact.concept))
            for fact in cancers
        )


def same_agent(one: Course, other: Course) -> bool:
    return one.drugs <= other.kinds or (not one.drugs.isdisjoint(other.drugs) and not one.start)


def _is_in_time(course: Course, atom: Has) -> bool:
    if atom.relation in (Relation.TAKING, Relation.UNDERGOING):
        return course.current
    return atom.window.near <= 0 and course.seen <= atom.window.far
