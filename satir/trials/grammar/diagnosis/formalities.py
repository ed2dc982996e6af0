"""Turns the words that say how a diagnosis was made into one filler: "per RECIST 1.1", "biopsy-proven".

formality := disease opener {word} | {word} (shown | standard) disease
Its words name a standard or a means of diagnosis, and hold no limit.
"""

import re
from bisect import bisect_right

from satir.language import Biomarker, Form, Quantity
from satir.terminology import Kind
from satir.trials.grammar.diagnosis.citations import CITING, citation_end, confirmation_end
from satir.trials.grammar.diagnosis.words import ROLES, is_disease, is_stage, says, words_of
from satir.trials.grammar.parse.coordination import kind_of
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, merged
from satir.trials.grammar.study import Study

FORMALITY = "formality"  # The value of the filler.
VOCABULARY = frozenset[str]().union(
    *(ROLES[role] for role in ("standard", "authority", "versioned", "means", "shown", "opener", "glue"))
)
_TITLES = re.compile(r"\b(?:" + "|".join(sorted(ROLES["title"], key=len, reverse=True)) + r")\b", re.I)
_TITLE_OPENERS = frozenset(re.split(r"\W", title.lower())[0] for title in ROLES["title"])
# Every formality has a title or one of these.
_KEYS = CITING.union(*(ROLES[role] for role in ("standard", "authority", "means", "shown")))
_VERSION = re.compile(r"(?:19|20)\d\d|1\.[01]")
_NUMERAL = re.compile(r"[ivx]+|[\d.]+")
_ENDS = (Cue.PERIOD, Cue.STOP, Cue.COLON, Cue.LIST, Cue.PERSON, Cue.QUANTIFIER, Cue.QUALIFIER)
_UNFINISHED = (Cue.NUMBER, Cue.UNREAD, Cue.HEAD, Cue.ADEQUACY, Cue.QUANTIFIER, Cue.NEGATIVE, Cue.POSITIVE)
_LOOSE = SEPARATORS | {Cue.WITH, Cue.VERB, Cue.PAST, Cue.CURRENT, Cue.JUDGEMENT, Cue.RELATED}
_LONGEST = 60
_REACH = 8


def mark_formalities(terms: Terms, text: str, study: Study) -> list[Term]:
    said = {word for term in terms for word in words_of(term)}
    titles = [match.span() for match in _TITLES.finditer(text)] if said & _TITLE_OPENERS else []
    if not (titles or said & _KEYS or "WHO" in text):
        return list(terms)
    line = _Line(terms, titles)
    found: list[Term] = []
    at, named, disease = 0, False, None
    while at < len(terms):
        end = None
        if named and disease:
            ends = (
                line.after_disease(at),
                citation_end(terms, at, text),
                confirmation_end(terms, at, disease, study),
            )
            end = max(filter(None, ends), default=None)
        end = end or line.before_disease(at)
        found.append(merged(terms[at:end], Cue.FILLER, FORMALITY) if end else terms[at])
        term = found[-1]
        if term.cue not in (Cue.FILLER, Cue.COMMA, Cue.ASIDE, Cue.TIME, Cue.VERB, Cue.QUALIFIER):
            named = is_disease(term) or (named and (is_stage(term) or kind_of(term) is Kind.ANATOMY))
        disease = term if is_disease(term) else disease
        at = end or at + 1
    return found


class _Line:
    def __init__(self, terms: Terms, titles: list[tuple[int, int]]) -> None:
        self._terms, self._titles = terms, titles
        loosely = [self._fits(terms, at, True) for at in range(len(terms))]
        strictly = [fits and self._fits(terms, at, False) for at, fits in enumerate(loosely)]
        self._fitting = {True: loosely, False: strictly}

    def after_disease(self, at: int) -> int | None:
        """Where a formality that follows its disease ends."""
        terms, opening = self._terms, self._terms[at]
        first = words_of(opening)[:1]
        opens = opening.cue in (Cue.METHOD, Cue.ASIDE) or not ROLES["opener"].isdisjoint(first)
        if not (opens or says(opening, "shown") or (first == ("with",) and self._confirms(at + 1))):
            return None
        for proper in (True, False):
            end = self._run(at, proper)
            while end > at and (terms[end - 1].cue in _LOOSE or self._dangles(end)):
                end -= 1
            unfinished = end < len(terms) and terms[end].cue in _UNFINISHED and not is_disease(terms[end])
            if self._is_telling(terms[at:end], proper) and not unfinished:
                return end
        return None

    def before_disease(self, at: int) -> int | None:
        """Where a formality that leads up to its disease ends."""
        terms = self._terms
        if (
            not self._fitting[True][at]
            or terms[at].cue in _LOOSE
            or terms[at].cue in (Cue.PREPOSITION, Cue.ASIDE)
        ):
            return None
        for proper in (True, False):
            end = self._run(at, proper)
            run = terms[at:end]
            if not self._is_telling(run, proper):
                continue
            last = next(term for term in reversed(run) if term.cue is not Cue.PREPOSITION)
            linked = says(last, "shown") or (self._is_standard(run) and last.cue not in SEPARATORS)
            if (linked or (last.cue is Cue.COMMA and self._confirms(at))) and self._describes(end):
                return end
        return None

    def _confirms(self, at: int) -> bool:
        return any(says(term, "shown") for term in self._terms[at : at + 5])

    def _dangles(self, end: int) -> bool:
        """Whether the last term opens what follows the formality."""
        last = self._terms[end - 1]
        return last.cue in (Cue.PREPOSITION, Cue.METHOD, Cue.DEFINED) or last.text.lower() in ("a", "the")

    def _describes(self, at: int) -> bool:
        """Whether a disease is named from here, perhaps after adjectives."""
        for term in self._terms[at : at + _REACH]:
            if is_disease(term) or is_stage(term) or term.cue is Cue.QUALIFIER:
                return True
            adjective = term.cue in (Cue.UNREAD, Cue.NON, Cue.FILLER, *SEPARATORS)
            if not (adjective or type(term.lexeme) is Biomarker or kind_of(term) is Kind.ANATOMY):
                break
        return False

    def _run(self, at: int, proper: bool) -> int:
        """Where the terms that could be part of a formality end. `proper` admits unknown capitalised names."""
        end, stop = at, min(len(self._terms), at + _LONGEST)
        while end < stop and self._fitting[proper][end]:
            end += 1
        return end

    def _fits(self, terms: Terms, at: int, proper: bool) -> bool:
        term = terms[at]
        if (self._titles and self._is_titled(term)) or term.text == "WHO":
            return True
        if term.cue is Cue.ASIDE:
            cited = len(words_of(term)) == 1 and term.text[1:-1].isdigit()
            return cited or all(self._fits(term.inner, i, proper) for i in range(len(term.inner)))
        if term.cue in _ENDS or (term.cue is Cue.UNREAD and not words_of(term)):
            return False
        if type(term.lexeme) is Quantity and (term.lexeme.unit or term.lexeme.form is Form.BOUND):
            # "At least 4 of the ACR criteria" is how that standard makes the diagnosis.
            counts = [each.text.lower() for each in terms[at + 1 : at + 3]] == ["of", "the"]
            return counts and not term.lexeme.unit and term.lexeme.interval.low > 1
        if term.cue is Cue.FILLER or (proper and term.cue is Cue.UNREAD and _is_proper(term, at)):
            return True
        if (
            is_disease(term)
            and term.text[0].isupper()
            and any(says(each, "standard") for each in terms[at + 1 : at + 2])
        ):
            return proper  # "The 2010 Rheumatoid Arthritis Classification Criteria".
        own = words_of(term)
        if own and not (own[0] in VOCABULARY or _NUMERAL.fullmatch(own[0])):
            return False
        before = [word for other in terms[max(at - 2, 0) : at] for word in words_of(other)][-1:]
        return all(
            word in VOCABULARY
            or _VERSION.fullmatch(word)
            or (_NUMERAL.fullmatch(word) and (previous in ROLES["versioned"] or after in ("th", "rd", "nd")))
            for previous, word, after in zip([*(before or [""]), *own], own, [*own[1:], ""], strict=False)
        )

    def _is_titled(self, term: Term) -> bool:
        at = bisect_right(self._titles, (term.end, 0)) - 1
        return at >= 0 and term.start < self._titles[at][1] and term.cue is not Cue.ASIDE

    def _is_standard(self, run: Terms) -> bool:
        return any(
            says(term, "standard")
            or says(term, "authority")
            or "WHO" in term.text
            or self._is_titled(term)
            or self._is_standard(term.inner)
            for term in run
        )

    def _is_telling(self, run: Terms, proper: bool) -> bool:
        """Whether the terms name a standard or a means, and are not silent already."""
        if all(term.cue in SILENT for term in run):
            # The "for" of "meets criteria for" would be taken to open a condition.
            return self._is_standard(run) and any(term.text == "for" for term in run)
        return self._is_standard(run) or (not proper and any(says(term, "means") for term in run))


def _is_proper(term: Term, at: int) -> bool:
    """Whether an unknown word is a name, and not just the first of its line."""
    return term.text[0].isupper() and (at > 0 or term.text.isupper())
