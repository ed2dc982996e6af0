"""Finds a tumour's TNM and BCLC categories in a text: "cT2-4a N0 M0", "BCLC stage B or C".

Each is a qualifier's name, such as "T2" or "BCLC B". A subcategory is read as its category.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

_JOIN = r"\s?(?:[-–/]|,? or |,| to )\s?"


def _ranks(letter: str, highest: int) -> str:
    one = rf"[0-{highest}][a-d]?"
    return rf"[cp]?{letter}{one}(?:{_JOIN}(?:(?:[cp]?{letter})?{one}|[a-d])(?![a-z\d]|\.\d))*"


_GAP = r"(?:,? and |, ?| )?"
_TNM = re.compile(
    rf"(?<![A-Za-z\d])(?=[cp]?[TNM][0-4+]|[Aa]ny T)(?:(?P<T>{_ranks('T', 4)})|[Aa]ny T|Tx)?"
    rf"(?:{_GAP}(?:(?P<N>{_ranks('N', 3)}|[cp]?N\+)|[Aa]ny N|[cp]?N[xX]))?"
    rf"(?:{_GAP}[cp]?M(?:(?P<M>[01])[a-d]?|[xX]))?(?![A-Za-z\d]|[- ]?weighted)"
)
_CATEGORY = re.compile(r"[TNM](?:[0-4+]|(?<=ny T))")
_BCLC = re.compile(
    r"(?:Barcelona Clinic Liver Cancer \(?BCLC\)?|BCLC)[- :]*(?:[Ss]tag(?:es?|ing) )?"
    rf"(?P<BCLC>[0A-D](?:{_JOIN}(?:[Ss]tage |BCLC[- ])?[A-D])*)\b"
)
_RANGE = re.compile(r"[-–]| to ")


class Categories(NamedTuple):
    start: int
    end: int
    choices: tuple[frozenset[str], ...]  # One of each holds.


def find_categories(text: str) -> Iterator[Categories]:
    found = [*_TNM.finditer(text)] if _CATEGORY.search(text) else []
    for match in sorted([*found, *_BCLC.finditer(text)], key=re.Match.start):
        given = ((scale, written) for scale, written in match.groupdict().items() if written)
        if choices := tuple(_choices(scale, written) for scale, written in given):
            yield Categories(match.start(), match.end(), choices)


def _choices(scale: str, written: str) -> frozenset[str]:
    if scale == "M":
        return frozenset({"metastatic" if written == "1" else "non-metastatic"})
    order, name = ("0ABCD", "BCLC {}") if scale == "BCLC" else ("01234", scale + "{}")
    written = written.replace("+", "1-3").replace("BCLC-", "").replace("BCLC", "")
    ranks = [order.index(each) for each in written if each in order]
    through = range(min(ranks), max(ranks) + 1) if _RANGE.search(written) else ranks
    return frozenset(name.format(order[rank]) for rank in through)
