"""A criterion's tree as a formula.

Each function takes `demanded`: whether the truth of what it reads helps the patient in. It is false for an exclusion,
and turns under each denial. Where the words allow two readings, the patient fails only if both say so.
"""

from dataclasses import replace

from satir.logic.atoms import AGE, FEMALE, MALE, Atom, Has, Opaque, Relation, Waived, Within
from satir.logic.formulas import Formula, all_of, any_of, at_least, implies, literals, negate, rewrite
from satir.trials.grammar.atoms import read_phrase
from satir.trials.grammar.coordination import is_population
from satir.trials.grammar.doubt import between, is_formal, softened
from satir.trials.grammar.joins import join
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import NAMES, Cue, having, spell
from satir.trials.grammar.tree import (
    Attached,
    Framed,
    Join,
    Joined,
    Link,
    Negated,
    Node,
    Phrase,
    Stance,
    main_phrase,
    terms_in,
)


def formalise(node: Node, study: Study, demanded: bool) -> Formula | None:
    """What the tree says of the patient, or None if it says nothing."""
    match node:
        case Phrase():
            return read_phrase(node.terms, study, demanded)
        case Negated():
            return _denial(node, study, demanded)
        case Joined():
            read = [(part, formalise(part, study, demanded)) for part in node.parts]
            parts = [(part, formula) for part, formula in read if formula is not None]
            if node.count > 1:
                unread = [Opaque(spell(terms_in(part))) for part, formula in read if formula is None]
                return at_least(node.count, [*(formula for _, formula in parts), *unread])
            return join(node, parts, study, demanded) if parts else None
        case Framed():
            if node.stance in (Stance.PERMITS, Stance.ADMITS) or (
                node.stance is Stance.DEMANDS and not demanded
            ):
                return Opaque(node.words)
            held = requirement(node, study, demanded)
            return held if demanded or held is None else negate(held)
        case Attached():
            return _attached(node, study, demanded)


def requirement(node: Node, study: Study, inclusion: bool) -> Formula | None:
    """What must hold of a patient, given a sentence and the side that it is on."""
    if isinstance(node, Attached) and node.link is Link.EXCEPT:
        core = node
        while isinstance(core.head, Attached) and core.head.link is Link.EXCEPT:
            core = core.head
        if isinstance(core.head, Framed) and core.head.stance in (Stance.PERMITS, Stance.ADMITS):
            return Opaque(f"{core.head.words} {node.words}")
        if isinstance(core.head, Framed) and (core.head.stance is Stance.DEMANDS or inclusion):
            return formalise(node, study, True)
    if not isinstance(node, Framed):
        formula = formalise(node, study, inclusion)
        return formula if inclusion or formula is None else negate(formula)
    if node.stance is Stance.PERMITS and not node.subject:
        return Waived(node.words)
    if node.stance in (Stance.PERMITS, Stance.ADMITS):
        concerned = formalise(node.body, study, False) if node.subject else None
        if concerned is None or (node.stance is Stance.ADMITS and inclusion):
            return Opaque(node.words) if inclusion else Waived(node.words)
        return implies(concerned, Opaque(node.words))
    body = requirement(node.body, study, node.stance is Stance.DEMANDS)
    subject = formalise(node.subject, study, False) if node.subject else None
    return body if subject is None or body is None else implies(subject, body)


def _denial(node: Negated, study: Study, demanded: bool) -> Formula | None:
    part = node.part
    if isinstance(part, Joined) and part.join in (Join.AND, Join.COMMA) and not demanded:
        part = replace(part, join=Join.ANY)
    formula = formalise(part, study, not demanded)
    if formula is None:
        return Opaque(f"no {spell(terms_in(part))}".strip())
    if not demanded and _has_opaque(formula):
        # An absence would prove the denial whatever the unread words mean.
        return all_of(negate(formula), Opaque(f"no {spell(terms_in(part))}"))
    return negate(formula)


def _has_opaque(formula: Formula) -> bool:
    return any(isinstance(atom, Opaque) for atom, _ in literals(formula))


def _attached(node: Attached, study: Study, demanded: bool) -> Formula | None:
    if node.link is Link.EXCEPT:
        return _excepted(node, study, demanded)
    if node.link is Link.IF:
        return _conditional(node, study, demanded)
    head, tail = formalise(node.head, study, demanded), formalise(node.tail, study, demanded)
    if tail is None or head is None:
        return tail if head is None and node.link is not Link.METHOD else head or Opaque(node.words)
    match node.link:
        case Link.WITH:
            judged = not demanded and all(
                term.value == "shared" for term in terms_in(node.tail) if not term.lent
            )
            return all_of(head, Opaque(tail.text, True) if judged and isinstance(tail, Opaque) else tail)
        case Link.REQUIRING:
            return all_of(head, softened(tail, node.words, True) if demanded else tail)
        case Link.RELATED:
            if _is_numeric(head) and demanded and not _is_age(head):
                return between(all_of(head, Opaque(node.words)), any_of(head, Opaque(node.words)), node.words)
            incidental = demanded and not any(map(study.is_about, _concepts(tail)))
            timed = _is_numeric(tail) or not is_formal(head) or incidental
            return all_of(head, Opaque(node.words), *([] if timed else [tail]))
        case Link.METHOD:
            return (
                _spelled_out(node, head, tail, study, demanded)
                if _is_numeric(tail)
                else all_of(head, Opaque(node.words, None if demanded else True))
            )
        case Link.ALTERNATIVE:
            return any_of(head, tail if demanded else all_of(tail, Opaque(node.words)))
        case _:
            return _spelled_out(node, head, tail, study, demanded)


def _conditional(node: Attached, study: Study, demanded: bool) -> Formula | None:
    head = node.head
    if isinstance(head, Joined) and head.join is Join.ANY and demanded and _same_measure(head, study):
        # "Up to 2.5 times normal, or 5 times if the liver is involved": the condition is on the last alternative.
        last = Attached(head.parts[-1], Link.WITH, node.tail, node.words)
        return formalise(replace(head, parts=(*head.parts[:-1], last)), study, demanded)
    body, condition = formalise(head, study, demanded), formalise(node.tail, study, False)
    if condition is None:
        return body
    if body is None:
        return formalise(node.tail, study, demanded)
    return implies(condition, body) if demanded else all_of(condition, body)


def _same_measure(node: Joined, study: Study) -> bool:
    last, before = (formalise(part, study, True) for part in node.parts[-1:-3:-1])
    return isinstance(last, Within) and isinstance(before, Within) and last.measure == before.measure


def _excepted(node: Attached, study: Study, demanded: bool) -> Formula | None:
    """An exception is a way out: of a demand, or of a bar."""
    head = formalise(node.head, study, demanded)
    if head is None:
        return Opaque(node.words)
    permitted = node.tail.body if isinstance(node.tail, Framed) else node.tail
    spared = formalise(permitted, study, False)
    names = _spared(permitted, study)
    barred = [atom for atom, helps in literals(head, demanded) if not helps and isinstance(atom, Has)]
    if names and barred:
        related = study.terminology.ancestors
        if not any(name in related(atom.concept) for name in names for atom in barred) and (
            isinstance(node.tail, Framed)
            or all(_is_a_kind(name, barred, node.words, study) for name in names)
        ):
            return rewrite(head, lambda atom, helps: _sparing(atom, helps, names, study), demanded)
    if demanded and not barred and (isinstance(node.tail, Framed) or spared is None or not _is_numeric(head)):
        if isinstance(node.tail, Framed) or _is_numeric(head):
            return any_of(head, Opaque(node.words))
        return all_of(any_of(head, Opaque(node.words)), Opaque(f"not {node.words}"))
    if (
        spared is None
        or not is_formal(spared)
        or not is_formal(head)
        or isinstance(node.tail, Framed)
        or _has_opaque(spared)
    ):
        return softened(head, node.words, demanded)
    way_out = formalise(permitted, study, True) or Opaque(node.words)
    return any_of(head, way_out) if demanded else all_of(head, negate(way_out))


def _spared(node: Node, study: Study) -> list[str]:
    """The concept that each item of an exception names, or none if any item names none."""
    if isinstance(node, Joined):
        each = [_spared(part, study) for part in node.parts]
        return [name for names in each for name in names] if all(each) else []
    if isinstance(node, Attached) and node.link in (Link.EXAMPLE, Link.ASIDE, Link.COLON, Link.DEFINED):
        head = _spared(node.head, study)
        return head and head + _spared(node.tail, study)
    if isinstance(node, Negated | Framed) or (isinstance(node, Attached) and isinstance(node.tail, Joined)):
        return []
    formula = read_phrase(main_phrase(node).terms, study, False)
    atoms = [atom for atom, _ in literals(formula)] if formula else []
    return [atom.concept for atom in atoms if isinstance(atom, Has) and atom.concept not in (FEMALE, MALE)]


def _sparing(atom: Atom, helps: bool, names: list[str], study: Study) -> Formula:
    if helps or not isinstance(atom, Has):
        return atom
    family = study.terminology.kind(atom.concept).family
    kinds = [name for name in names if study.terminology.kind(name).family is family]
    return replace(atom, besides=tuple(sorted({*atom.besides, *kinds})))


def _is_numeric(formula: Formula) -> bool:
    atoms = [atom for atom, _ in literals(formula)]
    return any(isinstance(atom, Within) for atom in atoms) and not _concepts(formula)


def _is_age(formula: Formula) -> bool:
    return any(isinstance(atom, Within) and atom.measure.concept == AGE for atom, _ in literals(formula))


def _concepts(formula: Formula) -> list[str]:
    atoms = (atom for atom, _ in literals(formula) if isinstance(atom, Has))
    return [
        a.concept for a in atoms if a.concept not in (FEMALE, MALE) and a.relation is not Relation.BIOMARKER
    ]


def _spelled_out(node: Attached, head: Formula, tail: Formula, study: Study, demanded: bool) -> Formula:
    """Examples, definitions, lists after a colon, and whatever else stands in brackets."""
    if not is_formal(head):
        return _defined_by(node, head, tail, demanded)
    if node.link is Link.COLON and is_population(terms_in(node.head)) and not _is_choice(node.tail):
        return implies(formalise(node.head, study, False) or head, tail) if demanded else all_of(head, tail)
    if _is_numeric(head) and not (_is_age(head) and node.link is not Link.ASIDE):
        return _limit_with_note(node, head, tail, demanded)
    if not is_formal(tail):
        return any_of(head, tail) if node.link is Link.EXAMPLE and demanded else _noted(node, head, demanded)
    ancestors = study.terminology.ancestors
    classes = set(_concepts(head))
    if node.link is Link.ASIDE and isinstance(tail, Has) and tail.concept in classes and not tail.qualifiers:
        return head
    if (
        demanded
        and node.link is Link.ASIDE
        and not any(holds for a, holds in literals(head) if isinstance(a, Has))
    ):
        return all_of(head, Opaque(node.words))
    kinds = any(not classes.isdisjoint(ancestors(concept)) for concept in _concepts(tail))
    if demanded:
        if (
            node.link is Link.COLON
            and not kinds
            and not _is_choice(node.tail)
            and not any(map(study.is_about, classes))
        ):
            return implies(formalise(node.head, study, False) or head, tail)
        if node.link is Link.EXAMPLE and not _is_numeric(tail):
            return any_of(head, tail)
        return all_of(
            head, tail if kinds or node.link is not Link.ASIDE or _is_numeric(tail) else Opaque(node.words)
        )
    if node.link is Link.EXAMPLE:
        restricted = having(terms_in(node.tail), Cue.TIME, Cue.NUMBER, Cue.QUALIFIER, Cue.JUDGEMENT)
        return any_of(all_of(head, Opaque(node.words)) if restricted else head, tail)
    defining = _is_numeric(tail) and not _is_age(tail) and classes and isinstance(node.head, Phrase)
    if (defining or kinds) and not _has_unread(node.head):
        if node.link is Link.COLON and not kinds and not isinstance(node.tail, Joined):
            return between(all_of(head, tail), tail, spell(terms_in(node.head)))
        return any_of(tail, all_of(head, Opaque(node.words)))
    return between(all_of(head, tail), any_of(head, tail), node.words)


def _has_unread(node: Node) -> bool:
    return bool(having(terms_in(node), Cue.UNREAD))


def _noted(node: Attached, head: Formula, demanded: bool) -> Formula:
    """A head with words after it that were not read."""
    if node.link is Link.EXAMPLE and not having(terms_in(node.tail), Cue.TIME, Cue.NUMBER, Cue.JUDGEMENT):
        return head
    return all_of(head, Opaque(node.words))


def _defined_by(node: Attached, head: Formula, tail: Formula, demanded: bool) -> Formula:
    """The head names no concept, so the tail is all that can be tested."""
    terms = terms_in(node.head)
    if isinstance(head, Waived) or not is_formal(tail):
        return head if isinstance(head, Waived) else Opaque(f"{spell(terms)} {node.words}".strip())
    plain = not having(terms, Cue.UNREAD, Cue.HEAD, Cue.NUMBER)
    measured = _is_numeric(tail) and bool(having(terms, Cue.ADEQUACY, Cue.DISEASE, Cue.HEAD))
    if node.link is Link.EXAMPLE and not (demanded and measured):
        return any_of(head, tail)
    counted = isinstance(node.tail, Joined) and node.tail.listed and node.tail.join in (Join.ANY, Join.ALL)
    if plain or measured or node.link is Link.DEFINED or (counted and node.link is Link.COLON and demanded):
        return tail
    if not demanded and having(terms, Cue.DISEASE, Cue.TREATMENT) and not _is_numeric(tail):
        return any_of(tail, head)
    return softened(tail, spell(terms), demanded)


def _limit_with_note(node: Attached, head: Formula, tail: Formula, demanded: bool) -> Formula:
    """A limit with words after it, which may relax it: "(5 times in liver disease)"."""
    terms = terms_in(node.tail)
    relaxing = having(terms, Cue.NUMBER, Cue.TIME) or any(term.cue in NAMES for term in terms)
    if not demanded:
        return all_of(head, Opaque(node.words))
    if not relaxing:
        return head if not having(terms, Cue.UNREAD) else all_of(head, Opaque(node.words))
    looser = [atom for atom, _ in literals(tail) if isinstance(atom, Within)]
    return any_of(head, all_of(Opaque(node.words), any_of(*looser)) if looser else Opaque(node.words))


def _is_choice(node: Node) -> bool:
    return isinstance(node, Joined) and node.listed and node.join is Join.ANY


def _is_a_kind(name: str, barred: list[Has], words: str, study: Study) -> bool:
    """Whether an exception names a kind of what is barred, and not a circumstance, as "unless on insulin" does."""
    terminology = study.terminology
    if any(atom.concept in terminology.ancestors(name) for atom in barred):
        return True
    circumstance = {"unless", "if", "when", "in", "with", "who", "on"} & set(words.lower().split()[:4])
    return not circumstance and any(
        terminology.kind(a.concept).family is terminology.kind(name).family for a in barred
    )
