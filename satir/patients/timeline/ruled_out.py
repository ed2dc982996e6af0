"""A record's values, age and operations to the states that they rule out: anemia, uncontrolled pressure, pregnancy.

Nothing is ruled out that the record says the patient has.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

from msgspec.structs import replace

from satir.language.measures import read_limits
from satir.logic.atoms import AGE, Aspect, Relation, Within
from satir.logic.intervals import NOW
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.periods import RECENT_DAYS
from satir.resources import table
from satir.terminology import Terminology

_YOUNGEST_MOTHER, _OLDEST_MOTHER = 9, 55
_STATES = ("pregnancy", "lactation", "childbearing potential")
_STERILISING = ("hysterectomy", "bilateral oophorectomy", "bilateral salpingectomy", "tubal ligation")


def ruled_out_by_values(
    latest: Mapping[str, Fact], facts: Sequence[Fact], terminology: Terminology
) -> Iterator[Fact]:
    """`latest` holds an adult's latest value of each measure."""
    recent = {
        concept: (fact, fact.amount.interval)
        for concept, fact in latest.items()
        if fact.amount
        and fact.amount.aspect is Aspect.VALUE
        and fact.possible.far <= RECENT_DAYS
        and not fact.doubt
    }
    stated = _stated(facts)
    done: set[tuple[str, str]] = set()
    for row, limits in _normal_values():
        found = [recent.get(limit.measure.concept) for limit in limits]
        met = all(
            each and limit.interval.contains(each[1]) for limit, each in zip(limits, found, strict=True)
        )
        for concept in terminology.lookup(row["finding"])[:1] if met else ():
            kind = row["qualifier"]
            spoken = any(
                concept in terminology.ancestors(fact.concept)
                and (not kind or kind in fact.qualifiers or "end" in terminology.label(fact.concept)[:3])
                for fact in stated
            )
            if found[0] and not spoken and not {(concept, ""), (concept, kind)} & done:
                doubt = "" if row["sure"] else "the value is near the limit of normal"
                done |= set() if doubt else {(concept, kind)}
                yield replace(_absent(found[0][0], concept), qualifiers=(kind,) if kind else (), doubt=doubt)


def unable_to_bear(facts: Sequence[Fact], terminology: Terminology) -> Iterator[Fact]:
    """Who is too young or too old, past the menopause or sterilised, is not pregnant."""
    stated = _stated(facts)
    states = [terminology.named(name) for name in _STATES]
    sterilising = {concept for name in _STERILISING for concept in terminology.lookup(name)[:1]}
    menopause, oophorectomy = (terminology.named(name) for name in ("postmenopausal", "oophorectomy"))
    current = {
        above
        for fact in stated
        if fact.possible.near <= 0 and fact.certain
        for above in terminology.ancestors(fact.concept)
    }
    if not current.isdisjoint(states):
        return
    for fact in stated:
        above = terminology.ancestors(fact.concept)
        age = fact.amount.interval if fact.concept == AGE and fact.amount else None
        operated = fact.relation is Relation.UNDERGONE and (
            not sterilising.isdisjoint(above) or (oophorectomy in above and "bilateral" in fact.qualifiers)
        )
        aged = age is not None and (age.high <= _YOUNGEST_MOTHER or age.low >= _OLDEST_MOTHER)
        if (
            not fact.doubt
            and fact.assertion is Assertion.PRESENT
            and (operated or aged or menopause in above)
        ):
            # An infant is said to be breastfeeding.
            infant = age is not None and age.high <= _YOUNGEST_MOTHER
            yield from (_absent(fact, state) for state in (states[::2] if infant else states))
            return


def _stated(facts: Sequence[Fact]) -> list[Fact]:
    return [
        fact
        for fact in facts
        if fact.subject is Subject.PATIENT
        and fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN)
        and fact.source is not Source.DISCUSSION
    ]


def _absent(source: Fact, concept: str) -> Fact:
    return Fact(
        concept,
        source.start,
        source.end,
        assertion=Assertion.ABSENT,
        certain=NOW,
        quote=source.quote,
        origin=source.origin,
        recorded=source.recorded,
    )


@cache
def _normal_values() -> list[tuple[dict[str, str], list[Within]]]:
    return [(row, read_limits(row["limits"])) for row in table("pipelines/cues/normal-values.tsv")]
