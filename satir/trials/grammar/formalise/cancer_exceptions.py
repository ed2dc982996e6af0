"""Applies an exception to a bar on cancer ("except skin cancer"), or on its spread to the brain ("unless treated")."""

from collections.abc import Sequence
from functools import cache
from math import inf

from msgspec import structs

from satir.language import Mention, Quantity, Time, days
from satir.language.phrases import spellings
from satir.logic.atoms import Atom, Has, Opaque
from satir.logic.formulas import Formula, all_of, any_of, rewrite
from satir.logic.intervals import DAYS, EVER, NOW, Window
from satir.resources import table
from satir.terminology import Trait
from satir.trials.grammar.frames.topics import words_of
from satir.trials.grammar.parse.terms import Term
from satir.trials.grammar.parse.tree import Attached, terms_in
from satir.trials.grammar.study import Study


def except_cancers(
    node: Attached, head: Formula, barred: Sequence[Has], study: Study, demanded: bool
) -> Formula | None:
    """The head with the exception applied, or None if it bars anything else."""
    terms = terms_in(node.tail)
    said = {*words_of(node.words), *(word for term in terms for word in words_of(term.text))}
    cancer = bool(barred) and all(atom.concept == study.named("cancer") for atom in barred)
    if not cancer and not (any(_is_in_the_brain(atom, study) for atom in barred) and _values("state", said)):
        return None

    def apply(atom: Atom, helps: bool) -> Formula:
        if helps or type(atom) is not Has:
            return atom
        if cancer:
            return _other_cancer(atom, node.words, terms, said, study)
        return _settled_spread(atom, node.words, said, study)

    return rewrite(head, apply, demanded)


def _is_in_the_brain(atom: Has, study: Study) -> bool:
    above = study.terminology.ancestors(atom.concept)
    central = study.named("central nervous system metastasis") in above
    return central and study.named("leptomeningeal metastasis") not in above


def _other_cancer(atom: Has, words: str, terms: Sequence[Term], said: set[str], study: Study) -> Formula:
    terminology = study.terminology
    named = {
        term.lexeme.concept: term.text
        for term in terms
        if type(term.lexeme) is Mention and atom.concept in terminology.ancestors(term.lexeme.concept)
        if not terminology.has_trait(term.lexeme.concept, Trait.GENERIC)
    }
    # The skin and the cervix are named for their slight cancers, and not for melanoma or an invasive one.
    whole = {
        concept: text
        for concept, text in named.items()
        if not _known("idle", "spares").issuperset(words_of(text))
    }
    spared = {*whole, *map(study.named, _values("spares", said))}
    spelt = (word for text in whole.values() for word in words_of(text))
    plain = bool(spared) and _known("idle", "spares").issuperset(said.difference(spelt))
    plain &= "other" not in words_of(words.lower().replace("other than", ""))
    plain &= all(concept in whole or _is_slight(concept, said, study) for concept in named)
    # "Unless free of it for five years" bars only what was there since.
    free = max(filter(None, map(_years, terms)), default=None)
    window = Window(0.0, free) if free and atom.window in (EVER, NOW) else atom.window
    spared = {each for each in spared if terminology.ancestors(each).isdisjoint(spared - {each})}
    narrowed = structs.replace(atom, window=window, besides=tuple(sorted({*atom.besides, *spared})))
    # A cancer that the exception neither names nor leaves to a judgement is presumed to be barred.
    closed = said.isdisjoint(_known("judged")) and bool(free or (spared and said.isdisjoint(_known("open"))))
    return narrowed if plain else all_of(narrowed, Opaque(f"not excepted: {words}", closed or None))


def _is_slight(concept: str, said: set[str], study: Study) -> bool:
    """Whether a cancer that an exception names is one of the skin or in situ, and so not "treated breast cancer"."""
    above = study.terminology.ancestors(concept)
    return not above.isdisjoint(map(study.named, ("skin cancer", "carcinoma in situ"))) or (
        "situ" in said and study.named("cervical cancer") in above
    )


def _years(term: Term) -> float | None:
    """The length in days of a stretch of a year or more."""
    lexeme = term.lexeme
    length = lexeme.length if type(lexeme) is Time else days(lexeme) if type(lexeme) is Quantity else None
    longest = length and (length.high if length.high != inf else length.low)
    return longest if longest and longest >= DAYS["year"] else None


def _settled_spread(atom: Has, words: str, said: set[str], study: Study) -> Formula:
    """It is barred only in a state that the exception does not allow, and a person must confirm that."""
    question = Opaque(f"not excepted: {words}")
    if atom.qualifiers or not _is_in_the_brain(atom, study):
        return all_of(atom, question)
    states: list[Formula] = [
        structs.replace(atom, window=NOW, qualifiers=(state,)) for state in _values("state", said)
    ]
    if not _known("state", "plain").issuperset(said):
        states.append(Opaque(f"short of what else is asked: {words}", False))
    return all_of(atom, any_of(*states), question)


@cache
def _rows() -> list[dict[str, str]]:
    return table("pipelines/cues/criteria-spared.tsv")


def _values(role: str, said: set[str]) -> list[str]:
    rows = (row for row in _rows() if row["role"] == role)
    return [row["value"] for row in rows if not said.isdisjoint(spellings(row["words"]))]


@cache
def _known(*roles: str) -> frozenset[str]:
    return frozenset(word for row in _rows() if row["role"] in roles for word in spellings(row["words"]))
