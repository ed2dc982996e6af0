"""The seats of cancers, and what stages mean for each: cancers.tsv and stage-groups.tsv as typed rows."""

from functools import lru_cache

from msgspec import Struct

from satir.language.phrases import spellings
from satir.language.scales import find_grades
from satir.language.tokens import Tokens
from satir.logic.intervals import Interval
from satir.resources import table
from satir.terminology import Terminology


class Seat(Struct, frozen=True):
    """The columns of cancers.tsv, with stages as intervals."""

    cancers: frozenset[str]
    metastatic: Interval | None = None
    early: Interval | None = None
    resected: bool = False
    site: str = ""


@lru_cache(1 << 12)
def seat_of(concept: str, terminology: Terminology) -> Seat | None:
    above = terminology.ancestors(concept)
    return next((seat for seat in _seats(terminology) if not seat.cancers.isdisjoint(above)), None)


def stage_group(concept: str, tumour: str, nodes: str, terminology: Terminology) -> Interval | None:
    """The stage that categories such as "2a" and "0" give a cancer with no distant metastasis."""
    above = terminology.ancestors(concept)
    for cancer, tumours, nodal, stage in _groups(terminology):
        if cancer in above and tumour.startswith(tumours) and nodes.startswith(nodal):
            return stage
    return None


def stages(first: str, last: str) -> Interval:
    """From the start of one stage, such as "IIIA", to the end of another."""
    ends = [grade.interval for name in (first, last) for _, grade in find_grades(Tokens(f"stage {name}"))]
    return ends[0].hull(ends[1])


@lru_cache(4)
def _seats(terminology: Terminology) -> list[Seat]:
    return [
        Seat(
            frozenset(c for name in spellings(row["cancers"]) for c in terminology.lookup(name)[:1]),
            _last_stage(row["metastatic"]) if row["metastatic"] else None,
            stages("0", row["early"]) if row["early"] else None,
            bool(row["resected"]),
            row["sites"],
        )
        for row in table("pipelines/cues/cancers.tsv")
    ]


def _last_stage(first: str) -> Interval:
    """From a substage of IV to the end of IV."""
    return Interval(stages(first, first).low, stages("IV", "IV").high, high_open=True)


@lru_cache(4)
def _groups(terminology: Terminology) -> list[tuple[str, tuple[str, ...], tuple[str, ...], Interval]]:
    return [
        (cancer, tuple(row["t"].split("|")), tuple(row["n"].split("|")), stages(row["first"], row["last"]))
        for row in table("pipelines/cues/stage-groups.tsv")
        for cancer in terminology.lookup(row["cancer"])[:1]
    ]
