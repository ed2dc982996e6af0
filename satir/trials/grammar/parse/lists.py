"""Parses a run of phrases joined by commas, "and" or "or", each with its denials, links and brackets."""

from collections.abc import Callable

from msgspec.structs import replace

from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import (
    coordinate,
    is_pause,
    is_substantial,
    kind_of,
    scope_end,
    with_shared_sexes,
)
from satir.trials.grammar.parse.formalities import is_about_tissue, is_catch_all
from satir.trials.grammar.parse.formality_words import is_any_illness
from satir.trials.grammar.parse.lookahead import (
    inlined_terms,
    is_waived,
    starts_a_treatment,
    washout,
)
from satir.trials.grammar.parse.sentences import (
    is_indifference,
)
from satir.trials.grammar.parse.terms import (
    SEPARATORS,
    SILENT,
    Cue,
    Term,
    Terms,
    first,
    having,
    merged,
    spell,
)
from satir.trials.grammar.parse.tree import (
    Attached,
    Link,
    Negated,
    Node,
    Phrase,
    relaxes,
    unread,
)
from satir.trials.grammar.word_classes import WORDS

MAX_DEPTH = 14
_SHORT = 5  # Terms. After more, "with or without" may have ended and something else begun.
LINKS = {
    Cue.WITH: Link.WITH,
    Cue.REQUIRING: Link.REQUIRING,
    Cue.RELATED: Link.RELATED,
    Cue.METHOD: Link.METHOD,
    Cue.EXAMPLE: Link.EXAMPLE,
    Cue.DEFINED: Link.DEFINED,
}
_ASIDE_LINKS = {
    **LINKS,
    Cue.EXCEPT: Link.EXCEPT,
    Cue.IF: Link.IF,
    Cue.OR: Link.ALTERNATIVE,
    Cue.RELATED: Link.ASIDE,
}
SWALLOWING = (Cue.INTENT, Cue.BLOCK, Cue.SOMEONE_ELSE, Cue.MUST_NOT, Cue.ALLOWED, Cue.BARRED)


class ListParser:
    """`parse_aside` parses what stands in brackets, which may be whole sentences."""

    def __init__(self, parse_aside: Callable[[Terms, int], Node]) -> None:
        self._parse_aside = parse_aside

    def parse(self, terms: Terms, depth: int) -> Node:
        if depth > MAX_DEPTH:
            return unread(terms)
        items: list[Node] = []
        gaps: list[Terms] = []
        at = 0
        while at < len(terms):
            start = at
            while at < len(terms) and terms[at].cue in SEPARATORS:
                at += 1
            if at < len(terms):
                gaps.append(terms[start:at])
                item, at = self._item(terms, at, depth + 1)
                items.append(item)
        return coordinate(with_shared_sexes(items), gaps[1:]) if items else Phrase(())

    def _item(self, terms: Terms, at: int, depth: int) -> tuple[Node, int]:
        """Parse from `at` to the separator that ends the item, and say where that is."""
        own: list[Term] = []
        while at < len(terms):
            term = terms[at]
            if term.cue in SEPARATORS:
                if not is_pause(terms, at, own):
                    break
                term = replace(term, cue=Cue.FILLER)
            elif recent := washout(terms, at, own):
                end = scope_end(terms, at, own, Cue.NOT)
                return Negated(self.parse([*own, recent, *terms[at + 1 : end]], depth)), end
            elif starts_a_treatment(terms, at, own):
                end = scope_end(terms, at, own, Cue.WITH)
                tail = self.parse(terms[at:end], depth)
                return Attached(self._phrase(own, depth), Link.WITH, tail, spell(terms[at:end])), end
            elif term.cue is Cue.NOT or term.cue in SWALLOWING or term.cue in LINKS:
                substantial = is_substantial(own)
                if term.cue is not Cue.WITH or substantial:
                    end = scope_end(terms, at, own, term.cue)
                    return self._linked(own, terms[at:end], substantial, depth), end
                term = replace(term, cue=Cue.PREPOSITION)
            own.append(replace(term, cue=Cue.VERB) if term.cue is Cue.MUST else term)
            at += 1
        return self._phrase(own, depth), at

    def _linked(
        self, own: Terms, rest: Terms, substantial: bool, depth: int, exemplified: bool = False
    ) -> Node:
        cue = rest[0].cue
        if rest[0].value == "shared" and is_any_illness(own) and (split := _before_examples(rest)):
            # "Any condition that could affect the result, such as diabetes": the examples are of the condition.
            clause, examples = split
            head = self._linked(own, clause, substantial, depth, exemplified=True)
            return Attached(head, Link.EXAMPLE, self.parse(examples[1:], depth), spell(examples))
        if (
            cue is Cue.SOMEONE_ELSE
            or cue is Cue.BARRED
            or (cue is Cue.ALLOWED and not is_indifference(rest[0]))
        ):
            whole = [*own, *rest]
            return Phrase((merged(whole, Cue.WAIVED if is_waived(whole) else Cue.UNREAD),))
        if cue in SWALLOWING:
            waived = is_waived(rest) and not rest[0].value
            kind = Cue.FILLER if cue is Cue.ALLOWED else Cue.WAIVED if waived else Cue.UNREAD
            kind = Cue.UNREAD if cue is Cue.ALLOWED and len(rest) > _SHORT else kind
            times = having(rest, Cue.TIME)[-1:] if cue is Cue.BLOCK and not rest[0].value else []
            tail = Phrase((merged(rest, kind, rest[0].value), *(replace(t, copied=True) for t in times)))
            if rest[0].value == "shared" and not exemplified and is_catch_all([*own, *rest]):
                return Attached(Phrase((merged([*own, *rest], Cue.WAIVED),)), Link.WITH, tail, spell(rest))
            if substantial and rest[0].text.lower().startswith("contra") and len(rest) < 3:
                return unread([*own, *rest])
            return Attached(self._phrase(own, depth), Link.WITH, tail, spell(rest)) if substantial else tail
        if cue is Cue.WITH and is_about_tissue(rest[1:]):
            tissue = Phrase((merged(rest[1:], Cue.WAIVED),))
            return Attached(self._phrase(own, depth), Link.WITH, tissue, spell(rest))
        ever = [replace(rest[0], cue=Cue.PAST)] if rest[0].value == "ever" else []
        if cue is Cue.NOT and not substantial:
            return Negated(self.parse([*own, *ever, *rest[1:]], depth))
        if cue is Cue.NOT and _closes_on_the_host(rest):
            own, rest = [*own, rest[-1]], rest[:-1]
        node = self.parse([*ever, *rest[1:]], depth)
        if cue is Cue.NOT:
            return Attached(self._phrase(own, depth), Link.WITH, Negated(node), spell(rest))
        return Attached(self._phrase(own, depth), LINKS[cue], node, spell(rest))

    def _phrase(self, terms: Terms, depth: int) -> Node:
        own: list[Term] = []
        asides: list[Term] = []
        for term in terms:
            if term.cue is not Cue.ASIDE:
                own.append(term)
            elif inlined := inlined_terms(term, terms):
                own.extend(inlined)
            else:
                asides.append(term)
        if len(asides) > MAX_DEPTH:
            return unread(terms)
        node: Node = Phrase(tuple(own))
        for aside in asides:
            opener = next(at for at, term in enumerate(aside.inner) if term.cue not in SILENT)
            link = _ASIDE_LINKS.get(aside.inner[opener].cue, Link.ASIDE)
            if aside.text.lower().strip("()[]- ") in WORDS["widening"]:
                node = Attached(node, Link.ALTERNATIVE, unread(terms), spell(terms))
                continue
            tail = self._parse_aside(
                aside.inner if link is Link.ASIDE else aside.inner[opener + 1 :], depth + 2
            )
            node = Attached(node, Link.EXCEPT if relaxes(tail) else link, tail, spell(aside.inner))
        return node


def _before_examples(terms: Terms) -> tuple[Terms, Terms] | None:
    """A clause, and the examples of conditions that close it, with the word that opens them."""
    last = terms[-1]
    if last.cue is Cue.ASIDE and first(last.inner, Cue.EXAMPLE) == 0:
        clause, examples = terms[:-1], last.inner
    elif at := first(terms, Cue.EXAMPLE):
        clause, examples = terms[:at], tuple(terms[at:])
    else:
        return None
    return (clause, examples) if any(kind_of(term) is Kind.CONDITION for term in examples) else None


def _closes_on_the_host(denial: Terms) -> bool:
    """Whether a limit in brackets is about what stands before a denial: "CKD not on dialysis (eGFR 15-45)"."""
    measured = denial[-1].cue is Cue.ASIDE and Kind.MEASURE in map(kind_of, denial[-1].inner)
    return measured and set(map(kind_of, denial)) == {None, Kind.PROCEDURE}
