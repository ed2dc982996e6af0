"""Finding a model's quotes in their source. Case and spacing may differ; nothing else may."""

import re
from collections.abc import Sequence
from typing import NamedTuple


class Extent(NamedTuple):
    start: int
    end: int

    def holds(self, start: int, end: int) -> bool:
        return self.start <= start and end <= self.end

    def touches(self, start: int, end: int) -> bool:
        return self.start < end and start < self.end


def locate(
    quote: str, source: str, within: Extent | None = None, taken: Sequence[Extent] = ()
) -> Extent | None:
    """Where the quote stands as whole words: the first place that is not `taken`, or else the first."""
    words = quote.split()
    if not words or len(words) > len(source):
        return None
    # A letter may follow a digit, as in "67M", but "male" is not in "female" nor "8" in "18".
    before = _edge(words[0][0], "(?<!{})")
    after = _edge(words[-1][-1], "(?!{})")
    pattern = re.compile(before + r"\s+".join(map(re.escape, words)) + after, re.I)
    start, end = within or (0, len(source))
    found = [Extent(*match.span()) for match in pattern.finditer(source, start, end)]
    free = (extent for extent in found if not any(other.touches(*extent) for other in taken))
    return next(free, found[0] if found else None)


def _edge(character: str, guard: str) -> str:
    if character.isdigit():
        return guard.format(r"\d")
    return guard.format(r"[^\W\d_]") if character.isalpha() else ""
