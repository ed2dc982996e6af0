"""Text as tokens, with its offsets kept. Look-alike signs are unified in `words` alone, never in the text."""

import re
from dataclasses import dataclass

from satir.language.lexemes import Span

_SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_LETTER = rf"[^\W\d_{_SUPERSCRIPTS}½¼¾ˆ]"
_TOKEN = re.compile(rf"{_LETTER}+|[0-9]+(?:[.,·][0-9]+)*|[{_SUPERSCRIPTS}]+|[^\s\\\u200b\ufeff\xad]")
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
_UNIFIED = str.maketrans({variant: sign for sign, variants in _SIGNS.items() for variant in variants})


@dataclass(frozen=True, slots=True)
class Token(Span):
    """A run of letters, a number with its separators, or one other character. "HbA1c" is three."""


def split(text: str) -> list[Token]:
    """Cut text into tokens. Backslashes, which in criteria are Markdown escapes, count as white space."""
    tokens = []
    for match in _TOKEN.finditer(text):
        written = match.group()
        word = written.lower() if written.isascii() else written.lower().translate(_UNIFIED)
        tokens.append(Token(match.start(), match.end(), written, (word,)))
    return tokens
