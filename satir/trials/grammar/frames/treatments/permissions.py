"""Applies a sentence that allows some treatments to the bar before it, which still holds for all the others."""

from msgspec import structs

from satir.logic.atoms import Atom, Has
from satir.logic.formulas import FALSE, Formula, all_of, any_of, literals, negate, rewrite
from satir.logic.intervals import EVER
from satir.logic.relations import TREATED
from satir.logic.treatments import Detail
from satir.trials.grammar.frames.treatments.agents import is_anticancer
from satir.trials.grammar.frames.treatments.words import Role, words_of
from satir.trials.grammar.opaque import with_way_out
from satir.trials.grammar.parse.terms import Terms
from satir.trials.grammar.study import Study


def with_permission(head: Formula, allowed: Terms, text: str, study: Study, demanded: bool) -> Formula | None:
    """None unless the bar is on treatments alone, and the permission names a treatment or the time around surgery."""
    bar = negate(head) if demanded else head
    atoms = [(atom, barred) for atom, barred in literals(bar) if type(atom) is Has]
    if not atoms or not all(barred and atom.relation in TREATED for atom, barred in atoms):
        return None
    words, terminology = words_of(allowed), study.terminology
    early = any(word.role is Role.SETTING and word.value != Detail.ADVANCED for word in words)
    named = {each for word in words if word.role is Role.AGENT and (each := terminology.resolve(word.value))}
    roles = [word.role for word in words if word.role in (Role.AGENT, Role.SETTING, Role.DISEASE, Role.NOUN)]
    if not (named or early) or roles[0] is Role.DISEASE or (Role.NOUN in roles and not early):
        return None

    def still_barred(atom: Atom, _barred: bool) -> Formula:
        if type(atom) is not Has:
            return atom
        if early and atom.window == EVER and is_anticancer(atom.concept, study):
            details = {*atom.qualifiers, Detail.ADVANCED.value} - {Detail.OWN_CANCER}
            return structs.replace(atom, qualifiers=tuple(sorted(details)))
        if early or not named.isdisjoint(terminology.ancestors(atom.concept)):
            return FALSE
        return structs.replace(atom, besides=tuple(sorted({*atom.besides, *named})))

    strict = rewrite(bar, still_barred)
    if demanded:
        return all_of(negate(strict), with_way_out(head, text, demanded))
    return any_of(strict, with_way_out(head, text, demanded))
