"""A record's facts to two lists that agree: what the patient has, and what the patient has not.

Of two facts that conflict, the one from the later document wins. If neither is later, neither is proof, and presence is
assumed. What follows by definition, such as ER-negative from triple-negative, is added first.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from math import inf
from operator import attrgetter

from msgspec.structs import replace

from satir.language import implied_qualifiers
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, Window
from satir.logic.relations import denied
from satir.patients.doubts import BESIDES, PRESENT_ILLNESS
from satir.patients.record import Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import is_cancer, is_metastasis
from satir.patients.timeline.denials import leaves_open
from satir.patients.timeline.markers import with_marker_meanings
from satir.terminology import Kind, Terminology, Trait

_CONFLICT = "the record both states and denies it"
_PLACE = ("start", "end", "quote", "chief", "origin")
_meaning = attrgetter(*(name for name in Fact.__struct_fields__ if name not in _PLACE))


def resolve_conflicts(facts: Iterable[Fact], terminology: Terminology) -> tuple[list[Fact], list[Fact]]:
    """What is present or may be, and what is absent, the latest first. Facts that give a number are left out."""
    distinct: dict[object, Fact] = {}
    stated = sorted(filter(None, map(_of_patient, facts)), key=lambda fact: fact.recorded)
    # What is stated comes first, so that it is the one quoted.
    following = [each for fact in stated for each in _consequences(fact, terminology)]
    for fact in with_marker_meanings(stated + following, terminology):
        distinct.setdefault(_meaning(fact), fact)
    absent = [fact for fact in distinct.values() if fact.assertion is Assertion.ABSENT]
    denials = defaultdict(list)
    for denial in absent:
        denials[denial.concept].append(denial)

    @cache
    def covering(concept: str) -> list[Fact]:
        above = sorted(denials.keys() & terminology.ancestors(concept))
        return [
            each for kind in above if not leaves_open(kind, concept, terminology) for each in denials[kind]
        ]

    main = {fact.concept for fact in stated if fact.chief and _is_disease(fact) and not fact.doubt}
    present: list[Fact] = []
    overruled: set[Fact] = set()
    spared: set[Fact] = set()
    for fact in (each for each in distinct.values() if each.assertion is not Assertion.ABSENT):
        against = [denial for denial in covering(fact.concept) if _conflict(fact, denial)]
        if not against:
            present.append(fact)
            continue
        if _is_of_the_main_disease(fact, main, terminology):
            # In a chart about a stroke or a cancer, "no prior stroke" or "no prior malignancy" means none before it.
            earlier = [denial for denial in against if _is_of_the_past(denial, fact, main, terminology)]
            spared.update(earlier)
            against = [denial for denial in against if denial not in earlier]
        winners = [denial for denial in against if _supersedes(denial, fact, terminology)]
        if winners:
            present += _before(fact, winners)
            continue
        for denial in against:
            if not _outweighs(denial, fact):
                (spared if _spares(denial, fact) else overruled).add(denial)
        disputed = any(_disputes(denial, fact) for denial in against)
        present.append(replace(fact, doubt=fact.doubt or _CONFLICT) if disputed else fact)
    standing = (denial for denial in absent if denial not in overruled)
    return present, [replace(each, doubt=BESIDES) if each in spared else each for each in standing]


def _is_of_the_main_disease(fact: Fact, main: set[str], terminology: Terminology) -> bool:
    """Whether it is the chief disease, perhaps by a wider or narrower name, or the spread of a chief cancer."""
    above = terminology.ancestors
    if is_metastasis(fact.concept, terminology):
        return any(is_cancer(each, terminology) for each in main)
    return any(each in above(fact.concept) or fact.concept in above(each) for each in main)


def _is_of_the_past(denial: Fact, fact: Fact, main: set[str], terminology: Terminology) -> bool:
    """Whether a denial of any history may be of the time before the disease. By its very name, not if it is later."""
    if denial.possible.far < inf or denial.doubt not in ("", PRESENT_ILLNESS):
        return False
    if denial.concept in main:
        return denial.historical and denial.recorded >= fact.recorded and not fact.historical
    wider = any(denial.concept in terminology.ancestors(each) for each in main)
    return wider and terminology.has_trait(denial.concept, Trait.GENERIC)


def _spares(denial: Fact, fact: Fact) -> bool:
    """Whether a denial still holds of all but this fact: "no prior malignancy" in a note about a cancer."""
    main = fact.chief or fact.source is Source.DERIVED  # What is derived restates another fact.
    sweeping = denial.concept != fact.concept and main and denial.possible.far == inf
    return denial.doubt == BESIDES or (sweeping and denial.doubt in ("", PRESENT_ILLNESS))


def _supersedes(denial: Fact, fact: Fact, terminology: Terminology) -> bool:
    """A later denial wins, unless it only sweeps a grave disease in with the rest: "no medical problems"."""
    sweeping = denial.concept != fact.concept and terminology.has_trait(fact.concept, Trait.SALIENT)
    return denial.recorded < fact.recorded and not denial.doubt and not (sweeping and _is_disease(fact))


def _outweighs(denial: Fact, fact: Fact) -> bool:
    """A later denial that is itself in doubt stays beside the fact. Proof is then preferred to it."""
    return denial.recorded < fact.recorded and bool(denial.doubt)


def _disputes(denial: Fact, fact: Fact) -> bool:
    # "No history of cancer" does not unsay the lung cancer that the note goes on to describe.
    described = (
        denial.concept != fact.concept and (fact.chief or denial.possible.far == inf) and _is_disease(fact)
    )
    return not (described or denial.doubt or fact.recorded < denial.recorded or _later(fact, denial))


def _is_disease(fact: Fact) -> bool:
    return fact.relation is Relation.DIAGNOSIS


def _before(fact: Fact, denials: Sequence[Fact]) -> Iterator[Fact]:
    """What is left of a fact outside the time that later denials cover. A marker's new result replaces the old."""
    covered = max(denial.certain.far for denial in denials if denial.certain)
    if covered < fact.possible.far and fact.relation is not Relation.BIOMARKER:
        possible = Window(max(fact.possible.near, covered + 1), max(fact.possible.far, covered + 1))
        yield replace(fact, certain=None, possible=possible, historical=True)


def _of_patient(fact: Fact) -> Fact | None:
    if fact.amount or fact.assertion is Assertion.HYPOTHETICAL or fact.subject is Subject.OTHER:
        return None
    if fact.assertion is Assertion.UNCERTAIN:
        fact = replace(fact, doubt=fact.doubt or "the record is not sure of it")
    if fact.subject is Subject.FAMILY:
        partial = "said of some relatives, perhaps not all" if fact.assertion is Assertion.ABSENT else ""
        return replace(
            fact, relation=Relation.FAMILY_HISTORY, certain=EVER, possible=EVER, doubt=fact.doubt or partial
        )
    return fact


def _consequences(fact: Fact, terminology: Terminology) -> Iterator[Fact]:
    if fact.assertion is Assertion.ABSENT or Relation.FINDING not in denied(fact.relation):
        return
    for concept, holds in terminology.definition(fact.concept):
        relation = Relation.BIOMARKER if terminology.kind(concept) is Kind.GENE else Relation.FINDING
        assertion = fact.assertion if holds else Assertion.ABSENT
        yield replace(fact, concept=concept, relation=relation, assertion=assertion, qualifiers=())
    if fact.certain:
        for concept in sorted(terminology.excluded_by(fact.concept)):
            yield replace(fact, concept=concept, assertion=Assertion.ABSENT, qualifiers=())


def _conflict(fact: Fact, denial: Fact) -> bool:
    covered = denial.certain
    return (
        covered is not None
        and fact.relation in denied(denial.relation)
        and implied_qualifiers(fact.qualifiers).issuperset(denial.qualifiers)
        and (covered.contains(fact.possible) or (fact.certain is not None and covered.overlaps(fact.certain)))
    )


def _later(fact: Fact, denial: Fact) -> bool:
    return denial.certain is not None and (fact.certain or fact.possible).near < denial.certain.near
