"""Reads gestational ages, and revises mentions of pregnancy that are of the past or of the patient's mother."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from satir.logic.atoms import AGE, MALE
from satir.logic.intervals import EVER, NOW, Interval
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.windows import EARLIER
from satir.patients.record import Amount, Assertion, Fact, Subject
from satir.terminology import Terminology

GESTATIONAL_AGE = "SATIR:gestational_age"
_WEEKS_AND_DAYS = re.compile(
    r"(\d(?<!\w.)(?:(?<=[1-4])\d)?) ?(?:w(?:ks?)? ?([0-6]) ?d\b|\+ ?([0-6])(?:/7)? ?(?:weeks|wks)\b)",
    re.IGNORECASE,
)
_ONGOING = re.compile(
    r"pregnant|gravid|(?:current|this|intrauterine|weeks?(?: of)?(?: her)?) pregnancy|test|hcg", re.IGNORECASE
)
_DELIVERED = re.compile(
    r"\b(?:born|birth|deliver(?:y|ed)|postpartum|miscarri\w+|abortion|loss|previous|prior)\b", re.IGNORECASE
)
_DAYS_OF = re.compile(r"\d ?\+ ?$")
_FORMER = re.compile(r"\b(?:prior|previous|past|earlier|history)\b", re.IGNORECASE)
_YOUNGEST_MOTHER = 10
_NEARBY = 24


def gestational_ages(passage: Passage) -> Iterator[Fact]:
    """Weeks and days, as in "32+6 weeks" and "24w3d"."""
    for match in _WEEKS_AND_DAYS.finditer(passage.sentence.text):
        start, end = (passage.sentence.start + offset for offset in match.span())
        weeks = int(match[1]) + int(match[2] or match[3]) / 7
        amount = Amount(Interval.point(weeks), value=round(weeks, 1), unit="week")
        yield replace(
            passage.fact(passage.index_at(start), GESTATIONAL_AGE), start=start, end=end, amount=amount
        )


def settle_pregnancy(facts: Sequence[Fact], text: str, terminology: Terminology) -> Iterator[Fact]:
    """The same facts, with a child's mother's pregnancy made hers, and a gestational age taken for a pregnancy."""
    pregnancy, lactation = terminology.named("pregnancy"), terminology.named("lactation")
    child = any(
        fact.concept == AGE and fact.amount and fact.amount.interval.high <= _YOUNGEST_MOTHER
        for fact in facts
    )
    unable = child or any(fact.concept == MALE and not fact.doubt for fact in facts)
    for fact in facts:
        stated = fact.subject is Subject.PATIENT and fact.assertion is not Assertion.ABSENT
        around = text[max(0, fact.start - 2 * _NEARBY) : fact.end + _NEARBY]
        start = fact.quote[0] if fact.quote else fact.start
        if fact.concept == GESTATIONAL_AGE and _DAYS_OF.search(text[max(0, start - 5) : start]):
            continue  # The "6 weeks" of "32+ 6 weeks".
        if fact.concept == pregnancy and fact.assertion is Assertion.ABSENT and fact.certain == EVER:
            # "No prior pregnancies" is said of women in their first.
            before = _FORMER.search(text[max(0, fact.start - _NEARBY) : fact.end])
            yield replace(fact, certain=EARLIER, possible=EARLIER) if before else fact
        elif stated and fact.concept in (pregnancy, lactation) and unable:
            yield replace(fact, subject=Subject.OTHER, chief=False)
        elif (
            stated
            and fact.concept == pregnancy
            and not _ONGOING.search(text[max(0, fact.start - _NEARBY) : fact.end])
        ):
            over = fact.historical or text[fact.end - 1] == "s" or _DELIVERED.search(around)
            undated = EARLIER if over else EVER
            yield replace(
                fact,
                certain=None,
                possible=undated if fact.possible in (NOW, EVER) else fact.possible,
                historical=bool(over),
            )
        elif stated and fact.concept == GESTATIONAL_AGE and not unable and _DELIVERED.search(around):
            yield replace(fact, certain=None, possible=EVER, historical=True)
        elif stated and fact.concept == GESTATIONAL_AGE and not unable and fact.possible == NOW:
            yield fact
            yield replace(fact, concept=pregnancy, amount=None)
        else:
            yield fact
