"""Copies to each phrase of a tree the words that it shares with its neighbours, so that it can be read alone.

In "history of severe asthma or COPD within a year", both diseases get the history, the severity and the year. Where it
is unclear whether a modifier is shared, it is: a narrower atom is harder to prove, and so rules out fewer patients.
"""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from satir.language.lexemes import Time, Timing
from satir.logic.intervals import Window
from satir.terminology import Kind, Terminology
from satir.trials.grammar.distribute.copying import (
    GROUPS,
    RESTRICTIVE,
    WHEN,
    binds_examples,
    copy_missing,
    copy_modifiers,
    is_bare_number,
    is_limit,
    last_time,
    map_head_phrases,
    measures_in,
    purpose_of,
    restrictions_of,
)
from satir.trials.grammar.distribute.lists import distribute_over_list
from satir.trials.grammar.parse.coordination import is_treatment, kind_of
from satir.trials.grammar.parse.formality_words import is_any_illness
from satir.trials.grammar.parse.statements import Statement
from satir.trials.grammar.parse.terms import Cue, Term, Terms, having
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
    main_phrase,
    phrases,
    terms_in,
)
from satir.trials.grammar.study import TrialContext

_SPELLING_OUT = (Link.EXAMPLE, Link.DEFINED, Link.COLON, Link.ASIDE, Link.ALTERNATIVE)


def distribute(node: Node, terminology: Terminology) -> Node:
    match node:
        case Phrase():
            return node
        case Negated():
            return Negated(map_head_phrases(distribute(node.part, terminology), _duration_as_window))
        case Directive():
            body = distribute(node.body, terminology)
            return replace(
                node,
                body=map_head_phrases(body, _duration_as_window) if node.stance is Stance.FORBIDS else body,
                subject=node.subject and distribute(node.subject, terminology),
            )
        case Attached():
            return _distribute_attached(node, terminology)
        case Joined():
            parts = list(node.parts)
            last = parts[-1] if parts and not node.listed else None
            if (
                type(last) is Attached
                and last.link in (Link.EXCEPT, Link.IF)
                and not is_limit(terms_in(last.head))
            ):
                # An exception in brackets at the end of a list may be to any of it.
                return distribute(
                    replace(last, head=replace(node, parts=(*parts[:-1], last.head))), terminology
                )
            if not node.listed:
                parts = distribute_over_list(parts, node.join, terminology)
            return replace(node, parts=tuple(distribute(part, terminology) for part in parts))


def _distribute_attached(node: Attached, terminology: Terminology) -> Node:
    head, tail = node.head, node.tail
    terms = main_phrase(distribute(head, terminology) if type(head) is Joined else head, last=True).terms
    if node.link is Link.EXCEPT and is_treatment(terms) and type(tail) is not Directive:
        # "Any insulin other than glargine within 3 months": the window closes the whole sentence.
        head = copy_modifiers(head, list(filter(_is_within, last_time(tail))), before=False)
    if node.link in RESTRICTIVE:
        named = having(terms, Cue.HEAD) or (is_treatment(terms) and _windows(terms))
        if node.link is not Link.METHOD:
            head = copy_modifiers(head, _windows(last_time(tail)), before=False)
        tail = copy_modifiers(tail, [*_windows(terms), *having(terms, Cue.PAST)] if named else [])
        if node.link is Link.REQUIRING and not having([*terms, *terms_in(tail)], Cue.TIME, Cue.PAST):
            tail = copy_modifiers(tail, [Term(Cue.CURRENT, -1, -1, "now")])
    if node.link in _SPELLING_OUT or node.link is Link.EXCEPT:
        measures = measures_in([term for phrase in phrases(head) for term in phrase.terms])
        if len(measures) > 1 and node.link is Link.COLON:
            measures = []
        tail = copy_missing(tail, measures[-1:], is_bare_number, before=True)
    if node.link in _SPELLING_OUT:
        restrictions = restrictions_of(head)
        if node.link is Link.EXAMPLE and is_any_illness(terms):
            restrictions = list(filter(binds_examples, restrictions))
        tail = map_head_phrases(tail, lambda phrase: _spelled_out(phrase, terms, restrictions))
        if node.link is Link.EXAMPLE:
            if type(tail) is Joined and tail.join in (Join.AND, Join.COMMA) and not is_limit(terms_in(tail)):
                tail = replace(tail, join=Join.ANY)
            head = copy_modifiers(head, last_time(tail), before=False)
    return replace(node, head=distribute(head, terminology), tail=distribute(tail, terminology))


def _is_within(term: Term) -> bool:
    return type(term.lexeme) is Time and term.lexeme.timing is Timing.WITHIN


def _windows(terms: Terms) -> list[Term]:
    return [term for term in terms if type(term.lexeme) is Time and term.lexeme.timing is not Timing.FOR]


def _spelled_out(example: Phrase, head: Sequence[Term], restrictions: Terms) -> Phrase:
    """Copy the head's modifiers to an example, so that the example is no broader than the head."""
    copied = [term for term in head if term.cue in GROUPS and term.cue not in (Cue.UNREAD, Cue.ADEQUACY)]
    if having(example.terms, Cue.TIME):
        copied = [term for term in copied if GROUPS[term.cue] != "degree"]
    if not is_limit(example.terms):
        names, own = having(head, Cue.HEAD), having(example.terms, Cue.HEAD)
        if names and own and kind_of(names[-1]) is kind_of(own[0]):
            copied += [term for term in head if term.cue is Cue.UNREAD] + names[:-1]
        elif is_treatment(example.terms) and is_treatment(head) and (purpose := purpose_of(head)):
            return Phrase(
                (*main_phrase(copy_modifiers(example, copied + list(restrictions))).terms, *purpose)
            )
        elif having(head, Cue.TREATMENT) and own and kind_of(own[0]) is Kind.CONDITION:
            copied += having(head, Cue.TREATMENT)
        copied += [term for term in restrictions if term.value != "aside"]
    else:
        copied = [term for term in copied if term.cue in WHEN]
    return main_phrase(copy_modifiers(example, copied))


def _duration_as_window(phrase: Phrase) -> Phrase:
    """Under a denial, turn "for at least 3 months" into the window in which there must have been none."""

    def windowed(term: Term) -> Term:
        time = term.lexeme
        if (
            type(time) is not Time
            or time.timing is not Timing.FOR
            or not time.length
            or not time.length.low > 0
        ):
            return term
        if not re.search(r"(?i)least|minimum|≥|past|last|prior|before|previous", time.text):
            return term
        return replace(term, lexeme=replace(time, timing=Timing.WITHIN, window=Window(0.0, time.length.low)))

    return Phrase(tuple(map(windowed, phrase.terms)))


def distribute_modifiers(statements: Sequence[Statement], context: TrialContext) -> list[Statement]:
    """Copy shared words to each phrase of each statement. Lines under "Allowed:" stay as written."""
    terminology = context.study.terminology
    return [s if s.item.allowed else replace(s, tree=distribute(s.tree, terminology)) for s in statements]
