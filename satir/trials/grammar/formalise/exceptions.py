"""Applies an exception to a formula: "except", "unless", "other than", or a sentence that allows something.

One that names kinds of what is barred spares those kinds, whatever else it asks of them. Any other is a way out.
"""

from msgspec import structs

from satir.logic.atoms import FEMALE, MALE, Atom, Has, Opaque
from satir.logic.formulas import Formula, all_of, any_of, literals, negate, rewrite
from satir.trials.grammar.formalise.cancer_exceptions import except_cancers
from satir.trials.grammar.formula_queries import has_opaque, is_numeric
from satir.trials.grammar.frames.phrase import read_phrase
from satir.trials.grammar.frames.treatments.permissions import with_permission
from satir.trials.grammar.opaque import is_formal, with_way_out
from satir.trials.grammar.parse.tree import (
    Attached,
    Directive,
    Joined,
    Link,
    Negated,
    Node,
    Read,
    main_phrase,
    terms_in,
)
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS


def formalise_exception(node: Attached, read: Read, study: Study, demanded: bool) -> Formula | None:
    """The head's formula, relaxed for the patients whom the exception covers."""
    head = read(node.head, demanded)
    if head is None:
        return Opaque(node.words)
    permitted = node.tail.body if type(node.tail) is Directive else node.tail
    spared = read(permitted, False)
    names = _spared(permitted, study)
    barred = [atom for atom, helps in literals(head, demanded) if not helps and type(atom) is Has]
    if (revised := except_cancers(node, head, barred, study, demanded)) is not None:
        return revised
    if names and barred:
        related = study.terminology.ancestors
        if not any(name in related(atom.concept) for name in names for atom in barred) and (
            type(node.tail) is Directive or all(_is_a_kind(name, barred, node.words, study) for name in names)
        ):
            return rewrite(head, lambda atom, helps: _sparing(atom, helps, names, study), demanded)
    if demanded and spared and type(node.tail) is not Directive and _are_subtypes(spared, head, study):
        return all_of(head, negate(spared))
    if type(node.tail) is Directive and barred:
        narrowed = with_permission(head, terms_in(node.tail.body), node.words, study, demanded)
        if narrowed is not None:
            return narrowed
    if demanded and not barred and (type(node.tail) is Directive or spared is None or not is_numeric(head)):
        if type(node.tail) is Directive or is_numeric(head):
            return any_of(head, Opaque(node.words))
        return all_of(any_of(head, Opaque(node.words)), Opaque(f"not {node.words}"))
    if (
        spared is None
        or not is_formal(spared)
        or not is_formal(head)
        or type(node.tail) is Directive
        or has_opaque(spared)
    ):
        return with_way_out(head, node.words, demanded)
    way_out = read(permitted, True) or Opaque(node.words)
    return any_of(head, way_out) if demanded else all_of(head, negate(way_out))


def _are_subtypes(spared: Formula, head: Formula, study: Study) -> bool:
    """Whether an exception to a demanded disease names only kinds of it: "melanoma, excluding uveal melanoma"."""
    asked = [atom for atom, _ in literals(head) if type(atom) is Has and study.is_about(atom.concept)]
    return bool(asked) and all(
        helps
        and type(atom) is Has
        and (
            atom.qualifiers or all(atom.concept not in study.terminology.ancestors(a.concept) for a in asked)
        )
        and study.is_about(atom.concept)
        for atom, helps in literals(spared)
    )


def _spared(node: Node, study: Study) -> list[str]:
    """The concept that each item of an exception names, or none if any item names none."""
    if type(node) is Joined:
        each = [_spared(part, study) for part in node.parts]
        return [name for names in each for name in names] if all(each) else []
    if type(node) is Attached and node.link in (Link.EXAMPLE, Link.ASIDE, Link.COLON, Link.DEFINED):
        head = _spared(node.head, study)
        return head and head + _spared(node.tail, study)
    if type(node) in (Negated, Directive) or (type(node) is Attached and type(node.tail) is Joined):
        return []
    formula = read_phrase(main_phrase(node).terms, study, False)
    atoms = [atom for atom, _ in literals(formula)] if formula else []
    return [atom.concept for atom in atoms if type(atom) is Has and atom.concept not in (FEMALE, MALE)]


def _is_a_kind(name: str, barred: list[Has], words: str, study: Study) -> bool:
    """Whether an exception names a kind of what is barred, and not a circumstance, as "unless on insulin" does."""
    terminology = study.terminology
    if any(atom.concept in terminology.ancestors(name) for atom in barred):
        return True
    circumstance = WORDS["circumstance"] & set(words.lower().split()[:4])
    return not circumstance and any(
        terminology.kind(a.concept).family is terminology.kind(name).family for a in barred
    )


def _sparing(atom: Atom, helps: bool, names: list[str], study: Study) -> Formula:
    if helps or type(atom) is not Has:
        return atom
    family = study.terminology.kind(atom.concept).family
    kinds = [name for name in names if study.terminology.kind(name).family is family]
    return structs.replace(atom, besides=tuple(sorted({*atom.besides, *kinds})))
