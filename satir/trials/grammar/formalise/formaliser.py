"""Turns a statement's tree into a formula.

Each function takes `demanded`: whether the truth of what it reads helps the patient qualify. It is false for an
exclusion, and flips under each denial. Where the words allow two readings, the patient fails only if both say so.
"""

import re

from msgspec.structs import replace

from satir.logic.atoms import Atom, Has, Opaque, Relation, Waived, Within
from satir.logic.formulas import Formula, all_of, any_of, at_least, implies, negate, rewrite
from satir.logic.intervals import EVER
from satir.terminology import Kind
from satir.trials.grammar.distribute.copying import UNSURE
from satir.trials.grammar.formalise.admissions import formalise_admission
from satir.trials.grammar.formalise.elaborations import formalise_elaboration, only_says_how
from satir.trials.grammar.formalise.exceptions import formalise_exception
from satir.trials.grammar.formalise.history import revise_history
from satir.trials.grammar.formalise.joins import join
from satir.trials.grammar.formula_queries import alternatives, concepts, has_opaque, is_age, is_numeric
from satir.trials.grammar.frames.phrase import read_phrase
from satir.trials.grammar.opaque import either_reading, is_formal, with_way_out
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.formality_words import OPINION, is_a_limit, is_vague, pattern_of
from satir.trials.grammar.parse.terms import SILENT, Cue, Terms, first, having, spell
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
    relaxes,
    terms_in,
)
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS


class Formaliser:
    def __init__(self, study: Study) -> None:
        self._study = study
        # A subtree may be read for both sides at every level. The node is kept so that its id stays its own.
        self._read: dict[tuple[int, bool], tuple[Node, Formula | None]] = {}

    def read(self, node: Node, demanded: bool) -> Formula | None:
        """What the tree says of the patient, or None if it says nothing."""
        key = (id(node), demanded)
        if key not in self._read:
            formula = self._formalise(node, demanded)
            if formula is not None:
                formula = revise_history(node, formula, self.read, self._study, demanded)
            self._read[key] = (node, formula)
        return self._read[key][1]

    def requirement(self, node: Node, inclusion: bool) -> Formula | None:
        """What must hold of a patient, given a sentence and the side that it is on."""
        if type(node) is Attached and node.link is Link.EXCEPT:
            core, permits = node, relaxes(node.tail)
            while type(core.head) is Attached and core.head.link is Link.EXCEPT:
                core = core.head
                permits = permits and relaxes(core.tail)
            if type(core.head) is Directive and core.head.stance in (Stance.PERMITS, Stance.ADMITS):
                # A further permission takes nothing from the first.
                main = self.requirement(core.head, inclusion) if permits else None
                plain = type(main) is Waived and type(node.tail) is Directive and not node.tail.subject
                unread = Opaque(f"{core.head.words} {node.words}")
                return (
                    main
                    if plain
                    else unread
                    if main is None or type(main) is Waived
                    else any_of(main, unread)
                )
            if type(core.head) is Directive and (core.head.stance is Stance.DEMANDS or inclusion):
                return self.read(node, True)
        if type(node) is not Directive:
            formula = self.read(node, inclusion)
            return formula if inclusion or formula is None else negate(formula)
        if node.stance is Stance.PERMITS and not node.subject:
            return Waived(node.words)
        if node.stance in (Stance.PERMITS, Stance.ADMITS):
            return formalise_admission(node, self.read, self._study, inclusion)
        body = self.requirement(node.body, node.stance is Stance.DEMANDS)
        subject = self.read(node.subject, False) if node.subject else None
        return body if subject is None or body is None else implies(subject, body)

    def _formalise(self, node: Node, demanded: bool) -> Formula | None:
        match node:
            case Phrase():
                return read_phrase(_telling(node.terms, demanded), self._study, demanded)
            case Negated():
                return self._denial(node, demanded)
            case Joined():
                read = [(part, self.read(part, demanded)) for part in node.parts]
                parts = [(part, formula) for part, formula in read if formula is not None]
                if node.count > 1:
                    unread = [Opaque(spell(terms_in(part))) for part, formula in read if formula is None]
                    return at_least(node.count, [*(formula for _, formula in parts), *unread])
                return join(node, parts, self._study, demanded) if parts else None
            case Directive():
                if node.stance in (Stance.PERMITS, Stance.ADMITS) or (
                    node.stance is Stance.DEMANDS and not demanded
                ):
                    return Opaque(node.words)
                held = self.requirement(node, demanded)
                return held if demanded or held is None else negate(held)
            case Attached():
                return self._attached(node, demanded)

    def _denial(self, node: Negated, demanded: bool) -> Formula | None:
        part = node.part
        if (
            type(part) is Joined
            and part.join in (Join.AND, Join.COMMA)
            and (not demanded or _are_alike(part))
        ):
            part = replace(part, join=Join.ANY)
        formula = self.read(part, not demanded)
        if formula is None:
            return Opaque(f"no {spell(terms_in(part))}".strip())
        if not demanded and has_opaque(formula):
            # An absence would prove the denial whatever the unread words mean.
            return all_of(negate(formula), Opaque(f"no {spell(terms_in(part))}"))
        return negate(formula)

    def _attached(self, node: Attached, demanded: bool) -> Formula | None:
        if node.link is Link.EXCEPT:
            return formalise_exception(node, self.read, self._study, demanded)
        if node.link is Link.IF:
            return self._conditional(node, demanded)
        head, tail = self.read(node.head, demanded), self.read(node.tail, demanded)
        if type(node.tail) is Negated and (_ends_in_a_place(node.head) or _is_done_to_a_lesion(node)):
            # "Treatment area free of eczema" allows eczema elsewhere.
            unread = Opaque(f"{spell(terms_in(node.head))} {node.words}")
            return all_of(head, unread) if head is not None and is_formal(head) else unread
        if tail is None or head is None:
            return tail if head is None and node.link is not Link.METHOD else head or Opaque(node.words)
        match node.link:
            case Link.WITH:
                return _with_clause(node, head, tail, self._study, demanded)
            case Link.REQUIRING if not demanded and not is_formal(head) and _is_any_condition(node.head):
                return tail
            case Link.REQUIRING:
                return all_of(head, with_way_out(tail, node.words, True) if demanded else _needed(node, tail))
            case Link.RELATED:
                if is_numeric(head) and demanded and not is_age(head):
                    return either_reading(
                        all_of(head, Opaque(node.words)), any_of(head, Opaque(node.words)), node.words
                    )
                incidental = demanded and not any(map(self._study.is_about, concepts(tail)))
                timed = is_numeric(tail) or not is_formal(head) or incidental
                return all_of(head, Opaque(node.words), *([] if timed else [tail]))
            case Link.METHOD if not is_numeric(tail) and not demanded:
                # A number that breaks a limit does so however it was measured.
                ways = alternatives(head)
                others = any_of(*(way for way in ways if not is_numeric(way)))
                return any_of(*filter(is_numeric, ways), all_of(others, Opaque(node.words, True)))
            case Link.METHOD if is_formal(head) and (
                only_says_how(node.tail) or (is_numeric(head) and not is_numeric(tail) and demanded)
            ):
                return head
            case Link.METHOD:
                return (
                    formalise_elaboration(node, head, tail, self.read, self._study, demanded)
                    if is_numeric(tail)
                    else all_of(head, Opaque(node.words))
                )
            case Link.ALTERNATIVE:
                return any_of(head, tail if demanded else all_of(tail, Opaque(node.words)))
            case _:
                return formalise_elaboration(node, head, tail, self.read, self._study, demanded)

    def _conditional(self, node: Attached, demanded: bool) -> Formula | None:
        head = node.head
        if type(head) is Joined and head.join is Join.ANY and demanded and self._same_measure(head):
            # "Up to 2.5 times normal, or 5 times if the liver is involved": the condition is on the last alternative.
            last = Attached(head.parts[-1], Link.WITH, node.tail, node.words)
            return self.read(replace(head, parts=(*head.parts[:-1], last)), demanded)
        body, condition = self.read(head, demanded), self.read(node.tail, False)
        if condition is None:
            return body
        if body is None:
            return self.read(node.tail, demanded)
        return implies(condition, body) if demanded else all_of(condition, body)

    def _same_measure(self, node: Joined) -> bool:
        if len(node.parts) < 2:
            return False
        last, before = (self.read(part, True) for part in node.parts[-1:-3:-1])
        return type(last) is Within and type(before) is Within and last.measure == before.measure


def _needed(node: Attached, tail: Formula) -> Formula:
    """What a barred condition requires. Fluid is drained now and then, so an earlier drainage may show the need."""

    def or_earlier(atom: Atom, _helps: bool) -> Formula:
        if type(atom) is not Has or atom.relation is not Relation.UNDERGOING:
            return atom
        return any_of(atom, all_of(Has(Relation.UNDERGONE, atom.concept, EVER), Opaque(node.words, True)))

    return rewrite(tail, or_earlier) if re.search("(?i)centesis|drain", node.words) else tail


def _is_the_disease(head: Node, tail: Formula, study: Study) -> bool:
    """Whether it is like "disease that has relapsed", where the clause already names the disease under study."""
    spoken = [term.text.lower() for term in terms_in(head) if term.cue not in SILENT]
    return spoken == ["disease"] and any(map(study.is_about, concepts(tail)))


def _with_clause(node: Attached, head: Formula, tail: Formula, study: Study, demanded: bool) -> Formula:
    """Add the clause after "with" or "that". In a bar, one that only leaves it to judgement is presumed to hold."""
    if demanded and is_numeric(head) and not is_formal(tail) and _only_comments(node):
        return head
    if demanded:
        return tail if _is_the_disease(node.head, tail, study) else all_of(head, tail)
    own = [term for term in terms_in(node.tail) if not term.copied]
    if is_formal(head) and having(own, Cue.WAIVED):
        return all_of(head, rewrite(tail, _left_to_judgement))
    judged = all(term.value == "shared" for term in own)
    return all_of(head, Opaque(tail.text, True) if judged and type(tail) is Opaque else tail)


def _only_comments(node: Attached) -> bool:
    """Whether a clause after a limit says what it stands for: "above 60, which is the clinical threshold"."""
    remarks = re.match(r"(?i)which (?:is|indicat|correspond|represent|reflect|mean|suggest)", node.words)
    return bool(remarks) and not having(terms_in(node.tail), Cue.NUMBER, Cue.TIME, Cue.QUALIFIER)


def _left_to_judgement(atom: Atom, _helps: bool) -> Formula:
    """An opinion on any condition at all is waived. One on a named condition is a question for those who have it."""
    return (
        Opaque(atom.text) if type(atom) is Waived and pattern_of("judge").search(atom.text.lower()) else atom
    )


def _ends_in_a_place(node: Node) -> bool:
    return type(node) is Phrase and any(term.text.lower() in WORDS["place"] for term in node.terms[-1:])


def _is_done_to_a_lesion(node: Attached) -> bool:
    """Whether it is like "a lesion that has not been irradiated", which allows radiotherapy elsewhere."""
    lesion = re.search(r"(?i)lesion|measurable|evaluable", spell(terms_in(node.head)))
    return bool(lesion and re.search(r"(?i)radiat|radiother|biops|resect|treated|ablat", node.words))


def _is_any_condition(node: Node) -> bool:
    own = [term for term in terms_in(node) if not term.copied and term.cue is not Cue.TIME]
    return is_vague(own) and not having(own, Cue.QUALIFIER, Cue.JUDGEMENT)


def _telling(terms: Terms, demanded: bool) -> Terms:
    """A phrase's terms, less repeated copies and what adds nothing to a demand. No word waives a condition or limit."""
    terms = list(
        {
            (term.start, term.text, term.cue) if term.copied else at: term for at, term in enumerate(terms)
        }.values()
    )
    if demanded:
        if having(terms[:2], Cue.DENIED):
            terms = terms[: first(terms, Cue.TIME)]  # When the pregnancy test is taken does not matter.
        idle = (OPINION, UNSURE)
        terms = [
            term for at, term in enumerate(terms) if term.value not in idle and not _is_required(terms, at)
        ]
    else:
        terms = [replace(term, value="shared") if term.value == UNSURE else term for term in terms]
    clinical = (term for term in terms if kind_of(term) is Kind.CONDITION or is_a_limit(term))
    if having(terms, Cue.WAIVED) and any(not term.copied for term in clinical):
        return [replace(term, cue=Cue.UNREAD) if term.cue is Cue.WAIVED else term for term in terms]
    return terms


def _is_required(terms: Terms, at: int) -> bool:
    return terms[at].text.lower() in ("required", "mandatory") and bool(
        having(terms[max(at - 1, 0) : at], Cue.VERB)
    )


def _are_alike(node: Joined) -> bool:
    """Whether each part is a bare name of one kind, so that "no A and B" denies each."""
    names = [having(part.terms, Cue.HEAD) if type(part) is Phrase else [] for part in node.parts]
    return all(len(each) == 1 for each in names) and len({kind_of(each[0]) for each in names}) == 1
