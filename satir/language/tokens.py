"""Text as tokens, with its offsets kept. Look-alike signs are unified in the words alone, never in the text."""

import re
from collections.abc import Container

from satir.terminology.tokens import cut

BREAK = "\n"  # The word of a line break that ends a phrase. No lexeme holds one.
_LOOKAHEAD = 8

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_TOKEN = re.compile(
    rf"([^\W\d_{_SUPERSCRIPTS}½¼¾ˆº]+"
    r"|[0-9]+(?:[.,·][0-9]+)*"
    rf"|[{_SUPERSCRIPTS}]+"
    # A line that goes on in lower case, or with a number that is no list label, was only wrapped.
    r"|\n(?![ \t]*(?:[a-z]|[0-9]+(?![0-9]|[.)]\s)))"
    r"|[^\s\\\u200b\ufeff\xad])"
)
_SIGNS = {
    "-": "‐‑‒–—―−－",
    "<": "˂＜‹﹤〈",
    ">": "˃＞›﹥〉",
    "≤": "≦⩽",
    "≥": "≧⩾",
    "=": "＝",
    "'": "’‘`´′",
    '"': "“”″",
    "(": "（",
    ")": "）",
    ",": "，、",
    ";": "；",
    ":": "：",
    "%": "％",
    "/": "／⁄∕",
    "~": "～∼〜",
    "^": "ˆ∧",
    "×": "✕⨯",
    "°": "º˚",
    "μ": "µ",
    "+": "＋",
}
_UNIFIED = str.maketrans(
    {variant: sign for sign, variants in _SIGNS.items() for variant in variants}
    | dict(zip("ⅰⅱⅲⅳⅴ", ("i", "ii", "iii", "iv", "v"), strict=True))
)


def words_in(text: str) -> list[str]:
    """The words of `Tokens`, with no offsets and no empty ones."""
    return _spelt(_TOKEN.findall(text), text)


def _spelt(written: list[str], text: str) -> list[str]:
    words = list(map(str.lower, written))
    return (
        words if text.isascii() else [word if word.isascii() else word.translate(_UNIFIED) for word in words]
    )


class Tokens:
    """Runs of letters, numbers with their separators, and single other characters: "HbA1c" is three tokens.

    Backslashes, which in criteria are Markdown escapes, count as white space. The lists end in empty tokens, so a
    reader may look a few places past the last token, or before the first, without checking.
    """

    __slots__ = ("count", "ends", "starts", "text", "words")

    def __init__(self, text: str) -> None:
        written, starts, ends = cut(_TOKEN, text)
        words = _spelt(written, text)
        beyond = [len(text)] * _LOOKAHEAD
        self.text, self.count = text, len(words)
        self.words, self.starts, self.ends = words + [""] * _LOOKAHEAD, starts + beyond, ends + beyond

    def where(self, wanted: Container[str]) -> list[int]:
        """The places of these words."""
        return [index for index, word in enumerate(self.words) if word in wanted]

    def numbers(self) -> list[int]:
        """The places of the tokens that start with a digit."""
        return [index for index, word in enumerate(self.words) if "0" <= word < ":"]

    def written(self, first: int, stop: int | None = None) -> str:
        """The text of one token, or of the tokens from `first` up to `stop`."""
        return self.text[self.starts[first] : self.ends[first if stop is None else stop - 1]]

    def span(self, first: int, stop: int) -> tuple[int, int, str, tuple[str, ...]]:
        """The fields that every lexeme starts with."""
        start, end = self.starts[first], self.ends[stop - 1]
        return start, end, self.text[start:end], tuple(self.words[first:stop])

    def touches(self, index: int) -> bool:
        """Whether the token follows the one before it with no space."""
        return 0 < index < self.count and self.starts[index] == self.ends[index - 1]

    def continues(self, index: int) -> bool:
        """Whether the token is the rest of a written word, as the "2" of "T2" is."""
        words = self.words
        return (
            self.starts[index] == self.ends[index - 1]
            and words[index][:1].isalnum()
            and words[index - 1][:1].isalnum()
        )

    def word_end(self, index: int) -> int:
        """Where the written word that starts at this token stops."""
        index += 1
        while self.continues(index):
            index += 1
        return index

    def skip(self, index: int, *words: str) -> int:
        """The place after this token if it is one of `words`, else the same place."""
        return index + 1 if self.words[index] in words else index
