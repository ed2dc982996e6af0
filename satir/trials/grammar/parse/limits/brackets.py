"""Takes out of brackets the names and numbers that a limit needs, and mends a range that brackets interrupt."""

from msgspec.structs import replace

from satir.language import Form, Quantity
from satir.logic.intervals import Interval
from satir.trials.grammar.measurement_words import has_role, measure_of, mentions_role, words_in
from satir.trials.grammar.parse.limits.labels import silenced
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, having, merged

_LONGEST_NAME = 6


def unbracketed(terms: Terms) -> list[Term]:
    found: list[Term] = []
    for at, term in enumerate(terms):
        spoken = [each for each in term.inner if each.cue not in SILENT and each.cue not in SEPARATORS]
        limited = bool(having(terms[at + 1 : at + 5], Cue.NUMBER))
        if term.cue is not Cue.ASIDE or not spoken or not found:
            found.append(term)
            _close_range(found)
        elif limited and set(words_in(spoken)) == {"sensory", "motor"}:
            found.append(silenced(term))
        elif limited and all(map(measure_of, spoken)):
            start = _class_start(found) if len(spoken) > 1 else _long_name_start(found, spoken[0])
            found[start:] = [*map(silenced, found[start:]), *term.inner] if start < len(found) else [term]
        elif len(spoken) <= 2 and len(having(spoken, Cue.NUMBER)) == len(spoken) and not limited:
            # "BMI [18-30]".
            named = any(map(measure_of, found[-2:])) and not having(found[-1:], Cue.NUMBER, *SEPARATORS)
            found += term.inner if named else [term]
        else:
            found.append(term)
    return found


def _class_start(terms: Terms) -> int:
    """Where the "liver enzymes" before "(AST, ALT)" starts."""
    start = len(terms)
    while start and words_in(terms[start - 1 : start]) and has_role(terms[start - 1], "class"):
        start -= 1
    return start


def _long_name_start(terms: Terms, short: Term) -> int:
    """Where a name that the dictionary lacks starts, before its known acronym: "Boday Mass Index (BMI)"."""
    for start in range(len(terms) - 1, max(len(terms) - _LONGEST_NAME, 0) - 1, -1):
        term = terms[start]
        if (
            term.cue not in (Cue.UNREAD, Cue.HEAD, *SILENT)
            or measure_of(term)
            or mentions_role([term], "shifting")
        ):
            break
        long_enough = len(words_in(terms[start:])) >= min(len(short.text), 3)
        if term.cue not in SILENT and term.text[0].lower() == short.text[0].lower() and long_enough:
            return start
    return len(terms)


def _close_range(terms: list[Term]) -> None:
    """Make one range of the last terms, if they are like "between 7% (53 mmol/mol) and 10%"."""
    if len(terms) < 5 or terms[-3].cue is not Cue.ASIDE or terms[-2].text.lower() not in ("and", "to", "-"):
        return
    low, high = terms[-4].lexeme, terms[-1].lexeme
    if not (type(low) is Quantity and type(high) is Quantity and low.form is high.form is Form.VALUE):
        return
    opened = terms[-5].text.lower() in ("between", "from")
    if (
        low.unit == high.unit
        and low.interval.low < high.interval.low
        and (opened or terms[-2].cue is not Cue.AND)
    ):
        whole = replace(low, interval=Interval(low.interval.low, high.interval.high), form=Form.RANGE)
        start = -5 if opened else -4
        terms[start:] = [replace(merged(terms[start:], Cue.NUMBER), lexeme=whole)]
