"""An item of the outline as requirements: one for each sentence, or for each line of a list that all must meet."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from satir.language import Scanner
from satir.logic.atoms import FEMALE, MALE, Atom, Has, Opaque, Waived
from satir.logic.formulas import TRUE, Formula, literals, waive
from satir.trials.grammar.doubt import is_formal, tidy
from satir.trials.grammar.expansion import expand
from satir.trials.grammar.formalisation import Formaliser
from satir.trials.grammar.headings import is_a
from satir.trials.grammar.lexicon import WORDS
from satir.trials.grammar.outline import Item
from satir.trials.grammar.parser import Parser, relaxes
from satir.trials.grammar.sentences import sentences
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import SILENT, Cue, Term, Terms, first, having, terms_of
from satir.trials.grammar.tree import Attached, Framed, Join, Joined, Negated, Node, Stance, terms_in
from satir.trials.reading import Requirement, Side

_LONGEST_LEAD = 120  # A longer lead-in is shown with its first line only.
_HEADING = SILENT | {Cue.COLON, Cue.COMMA, Cue.AND, Cue.SLASH, Cue.MUST, Cue.DEFINED, Cue.EXAMPLE, Cue.METHOD}


@dataclass(frozen=True)
class Draft:
    """A requirement read by itself, with what the rest of the trial needs to know of it."""

    requirement: Requirement
    item: Item
    terms: Terms = ()
    permitted: tuple[Has, ...] = ()  # What it says bars no one.

    @cached_property
    def atoms(self) -> list[tuple[Atom, bool]]:
        """Each atom, and whether its being true helps the patient."""
        return list(literals(self.requirement.formula))

    @cached_property
    def demanded(self) -> list[Has]:
        """The atoms that an inclusion asks for, sex aside."""
        atoms = (atom for atom, helps in self.atoms if helps and self.requirement.side is Side.INCLUSION)
        return [atom for atom in atoms if isinstance(atom, Has) and atom.concept not in (FEMALE, MALE)]


@dataclass(frozen=True, slots=True)
class Drafter:
    """Reads the items of one trial."""

    scanner: Scanner
    study: Study
    abbreviations: Mapping[str, str]
    _scanned: dict[str, list[Term]] = field(default_factory=dict)

    def drafts(self, item: Item, lead: str = "") -> Iterator[Draft]:
        if item.children and self._is_heading(item):
            for position, child in enumerate(item.children):
                repeated = not position or len(item.text) < _LONGEST_LEAD
                yield from self.drafts(child, f"{lead} {item.text}".strip() if repeated else lead)
            return
        statements, full_text = self._statements(item), item.full_text
        for position, (terms, node) in enumerate(statements):
            start = terms[0].start if position else 0
            end = statements[position + 1][0][0].start if position + 1 < len(statements) else None
            text = f"{lead} {full_text[start:end]}".strip()
            node = Framed(Stance.PERMITS, node, text) if item.allowed else expand(node)
            formula = self._formula(node, item, text)
            yield Draft(
                Requirement(text, item.side, formula), item, terms_in(node), tuple(self._permitted(node))
            )

    def _terms(self, text: str) -> list[Term]:
        if text not in self._scanned:
            terms = terms_of(text, self.scanner.scan(text, self.abbreviations))
            label, colon, _ = text.partition(":")
            if colon and is_a("topic", label):
                terms = [t._replace(cue=Cue.FILLER) if t.start <= len(label) else t for t in terms]
            self._scanned[text] = terms
        return self._scanned[text]

    def _parser(self, item: Item) -> tuple[Parser, Terms]:
        terms = self._terms(item.text)
        if item.children:
            terms = [*terms, Term(Cue.LIST, len(item.text), len(item.text), "")]
        return Parser([self._tree(child) for child in item.children]), terms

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

    def _is_heading(self, item: Item) -> bool:
        """Whether a lead-in adds nothing to its lines, each of which binds by itself."""
        terms = self._terms(item.text)
        counts = {term.value for term in having(terms, Cue.QUANTIFIER)}
        own = [term for term in terms if term.cue not in _HEADING and term.cue is not Cue.QUANTIFIER]
        if not item.text or counts - ({"all"} if item.side is Side.INCLUSION else {"1"}):
            return False
        if item.side is Side.EXCLUSION:
            return not having(terms, Cue.MUST) and all(term.cue is Cue.BARRED for term in own)
        if not own:
            return bool(counts or having(terms, Cue.MUST))
        if len(sentences(terms)) > 1:
            return False
        barred = (
            Cue.NOT,
            Cue.IF,
            Cue.EXCEPT,
            Cue.OR,
            Cue.WITH,
            Cue.GUARD,
            Cue.CONCEPT,
            Cue.ALLOWED,
            Cue.BARRED,
        )
        testing = any(term.text.lower() in WORDS["testing"] for term in own)
        return testing and first(terms, *barred) is None

    def _formula(self, node: Node, item: Item, text: str) -> Formula:
        inclusion = item.side is Side.INCLUSION
        formula = Formaliser(self.study).requirement(node, inclusion)
        if formula is None:
            return Waived(text)
        if not inclusion and self._is_two_faced(node, formula):
            return Opaque(text)
        if is_formal(formula):
            return tidy(formula)
        return Waived(text) if formula != TRUE and waive(formula) == TRUE else Opaque(text)

    def _is_two_faced(self, node: Node, formula: Formula) -> bool:
        """Among exclusions, "No X", "Negative test" and "Cannot have X" are as often demands as bars."""
        if isinstance(node, Framed):
            return node.words.lower().startswith("can")
        atoms = [(atom, helps) for atom, helps in literals(formula) if isinstance(atom, Has)]
        if any(atom.concept in self.study.diseases for atom, _ in atoms):
            return False
        return isinstance(node, Negated) or (bool(atoms) and all(helps for _, helps in atoms))

    def _permitted(self, node: Node) -> Iterator[Has]:
        """What the sentence, or any line under it, says bars no one."""
        if isinstance(node, Attached | Joined):
            for part in node.parts if isinstance(node, Joined) else (node.head, node.tail):
                yield from self._permitted(part)
        elif isinstance(node, Negated):
            yield from self._permitted(node.part)
        elif isinstance(node, Framed) and not relaxes(node):
            yield from self._permitted(node.body)
        elif isinstance(node, Framed) and (formula := Formaliser(self.study).read(node.body, False)):
            yield from (atom for atom, holds in literals(formula) if holds and isinstance(atom, Has))


def with_formula(draft: Draft, formula: Formula, remark: str) -> Draft:
    if formula == draft.requirement.formula:
        return draft
    return replace(
        draft,
        requirement=replace(draft.requirement, formula=formula, remark=remark or draft.requirement.remark),
    )
