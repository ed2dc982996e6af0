"""Give each phrase the words that it shares with its neighbours, so that it can be read alone.

In "history of severe asthma or COPD within a year", both diseases get the history, the severity and the year. Where it
is unclear whether a modifier is shared, it is: a narrower atom is harder to prove, and so rules out fewer patients.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from satir.language.lexemes import Grade, Mention, Time, Timing
from satir.logic.intervals import Window
from satir.terminology import Kind
from satir.trials.grammar.coordination import is_substantial, is_treatment, kind_of
from satir.trials.grammar.terms import NAMES, SILENT, Cue, Term, Terms, having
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

# A phrase takes a neighbour's term only if it has none of its own from the same group.
_GROUPS = {
    Cue.TIME: "time",
    Cue.FUTURE: "time",
    Cue.PAST: "tense",
    Cue.CURRENT: "tense",
    Cue.RELATION: "relation",
    Cue.EITHER_SUSPECTED: "relation",
    Cue.QUALIFIER: "degree",
    Cue.JUDGEMENT: "degree",
    Cue.ADEQUACY: "degree",
    Cue.NEGATIVE: "result",
    Cue.POSITIVE: "result",
    Cue.NAIVE: "result",
    Cue.TREATMENT: "treatment",
    Cue.OTHER: "other",
    Cue.DURATION: "duration",
    Cue.WAIVED: "waived",
    Cue.UNREAD: "",
}
_WHEN = (Cue.TIME, Cue.FUTURE, Cue.PAST, Cue.CURRENT)
_RESTRICTIVE = (Link.WITH, Link.REQUIRING, Link.RELATED, Link.METHOD)
_SPELLING_OUT = (Link.EXAMPLE, Link.DEFINED, Link.COLON, Link.ASIDE, Link.ALTERNATIVE)
_NEEDING_A_SITE = frozenset(
    [
        "trauma",
        "injury",
        "injuries",
        "surgery",
        "surgeries",
        "operation",
        "infection",
        "infections",
        "inflammation",
        "bleeding",
        "hemorrhage",
        "haemorrhage",
        "pain",
        "tumor",
        "tumors",
        "tumour",
        "neoplasm",
        "cancer",
        "malignancy",
        "fracture",
        "fractures",
        "obstruction",
        "perforation",
        "ulcer",
        "stenosis",
        "resection",
        "transplant",
        "transplantation",
        "radiation",
        "radiotherapy",
        "irradiation",
        "metastases",
        "abscess",
        "edema",
    ]
)
_MAX_LENT = 8


def expand(node: Node) -> Node:
    match node:
        case Phrase():
            return node
        case Negated():
            return Negated(_each(expand(node.part), _abstained))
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
                and not _is_limit(terms_in(last.head))
            ):
                # An exception in brackets at the end of a list may be to any of it.
                return expand(replace(last, head=replace(node, parts=(*parts[:-1], last.head))))
            if not node.listed:
                parts = _shared_backward(_shared_forward(_completed(parts)), node.join)
            return replace(node, parts=tuple(map(expand, parts)))


def _each(node: Node, change: Callable[[Phrase], Phrase]) -> Node:
    """Change the phrases that name what the node is about."""
    match node:
        case Phrase():
            return change(node)
        case Negated():
            return Negated(_each(node.part, change))
        case Framed():
            return replace(node, body=_each(node.body, change))
        case Attached():
            return replace(node, head=_each(node.head, change))
        case Joined():
            return replace(node, parts=tuple(_each(part, change) for part in node.parts))


def _lend(node: Node, terms: Terms, before: bool = True) -> Node:
    if len(terms) > _MAX_LENT:
        kept = [term for term in terms if term.cue is not Cue.UNREAD][:_MAX_LENT]
        terms = [*kept, replace(terms[0], cue=Cue.UNREAD, lexeme=None)]

    def take(phrase: Phrase) -> Phrase:
        own = {_GROUPS.get(term.cue) for term in phrase.terms} - {"", None}
        if any(isinstance(term.lexeme, Grade) for term in phrase.terms):
            own.add("degree")
        lent = [
            replace(t, lent=True) for t in terms if _GROUPS.get(t.cue) not in own and _fits(t, phrase.terms)
        ]
        return Phrase((*lent, *phrase.terms) if before else (*phrase.terms, *lent))

    return _each(node, take) if terms else node


def _fits(term: Term, terms: Terms) -> bool:
    """Sex, age and pregnancy take no modifier of another item, and a limit takes only its time."""
    if not having(terms, Cue.HEAD) and having(terms, *NAMES):
        return False
    if term.cue is Cue.HEAD and any(kind_of(own) is Kind.MEASURE for own in terms):
        return False
    limited = _is_limit(terms)
    return not (
        limited and term.cue in (Cue.QUALIFIER, Cue.JUDGEMENT, Cue.ADEQUACY, Cue.RELATION, Cue.TREATMENT)
    )


def _measures(terms: Terms) -> list[Term]:
    return [
        t for t in terms if t.cue is Cue.AGE or (isinstance(t.lexeme, Mention) and kind_of(t) is Kind.MEASURE)
    ]


def _is_limit(terms: Terms) -> bool:
    graded = any(isinstance(term.lexeme, Grade) and term.lexeme.concept for term in terms)
    return graded or bool(_measures(terms) and having(terms, Cue.NUMBER))


def _is_bare_number(terms: Terms) -> bool:
    return bool(having(terms, Cue.NUMBER)) and not having(terms, Cue.HEAD, Cue.AGE)


def _with(node: Node, terms: Terms, wanted: Callable[[Terms], bool], before: bool) -> Node:
    """Add names or numbers to the phrases that lack them."""

    def take(phrase: Phrase) -> Phrase:
        if not wanted(phrase.terms):
            return phrase
        return Phrase((*terms, *phrase.terms) if before else (*phrase.terms, *terms))

    return _each(node, take) if terms else node


def _is_modifier(terms: Terms) -> bool:
    return not is_substantial(terms) and any(term.cue not in SILENT for term in terms)


def _completed(parts: list[Node]) -> list[Node]:
    """Supply what an item leaves out: the name after "acute or", the limit after "AST or", the measure before "> 35"."""
    for at in reversed(range(len(parts) - 1)):
        after = main_phrase(parts[at + 1]).terms[: 4 * _MAX_LENT]
        named = next((i for i, term in enumerate(after) if is_substantial([term])), len(after))
        if _is_modifier(main_phrase(parts[at]).terms) and isinstance(parts[at], Phrase):
            parts[at] = _with(parts[at], after[named:], _is_modifier, before=False)
        if _measures(after) and (numbers := having(after, Cue.NUMBER, Cue.GUARD)):
            limited = _with(
                parts[at], numbers, lambda t: bool(_measures(t)) and not _is_limit(t), before=False
            )
            parts[at] = parts[at] if limited == parts[at] else _in_place_of(parts[at + 1], limited)
    for at in range(1, len(parts)):
        earlier = main_phrase(parts[at - 1], last=True).terms
        parts[at] = _with(parts[at], _measures(earlier)[-1:], _is_bare_number, before=True)
        names = having(earlier, *NAMES, Cue.UNREAD)[:_MAX_LENT]
        parts[at] = _with(parts[at], names, _is_modifier, before=True)
    return parts


def _prefix(terms: Terms, receiver: Terms) -> list[Term]:
    """What stands before a phrase's last name, and could stand before the next one as well."""
    heads = [at for at, term in enumerate(terms) if term.cue in NAMES]
    governed = max((at for at, term in enumerate(terms) if term.cue is Cue.PREPOSITION), default=0)
    if not heads:
        return [
            term
            for at, term in enumerate(terms)
            if term.cue in _GROUPS
            and (at < governed or term.cue not in (Cue.UNREAD, Cue.WAIVED, Cue.TREATMENT))
            if term.cue is not Cue.TIME or at == 0 or term.lent
        ]
    own = having(receiver, Cue.HEAD)
    alike = len(own) == 1 and kind_of(own[0]) is kind_of(terms[heads[-1]])
    parallel = alike or (len(own) == 1 and is_treatment(own) and is_treatment([terms[heads[-1]]]))
    return [
        term
        for at, term in enumerate(terms[: heads[-1]])
        if (term.cue in _GROUPS and (term.cue is not Cue.UNREAD or at < governed or parallel or term.lent))
        or (term.cue is Cue.HEAD and parallel)
    ]


def _suffix(terms: Terms, receiver: Terms) -> list[Term]:
    """What stands after a phrase's first name, and could stand after the one before it as well."""
    start = next((at for at, term in enumerate(terms) if term.cue in NAMES), None)
    if is_treatment(receiver) and (purpose := _purpose(terms)):
        return having(terms, Cue.TIME, Cue.FUTURE) if _purpose(receiver) else purpose
    if start is None:
        anchored = bool(having(terms, Cue.UNREAD)) and not having(terms, Cue.NUMBER)
        return having(terms, Cue.TIME, Cue.FUTURE) + (having(terms[-1:], Cue.RELATION) if anchored else [])
    names = having(receiver, Cue.HEAD)
    kind = kind_of(terms[start])
    alike = (
        len(names) == 1 and kind is not None and kind_of(names[0]) is kind and not _has_own_suffix(receiver)
    )
    parallel = (alike or (is_treatment(receiver) and is_treatment(terms))) and not _is_limit(terms)
    return [
        term if term.cue in _GROUPS else replace(term, cue=Cue.UNREAD, lexeme=None)
        for term in terms[start + 1 :]
        if term.cue in _WHEN or (parallel and (term.cue in _GROUPS or term.cue in (Cue.HEAD, Cue.NUMBER)))
    ]


def _starts_anew(terms: Terms) -> bool:
    return next((term.cue for term in terms if not term.lent), None) in (Cue.PERSON, Cue.PAST, Cue.VERB)


def _shared_forward(parts: list[Node]) -> list[Node]:
    for at in range(1, len(parts)):
        receiver = main_phrase(parts[at]).terms
        if not _starts_anew(receiver) and not isinstance(parts[at - 1], Negated):
            donor = main_phrase(parts[at - 1], last=True).terms
            parts[at] = _lend(parts[at], [*_prefix(donor, receiver), *_adjective(donor, receiver)])
    return parts


def _restrictions(node: Node) -> list[Term]:
    """A node's restrictive tail as one unread term, for the items that may share it."""
    if not isinstance(node, Attached):
        return []
    if node.link is Link.ASIDE and having(terms_in(node.tail), Cue.NUMBER, Cue.JUDGEMENT, Cue.UNREAD):
        return [Term(Cue.UNREAD, -1, -1, node.words, "aside")]
    if node.link not in _RESTRICTIVE:
        return _restrictions(node.head)
    terms = main_phrase(node.tail).terms
    if terms and all(term.cue is Cue.FILLER for term in terms):
        return []
    shared = any(term.value == "shared" for phrase in phrases(node.tail) for term in phrase.terms)
    return [Term(Cue.UNREAD, -1, -1, node.words, "shared" if shared else "")]


def _times(node: Node) -> list[Term]:
    """The time that a node ends on."""
    *_, last = (Phrase(()), *phrases(node))
    return having(last.terms, Cue.TIME, Cue.FUTURE)[-1:]


def _shared_backward(parts: list[Node], join: Join) -> list[Node]:
    tail: list[Term] = []
    for at in reversed(range(len(parts) - 1)):
        donor, receiver = main_phrase(parts[at + 1]).terms, main_phrase(parts[at], last=True).terms
        tail = _restrictions(parts[at + 1]) or tail
        if tail and tail[0].value == "aside" and len(parts) > 2:
            tail = []
        everywhere = bool(tail) and tail[0].value == "shared"
        if not everywhere and (_starts_anew(donor) or isinstance(parts[at], Attached)):
            tail = []
        shared = _suffix(donor, receiver)
        if _starts_anew(donor) and _starts_anew(receiver):
            shared = having(shared, Cue.TIME)
        lent = shared or _times(parts[at + 1])
        parts[at] = _lend(
            parts[at],
            [
                *lent,
                *([] if _is_limit(receiver) and (join is not Join.ANY or not _is_limit(donor)) else tail),
            ],
            before=False,
        )
    return parts


def _expand_attached(node: Attached) -> Node:
    head, tail = node.head, node.tail
    terms = main_phrase(expand(head) if isinstance(head, Joined) else head, last=True).terms
    if node.link in _RESTRICTIVE:
        if node.link is not Link.METHOD:
            head = _lend(head, _windows(_times(tail)), before=False)
        tail = _lend(tail, [*_windows(terms), *having(terms, Cue.PAST)] if having(terms, Cue.HEAD) else [])
        if node.link is Link.REQUIRING and not having([*terms, *terms_in(tail)], Cue.TIME, Cue.PAST):
            tail = _lend(tail, [Term(Cue.CURRENT, -1, -1, "now")])
    if node.link in _SPELLING_OUT or node.link is Link.EXCEPT:
        measures = _measures([term for phrase in phrases(head) for term in phrase.terms])
        if len(measures) > 1 and node.link is Link.COLON:
            measures = []
        tail = _with(tail, measures[-1:], _is_bare_number, before=True)
    if node.link in _SPELLING_OUT:
        tail = _each(tail, lambda phrase: _spelled_out(phrase, terms, _restrictions(head)))
        if node.link is Link.EXAMPLE:
            if (
                isinstance(tail, Joined)
                and tail.join in (Join.AND, Join.COMMA)
                and not _is_limit(terms_in(tail))
            ):
                tail = replace(tail, join=Join.ANY)
            head = _lend(head, _times(tail), before=False)
    return replace(node, head=expand(head), tail=expand(tail))


def _spelled_out(example: Phrase, head: Sequence[Term], restrictions: Terms) -> Phrase:
    """An example is no broader than what it exemplifies, unless it has limits of its own."""
    lent = [term for term in head if term.cue in _GROUPS and term.cue not in (Cue.UNREAD, Cue.ADEQUACY)]
    if having(example.terms, Cue.TIME):
        lent = [term for term in lent if _GROUPS[term.cue] != "degree"]
    if not _is_limit(example.terms):
        names, own = having(head, Cue.HEAD), having(example.terms, Cue.HEAD)
        if names and own and kind_of(names[-1]) is kind_of(own[0]):
            lent += [term for term in head if term.cue is Cue.UNREAD] + names[:-1]
        elif is_treatment(example.terms) and is_treatment(head) and (purpose := _purpose(head)):
            return Phrase((*main_phrase(_lend(example, lent + list(restrictions))).terms, *purpose))
        elif having(head, Cue.TREATMENT) and own and kind_of(own[0]) is Kind.CONDITION:
            lent += having(head, Cue.TREATMENT)
        lent += [term for term in restrictions if term.value != "aside"]
    else:
        lent = [term for term in lent if term.cue in _WHEN]
    return main_phrase(_lend(example, lent))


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
        return replace(term, lexeme=replace(time, timing=Timing.WITHIN, window=Window(0.0, time.length.low)))

    return Phrase(tuple(map(windowed, phrase.terms)))


def _in_place_of(node: Node, head: Node) -> Node:
    """Give a head all that is attached to another: a shared limit comes with its exceptions."""
    return replace(node, head=_in_place_of(node.head, head)) if isinstance(node, Attached) else head


def _adjective(donor: Terms, receiver: Terms) -> list[Term]:
    """The first word of a name, if the bare noun after it may share it: "ocular surgery or trauma"."""
    names, own = having(donor, Cue.HEAD), receiver[:1]
    if not names or not own or own[0].text.lower() not in _NEEDING_A_SITE or " " not in names[-1].text:
        return []
    return [replace(names[-1], cue=Cue.UNREAD, text=names[-1].text.rpartition(" ")[0], lexeme=None)]


def _purpose(terms: Terms) -> list[Term]:
    """What a treatment is for or where it was given: "for breast cancer", "to the chest"."""
    at = next(
        (
            at
            for at, term in enumerate(terms)
            if term.text.lower() in ("for", "to") and is_treatment(terms[:at])
        ),
        None,
    )
    return [] if at is None else [replace(term, lent=True) for term in terms[at:]]


def _has_own_suffix(terms: Terms) -> bool:
    """Whether a result or "current" sets the item apart from the next: "HBsAg positive or hepatitis C antibody"."""
    own = [term for term in terms if not term.lent and term.cue not in SILENT]
    return bool(own) and (bool(having(own, Cue.POSITIVE)) or (own[0].cue is Cue.CURRENT and len(own) == 2))


def _windows(terms: Terms) -> list[Term]:
    return [term for term in terms if isinstance(term.lexeme, Time) and term.lexeme.timing is not Timing.FOR]
