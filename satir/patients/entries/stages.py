"""A stage, given with a problem or as a result of its own, to the stage of one of the patient's diseases."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from msgspec.structs import replace

from satir.language import Grade
from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import Window
from satir.patients.coded import Certainty, Coded, Entry, Problem, Result, Status
from satir.patients.entries.dates import dated
from satir.patients.entries.names import Names
from satir.patients.entries.outcome import UNKNOWN_NAME, UNKNOWN_STAGE, Outcome
from satir.patients.entries.wording import cued, loinc, plain, written_value
from satir.patients.record import Amount, Assertion, Fact
from satir.patients.timeline.cancer import primary_cancer

_LONGEST_STAGE = 4  # A code such as "IIIA" is its own name.


class Stages:
    """Gives a stage to the cancer that the result names, or else to the chart's primary cancer."""

    def __init__(self, entries: Sequence[Entry], names: Names) -> None:
        self._entries, self._names = entries, names

    def is_stage(self, result: Result) -> bool:
        wordings = self._names.spelled_out(result.coded).wordings
        if role := loinc(result.coded)[0]:
            return role == "stage"
        if wordings:
            return bool(cued("stage", wordings)) or plain(wordings[0]).lower() == "stage"
        return bool(result.problems) and "stage" in self._value(result).name.lower()

    def read(self, result: Result, when: Window) -> Outcome:
        stage = self._value(result)
        if is_unreadable(stage, self._names):
            return Outcome(unread=UNKNOWN_STAGE)
        named = result.problems or ([Problem(coded=Coded(result.focus))] if result.focus else [])
        cancer = self._cancer_among(named) if named else self._primary
        facts = staged([cancer], stage, when, self._names) if cancer else []
        return Outcome(facts, unread=UNKNOWN_NAME if cancer and stage.name and not facts else "")

    def _value(self, result: Result) -> Coded:
        value = result.value
        return self._names.spelled_out(value) if isinstance(value, Coded) else Coded(written_value(result))

    @cached_property
    def _primary(self) -> Fact | None:
        return self._cancer_among(each for each in self._entries if isinstance(each, Problem))

    def _cancer_among(self, problems: Iterable[Problem]) -> Fact | None:
        facts = (
            replace(fact, doubt=fact.doubt or "the cancer is not confirmed")
            if problem.certainty is Certainty.UNSURE
            else fact
            for problem in problems
            if problem.status not in (Status.OVER, Status.REMISSION, Status.VOID)
            if not problem.secondary and problem.certainty is not Certainty.REFUTED
            for fact in self._names.problems(problem.coded)
        )
        return primary_cancer(facts, self._names.terminology)


def is_unreadable(stage: Coded, names: Names) -> bool:
    """Whether it has only codes, and neither they nor the terminology spell it out."""
    return bool(stage.codes) and not names.spelled_out(stage).wordings and _amount(stage, names) is None


def staged(diagnoses: Sequence[Fact], stage: Coded, when: Window, names: Names) -> list[Fact]:
    """The first diagnosis with its stage, if that can be read."""
    amount = _amount(names.spelled_out(stage), names)
    for fact in diagnoses if amount else ():
        stated = fact.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN) and fact.amount is None
        if stated and fact.relation is Relation.DIAGNOSIS:
            return [dated(replace(fact, amount=amount), when, names.terminology)]
    return []


def _amount(stage: Coded, names: Names) -> Amount | None:
    codes = (code.code for code in stage.codes if len(code.code) <= _LONGEST_STAGE)
    for wording in (*map(plain, stage.wordings), *codes):
        for lexeme in names.scan(wording if "stage" in wording.lower() else f"stage {wording}"):
            if isinstance(lexeme, Grade) and lexeme.aspect is Aspect.STAGE:
                return Amount(lexeme.interval, Aspect.STAGE)
    return None
