"""Where the sentences of a text begin, in a note or in criteria. A full stop that ends an abbreviation ends none."""

import re
from collections.abc import Iterator
from itertools import pairwise

# It opens with the mark and then looks behind that, since the engine skips ahead only to a first character it knows.
_STOP = re.compile(
    r"\.(?<![.!].)[.!]*+[\"')\]]*+\s++|!(?<![.!].)[.!]*+[\"')\]]*+\s++"
    r"|\?\s++(?!(?:Yes|No|Never)\b(?! \w))(?=[A-Z][a-z])"
    # The space after a full stop may be missing.
    r"|\.(?:(?<=[a-z]{2}[a-z)].)|(?<=[A-Z]{3}.)|(?<=[\d%].))(?=[A-Z][a-z](?![a-z]{0,2}\d))"
    r"|\.(?<=[A-Za-z]{4}.)(?=[A-Z]{2})"
)
_ABBREVIATION = re.compile(
    r"(?:\b(?:[Dd]r|DR|Mr|Mrs|Ms|Prof|[Ss]t|[Pp]t|[Vv]s|[Aa]pprox|[Ii]ncl|esp|resp|[Rr]ef|cf|[Hh]x|[Dd]x|wt|ht)|\b[eE]\.[gG]|\b[iI]\.[eE])$"
)
_SHORT_WORD = re.compile(r"(?:\b[A-Za-z]{1,3}|\betc|\bhep|\bdiff|\btabs?|\bstaph|\bstrep)$", re.IGNORECASE)
_SPECIES = ("dif", "col", "pyl", "aur")
_CLAUSE_END = re.compile(r";\s|\n")
_OPENS_IN_LOWER_CASE = ("no", "he", "she", "pt", "not")


def sentence_starts(text: str) -> Iterator[int]:
    """The offset of each sentence but the first."""
    return (stop.end() for stop in _STOP.finditer(text) if _ends_sentence(text, stop))


def clauses(text: str) -> Iterator[str]:
    """The text cut at each sentence, semicolon and line end."""
    for start, end in pairwise([0, *sentence_starts(text), len(text)]):
        yield from _CLAUSE_END.split(text[start:end])


def abbreviates(word: str) -> bool:
    """Whether a full stop after this word ends no sentence."""
    return _ABBREVIATION.search(word) is not None


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    if stop[0][0] == "?":
        return True
    before = text[max(0, stop.start() - 8) : stop.start()]
    if abbreviates(before):
        return False
    after = text[stop.end() : stop.end() + 3]
    if after[:1].islower() and after.split(" ")[0] not in _OPENS_IN_LOWER_CASE:
        return not _SHORT_WORD.search(before)
    return not (after.lower() in _SPECIES and re.search(r"\b[CEHS]$", before))
