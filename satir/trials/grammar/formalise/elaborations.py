"""Combines a phrase's formula with that of its examples, definition, list after a colon, or note in brackets."""

import re
from math import inf

from satir.language import Biomarker, Grade, Quantity, Time, days
from satir.language.lexemes import Form
from satir.logic.atoms import Has, Opaque, Waived, Within
from satir.logic.formulas import Formula, all_of, any_of, implies, literals
from satir.terminology import Kind
from satir.trials.grammar.formula_queries import alternatives, concepts, is_age, is_numeric
from satir.trials.grammar.frames.biomarker import names_variants
from satir.trials.grammar.frames.definitions import defines
from satir.trials.grammar.opaque import can_settle, either_reading, is_formal, with_way_out
from satir.trials.grammar.parse.coordination import is_population, is_treatment, kind_of
from satir.trials.grammar.parse.formality_words import is_any_illness
from satir.trials.grammar.parse.terms import NAMES, Cue, Terms, first, having, spell
from satir.trials.grammar.parse.tree import Attached, Join, Joined, Link, Node, Phrase, Read, terms_in
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS


def formalise_elaboration(
    node: Attached, head: Formula, tail: Formula, read: Read, study: Study, demanded: bool
) -> Formula:
    if not demanded and _lists_normal_ranges(node, tail):
        return all_of(head, Opaque(node.words))
    if node.link is not Link.EXAMPLE and defines(terms_in(node.head), head, tail, study, demanded):
        return tail
    if not is_formal(head):
        return _defined_by(node, head, tail, demanded)
    if demanded and node.link is not Link.EXAMPLE and names_variants(head, tail):
        return all_of(head, any_of(tail, Opaque(node.words)))
    if node.link is Link.ASIDE and not demanded and _only_lengthens(node, head):
        return any_of(head, Opaque(node.words))
    if node.link is Link.COLON and is_population(terms_in(node.head)) and not _is_choice(node.tail):
        return implies(read(node.head, False) or head, tail) if demanded else all_of(head, tail)
    if is_numeric(head) and not (is_age(head) and node.link is not Link.ASIDE):
        return _limit_with_note(node, head, tail, demanded)
    if not is_formal(tail):
        return any_of(head, tail) if node.link is Link.EXAMPLE and demanded else _noted(node, head, demanded)
    classes = set(concepts(head))
    if node.link is Link.ASIDE and type(tail) is Has and tail.concept in classes and not tail.qualifiers:
        return head
    if node.link is Link.ASIDE and _names_its_class(head, tail, study):
        return head
    kinds = any(not classes.isdisjoint(study.terminology.ancestors(concept)) for concept in concepts(tail))
    if not demanded:
        return _barred(node, head, tail, kinds)
    if node.link is Link.COLON and not kinds and _is_a_label(node) and not any(map(study.is_about, classes)):
        return implies(read(node.head, False) or head, tail)
    if node.link is Link.DEFINED and is_numeric(tail) and not any(map(study.is_about, classes)):
        return tail
    return _demanded(node, head, tail, kinds)


def _lists_normal_ranges(node: Attached, tail: Formula) -> bool:
    """Whether a bar on abnormal values goes on to give the normal ones, which must not be barred."""
    ranges = [atom.interval for atom, _ in literals(tail) if type(atom) is Within]
    closed = bool(ranges) and all(-inf < each.low < each.high < inf for each in ranges)
    return closed and bool(re.search(r"(?i)normal|reference|outside|out of", spell(terms_in(node.head))))


def _names_its_class(head: Formula, tail: Formula, study: Study) -> bool:
    """Whether brackets only say what kind of thing the head is: "sertraline (an antidepressant)"."""
    named = list(concepts(head))
    return (
        type(tail) is Has
        and not tail.qualifiers
        and bool(named)
        and all(tail.concept in study.terminology.ancestors(concept) for concept in named)
    )


def _demanded(node: Attached, head: Formula, tail: Formula, kinds: bool) -> Formula:
    if node.link is Link.EXAMPLE and not is_numeric(tail):
        return any_of(head, tail)
    affirmed = any(holds for atom, holds in literals(head) if type(atom) is Has)
    telling = node.link is not Link.ASIDE or (affirmed and (kinds or is_numeric(tail)))
    if telling:
        return all_of(head, tail)
    return head if _only_describes(node.tail) else all_of(head, any_of(tail, Opaque(node.words)))


def _barred(node: Attached, head: Formula, tail: Formula, kinds: bool) -> Formula:
    """Combine a bar with its elaboration. `kinds` tells whether the tail names kinds of the head."""
    if node.link is Link.EXAMPLE:
        # Examples with limits of their own show that the class is not meant whole.
        # A time that closes a sentence about treatments is the head's as well.
        limits = (Cue.NUMBER, Cue.QUALIFIER, Cue.JUDGEMENT)
        own = [term for term in terms_in(node.tail) if not term.copied]
        shared = is_treatment(terms_in(node.head)) and len(having(own, Cue.TIME)) == 1
        restricted = having(own, *limits) or (having(own, Cue.TIME) and not shared)
        # An example that no fact could refute is one of the class, and so is refuted with it.
        read = [example for example in alternatives(tail) if can_settle(example, False)]
        return any_of(all_of(head, Opaque(node.words)) if restricted else head, *read)
    defining = is_numeric(tail) and not is_age(tail) and concepts(head) and type(node.head) is Phrase
    unread = having(terms_in(node.head), Cue.UNREAD)
    if defining and node.link in (Link.DEFINED, Link.ASIDE) and not unread:
        return tail
    if node.link in (Link.DEFINED, Link.ASIDE) and not defining and not (kinds and not unread):
        return all_of(head, any_of(tail, Opaque(node.words, True if _only_describes(node.tail) else None)))
    if not (defining or kinds) or unread:
        return either_reading(all_of(head, tail), any_of(head, tail), node.words)
    if node.link is Link.COLON and not kinds and type(node.tail) is not Joined:
        return either_reading(all_of(head, tail), tail, spell(terms_in(node.head)))
    read = [kind for kind in alternatives(tail) if not kinds or can_settle(kind, False)]
    return any_of(*read, all_of(head, Opaque(node.words)))


def _is_a_label(node: Attached) -> bool:
    """Whether the words before a colon may say whom the rest is for, as in "Gilbert syndrome: bilirubin below 3"."""
    words = [term.text.lower() for term in terms_in(node.head)]
    return not _is_choice(node.tail) and not any(
        word.startswith(tuple(WORDS["diagnostic"])) for word in words
    )


def _is_choice(node: Node) -> bool:
    return type(node) is Joined and node.listed and node.join is Join.ANY


def _noted(node: Attached, head: Formula, demanded: bool) -> Formula:
    """Combine a head with an elaboration that was not read. One that only describes is no further demand."""
    if node.link is Link.EXAMPLE and not having(terms_in(node.tail), Cue.TIME, Cue.NUMBER, Cue.JUDGEMENT):
        return head
    if node.link is Link.COLON or not _only_describes(node.tail):
        return all_of(head, Opaque(node.words, True if demanded and node.link is Link.DEFINED else None))
    return head if demanded else all_of(head, Opaque(node.words, True))


def _only_describes(node: Node) -> bool:
    """Whether it sets no limit or time of its own, and neither demands nor denies anything."""
    if type(node) is Joined:
        return not node.bulleted and all(map(_only_describes, node.parts))
    if type(node) is Attached:
        return (
            node.link not in (Link.EXCEPT, Link.IF)
            and _only_describes(node.head)
            and _only_describes(node.tail)
        )
    return type(node) is Phrase and not any(
        type(term.lexeme) in (Time, Grade, Biomarker)
        or (type(term.lexeme) is Quantity and (term.lexeme.form is not Form.VALUE or term.lexeme.unit))
        or term.text.lower() == "only"
        for term in node.terms
        if not term.copied
    )


def only_says_how(node: Node) -> bool:
    """Whether what follows "confirmed by" names only tests and standards, and no result of them."""
    own = [term for term in terms_in(node) if not term.copied]
    found = having(own, Cue.QUALIFIER) or any(kind_of(term) in (Kind.CONDITION, Kind.DRUG) for term in own)
    return not found and _only_describes(node)


def _defined_by(node: Attached, head: Formula, tail: Formula, demanded: bool) -> Formula:
    """Combine a head that names no concept with its elaboration, which is all that can be tested."""
    terms = terms_in(node.head)
    if type(head) is Waived or not is_formal(tail):
        return head if type(head) is Waived else Opaque(f"{spell(terms)} {node.words}".strip())
    plain = not having(terms, Cue.UNREAD, Cue.HEAD, Cue.NUMBER)
    measured = is_numeric(tail) and bool(having(terms, Cue.ADEQUACY, Cue.DISEASE, Cue.HEAD))
    if node.link is Link.EXAMPLE and not demanded and is_any_illness(terms):
        return tail
    if node.link is Link.EXAMPLE and not (demanded and measured):
        return any_of(head, tail)
    counted = type(node.tail) is Joined and node.tail.listed and node.tail.join in (Join.ANY, Join.ALL)
    counted = counted and (
        demanded or (type(node.tail) is Joined and node.tail.bulleted and _is_general(terms))
    )
    if plain or measured or node.link is Link.DEFINED or (counted and node.link is Link.COLON):
        return tail
    if not demanded and having(terms, Cue.DISEASE, Cue.TREATMENT) and not is_numeric(tail):
        return any_of(tail, head)
    return with_way_out(tail, spell(terms), demanded)


def _is_general(terms: Terms) -> bool:
    """Whether a lead-in only names the class of its list, with no more said of it: "cardiac conditions"."""
    named = first(terms, Cue.DISEASE, Cue.TREATMENT, Cue.ADEQUACY)
    return named is not None and not having(terms[named:], Cue.UNREAD, Cue.HEAD, Cue.NUMBER)


def _limit_with_note(node: Attached, head: Formula, tail: Formula, demanded: bool) -> Formula:
    """Combine a limit with a note that may relax it: "(5 times in liver disease)"."""
    terms = terms_in(node.tail)
    relaxing = having(terms, Cue.NUMBER, Cue.TIME) or any(term.cue in NAMES for term in terms)
    if not demanded:
        return all_of(head, Opaque(node.words))
    if not relaxing:
        return head
    looser = [atom for atom, _ in literals(tail) if type(atom) is Within]
    return any_of(head, all_of(Opaque(node.words), any_of(*looser)) if looser else Opaque(node.words))


def _only_lengthens(node: Attached, head: Formula) -> bool:
    """Whether brackets after a window give only longer ones: "4 weeks (6 weeks for nitrosoureas)"."""
    windows = [atom.window.far for atom, _ in literals(head) if type(atom) is Has and atom.window.far]
    terms = [term for term in terms_in(node.tail) if not term.copied]
    lengths = [
        term.lexeme.length if type(term.lexeme) is Time else days(term.lexeme)
        for term in terms
        if isinstance(term.lexeme, Time | Quantity)
    ]
    longer = (length and (length.low if length.low > 0 else length.high) > max(windows) for length in lengths)
    return bool(windows and lengths) and is_treatment(terms) and all(longer)
