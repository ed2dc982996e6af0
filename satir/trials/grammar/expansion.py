"""Give each phrase the words that it shares with its neighbours, so that it can be read alone.

In "history of severe asthma or COPD within a year", both diseases get the history, the severity and the year. Where it
is unclear whether a modifier is shared, it is: a narrower atom is harder to prove, and so rules out fewer patients.
"""

import re
from collections.abc import Sequence
from dataclasses import replace

from satir.language.lexemes import Time, Timing
from satir.logic.intervals import Window
from satir.terminology import Kind
from satir.trials.grammar.coordination import is_treatment, kind_of
from satir.trials.grammar.lending import (
    GROUPS,
    RESTRICTIVE,
    WHEN,
    each,
    is_bare_number,
    is_limit,
    last_time,
    lend,
    measures_in,
    purpose_of,
    restrictions_of,
    supply,
)
from satir.trials.grammar.sharing import shared
from satir.trials.grammar.terms import Cue, Term, Terms, having
from satir.trials.grammar.tree import (
    Attached,
    Framed,
    Join,
    Joined,
    Link,
    Negated,
    Node,
    Phrase,
    main_phrase,
    phrases,
    terms_in,
)

_SPELLING_OUT = (Link.EXAMPLE, Link.DEFINED, Link.COLON, Link.ASIDE, Link.ALTERNATIVE)


def expand(node: Node) -> Node:
    match node:
        case Phrase():
            return node
        case Negated():
            return Negated(each(expand(node.part), _abstained))
        case Framed():
            return replace(node, body=expand(node.body), subject=node.subject and expand(node.subject))
        case Attached():
            return _expand_attached(node)
        case Joined():
            parts = list(node.parts)
            last = parts[-1] if parts and not node.listed else None
            if (
                isinstance(last, Attached)
                and last.link in (Link.EXCEPT, Link.IF)
                and not is_limit(terms_in(last.head))
            ):
                # An exception in brackets at the end of a list may be to any of it.
                return expand(replace(last, head=replace(node, parts=(*parts[:-1], last.head))))
            if not node.listed:
                parts = shared(parts, node.join)
            return replace(node, parts=tuple(map(expand, parts)))


def _expand_attached(node: Attached) -> Node:
    head, tail = node.head, node.tail
    terms = main_phrase(expand(head) if isinstance(head, Joined) else head, last=True).terms
    if node.link in RESTRICTIVE:
        if node.link is not Link.METHOD:
            head = lend(head, _windows(last_time(tail)), before=False)
        tail = lend(tail, [*_windows(terms), *having(terms, Cue.PAST)] if having(terms, Cue.HEAD) else [])
        if node.link is Link.REQUIRING and not having([*terms, *terms_in(tail)], Cue.TIME, Cue.PAST):
            tail = lend(tail, [Term(Cue.CURRENT, -1, -1, "now")])
    if node.link in _SPELLING_OUT or node.link is Link.EXCEPT:
        measures = measures_in([term for phrase in phrases(head) for term in phrase.terms])
        if len(measures) > 1 and node.link is Link.COLON:
            measures = []
        tail = supply(tail, measures[-1:], is_bare_number, before=True)
    if node.link in _SPELLING_OUT:
        restrictions = restrictions_of(head)
        tail = each(tail, lambda phrase: _spelled_out(phrase, terms, restrictions))
        if node.link is Link.EXAMPLE:
            if (
                isinstance(tail, Joined)
                and tail.join in (Join.AND, Join.COMMA)
                and not is_limit(terms_in(tail))
            ):
                tail = replace(tail, join=Join.ANY)
            head = lend(head, last_time(tail), before=False)
    return replace(node, head=expand(head), tail=expand(tail))


def _windows(terms: Terms) -> list[Term]:
    return [term for term in terms if isinstance(term.lexeme, Time) and term.lexeme.timing is not Timing.FOR]


def _spelled_out(example: Phrase, head: Sequence[Term], restrictions: Terms) -> Phrase:
    """An example is no broader than what it exemplifies, unless it has limits of its own."""
    lent = [term for term in head if term.cue in GROUPS and term.cue not in (Cue.UNREAD, Cue.ADEQUACY)]
    if having(example.terms, Cue.TIME):
        lent = [term for term in lent if GROUPS[term.cue] != "degree"]
    if not is_limit(example.terms):
        names, own = having(head, Cue.HEAD), having(example.terms, Cue.HEAD)
        if names and own and kind_of(names[-1]) is kind_of(own[0]):
            lent += [term for term in head if term.cue is Cue.UNREAD] + names[:-1]
        elif is_treatment(example.terms) and is_treatment(head) and (purpose := purpose_of(head)):
            return Phrase((*main_phrase(lend(example, lent + list(restrictions))).terms, *purpose))
        elif having(head, Cue.TREATMENT) and own and kind_of(own[0]) is Kind.CONDITION:
            lent += having(head, Cue.TREATMENT)
        lent += [term for term in restrictions if term.value != "aside"]
    else:
        lent = [term for term in lent if term.cue in WHEN]
    return main_phrase(lend(example, lent))


def _abstained(phrase: Phrase) -> Phrase:
    """Under a denial, "for at least 3 months" is how long there has been none: a window, not a duration."""

    def windowed(term: Term) -> Term:
        time = term.lexeme
        if (
            not isinstance(time, Time)
            or time.timing is not Timing.FOR
            or not time.length
            or not time.length.low > 0
        ):
            return term
        if not re.search(r"(?i)least|minimum|≥|past|last|prior|before|previous", time.text):
            return term
        return term._replace(lexeme=replace(time, timing=Timing.WITHIN, window=Window(0.0, time.length.low)))

    return Phrase(tuple(map(windowed, phrase.terms)))
