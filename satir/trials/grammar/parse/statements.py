"""Turns laid-out items into statements: a tree for each sentence, or each line of a list that all must meet."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import repeat

from msgspec import Struct
from msgspec.structs import replace

from satir.language.lexemes import Form, Quantity
from satir.trials.grammar.diagnosis.marking import mark_diagnoses
from satir.trials.grammar.layout.headings import is_a, names_an_arm
from satir.trials.grammar.layout.items import Item
from satir.trials.grammar.parse.assays import without_assays
from satir.trials.grammar.parse.compounds import mark_compounds
from satir.trials.grammar.parse.idle_phrases import mark_idle_phrases
from satir.trials.grammar.parse.lead_ins import is_heading, lists_what_all_must_hold, without_list_nouns
from satir.trials.grammar.parse.limits.notes import attach_limit_notes
from satir.trials.grammar.parse.parser import Parser
from satir.trials.grammar.parse.screening import mark_screening
from satir.trials.grammar.parse.standard_clauses import mark_standard_clauses
from satir.trials.grammar.parse.terms import Cue, Term, Terms, terms_of
from satir.trials.grammar.parse.tree import Directive, Join, Joined, Node, Stance
from satir.trials.grammar.study import TrialContext
from satir.trials.grammar.word_classes import WORDS
from satir.trials.reading import Side

_LONGEST_LEAD = 120  # A longer lead-in is shown with its first line only.


class Statement(Struct, frozen=True):
    """One sentence of an item, parsed."""

    text: str  # As shown to people, with the headings that it stands under.
    item: Item
    tree: Node


def parse_items(items: Sequence[Item], context: TrialContext) -> list[Statement]:
    """Parse each sentence. A list whose lines all bind by themselves gives a statement for each line."""
    parser = _ItemParser(_terms_by_line(items, context), context)
    return [statement for item in items for statement in parser.parse(item)]


def under_lead_in(lead: str, text: str, position: int) -> str:
    """A line of a list as it is shown to people."""
    return f"{lead} {text}".strip() if not position or len(lead) < _LONGEST_LEAD else text


def _terms_by_line(items: Sequence[Item], context: TrialContext) -> dict[str, list[Term]]:
    """Each step takes every line before the next begins, which keeps its code in the processor's caches."""
    lines = list(dict.fromkeys(_lines(items)))
    scanned = context.scanner.scan_each(lines, context.abbreviations)
    found = list(map(terms_of, lines, scanned))
    for step in (mark_compounds, without_list_nouns, without_assays, mark_screening):
        found = list(map(step, found))
    found = list(map(mark_diagnoses, found, lines, repeat(context.study)))
    found = list(map(mark_idle_phrases, found))
    return dict(zip(lines, map(_mark_labels, found, lines), strict=True))


def _lines(items: Sequence[Item]) -> Iterator[str]:
    for item in items:
        yield item.text
        yield from _lines(item.children)


def _mark_labels(terms: list[Term], text: str) -> list[Term]:
    """An instrument that must give a score is left unread, and a topic before a colon says nothing."""
    if _has_threshold(terms):
        terms = [replace(t, cue=Cue.UNREAD) if t.value == "instrument" else t for t in terms]
    label, colon, _ = text.partition(":")
    if colon and is_a("topic", label):
        terms = [replace(t, cue=Cue.FILLER) if t.start <= len(label) else t for t in terms]
    return terms


@dataclass(frozen=True, slots=True)
class _ItemParser:
    terms: Mapping[str, list[Term]]  # By line.
    context: TrialContext

    def parse(self, item: Item, lead: str = "") -> Iterator[Statement]:
        if item.children and item.text and is_heading(self.terms[item.text], item.side):
            for position, child in enumerate(item.children):
                yield from self.parse(child, under_lead_in(f"{lead} {item.text}", "", position))
            return
        statements, full_text = self._statements(item), item.full_text
        for position, (terms, node) in enumerate(statements):
            start = terms[0].start if position else 0
            end = statements[position + 1][0][0].start if position + 1 < len(statements) else None
            text = f"{lead} {full_text[start:end]}".strip()
            yield Statement(text, item, Directive(Stance.PERMITS, node, text) if item.allowed else node)

    def _parser(self, item: Item) -> tuple[Parser, Terms]:
        terms = self.terms[item.text]
        if item.children:
            terms = [*terms, Term(Cue.LIST, len(item.text), len(item.text), "")]
        cumulative = lists_what_all_must_hold(terms, [self.terms[child.text] for child in item.children])
        terms = mark_standard_clauses(terms, item.side is Side.INCLUSION, self.context.study)
        terms = attach_limit_notes(terms)
        join = Join.ALL if cumulative and item.side is Side.INCLUSION else Join.BULLETS
        if len(item.children) > 1 and all(names_an_arm(child.text) for child in item.children):
            join = Join.ANY
        return Parser([self._tree(child) for child in item.children], join), terms

    def _tree(self, item: Item) -> Node:
        if not item.text:
            return Joined(Join.ANY, tuple(map(self._tree, item.children)), listed=True)
        parser, terms = self._parser(item)
        return parser.whole(terms)

    def _statements(self, item: Item) -> list[tuple[Terms, Node]]:
        if not item.text:
            return [((), self._tree(item))]
        parser, terms = self._parser(item)
        return parser.statements(terms) or [(terms, parser.whole(terms))]


def _has_threshold(terms: Terms) -> bool:
    """Whether a line asks for a score. Filling in a questionnaire is waived, but a result on it is not."""
    return any(
        term.text.lower() in WORDS["score"]
        or (
            type(number := term.lexeme) is Quantity
            and number.form is not Form.VALUE
            and not (number.unit or number.age)
        )
        for term in terms
    )
