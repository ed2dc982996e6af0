"""Why a case has its verdict, criterion by criterion, in the trial's words and the record's."""

from collections.abc import Iterable, Iterator

from satir.language import describe
from satir.logic.atoms import FEMALE, MALE, Has, Measure
from satir.logic.intervals import Interval
from satir.logic.programs import Unread, Variable
from satir.matching.belief import Belief
from satir.matching.case import Case, Status, Verdict
from satir.matching.request import Answer
from satir.matching.results import Assumption, Criterion, Kind, Question, Quote
from satir.matching.wording import spell, spell_has, spell_measure
from satir.patients.record import Fact, Record
from satir.terminology import Terminology
from satir.trials.reading import Role, Side

_JOINTLY = "Could be met alone, but not together with the other criteria marked so."
_ROLES = {
    Role.CONTROLS: "This cohort is for controls or healthy volunteers.",
    Role.DONORS: "This cohort is for donors.",
    Role.OTHERS: "This cohort is for caregivers, relatives or staff.",
    Role.CLOSED: "The criteria say that this cohort is closed.",
}


def quotes(facts: Iterable[Fact], record: Record) -> list[Quote]:
    spans = {fact.quote or (fact.start, fact.end): fact.origin or None for fact in facts}
    return [
        Quote(start=start, end=end, text=record.text[start:end], origin=origin)
        for (start, end), origin in sorted(spans.items())
    ]


class Explanation:
    def __init__(self, case: Case, record: Record, terminology: Terminology) -> None:
        self._case, self._record, self._terminology = case, record, terminology
        self.statuses = [case.status(number) for number in range(len(case.requirements))]
        self.open = [number for number, status in enumerate(self.statuses) if status is Status.UNKNOWN]
        # The requirements that stand against the patient, each with the variables of its unsat core.
        self._against: dict[int, list[Variable]] = {}
        self._joint: list[int] = []
        if case.verdict is Verdict.INELIGIBLE:
            failed = [number for number, status in enumerate(self.statuses) if status is Status.FAILED]
            self._blame(failed, case.proof)
        elif case.verdict is Verdict.UNLIKELY:
            self._blame(
                [number for number in self.open if case.outlook(number) is False], case.proof | case.assumed
            )

    def _blame(self, numbers: list[int], beliefs: dict[Variable, Belief]) -> None:
        # One core would name only one of several independent failures, so each gets its own.
        for number in numbers:
            self._against[number] = self._case.core([number], beliefs)[1]
        if not numbers:
            self._joint, variables = self._case.core(range(len(self.statuses)), beliefs)
            self._against = dict.fromkeys(self._joint, variables)

    def criteria(self) -> list[Criterion]:
        return [self._criterion(number) for number in range(len(self.statuses))]

    def _criterion(self, number: int) -> Criterion:
        requirement, status = self._case.requirements[number], self.statuses[number]
        variables = self._against.get(number, dict(self._case.uses[number]))
        proof = [self._case.proof[variable] for variable in variables if variable in self._case.proof]
        return Criterion(
            text=requirement.text,
            side=requirement.side,
            status=status,
            evidence=quotes((fact for belief in proof for fact in belief.facts), self._record),
            needs=spell(requirement.formula, self._terminology) if number in self._against else None,
            remark=_JOINTLY if number in self._joint and len(self._joint) > 1 else requirement.remark or None,
        )

    def assumptions(self) -> list[Assumption]:
        """Those that bear on an open criterion, the ones against the patient first."""
        found: dict[Variable, Assumption] = {}
        for number in sorted(self.open, key=lambda number: number not in self._against):
            lost = self._case.outlook(number) is False
            for variable, positive in self._case.uses[number]:
                belief = self._case.assumed.get(variable)
                # An alternative that the record does not mention is of no interest while another may hold.
                if belief and variable not in found and (belief.facts or lost or not positive):
                    found[variable] = Assumption(
                        text=f"{self._claim(variable, belief)}: {belief.doubt}",
                        criterion=self._case.requirements[number].text,
                        evidence=quotes(belief.facts, self._record),
                        against=self._case.verdict is Verdict.UNLIKELY
                        and variable in self._against.get(number, ()),
                    )
        return list(found.values())

    def questions(self) -> list[Question]:
        """One for each open criterion, inclusions first."""
        if self._case.verdict is Verdict.INELIGIBLE:
            return []
        requirements = [(number, self._case.requirements[number]) for number in self.open]
        return [
            Question(
                text=self._question(number),
                kind=Kind.YES_NO,
                answer=Answer(trial="", criterion=requirement.text, value=None),
                critical=False,
                criterion=requirement.text,
                side=requirement.side,
            )
            for number, requirement in sorted(requirements, key=lambda pair: pair[1].side is Side.EXCLUSION)
        ]

    def remarks(self) -> Iterator[str]:
        if self._case.timed_out:
            yield "The solver ran out of time, so the trial is kept as possible."
        if role := _ROLES.get(self._case.program.cohort.role):
            yield role

    def _question(self, number: int) -> str:
        requirement = self._case.requirements[number]
        variables = dict(self._case.uses[number])
        unknown = [each for each in variables if isinstance(each, Measure) or each not in self._case.proof]
        if len(unknown) == 1 and not isinstance(unknown[0], Unread):
            return ask(unknown[0], self._terminology)
        return f"{'Is this met' if requirement.side is Side.INCLUSION else 'Does this apply'}? {requirement.text}"

    def _claim(self, variable: Variable, belief: Belief) -> str:
        if isinstance(variable, Measure) and isinstance(belief.value, Interval):
            amount = describe(variable.concept, variable.aspect, belief.value)
            return f"{spell_measure(variable, self._terminology)} {amount}"
        assert isinstance(variable, Has)
        return f"{'' if belief.value else 'no '}{spell_has(variable, self._terminology)}"


def ask(variable: Has | Measure, terminology: Terminology) -> str:
    if isinstance(variable, Measure):
        return f"What is the {spell_measure(variable, terminology)}?"
    if variable.concept in (FEMALE, MALE):
        return "What is the patient's sex?"
    return f"Is there {spell_has(variable, terminology)}?"
