"""Turns a phrase into a dictionary key, which ignores case, plurals, hyphens and spelling variants.

A key is a run of pieces, each followed by one space, so a key that is a prefix of a text's key ends
between words. An acronym's key keeps its case and starts with `=`.
"""

import re
from collections.abc import Iterator

from satir.caches import kept
from satir.terminology.tokens import fold, words

# Written closed, open or hyphenated: "nonsmall", "pre-eclampsia", "HER 2". Splitting makes them alike.
_JOINT = re.compile(
    r"^(?:non|anti|post|pre|peri|neo|hyper|hypo|intra|extra|auto|multi|micro|chemo|radio|immuno|cardio"
    r"|gastro|cerebro|neuro|broncho|hemo|thrombo)(?=[a-z]{4})|[a-z](?=\d)|\d(?=[a-z])"
)
_DIGIT_JOINT = re.compile(r"[A-Za-z](?=\d)|\d(?=[A-Za-z])")
_SILENT = ("-", "'")
_SAME = {"ii": "2", "iii": "3", "α": "alpha", "β": "beta", "γ": "gamma", "&": "and", "alfa": "alpha"}
# On their own these are a pronoun and a route.
_AFTER_TYPE = {"i ": "1 ", "iv ": "4 ", "one ": "1 ", "two ": "2 "}
_PREPOSITION = re.compile(r" (?:of|in|to) (?:the )?", re.IGNORECASE)
ACRONYM = "="


@kept(1 << 15)
def piece(word: str) -> str:
    """One token's share of a key."""
    norm = fold(word)
    if norm in _SILENT:
        return ""
    norm = _SAME.get(norm, norm)
    return (_JOINT.sub(_spaced, norm) if _JOINT.search(norm) else norm) + " "


@kept(1 << 15)
def cased_piece(word: str) -> str:
    """One token's share of an acronym's key."""
    if fold(word) in _SILENT:
        return ""
    if len(word) > 2 and word[-1] == "s" and word[:-1].isupper():
        word = word[:-1].rstrip("'’")
    return _DIGIT_JOINT.sub(_spaced, word) + " "


def _spaced(found: re.Match[str]) -> str:
    return found[0] + " "


def pieces(texts: list[str]) -> list[str]:
    shares = list(map(piece, texts))
    if "type " in shares:
        for index in range(1, len(shares)):
            if "type " in (shares[index - 1], shares[index - 1] or shares[index - 2]):
                shares[index] = _AFTER_TYPE.get(shares[index], shares[index])
    if "the " in shares:
        for index in range(1, len(shares)):
            if shares[index] == "the " and shares[index - 1] == "of ":
                shares[index] = ""
    return shares


def key(phrase: str) -> str:
    return "".join(pieces(words(phrase)))


def acronym_key(phrase: str) -> str:
    return ACRONYM + "".join(map(cased_piece, words(phrase)))


def is_acronym(term: str) -> bool:
    """Whether a source's term is one short word whose capitals matter: ALL, eGFR, PD-1; not Aspirin."""
    return " " not in term and len(term) <= 10 and term[1:] != term[1:].lower() and not term.istitle()


def term_key(term: str) -> str:
    """The key of a source's term."""
    return acronym_key(term) if is_acronym(term) else key(term)


def reorderings(phrase: str) -> Iterator[str]:
    """Other word orders with the same meaning: "carcinoma, renal cell" and "cancer of the lung"."""
    if "," in phrase:
        parts = [part.strip() for part in phrase.split(",")]
        yield " ".join(reversed(parts))
        yield " ".join(parts)
        if len(parts) > 2:
            yield " ".join([*parts[1:], parts[0]])
    if found := _PREPOSITION.search(phrase):
        head, tail = phrase[: found.start()], phrase[found.end() :]
        yield f"{head} of {tail}"
        yield f"{tail} {head}"
        modifier, _, noun = head.partition(" ")
        if noun:
            yield f"{modifier} {tail} {noun}"
    elif " " in phrase:
        site, _, head = phrase.rpartition(" ")
        yield f"{head} of {site}"
