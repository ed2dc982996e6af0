"""Has a language model answer what the solver left open in the listed trials, and lets Z3 decide again.

For each trial, the model answers the open variables from the chart. A second call, which is shown none of those
answers, then reads each criterion that rules the patient out, whether the model or the grammar decided it. A failure
that it does not confirm is no longer proof. Each trial is read alone, so no verdict depends on what else is listed.
"""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Literal

from msgspec.structs import replace

from satir.llm import Model, Stage
from satir.llm.lists import Entries, Entry, ask_each
from satir.logic import programs
from satir.logic.atoms import Opaque
from satir.logic.formulas import negate
from satir.logic.programs import Variable
from satir.matching.check.belief import Belief
from satir.matching.check.case import Case, Status, Verdict, best_case
from satir.matching.explain.criteria import ANSWER
from satir.matching.explain.quotes import answer_behind
from satir.patients.record import Record
from satir.screening.model.asks import Ask, asks_of
from satir.screening.model.beliefs import Answered, Believer
from satir.screening.model.citations import Citations, Cited, UnsupportedError
from satir.screening.model.passages import Passages
from satir.terminology import Terminology
from satir.trials.reading import Side

TRIALS_AT_ONCE = 4
_QUESTIONS_AT_ONCE = 40

_Key = tuple[str, Side]


class Ruling(Entry):
    reason: str
    evidence: list[Cited]
    outcome: Literal["keeps_out", "lets_in", "unclear"]


DECIDE = Stage("decide", Entries[Answered])
CONFIRM = Stage("confirm", Entries[Ruling])


class Decider:
    def __init__(self, model: Model, record: Record, terminology: Terminology) -> None:
        self._model, self._record, self._terminology = model, record, terminology
        self._passages = Passages(record, terminology)
        self._citations = Citations(self._passages, terminology)
        self._believer = Believer(model.name, self._citations, terminology)
        self.unanswered: list[str] = []  # The questions that got no answer which passed the checks.

    def decide(self, trials: Sequence[tuple[str, Case]], whole: bool) -> list[Case]:
        """Takes each trial's title and best case. Unless `whole`, one that stays ruled out is asked nothing more."""
        with ThreadPoolExecutor(TRIALS_AT_ONCE) as pool:
            try:
                return list(pool.map(lambda each: self._decide(each[0], each[1], whole), trials))
            except BaseException:
                self._model.stop()
                raise

    def _decide(self, title: str, best: Case, whole: bool) -> Case:
        cases, confirmed = [best, *best.rivals], set[_Key]()
        if not whole and best.verdict is Verdict.INELIGIBLE:
            cases = self._confirmed(title, cases, confirmed)
        asked = [case for case in cases if case.verdict is not Verdict.INELIGIBLE] or (cases if whole else [])
        beliefs = self._answers(title, asked)
        cases = [_with_answers(case, beliefs) for case in cases]
        return best_case(self._confirmed(title, cases, confirmed))

    def _answers(self, title: str, cases: Sequence[Case]) -> dict[Ask, Belief]:
        asks = list(dict.fromkeys(ask for case in cases for ask in asks_of(case, self._terminology)))
        # What a second reading would not confirm is not asked a third time.
        settled = {
            (case.requirements[variable.requirement].text, case.requirements[variable.requirement].side)
            for case in cases
            for variable in case.given
            if isinstance(variable, programs.Unread)
        }
        asks = [ask for ask in asks if (ask.criterion, ask.side) not in settled]

        def faults(at: int, reply: Answered) -> Iterator[str]:
            try:
                self._believer.belief(asks[at], reply)
            except UnsupportedError as fault:
                yield str(fault)

        context = self._context(title, [f"{ask.criterion} {ask.question}" for ask in asks])
        things = [ask.given() for ask in asks]
        replies = ask_each(self._model, DECIDE, "questions", things, faults, context, _QUESTIONS_AT_ONCE)
        self.unanswered += [ask.question for ask, reply in zip(asks, replies, strict=True) if reply is None]
        found = {
            ask: self._believer.belief(ask, reply) for ask, reply in zip(asks, replies, strict=True) if reply
        }
        return {ask: belief for ask, belief in found.items() if belief}

    def _confirmed(self, title: str, cases: list[Case], confirmed: set[_Key]) -> list[Case]:
        """The cases, with each failure that a second reading does not bear out left open. Adds to `confirmed`."""
        while keys := list(
            dict.fromkeys(key for case in cases for key in _failures(case) if key not in confirmed)
        ):
            rulings = dict(zip(keys, self._rulings(title, keys), strict=True))
            confirmed.update(keys)
            cases = [self._without_unconfirmed(case, rulings) for case in cases]
        return cases

    def _rulings(self, title: str, keys: Sequence[_Key]) -> list[Ruling | None]:
        def faults(at: int, ruling: Ruling) -> Iterator[str]:
            try:
                if ruling.outcome == "keeps_out":
                    self._citations.located(ruling.evidence, keys[at][0])
            except UnsupportedError as fault:
                yield str(fault)

        things = [{"criterion": text, "side": side} for text, side in keys]
        context = self._context(title, [text for text, _ in keys])
        return ask_each(self._model, CONFIRM, "criteria", things, faults, context, _QUESTIONS_AT_ONCE)

    def _without_unconfirmed(self, case: Case, rulings: Mapping[_Key, Ruling | None]) -> Case:
        doubted: dict[_Key, Belief] = {}
        for key, number in _failures(case).items():
            proof = [case.proof[variable] for variable, _ in case.uses[number] if variable in case.proof]
            ruling = rulings.get(key)
            # The grammar's ruling stands if the model says nothing usable. The model's own needs its second reading.
            if key not in rulings or (
                ruling.outcome == "keeps_out" if ruling else not any(b.reader for b in proof)
            ):
                continue
            said = f": {ruling.reason}" if ruling else ""
            facts = tuple(fact for belief in proof for fact in belief.facts)
            doubt = (
                f"it was read as failed, which a second reading by {self._model.name} did not confirm{said}"
            )
            met = bool(ruling and ruling.outcome == "lets_in")
            doubted[key] = Belief(met == (key[1] is Side.INCLUSION), facts, doubt, reader=self._model.name)
        return _amended(case, doubted, {})

    def _context(self, title: str, questions: Sequence[str]) -> dict[str, object]:
        """The chart goes first, so that a server can cache the prompt's start from one trial to the next."""
        return {"today": str(self._record.today), "chart": self._passages.shown(questions), "trial": title}


def _failures(case: Case) -> dict[_Key, int]:
    """The requirements that rule the patient out, alone or together. One that the user answered is not questioned."""
    numbers = range(len(case.requirements))
    failed = [number for number in numbers if case.status(number) is Status.FAILED]
    if not failed and case.verdict is Verdict.INELIGIBLE:
        failed = case.core(numbers, case.proof)[0]
    return {
        (requirement.text, requirement.side): number
        for number in failed
        if (requirement := case.requirements[number]).reader != ANSWER
        and not any(
            answer_behind(fact)
            for variable, _ in case.uses[number]
            if variable in case.proof
            for fact in case.proof[variable].facts
        )
    }


def _with_answers(case: Case, beliefs: Mapping[Ask, Belief]) -> Case:
    wholes = {(ask.criterion, ask.side): belief for ask, belief in beliefs.items() if ask.about is None}
    given: dict[Variable, Belief] = {}
    for number, requirement in enumerate(case.requirements):
        for ask, belief in beliefs.items():
            if ask.about and (ask.criterion, ask.side) == (requirement.text, requirement.side):
                variable = (
                    programs.variable_of(ask.about, number) if isinstance(ask.about, Opaque) else ask.about
                )
                if variable in case.names and (variable not in given or given[variable].doubt):
                    given[variable] = belief
    return _amended(case, wholes, given)


def _amended(case: Case, wholes: Mapping[_Key, Belief], given: Mapping[Variable, Belief]) -> Case:
    """Each criterion in `wholes` becomes one variable: whether its words are true of the patient."""
    if not wholes and not given:
        return case
    requirements, beliefs = list(case.requirements), {**case.given, **given}
    for number, old in enumerate(requirements):
        if belief := wholes.get((old.text, old.side)):
            atom = Opaque(old.text)
            requirements[number] = replace(old, formula=atom if old.side is Side.INCLUSION else negate(atom))
            beliefs[programs.variable_of(atom, number)] = belief
    cohort = replace(case.program.cohort, requirements=tuple(requirements))
    smt = programs.write_program(each.formula for each in requirements)
    return Case(replace(case.program, cohort=cohort, smt=smt), case.evidence, beliefs)
