"""An open requirement to the way that it probably goes, with the assumptions that take it there.

Besides a case's own assumptions, it uses those that only favour the patient and so cannot change a verdict: that what
the chart is silent on does not exclude.
"""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from satir.logic.atoms import LEVELS, Has, Measure, Opaque
from satir.logic.evaluate import evaluate
from satir.logic.programs import Unread, Variable
from satir.matching.check.belief import Belief
from satir.matching.check.case import Case
from satir.matching.check.unaffected import rank_if_unaffected
from satir.patients.record import Source
from satir.trials.reading import Side


class Leaning(Struct, frozen=True):
    holds: bool
    assumed: dict[Variable, Belief]  # Those without which it would stay open.


def leaning(case: Case, number: int) -> Leaning | None:
    formula, uses = case.requirements[number].formula, case.uses[number]
    assumed = {variable: case.assumed[variable] for variable, _ in uses if variable in case.assumed}
    if case.outlook(number) is None:
        if not (favourable := dict(_favourable(case, number))):
            return None
        assumed |= favourable
    values = {variable: case.proved[variable] for variable, _ in uses if variable in case.proved}
    values |= {variable: each.value for variable, each in assumed.items()}
    holds = evaluate(formula, number, values)
    if holds is None:
        return None
    if len(assumed) == 1:
        return Leaning(holds, assumed)
    # Guesses about unread words go first, since the record's facts make the better reason.
    for variable in sorted(assumed, key=lambda variable: type(variable) is not Unread):
        value = values.pop(variable)
        if evaluate(formula, number, values) is holds:
            del assumed[variable]
        else:
            values[variable] = value
    return Leaning(holds, assumed)


def _favourable(case: Case, number: int) -> Iterator[tuple[Variable, Belief]]:
    """What silence makes of the variables that could exclude the patient, and have no value yet."""
    evidence, requirement, uses = case.evidence, case.requirements[number], case.uses[number]
    if (silence := evidence.silence) is None:
        return

    def has(concept: str) -> bool:
        return any(fact.source is not Source.DISCUSSION for fact in evidence.mentions(concept))

    def unmentioned(atom: Has) -> Belief | None:
        return silence.on_atom(atom, evidence.counting(atom))

    # An exclusion that was not read at all is one atom, which is true if the patient is not excluded.
    if type(requirement.formula) is Opaque and requirement.side is Side.EXCLUSION:
        if belief := silence.on_words(requirement.text, has):
            yield uses[0][0], replace(belief, value=True)
        return
    wanted = {variable for variable, positive in uses if positive}
    # Unread words beside a test that was not done are usually about that test.
    untested = any(
        type(variable) is Measure
        and variable.aspect in LEVELS
        and variable not in case.proof
        and variable not in case.assumed
        for variable, _ in uses
    )
    for variable, _ in uses:
        if variable in case.proof or variable in case.assumed:
            continue
        if type(variable) is Measure:
            belief = rank_if_unaffected(variable, unmentioned, evidence.terminology)
        elif variable in wanted:
            continue
        elif type(variable) is Has:
            belief = unmentioned(variable)
        else:
            belief = (
                silence.on_words(variable.text, has) if type(variable) is Unread and not untested else None
            )
        if belief:
            yield variable, belief
