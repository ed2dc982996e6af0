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
_SUBSTITUTION = re.compile(r"[A-Z]\d{2,4}[A-Z]?|ITD|TKD")
_EXON_EVENTS = {"del": "deletion", "ins": "insertion", "ski": "skipping"}
_JOINERS = (",", "and", "/", "or", "&")
_LONGEST_LIST = 12
_LONGEST_RESULT = 8


class _Marker(NamedTuple):
    first: int
    stop: int
    concept: str


class _Result(NamedTuple):
    stop: int
    status: str
    variant: str = ""


class BiomarkerReader:
    def __init__(self, terminology: Terminology) -> None:
        entries = []
        self._stained = set()
        for row in table("pipelines/cues/biomarkers.tsv"):
            genes = [
                concept
                for concept in terminology.lookup(row["name"])
                if terminology.kind(concept) is Kind.GENE
            ]
            entries += [(wording, gene) for gene in genes[:1] for wording in spellings(row["wordings"])]
            self._stained.update(genes[:1] if row["stained"] else ())
        self._markers = PhraseTable(entries)

    def find(self, tokens: Tokens, genes: Mapping[int, tuple[int, str]]) -> Iterator[tuple[int, Biomarker]]:
        """Each marker that has a result, with its first token. `genes` has the dictionary's, by first token."""
        free = 0
        openers = self._markers.openers
        for index, word in enumerate(tokens.words):
            if (word in openers or index in genes) and index >= free and not tokens.continues(index):
                for first, biomarker in self._read_list(tokens, index, free, genes):
                    yield first, biomarker
                    free = first + len(biomarker.words)

    def _read_marker(
        self, tokens: Tokens, first: int, genes: Mapping[int, tuple[int, str]]
    ) -> _Marker | None:
        listed = self._markers.read(tokens, first)
        found = max(filter(None, (listed, genes.get(first))), key=lambda marker: marker[0], default=None)
        if not found or tokens.continues(found[0]) or tokens.written(first) == "eGFR":
            return None
        stop, concept = found
        if tokens.words[stop] == "(":
            echo = self._markers.read(tokens, stop + 1) or genes.get(stop + 1)
            if echo and echo[1] == concept and tokens.words[echo[0]] == ")":
                stop = echo[0] + 1
        return _Marker(first, stop, concept)

    def _read_list(
        self, tokens: Tokens, first: int, free: int, genes: Mapping[int, tuple[int, str]]
    ) -> Iterator[tuple[int, Biomarker]]:
        markers: list[_Marker] = []
        index, result = first, None
        while len(markers) < _LONGEST_LIST and (marker := self._read_marker(tokens, index, genes)):
            markers.append(marker)
            index = (
                tokens.skip(marker.stop, "-")
                if self._is_suspended(tokens, marker.stop, genes)
                else marker.stop
            )
            if index == marker.stop and (
                result := _read_result(tokens, index, marker.concept in self._stained)
            ):
                break
            place = index
            for joiner in _JOINERS:
                index = tokens.skip(index, joiner)
            if index == place:
                break
        opening = _read_opening(tokens, first, free)
        if opening:
            first, status, variant = opening
            stop, variant = (
                (result.stop, result.variant or variant)
                if result
                else (markers[-1].stop if markers else 0, variant)
            )
            # "Negative for EGFR mutations" is negative, but "positive for ER, HER2 negative" has two results.
            if result and result.status != Status.POSITIVE and len(markers) > 1:
                markers.pop()
                stop = markers[-1].stop
            elif result and result.status != Status.POSITIVE:
                status = result.status
            result = _Result(stop, status, variant)
        for marker in markers if result else ():
            assert result
            start = first if marker is markers[0] else marker.first
            stop = result.stop if marker is markers[-1] else marker.stop
            plain = ("amplification", "expression") if marker.concept in self._stained else ("mutation",)
            variant = "" if result.variant in plain else result.variant
            yield start, Biomarker(*tokens.span(start, stop), marker.concept, Status(result.status), variant)

    def _is_suspended(self, tokens: Tokens, index: int, genes: Mapping[int, tuple[int, str]]) -> bool:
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
