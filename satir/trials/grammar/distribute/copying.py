"""Copies terms from one phrase into another, and says which terms may be copied."""

from collections.abc import Callable

from msgspec.structs import replace

from satir.language.lexemes import Grade, Mention
from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import is_treatment, kind_of
from satir.trials.grammar.parse.formality_words import says
from satir.trials.grammar.parse.terms import NAMES, Cue, Term, Terms, having
from satir.trials.grammar.parse.tree import (
    Attached,
    Directive,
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
GROUPS = {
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
WHEN = (Cue.TIME, Cue.FUTURE, Cue.PAST, Cue.CURRENT)
RESTRICTIVE = (Link.WITH, Link.REQUIRING, Link.RELATED, Link.METHOD)
MAX_COPIED = 8
UNSURE = "unsure"  # The value of a copied word that is probably not said of the phrase that it was copied to.


def map_head_phrases(node: Node, change: Callable[[Phrase], Phrase]) -> Node:
    """Change the phrases that name what the node is about."""
    match node:
        case Phrase():
            return change(node)
        case Negated():
            return Negated(map_head_phrases(node.part, change))
        case Directive():
            return replace(node, body=map_head_phrases(node.body, change))
        case Attached():
            return replace(node, head=map_head_phrases(node.head, change))
        case Joined():
            return replace(node, parts=tuple(map_head_phrases(part, change) for part in node.parts))


def copy_modifiers(node: Node, terms: Terms, before: bool = True) -> Node:
    if len(terms) > MAX_COPIED:
        kept = [term for term in terms if term.cue is not Cue.UNREAD][:MAX_COPIED]
        terms = [*kept, replace(terms[0], cue=Cue.UNREAD, lexeme=None)]

    def take(phrase: Phrase) -> Phrase:
        own = {GROUPS.get(term.cue) for term in phrase.terms} - {"", None}
        if any(type(term.lexeme) is Grade for term in phrase.terms):
            own.add("degree")
        present = {(term.start, term.text) for term in phrase.terms}
        copied = [
            replace(t, copied=True)
            for t in terms
            if GROUPS.get(t.cue) not in own and _fits(t, phrase.terms) and (t.start, t.text) not in present
        ]
        return Phrase((*copied, *phrase.terms) if before else (*phrase.terms, *copied))

    return map_head_phrases(node, take) if terms else node


def _fits(term: Term, terms: Terms) -> bool:
    """Whether a phrase can take the term. Sex, age and pregnancy take none, and a limit takes only a time."""
    if not having(terms, Cue.HEAD) and having(terms, *NAMES):
        return False
    if term.cue is Cue.HEAD and any(kind_of(own) is Kind.MEASURE for own in terms):
        return False
    if term.value == "untreated" and having(terms, Cue.RELATION):
        return False  # "Treatment-naive or treated with metformin".
    limited = is_limit(terms)
    return not (
        limited and term.cue in (Cue.QUALIFIER, Cue.JUDGEMENT, Cue.ADEQUACY, Cue.RELATION, Cue.TREATMENT)
    )


def copy_missing(node: Node, terms: Terms, wanted: Callable[[Terms], bool], before: bool) -> Node:
    """Add names or numbers to the phrases that lack them."""

    def take(phrase: Phrase) -> Phrase:
        if not wanted(phrase.terms):
            return phrase
        return Phrase((*terms, *phrase.terms) if before else (*phrase.terms, *terms))

    return map_head_phrases(node, take) if terms else node


def measures_in(terms: Terms) -> list[Term]:
    return [
        t for t in terms if t.cue is Cue.AGE or (type(t.lexeme) is Mention and kind_of(t) is Kind.MEASURE)
    ]


def is_limit(terms: Terms) -> bool:
    graded = any(type(term.lexeme) is Grade and term.lexeme.concept for term in terms)
    return graded or bool(measures_in(terms) and having(terms, Cue.NUMBER))


def is_bare_number(terms: Terms) -> bool:
    return bool(having(terms, Cue.NUMBER)) and not having(terms, Cue.HEAD, Cue.AGE)


def restrictions_of(node: Node) -> list[Term]:
    """A node's restrictive tail as one unread term, for the items that may share it."""
    if type(node) is not Attached:
        return []
    if node.link is Link.ASIDE and having(terms_in(node.tail), Cue.NUMBER, Cue.JUDGEMENT, Cue.UNREAD):
        return [Term(Cue.UNREAD, -1, -1, node.words, "aside")]
    if node.link not in RESTRICTIVE or (node.link is Link.METHOD and is_limit(terms_in(node.head))):
        return restrictions_of(node.head)
    terms = main_phrase(node.tail).terms
    if terms and all(term.cue is Cue.FILLER for term in terms):
        return []
    shared = any(term.value == "shared" for phrase in phrases(node.tail) for term in phrase.terms)
    return [Term(Cue.UNREAD, -1, -1, node.words, "shared" if shared else "")]


def binds_examples(restriction: Term) -> bool:
    """Whether a clause narrows the examples too. "That could affect the result" only gives their reason."""
    return restriction.value != "shared" or says([restriction], "judge")


def last_time(node: Node) -> list[Term]:
    """The time that a node ends on. Phrases after it that name nothing ("or 5 half-lives") are passed over."""
    for phrase in reversed(list(phrases(node))):
        times = having(phrase.terms, Cue.TIME, Cue.FUTURE)
        if times or having(phrase.terms, *NAMES):
            return times[-1:]
    return []


def purpose_of(terms: Terms) -> list[Term]:
    """What a treatment is for or where it was given: "for breast cancer", "to the chest"."""
    at = next(
        (
            at
            for at, term in enumerate(terms)
            if (term.text.lower() in ("for", "to") and is_treatment(terms[:at]))
            or (term.text == "of" and _treats_a_condition(terms[max(at - 1, 0) : at + 2]))
        ),
        None,
    )
    return [] if at is None else [replace(term, copied=True) for term in terms[at:]]


def _treats_a_condition(terms: Terms) -> bool:
    """Whether the terms are like "treatment of gout"."""
    return terms[0].cue is Cue.TREATMENT and kind_of(terms[-1]) is Kind.CONDITION
