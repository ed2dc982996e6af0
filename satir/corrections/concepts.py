"""Corrections to the terminology: aliases, edges and salience."""

from functools import lru_cache

from satir.corrections.file import Corrections
from satir.errors import SatirError
from satir.terminology import Entry, Link, Overlay, Terminology, Trait


def correct_terminology(terminology: Terminology, corrections: Corrections) -> Terminology:
    if not (corrections.alias or corrections.edge or corrections.salience):
        return terminology
    return _correct(terminology, corrections)


@lru_cache(maxsize=4)
def _correct(terminology: Terminology, corrections: Corrections) -> Terminology:
    entries = []
    for number, alias in enumerate(corrections.alias, 1):
        if alias.kind:
            entries.append(Entry(alias.concept, alias.kind, (alias.text,)))
        else:
            concept = _known(alias.concept, terminology, f"alias {number}")
            entries.append(Entry(concept, terminology.kind(concept), (alias.text,)))
    worded = terminology.with_overlay(Overlay(entries=tuple(entries)))
    links, denials = [], []
    for number, edge in enumerate(corrections.edge, 1):
        names = (edge.concept, edge.is_a or edge.is_not_a or "")
        concept, parent = (_known(name, worded, f"edge {number}") for name in names)
        if edge.is_not_a:
            denials.append((concept, parent))
        elif concept in worded.ancestors(parent):
            raise SatirError(f"Corrections, edge {number}: {names[1]!r} is already a kind of {names[0]!r}.")
        else:
            links.append((concept, Link.IS_A, parent))
    traits = tuple(
        (_known(each.concept, worded, f"salience {number}"), Trait.SALIENT, each.salient)
        for number, each in enumerate(corrections.salience, 1)
    )
    return worded.with_overlay(Overlay(links=tuple(links), not_is_a=tuple(denials), traits=traits))


def _known(name: str, terminology: Terminology, place: str) -> str:
    try:
        return terminology.named(name)
    except SatirError:
        raise SatirError(
            f"Corrections, {place}: the terminology has no concept named {name!r}. `satir terminology search` "
            "finds names, and an alias with a `kind` adds a new concept."
        ) from None
