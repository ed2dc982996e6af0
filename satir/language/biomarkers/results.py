"""Reads what follows a marker's name: the kind of result, its variant or score, and whether it was found."""

from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from satir.language.biomarkers.meaning import (
    AMPLIFICATION,
    ANTIBODIES,
    ANTIBODY,
    EXPRESSION,
    MUTATION,
    POSITIVE,
)
from satir.language.biomarkers.titers import read_titer
from satir.language.biomarkers.variants import read_variant
from satir.language.lexemes import Status
from satir.language.phrases import PhraseTable, spellings
from satir.language.tokens import BREAK, Tokens
from satir.resources import table


class Wording(NamedTuple):
    role: str
    status: str
    kind: str
    only: str

    def suits(self, marker: str) -> bool:
        return self.only in ("", marker) or (self.only == ANTIBODY and marker in ANTIBODIES)


_ROWS = table("pipelines/cues/biomarker_results.tsv")
BEFORE, AFTER = (
    PhraseTable(
        (wording, Wording(row["role"], row["status"], row["kind"], row["only"]))
        for row in _ROWS
        if row["place"] in (place, "both")
        for wording in spellings(row["wordings"])
    )
    for place in ("before", "after")
)
_LONGEST = 14
_ENDS = frozenset({"", BREAK, ".", ",", ";", ")", "/", "|", "and"})
_HER2 = "HER2"


class Result(Struct, frozen=True):
    stop: int
    status: str = ""  # Empty unless a word says it: "mutation" alone leaves it to the list.
    kinds: tuple[str, ...] = ()  # "mutation", "amplification"
    variants: tuple[str, ...] = ()  # "G12C", "exon 20 insertion", "IHC 2+"
    modifiers: tuple[str, ...] = ()  # "germline", "activating"
    method: str = ""  # "IHC" or "ISH"
    asked: bool = False  # It names a test ("mutation status"), and so far no outcome.

    @property
    def named(self) -> bool:
        """Whether it names a change, which is to say that the change is there unless something denies it."""
        return bool(self.kinds or self.variants) and not self.asked


def read_result(tokens: Tokens, first: int, marker: str, stained: bool, nested: bool = False) -> Result:
    """As much as there is after the marker whose everyday name is `marker`. It may be nothing."""
    words = tokens.words
    if not nested and _is_minus(tokens, first, stained):
        return Result(first + 1, Status.NEGATIVE)
    found, index = Result(first), first
    for _ in range(_LONGEST):
        if stained and (score := _read_score(tokens, index, marker)):
            index, found = score[0], _scored(found, score[1], marker)
        elif marker in ANTIBODIES and (titer := read_titer(tokens, index)):
            index, found = titer[0], replace(found, status=found.status or titer[1])
        elif not found.status and (change := read_variant(tokens, index)):
            index, found = change[0], replace(found, variants=(*found.variants, change[1]))
        elif (phrase := AFTER.read(tokens, index)) and _fits(tokens, phrase, found, marker):
            index, found = phrase[0], _worded(found, phrase[1])
            role = phrase[1].role
            if role == "method" and not found.status and _is_minus(tokens, index, stained=False):
                index, found = index + 1, replace(found, status=Status.NEGATIVE)
            elif role in ("filler", "test") or (role in ("modifier", "method") and not found.status):
                continue  # These belong to the result only if more of it follows.
        elif words[index] == "(" and not nested and (inner := _read_brackets(tokens, index, marker, stained)):
            if (joined := _joined(found, inner, marker)) is None:
                break
            index, found = inner.stop, joined
            if not (found.status or found.named):
                continue
        elif words[index] in ("nm", "enst") and tokens.touches(index + 1):
            index = tokens.word_end(tokens.skip(index + 1, "_"))
            continue
        else:
            break
        found = replace(found, stop=index)
    return found


def _fits(tokens: Tokens, phrase: tuple[int, Wording], found: Result, marker: str) -> bool:
    stop, wording = phrase
    if not wording.suits(marker) or (tokens.continues(stop) and wording.role != "method"):
        return False
    if wording.role == "method" and found.status and "or" in tokens.words[stop : stop + 3 : 2]:
        return False  # "Positive by FISH or IHC" is no result of one method.
    if wording.role == "kind" and (found.kinds or found.variants):
        return wording.kind in (found.kinds or (MUTATION,))
    # A second outcome belongs to the next marker: "ER positive negative for HER2".
    return not (wording.role == "outcome" and found.status and wording.status != found.status)


def _worded(found: Result, wording: Wording) -> Result:
    if wording.role == "test":
        return replace(found, asked=not found.status)
    if wording.role == "modifier":
        return replace(found, modifiers=(*found.modifiers, wording.kind))
    if wording.role == "method":
        return replace(found, method=found.method or wording.kind)
    if wording.role == "filler":
        return found
    kinds = found.kinds or ((wording.kind,) if wording.kind else ())
    return replace(found, status=found.status or wording.status, kinds=kinds, asked=False)


def _read_brackets(tokens: Tokens, first: int, marker: str, stained: bool) -> Result | None:
    """Brackets that hold nothing but more of the result, or the name of an antibody's clone."""
    inner = read_result(tokens, first + 1, marker, stained, nested=True)
    index = inner.stop
    while (phrase := AFTER.read(tokens, index)) and phrase[1].role != "outcome" and index < first + _LONGEST:
        index = phrase[0]
    return replace(inner, stop=index + 1) if index > first + 1 and tokens.words[index] == ")" else None


def _joined(found: Result, inner: Result, marker: str) -> Result | None:
    if marker == _HER2 and inner.variants and inner.variants[0].startswith("IHC"):
        settled = found.status in (Status.POSITIVE, Status.NEGATIVE)
        return found if settled and inner.variants == ("IHC 2+",) else inner
    if found.status or (inner.kinds and found.kinds not in ((), inner.kinds)):
        return found if inner.status in ("", found.status) and not inner.named else None
    return replace(
        found,
        status=inner.status,
        kinds=found.kinds or inner.kinds,
        variants=found.variants + inner.variants,
        modifiers=found.modifiers + inner.modifiers,
        method=found.method or inner.method,
    )


def _is_minus(tokens: Tokens, index: int, stained: bool) -> bool:
    words = tokens.words
    if words[index] != "-":
        return False
    if not tokens.touches(index):
        return stained and words[index + 1] in _ENDS
    if tokens.touches(index + 1) and words[index + 1].isalnum():
        return False
    following = AFTER.read(tokens, index + 1) if words[index + 1].isalpha() else None
    return following is None or following[1].role not in ("outcome", "kind")


def _read_score(tokens: Tokens, first: int, marker: str) -> tuple[int, str] | None:
    """A score of immunohistochemistry, with the hybridisation that settles it: "2+", "2+/ISH-negative"."""
    words = tokens.words
    score = words[first]
    if score not in ("0", "1", "2", "3") or (score != "0" and words[first + 1] != "+"):
        return None
    stop = tokens.skip(first + 1, "+")
    ranged = words[stop] in ("-", "to", "/", "or", ",") and words[stop + 1] in ("1", "2", "3")
    if ranged or words[stop] == "%" or tokens.continues(stop):
        return None
    start = tokens.skip(tokens.skip(stop, ",", "/", ";", "("), "and", "with", "but")
    method = AFTER.read(tokens, start)
    if marker == _HER2 and score == "2" and method and method[1].kind == "ISH":
        reflex = read_result(tokens, start, marker, stained=False, nested=True)
        closed = words[stop] != "(" or words[reflex.stop] == ")"
        if closed and reflex.status != Status.UNKNOWN and (reflex.status or reflex.named):
            sign = "-" if reflex.status == Status.NEGATIVE else "+"
            return reflex.stop + (words[stop] == "("), f"IHC 2+/ISH{sign}"
    return stop, "IHC 0" if score == "0" else f"IHC {score}+"


def _scored(found: Result, score: str, marker: str) -> Result:
    if marker == _HER2:
        settled = found.status in (Status.POSITIVE, Status.NEGATIVE) and score == "IHC 2+"
        return found if settled else Result(found.stop, Status.POSITIVE, variants=(score,))
    status = {"IHC 0": Status.NEGATIVE, "IHC 1+": Status.UNKNOWN}.get(score, Status.POSITIVE)
    return replace(found, status=found.status or status, kinds=(EXPRESSION,), asked=False)


def kind_by_method(method: str, usual: str, marker: str) -> str:
    """What "positive by IHC" or "FISH negative" is a result of."""
    if method == "ISH":
        return usual if usual == "fusion" else AMPLIFICATION if marker in (_HER2, "MET", "EGFR") else POSITIVE
    return EXPRESSION if method == "IHC" and usual == MUTATION else usual
