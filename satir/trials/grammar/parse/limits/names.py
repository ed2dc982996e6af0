"""Rewrites the terms before a limit's number, so that the measure's name stands plainly before it."""

from msgspec.structs import replace

from satir.language import Quantity, Time, Timing
from satir.language.measures import SCORES
from satir.logic.atoms import AGE
from satir.trials.grammar.measurement_words import (
    fits,
    has_role,
    measure_of,
    mentions_role,
    scale_of,
    words_in,
)
from satir.trials.grammar.parse.limits.brackets import unbracketed
from satir.trials.grammar.parse.limits.labels import drop_unlinked_label, mark_labels, silenced
from satir.trials.grammar.parse.limits.pairs import PERFORMANCE, drop_complement, join_pair, share_rank
from satir.trials.grammar.parse.limits.unnamed import name_numbers
from satir.trials.grammar.parse.terms import (
    NAMES,
    SEPARATORS,
    SILENT,
    Cue,
    Term,
    Terms,
    first,
    having,
    merged,
)

_REACH = 18
_PAIRED = frozenset({"SATIR:ast", "SATIR:alt", "SATIR:inr", "SATIR:prothrombin_time", "SATIR:aptt"})
_SPIROMETRY = ("SATIR:fev1", "SATIR:fvc", "SATIR:fev1_fvc")
_PLAIN = (Cue.UNREAD, Cue.METHOD, Cue.WITH, Cue.MUST, Cue.COLON, Cue.RELATED, Cue.PAST, Cue.DEFINED)


def tidy_names(given: Terms) -> list[Term]:
    terms = name_numbers(unbracketed(given))
    limited: list[str] = []
    for at, term in enumerate(terms):
        if term.cue is Cue.IF or (
            term.text.lower() in ("for", "in") and having(terms[at + 1 : at + 2], Cue.PERSON)
        ):
            drop_complement(terms, at, limited)
        if (concept := measure_of(term) or scale_of(term)) is None:
            continue
        if scale_of(term) or _reach_number(terms, at) or _pass_place(terms, at) or _follows_number(terms, at):
            limited.append(concept)
            _quieten_before(terms, at)
        if having(terms[at + 1 : at + 6], Cue.NUMBER):
            drop_unlinked_label(terms, at)
        if concept in PERFORMANCE and not scale_of(term):
            share_rank(terms, at, concept)
        if concept in _SPIROMETRY:
            _mark_dilation(terms, at)
        if concept in _PAIRED:
            join_pair(terms, at)
    if limited:
        mark_labels(terms)
    return terms


def _reach_number(terms: list[Term], name: int) -> bool:
    """Silence what stands between a name and its number, if it only says how the value is taken."""
    methodical = False
    for at in range(name + 1, min(name + _REACH, len(terms))):
        term = terms[at]
        if term.cue is Cue.NUMBER and not _is_part_of_a_name(terms, at):
            if any(each.cue is Cue.COLON for each in terms[name:at]) and having(
                terms[at + 1 : at + 3], Cue.GUARD
            ):
                return True
            terms[name + 1 : at] = [
                each if each.cue in (Cue.VARIANT, Cue.BOUND, Cue.TIME) else silenced(each)
                for each in terms[name + 1 : at]
            ]
            return True
        methodical = methodical or term.cue is Cue.METHOD or term.text.lower() in ("by", "using", "at")
        paused = term.cue is Cue.COMMA and at == name + 1 and first(terms[at + 1 : at + 2], Cue.NUMBER) == 0
        paused = paused or (term.cue is Cue.OR and words_in(terms[at + 1 : at + 2]) == ["both"])
        if not paused and not _only_describes(term, measure_of(terms[name]), methodical):
            return False
    return False


def _pass_place(terms: list[Term], name: int) -> bool:
    """Make a variant of "at the wrist and fingers" or "by plaque psoriasis", between a score's name and its limit."""
    concept = measure_of(terms[name]) or ""
    after = terms[name + 1 : name + _REACH // 2]
    end = first(after, Cue.NUMBER)
    if (
        not end
        or concept not in SCORES
        or words_in(after[:1]) not in (["at"], ["by"], ["in"], ["for"], ["of"])
    ):
        return False
    place = after[:end]
    plain = all(term.cue in SILENT or term.cue in (Cue.UNREAD, Cue.HEAD, Cue.AND) for term in place)
    if (
        not plain
        or any(map(measure_of, place))
        or mentions_role(place, "shifting")
        or not fits(after[end], concept)
    ):
        return False
    terms[name + 1 : name + 1 + end] = [merged(place, Cue.VARIANT), *(_blank(term) for term in place[1:])]
    return True


def _blank(term: Term) -> Term:
    return Term(Cue.FILLER, term.end, term.end, "")


def _is_part_of_a_name(terms: Terms, at: int) -> bool:
    """Whether a plain number comes before the limit itself: "at Day 1 ≥ 9", "by 12-lead ECG > 470"."""
    number = terms[at].lexeme
    if type(number) is Quantity and number.unit == "item":
        return True
    plain = type(number) is Quantity and number.interval.low == number.interval.high
    return plain and bool(
        {*words_in(terms[at - 1 : at])} & {"day", "visit", "mod", "version"}
        or {*words_in(terms[at + 1 : at + 3])[:1]} & {"lead", "urine", "score", "total"}
    )


def _only_describes(term: Term, concept: str | None, methodical: bool) -> bool:
    if term.cue is Cue.PERIOD:
        return False
    if term.cue in SILENT or term.cue in (Cue.VARIANT, Cue.BOUND, Cue.NUMBER) or measure_of(term) == concept:
        return True
    if term.cue is Cue.ASIDE:
        others = [each for each in term.inner if each.cue in NAMES and measure_of(each) != concept]
        named = not all(has_role(each, "method") for each in others)
        return (
            not named
            and not having(term.inner, Cue.GUARD, Cue.EXCEPT)
            and not (mentions_role(term.inner, "shifting") and not mentions_role(term.inner, "method"))
        )
    if type(term.lexeme) is Time:
        return term.lexeme.timing is Timing.WITHIN
    if term.cue in SEPARATORS:
        return methodical
    plain = term.cue in _PLAIN or (term.cue is Cue.HEAD and methodical and not measure_of(term))
    worded = has_role(term, "method") or term.text.lower() == "within"
    return plain and (worded or (concept == AGE and has_role(term, "method", "consent")))


def _follows_number(terms: list[Term], name: int) -> bool:
    """Put the name of "a score of 2 or more on the mMRC scale" before its number."""
    for at in range(name - 1, max(name - 7, -1), -1):
        term = terms[at]
        if term.cue is Cue.NUMBER and not _is_part_of_a_name(terms, at):
            number = term.lexeme
            earlier = any(map(measure_of, terms[max(at - 4, 0) : at])) or having(terms[at:name], Cue.PERIOD)
            if earlier or terms[name].cue is Cue.AGE or type(number) is not Quantity:
                return False
            if not fits(term, measure_of(terms[name]) or ""):
                return False
            linked = number.unit == "%" or having(terms[at:name], Cue.PREPOSITION, Cue.METHOD)
            if number.unit not in ("", "point", "%", "mm", "cm") or not linked:
                return False
            # The name takes the number's place in the text, so that the terms stay in order.
            moved = replace(terms[name], start=term.start, end=term.start + 1)
            if at and words_in(terms[at - 1 : at]) in (["involving"], ["covering"], ["affecting"]):
                terms[at - 1] = replace(terms[at - 1], cue=Cue.WITH, value="")
            terms[at : name + 1] = [moved, term, *map(silenced, terms[at + 1 : name])]
            return True
        if term.cue in SEPARATORS or not (term.cue in SILENT or has_role(term, "method")):
            return False
    return False


def _quieten_before(terms: list[Term], name: int) -> None:
    """Silence "peripheral blood" and "17-item" before a name."""
    for at in range(name - 1, max(name - 7, -1), -1):
        term = terms[at]
        worded = (
            term.cue is Cue.UNREAD and term.text[0].isalpha() and not term.value and has_role(term, "method")
        )
        explains = term.cue is Cue.ASIDE and having(terms[max(at - 1, 0) : at], Cue.VARIANT)
        specimens = term.cue in (Cue.SLASH, Cue.OR) and words_in(terms[max(at - 1, 0) : at]) in (
            ["serum"],
            ["plasma"],
        )
        if worded or explains or specimens or (term.cue is Cue.NUMBER and _is_part_of_a_name(terms, at)):
            terms[at] = silenced(term)
        elif term.cue not in SILENT and term.cue is not Cue.VARIANT:
            return


def _mark_dilation(terms: list[Term], name: int) -> None:
    """Make one variant of "pre- and post-salbutamol/albuterol" before a test of the lungs."""
    start = name
    while (
        start > max(name - 8, 0)
        and terms[start - 1].cue not in (Cue.NUMBER, Cue.PERIOD, Cue.STOP, Cue.COLON)
        and has_role(terms[start - 1], "dilating")
    ):
        start -= 1
    while start < name and not {"pre", "post"} & set(words_in(terms[start : start + 1])):
        start += 1
    if name - start > 1:
        terms[start:name] = [merged(terms[start:name], Cue.VARIANT), *map(_blank, terms[start + 1 : name])]
