"""Revises the grammar's formula for a subtree that bars part of a patient's history, so that a chart can settle it."""

from itertools import groupby

from msgspec.structs import replace

from satir.language.qualifiers import SECOND_PRIMARY
from satir.logic.atoms import Atom, Has, Opaque, Relation
from satir.logic.formulas import Formula, all_of, any_of, literals, negate, rewrite
from satir.logic.intervals import EVER, NOW
from satir.terminology import Kind, Trait
from satir.trials.grammar.formula_queries import alternatives, concepts, has_opaque
from satir.trials.grammar.frames.episodes import read_episodes
from satir.trials.grammar.frames.topics import Topic, TopicBar, is_within, read_topic, topics_named
from satir.trials.grammar.opaque import can_settle
from satir.trials.grammar.parse.terms import Cue, having, spell
from satir.trials.grammar.parse.tree import (
    Attached,
    Join,
    Joined,
    Link,
    Negated,
    Node,
    Phrase,
    Read,
    main_phrase,
    terms_in,
)
from satir.trials.grammar.study import Study

_LISTING = (Link.EXAMPLE, Link.COLON, Link.DEFINED, Link.ASIDE)
_BENIGN = frozenset({"asymptomatic", "treated", "stable", "controlled", "inactive"})
_USUAL = frozenset(
    {"active", "chronic", "suspected", "significant", "clinically", "invasive"}
)  # Presumed to hold.
_ABSTAINERS = {"non-smoker": NOW, "never smoker": EVER}


def revise_history(node: Node, formula: Formula, read: Read, study: Study, demanded: bool) -> Formula:
    """`formula` is the grammar's own reading of the node."""
    if type(formula) is Has and not formula.qualifiers:
        for name, window in _ABSTAINERS.items():
            if formula.concept == study.named(name) and formula.window == NOW:
                return negate(Has(Relation.FINDING, study.named("smoking"), window))
    if type(node) is Phrase and "alcohol" in (term.text.lower() for term in node.terms):
        formula = rewrite(formula, lambda atom, _: _drinking(atom, node, study))
    if type(node) is Phrase and (counted := read_episodes(node.terms, formula, study)):
        return counted
    if demanded:
        return _denied_or_benign(node, read) or formula if type(node) is Negated else formula
    if type(node) is Attached and node.link is Link.EXCEPT:
        return formula
    for topic in topics_named(node):
        if topic.first or not can_settle(formula, False) or _is_missed(topic, formula, study):
            revised = _by_topic(node, topic, formula, read, study)
            if revised is not None:
                return revised
    return formula


def misplaced_bar(demand: Formula | None) -> Formula | None:
    """The demand, if it is "no other malignancy". No trial excludes those who have only one cancer."""
    atoms = [(atom, helps) for atom, helps in literals(demand) if type(atom) is Has] if demand else []
    return (
        demand
        if atoms and all(SECOND_PRIMARY in atom.qualifiers and not helps for atom, helps in atoms)
        else None
    )


def _drinking(atom: Atom, node: Phrase, study: Study) -> Formula:
    """The dictionary has "alcohol" as a class of chemicals. How much drinking is meant stays a question."""
    if type(atom) is not Has or atom.concept not in study.terminology.lookup("alcohols"):
        return atom
    if atom.relation is Relation.ALLERGIC:
        return atom
    return all_of(Has(Relation.FINDING, study.named("alcohol use"), atom.window), Opaque(_words(node)))


def _is_missed(topic: Topic, formula: Formula, study: Study) -> bool:
    """Whether the grammar found none of the topic's concepts, as in "CNS involvement by lymphoma"."""
    own = {study.named(name) for names in topic.names.values() for name in names}
    missed = all(own.isdisjoint(study.terminology.ancestors(concept)) for concept in concepts(formula))
    return missed and has_opaque(formula)


def _by_topic(node: Node, topic: Topic, formula: Formula, read: Read, study: Study) -> Formula | None:
    if is_within(node, topic):
        return _barred(read_topic(node, topic), _words(node), study)
    if type(node) is Joined and node.count == 1 and node.join is not Join.ALL and not node.listed:
        return _regrouped(node, topic, read)
    if type(node) is Attached and node.link in _LISTING and is_within(node.head, topic):
        # An example that was not read is still a kind of what it is an example of.
        bar = read_topic(node.head, topic)
        kind = any_of(*(_had(each, bar, study) for each in _concepts(bar, study)))
        return any_of(
            *(way if can_settle(way, False) else all_of(kind, way) for way in alternatives(formula))
        )
    return None


def _words(node: Node) -> str:
    if type(node) is Joined:
        return " or ".join(dict.fromkeys(map(_words, node.parts)))
    if type(node) is Attached:
        return f"{_words(node.head)} {node.words}".strip()
    return spell([term for term in terms_in(node) if not term.copied])


def _regrouped(node: Joined, topic: Topic, read: Read) -> Formula | None:
    """Read as one item the neighbours in a longer list that share a topic: "psychosis, drug or alcohol abuse"."""
    parts: list[Node] = []
    for within, group in groupby(node.parts, lambda part: is_within(part, topic)):
        run = Joined(Join.ANY, tuple(group))
        parts += [run] if within and len(run.parts) > 1 and topic in topics_named(run) else run.parts
    return read(replace(node, parts=tuple(parts)), False) if 1 < len(parts) < len(node.parts) else None


def _concepts(bar: TopicBar, study: Study) -> list[str]:
    return [study.named(name) for name in bar.concepts]


def _had(concept: str, bar: TopicBar, study: Study) -> Has:
    if study.terminology.kind(concept) is Kind.PROCEDURE:
        return Has(Relation.UNDERGONE, concept, bar.window or EVER)
    return Has(Relation.FINDING, concept, bar.window or NOW)


def _barred(bar: TopicBar, words: str, study: Study) -> Formula | None:
    named = _concepts(bar, study)
    if named == [study.named("cancer")]:
        return _cancer(bar, words, study)
    ancestors = study.terminology.ancestors
    spread = any(study.named("metastasis") in ancestors(concept) for concept in named)
    if spread and study.diseases and not _studied_cancers(study):
        return None  # "CNS involvement" in a trial for lupus.
    widest = [each for each in named if ancestors(each).isdisjoint(set(named) - {each})]
    barred = any_of(*(_had(concept, bar, study) for concept in widest))
    if not bar.narrowing and not any(map(study.is_broad, widest)):
        return barred
    return all_of(barred, Opaque(words, True if bar.narrowing <= _USUAL else None))


def _cancer(bar: TopicBar, words: str, study: Study) -> Formula | None:
    """A bar on any cancer. In a trial for one, or where it says "other", it is about a second primary."""
    studied = _studied_cancers(study)
    other = not bar.words.isdisjoint(("other", "another", "second", "additional", "secondary"))
    earlier = bar.window not in (None, NOW)
    if studied and not (other or earlier or "concurrent" in bar.words):
        return None  # "Progressive cancer" is the one under study.
    second = other or (bool(studied) and not study.prevents)
    specific = [each for each in studied if not study.terminology.has_trait(each, Trait.GENERIC)]
    atom = Has(
        Relation.FINDING,
        study.named("cancer"),
        bar.window or NOW,
        (SECOND_PRIMARY,) if second else (),
        tuple(sorted(specific)) if second else (),
    )
    return all_of(atom, Opaque(words, True if bar.narrowing <= _USUAL else None)) if bar.narrowing else atom


def _studied_cancers(study: Study) -> list[str]:
    return [each for each in study.diseases if study.named("neoplasm") in study.terminology.ancestors(each)]


def _denied_or_benign(node: Negated, read: Read) -> Formula | None:
    """In "no brain metastases or stable ones" the denial stops at the "or"."""
    listed = node.part
    if type(listed) is not Joined or listed.join is not Join.ANY:
        return None
    at = next((at for at, part in enumerate(listed.parts) if _is_benign(part)), 0)
    if not at:
        return None
    denied = read(Negated(replace(listed, parts=listed.parts[:at])), True)
    allowed = replace(listed, parts=listed.parts[at:])
    ways = [denied, read(allowed, True), Opaque(_words(allowed))]
    return any_of(*filter(None, ways))


def _is_benign(node: Node) -> bool:
    terms = [term for term in main_phrase(node).terms if not term.copied]
    words = {term.value or term.text.lower() for term in having(terms, Cue.QUALIFIER, Cue.UNREAD)}
    return not words.isdisjoint(_BENIGN)
