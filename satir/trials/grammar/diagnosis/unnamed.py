"""Names the disease under study in a line that only dates it: "diagnosed within a year"."""

from msgspec.structs import replace

from satir.language import Mention
from satir.terminology import Kind
from satir.trials.grammar.diagnosis.words import ROLES, words_of
from satir.trials.grammar.parse.terms import SILENT, Cue, Term, Terms, having
from satir.trials.grammar.study import Study

_DATING = SILENT | {Cue.TIME, Cue.NUMBER, Cue.DURATION, Cue.DISEASE, Cue.MUST, Cue.COLON, Cue.STOP}


def name_unnamed(terms: Terms, study: Study) -> list[Term]:
    rest = (term for term in terms if term.cue not in _DATING)
    plain = all(ROLES["dating"].issuperset(words_of(term)) for term in rest)
    said = {word for term in terms for word in words_of(term)} if plain else set()
    dated = said & {"diagnosed", "diagnosis"} or ("duration" in said and said & {"disease", "illness"})
    if not (dated and study.disease and having(terms, Cue.TIME, Cue.NUMBER)):
        return list(terms)
    start = terms[0].start
    mention = Mention(start, start, "the disease", ("the", "disease"), study.disease, Kind.CONDITION)
    kept = (term if term.cue in _DATING else replace(term, cue=Cue.FILLER) for term in terms)
    return [Term(Cue.HEAD, start, start, mention.text, lexeme=mention), *kept]
