"""Adds what a record's courses of treatment show together to what its statements show one by one."""

from collections.abc import Sequence

from satir.logic.atoms import Aspect, Has, Measure
from satir.logic.treatments import COURSE_ASPECTS, LINES
from satir.matching.check.belief import Belief
from satir.matching.check.treatments.allergies import clear_allergy
from satir.matching.check.treatments.amounts import believe_amount
from satir.matching.check.treatments.denials import clear_by_denial, only_named
from satir.matching.check.treatments.history import History
from satir.matching.check.treatments.washouts import clear_washout, has_stopped
from satir.patients.record import Fact
from satir.terminology import Kind, Terminology


class Treatments:
    def __init__(
        self, facts: Sequence[Fact], present: Sequence[Fact], absent: Sequence[Fact], terminology: Terminology
    ) -> None:
        self._history = History(facts, present, absent, terminology)

    def revise(self, variable: Has | Measure, stated: Belief | None) -> Belief | None:
        history = self._history
        if type(variable) is Measure:
            lasting = (
                variable.aspect is Aspect.DURATION and history.terminology.kind(variable.concept) is Kind.DRUG
            )
            if lasting or variable.aspect in COURSE_ASPECTS or variable.concept == LINES:
                return believe_amount(variable, stated, history)
            return stated
        if variable.approximate or (stated and not stated.doubt):
            return stated
        found = history.believe(variable) or has_stopped(variable, history) or history.still_taken(variable)
        return found or stated

    def clearance(self, atom: Has) -> Belief | None:
        """What passes an atom that is only barred."""
        history = self._history
        found = clear_allergy(atom, history) or clear_washout(atom, history)
        if found and not found.doubt:
            return found
        return clear_by_denial(atom, history) or found or only_named(atom, history)
