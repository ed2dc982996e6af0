"""Marks the phrases that add no demand to a criterion, so that they do not become opaque atoms.

They are a moment that means now ("at the time of consent"), a standard or record ("per RECIST 1.1"), a bracket
that only informs ("see Section 5"), and an appeal to the investigator, which becomes one term of judgement.
"""

import re
from collections.abc import Callable

from msgspec.structs import replace

from satir.caches import kept
from satir.language.lexemes import Form, Mention, Quantity
from satir.trials.grammar.parse.formality_words import OPINION, pattern_of, says, spelt, words_of
from satir.trials.grammar.parse.remarks import is_about_testing
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, having, merged, spell
from satir.trials.grammar.word_classes import FORMALITIES, WORDS

_REACH = 24  # Terms in the longest such phrase.
_NAMING = SILENT - {Cue.VERB, Cue.PERIOD, Cue.PERSON} | {Cue.UNREAD, Cue.SLASH, Cue.DISEASE, Cue.CURRENT}
_OPENING_CUES = frozenset({Cue.ASIDE, Cue.PAST, Cue.METHOD})
_APPEALING = ("in", "per", "at", "as", "according", "based", "by")
_MANUALS = ("DSM", "ICD")
_LOOSE_ENDS = frozenset(
    {"the", "a", "an", "or", "and", "/", "-", "in", "into", "on", "at", "by", "to", "as", "of"}
)
_EDITION = re.compile(
    r"\W*(?:v|ver|version|edition|ed|revision|revised|tr|[ivx]+|v?\d[\d.]*(?:st|nd|rd|th)?)?\W*", re.I
)
_REFERENCE = re.compile(
    r"\W*(?:(?:appendix|section|table|annex|attachment) [\w.]+|(?:day|week|visit) -?[01]|visit 2"
    r"|(?:if|as|where|when) (?:applicable|appropriate)"
    r"|[\w-]+ et al\b[^()]{0,40}|(?:see|cf|refer to)\W+(?:also )?(?:inclusion|exclusion|criteri|item|point)[^()]{0,30}"
    r"|(?:19|20)\d\d|[\w-]+ ?[®™])\W*",
    re.I,
)
_POINTS_AHEAD = re.compile(r"\b(?:following|below|follows|these)\b", re.I)
_MANUAL = re.compile(r"(?:DSM[- ]*(?:IV|V|III|[345])(?:[- ]*TR?)?|ICD[- ]*(?:9|10|11))\b")
_INITIALS = re.compile(r"[(\[](?=\w*[A-Z]\w*[A-Z]|[a-z]{1,2}-?[A-Z])[A-Za-z][A-Za-z\d-]{1,9}[)\]]")


def mark_idle_phrases(terms: Terms) -> list[Term]:
    found: list[Term] = []
    at = 0
    while at < len(terms):
        term, length = terms[at], 1
        if term.cue not in _OPENING_CUES and not _may_open_one(term.text):
            found.append(term)
            at += 1
            continue
        ahead = terms[at : at + _REACH]
        if term.cue is Cue.ASIDE:
            found.append(_bracket(term))
        elif having(found[-1:], Cue.TIME) and (length := _nor_now(ahead)):
            found.append(term)
        elif length := _appeal(ahead):
            found.append(merged(ahead[:length], Cue.JUDGEMENT, OPINION))
        elif length := _moment(ahead) or _source(ahead):
            found += [replace(each, cue=Cue.FILLER, value="") for each in ahead[:length]]
        else:
            found.append(term)
        at += length or 1
    return found


@kept(1 << 13)
def _may_open_one(text: str) -> bool:
    word = text.lower()
    listed = word in FORMALITIES["moment_opener"] or word in FORMALITIES["source_opener"]
    keyed = pattern_of("moment_key").search(" ".join(words_of(text))) is not None
    return listed or keyed or word.partition(" ")[0] in _APPEALING or text.startswith(_MANUALS)


def _bracket(aside: Term) -> Term:
    inner = mark_idle_phrases(aside.inner)
    unread = all(term.cue in SILENT or term.cue is Cue.UNREAD for term in inner)
    idle = (
        all(term.cue in SILENT for term in inner)
        or (unread and _INITIALS.fullmatch(aside.text))
        or (says(inner, "source_key") and all(map(_may_name_a_source, inner)))
        or is_about_testing(inner)
        or (_gives_a_reason(inner) and not having(inner, Cue.ALLOWED, Cue.EXCEPT, Cue.NUMBER, Cue.TIME))
        or _REFERENCE.fullmatch(aside.text)
        or (says(inner[:4], "notice") and not having(inner, Cue.HEAD, Cue.ALLOWED, Cue.EXCEPT))
    )
    if len(inner) == 1 and inner[0].value == OPINION:
        return inner[0]
    return replace(aside, cue=Cue.FILLER if idle else Cue.ASIDE, inner=tuple(inner))


def _nor_now(terms: Terms) -> int:
    """The length of "prior and no concurrent" after "4 weeks since". The washout already covers today."""
    cues = [term.cue for term in terms[:5]]
    if cues[:3] != [Cue.PAST, Cue.AND, Cue.NOT] or Cue.CURRENT not in cues[3:]:
        return 0
    return 4 if cues[3] is Cue.CURRENT else 5 if cues[3] is Cue.OTHER else 0


def _gives_a_reason(terms: Terms) -> bool:
    opening = f"{spelt(terms[:5])} "
    return any(opening.startswith(f"{words} ") for words in WORDS["rationale"])


def _run(terms: Terms, belongs: Callable[[Term], bool]) -> int:
    """How many terms from the start belong, not counting connectives at the end."""
    length = next((at for at, term in enumerate(terms) if at and not belongs(term)), len(terms))
    while length and terms[length - 1].text.lower() in _LOOSE_ENDS:
        length -= 1
    return length


def _is_made_of(term: Term, *classes: str) -> bool:
    return all(any(word in FORMALITIES[name] for name in classes) for word in words_of(term.text))


def _appeal(terms: Terms) -> int:
    """The length of "in the investigator's opinion" or "as judged by the treating physician"."""
    opener = terms[0].text.lower().partition(" ")[0]
    if opener not in _APPEALING or not _is_made_of(terms[0], "judging", "judge"):
        return 0
    length = _run(terms, lambda term: term.text != "." and _is_made_of(term, "judging", "judge"))
    return length if says(terms[:length], "judge") else 0


def _moment(terms: Terms) -> int:
    """The length of "at the time of signing consent" or "prior to the first dose of study drug"."""
    opener = terms[0].text.lower()
    if opener not in FORMALITIES["moment_opener"] and not (
        terms[0].cue is Cue.FILLER and says(terms[:1], "moment_key")
    ):
        return 0
    length = _run(terms, lambda term: term.text not in ".,;:" and _is_made_of(term, "moment", "moment_key"))
    own = terms[:length]
    goes_on = any(term.text.lower() == "of" for term in terms[length : length + 1])
    if (
        goes_on
        or not says(own, "moment_key")
        or (opener in ("during", "in") and "screening" not in spell(own).lower())
    ):
        return 0
    # "First" dates a visit or a dose, and "at screening and on treatment" is more than one moment.
    vague = "first" in words_of(own[-1].text) or (opener in ("on", "by") and not says(own[:5], "moment_key"))
    later = having(own, Cue.AND, Cue.OR) and not says(own[-2:], "moment_key")
    return 0 if vague or later or (terms[0].cue is Cue.FILLER and having(own, Cue.TREATMENT)) else length


def _source(terms: Terms) -> int:
    """The length of "according to the 2010 ACR/EULAR criteria" or "by the Cockcroft-Gault formula"."""
    if manual := _MANUAL.match(spell(terms[:7]) if terms[0].text.startswith(_MANUALS) else ""):
        return sum(term.start < terms[0].start + manual.end() for term in terms[:7])
    if terms[0].cue is not Cue.METHOD and terms[0].text.lower() not in FORMALITIES["source_opener"]:
        return 0
    length = _run(terms, _may_name_a_source)
    keys = [at for at in range(1, length) if says(terms[at - 1 : at + 1], "source_key")]
    if not keys or _POINTS_AHEAD.search(spell(terms[1 : length + 1])):
        return 0
    end = keys[0] + 1
    for at in range(end, length):
        term = terms[at]
        named = term.text[:1].isupper() or says([term], "source_key") or term.cue is Cue.ASIDE
        if named or _EDITION.fullmatch(term.text):
            end = at + 1
        elif term.text.lower() not in ("in", "for", "of", "the", "and", "on"):
            break
    rest = terms[end:]
    return 0 if having(rest[:1], Cue.COLON, Cue.LIST) or (not rest and len(terms) == _REACH) else end


def _may_name_a_source(term: Term) -> bool:
    if type(term.lexeme) is Quantity:
        return term.lexeme.form is Form.VALUE and not term.lexeme.unit
    if term.cue is Cue.ASIDE:
        return all(map(_may_name_a_source, term.inner))
    if term.text.isdigit() or term.text.lower() in (
        "patient",
        "patient's",
        "subject's",
        "participant's",
        "subject",
    ):
        return True
    titled = type(term.lexeme) is Mention and term.text.istitle()
    return term.cue in _NAMING or titled or term.text.lower() in ("solid tumors", "solid tumours", "events")
