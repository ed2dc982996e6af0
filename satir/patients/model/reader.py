"""The note reader that asks a language model.

Proof still comes from the rules alone. What only the model reads is an assumption, and where it contradicts the
rules, their fact becomes one too. So a model can move a trial or reopen it, and can never rule one out.
"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from satir.language import Calendar, Quantity, Scanner, Time, Timing, readings
from satir.llm import Model, Reply, Stage, concepts, locate
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER, NOW, Window
from satir.patients.model.claims import Claim, claims_of, place
from satir.patients.notes import RuleReader
from satir.patients.record import Amount, Assertion, Fact, Reading, Source, Subject
from satir.terminology import Kind, Terminology

if TYPE_CHECKING:
    from satir.terminology.linker import NearestLinker

_READ = "a language model read it so"
_DISPUTED = "a language model reads these words otherwise"
_SUGGESTED = "a language model suggests this diagnosis"
_DIAGNOSES = 5


class Diagnosis(Reply):
    name: str
    quote: str


class Differential(Reply):
    diagnoses: list[Diagnosis]


DIFFERENTIAL = Stage("note-differential", Differential)


class ModelNoteReader:
    def __init__(self, name: str, terminology: Terminology, linker: "NearestLinker | None" = None) -> None:
        self._model = Model(name)  # With no cache, so that nothing of a note reaches the disk.
        self._terminology, self._linker = terminology, linker
        self._rules = RuleReader(terminology, linker)
        self._scanner = Scanner(terminology)

    def read(self, text: str, calendar: Calendar) -> Reading:
        record = self._rules.read(text, calendar)
        claims, faults = claims_of(self._model, text)
        facts = list(record.facts)
        for fact in filter(None, (self._fact(claim, text, calendar) for claim in claims)):
            facts = self._merged(facts, fact)
        suggested = list(self._differential(text, facts))
        warnings = (*record.warnings, *self._model.take_usage().warnings())
        if faults:
            lost = "Some of" if claims else "All of"
            warnings += (
                f"{lost} what {self._model.name} read of the note failed its checks, and was left out.",
            )
        return replace(
            record,
            facts=tuple(sorted([*facts, *suggested], key=lambda fact: fact.start)),
            affirmed=" ".join(
                [record.affirmed, *(self._terminology.label(fact.concept) for fact in suggested)]
            ),
            warnings=warnings,
        )

    def _concept(self, *names: str) -> str | None:
        return next(
            filter(None, (concepts.named(name, self._terminology, self._linker) for name in names)), None
        )

    def _fact(self, claim: Claim, note: str, calendar: Calendar) -> Fact | None:
        # The full name first: only the model knows which sense of an abbreviation is meant.
        concept, placed = self._concept(claim.name, claim.entity), place(claim, note)
        if concept is None or placed is None:
            return None
        amount = self._amount(concept, claim.value)
        if amount is None and self._terminology.kind(concept) is Kind.MEASURE:
            return None
        certain, possible = self._windows(claim, calendar)
        quote, entity = placed
        own = claim.subject is Subject.PATIENT and claim.assertion in (Assertion.PRESENT, Assertion.UNCERTAIN)
        return Fact(
            concept,
            entity.start,
            entity.end,
            claim.relation,
            claim.assertion,
            claim.subject,
            historical=claim.past,
            certain=certain,
            possible=possible,
            amount=amount,
            doubt=_READ,
            source=Source.MODEL,
            chief=claim.chief and own,
            quote=(quote.start, quote.end),
        )

    def _amount(self, concept: str, words: str | None) -> Amount | None:
        number = next((each for each in self._scanner.scan(words or "") if isinstance(each, Quantity)), None)
        found = readings(concept, number) if number else None
        if number is None or found is None or found.hull is None:
            return None
        exact = number.interval.low == number.interval.high
        return Amount(found.hull, found.aspect, number.interval.low if exact else None, number.unit or None)

    def _windows(self, claim: Claim, calendar: Calendar) -> tuple[Window | None, Window]:
        """When it certainly held, and when it possibly did. Code reads the time out of the quoted words."""
        lexemes = self._scanner.scan(claim.time or "", calendar=calendar)
        time = next((each for each in lexemes if isinstance(each, Time) and not each.link), None)
        denied = claim.assertion is Assertion.ABSENT
        if time is None:
            return ((EVER if denied else None), EVER) if claim.past else (NOW, NOW)
        if denied and time.timing is Timing.WITHIN:
            return time.window, time.window
        return time.certain, time.window

    def _merged(self, facts: Sequence[Fact], new: Fact) -> list[Fact]:
        """The facts with one of the model's, which is left out if it only repeats one of them."""
        same = [
            fact
            for fact in facts
            if fact.concept == new.concept and fact.start < new.end and new.start < fact.end
            if bool(fact.amount) == bool(new.amount)
        ]
        agreeing = [fact for fact in same if (fact.assertion, fact.subject) == (new.assertion, new.subject)]
        if same and not agreeing:
            # All that is said of the concept, or doubting one fact would make proof of another that it contradicts.
            kin = self._terminology.ancestors
            doubted = [
                replace(fact, doubt=fact.doubt or _DISPUTED)
                if new.concept in kin(fact.concept) or fact.concept in kin(new.concept)
                else fact
                for fact in facts
            ]
            return [*doubted, new]
        merged = [replace(fact, chief=True) if new.chief and fact in agreeing else fact for fact in facts]
        repeats = any(new.possible in (NOW, EVER, fact.possible) for fact in agreeing)
        return merged if repeats else [*merged, new]

    def _differential(self, note: str, facts: Sequence[Fact]) -> Iterator[Fact]:
        def review(reply: Differential) -> Iterator[str]:
            return (
                f'"{each.quote}" is not in the note.'
                for each in reply.diagnoses
                if not locate(each.quote, note)
            )

        reply = self._model.ask(DIFFERENTIAL, {"note": note}, review).last
        own = [fact for fact in facts if fact.subject is Subject.PATIENT]
        named = {fact.concept for fact in own}
        denied = {fact.concept for fact in own if fact.assertion is Assertion.ABSENT and not fact.qualifiers}
        for each in reply.diagnoses[:_DIAGNOSES] if reply else ():
            concept, quote = self._concept(each.name), locate(each.quote, note)
            if (
                concept
                and quote
                and concept not in named
                and denied.isdisjoint(self._terminology.ancestors(concept))
            ):
                named.add(concept)
                yield Fact(
                    concept,
                    *quote,
                    Relation.FINDING,
                    Assertion.UNCERTAIN,
                    doubt=_SUGGESTED,
                    chief=True,
                    source=Source.SUGGESTION,
                )
