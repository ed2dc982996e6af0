"""Splits a bullet's terms into sentences, and finds whether each demands, forbids or permits."""

import re
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from satir.language.lexemes import Biomarker, Mention, Quantity
from satir.terminology import Kind
from satir.trials.grammar.parse.terms import NAMES, SILENT, Cue, Term, Terms, first, having
from satir.trials.grammar.parse.tree import Stance

_REASON = re.compile(
    r"(?i), (?:as(?! well)|since|because|given|owing)\b|(?:as|since) (?:the|this|it|they|these)\b"
)
_OPENS_LIST = frozenset({Cue.COLON, Cue.EXAMPLE, Cue.EXCEPT, Cue.DEFINED, Cue.QUANTIFIER, Cue.IF})
_STOPS = frozenset({Cue.PERIOD, Cue.STOP})
_GENERAL = (Cue.CURRENT, Cue.DISEASE, Cue.TREATMENT, Cue.SLASH, Cue.OTHER)
_STANCE_VERBS = (Cue.MUST, Cue.MUST_NOT, Cue.ALLOWED, Cue.BARRED)


class Clauses(Struct, frozen=True):
    stance: Stance
    body: Terms
    subject: Terms = ()


def sentences(terms: Terms) -> list[Terms]:
    """Cut at full stops, and at semicolons that do not part a list. "Or" after either joins the two sides."""
    found: list[list[Term]] = [[]]
    listing = False
    if _STOPS.isdisjoint([term.cue for term in terms]):
        return [] if all(term.cue in SILENT for term in terms) else [list(terms)]
    alternatives = any(a.cue is Cue.STOP and b.cue is Cue.OR for a, b in pairwise(terms))
    for at, term in enumerate(terms):
        following = terms[at + 1].cue if term.cue in _STOPS and at + 1 < len(terms) else None
        if term.cue is Cue.PERIOD and following in (Cue.OR, Cue.LIST):
            found[-1].append(replace(term, cue=Cue.STOP if following is Cue.OR else Cue.FILLER))
        elif term.cue is Cue.PERIOD or (term.cue is Cue.STOP and not listing and not alternatives):
            found[-1].append(replace(term, cue=Cue.FILLER))
            found.append([])
            listing = False
        else:
            listing = listing or term.cue in _OPENS_LIST
            found[-1].append(term)
    return [sentence for sentence in found if any(term.cue not in SILENT for term in sentence)]


def split_at_stance(terms: Terms) -> Clauses | None:
    """Find the verb that gives a sentence its stance."""
    at = next(
        (at for at, term in enumerate(terms) if term.cue in _STANCE_VERBS and _is_main(terms, at)), None
    )
    if at is None:
        return None
    verb, before, after = terms[at], terms[:at], terms[at + 1 :]
    condition = first(after, Cue.IF)
    if verb.cue is Cue.ALLOWED:
        if _is_denied(before) and not re.search(r"(?i)\b(?:not|exempt)\b|required", verb.text):
            return Clauses(Stance.DEMANDS, [*before, *after])  # "No chemotherapy is allowed".
        if condition is None:
            condition = next(
                (at for at, term in enumerate(after[:-1]) if _adds_a_demand(term, after[at + 1 :])), None
            )
        if verb.value and not _says_something(before):
            return Clauses(Stance.DEMANDS, [*having(before, Cue.QUANTIFIER), *_unconditional(after)])
        stance = Stance.ADMITS if verb.value else Stance.PERMITS
        if condition is None:
            return Clauses(stance, [*before, *after])
        return Clauses(stance, [*before, *after[:condition]], after[condition + 1 :] or after[condition:])
    if verb.cue is Cue.BARRED:
        # "Are excluded because of their poor prognosis" gives a reason, and narrows nothing.
        spoken = next((term for term in after if term.cue not in SILENT), None)
        reason = (spoken and spoken.text.lower().startswith("because")) or _REASON.match(
            " ".join(term.text for term in after[:3])
        )
        if reason and _says_something(before):
            after = []
        return Clauses(
            Stance.FORBIDS, [*before, *(after if _says_something(before) else _unconditional(after))]
        )
    stance = Stance.DEMANDS if verb.cue is Cue.MUST else Stance.FORBIDS
    if stance is Stance.DEMANDS and (past := _past_of_treatment(before, after)):
        return Clauses(stance, [past, *after[(first(after, Cue.EXAMPLE) or 0) + 1 :]])
    if _is_the_tumor(before) and any(type(term.lexeme) is Biomarker for term in after):
        return Clauses(stance, after)
    if not _says_something(before) or _is_measured(before):
        return Clauses(stance, [*before, *after])
    if stance is Stance.FORBIDS and not any(term.cue in NAMES or term.cue is Cue.LIST for term in after):
        return Clauses(stance, [*before, replace(verb, cue=Cue.UNREAD), *after])
    return Clauses(stance, after, [term for term in before if term.cue is not Cue.IF])


def _is_denied(subject: Terms) -> bool:
    """Whether a subject is "no" and a thing, as against "no history of X", which describes people."""
    spoken = [term for term in subject if term.cue is not Cue.FILLER]
    return bool(spoken) and spoken[0].text.lower() == "no"


def _adds_a_demand(term: Term, rest: Terms) -> bool:
    """Whether it is the "but" of "X is allowed, but must have ended 4 weeks ago"."""
    return term.value == "but" and bool(having(rest[:6], Cue.MUST, Cue.MUST_NOT))


def as_a_cap(terms: Terms) -> Terms:
    """Make a demand of a permission that only sets a most: "may have received up to 2 prior lines"."""
    at = first(terms, Cue.ALLOWED)
    if at is None or terms[at].value or is_indifference(terms[at]) or "not" in terms[at].text.lower():
        return terms
    rest = terms[at + 1 :] if not _says_something(terms[:at]) else terms[:at]
    spoken = [term for term in rest if term.cue not in SILENT and term.cue not in (Cue.RELATION, Cue.PAST)]
    number = spoken[0].lexeme if spoken else None
    counted = any(term.cue is Cue.COUNT or re.search(r"(?i)\b(?:line|regimen)", term.text) for term in spoken)
    capped = type(number) is Quantity and number.interval.low <= 0 and not number.unit
    return [*terms[:at], replace(terms[at], cue=Cue.VERB), *terms[at + 1 :]] if capped and counted else terms


def _is_main(terms: Terms, at: int) -> bool:
    """Whether the verb is the sentence's main one, and not in a clause after "who", "unless" or "but"."""
    verb = terms[at]
    if at and terms[at - 1].cue is Cue.WITH:
        return False
    if verb.cue is Cue.ALLOWED and is_indifference(verb):
        return False
    if " " not in verb.text and _is_an_adjective(terms, at):
        return False
    inside = having(terms[:at], Cue.EXCEPT, Cue.COLON)
    if verb.cue in (Cue.MUST, Cue.MUST_NOT):
        return not inside and not (at and terms[at - 1].cue in (Cue.AND, Cue.OR))
    if verb.cue is Cue.BARRED and bars_a_contrast(terms):
        return not inside
    return not inside and not any(term.value == "but" for term in terms[:at])


def _is_an_adjective(terms: Terms, at: int) -> bool:
    """Whether "allowed" or "prohibited" describes the noun after it: "a stable dose of an allowed DMARD"."""
    before, after = terms[max(at - 1, 0) : at], terms[at + 1 : at + 2]
    article = any(term.text.lower() in ("a", "an", "the", "any", "other", "of") for term in before)
    return (
        terms[at].cue in (Cue.ALLOWED, Cue.BARRED)
        and article
        and bool(having(after, Cue.HEAD, Cue.TREATMENT, Cue.UNREAD))
    )


def bars_a_contrast(terms: Terms) -> bool:
    """Whether "but" may stand inside the subject of a bar: "A but B tumors are not eligible"."""
    subject = terms[: first(terms, Cue.BARRED) or 0]
    at = next((at for at, term in enumerate(subject) if term.value == "but"), None)
    if not at or having(subject, Cue.COLON, Cue.EXCEPT, *_STANCE_VERBS):
        return False
    return not having(subject[at : at + 3], Cue.PERSON)


def is_indifference(term: Term) -> bool:
    """Whether a permission is a phrase such as "with or without", which covers only what follows it."""
    return term.text.lower().startswith(("with", "regardless", "irrespective", "whether", "even", "in "))


def _says_something(terms: Terms) -> bool:
    return any(
        term.cue not in SILENT and term.cue not in (Cue.COMMA, Cue.DISEASE, Cue.WITH, Cue.QUANTIFIER)
        for term in terms
    )


def _past_of_treatment(subject: Terms, rest: Terms) -> Term | None:
    """The "prior" of "Prior therapy must include X", which demands X and sets no condition."""
    spoken = [term for term in subject if term.cue not in SILENT and term.cue not in (Cue.OR, Cue.COUNT)]
    general = all(
        term.cue in (Cue.PAST, Cue.TREATMENT) or term.text.lower() == "therapeutic" for term in spoken
    )
    past = having(spoken, Cue.PAST)
    return past[0] if general and past and having(rest[:2], Cue.EXAMPLE) else None


def _is_the_tumor(terms: Terms) -> bool:
    """Whether the subject is the patient's own tumor, and so no condition: "Tumors must be HER2-positive"."""
    spoken = [term.text.lower() for term in terms if term.cue not in SILENT]
    return len(spoken) == 1 and spoken[0].startswith(("tumor", "tumour", "cancer"))


def _is_measured(terms: Terms) -> bool:
    """Whether the subject is a measure whose limit follows: "Creatinine must be below 2"."""
    names = [term for term in terms if term.cue in NAMES]
    measures = [
        term
        for term in names
        if term.cue is Cue.AGE or (type(term.lexeme) is Mention and term.lexeme.kind is Kind.MEASURE)
    ]
    return bool(names) and measures == names and not having(terms, Cue.NUMBER, Cue.IF)


def _unconditional(terms: Terms) -> Terms:
    """Drop the "if" of "patients are excluded if they have X", where the condition is the whole criterion."""
    at = first(terms, Cue.IF)
    return terms if at is None or _says_something(terms[:at]) else terms[at + 1 :]


def untitled(terms: Terms) -> Terms:
    """Drop a title that the sentence goes on to repeat: "Thrush: a subject must not have thrush"."""
    at = first(terms[:8], Cue.COLON)
    if not at or having(
        terms[:at], Cue.QUANTIFIER, Cue.IF, Cue.PERSON, Cue.NUMBER, Cue.CONCEPT, Cue.NOT, Cue.EXCEPT
    ):
        return terms
    title, rest = terms[:at], terms[at + 1 :]
    later = {term.text.lower() for term in rest}
    own = [term for term in title if term.cue not in SILENT and term.cue not in _GENERAL]
    named = having(title, Cue.DISEASE, Cue.TREATMENT) and having(rest[:5], Cue.MUST_NOT)
    return rest if named or (own and all(term.text.lower() in later for term in own)) else terms


def is_a_fragment(terms: Terms) -> bool:
    return not having(terms[:2], Cue.NOT, Cue.AGE) and not split_at_stance(terms)


def without_gloss(terms: Terms) -> Terms:
    """Drop a closing clause that defines one of the sentence's words: ", where pregnancy is defined as ..."."""
    at = next((at for at, term in enumerate(terms) if term.text.lower() == "where"), len(terms))
    gloss = terms[at:]
    defines = any(term.cue is Cue.DEFINED and term.value == "gloss" for term in gloss[:5])
    return terms[:at] if defines and not having(gloss, Cue.NUMBER, Cue.LIST) else terms


def only_classifies(terms: Terms) -> bool:
    """Whether the main verb says how something is counted or may be used, and so demands none of it."""
    if terms and terms[0].text == "Examples":
        return True  # Of what an earlier line bars, or of what it spares.
    for at, term in enumerate(terms[1:-1], 1):
        if term.cue in (Cue.WITH, Cue.IF, Cue.COLON) and not having(terms[:at], Cue.PERSON, Cue.CONCEPT):
            return False
        word, before = term.text.lower(), terms[at - 1]
        counted = word in ("considered", "regarded", "counted", "classed") and before.text in ("is", "are")
        counted = counted or (word in ("count", "counts") and terms[at + 1].text == "as")
        if counted or (word in ("may", "can") and terms[at + 1].text in ("only", "also", "be")):
            subject = terms[: at - (before.cue is Cue.VERB)]
            joined = having(subject[-1:], Cue.WITH, Cue.AND, Cue.OR, Cue.COMMA)
            return bool(having(subject, Cue.HEAD)) and not joined
    return False
