"""Markers with their results. Positive, negative and not tested are three things, and a bare name is none of them.

    biomarkers := [result] marker {joiner marker} {filler | variant | result}

The last result wins ("EGFR mutation negative"), and a list shares it ("ER/PR negative").
"""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from satir.language.lexemes import Biomarker, Status
from satir.language.phrases import PhraseTable, spellings
from satir.language.quantities import read_quantity
from satir.language.tokens import Tokens
from satir.resources import table
from satir.terminology import Kind, Terminology

_RESULTS = table("pipelines/cues/biomarker_results.tsv")
_BEFORE, _AFTER = (
    PhraseTable(
        (wording, (row["status"], row["variant"]))
        for row in _RESULTS
        if row["place"] in (place, "both")
        for wording in spellings(row["wordings"])
    )
    for place in ("before", "after")
)
_SUBSTITUTION = re.compile(r"[A-Z]\d{2,4}[A-Z]|[A-Z]\d{3,4}|ITD|TKD")
_EXON_EVENTS = {"del": "deletion", "ins": "insertion", "ski": "skipping"}
_JOINERS = (",", "and", "/", "or", "&")
_LONGEST_LIST = 12
_LONGEST_RESULT = 8


Genes = Mapping[int, tuple[int, str]]
"""The dictionary's genes by first token, each with its stop and its concept."""


class _Marker(NamedTuple):
    first: int
    stop: int
    concept: str
    status: str  # What the name itself says, as "MSI-H" does.


class _Result(NamedTuple):
    stop: int
    status: str
    variant: str = ""


class BiomarkerReader:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._stained: set[str] = set()
        entries = []
        for row in table("pipelines/cues/biomarkers.tsv"):
            if gene := self._gene(row["name"]):
                entries += [(wording, (gene, row["status"])) for wording in spellings(row["wordings"])]
                self._stained.update([gene] if row["stained"] else [])
        self._markers = PhraseTable(entries)

    def find(self, tokens: Tokens, genes: Genes) -> Iterator[tuple[int, Biomarker]]:
        """Each marker that has a result, with its first token."""
        free = 0
        openers = self._markers.openers
        for index, word in enumerate(tokens.words):
            if (word in openers or index in genes) and index >= free and not tokens.continues(index):
                for first, biomarker in self._read_list(tokens, index, free, genes):
                    yield first, biomarker
                    free = first + len(biomarker.words)

    def _gene(self, name: str) -> str | None:
        return next(
            (found for found in self._terminology.lookup(name) if self._terminology.kind(found) is Kind.GENE),
            None,
        )

    def _read_name(self, tokens: Tokens, first: int, genes: Genes) -> _Marker | None:
        listed, symbol = self._markers.read(tokens, first), genes.get(first)
        if listed and (not symbol or listed[0] >= symbol[0]):
            return _Marker(first, listed[0], *listed[1])
        if not symbol:
            return None
        # To name a variant is to say that it is there.
        varied = any(_read_variant(tokens, index) for index in range(first, symbol[0]))
        return _Marker(first, *symbol, Status.POSITIVE if varied else "")

    def _read_marker(self, tokens: Tokens, first: int, genes: Genes) -> _Marker | None:
        marker = self._read_name(tokens, first, genes)
        if not marker or tokens.continues(marker.stop) or tokens.written(first) == "eGFR":
            return None
        echo = self._read_name(tokens, marker.stop + 1, genes) if tokens.words[marker.stop] == "(" else None
        if echo and echo.concept == marker.concept and tokens.words[echo.stop] == ")":
            return marker._replace(stop=echo.stop + 1)
        return marker

    def _read_markers(self, tokens: Tokens, index: int, genes: Genes) -> tuple[list[_Marker], _Result | None]:
        """A list of markers, as far as the first result."""
        markers: list[_Marker] = []
        while len(markers) < _LONGEST_LIST and (marker := self._read_marker(tokens, index, genes)):
            markers.append(marker)
            place = marker.stop + self._is_suspended(tokens, marker.stop, genes)
            if place == marker.stop and (
                result := _read_result(tokens, place, marker.concept in self._stained)
            ):
                return markers, result
            index = place
            for joiner in _JOINERS:
                index = tokens.skip(index, joiner)
            if index == place:
                break
        return markers, None

    def _read_list(
        self, tokens: Tokens, first: int, free: int, genes: Genes
    ) -> Iterator[tuple[int, Biomarker]]:
        markers, result = self._read_markers(tokens, first, genes)
        if markers and (opening := _read_opening(tokens, first, free)):
            first, status, variant = opening
            # "Negative for EGFR mutations" is negative, but "positive for ER, HER2 negative" has two results.
            if result and result.status == Status.POSITIVE:
                result = _Result(result.stop, status, result.variant or variant)
            elif not result or len(markers) > 1:
                markers = markers[: len(markers) - bool(result)]
                result = _Result(markers[-1].stop, status, variant)
        for marker in markers:
            own = (
                _Result(marker.stop, marker.status)
                if marker.status and not (result and marker is markers[-1])
                else None
            )
            if found := own or result:
                start = first if marker is markers[0] else marker.first
                stop = found.stop if marker is markers[-1] else marker.stop
                concept, variant = self._narrowed(tokens, marker, found.variant)
                yield start, Biomarker(*tokens.span(start, stop), concept, Status(found.status), variant)

    def _narrowed(self, tokens: Tokens, marker: _Marker, variant: str) -> tuple[str, str]:
        """The variant's own concept if it has one, and no variant where it is what "positive" means anyway."""
        usual = ("amplification", "expression") if marker.concept in self._stained else ("mutation",)
        if not variant or variant in usual:
            return marker.concept, ""
        narrower = self._gene(f"{tokens.written(marker.first, marker.stop)} {variant}")
        return (narrower, "") if narrower else (marker.concept, variant)

    def _is_suspended(self, tokens: Tokens, index: int, genes: Genes) -> bool:
        """Whether a hyphen waits for a later word, as in "ER- and PR-positive", and so is no minus."""
        words = tokens.words
        if words[index] != "-" or words[index + 1] not in ("and", "or"):
            return False
        following = self._read_marker(tokens, index + (4 if words[index + 2] == "/" else 2), genes)
        return bool(
            following
            and words[following.stop] == "-"
            and tokens.touches(following.stop + 1)
            and words[following.stop + 1].isalpha()
        )


def _read_opening(tokens: Tokens, marker: int, free: int) -> tuple[int, str, str] | None:
    for first in range(max(free, marker - 3), marker):
        if (found := _BEFORE.read(tokens, first)) and found[0] == marker:
            return first, *found[1]
    return None


def _read_result(tokens: Tokens, first: int, stained: bool) -> _Result | None:
    words = tokens.words
    minus = (
        words[first] == "-"
        and tokens.touches(first)
        and not (tokens.touches(first + 1) and words[first + 1].isalnum())
    )
    if minus and not (words[first + 1].isalpha() and _AFTER.read(tokens, first + 1)):
        return _Result(first + 1, Status.NEGATIVE)
    if stained and words[first] == "0" and words[first + 1] != "-":
        return _Result(tokens.skip(first + 1, "+", "%"), Status.NEGATIVE)
    index, result, variant = first, None, ""
    for _ in range(_LONGEST_RESULT):
        if change := _read_variant(tokens, index):
            index, variant = change
            result = _Result(index, Status.POSITIVE, variant)
            continue
        found = _AFTER.read(tokens, index)
        if not found or tokens.continues(found[0]):
            break
        index, (status, kind) = found
        if kind == "test":  # "EGFR mutation status" has not said what it is.
            result = None
        elif status and not (result and result.status != Status.POSITIVE):
            variant = variant or kind
            result = _Result(index, status, variant)
    # "PD-L1 expression < 1%" is a number, not a result.
    if (
        result
        and result.variant == "expression"
        and read_quantity(tokens, tokens.skip(index, "of", "in", "("))
    ):
        return None
    return result


def _read_variant(tokens: Tokens, first: int) -> tuple[int, str] | None:
    """Read "V600E" or "exon 19 deletion"."""
    words = tokens.words
    if words[first] in ("exon", "ex") and words[first + 1].isdigit():
        event = _EXON_EVENTS.get(words[first + 2][:3])
        return (
            (first + 3, f"exon {words[first + 1]} {event}")
            if event
            else (first + 2, f"exon {words[first + 1]}")
        )
    if words[first] == "del" and words[first + 1] == "19":
        return first + 2, "exon 19 deletion"
    stop = tokens.word_end(first)
    written = tokens.written(first, stop)
    return (stop, written) if _SUBSTITUTION.fullmatch(written) else None
