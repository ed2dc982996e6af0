"""Gives each marker of a list the result that it shares with the words before the list and the markers after it."""

from typing import NamedTuple

from msgspec.structs import replace

from satir.language.biomarkers.meaning import ALTERATION, MUTATION
from satir.language.biomarkers.results import BEFORE, Result
from satir.language.biomarkers.variants import read_variant
from satir.language.lexemes import Status
from satir.language.phrases import cue_words
from satir.language.tokens import Tokens

_LONGEST_OPENING = 7
_WORDS = cue_words("biomarker_context")


class Name(NamedTuple):
    stop: int
    concept: str
    says: str = ""  # The column of biomarkers.tsv.
    kind: str = ""


class Item(NamedTuple):
    first: int
    name: Name
    result: Result
    conjoined: bool  # Joined to the one before by more than a comma.


def shared_result(items: list[Item], at: int, opening: Result) -> Result:
    """An item's result, with what it takes from the words before the list and from the items after it."""
    item, last = items[at], items[-1]
    own = item.result
    if own.named and not own.status and last.result.status not in ("", Status.POSITIVE):
        own = replace(own, status=_outcome_of_named(items[at:]))
    elif not (own.named or own.status or (opening.kinds and last.result.named)):
        giver = next((each.result for each in items[at:] if each.result.named), last.result)
        if not giver.variants and not (giver.status and last.name.says) and giver.kinds != ("low",):
            status = last.result.status if giver is last.result or last.result.named else ""
            own = replace(giver, stop=own.stop, status=status, modifiers=own.modifiers + giver.modifiers)
            # In "FGFR2 or FGFR3 mutation or fusion", the first gene may have either change.
            if last.name.stop == last.first and last.result.kinds not in ((), giver.kinds):
                own = replace(own, kinds=(ALTERATION,))
    denied = opening.status == Status.NEGATIVE and own.status == Status.POSITIVE
    return replace(
        own,
        status=opening.status if denied else own.status or opening.status,
        kinds=own.kinds or (() if own.variants else opening.kinds),
        variants=own.variants or opening.variants,
        modifiers=own.modifiers + opening.modifiers,
    )


def _outcome_of_named(items: list[Item]) -> str:
    """Whether the first item, which names a change, shares the last one's denial. Unknown if it is unclear."""
    item, last = items[0], items[-1]
    if not last.result.named or "wild-type" in last.result.kinds:
        return ""
    if not last.conjoined:
        return "" if item.result.variants else Status.UNKNOWN
    close = len(items) == 2 or item.name.concept == last.name.concept
    alike = bool(item.result.variants) == bool(last.result.variants)
    return last.result.status if close and alike else Status.UNKNOWN


def _read_denial(tokens: Tokens, first: int, free: int) -> tuple[int, Result] | None:
    """Read "no variant, amplification or fusion in", which denies any alteration, and "no reportable variants in"."""
    if tokens.words[first - 1] not in ("in", ":"):
        return None
    changes: list[str] = []
    for start in range(first - 1, max(free, first - 2 * _LONGEST_OPENING) - 1, -1):
        word = tokens.words[start]
        if word == "no" and any(
            change.startswith(("variant", "mutation", "alteration")) for change in changes
        ):
            broad = len(changes) > 1 or changes[0].startswith(ALTERATION)
            return start, Result(first, Status.NEGATIVE, (ALTERATION if broad else MUTATION,))
        if word in _WORDS["changes"]:
            changes.append(word)
        elif word not in _WORDS["reporting"]:
            break
    return None


def read_opening(tokens: Tokens, first: int, free: int, marker: str, mutated: bool) -> tuple[int, Result]:
    """The words before a list that bear on all of it: "negative for", "germline", "exon 20 insertion in"."""
    if denial := _read_denial(tokens, first, free):
        return denial
    found = Result(first)
    for _ in range(_LONGEST_OPENING):
        for start in range(max(free, first - _LONGEST_OPENING), first):
            led = mutated or found.kinds or tokens.words[first - 1] in ("in", "of")
            variant = read_variant(tokens, start) if led and not tokens.continues(start) else None
            if variant and first in (variant[0], tokens.skip(variant[0], "in", "of")):
                found = replace(found, variants=(variant[1],))
                break
            phrase = BEFORE.read(tokens, start)
            if phrase and phrase[1].suits(marker) and tokens.skip(phrase[0], "the", "a", "an") == first:
                role, status, kind, _only = phrase[1]
                if role == "modifier":
                    found = replace(found, modifiers=(*found.modifiers, kind))
                elif role != "filler":
                    kinds = found.kinds or ((kind,) if kind else ())
                    found = replace(found, status=status or found.status, kinds=kinds)
                break
        else:
            break
        first = start
    return first, found
