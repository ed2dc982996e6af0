"""Finds the conditions and treatments that a phrase names, and passes each to its reader."""

from msgspec.structs import replace

from satir.language import Mention
from satir.logic.atoms import Opaque
from satir.logic.formulas import Formula
from satir.terminology import Kind, Trait
from satir.trials.grammar.frames.condition import read_condition
from satir.trials.grammar.frames.implied_disease import implied_disease
from satir.trials.grammar.frames.phrase_terms import PhraseTerms
from satir.trials.grammar.frames.treatment import TREATMENTS, read_treatment
from satir.trials.grammar.parse.terms import Cue, Term, spell
from satir.trials.grammar.study import Study


def read_names(phrase: PhraseTerms, study: Study, demanded: bool) -> list[Formula]:
    named = [(term, mention) for term in phrase.unused if (mention := _clinical_mention(term, study))]
    if not named and (implied := implied_disease(phrase, study, demanded)):
        named = [implied]
    if len(named) == 2 and (narrower := _narrower(named[0][1], named[1][1], study)) is not None:
        phrase.drop(named.pop(1 - narrower)[0])
    if demanded and len(named) > 2:
        return []
    one_tumour = demanded and _is_site_and_histology([mention for _, mention in named], study)
    found: list[Formula] = [Opaque(spell(phrase.terms))] if len(named) > 1 and not one_tumour else []
    for term, mention in reversed(named):
        phrase.drop(term)
        # Of two names, one describes the other ("cancer surgery"), and only the trial's own is surely wanted.
        if len(named) == 1 or not demanded or one_tumour or study.is_about(mention.concept):
            read = read_treatment if mention.kind in TREATMENTS else read_condition
            found.append(read(term, mention, phrase, study, demanded))
    return found


def _is_site_and_histology(mentions: list[Mention], study: Study) -> bool:
    """Whether two names describe one tumour, as in "lung cancer of adenocarcinoma histology"."""
    terminology = study.terminology
    cancers = [m.concept for m in mentions if study.named("solid tumor") in terminology.ancestors(m.concept)]
    vague = [concept for concept in cancers if terminology.has_trait(concept, Trait.GENERIC)]
    return len(mentions) == len(cancers) == 2 and len(vague) == 1


def _narrower(first: Mention, second: Mention, study: Study) -> int | None:
    """Which of two names says all that both do, as in "cisplatin chemotherapy"."""
    if second.concept in study.terminology.ancestors(first.concept) and not second.qualifiers:
        return 0
    return (
        1 if first.concept in study.terminology.ancestors(second.concept) and not first.qualifiers else None
    )


def _clinical_mention(term: Term, study: Study) -> Mention | None:
    mention, terminology = term.lexeme, study.terminology
    if term.cue is not Cue.HEAD or type(mention) is not Mention:
        return None
    if mention.kind is Kind.ORGANISM:
        infections = terminology.effects(mention.concept)
        broadest = [c for c in infections if all(c in terminology.ancestors(other) for other in infections)]
        return replace(mention, concept=broadest[0], kind=Kind.CONDITION) if broadest else None
    if mention.kind.family is Kind.CONDITION:
        return None if mention.concept == study.named("disease") else mention
    if mention.concept in (study.named("treatment"), study.named("medication")):
        return None
    return mention if mention.kind in TREATMENTS else None
