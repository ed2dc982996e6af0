"""Finds the names of treatments that an abbreviation in brackets splits: "Janus kinase (JAK) inhibitor"."""

from collections.abc import Iterator, Mapping

from satir.language.tokens import Tokens
from satir.terminology import Kind, Terminology

_LONGEST_BRACKET = 7
_BEFORE, _AFTER = 9, 4  # Tokens of a name on each side of the brackets.
_CLOSERS = {"(": ")", "[": "]"}

Split = tuple[int, int, tuple[str, ...]]
"""A name's first token, its stop, and its concepts."""


def split_names(tokens: Tokens, defined: Mapping[str, str], terminology: Terminology) -> Iterator[Split]:
    words = tokens.words
    for opening in tokens.where(_CLOSERS):
        inside, closer = words[opening + 1 : opening + 1 + _LONGEST_BRACKET], _CLOSERS[words[opening]]
        if not opening or closer not in inside[1:]:
            continue
        closing = opening + 1 + inside.index(closer, 1)
        short, after = tokens.written(opening + 1, closing), tokens.skip(closing + 1, "-")
        if not words[after].isalpha() or sum(map(str.isupper, short)) < 2:
            continue
        tail = range(after, min(after + _AFTER, tokens.count))
        found = _across(tokens, range(max(opening - _BEFORE, 0), opening), tail, terminology)
        if not found and (long := defined.get(short)):
            found = _across(tokens, range(opening + 1, closing), tail, terminology)
            whole = found and found[0] == opening + 1
            found = (opening - Tokens(long).count, *found[1:]) if found and whole else None
        if found and found[0] >= 0:
            yield found


def _across(tokens: Tokens, head: range, tail: range, terminology: Terminology) -> Split | None:
    """The longest name of a treatment that starts in `head` and stops in `tail`, were they written together."""
    left, right = tokens.written(head.start, head.stop), tokens.written(tail.start, tail.stop)
    firsts = {tokens.starts[at] - tokens.starts[head.start]: at for at in head}
    stops = {tokens.ends[at] - tokens.starts[tail.start] + len(left) + 1: at + 1 for at in tail}
    found = [
        (firsts[match.start], stops[match.end], match.concepts)
        for match in terminology.find(f"{left} {right}")
        if match.start in firsts and match.end in stops
        if terminology.kind(match.concepts[0]) in (Kind.DRUG, Kind.PROCEDURE)
    ]
    return max(found, key=lambda each: each[1] - each[0], default=None)
