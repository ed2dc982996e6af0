"""Splits text into words, numbers and marks.

Every character that is not white space lies in exactly one token, and offsets are into the text as given.
"""

import re
import unicodedata
from itertools import accumulate

from satir.caches import kept
from satir.resources import table

# Python counts superscripts and fractions as letters; in "10⁹/L" they must stand alone.
_NOT_LETTERS = "_²³¹¼-¾⁰-₟⅐-⅟ʹ-˿"
_TOKEN = re.compile(
    rf"([^\W\d{_NOT_LETTERS}][^\W{_NOT_LETTERS}]*+(?:[\u0300-\u036f][^\W{_NOT_LETTERS}]*+)*+(?:['’][sS]\b)?"
    r"|[1-9]\d{0,2}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<![\w.)\]%])\.\d+|\S)"
)
_MARKS = dict.fromkeys("‐‑‒–—−", "-") | dict.fromkeys("‘’´`", "'") | dict.fromkeys("“”", '"')
_SPELLINGS = table("snomed/curated/spellings.tsv")
_WORDS = {row["written"]: row["folded"] or row["written"] for row in _SPELLINGS if row["scope"] == "word"}
_PARTS = {row["written"]: row["folded"] for row in _SPELLINGS if row["scope"] == "part"}
_PART = re.compile("|".join(_PARTS))
_ISE = re.compile(r"(?<=[a-z]{2}[lmnrt])is(?=(?:e|ed|er|ing|ation)$)")
_GREEK_PLURAL = re.compile(r"(?:sta|[a-z]{2}[bcdhmnrt]o|ly|the)ses$")


def cut(pattern: re.Pattern[str], text: str) -> tuple[list[str], list[int], list[int]]:
    """The text, start and end of each match of a pattern that is one group. No object is made for a match."""
    parts = pattern.split(text)
    offsets = list(accumulate(map(len, parts)))
    return parts[1::2], offsets[:-1:2], offsets[1::2]


def tokenize(text: str) -> tuple[list[str], list[int], list[int]]:
    """Each token's text, start and end."""
    return cut(_TOKEN, text)


def words(text: str) -> list[str]:
    """The text of each token."""
    return text.split() if text.isascii() and text.replace(" ", "").isalpha() else _TOKEN.findall(text)


@kept(1 << 14)
def fold(word: str) -> str:
    """Lower-case a token, and fold its accents, possessive, plural and British spelling."""
    if not word[0].isalpha() or len(word) == 1:
        return word.replace(",", "") if word[0].isdigit() else _MARKS.get(word, word.lower())
    if not word.isascii():
        letters = unicodedata.normalize("NFKD", word.replace("’", "'"))
        word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    if len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        word = word[:-1].removesuffix("'")
    word = word.lower().removesuffix("'s")
    if word in _WORDS:
        return _WORDS[word]
    if word[-1] == "s":
        word = _singular(word)
    if _PART.search(word):
        word = _PART.sub(lambda part: _PARTS[part[0]], word)
    return _WORDS.get(word) or (_ISE.sub("iz", word) if "is" in word else word)


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith(("ss", "us", "is")):
        return word
    if word.endswith("ies") and len(word) > 4:
        return word[:-3] + "y"
    if word.endswith("ses") and _GREEK_PLURAL.search(word):
        return word[:-2] + "is"
    if word.endswith(("sses", "xes", "shes", "ches", "viruses")) and not word.endswith("aches"):
        return word[:-2]
    return word[:-1]
