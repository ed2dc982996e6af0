"""Turns a phrase about treatment into atoms: by its frames where it has them, and else one name at a time."""

from msgspec.structs import replace

from satir.language import Mention
from satir.logic.atoms import Has, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, any_of, literals, negate
from satir.logic.intervals import EVER, NOW, Window
from satir.logic.treatments import LINES
from satir.terminology import Kind, Trait
from satir.trials.grammar.frames.modifiers import (
    deny,
    family_relations,
    is_unrelated,
    relevant_kind,
    take_qualifiers,
    take_redundant,
    take_relation,
    timed_atoms,
)
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.frames.timing import take_time
from satir.trials.grammar.frames.treatments.clause import read_clause
from satir.trials.grammar.frames.treatments.formula import formalise_clause
from satir.trials.grammar.frames.treatments.frame import Treatment, Use
from satir.trials.grammar.opaque import with_way_out
from satir.trials.grammar.parse.coordination import is_treatment
from satir.trials.grammar.parse.terms import Cue, Term, Terms, having, spell
from satir.trials.grammar.parse.treatments import WHOLE
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS

TREATMENTS = (Kind.DRUG, Kind.PROCEDURE)


def read_treatment_clause(terms: Terms, study: Study, demanded: bool) -> Formula | None:
    """The formula of a clause that the parser kept whole, or of a phrase with an outcome, count or dose."""
    whole = any(term.value == WHOLE for term in terms)
    named = any(type(term.lexeme) is Mention and term.lexeme.kind is Kind.DRUG for term in terms)
    clause = read_clause(terms) if whole or named or is_treatment(terms) else None
    if clause is None:
        return Opaque(spell(terms)) if whole else None
    frames = [each for group in clause.groups for each in group.treatments]
    # In a part of a sentence, "therapy" may be for a condition that another part names.
    if not whole and not any(map(_is_described, frames)):
        return None
    formula = formalise_clause(clause, study, demanded)
    barred = not demanded or all(group.denied for group in clause.groups)
    ever = any(type(atom) is Has and atom.window == EVER for atom, _ in literals(formula))
    vague = barred and ever and _is_vaguely_recent(terms)
    return with_way_out(formula, spell(terms), demanded) if vague else formula


def _is_vaguely_recent(terms: Terms) -> bool:
    """Whether "recent" is all that dates a treatment, so that one from long ago must not count."""
    words = [term.text.lower() for term in terms]
    dated = having(terms, Cue.TIME, Cue.NUMBER, Cue.CURRENT, Cue.ASIDE) or "most" in words
    return not dated and ("recent" in words or "recently" in words)


def _is_described(frame: Treatment) -> bool:
    if frame.purpose is not None or frame.outcomes or frame.count or frame.settings:
        return True
    return bool(frame.agent.names and (frame.dose or frame.stable or Use.ALLERGIC in frame.uses))


def read_line_count(limit: Formula, phrase: PhraseTerms, study: Study, demanded: bool) -> Formula:
    """Finish a limit on lines of therapy. Records count all lines, so a limit on one kind cannot rule out."""
    if type(limit) is not Within or limit.measure.concept != LINES:
        return limit
    phrase.take(Cue.PAST, Cue.TREATMENT, Cue.RELATION)
    phrase.drop(*(term for term in phrase.unused if term.text.lower() == "systemic"))
    named = {
        t.lexeme.concept: t
        for t in phrase.unused
        if type(t.lexeme) is Mention and t.lexeme.kind in TREATMENTS
    }
    phrase.drop(*named.values())
    if named.keys() <= set(map(study.named, WORDS["all_therapy"])):
        return limit
    return with_way_out(limit, spell(phrase.terms), demanded)


def read_treatment(
    term: Term, mention: Mention, phrase: PhraseTerms, study: Study, demanded: bool
) -> Formula:
    """One drug or procedure, with its relation (taking, taken, planned, allergic), time and denial."""
    chronic = study.terminology.has_trait(mention.concept, Trait.CHRONIC)
    take_redundant(term, Cue.TREATMENT, phrase)
    names = take_qualifiers(mention, phrase)
    naive = bool(phrase.take(Cue.NAIVE)) or "untreated" in names
    qualifiers = tuple(sorted(names - {"untreated"}))
    time = take_time(term, phrase, True, chronic, barred=not demanded)
    denied = bool(phrase.take(Cue.NEGATIVE)) or naive
    wanted = demanded != denied
    dated = naive or time.window is not None
    above = study.terminology.ancestors(mention.concept)
    sustained = not wanted and not above.isdisjoint(map(study.named, WORDS["sustained"]))
    if wanted and chronic and time.lasting and time.lasting.low > 0 and not dated:
        time = replace(time, window=NOW)
    relations = family_relations(phrase) or _treatment_relations(
        term, mention, phrase, dated, wanted, sustained
    )
    parts = timed_atoms(mention, relations, time, qualifiers)
    if is_unrelated(mention, study):
        # Its own "other" may set aside a treatment that an inclusion names, so only a neighbour's is dropped.
        phrase.drop(*(other for other in phrase.has(Cue.OTHER) if other.copied))
    windowed = time.window and time.window != EVER
    if not wanted and study.is_broad(mention.concept) and not qualifiers and not windowed:
        parts.append(relevant_kind(term))
    formula = all_of(*parts) if len(parts) > 1 else parts[0]
    if wanted and time.lasting and time.lasting.low <= 0:
        formula = any_of(negate(parts[0]), *parts[1:])  # None at all is also less than the limit.
    unmarked = not having(phrase.terms, Cue.PAST, Cue.TIME, Cue.RELATION, Cue.CURRENT, Cue.NAIVE)
    if unmarked and mention.concept in study.interventions:
        formula = with_way_out(formula, f"{term.text}, other than what the trial gives", wanted)
    return deny(formula, phrase, demanded) if denied else formula


def _treatment_relations(
    name: Term, mention: Mention, phrase: PhraseTerms, dated: bool, wanted: bool, sustained: bool
) -> list[tuple[Relation, Window]]:
    """The relations of which any one will do, each with its window if no time is given."""
    cues = {term.value for term in having(phrase.terms, Cue.RELATION)}
    past = bool(having(phrase.terms, Cue.PAST))
    phrase.take(Cue.EITHER_SUSPECTED)
    if take_relation("allergic", phrase):
        return [(Relation.ALLERGIC, EVER)]
    drug = mention.kind is Kind.DRUG
    done, doing = (Relation.TAKEN, Relation.TAKING) if drug else (Relation.UNDERGONE, Relation.UNDERGOING)
    on = any(term.text.lower() in ("on", "under") and term.end <= name.start for term in phrase.terms)
    current = on or bool(having(phrase.terms, Cue.CURRENT))
    taking, taken = take_relation("taking", phrase), take_relation("taken", phrase) or "failed" in cues
    if take_relation("planned", phrase):
        return [(Relation.PLANNED, NOW), *([(done, EVER)] if wanted or past else [])]
    if dated or past or (taken and not current):
        return [(done, EVER)]
    now = (doing, NOW) if drug or taking or current or sustained else (done, EVER)
    return [now, (Relation.PLANNED, NOW)] if wanted and not current and not (drug and taking) else [now]
