"""Splits a statement over a nested list into one statement for each line, where each line binds by itself.

"History of any of the following:" among the exclusions bars each line under it, so each can pass or fail alone.
Every line keeps what stands around the list: its lead-in, denial or condition.
"""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.trials.grammar.layout.items import Item
from satir.trials.grammar.parse.formality_words import is_any_illness
from satir.trials.grammar.parse.statements import Statement, under_lead_in
from satir.trials.grammar.parse.terms import Cue, Term
from satir.trials.grammar.parse.tree import (
    Attached,
    Directive,
    Join,
    Joined,
    Link,
    Negated,
    Node,
    Phrase,
    Stance,
    relaxes,
    terms_in,
)
from satir.trials.grammar.study import TrialContext
from satir.trials.reading import Side

_INTRODUCING = (Link.COLON, Link.DEFINED, Link.EXAMPLE, Link.WITH)
_LIKE_THESE = Phrase((Term(Cue.UNREAD, -1, -1, "like those listed"),))


def split_nested_lists(statements: Sequence[Statement], _context: TrialContext) -> list[Statement]:
    return [
        replace(statement, text=text, tree=tree)
        for statement in statements
        for text, tree in _split(statement.text, statement.tree, statement.item)
    ]


def _split(text: str, tree: Node, item: Item) -> Iterator[tuple[str, Node]]:
    listed = item.full_text[len(item.text) :]
    whole = item.text and len(item.children) > 1 and text.endswith(listed)
    lines = _lines(tree, item.side is Side.INCLUSION, len(item.children)) if whole else []
    if not lines:
        yield text, tree
        return
    lead = text.removesuffix(listed)
    if len(lines) > len(item.children):
        yield lead, lines.pop(0)
    for position, (child, line) in enumerate(zip(item.children, lines, strict=True)):
        yield from _split(under_lead_in(lead, child.full_text, position), line, child)


def _lines(node: Node, demanded: bool, count: int) -> list[Node]:
    """A tree for each of the `count` lines, after one for a lead-in that binds too. Empty if they bind together."""
    match node:
        case Joined() if node.bulleted and len(node.parts) == count and node.count == 1:
            each = (Join.ALL,) if demanded else (Join.ANY, Join.BULLETS)
            apart = node.join in each and not any(map(relaxes, node.parts))
            return [replace(node, parts=(part,)) for part in node.parts] if apart else []
        case Negated() if demanded:
            return [Negated(line) for line in _lines(node.part, False, count)]
        case Directive() if node.stance in (Stance.DEMANDS, Stance.FORBIDS):
            lines = _lines(node.body, node.stance is Stance.DEMANDS, count)
            return [replace(node, body=line) for line in lines]
        case Attached() if node.link is Link.IF:
            return [replace(node, head=line) for line in _lines(node.head, demanded, count)]
        case Attached() if node.link in _INTRODUCING:
            lines = _lines(node.tail, demanded, count)
            if len(lines) != count:
                return []
            if node.link is Link.EXAMPLE and not demanded:
                if is_any_illness(terms_in(node.head)):
                    return lines
                # The lines show which of the class are meant, so the class alone proves nothing.
                return [Attached(node.head, Link.RELATED, _LIKE_THESE, _LIKE_THESE.terms[0].text), *lines]
            return [replace(node, tail=line) for line in lines]
    return []
