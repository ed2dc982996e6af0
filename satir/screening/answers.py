"""Applies the user's answers to a record, and gives the revised record and its evidence.

An answer is proof, and outranks the record and earlier answers. One with a date ages as a document of that day would,
and leaves later facts standing. Answers about a criterion are only collected here, for `criterion_answers`.
"""

import dataclasses
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import date

from msgspec.structs import replace

from satir.errors import PatientError, SatirError
from satir.logic.atoms import LEVELS, Aspect, Has, Measure, Relation
from satir.logic.intervals import NOW
from satir.logic.relations import denied
from satir.matching.check.belief import Belief
from satir.matching.check.evidence import Evidence
from satir.matching.check.silence import Silence
from satir.matching.explain.wording import name_of
from satir.matching.request import Answer
from satir.patients.formats.documents import day_of
from satir.patients.record import Assertion, Fact, Record, Source, Subject
from satir.patients.timeline.pipeline import with_inferences
from satir.screening.answer_facts import as_of_today, facts_of, from_today, is_later
from satir.screening.answer_text import facts_in, shown_back, statement_in
from satir.screening.statements import Statement, concept_of, statement_of, truth_of
from satir.terminology import Kind, Terminology
from satir.trials.compiler import falls_under
from satir.trials.reading import Side

_SETTLED = {
    None: ("no", "yes"),
    Side.INCLUSION: ("not met", "met"),
    Side.EXCLUSION: ("the exclusion does not apply", "the exclusion applies"),
}
_BARE_STAGE = re.compile(r"\s*stage\W+(\w+)\W*", re.IGNORECASE)


class Answers:
    def __init__(self, record: Record, answers: Sequence[Answer], terminology: Terminology) -> None:
        self._read, self._terminology = record, terminology
        self.words: list[str] = []  # One for each answer.
        self.criteria: dict[str, list[Answer]] = defaultdict(list)  # By trial.
        self._said: list[tuple[Statement, list[Fact]]] = []
        self._added: list[Fact] = []  # From plain words that prove nothing of the patient.
        self._withdrawn: set[Fact] = set()
        self._warnings: list[str] = []
        for number, answer in enumerate(answers, 1):
            try:
                self.words.append(self._take(answer))
            except SatirError as error:
                subject = answer.text or answer.about or answer.concept or answer.trial
                raise PatientError(f"{record.id}, answer {number} ({subject}): {error}") from None
        changed = self._said or self._added or self._withdrawn or self._warnings
        self.record = self._revised() if changed else record

    def evidence(self, inferred: Iterable[Fact] = ()) -> Evidence:
        silence = Silence(self.record, self._terminology)
        if not self._said:
            return Evidence(self.record.facts, self._terminology, inferred, silence, self.record.memo)
        return _Answered(self.record, self._terminology, inferred, silence, self._said)

    def _take(self, answer: Answer) -> str:
        if answer.text is not None:
            return self._take_text(answer.text, answer.date)
        gone = self._withdraw(answer) if answer.withdraw else []
        if answer.value is None or answer.value == "":
            state = "withdrawn" if gone else "not withdrawn" if answer.withdraw else "not answered"
            return f"{answer.about or answer.concept or answer.criterion}: {state}"
        if answer.trial is not None:
            if (truth := truth_of(answer)) is None:
                raise SatirError(f"a criterion takes true or false, not {answer.value!r}.")
            self.criteria[answer.trial].append(answer)
            return f"{answer.trial}, “{answer.criterion}”: {_SETTLED[answer.side][truth]}"
        if answer.last:
            return self._take_last(answer)
        staged = (fact for fact in self._read.facts if fact.amount and fact.amount.aspect is Aspect.STAGE)
        chief = (fact for fact in self._read.facts if fact.chief and not fact.amount)
        disease = next((fact.concept for fact in (*staged, *chief) if fact.subject is Subject.PATIENT), None)
        statement = statement_of(answer, self._terminology, disease)
        if answer.date and (today := self._read.today):
            words = f"{statement.words}, on {answer.date}"
            if answer.date > today:
                return self._left_out(words)
            statement = replace(statement, words=words, age=float((today - answer.date).days))
        said = facts_of(statement, any(fact.chief for fact in gone), self._read, self._terminology)
        self._said.append((from_today(statement), said))
        return statement.words

    def _take_text(self, text: str, written: date | None) -> str:
        if stage := _BARE_STAGE.fullmatch(text):
            return self._take(Answer(about="stage", value=stage[1], date=written))
        today = self._read.today or date.today()
        facts = facts_in(text, written or today, self._terminology)
        words = shown_back(facts) + (f", as of {written}" if written else "")
        if (age := float((today - (written or today)).days)) < 0:
            return self._left_out(words)
        for fact in facts:
            said = as_of_today([fact], age, self._read, self._terminology)
            if statement := statement_in(fact):
                self._said.append((from_today(replace(statement, age=statement.age + age)), said))
            else:
                self._added += said
        return words

    def _left_out(self, words: str) -> str:
        self._warnings.append(f"An answer is dated after the day of matching, and was left out: {words}.")
        return f"{words} (left out)"

    def _take_last(self, answer: Answer) -> str:
        """The treatment was given on that day, and not since."""
        day, today = day_of(str(answer.value), "the last dose"), self._read.today
        if day is None or today is None or day.first != day.last or day.first > today:
            raise SatirError("the last dose needs one day, no later than the match. Write it as 2026-11-03.")
        concept = concept_of(answer, self._terminology)
        if (kind := self._terminology.kind(concept)) not in (Kind.DRUG, Kind.PROCEDURE):
            raise SatirError(
                f"{self._terminology.label(concept)} is not a treatment, so it has no last dose."
            )
        relation = Relation.TAKEN if kind is Kind.DRUG else Relation.UNDERGONE
        plain = answer.model_copy(update={"last": False, "withdraw": False, "relation": relation})
        if days := (today - day.first).days:
            self._take(plain.model_copy(update={"value": False, "days_ago": (0, days - 1)}))
        self._take(plain.model_copy(update={"value": True, "date": day.first}))
        return f"{name_of(concept, self._terminology)}: last given on {day.first}"

    def _withdraw(self, answer: Answer) -> list[Fact]:
        concept = concept_of(answer, self._terminology)
        gone = [
            fact
            for fact in self._read.facts
            if fact.concept == concept
            and answer.start in (None, fact.start)
            and (answer.aspect is None or (fact.amount and fact.amount.aspect is answer.aspect))
        ]
        if not gone:
            place = "" if answer.start is None else f" at offset {answer.start}"
            label = self._terminology.label(concept)
            self._warnings.append(f"Nothing was withdrawn: no fact about {label} was read{place}.")
        self._withdrawn.update(gone)
        return gone

    def _revised(self) -> Record:
        facts = [
            fact
            for fact in self._read.facts
            if fact.source is not Source.DERIVED and fact not in self._withdrawn
        ]
        for statement, said in self._said:
            facts = self._outranked(facts, statement)
            # "No cancer but this one" is no absence of cancer.
            if not (
                isinstance(statement.variable, Has) and statement.variable.besides and not statement.value
            ):
                facts += said
        together = with_inferences(facts + self._added, self._terminology)
        facts = [fact for fact in together if fact.source is not Source.DERIVED]
        derived = [fact for fact in together if fact.source is Source.DERIVED and fact not in self._withdrawn]
        for statement, _ in self._said:
            derived = self._outranked(derived, statement)
        facts = list(dict.fromkeys(facts + derived))
        warnings = (*self._read.warnings, *self._warnings)
        return dataclasses.replace(
            self._read, facts=tuple(facts), affirmed=self._affirmed(facts), warnings=warnings
        )

    def _affirmed(self, facts: Sequence[Fact]) -> str:
        """What no longer holds must not find trials by its words either."""
        read, affirmed = self._read, self._read.affirmed
        standing = {fact.concept for fact in facts if fact.assertion is not Assertion.ABSENT}
        fallen = (
            each
            for each in read.facts
            if each.assertion is not Assertion.ABSENT and each.concept not in standing
        )
        for words in dict.fromkeys(read.text[each.start : each.end] for each in fallen):
            affirmed = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", "", affirmed)
        return affirmed

    def _outranked(self, facts: Iterable[Fact], statement: Statement) -> list[Fact]:
        left = (
            fact if is_later(fact, statement) else _left_of(fact, statement, self._terminology)
            for fact in facts
        )
        return list(filter(None, left))


def _left_of(fact: Fact, statement: Statement, terminology: Terminology) -> Fact | None:
    """What remains of a fact once what the statement contradicts is taken out."""
    variable = statement.variable
    narrower = variable.concept in terminology.ancestors(fact.concept)
    broader = fact.concept in terminology.ancestors(variable.concept)
    if isinstance(variable, Measure):
        if fact.amount is None or fact.subject is not Subject.PATIENT:
            return fact
        if variable.aspect in LEVELS:
            return None if fact.amount.aspect in LEVELS and fact.concept == variable.concept else fact
        return None if fact.amount.aspect is variable.aspect and (narrower or broader) else fact
    if fact.amount:
        return fact
    if statement.value and fact.assertion is not Assertion.ABSENT:
        own = fact.subject is Subject.PATIENT and variable.relation in denied(Relation.FINDING)
        now = variable.window == NOW and fact.possible.overlaps(NOW)
        return None if own and now and terminology.disjoint(fact.concept, variable.concept) else fact
    if not (broader if statement.value else narrower and fact.assertion is not Assertion.ABSENT):
        return fact
    belief = Evidence([fact], terminology).believe(variable)
    if belief is None or belief.charitable or belief.value is statement.value:
        return fact
    # "Not metastatic" leaves the cancer.
    return replace(fact, qualifiers=()) if variable.qualifiers and not statement.value else None


def entails(narrow: Has, broad: Has, terminology: Terminology) -> bool:
    return falls_under(narrow, broad, terminology) and set(broad.besides) <= set(narrow.besides)


class _Answered(Evidence):
    def __init__(
        self,
        record: Record,
        terminology: Terminology,
        inferred: Iterable[Fact],
        silence: Silence,
        said: Sequence[tuple[Statement, list[Fact]]],
    ) -> None:
        super().__init__(record.facts, terminology, inferred, silence, record.memo)
        self._truths = [
            (each.variable, each.value, facts[0])
            for each, facts in reversed(said)
            # A dated answer is weighed against later facts, unless no fact can express it.
            if isinstance(each.variable, Has) and (not each.age or each.variable.besides)
        ]

    def believe(self, variable: Has | Measure) -> Belief | None:
        if isinstance(variable, Has) and not variable.approximate:
            for atom, truth, fact in self._truths:
                narrow, broad = (atom, variable) if truth else (variable, atom)
                if entails(narrow, broad, self.terminology):
                    return Belief(truth, (fact,))
        return super().believe(variable)
