"""Turns each wording of "measurable or evaluable disease" into one name, and its usual definition into a filler."""

from msgspec.structs import replace

from satir.language import Mention, Quantity
from satir.terminology import Kind
from satir.trials.grammar.diagnosis.formalities import FORMALITY, VOCABULARY
from satir.trials.grammar.diagnosis.words import ROLES, says, words_of
from satir.trials.grammar.parse.terms import SEPARATORS, SILENT, Cue, Term, Terms, having, merged
from satir.trials.grammar.study import Study

EVALUABLE = "evaluable"  # The value of a name for which disease that cannot be measured will do.
_NAME = ROLES["measurable"] | ROLES["lesion"] | ROLES["sizing"]
_KEYS = ROLES["measurable"] | ROLES["irradiated"]
_DEFINITION = _NAME | VOCABULARY | ROLES["defining"] | ROLES["irradiated"]
_GROWTH = frozenset({"progression", "progressed", "progressive", "progressing", "growth", "grown"})
_LARGEST_MM = 20  # Older standards ask for so much. A trial that asks for more means it.
_LONGEST = 14


def mark_measurable(terms: Terms, study: Study) -> list[Term]:
    if _KEYS.isdisjoint([word for term in terms for word in words_of(term)]):
        return list(terms)
    found: list[Term] = []
    at, named = 0, False
    while at < len(terms):
        if end := _name_end(terms, at, study):
            found.append(_name(terms[at:end], study))
            named, stop = True, _sentence_end(terms, end)
            if _defines(terms[end:stop]):
                found.append(merged(terms[end:stop], Cue.FILLER, FORMALITY))
                end = stop
            elif any(says(term, "irradiated") for term in terms[end:stop]):
                # It is the lesion that was not irradiated, and the patient may have been.
                found.append(merged(terms[end:stop]))
                end = stop
        elif named and terms[at - 1].cue in (Cue.PERIOD, Cue.STOP) and _is_remark(terms, at):
            end = _sentence_end(terms, at)
            found.append(merged(terms[at:end], Cue.FILLER, FORMALITY))
        else:
            found.append(terms[at])
        at = end or at + 1
    return found


def _name_end(terms: Terms, at: int, study: Study) -> int | None:
    """Where "at least one measurable target lesion" or "disease that is measurable" ends."""
    counted = type(number := terms[at].lexeme) is Quantity and number.interval.low == 1 and not number.unit
    if not counted and (terms[at].cue in SILENT or terms[at].cue in SEPARATORS):
        return None
    end, seen, stop = None, set[str](), min(len(terms), at + _LONGEST)
    for index in range(at + counted, stop):
        term = terms[index]
        linking = bool(seen & ROLES["lesion"]) and not end and term.text.lower() in ("that is", "which", "is")
        own = type(term.lexeme) is Mention and study.is_about(term.lexeme.concept)
        if own and not end and seen & ROLES["measurable"]:  # "A measurable GIST lesion".
            continue
        if term.cue in (Cue.PERIOD, Cue.STOP, Cue.COLON) or not (linking or _NAME.issuperset(words_of(term))):
            break
        seen.update(words_of(term))
        closing = says(term, "lesion") or says(term, "measurable")
        if closing and seen & ROLES["measurable"] and seen & ROLES["lesion"]:
            end = index + 1
    said = {word for term in terms[at:end] for word in words_of(term)}
    alone = said & {"non", "nonmeasurable"} and not said & {"or", "and", "evaluable"}
    denied = having(terms[max(at - 2, 0) : at], Cue.NON) or (alone and not having(terms[at:end], Cue.SLASH))
    return None if denied else end


def _name(terms: Terms, study: Study) -> Term:
    name = merged(terms, Cue.HEAD)
    loose = not {"evaluable", "assessable", "non", "nonmeasurable"}.isdisjoint(words_of(name))
    concept = study.named("measurable disease")
    mention = Mention(name.start, name.end, name.text, words_of(name), concept, Kind.FINDING)
    return replace(name, lexeme=mention, value=EVALUABLE if loose else "")


def _sentence_end(terms: Terms, at: int) -> int:
    ends = (Cue.PERIOD, Cue.STOP, Cue.LIST)
    return next((index for index in range(at, len(terms)) if terms[index].cue in ends), len(terms))


def _is_remark(terms: Terms, at: int) -> bool:
    """Whether a sentence only says which lesions count as measurable."""
    sentence = terms[at : _sentence_end(terms, at)]
    return any(says(term, "lesion") or says(term, "measurable") for term in sentence) and _defines(sentence)


def _defines(terms: Terms) -> bool:
    """Whether the terms say no more than the standards do of a lesion's size and earlier irradiation."""
    allowed = _DEFINITION | _GROWTH if any(says(term, "irradiated") for term in terms) else _DEFINITION
    return bool(terms) and terms[-1].cue is not Cue.COLON and all(_fits(term, allowed) for term in terms)


def _fits(term: Term, allowed: frozenset[str]) -> bool:
    if term.cue is Cue.ASIDE:
        return all(_fits(inner, allowed) for inner in term.inner)
    if term.cue is Cue.ALLOWED and "not " in term.text.lower() and "consider" not in term.text.lower():
        return False  # "Is not required".
    if type(number := term.lexeme) is Quantity:
        limits = {"mm": _LARGEST_MM, "cm": _LARGEST_MM / 10, "": 1.1}
        return number.interval.low <= limits.get(number.unit, -1) or words_of(term)[0].startswith("20")
    if term.cue in SILENT or term.cue is Cue.TIME:
        return True
    return all(word in allowed or word[0].isdigit() for word in words_of(term))
