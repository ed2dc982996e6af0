"""Folds the words that only comment on a limit into the limit's own term, so that the parser sees a name and a number.

    limit = name {method} number {note}
    note  = method | time | the number in another unit | support | allowance | manner

Each note becomes one of the number's `inner` terms, whose value is a `Note`. A method is dropped.
"""

from math import inf

from msgspec.structs import replace

from satir.language import Form, Grade, Quantity
from satir.language.quantities import GRADE
from satir.language.units import is_time
from satir.logic.atoms import AGE, FEMALE, MALE
from satir.trials.grammar.measurement_words import (
    has_role,
    measure_of,
    mentions_role,
    scale_of,
)
from satir.trials.grammar.parse.limits.allowances import (
    read_allowance,
    share_allowances,
)
from satir.trials.grammar.parse.limits.methods import NO_MANNER, read_manner, read_method, read_support
from satir.trials.grammar.parse.limits.names import tidy_names
from satir.trials.grammar.parse.limits.note import Found, Note, as_note, fitting
from satir.trials.grammar.parse.terms import (
    SILENT,
    Cue,
    Term,
    Terms,
    having,
    merged,
)

_LONGEST_NOTE = 45


def attach_limit_notes(terms: Terms) -> list[Term]:
    """The same terms, with each limit's notes folded into it."""
    if not any(term.cue in (Cue.NUMBER, Cue.ASIDE) or type(term.lexeme) is Grade for term in terms):
        return list(terms)
    terms = tidy_names(terms)
    done: list[Term] = []
    limits: list[tuple[int, str]] = []  # This sentence's, by their place in `done`.
    concept, at = None, 0
    while at < len(terms):
        term, at = terms[at], at + 1
        if term.cue is Cue.ASIDE:
            term = replace(term, inner=tuple(attach_limit_notes(term.inner)))
        elif term.cue is Cue.HEAD or term.cue is Cue.AGE:
            concept = measure_of(term) or scale_of(term)
        elif term.cue is Cue.PERIOD:
            concept, limits = None, []
        if own := _limited(term, concept):
            notes, count = _notes(terms, at, term, own)
            share_allowances(notes, own, limits[-4:], done)
            whole = merged([term, *terms[at : at + count]])
            term, at = replace(term, end=whole.end, text=whole.text, inner=(*term.inner, *notes)), at + count
            limits.append((len(done), own))
        done.append(term)
        if own and own != AGE and _runs_on(terms[at : at + 4]):
            done.append(Term(Cue.COMMA, term.end, term.end, ","))
    return done


def _runs_on(rest: Terms) -> bool:
    """Whether another limit follows with nothing between, as in lists that lost their line breaks."""
    return bool(rest) and measure_of(rest[0]) not in (None, AGE) and bool(having(rest, Cue.NUMBER))


def _limited(term: Term, concept: str | None) -> str | None:
    """What the term sets a limit on."""
    number = term.lexeme
    if term.cue is not Cue.NUMBER or type(number) is not Quantity:
        return scale_of(term)
    if number.age or (concept is None and number.unit == "year" and number.interval.low in (18, 19, 20, 21)):
        return AGE
    return concept if concept and number.unit != GRADE and not number.ordinal else None


def _notes(terms: Terms, start: int, limit: Term, concept: str) -> Found:
    notes: list[Term] = []
    at = start
    while at < min(len(terms), start + 2 * _LONGEST_NOTE):
        rest = terms[at : at + _LONGEST_NOTE]
        found = (
            _bracketed(rest[0], limit, concept) if rest[0].cue is Cue.ASIDE else _note(rest, limit, concept)
        )
        if found is None:
            break
        notes += found[0]
        at += found[1]
    return notes, at - start


def _note(rest: Terms, limit: Term, concept: str) -> Found | None:
    if concept == AGE:
        return read_method(rest, "method", "consent")
    return (
        _restated(rest, limit, concept)
        or read_allowance(rest, concept)
        or read_support(rest)
        or read_method(rest, "method")
        or read_manner(rest)
    )


def _bracketed(aside: Term, limit: Term, concept: str) -> Found | None:
    """Brackets are a note only if all that they hold is."""
    inner = [term for term in aside.inner if term.cue is not Cue.FILLER or term.text.isalpha()]
    notes, count = _notes(inner, 0, limit, concept)
    if all(term.cue in SILENT for term in inner[count:]):
        return notes, 1
    if concept == AGE:
        return ([], 1) if all(has_role(term, "method", "consent") for term in inner) else None
    numbers = fitting(inner, concept)
    personal = any(term.value in (FEMALE, MALE) or (measure_of(term) or concept) != concept for term in inner)
    if (
        len(numbers) == 1
        and having(inner, Cue.IF, Cue.EXCEPT)
        and not personal
        and not having(inner, Cue.NOT)
    ):
        return [as_note(Note.ALLOWANCE, inner, numbers[0])], 1
    if mentions_role(inner, "support") and not any(map(measure_of, inner)) and not numbers:
        return [as_note(Note.SUPPORT, [aside])], 1
    plain = not any(term.cue in NO_MANNER or term.cue is Cue.ASIDE for term in inner) and not numbers
    return ([as_note(Note.MANNER, [aside])], 1) if plain else None


def _restated(rest: Terms, limit: Term, concept: str) -> Found | None:
    at = next((at for at, term in enumerate(rest) if term.cue not in (Cue.OR, Cue.SLASH, Cue.FILLER)), 0)
    ours, theirs = limit.lexeme, rest[at].lexeme
    if not (type(ours) is Quantity and type(theirs) is Quantity) or theirs.unit in ("", ours.unit):
        return None
    relative = {ours.unit, theirs.unit} & {"ULN", "LLN"}
    opposed = theirs.form is not Form.VALUE and (ours.interval.high == inf) != (theirs.interval.high == inf)
    if relative or opposed or is_time(theirs.unit) or not fitting(rest[at : at + 1], concept):
        return None
    return (
        None
        if read_allowance(rest, concept)
        else ([as_note(Note.RESTATED, rest[at : at + 1], rest[at])], at + 1)
    )
