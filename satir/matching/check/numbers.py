"""What a record says of a number: the latest value, as every value that it may stand for."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import reduce

from msgspec.structs import replace

from satir.language import measurement
from satir.language.units import size
from satir.language.unlisted import Likeness, likeness
from satir.logic.atoms import AGE, LEVELS, Aspect, Measure, Relation
from satir.logic.intervals import Interval
from satir.logic.treatments import LINES
from satir.matching.check.belief import Belief
from satir.matching.check.same_illness import may_be_same
from satir.patients.record import Amount, Assertion, Fact, Subject
from satir.patients.timeline.derived import ADULT
from satir.patients.timeline.periods import RECENT_DAYS
from satir.resources import table
from satir.terminology import Kind, Terminology
from satir.terminology.concepts import UNLISTED

TALLIES = (LINES, "SATIR:pack_years")  # Measures that only grow.
_PROPORTIONAL = {
    f"SATIR:{row['measure']}": (f"SATIR:{row['source']}", float(row["least"]), float(row["most"]))
    for row in table("pipelines/cues/proportional-measures.tsv")
}


class Numbers:
    def __init__(
        self, facts: Iterable[Fact], terminology: Terminology, mentions: Mapping[str, list[Fact]]
    ) -> None:
        self._mentions = mentions
        self._terminology = terminology
        self._by_aspect: dict[Aspect, list[tuple[Fact, Amount]]] = defaultdict(list)
        for fact in facts:
            stated = fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN)
            if fact.amount and not fact.amount.interval.empty and stated and fact.subject is Subject.PATIENT:
                self._by_aspect[_family(fact.amount.aspect)].append((fact, fact.amount))

    def believe(self, measure: Measure) -> Belief | None:
        given = self._by_aspect.get(_family(measure.aspect), [])
        if measure.concept.startswith(UNLISTED):
            return _by_name(measure, given)
        if measure.aspect in LEVELS:
            own = self._level(measure, [pair for pair in given if pair[0].concept == measure.concept])
            if (own and not own.doubt) or measure.concept not in _PROPORTIONAL:
                return own
            implied = self._level(measure, list(_in_proportion(measure.concept, given)))
            return implied if implied and not (own and implied.doubt) else own
        ancestors = self._terminology.ancestors
        if exact := [pair for pair in given if measure.concept in ancestors(pair[0].concept)]:
            belief = _latest(measure, exact)
            return belief and (
                self._of_one_kind(belief, measure) if self._is_partial(belief, measure) else belief
            )
        loose = [pair for pair in given if pair[0].concept in ancestors(measure.concept)]
        return _latest(measure, loose, "the record says it of a broader condition")

    def _level(self, measure: Measure, given: list[tuple[Fact, Amount]]) -> Belief | None:
        # A result with its own limits, or called normal, is stated in each aspect, and is not converted too.
        exact = {(fact.start, fact.possible) for fact, amount in given if amount.aspect is measure.aspect}
        given = [
            (fact, amount)
            for fact, amount in given
            if amount.aspect is measure.aspect or (fact.start, fact.possible) not in exact
        ]
        belief = _latest(measure, given)
        if belief is None or belief.doubt or measure.concept == AGE:
            return belief
        converted = all(fact.amount and fact.amount.aspect is not measure.aspect for fact in belief.facts)
        age = self.believe(Measure(AGE)) if converted else None
        if age and isinstance(age.value, Interval) and age.value.low < ADULT:
            return replace(belief, doubt="it rests on adults' limits of normal, and a child's differ")
        return belief

    def _is_partial(self, belief: Belief, measure: Measure) -> bool:
        """Whether the number is of one kind of the concept, and the patient has had or may have had others."""
        own = {fact.concept for fact in belief.facts}
        if measure.concept in own:
            return False
        return self._terminology.kind(measure.concept) in (Kind.DRUG, Kind.PROCEDURE) or any(
            not any(may_be_same(fact.concept, concept, self._terminology) for concept in own)
            for fact in self._mentions.get(measure.concept, ())
            if fact.relation is not Relation.FAMILY_HISTORY
        )

    @staticmethod
    def _of_one_kind(belief: Belief, measure: Measure) -> Belief:
        if measure.aspect is Aspect.STAGE:
            return replace(
                belief, doubt=belief.doubt or "the record gives it for only one of several diseases"
            )
        return _or_more(belief)


def _in_proportion(concept: str, given: list[tuple[Fact, Amount]]) -> Iterator[tuple[Fact, Amount]]:
    source, least, most = _PROPORTIONAL[concept]
    for fact, amount in given:
        if fact.concept == source and amount.aspect is Aspect.VALUE:
            yield fact, Amount(Interval(max(amount.interval.low, 0) * least, amount.interval.high * most))


def _by_name(measure: Measure, given: list[tuple[Fact, Amount]]) -> Belief | None:
    """The latest value of an unlisted score or test that the record names as the criterion does, in a like unit."""
    found: dict[Likeness, list[tuple[Fact, Amount]]] = defaultdict(list)
    wanted = size(measure.concept.partition("|")[2])
    for fact, amount in given:
        own = size(fact.concept.partition("|")[2])
        if fact.concept.startswith(UNLISTED) and own.dimension == wanted.dimension:
            converted = replace(amount, interval=amount.interval.scaled(own.factor / wanted.factor))
            found[likeness(fact.concept, measure.concept)].append((fact, converted))
    return _latest(measure, found[Likeness.SAME]) or _latest(
        measure, found[Likeness.ALIKE], "the record's name for it may be another scale's"
    )


def _or_more(belief: Belief) -> Belief:
    assert isinstance(belief.value, Interval)
    return replace(belief, value=Interval(belief.value.low, low_open=belief.value.low_open))


def _family(aspect: Aspect) -> Aspect:
    return Aspect.VALUE if aspect in LEVELS else aspect


def _latest(measure: Measure, given: list[tuple[Fact, Amount]], doubt: str = "") -> Belief | None:
    if not given:
        return None
    # Any value that may be as late as the surely latest one may be the current one.
    age = min(fact.possible.far for fact, _ in given)
    values = {
        fact: interval
        for fact, amount in given
        if (fact.possible.far == age or fact.possible.near < age) and (interval := _convert(amount, measure))
    }
    if not values:
        return None
    values = {fact: interval for fact, interval in values.items() if not _doubt(fact)} or values
    # Undated values that agree narrow each other ("stage III", "stage IIIA"). Those that differ all stay open.
    narrowest = min(values.values(), key=lambda interval: (interval.last - interval.first, -interval.first))
    others = (interval for interval in values.values() if not interval.contains(narrowest))
    doubt = doubt or _doubt(next(iter(values)))
    if not doubt and age > RECENT_DAYS and _changeable(measure):
        doubt = f"the value may be over {RECENT_DAYS} days old"
    belief = Belief(reduce(Interval.hull, others, narrowest), tuple(values), doubt)
    grows = measure.aspect in (Aspect.DURATION, Aspect.COUNT) or measure.concept in TALLIES
    outdated = age > min(RECENT_DAYS, max(fact.recorded for fact in values))
    return _or_more(belief) if grows and outdated else belief


def _doubt(fact: Fact) -> str:
    return fact.doubt or ("the record is not sure of it" if fact.assertion is Assertion.UNCERTAIN else "")


def _changeable(measure: Measure) -> bool:
    if measure.aspect not in LEVELS:
        return measure.aspect in (Aspect.STAGE, Aspect.GRADE)
    known = measurement(measure.concept)
    return measure.concept not in (AGE, *TALLIES) and (known is None or known.changeable)


def _convert(amount: Amount, measure: Measure) -> Interval | None:
    """The amount in the measure's aspect, whichever of the plausible normal limits the laboratory uses."""
    if amount.aspect is measure.aspect:
        return amount.interval
    known = measurement(measure.concept)
    if known is None:
        return None
    limits = {
        Aspect.VALUE: Interval.point(1),
        Aspect.TIMES_UPPER: known.upper_normal,
        Aspect.TIMES_LOWER: known.lower_normal,
    }
    given, wanted = limits[amount.aspect], limits[measure.aspect]
    if given is None or wanted is None or min(given.low, wanted.low) <= 0:
        return None
    return amount.interval.scaled(given.low / wanted.high).hull(
        amount.interval.scaled(given.high / wanted.low)
    )
