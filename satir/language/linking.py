"""Links words that the dictionary missed to the nearest concept, as approximate mentions that prove nothing."""

from collections.abc import Iterator, Sequence
from typing import Protocol

from satir.language.lexemes import Lexeme, Mention, Word
from satir.language.senses import PLAIN
from satir.terminology import Kind, Terminology

_LONGEST_RUN = 6
_SHORTEST_TEXT = 5


class Linker(Protocol):
    def link(self, texts: Sequence[str]) -> Sequence[str | None]:
        """The nearest concept to each text, or None where none is near enough."""
        ...


def link_unknown(text: str, lexemes: list[Lexeme], linker: Linker, terminology: Terminology) -> list[Lexeme]:
    """Replace each run of unknown words that the linker knows with a mention. Exact mentions are kept."""
    runs = list(_runs(text, lexemes))
    if not runs:
        return lexemes
    texts = [" ".join(text[lexemes[first].start : lexemes[stop - 1].end].split()) for first, stop in runs]
    linked: list[Lexeme] = []
    done = 0
    for (first, stop), concept in zip(runs, linker.link(texts), strict=True):
        if concept is not None:
            start, end = lexemes[first].start, lexemes[stop - 1].end
            words = tuple(word for lexeme in lexemes[first:stop] for word in lexeme.words)
            linked += lexemes[done:first]
            linked.append(
                Mention(start, end, text[start:end], words, concept, terminology.kind(concept), True)
            )
            done = stop
    return linked + lexemes[done:]


def _runs(text: str, lexemes: list[Lexeme]) -> Iterator[tuple[int, int]]:
    """Stretches of content words and sites on one line, which is as near to noun phrases as a scan gets."""
    first = 0
    for index in range(len(lexemes) + 1):
        inside = index < len(lexemes) and _is_content(lexemes[index])
        if inside and (index == first or "\n" not in text[lexemes[index - 1].end : lexemes[index].start]):
            continue
        run = lexemes[first:index]
        unknown = any(type(lexeme) is Word for lexeme in run)
        if unknown and len(run) <= _LONGEST_RUN and run[-1].end - run[0].start >= _SHORTEST_TEXT:
            yield first, index
        first = index if inside else index + 1


def _is_content(lexeme: Lexeme) -> bool:
    if type(lexeme) is Mention:
        return lexeme.kind is Kind.ANATOMY
    return type(lexeme) is Word and len(lexeme.text) > 2 and lexeme.word not in PLAIN
