"""Joins a list of a disease's extents into one term, and reads that term as alternatives.

list   := extent {separator extent}
extent := {qualifier | stage | "not amenable to" cure | "(" list ")"}
"""

from itertools import product

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Grade, Mention, opposed_qualifiers
from satir.language.categories import find_categories
from satir.language.qualifiers import SLOTS, Slot
from satir.trials.grammar.diagnosis.stages import CATEGORIES
from satir.trials.grammar.diagnosis.words import ROLES, is_disease, is_stage, says, words_of
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, having, merged
from satir.trials.grammar.study import Study

_CURING = ROLES["cure"] | ROLES["surgery"] | ROLES["curing"]
_UNFIT = frozenset(
    {"amenable", "suitable", "eligible", "candidate", "candidates", "appropriate", "be", "curable"}
)
_DENIALS = frozenset({"not", "cannot", "unsuitable", "ineligible", "unamenable"})
_ADJECTIVES = ("metastatic", "progressive")  # With "disease", each is a name in the dictionary.
_OPENERS = _DENIALS.union(_ADJECTIVES, ROLES["where"], *map(str.split, ROLES["relapse"]))
_SPREAD = ("metastatic",)
_CLOSING = ("incurable", "unresectable")
_MOST_ALTERNATIVES = 12
_REACH = 14


class Extent(Struct, frozen=True):
    """One way for a disease to qualify: it has all the qualifiers and stages."""

    qualifiers: frozenset[str] = frozenset()
    stages: tuple[Grade, ...] = ()
    categories: tuple[frozenset[str], ...] = ()  # Such as T and N. One of each set holds.
    stages_bind: bool = True  # They are surely meant of this disease, as it is today.

    def __and__(self, other: "Extent") -> "Extent":
        return Extent(
            self.qualifiers | other.qualifiers, self.stages + other.stages, self.categories + other.categories
        )


def mark_extents(terms: Terms, study: Study) -> list[Term]:
    """The terms, with each list of extents as one qualifier whose `inner` terms are the list."""
    terms = _spelled_out(terms, study)
    found: list[Term] = []
    at = 0
    while at < len(terms):
        if terms[at].cue is not Cue.QUALIFIER and type(terms[at].lexeme) is not Grade:
            found.append(terms[at])
            at += 1
            continue
        end = _list_end(terms, at)
        members = terms[at:end]
        if members and _follows_its_disease(found, terms[end : end + _REACH]):
            found[-1] = replace(found[-1], cue=Cue.FILLER)
        if sum(map(_is_member, members)) > 1 and _is_of_the_disease(terms, at, end, study):
            joined = merged(members, Cue.QUALIFIER)
            found.append(replace(joined, value=joined.text.lower(), inner=tuple(members)))
        else:
            found += members or [terms[at]]
        at = max(end, at + 1)
    return found


def _follows_its_disease(before: Terms, after: Terms) -> bool:
    """Whether a comma or a colon parts extents from their name, as in "lung cancer, stage IV"."""
    name = [term for term in before[-4:-1] if term.cue is not Cue.FILLER][-1:]
    if not having(before[-1:], Cue.COMMA, Cue.COLON) or not any(map(is_disease, name)):
        return False
    if words_of(name[0])[:1] == _SPREAD and having(after, Cue.OR):
        return False  # "Metastatic disease, stage IIIB with effusion, or ...".
    following = next((term for term in after if term.cue not in (Cue.FILLER, Cue.DISEASE)), None)
    return following is None or following.cue in (Cue.PERIOD, Cue.STOP, Cue.RELATED, Cue.WITH, Cue.ASIDE)


def is_extent(term: Term) -> bool:
    """Whether the term is a stage, a qualifier of extent or course, or a list of them."""
    if term.cue is Cue.QUALIFIER:
        return (
            bool(term.inner)
            or term.value == CATEGORIES
            or SLOTS.get(term.value) in (Slot.EXTENT, Slot.COURSE)
        )
    return is_stage(term)


def read_extents(terms: Terms, demanded: bool) -> tuple[Extent, ...]:
    """The alternatives that meet all of the terms, for each of which `is_extent` holds."""
    choices = [_alternatives(term.inner or [term], demanded) for term in terms]
    found = [Extent()]
    for choice in choices:
        found = [first & second for first, second in product(found, choice)][: _MOST_ALTERNATIVES**2]
    return tuple(dict.fromkeys(found))


def _alternatives(members: Terms, demanded: bool) -> list[Extent]:
    listed = bool(having(members, Cue.OR, Cue.SLASH))
    found: list[Extent] = []
    current = Extent()
    for term in members:
        if term.cue is Cue.ASIDE:
            # Brackets restate the extent before them, so either wording admits, and only both bar.
            inner = _alternatives(term.inner, demanded)
            found += inner if demanded else [current & each for each in inner]
            current = current if demanded else Extent()
            continue
        own = _extent(term)
        again = own.categories and current.categories and min(own.categories[0])[0] in "TB"
        rival = (
            again
            or (own.stages and current.stages)
            or any(
                opposed_qualifiers(first, second) for first in own.qualifiers for second in current.qualifiers
            )
        )
        if rival or term.cue in (Cue.OR, Cue.SLASH) or (listed and term.cue is Cue.COMMA):
            found.append(current)
            current = Extent()
        current &= own
    found = [extent for extent in (*found, current) if extent != Extent()]
    if members and members[-1].value in _CLOSING and len(current.qualifiers) > 1:
        # "Recurrent or metastatic incurable": the word beside the name is said of every extent. Spread implies it.
        found = [each if _SPREAD[0] in each.qualifiers else each & _extent(members[-1]) for each in found]
    # A record may say "relapsed or refractory" and not which.
    either = all(Extent(frozenset({name})) in found for name in ("recurrent", "refractory"))
    return [*found, Extent(frozenset({"relapsed or refractory"}))] if either else found


def _extent(term: Term) -> Extent:
    if type(term.lexeme) is Grade:
        return Extent(stages=(term.lexeme,))
    if term.value == CATEGORIES:
        return Extent(
            categories=tuple(each for found in find_categories(term.text) for each in found.choices)
        )
    return Extent(frozenset({term.value})) if term.cue is Cue.QUALIFIER else Extent()


def _is_member(term: Term) -> bool:
    if term.cue is Cue.ASIDE:
        inner = [each for each in term.inner if each.cue not in SILENT and each.cue not in SEPARATORS]
        return all(is_extent(each) or each.cue in (Cue.DISEASE, Cue.DEFINED) for each in inner) and any(
            map(is_extent, inner)
        )
    return is_extent(term)


def _list_end(terms: Terms, at: int) -> int:
    """Where the list that starts at `at` ends. It is empty if no extent is there."""
    end = at
    for index in range(at, len(terms) if is_extent(terms[at]) else at):
        term = terms[index]
        if _is_member(term):
            end = index + 1
        elif not (term.cue in SEPARATORS or term.cue in (Cue.FILLER, Cue.VERB)) or index > end + 3:
            break
    return end


def _is_of_the_disease(terms: Terms, at: int, end: int, study: Study) -> bool:
    """Whether the list describes a disease, and not the setting of a treatment."""
    before = [term.text.lower() for term in terms[max(at - 3, 0) : at] if term.cue is not Cue.FILLER][-1:]
    if before in (["for"], ["in"]) or any(term.text.lower() == "setting" for term in terms[end : end + 2]):
        return False
    if any(
        is_stage(term) or term.value == CATEGORIES or SLOTS.get(term.value) is Slot.EXTENT
        for term in terms[at:end]
    ):
        return True
    name = next((term for term in terms[end : end + _REACH] if is_disease(term)), None)
    return name is None or type(name.lexeme) is not Mention or study.is_about(name.lexeme.concept)


def _spelled_out(terms: Terms, study: Study) -> list[Term]:
    """Make qualifiers of the extents that are written otherwise, inside brackets too."""
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, end = terms[at], at + 1
        if term.cue is Cue.ASIDE:
            found.append(replace(term, inner=tuple(_spelled_out(term.inner, study))))
        elif not _may_open_one(term):
            found.append(term)
        elif beyond := _beyond_cure(terms, at):
            end, name = beyond
            found.append(merged(terms[at:end], Cue.QUALIFIER, name))
        elif _may_relapse(found, term) and (relapse := _relapse_end(terms, at)):
            end = relapse
            found.append(merged(terms[at:end], Cue.QUALIFIER, "recurrent"))
        elif study.cancer and term.text.lower() in ROLES["relapse"] and _is_counted(found):
            found.append(merged([term], Cue.QUALIFIER, "recurrent"))
        elif _continues_a_list(found) and len(own := words_of(term)) == 2 and own[0] in _ADJECTIVES:
            found += (
                _parted(term, own[0]) if own[1] in (*ROLES["disease"], "cancer", "malignancy") else [term]
            )
        elif (
            _continues_a_list(found)
            and type(spread := term.lexeme) is Mention
            and spread.qualifiers == _SPREAD
        ):
            found.append(Term(Cue.QUALIFIER, term.start, term.start, "", _SPREAD[0]))  # The "M" of "MBC".
            found.append(replace(term, lexeme=replace(spread, qualifiers=())))
        else:
            found.append(term)
        at = end
    return found


def _may_open_one(term: Term) -> bool:
    spread = type(term.lexeme) is Mention and term.lexeme.qualifiers == _SPREAD
    return spread or not _OPENERS.isdisjoint(words_of(term))


def _continues_a_list(before: Terms) -> bool:
    last = [term for term in before[-4:] if term.cue not in SEPARATORS and term.cue is not Cue.FILLER][-1:]
    return any(map(_is_member, last))


def _may_relapse(before: Terms, term: Term) -> bool:
    """Whether "relapse" would be an extent here: in a list of them, or as in "leukemia in relapse"."""
    return _continues_a_list(before) or (term.text.lower() == "in" and any(map(is_disease, before[-2:])))


def _is_counted(before: Terms) -> bool:
    """Whether a relapse is one such as "leukemia in first relapse". Which one it is stays unread."""
    named = any(map(is_disease, before[-3:]))
    return named and words_of(before[-1]) in (("first",), ("1", "st"))


def _parted(term: Term, adjective: str) -> list[Term]:
    """Split "metastatic disease" into a qualifier and a noun."""
    split = term.start + len(adjective)
    return [
        Term(Cue.QUALIFIER, term.start, split, term.text[: len(adjective)], adjective),
        Term(Cue.DISEASE, split + 1, term.end, "disease"),
    ]


def _relapse_end(terms: Terms, at: int) -> int | None:
    """Where "locoregional recurrence" ends."""
    for index, term in enumerate(terms[at : at + 5], at):
        if term.text.lower() in ROLES["relapse"]:
            return index + 1
        if not (says(term, "where") or (index > at and term.text == "-")):
            break
    return None


def _beyond_cure(terms: Terms, at: int) -> tuple[int, str] | None:
    """Where "not amenable to curative surgery or radiotherapy" ends, and the qualifier that it means."""
    opening = words_of(terms[at])
    if _DENIALS.isdisjoint(opening[:1]) and terms[at].cue is not Cue.QUALIFIER:
        return None
    if terms[at].cue is Cue.QUALIFIER and opening[:2] != ("not", "amenable"):
        return None
    end, said = at, set[str]()
    for index, term in enumerate(terms[at : at + _REACH], at):
        own = set(words_of(term))
        if term.cue in (Cue.PERIOD, Cue.STOP, Cue.ASIDE) or not own <= _CURING | _UNFIT | _DENIALS:
            break
        if index > at and own & _DENIALS:
            break
        said |= own
        if own - {"or", "and", "with", "to", "for", "of", "by", "a", "an"}:
            end = index + 1
    unfit = said & (_UNFIT | _DENIALS - {"not"})
    if unfit and (said & ROLES["cure"] or ("amenable" in said and said & ROLES["surgery"])):
        surgical = said & ROLES["surgery"] and not any("radi" in word and word != "radical" for word in said)
        return end, "unresectable" if surgical else "incurable"
    return None
