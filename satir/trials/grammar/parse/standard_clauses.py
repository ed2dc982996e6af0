"""Recognises the clauses that most trials have, in endless wordings, and makes each a single term.

They ask for adequate organ function, recovery from toxicity, legal age, an ability, and neither pregnancy nor nursing.
Each is met by the same patients whichever side it is on and however it is denied, so its term has no polarity.
"""

from collections.abc import Iterator
from enum import StrEnum, auto

from msgspec.structs import replace

from satir.language import Quantity
from satir.language.phrases import cue_words
from satir.language.quantities import GRADE
from satir.terminology import Kind
from satir.trials.grammar.abilities import ability_in, is_wanted
from satir.trials.grammar.measurement_words import has_role, measure_of, scale_of, words_in
from satir.trials.grammar.organs import ORGAN_WORDS
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, having, merged
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS

CLAUSE_WORDS = cue_words("standard-clauses")
_DEFINING = (Cue.LIST, Cue.NUMBER, Cue.EXAMPLE)
_OLDEST_INFANT = 4
_GRAMMATICAL = (
    SILENT
    | SEPARATORS
    | {
        *(Cue.CONCEPT, Cue.DENIED, Cue.NOT, Cue.NON, Cue.NEGATIVE, Cue.POSITIVE, Cue.WITH, Cue.IF, Cue.GUARD),
        *(
            Cue.MUST,
            Cue.MUST_NOT,
            Cue.BARRED,
            Cue.CURRENT,
            Cue.FUTURE,
            Cue.EITHER_SUSPECTED,
            Cue.STOP,
            Cue.COLON,
        ),
    }
)


class Clause(StrEnum):
    ORGAN_FUNCTION = auto()
    RECOVERY = auto()
    NOT_BEARING = auto()
    LEGAL_AGE = auto()
    ABILITY = auto()


def mark_standard_clauses(terms: Terms, inclusion: bool, study: Study) -> list[Term]:
    """The same terms, with one in the place of each such clause."""
    found: list[Term] = []
    defined = any(term.cue in _DEFINING for term in flattened(terms))
    for sentence in _sentences(terms):
        words = set(words_in(sentence))
        span = None
        if words & CLAUSE_WORDS["pregnant"] or words & CLAUSE_WORDS["nursing"]:
            span = None if is_obstetric(study) else _not_bearing(sentence, words, inclusion)
        elif words & CLAUSE_WORDS["toxicity"] and (words & CLAUSE_WORDS["recovery"] or _bars_mild(sentence)):
            span = _recovery(sentence)
        elif not defined and ability_in(words) and is_wanted(words, inclusion):
            span = Clause.ABILITY, 0, len(sentence)
        elif inclusion and "age" in words and words & CLAUSE_WORDS["legal"]:
            span = _legal_age(sentence)
        elif not defined and words & ORGAN_WORDS:
            span = _organ_function(sentence, inclusion)
        if span:
            clause, start, stop = span
            term = replace(
                merged(sentence[start:stop], Cue.STANDARD, clause), inner=tuple(sentence[start:stop])
            )
            sentence = [*sentence[:start], term, *sentence[stop:]]
        found += sentence
    return found


def flattened(terms: Terms) -> Iterator[Term]:
    """The terms, with those in brackets in their place."""
    for term in terms:
        yield from flattened(term.inner) if term.cue is Cue.ASIDE else (term,)


def states_barred(terms: Terms) -> tuple[bool, bool]:
    """Whether the words speak of being pregnant, and of nursing, as against planning either."""
    words = words_in(terms)
    pregnant, nursing = (
        any(
            word in CLAUSE_WORDS[role]
            and (
                CLAUSE_WORDS["intending"].isdisjoint(words[max(at - 3, 0) : at])
                or not CLAUSE_WORDS["tested"].isdisjoint(words[at : at + 2])
                or (at > 0 and words[at - 1] == word)
                or not WORDS["women"].isdisjoint(words[at + 1 : at + 2])
            )
            for at, word in enumerate(words)
        )
        for role in ("pregnant", "nursing")
    )
    return pregnant, nursing


def _sentences(terms: Terms) -> Iterator[Terms]:
    start = 0
    for at, term in enumerate(terms):
        if term.cue is Cue.PERIOD:
            yield terms[start:at]
            yield [term]
            start = at + 1
    yield terms[start:]


def is_obstetric(study: Study) -> bool:
    """Whether the trial is about pregnancy or infants, so that a mention of it may be no bar."""
    labels = " ".join(map(study.terminology.label, study.diseases)).lower()
    return study.oldest < _OLDEST_INFANT or any(stem in labels for stem in CLAUSE_WORDS["maternity"])


def _not_bearing(sentence: Terms, words: set[str], inclusion: bool) -> tuple[Clause, int, int] | None:
    def says(role: str) -> bool:
        return not words.isdisjoint(CLAUSE_WORDS[role])

    flat = list(flattened(sentence))
    if not any(states_barred(sentence)) or not _only_of_bearing(flat):
        return None
    if inclusion:
        wanted = not (says("tested") or says("denying")) or ("positive" in words and "negative" not in words)
        other_demand = "postmenopausal" in words or "menopausal" in words
    else:
        wanted = "negative" in words and not having(flat, Cue.MUST, Cue.NOT, Cue.EXCEPT, Cue.CONCEPT)
        # Childbearing potential may itself be the bar, unless "who are pregnant" follows it.
        other_demand = says("fertile") and not having(flat[1:], Cue.WITH)
    if (
        wanted
        or (other_demand and not says("precaution"))
        or (having(flat, Cue.ALLOWED) and not says("tested"))
    ):
        return None
    if words & {"partner", "partners"} and not words & {"women", "woman", "females", "female"}:
        return None
    return Clause.NOT_BEARING, 0, len(sentence)


def _only_of_bearing(terms: Terms) -> bool:
    """Whether a sentence bars nothing else. What follows a word of precaution or definition only spells that out."""
    loosening = CLAUSE_WORDS["precaution"] | CLAUSE_WORDS["intending"] | CLAUSE_WORDS["explaining"]
    loosened = {"negative", "pregnancy"} <= set(words_in(terms))
    for term in terms:
        words = words_in([term])
        loosened = loosened or not loosening.isdisjoint(words)
        known = CLAUSE_WORDS["bearing"].issuperset(words)
        if term.cue in (Cue.LIST, Cue.HEALTHY, Cue.DISEASE) or term.value == "allergic":
            return False
        if term.cue is Cue.HEAD and not known and not (loosened and kind_of(term) is Kind.PROCEDURE):
            return False
        if not (loosened or known or term.cue in _GRAMMATICAL or (words and has_role(term, "method"))):
            return False
    return True


def _legal_age(sentence: Terms) -> tuple[Clause, int, int] | None:
    """Read "of legal age in their country" and "other age limits may apply by local regulations"."""
    if having(sentence, Cue.NUMBER, Cue.LIST) or not all(
        has_role(term, "method", "consent") or term.cue in SILENT for term in sentence
    ):
        return None
    return Clause.LEGAL_AGE, 0, len(sentence)


def _bars_mild(sentence: Terms) -> bool:
    """Whether it bars effects of grade 2, as only a clause on lasting ones does. One on past effects starts at 3."""
    grades = (term.lexeme for term in sentence if type(term.lexeme) is Quantity and term.lexeme.unit == GRADE)
    return any(grade.interval.low == 2 < grade.interval.high for grade in grades) and CLAUSE_WORDS[
        "bygone"
    ].isdisjoint(words_in(sentence))


def _recovery(sentence: Terms) -> tuple[Clause, int, int] | None:
    marks = CLAUSE_WORDS["toxicity"] | CLAUSE_WORDS["recovery"]
    opening = next(at for at, term in enumerate(sentence) if not marks.isdisjoint(words_in([term])))
    breaks = [at for at in range(opening) if sentence[at].cue in (Cue.OR, Cue.AND, Cue.STOP)]
    start = breaks[-1] + 1 if breaks else 0
    if having(sentence[:opening], Cue.EXCEPT, Cue.IF, Cue.COLON, Cue.LIST) or having(sentence, Cue.LIST):
        return None
    end = next((at for at in range(start, len(sentence)) if sentence[at].cue is Cue.EXCEPT), len(sentence))
    core = list(flattened(sentence[start:end]))
    words = set(words_in(core))
    treated = words & {"prior", "previous", "previously", "earlier", "therapy", "treatment", "chemotherapy"}
    grades = [term for term in core if type(term.lexeme) is Quantity and term.lexeme.unit == GRADE]
    if not treated or not (grades or words & {"recovered", "recovery", "recover", "unresolved", "resolved"}):
        return None
    if "history" in words or any(map(scale_of, core)) or having(sentence[start:opening], Cue.TIME):
        return None
    return Clause.RECOVERY, start, len(sentence)


def _organ_function(sentence: Terms, inclusion: bool) -> tuple[Clause, int, int] | None:
    opening = CLAUSE_WORDS["adequate" if inclusion else "inadequate"]
    start = next((at for at, term in enumerate(sentence) if opening & {*words_in([term])[:1]}), None)
    if start is None or having(sentence[:start], Cue.NOT, Cue.MUST_NOT):
        return None
    allowed = opening | ORGAN_WORDS | CLAUSE_WORDS["function"]
    stop = start
    for at, term in enumerate(sentence[start:], start):
        own = set(words_in([term]))
        if own and own <= allowed | {"bone", "end", "system", "major", "vital", "synthetic"}:
            stop = at + 1
        elif term.cue not in SILENT and term.cue not in SEPARATORS:
            break
    words = set(words_in(sentence[start:stop]))
    organs = words & ORGAN_WORDS if inclusion else words & ORGAN_WORDS - {"laboratory"}
    if not (organs and words & CLAUSE_WORDS["function"]):
        return None
    rest = sentence[stop:]
    start = (
        0 if all(map(_only_refers, sentence[:start])) and not having(sentence[:start], Cue.COLON) else start
    )
    continues = (
        rest
        and rest[0].cue in (Cue.PREPOSITION, Cue.EXCEPT, Cue.METHOD)
        and not having(rest, Cue.AND, Cue.STOP)
    )
    if continues or all(map(_only_refers, rest)):
        return Clause.ORGAN_FUNCTION, start, len(sentence)
    return (Clause.ORGAN_FUNCTION, start, stop) if rest[0].cue in (*SEPARATORS, Cue.STOP) else None


def _only_refers(term: Term) -> bool:
    """Whether a term after the clause says no more than when it is judged, or that limits are given elsewhere."""
    pointing = term.cue in (
        Cue.TIME,
        Cue.DEFINED,
        Cue.METHOD,
        Cue.COLON,
        Cue.JUDGEMENT,
        Cue.TREATMENT,
        Cue.COMMA,
    )
    return not measure_of(term) and (
        pointing or term.cue in SILENT or has_role(term, "method", "label", "consent")
    )
