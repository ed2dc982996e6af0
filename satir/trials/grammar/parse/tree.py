"""The node types of a parsed sentence, and ways to walk them. A tree is the same on either side."""

from collections.abc import Callable, Iterator
from enum import auto
from typing import final

from msgspec import Struct

from satir.logic.formulas import Formula
from satir.symbols import Symbol
from satir.trials.grammar.parse.terms import Term, Terms, merged


@final
class Phrase(Struct, frozen=True):
    """Names with their modifiers, and no connective."""

    terms: tuple[Term, ...]


class Join(Symbol):
    ANY = auto()  # "or", "one of"; with a count, "at least two of".
    ALL = auto()  # "all of", or clauses that are plainly cumulative.
    AND = auto()  # The word "and", which writers also use for alternatives.
    COMMA = auto()  # No conjunction at all.
    BULLETS = auto()  # A list under a lead-in that does not say how many must hold.
    SENTENCES = auto()  # Each binds by itself: all of them are demanded, or any of them bars.


@final
class Joined(Struct, frozen=True):
    join: Join
    parts: tuple["Node", ...]
    count: int = 1
    listed: bool = False  # The parts were laid out one by one, so they share no words with each other.
    bulleted: bool = False  # They are the lines that are nested under an item.


@final
class Negated(Struct, frozen=True):
    part: "Node"


class Link(Symbol):
    WITH = auto()
    REQUIRING = auto()
    RELATED = auto()
    METHOD = auto()
    EXCEPT = auto()
    IF = auto()
    EXAMPLE = auto()
    DEFINED = auto()

    COLON = auto()  # The tail spells out the head, or is what the head's patients need.
    ASIDE = auto()  # In brackets, with no word that says why.
    ALTERNATIVE = auto()  # In brackets, after "or".


@final
class Attached(Struct, frozen=True):
    head: "Node"
    link: Link
    tail: "Node"
    words: str  # The link and the tail as written.


class Stance(Symbol):
    DEMANDS = auto()
    FORBIDS = auto()
    PERMITS = auto()
    ADMITS = auto()  # "Are eligible": a permission, or a loose way to name the population.


@final
class Directive(Struct, frozen=True):
    """A sentence that says for itself whether its body is wanted, whatever section it is in."""

    stance: Stance
    body: "Node"
    words: str
    subject: "Node | None" = None  # Whom it binds, or for a permission on what condition.


Node = Phrase | Joined | Negated | Attached | Directive
Read = Callable[[Node, bool], Formula | None]  # Formalises a subtree, given whether it is demanded.


def phrases(node: Node) -> Iterator[Phrase]:
    """Every phrase, in the order written."""
    match node:
        case Phrase():
            yield node
        case Joined():
            for part in node.parts:
                yield from phrases(part)
        case Negated():
            yield from phrases(node.part)
        case Attached():
            yield from phrases(node.head)
            yield from phrases(node.tail)
        case Directive():
            yield from phrases(node.body)


def terms_in(node: Node) -> list[Term]:
    if type(node) is Phrase:
        return list(node.terms)
    return [term for phrase in phrases(node) for term in phrase.terms]


def main_phrase(node: Node, last: bool = False) -> Phrase:
    """The phrase that names what the node is about; of a list, its first or last part's."""
    match node:
        case Phrase():
            return node
        case Joined():
            return main_phrase(node.parts[-1 if last else 0], last)
        case Negated():
            return main_phrase(node.part, last)
        case Attached():
            return main_phrase(node.head, last)
        case Directive():
            return main_phrase(node.body, last)


def unread(terms: Terms) -> Phrase:
    return Phrase((merged(terms),) if terms else ())


def relaxes(node: Node) -> bool:
    return type(node) is Directive and node.stance in (Stance.PERMITS, Stance.ADMITS)
