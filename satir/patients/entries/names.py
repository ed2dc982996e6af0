"""An entry's name to concepts: by a code that the terminology knows, or else by its words.

A link is proof only if it accounts for every word that matters. Any other carries a doubt.
"""

import dataclasses
import re
from collections.abc import Callable, Sequence, Set
from datetime import date

from msgspec.structs import replace

from satir.language import Biomarker, Calendar, Grade, Lexeme, Mark, Mention, Qualifier, Quantity, Scanner
from satir.logic.atoms import AGE, FEMALE, MALE, Aspect, Relation
from satir.patients.coded import Code, Coded
from satir.patients.entries.wording import cues, plain, reworded
from satir.patients.notes import RuleReader
from satir.patients.record import Fact
from satir.terminology import Kind, Terminology, Trait

PROBLEMS = frozenset({Kind.CONDITION, Kind.FINDING})
TREATMENTS = frozenset({Kind.DRUG, Kind.PROCEDURE})

_PARTLY = "only part of its name was understood"
_CATEGORY = "only its code's category is known"
_LABORATORY_DETAIL = re.compile(r" \[[^\]]*\]| by .*")


class Names:
    """Serves one chart, so that nothing of a patient's is remembered after it."""

    def __init__(self, terminology: Terminology, scanner: Scanner, rules: RuleReader, today: date) -> None:
        self.terminology = terminology
        self._scanner, self._rules, self.today = scanner, rules, today
        self._scanned: dict[str, Sequence[Lexeme]] = {}
        self._said: dict[str, list[Fact]] = {}

    def scan(self, text: str) -> Sequence[Lexeme]:
        if text not in self._scanned:
            self._scanned[text] = self._scanner.scan(text)
        return self._scanned[text]

    def said(self, text: str) -> list[Fact]:
        """What the words would say in a note. Age and sex come from the person's entry alone."""
        if text not in self._said:
            facts = self._rules.read(text, Calendar(self.today)).facts
            self._said[text] = [
                replace(fact, chief=False) for fact in facts if fact.concept not in (AGE, FEMALE, MALE)
            ]
        return self._said[text]

    def problems(self, coded: Coded) -> list[Fact]:
        """Conditions and findings, with what the name itself says: "history of", "suspected", a stage."""
        worded = _best(coded, self._problems_in)
        concept = self._by_code(coded, PROBLEMS)
        if concept is None:
            return self._with_category(coded, worded)
        same = [fact for fact in worded if fact.concept == concept]
        if any(fact.amount is None for fact in same):
            return [replace(fact, doubt="") if fact.doubt == _PARTLY else fact for fact in same]
        # An ICD code is often a catch-all, of which the terminology's concept is just one member.
        ancestors = self.terminology.ancestors(concept)
        if any(fact.concept in ancestors and not fact.doubt for fact in worded):
            return [*worded, replace(worded[0], concept=concept, doubt="its code is narrower than its name")]
        return [self._problem(concept), *(fact for fact in worded if not fact.doubt)]

    def treatments(self, coded: Coded, filler: str) -> list[Fact]:
        """Drugs and procedures. `filler` is the role of the words that change nothing about them."""
        concept = self._by_code(coded, TREATMENTS)
        if concept:
            return [Fact(concept, 0, 0)]
        return _best(coded, lambda text: self._treatments_in(text, filler))

    def single(self, coded: Coded, kind: Kind) -> str | None:
        """The measure or gene that is named, if nothing else is: urine creatinine is not creatinine."""
        if concept := self._by_code(coded, {kind}):
            return concept
        for wording in coded.wordings:
            lexemes = self.scan(_LABORATORY_DETAIL.sub("", plain(wording)))
            named = {
                each.concept: each for each in lexemes if isinstance(each, Mention) and each.kind is kind
            }
            rest = (each for each in lexemes if not (isinstance(each, Mention) and each.kind is kind))
            if len(named) == 1 and all(_is_filler(each, "test") for each in rest):
                return next((concept for concept, each in named.items() if not each.approximate), None)
        return None

    def may_name(self, wording: str, concept: str) -> bool:
        """Whether a code's display names the measure, and no other."""
        lexemes = self.scan(_LABORATORY_DETAIL.sub("", plain(wording)))
        named = {each.concept for each in lexemes if isinstance(each, Mention) and each.kind is Kind.MEASURE}
        return named == {concept}

    def spelled_out(self, coded: Coded) -> Coded:
        """The same, with the terminology's name for each code that came without one."""
        codes = (
            dataclasses.replace(code, display=self.terminology.label(concept))
            if not code.display and (concept := self._concept(code))
            else code
            for code in coded.codes
        )
        return Coded(coded.text, tuple(codes))

    def _concept(self, code: Code) -> str | None:
        return self.terminology.by_code(code.system, code.code) if code.system and code.code else None

    def _by_code(self, coded: Coded, kinds: Set[Kind]) -> str | None:
        for code in coded.codes:
            concept = self._concept(code)
            if concept and self.terminology.kind(concept) in kinds:
                return concept
        return None

    def _problem(self, concept: str, doubt: str = "") -> Fact:
        disease = self.terminology.kind(concept) is Kind.CONDITION
        return Fact(concept, 0, 0, Relation.DIAGNOSIS if disease else Relation.FINDING, doubt=doubt)

    def _with_category(self, coded: Coded, worded: list[Fact]) -> list[Fact]:
        """Add what the leading characters of an ICD-10 code stand for."""
        codes = (code.code.replace(".", "") for code in coded.codes if code.system.startswith("ICD10"))
        prefixes = (code[:length] for code in codes for length in range(min(len(code), 7), 2, -1))
        concept = next(
            filter(None, (self.terminology.by_code("ICD10CM", prefix) for prefix in prefixes)), None
        )
        if concept is None or any(fact.concept == concept or not fact.doubt for fact in worded):
            return worded
        return [*worded, self._problem(concept, _CATEGORY)]

    def _problems_in(self, text: str) -> list[Fact]:
        lexemes = self.scan(text)
        named = [each for each in lexemes if isinstance(each, Mention) and each.kind in PROBLEMS | TREATMENTS]
        rest = (each for each in lexemes if not isinstance(each, Qualifier | Grade | Biomarker))
        several = sum(not _is_filler(each, "problem") for each in named) > 1
        whole = not several and all(each in named or _is_filler(each, "problem") for each in rest)
        facts = (
            fact for fact in self.said(text) if fact.amount is None or fact.amount.aspect is Aspect.STAGE
        )
        return [fact if whole else replace(fact, doubt=fact.doubt or _PARTLY) for fact in facts]

    def _treatments_in(self, text: str, filler: str) -> list[Fact]:
        lexemes = self.scan(text)
        if filler == "drug":
            # A salt's name, as in "naproxen sodium", is not a second drug.
            lexemes = [each for each in lexemes if each.word not in cues(filler)] or lexemes
        named = [each for each in lexemes if isinstance(each, Mention) and each.kind in TREATMENTS]
        whole = all(
            each in named or isinstance(each, Quantity) or _is_filler(each, filler) for each in lexemes
        )
        whole &= len(named) == 1 or all(each.kind is Kind.DRUG for each in named)
        facts = (
            Fact(
                each.concept,
                0,
                0,
                qualifiers=each.qualifiers,
                doubt="" if whole and not each.approximate else _PARTLY,
            )
            for each in named
        )
        return [fact for fact in dict.fromkeys(facts) if not (fact.doubt and self._is_generic(fact))]

    def _is_generic(self, fact: Fact) -> bool:
        return self.terminology.has_trait(fact.concept, Trait.GENERIC)


def _best(coded: Coded, link: Callable[[str], list[Fact]]) -> list[Fact]:
    readings = [facts for wording in coded.wordings if (facts := link(reworded(plain(wording))))]
    return min(readings, key=lambda facts: all(fact.doubt for fact in facts), default=[])


def _is_filler(lexeme: Lexeme, role: str) -> bool:
    if isinstance(lexeme, Mark):
        return lexeme.word != "?"
    return all(word in cues(role) or not word.isalnum() for word in lexeme.words)
