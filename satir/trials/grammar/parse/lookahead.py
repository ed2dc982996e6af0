"""Recognises constructions, such as a washout or a closing condition, from the terms around a position."""

from itertools import takewhile

from msgspec.structs import replace

from satir.language import Quantity, Time, Timing, days
from satir.language.tokens import Tokens
from satir.language.units import read_unit
from satir.logic.atoms import FEMALE, MALE
from satir.logic.intervals import Window
from satir.terminology import Kind
from satir.trials.grammar.parse.coordination import is_fresh, is_substantial, is_treatment, kind_of
from satir.trials.grammar.parse.formality_words import is_clinical
from satir.trials.grammar.parse.sentences import is_indifference
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, having
from satir.trials.grammar.word_classes import WORDS

_DESCRIBING = (Cue.HEAD, Cue.QUALIFIER, Cue.UNREAD, Cue.NON)


def washout(terms: Terms, at: int, own: Terms) -> Term | None:
    """For "at least 4 weeks since" a treatment, the time in which there must have been none."""
    time = terms[at].lexeme
    if type(time) is not Time or time.timing is not Timing.BEYOND or time.link in ("", "of", "before"):
        return None
    following = terms[at + 1 : at + 8]
    dating = takewhile(lambda term: term.text.lower() not in ("to", "until", "before", "prior to"), following)
    started = any(term.text.lower().startswith(tuple(WORDS["starting"])) for term in dating)
    if is_substantial(own) or not is_treatment(following) or started:
        return None
    recent = replace(time, timing=Timing.WITHIN, window=Window(0.0, time.window.near), link="")
    return replace(terms[at], lexeme=recent)


def starts_a_treatment(terms: Terms, at: int, own: Terms) -> bool:
    """Whether a verb begins a second fact about the patient: "HIV-positive patients receiving chemotherapy"."""
    if terms[at].text.lower() not in WORDS["on_treatment"] or having(own, Cue.RELATION):
        return False
    treated = any(kind_of(term) in (Kind.DRUG, Kind.PROCEDURE) for term in terms[at + 1 : at + 5])
    return treated and any(
        kind_of(term) is Kind.CONDITION or term.cue in (Cue.CONCEPT, Cue.NUMBER) for term in own
    )


def for_whom(terms: Terms) -> int | None:
    """Where a closing "for premenopausal patients" starts, which says whom the words before it bind."""
    for at, term in enumerate(terms):
        if term.cue is not Cue.PREPOSITION and term.cue is not Cue.GUARD:
            continue
        if _opens_a_group(terms, at) and is_substantial(terms[:at]) and not having(terms[:at], Cue.GUARD):
            return at
        if term.cue is Cue.PREPOSITION and term.text.lower() == "for":
            after = terms[at + 1 : at + 5]
            described = list(takewhile(lambda each: each.cue in _DESCRIBING, after))
            people = having(after[len(described) :][:1], Cue.PERSON, Cue.CONCEPT)
            if described and people and (people[0].cue is Cue.PERSON or people[0].value in (FEMALE, MALE)):
                return at if is_substantial(terms[:at]) and not having(terms, Cue.NUMBER) else None
    return None


def _opens_a_group(terms: Terms, at: int) -> bool:
    """Whether people and their description start here: "for women of childbearing potential"."""
    if having(terms[max(at - 2, 0) : at], Cue.OR, Cue.AND):
        return False  # They belong to the next item: "A or, in women of ..., B".
    after = [term for term in terms[at + 1 : at + 6] if term.cue is not Cue.FILLER]
    if terms[at].cue is Cue.PREPOSITION and terms[at].text.lower() in ("for", "in"):
        people = list(takewhile(lambda term: term.cue is Cue.PERSON or term.value in (FEMALE, MALE), after))
        after = after[len(people) :] if people else []
    elif terms[at].cue is not Cue.GUARD:
        return False
    return len(after) > 1 and (after[0].cue is Cue.WITH or after[0].text.lower() == "of")


def inlined_terms(aside: Term, phrase: Terms) -> Terms:
    """An aside's terms, if they read as part of the phrase around it: a time, a sex, or its only number."""
    inner = [term for term in aside.inner if term.cue not in SILENT]
    cues = {term.cue for term in inner}
    timed = bool(having(phrase, Cue.TIME))
    if timed and len(inner) == 1 and type(inner[0].lexeme) is Quantity and days(inner[0].lexeme):
        return [replace(inner[0], cue=Cue.FILLER)]
    if cues <= {Cue.TIME, Cue.PAST, Cue.CURRENT, Cue.GUARD, Cue.QUALIFIER}:
        return inner
    numbered = bool(having(phrase, Cue.NUMBER))
    if numbered and _is_a_unit(aside.text[1:-1]):
        return [replace(aside, cue=Cue.FILLER)]
    if len(inner) == 1 and inner[0].value.startswith("SATIR:") and numbered:
        return [replace(inner[0], cue=Cue.GUARD)]
    if cues == {Cue.NUMBER} and len(inner) == 1 and (numbered or not is_fresh(inner)):
        return [replace(inner[0], value="restated")] if numbered else inner
    return ()


def condition_end(terms: Terms) -> int | None:
    """Where a leading condition ends: at a colon or a comma, but not at one inside a list such as "if A, B or C,"."""
    for at, term in enumerate(terms):
        after = [other.cue for other in terms[at + 1 : at + 3]]
        listing = after[:1] == [Cue.OR] or after in ([Cue.HEAD, Cue.COMMA], [Cue.HEAD, Cue.OR])
        if term.cue in (Cue.COLON, Cue.LIST) or (term.cue is Cue.COMMA and not listing):
            return at
    return None


def _is_a_unit(text: str) -> bool:
    """Whether brackets only abbreviate the unit before them: "(kg/m^2)"."""
    tokens = Tokens(text)
    unit = read_unit(tokens, 0) if tokens.count else None
    return unit is not None and unit[0] == tokens.count


def first_exception_or_condition(terms: Terms) -> int | None:
    """The first exception or condition. "X, but Y is allowed" is an exception too."""
    permits = any(term.cue is Cue.ALLOWED and not is_indifference(term) for term in terms)
    return next(
        (
            at
            for at, term in enumerate(terms)
            if term.cue in (Cue.EXCEPT, Cue.IF) or (permits and term.value == "but")
        ),
        None,
    )


def is_waived(terms: Terms) -> bool:
    """Whether the terms are about consent or willingness. To be unable to swallow is clinical all the same."""
    unable = any(term.text.lower().startswith(("able", "unable", "abil", "inabil")) for term in terms[:1])
    bodily = unable and any(term.cue is Cue.UNREAD and is_clinical(term) for term in terms[:6])
    return bool(having(terms, Cue.INTENT, Cue.WAIVED)) and not bodily
