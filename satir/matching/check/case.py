"""Checks one patient's evidence against one cohort's stored program, for a verdict and each criterion's status.

Z3 gives the verdict: it runs the program with the proof, and with the proof and the assumptions. A variable has proof
or an assumption, never both. Statuses come from the evaluator, and from Z3 only where a variable occurs twice.

The evaluator nearly always foresees the verdict, so a match goes ahead on its word while Z3 works: see `confirmation`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from satir.logic import programs
from satir.logic.atoms import Has, Measure, Relation, Waived
from satir.logic.evaluate import Unknowns, evaluate, unknowns
from satir.logic.formulas import literals
from satir.logic.intervals import EVER, Interval
from satir.logic.programs import Value, Variable
from satir.logic.solver import Outcome, minimal, solver
from satir.matching.check.belief import Belief
from satir.matching.check.evidence import Evidence
from satir.matching.check.salience import bind
from satir.matching.check.title import mismatches
from satir.matching.verdicts import Status as Status
from satir.matching.verdicts import Verdict as Verdict
from satir.terminology import Kind
from satir.trials.compiler import Program
from satir.trials.reading import Role, Target

_RANK = {verdict: rank for rank, verdict in enumerate(Verdict)}
_MAIN_TARGET = 0.7


class Case:
    def __init__(
        self, program: Program, evidence: Evidence, given: Mapping[Variable, Belief] | None = None
    ) -> None:
        """`given` are a model's readings, which replace what the evidence only assumes."""
        self.program, self.evidence, self.given = program, evidence, given or {}
        self.requirements = program.cohort.requirements
        self.proof: dict[Variable, Belief] = {}
        self.assumed: dict[Variable, Belief] = {}
        self.timed_out = False
        self._verdict: Verdict | None = None
        self.foreseen = False  # Whether the verdict is the evaluator's, which Z3 has yet to confirm.
        self._outcomes: dict[bool, Outcome] = {}  # Z3's, with the assumptions and without.
        self.asked: dict[str, Outcome] = {}  # Z3's answers by script, which later cases may share.
        self._statuses: dict[int, Status] = {}
        self.uses = [programs.uses(each.formula, number) for number, each in enumerate(self.requirements)]
        self.names = programs.name_uses(self.uses)
        beliefs = bind(self.requirements, self.uses, evidence)
        for variable, belief in self.given.items():
            own = beliefs.get(variable)
            # Proof of a number can be a range that is too wide to decide by.
            if variable in self.names and (own is None or own.doubt or _narrows(belief, own)):
                beliefs[variable] = belief
        for variable, belief in beliefs.items():
            (self.assumed if belief.doubt else self.proof)[variable] = belief
        self.proved = _values(self.proof)
        self.mismatches = list(mismatches(program.cohort.premises, evidence))
        self.rivals: Sequence[Case] = ()  # The trial's other open cohorts.

    @property
    def verdict(self) -> Verdict:
        # Before Python 3.12, `cached_property` would let only one thread at a time decide any case.
        self._verdict = self._verdict or self._decide()
        return self._verdict

    def foresee(self) -> None:
        """Take the evaluator's verdict for now, unless Z3 has given one."""
        if self._verdict is None:
            self._verdict, self.foreseen = self._evaluated(), True

    def scripts(self) -> dict[bool, str]:
        """What Z3 must run to bear out the verdict, by whether it has the assumptions."""
        strict = self._script(False)
        if self._verdict is Verdict.INELIGIBLE or not self.assumed:
            return {False: strict}
        hopeful = {True: strict + self.claims(self.assumed)}
        return hopeful | {False: strict} if False in self._outlooks else hopeful

    def confirm(self, outcomes: dict[bool, Outcome]) -> bool:
        """Take Z3's verdict, given its outcomes of `scripts`. False, if anything was not as foreseen."""
        expected, self._outcomes = self._verdict, outcomes
        self.timed_out |= Outcome.UNKNOWN in outcomes.values()
        self._verdict, self.foreseen = self._decide(), False
        return self._verdict is expected and not self.timed_out

    def _evaluated(self) -> Verdict:
        def on_proof(number: int) -> bool | None:
            return evaluate(self.requirements[number].formula, number, self.proved)

        outlooks = self._outlooks
        if False in outlooks:
            lost = (number for number, outlook in enumerate(outlooks) if outlook is False)
            return Verdict.INELIGIBLE if False in map(on_proof, lost) else Verdict.UNLIKELY
        if None not in outlooks and all(map(on_proof, range(len(outlooks)))):
            return Verdict.ELIGIBLE
        return Verdict.UNLIKELY if self.mismatches else Verdict.POSSIBLE

    def _decide(self) -> Verdict:
        if self._outcomes.get(False) is Outcome.UNSAT:
            return Verdict.INELIGIBLE
        hopeful = self._outcome(bool(self.assumed))
        if hopeful is not Outcome.SAT and self._outcome(False) is Outcome.UNSAT:
            return Verdict.INELIGIBLE
        if self._entailed():
            return Verdict.ELIGIBLE
        doubtful = hopeful is Outcome.UNSAT or self.mismatches
        return Verdict.UNLIKELY if doubtful and not self.timed_out else Verdict.POSSIBLE

    def _outcome(self, assuming: bool) -> Outcome:
        if assuming not in self._outcomes:
            self._outcomes[assuming] = self._check(self._script(assuming))
        return self._outcomes[assuming]

    def _script(self, assuming: bool) -> str:
        return self.program.smt + self.claims(self.proof) + (self.claims(self.assumed) if assuming else "")

    def status(self, number: int) -> Status:
        if number not in self._statuses:
            self._statuses[number] = self._status(number)
        return self._statuses[number]

    def _status(self, number: int) -> Status:
        formula = self.requirements[number].formula
        holds = self._holds(number)
        if holds is None:
            return Status.UNKNOWN
        if holds and any(type(atom) is Waived for atom, _ in literals(formula)):
            return Status.WAIVED if evaluate(formula, number, {}) else Status.PASSED
        return Status.PASSED if holds else Status.FAILED

    @cached_property
    def residues(self) -> list[Unknowns | bool]:
        """Each requirement evaluated on proof: true, false, or the variables that it still depends on."""
        return [unknowns(each.formula, number, self.proved) for number, each in enumerate(self.requirements)]

    def outlook(self, number: int) -> bool | None:
        """Whether a requirement holds if the assumptions are right."""
        return self._outlooks[number]

    def core(
        self, numbers: Iterable[int], beliefs: Mapping[Variable, Belief]
    ) -> tuple[list[int], list[Variable]]:
        """A minimal set of these requirements that the beliefs refute, and a minimal set of beliefs that does so.

        Each is left out in turn, and stays out if the rest still fail. The evaluator is asked first, and Z3 only if
        it cannot tell. Both lists are empty if the requirements can hold.
        """
        numbers = list(numbers)
        used = dict.fromkeys(variable for number in numbers for variable, _ in self.uses[number])

        def refuted(numbers: Sequence[int], variables: Sequence[Variable]) -> bool:
            given = {variable: beliefs[variable] for variable in variables}
            values = _values(given)
            plain = _refuted_without_z3([unknowns(self.requirements[n].formula, n, values) for n in numbers])
            if plain is not None:
                return plain
            return self._ask(self._claim(numbers, True) + self.claims(given)) is Outcome.UNSAT

        variables = [variable for variable in used if variable in beliefs]
        if not refuted(numbers, variables):
            return [], []
        numbers = minimal(numbers, lambda rest: refuted(rest, variables))
        return numbers, minimal(variables, lambda rest: refuted(numbers, rest))

    def allows(self, numbers: Iterable[int]) -> bool:
        """Whether these requirements can all hold, given the proof."""
        numbers = list(numbers)
        plain = _refuted_without_z3([self.residues[number] for number in numbers])
        return not (self._refutes(numbers, True) if plain is None else plain)

    def claims(self, beliefs: Mapping[Variable, Belief]) -> str:
        """The beliefs as SMT-LIB assertions."""
        return "".join(
            f"(assert {programs.equals(self.names[variable], belief.value)})"
            for variable, belief in beliefs.items()
        )

    @cached_property
    def _outlooks(self) -> list[bool | None]:
        believed = self.proved | _values(self.assumed)
        return [evaluate(each.formula, number, believed) for number, each in enumerate(self.requirements)]

    def _holds(self, number: int) -> bool | None:
        residue = self.residues[number]
        if type(residue) is bool:
            return residue
        if not _needs_z3(residue.live):
            return None
        # A requirement can always be met, so only proof of one of its variables can refute it.
        touched = any(variable in self.proved for variable, _ in self.uses[number])
        if touched and self._refutes([number], True):
            return False
        return True if self._refutes([number], False) else None

    def _entailed(self) -> bool:
        numbers = range(len(self.requirements))
        # Nearly every program has a requirement that is plainly open, which spares Z3 the question.
        if any(
            not evaluate(self.requirements[number].formula, number, self.proved)
            and not _needs_z3(self.uses[number])
            for number in numbers
        ):
            return False
        return self._refutes(numbers, False)

    def _refutes(self, numbers: Sequence[int], holding: bool) -> bool:
        used = dict.fromkeys(variable for number in numbers for variable, _ in self.uses[number])
        proof = {variable: self.proof[variable] for variable in used if variable in self.proof}
        return self._check(self._claim(numbers, holding) + self.claims(proof)) is Outcome.UNSAT

    def _claim(self, numbers: Sequence[int], holding: bool) -> str:
        """SMT-LIB that asserts that these requirements all hold or, unless `holding`, that one does not."""
        together = programs.conjunction([programs.holds(number) for number in numbers])
        return f"{programs.definitions(self.program.smt)}(assert {programs.equals(together, holding)})"

    def _check(self, script: str) -> Outcome:
        outcome = self._ask(script)
        self.timed_out |= outcome is Outcome.UNKNOWN
        return outcome

    def _ask(self, script: str) -> Outcome:
        if script not in self.asked:
            self.asked[script] = solver().check(script)
        return self.asked[script]


def _refuted_without_z3(residues: Sequence[Unknowns | bool]) -> bool | None:
    """Whether partly evaluated requirements cannot all hold, or `None` if only Z3 can tell."""
    if False in residues:
        return True
    live = [use for each in residues if isinstance(each, Unknowns) for use in each.live]
    return None if _needs_z3(live) else False


def _needs_z3(uses: Sequence[tuple[Variable, bool]]) -> bool:
    """Whether a variable occurs with both signs, or a measure twice. The evaluator may then miss an answer."""
    if len(variables := dict(uses)) == len(uses):
        return False
    numbers = [variable for variable, _ in uses if type(variable) is Measure]
    return len(set(uses)) > len(variables) or len(numbers) > len(set(numbers))


def _narrows(belief: Belief, other: Belief) -> bool:
    new, old = belief.value, other.value
    return isinstance(new, Interval) and isinstance(old, Interval) and not belief.doubt and old.contains(new)


def _values(beliefs: Mapping[Variable, Belief]) -> dict[Variable, Value]:
    return {variable: belief.value for variable, belief in beliefs.items()}


def cases_for(
    compiled: Sequence[Program], evidence: Evidence, targets: Callable[[], Iterable[Target]]
) -> list[Case]:
    """A case for each open cohort. Cohorts of controls or donors are left out if the patient has the disease."""
    running = [program for program in compiled if program.cohort.role is not Role.CLOSED] or compiled
    patients = [program for program in running if program.cohort.role is Role.PATIENTS]
    if 0 < len(patients) < len(running) and any(_has(target, evidence) for target in targets()):
        running = patients
    return [Case(program, evidence) for program in running]


def best_case(cases: Sequence[Case]) -> Case:
    best = min(cases, key=lambda case: (_RANK[case.verdict], case.program.cohort.role is not Role.PATIENTS))
    best.rivals = [case for case in cases if case is not best]
    return best


def _has(target: Target, evidence: Evidence) -> bool:
    main = target.weight >= _MAIN_TARGET and evidence.terminology.kind(target.concept) is not Kind.PROCEDURE
    return main and evidence.proof(Has(Relation.FINDING, target.concept, EVER)) is True
