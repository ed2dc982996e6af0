"""A clause's terms to words that each have a role in a criterion about treatment."""

from collections.abc import Sequence
from enum import auto
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Mention, PhraseTable, Quantity, Time
from satir.language.lexemes import Lexeme, Span
from satir.language.phrases import cue_words
from satir.language.tokens import Tokens
from satir.logic.treatments import LINES
from satir.resources import table
from satir.symbols import Symbol
from satir.terminology import Kind
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, spellings

_ANCHORS = cue_words("time_anchors")
_STARTS = _ANCHORS["anchor"] | _ANCHORS["start"]
_ANCHOR_WORDS = _STARTS | _ANCHORS["event"] | _ANCHORS["filler"] | {"prior", "before", "preceding"}
_LONGEST_ANCHOR = 9
_AFTER_ANCHOR = frozenset({",", ".", ";", ":", "()", "or", "and"})


class Role(Symbol):
    """What a word does. Those before `NOT` are rows of pipelines/cues/criteria-treatments.tsv."""

    NOUN = auto()  # A treatment in general.
    COUNTER = auto()  # What a number counts.
    STANDARD = auto()
    AGENT = auto()
    TRIAL_DRUG = auto()
    INGREDIENT = auto()
    ALLERGY = auto()
    PAST = auto()
    CURRENT = auto()
    USE = auto()  # Says nothing of when.
    PLANNED = auto()
    OUTCOME = auto()
    UNFIT = auto()  # A reason for not having had it.
    AFTER = auto()
    ENDED = auto()
    NAIVE = auto()
    STABLE = auto()
    CHANGED = auto()  # Its value says whether the drug was started or its dose changed.
    LIFESTYLE = auto()  # "Diet alone".
    DESCRIBES = auto()  # Opens words that say which drugs are meant: "known to affect ...".
    OPTIONAL = auto()  # What follows makes no difference: "with or without ...".
    AHEAD = auto()  # The time of the study itself.
    ALONE = auto()
    EXACTLY = auto()  # Caps the count beside it. Its value says whether fewer will do.
    SETTING = auto()
    PLACE = auto()  # The noun of a setting.
    LINE = auto()
    EQUIVALENT = auto()
    DAILY = auto()  # Its value is the doses in a day.
    HALF_LIFE = auto()
    WHICHEVER = auto()
    RECOVERED = auto()
    PLUS = auto()
    FILLER = auto()
    FOR = auto()
    QUALIFIER = auto()
    FOREIGN = auto()  # Shows that the clause is about more than treatment.
    NOT = auto()
    OR = auto()
    AND = auto()
    COMMA = auto()
    SLASH = auto()
    COLON = auto()
    EXAMPLE = auto()
    EXCEPT = auto()
    OTHER = auto()
    DISEASE = auto()  # Its value is the concept, if it names one.
    NUMBER = auto()
    TIME = auto()
    ASIDE = auto()
    UNREAD = auto()


SEPARATORS = frozenset({Role.OR, Role.AND, Role.COMMA, Role.SLASH, Role.PLUS})
_DIVISIBLE = (Cue.RELATION, Cue.BLOCK, Cue.NOT, Cue.IF)  # A phrase may be only the start of such a term.
_BY_RELATION = {"taken": Role.PAST, "taking": Role.USE, "allergic": Role.ALLERGY, "failed": Role.OUTCOME}
_BY_CUE = {
    Cue.OR: Role.OR,
    Cue.AND: Role.AND,
    Cue.COMMA: Role.COMMA,
    Cue.SLASH: Role.SLASH,
    Cue.COLON: Role.COLON,
    Cue.NOT: Role.NOT,
    Cue.PAST: Role.PAST,
    Cue.CURRENT: Role.CURRENT,
    Cue.FUTURE: Role.PLANNED,
    Cue.EXAMPLE: Role.EXAMPLE,
    Cue.DEFINED: Role.EXAMPLE,
    Cue.EXCEPT: Role.EXCEPT,
    Cue.OTHER: Role.OTHER,
    Cue.DISEASE: Role.DISEASE,
    Cue.QUALIFIER: Role.QUALIFIER,
    Cue.NUMBER: Role.NUMBER,
    Cue.TIME: Role.TIME,
    Cue.ASIDE: Role.ASIDE,
    Cue.WITH: Role.FILLER,
    Cue.TREATMENT: Role.FILLER,
    Cue.EITHER_SUSPECTED: Role.FILLER,
    Cue.DURATION: Role.FILLER,
    Cue.UNREAD: Role.UNREAD,
    Cue.JUDGEMENT: Role.UNREAD,
    Cue.ADEQUACY: Role.UNREAD,
}


class Word(Struct, frozen=True):
    role: Role
    text: str
    value: str = ""
    lexeme: Lexeme | None = None
    inner: tuple[Term, ...] = ()


@cache
def _phrases() -> PhraseTable[tuple[Role, str]]:
    return PhraseTable(
        (phrase, (Role(row["role"]), row["value"]))
        for row in table("pipelines/cues/criteria-treatments.tsv")
        for pattern in row["phrases"].split("; ")
        for phrase in spellings(pattern)
    )


def words_of(terms: Terms) -> list[Word]:
    """The words that say something. Those that only name the start of the study are left out."""
    spans = [(span, term) for term in terms for span in _spans(term)]
    units = [span for span, _ in spans]
    found: list[Word] = []
    at = 0
    while at < len(spans):
        term = spans[at][1]
        whole = at + 1
        while whole < len(spans) and spans[whole][1] is term:
            whole += 1
        if (
            units[at].words[0] in ("prior", "before", "preceding")
            and found
            and (stop := _anchor_end(units, at)) > whole
        ):
            at = stop
            continue
        phrase = _phrases().at(units, at)
        if phrase and (phrase.stop >= whole or term.cue in _DIVISIBLE):
            text = " ".join(unit.text for unit in units[at : phrase.stop])
            word, stop = Word(phrase.value[0], text, phrase.value[1]), phrase.stop
        else:
            inside = at > 0 and spans[at - 1][1] is term
            word, stop = Word(Role.FILLER, "") if inside else _by_cue(term), whole
        if type(time := word.lexeme) is Time:
            word, stop = _anchored(word, time, units, stop)
        found += [word] if word.role is not Role.FILLER else []
        at = stop
    return found


def _spans(term: Term) -> Sequence[Span]:
    if term.lexeme:
        return (term.lexeme,)
    if term.cue is Cue.ASIDE or term.inner:
        return (Span(term.start, term.end, term.text, ("()",)),)
    return _tokens(term.text) or (Span(term.start, term.end, "", ("()",)),)


@lru_cache(1 << 9)
def _tokens(text: str) -> tuple[Span, ...]:
    tokens = Tokens(text)
    return tuple(Span(*tokens.span(at, at + 1)) for at in range(tokens.count))


def _by_cue(term: Term) -> Word:
    lexeme = term.lexeme
    if term.cue is Cue.HEAD and type(lexeme) is Mention:
        if lexeme.kind in (Kind.DRUG, Kind.PROCEDURE):
            return Word(Role.AGENT, term.text, lexeme.concept, lexeme)
        if lexeme.concept == LINES:
            return Word(Role.COUNTER, term.text, "lines")
        if lexeme.kind.family is Kind.CONDITION:
            return Word(Role.DISEASE, term.text, lexeme.concept, lexeme)
        return Word(Role.FOREIGN if lexeme.kind is Kind.MEASURE else Role.UNREAD, term.text)
    if term.text.lower() in ("for", "against", "in", "of", "to"):
        return Word(Role.FOR, term.text.lower())
    if term.cue in SILENT or (term.cue is Cue.QUANTIFIER and term.value == "1"):
        return Word(Role.FILLER, term.text)
    if term.cue is Cue.RELATION and term.value in _BY_RELATION:
        return Word(_BY_RELATION[term.value], term.text, term.value)
    if (term.cue, term.value) in ((Cue.NOT, "ever"), (Cue.QUALIFIER, "untreated")):
        return Word(Role.NAIVE, term.text)
    if type(lexeme) is Quantity and lexeme.age:
        return Word(Role.FOREIGN, term.text)
    both = term.cue is Cue.PAST and any(each in term.text.lower() for each in ("curren", "presen", "ongoing"))
    role = Role.FOREIGN if term.value == "but" else _BY_CUE.get(term.cue, Role.FOREIGN)
    return Word(role, term.text, "both" if both else term.value, lexeme, term.inner)


def _anchored(word: Word, time: Time, units: Sequence[Span], at: int) -> tuple[Word, int]:
    """Take the rest of "before the first dose of X" into a time. Its value is then the link that is left, if any."""
    if time.link in ("before", "of", "from"):
        stop = max(_anchor_end(units, at), _worded_anchor_end(units, at))
        if stop > at:
            return replace(word, value=""), stop
    if time.link == "before" and [unit.words[0] for unit in units[at : at + 2]] in (
        ["or", "during"],
        ["and", "during"],
    ):
        return replace(word, value=""), at
    if not time.link and time.words[-1] in _ANCHOR_WORDS:
        at = max(_anchor_end(units, at, started=True), _worded_anchor_end(units, at, started=True))
    return replace(word, value=time.link), at


def _worded_anchor_end(units: Sequence[Span], first: int, started: bool = False) -> int:
    """The same for a start that is named in a protocol's own words: "the efficacy assessment at baseline".

    They close the clause or its item, have a word for the study's start, and name nothing in the patient's history.
    """
    stop = first
    while stop < len(units) and units[stop].words[0] not in _AFTER_ANCHOR:
        stop += 1
    said = {word for unit in units[first:stop] for word in unit.words}
    named = any(
        type(unit) in (Mention, Time) and not _ANCHOR_WORDS.issuperset(unit.words)
        for unit in units[first:stop]
    )
    if named or stop - first > _LONGEST_ANCHOR or not said.isdisjoint(_ANCHORS["bygone"]):
        return first
    coded = any(unit.text.isupper() for unit in units[first:stop]) and said & _ANCHORS["event"]
    return stop if started or coded or said & _ANCHORS["anchor"] else first


def _anchor_end(units: Sequence[Span], first: int, started: bool = False) -> int:
    """Where words that name the start of the study stop. The trial's own drug may be among them."""
    stop = first
    for at in range(first, len(units)):
        unit, before = units[at], units[at - 1].words[-1]
        if unit.words == (",",) and started and [each.words[0] for each in units[at + 1 : at + 2]] == ["day"]:
            continue
        if all(word in _ANCHOR_WORDS or word.isdigit() for word in unit.words) and unit.words[0] != "any":
            numbered = unit.words[0].isdigit() and before in ("cycle", "day", "visit")
            started = started or numbered or not _STARTS.isdisjoint(unit.words)
        elif not started or not (
            (before in ("of", "with", "-", "first", "starting") and unit.words[0].isalnum())
            or (unit.words == ("with",) and before in _ANCHORS["event"])
        ):
            break
        if started and unit.words[-1] not in ("of", "with", "the", "in", "on", "to"):
            stop = at + 1
    return stop
