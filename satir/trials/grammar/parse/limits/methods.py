"""Reads the words after a limit that say how, when or on what treatment its value is taken."""

from msgspec.structs import replace

from satir.language import Form, Quantity, Time, Timing
from satir.terminology import Kind
from satir.trials.grammar.measurement_words import (
    ROLES,
    has_role,
    measure_of,
    mentions_role,
    scale_of,
    words_in,
)
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.limits.note import ENDS, Found, Note, as_note
from satir.trials.grammar.parse.terms import (
    NAMES,
    SEPARATORS,
    SILENT,
    Cue,
    Terms,
    having,
)

NO_MANNER = NAMES | {Cue.WAIVED, Cue.INTENT, Cue.EXCEPT, Cue.IF, Cue.GUARD, Cue.ALLOWED, Cue.BARRED, Cue.NOT}
_NO_METHOD = (
    Cue.GUARD,
    Cue.EXCEPT,
    Cue.MUST_NOT,
    Cue.ALLOWED,
    Cue.BARRED,
    Cue.QUANTIFIER,
    Cue.EXAMPLE,
    *ENDS,
)


def _reach(rest: Terms) -> int:
    """Where the sentence ends, or the next limit's item starts."""
    for at, term in enumerate(rest):
        if term.cue in ENDS or term.cue is Cue.EXCEPT:
            return at
        if scale_of(term) or (measure_of(term) and having(rest[at : at + 3], Cue.NUMBER)):
            return max((i for i in range(at) if rest[i].cue in SEPARATORS), default=0)
    return len(rest)


def read_support(rest: Terms) -> Found | None:
    """Read "without transfusion or growth factors in the last 2 weeks" and "despite medication"."""
    opening = next((at for at, term in enumerate(rest) if term.cue not in (Cue.COMMA, Cue.FILLER)), 0)
    if ROLES["propping"].isdisjoint(words_in(rest[opening : opening + 1])[:1]):
        return None
    if rest[opening].cue is Cue.HEAD and opening:
        return None
    clause = rest[: _reach(rest)]
    last = None
    for at, term in enumerate(clause[opening:], opening):
        if mentions_role([term], "support"):
            last = at
        elif (term.cue in NAMES and not measure_of(term) and not has_role(term, "method", "label")) or (
            term.cue in SEPARATORS and not mentions_role(clause[at + 1 : at + 5], "support")
        ):
            break
        elif last is not None:
            last = at
        elif at > opening + 5:
            break
    if last is None:
        return None
    return [] if clause[opening].cue is Cue.ALLOWED else [
        as_note(Note.SUPPORT, clause[opening : last + 1])
    ], last + 1


def read_method(rest: Terms, *roles: str) -> Found | None:
    """Read "by echocardiogram or MUGA" and "within 14 days before registration"."""
    count = 0
    for at, term in enumerate(rest):
        time = term.lexeme
        timed = type(time) is Time and time.timing is Timing.WITHIN
        if term.cue in _NO_METHOD or scale_of(term):
            break
        if term.cue is Cue.NUMBER and not _numbers_a_method(rest, at):
            break
        if not (timed or term.cue in SILENT or _is_method(rest, at, roles)):
            break
        momentary = at > 0 and not {"screening", "baseline"}.isdisjoint(words_in(rest[:at]))
        if term.cue in SEPARATORS and not count and not momentary and "consent" not in roles:
            if not (term.cue is Cue.COMMA and _goes_on(rest[at + 1 : at + 2])):
                break
        elif term.cue not in (*SEPARATORS, *SILENT, Cue.IF, Cue.NOT, Cue.WITH, Cue.MUST, Cue.RELATED):
            count = at + 1
    following = next((term for term in rest[count:] if term.cue not in SILENT), None)
    if not count or (
        following and following.cue in (Cue.HEAD, Cue.NUMBER) and having(rest[:count], *SEPARATORS)
    ):
        return None
    if following and following.cue in (Cue.HEAD, Cue.UNREAD) and rest[count - 1].cue is not Cue.TIME:
        return None
    windows = [replace(term, value=Note.WINDOW) for term in rest[:count] if type(term.lexeme) is Time]
    return windows, count


def _goes_on(after: Terms) -> bool:
    """Whether what follows a comma is still about the limit: ", obtained within 7 days"."""
    return any(
        term.cue in (Cue.METHOD, Cue.TIME, Cue.FILLER)
        or (term.cue is Cue.UNREAD and has_role(term, "method"))
        for term in after
    )


def _names_the_moment(rest: Terms, at: int) -> bool:
    """Whether it is the treatment from which a test's window counts: "within 10 days of starting therapy"."""
    if rest[at].cue is not Cue.TREATMENT and kind_of(rest[at]) is not Kind.DRUG:
        return False
    start = max((i + 1 for i in range(at) if rest[i].cue in SEPARATORS), default=0)
    before = rest[max(at - 6, start) : at]
    linked = any(type(term.lexeme) is Time and term.lexeme.link for term in before)
    return linked or bool({"before", "prior"} & set(words_in(before)))


def _is_method(rest: Terms, at: int, roles: tuple[str, ...]) -> bool:
    term = rest[at]
    if _names_the_moment(rest, at):
        return True
    if measure_of(term) and "consent" not in roles:
        return has_role(term, *roles) and not having(rest[at + 1 : at + 3], Cue.NUMBER)
    if term.cue is Cue.AGE and having(rest[at + 1 : at + 2], Cue.NUMBER):
        return False
    near = set(words_in(rest[max(at - 4, 0) : at + 3]))
    named = near & {
        "modification",
        "epidemiology",
        "collection",
        "hour",
        "mri",
        "magnetic",
        "treatment",
        "drug",
    }
    parts = (
        {"renal", "chronic", "kidney", "disease", "urine", "cardiac", "treatment", "drug"} if named else set()
    )
    if {"treatment", "drug"} & named and not near & {"study", "start", "initiation", "first", "starting"}:
        parts -= {"treatment", "drug"}
    return all(word in parts or any(word in ROLES[role] for role in roles) for word in words_in([term]))


def _numbers_a_method(rest: Terms, at: int) -> bool:
    """Whether a number is part of a name: "Day 1", "version 5", "12-lead", "24-hour urine", "out of 66"."""
    number = rest[at].lexeme
    if type(number) is not Quantity or number.form is not Form.VALUE:
        return False
    if not number.unit and {"ecg", "ecgs", "electrocardiograms"} & set(words_in(rest[at + 1 : at + 4])):
        return True
    if number.unit == "item":
        return True
    before, after = words_in(rest[max(at - 2, 0) : at])[-1:], words_in(rest[at + 1 : at + 3])[:1]
    return bool(
        {*before}
        & {
            "day",
            "visit",
            "week",
            "part",
            "cycle",
            "version",
            "v",
            "appendix",
            "section",
            "table",
            "epi",
            "of",
        }
        and not number.unit
    ) or bool({*after} & {"lead", "urine", "d", "dose"})


def read_manner(rest: Terms) -> Found | None:
    """Read closing words that name nothing, and so can only say how the value is taken: "on two occasions"."""
    clause = rest[
        : next((at for at, t in enumerate(rest) if t.cue in (*SEPARATORS, *ENDS, Cue.ASIDE)), len(rest))
    ]
    spoken = [term for term in clause if term.cue not in SILENT]
    opening = next((term for term in clause if term.cue is not Cue.FILLER), None)
    if (
        not spoken
        or opening is None
        or opening.cue not in (Cue.PREPOSITION, Cue.METHOD, Cue.RELATED, Cue.TIME)
    ):
        return None
    named = [term for term in clause if opening.cue is not Cue.METHOD or kind_of(term) is not Kind.PROCEDURE]
    if any(term.cue in NO_MANNER or term.cue in (Cue.PERSON, Cue.WITH) for term in named):
        return None
    shifted = any(mentions_role([term], "shifting") for term in spoken if term.cue is not Cue.NUMBER)
    return None if shifted else ([as_note(Note.MANNER, clause)], len(clause))
