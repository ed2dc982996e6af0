"""How far a tumour has gone today, from all that a chart says of it: its spread, stage, course and measurability."""

from collections.abc import Iterable, Sequence

from msgspec import Struct, field

from satir.language import implied_qualifiers
from satir.language.cancers import Seat
from satir.logic.atoms import Aspect
from satir.logic.intervals import Interval
from satir.patients.record import Assertion, Fact
from satir.patients.timeline.cancer import GROUPED, STAGE_FOUR, TOLD, is_metastasis, is_spread
from satir.patients.timeline.periods import RECENT_DAYS
from satir.patients.timeline.tumours import Tumour
from satir.terminology import Terminology, Trait

_FOLLOWED_DAYS = 2 * RECENT_DAYS  # A cancer is seen at least this often, so an older word on it is no proof.
_RELAPSED = frozenset({"relapsed or refractory", "progressive"})
_CONFINED = frozenset({"non-metastatic", "localized", "early", "limited stage"})
_LASTING = ("recurrent", "refractory", "relapsed or refractory", "incurable", "extensive stage", "advanced")
_OF_ANY_SITE = frozenset({"unresectable"})  # True of the cancer if it is said of a metastasis.
_LOCAL = ("locally advanced", "limited stage", "early", "localized")
_CATEGORIES = ("T0", "T1", "T2", "T3", "T4", "N0", "N1", "N2", "N3")
_BCLC = tuple(f"BCLC {letter}" for letter in "0ABCD")


class Extent(Struct):
    """Each qualifier that is sure today, and the stage, with the facts that show them."""

    qualifiers: dict[str, Fact] = field(default_factory=dict)
    stage: tuple[Interval, Fact] | None = None
    suspected: Fact | None = None  # A sign of spread that falls short of proof.


def extent_of(tumour: Tumour, terminology: Terminology) -> Extent:
    present = [fact for fact in tumour.facts if fact.assertion is not Assertion.ABSENT]
    sure = [fact for fact in present if _is_sure(fact, tumour, terminology)]
    said: dict[str, Fact] = {}
    for fact in sure:
        names = implied_qualifiers(fact.qualifiers)
        for name in names & _OF_ANY_SITE if is_metastasis(fact.concept, terminology) else names:
            said.setdefault(name, fact)
    seat = tumour.seat or Seat(frozenset())
    extent = Extent({name: said[name] for name in _LASTING if name in said}, _stated_stage(sure))
    signs = [fact for fact in present if fact.amount is None and is_spread(fact, terminology)]
    sure_signs = [fact for fact in signs if _is_sure(fact, tumour, terminology)]
    four = extent.stage[1] if extent.stage and STAGE_FOUR.contains(extent.stage[0]) else None
    spread = _spread(sure_signs, tumour, terminology)
    if not spread and extent.stage and seat.metastatic and seat.metastatic.contains(extent.stage[0]):
        spread = four
    if spread:
        _add_spread(extent, spread, sure_signs, said, seat)
    else:
        extent.suspected = next(iter(signs), four)
        if "metastatic" in said:  # Then these two may only follow from what is in doubt.
            extent.qualifiers = {
                n: f for n, f in extent.qualifiers.items() if n not in ("incurable", "advanced")
            }
        _add_local(extent, tumour, present, said, terminology)
    if four:
        extent.qualifiers.setdefault("advanced", four)
    recent = {name: fact for name, fact in said.items() if fact.recorded <= RECENT_DAYS}
    extent.qualifiers.update(_latest(recent, _BCLC))
    _add_course(extent, sure, said)
    return extent


def _is_sure(fact: Fact, tumour: Tumour, terminology: Terminology) -> bool:
    unnamed = fact.doubt == TOLD or is_metastasis(fact.concept, terminology)
    trusted = fact.doubt in ("", TOLD, GROUPED) and (tumour.clear or not unnamed)
    return fact.assertion is Assertion.PRESENT and trusted


def _stated_stage(sure: Sequence[Fact]) -> tuple[Interval, Fact] | None:
    """The highest and then narrowest stage of the latest document that gives one. One worked out comes last."""
    staged = [(f.amount.interval, f) for f in sure if f.amount and f.amount.aspect is Aspect.STAGE]
    return min(
        staged,
        key=lambda each: (each[1].doubt == GROUPED, each[1].recorded, -each[0].low, each[0].high),
        default=None,
    )


def _spread(signs: Sequence[Fact], tumour: Tumour, terminology: Terminology) -> Fact | None:
    """The fact that proves distant spread. A vague one needs a second, and none may be denied later."""
    denials = [
        f for f in tumour.facts if f.assertion is Assertion.ABSENT and not f.doubt and not f.qualifiers
    ]
    standing = [
        fact for fact in signs if not any(_overrules(denial, fact, terminology) for denial in denials)
    ]
    exact = [fact for fact in standing if not terminology.has_trait(fact.concept, Trait.GENERIC)]
    named = [fact for fact in exact if not is_metastasis(fact.concept, terminology)]
    enough = exact or len({fact.start for fact in standing}) > 1
    return (named or exact or standing)[0] if enough else None


def _overrules(denial: Fact, fact: Fact, terminology: Terminology) -> bool:
    spread = (
        fact.concept if is_metastasis(fact.concept, terminology) else terminology.named("distant metastasis")
    )
    denies = is_metastasis(denial.concept, terminology) and denial.concept in terminology.ancestors(spread)
    return denies and denial.recorded < fact.recorded


def _add_spread(
    extent: Extent, spread: Fact, signs: Sequence[Fact], said: dict[str, Fact], seat: Seat
) -> None:
    extent.qualifiers["metastatic"] = spread
    widespread = len({fact.concept for fact in signs}) > 2 or "progressive" in said
    if "unresectable" in said or ("resectable" not in said and (widespread or not seat.resected)):
        extent.qualifiers["unresectable"] = said.get("unresectable", spread)
    if extent.stage and not STAGE_FOUR.contains(extent.stage[0]):
        if seat.metastatic and extent.stage[1].recorded > spread.recorded + _FOLLOWED_DAYS:
            extent.qualifiers.setdefault("recurrent", spread)
        extent.stage = _or_later(extent.stage)
    if seat.metastatic and not (extent.stage and seat.metastatic.contains(extent.stage[0])):
        extent.stage = seat.metastatic, spread


def _add_local(
    extent: Extent, tumour: Tumour, present: Sequence[Fact], said: dict[str, Fact], terminology: Terminology
) -> None:
    """What holds of a tumour with no proof of spread. Any sign of spread or relapse leaves its first extent unsure."""
    found = extent.qualifiers
    found.update((name, said[name]) for name in ("unresectable", "locally advanced") if name in said)
    relapsed = any(not _RELAPSED.isdisjoint(implied_qualifiers(fact.qualifiers)) for fact in present)
    followed = any(fact.recorded <= _FOLLOWED_DAYS for fact in tumour.named)
    if extent.suspected or relapsed or not followed:
        extent.stage = extent.stage and _or_later(extent.stage)
        return
    operable = _latest(said, ("unresectable", "resectable", "borderline resectable", "resected"))
    found.pop("unresectable", None)
    found.update((name, said[name]) for name in _LOCAL if name in said)
    found.update(operable)
    found.update(
        (name, said[name]) for name in (*_CATEGORIES, "node negative", "node positive") if name in said
    )
    if "resected" in found:
        found.pop("incurable", None)
    if "advanced" in found:
        found.pop("early", None)
    seat = tumour.seat
    if (
        extent.stage
        and seat
        and seat.early
        and "advanced" not in found
        and seat.early.contains(extent.stage[0])
    ):
        found.update(dict.fromkeys(("early", "localized"), extent.stage[1]))
    staged = extent.stage[1] if extent.stage and seat and seat.early else None
    cleared = (
        fact
        for fact in tumour.facts
        if fact.assertion is Assertion.ABSENT and fact.concept in _all_spread(terminology)
    )
    confined = staged or next((said[name] for name in sorted(_CONFINED & said.keys())), None)
    if proof := confined or next(cleared, None):
        found["non-metastatic"] = proof
    if "newly diagnosed" in said and said["newly diagnosed"].recorded <= RECENT_DAYS:
        found["newly diagnosed"] = said["newly diagnosed"]


def _or_later(stage: tuple[Interval, Fact]) -> tuple[Interval, Fact]:
    """What is sure of an earlier stage today."""
    return stage if STAGE_FOUR.contains(stage[0]) else (stage[0].hull(STAGE_FOUR), stage[1])


def _all_spread(terminology: Terminology) -> tuple[str, str]:
    return terminology.named("metastasis"), terminology.named("distant metastasis")


def _latest(said: dict[str, Fact], rivals: Iterable[str]) -> dict[str, Fact]:
    """Of qualifiers that replace each other, the last one written."""
    given = [name for name in rivals if name in said]
    last = sorted(given, key=lambda name: (said[name].recorded, -said[name].start))[:1]
    return {name: said[name] for name in last}


def _add_course(extent: Extent, sure: Sequence[Fact], said: dict[str, Fact]) -> None:
    """Whether it is growing or in remission, by the last word on it."""
    found = extent.qualifiers
    if "progressive" in said:
        found.setdefault("relapsed or refractory", said["progressive"])
    turns = [
        (fact, name)
        for fact in sure
        for name in ("progressive", "recurrent", "responding", "in remission")
        if name in fact.qualifiers and fact.recorded <= _FOLLOWED_DAYS
    ]
    worse = [(fact, name) for fact, name in turns if name in ("progressive", "recurrent")]
    # An undated response may be any in the history, so it gives way to a recent relapse that is dated.
    dated = [each for each in worse if each[0].recorded < each[0].possible.far <= _FOLLOWED_DAYS]
    recent = [each for each in turns if each[0].possible.far <= _FOLLOWED_DAYS or each[1] == "in remission"]
    if not recent:
        return
    fact, name = dated[0] if dated else recent[0]
    if name == "in remission" and "metastatic" not in found:
        found[name] = fact
        for ended in ("unresectable", "incurable", *_LASTING[:3]):
            found.pop(ended, None)
    elif name == "progressive" or (name == "recurrent" and (dated or worse[0][1] == "progressive")):
        found["progressive"] = fact
