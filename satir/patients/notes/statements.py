"""The facts that a passage states of conditions, findings, drugs and procedures."""

from collections.abc import Iterator
from dataclasses import replace

from satir.language import Biomarker, Grade, Mention, Qualifier, Quantity, Timing
from satir.logic.atoms import FEMALE, MALE, Aspect, Relation
from satir.logic.intervals import EVER
from satir.patients.notes.cues import TREATMENTS, Sense
from satir.patients.notes.passages import Passage
from satir.patients.notes.polarity import NARROWED
from satir.patients.notes.sections import Section
from satir.patients.notes.tenses import Tense
from satir.patients.notes.windows import FUTURE, UNDATED, When, held, lacked, since_ended
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact
from satir.terminology import Kind, Terminology, Trait

_GUESSED = "the name was matched by a guess"
_UNSAID = "the note names it without saying that it was given"
_DOSE_UNITS = frozenset({"mg", "g", "ug", "U", "mL", "mEq", "mg/day", "mg/kg", "mg/m2"})
_REACH = 6


def statements(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    """A fact for each name, and where the words say so, its end or how long it has lasted."""
    for index, piece in enumerate(passage.pieces):
        mention = piece.lexeme
        if not (piece.target and isinstance(mention, Mention)) or mention.concept in (FEMALE, MALE):
            continue
        if mention.kind in (Kind.MEASURE, Kind.GENE):
            continue
        fact = passage.fact(index, mention.concept, passage.times[index])
        qualifiers = tuple(sorted({*mention.qualifiers, *qualifiers_at(passage, index)}))
        if fact.assertion is Assertion.ABSENT:
            qualifiers = tuple(sorted(qualifiers_at(passage, index)))
        fact = replace(
            fact, qualifiers=qualifiers, doubt=fact.doubt or (_GUESSED if mention.approximate else "")
        )
        if mention.kind in TREATMENTS:
            yield from _treatment(fact, passage, index, terminology)
        else:
            yield from _condition(fact, passage, index, terminology)


def qualifiers_at(passage: Passage, index: int) -> set[str]:
    """The adjectives before a name, and those that follow it as in "asthma, severe" or "asthma is mild"."""
    pieces, found = passage.pieces, set()
    for other in range(index - 1, max(-1, index - 2 * _REACH), -1):
        piece = pieces[other]
        if isinstance(piece.lexeme, Qualifier):
            if passage.word(other - 1) != "non" and passage.word(other - 2) != "non":
                found.add(piece.lexeme.name)
        elif piece.word in (",", "and", "/"):
            if not (other and isinstance(pieces[other - 1].lexeme, Qualifier | Biomarker)):
                break
        elif not (
            piece.word == "-" or piece.kind is Kind.ANATOMY or isinstance(piece.lexeme, Grade | Biomarker)
        ):
            break
    after = set()
    for piece in pieces[index + 1 : index + _REACH]:
        if isinstance(piece.lexeme, Qualifier):
            after.add(piece.lexeme.name)
        elif after:
            closed = piece.word in (".", ",", ")", ";") or Sense.LINK in piece.ahead
            return found | after if closed else found
        elif not (piece.word in (",", "(", "-", ":", "now") or piece.ahead & {Sense.COPULA, Sense.RELATIVE}):
            return found
    return found | after if index + _REACH >= len(pieces) else found


def _at(fact: Fact, when: When) -> Fact:
    return replace(fact, certain=when.certain, possible=when.possible, historical=when.historical)


def _lasting(fact: Fact, when: When) -> Iterator[Fact]:
    yield _at(fact, when)
    if when.duration:
        yield replace(fact, amount=Amount(when.duration, Aspect.DURATION))


def _condition(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> Iterator[Fact]:
    tense, time, piece = passage.tenses[index], passage.times[index], passage.pieces[index]
    if passage.sentence.section is Section.ALLERGIES and fact.assertion is Assertion.PRESENT:
        tense = Tense.OVER  # The reaction: "penicillin (rash)".
    relation = Relation.DIAGNOSIS if piece.kind is Kind.CONDITION else Relation.FINDING
    if Sense.ALLERGY in piece.own:
        return
    if fact.assertion is Assertion.ABSENT:
        if tense in (Tense.ENDED, Tense.OVER):
            fact = replace(fact, doubt=NARROWED)
        if (
            passage.sentence.section is Section.HISTORY
            and tense is Tense.PAST
            and not _says_past(passage, index)
        ):
            tense = Tense.UNMARKED  # "Cirrhosis, no ascites" does not say that there never was any.
        yield _at(replace(fact, relation=Relation.FINDING), lacked(tense, time))
        return
    fact = replace(fact, relation=relation)
    chronic = terminology.has_trait(fact.concept, Trait.CHRONIC) or "chronic" in fact.qualifiers
    active = not {"metastatic", "active", "recurrent", "refractory"}.isdisjoint(fact.qualifiers)
    if (
        tense in (Tense.UNMARKED, Tense.CURRENT)
        and not (chronic or active)
        and _is_background(fact, passage, index, terminology)
    ):
        tense = Tense.RECOUNTED
    when = held(tense, time, chronic)
    yield from _lasting(fact, replace(when, historical=False) if active and tense is Tense.PAST else when)
    if tense is Tense.ENDED and fact.assertion is Assertion.PRESENT:
        yield _at(replace(fact, relation=Relation.FINDING, assertion=Assertion.ABSENT), since_ended(time))


def _is_background(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> bool:
    """Whether a disease is listed among lasting ones, and so may be long past: "with diabetes, MI and gout"."""
    if fact.relation is not Relation.DIAGNOSIS or "acute" in fact.qualifiers:
        return False
    if passage.sentence.section is Section.PROBLEMS:
        return True
    for step in (-1, 1):
        other = index + step
        while passage.word(other) in (",", "and"):
            other += step
        neighbour = passage.pieces[other].lexeme if passage.word(other) and other != index + step else None
        if isinstance(neighbour, Mention) and terminology.has_trait(neighbour.concept, Trait.CHRONIC):
            return True
    return False


def _says_past(passage: Passage, index: int) -> bool:
    before = passage.pieces[max(0, index - 3 * _REACH) : index]
    return Sense.PAST in passage.pieces[index].own or any(Sense.PAST in piece.ahead for piece in before)


def _treatment(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> Iterator[Fact]:
    tense, time = passage.tenses[index], passage.times[index]
    drug = passage.pieces[index].kind is Kind.DRUG
    course = drug or terminology.label(fact.concept).lower().rpartition(" ")[2] in words("course")
    now, past = (Relation.TAKING, Relation.TAKEN) if drug else (Relation.UNDERGOING, Relation.UNDERGONE)
    if tense is Tense.UNMARKED and drug and _dosed(passage, index):
        tense = Tense.CURRENT
    if tense is Tense.ALLERGIC:
        yield replace(
            fact,
            relation=Relation.ALLERGIC,
            certain=EVER if fact.assertion is Assertion.ABSENT else fact.certain,
        )
    elif tense is Tense.DECLINED:
        yield replace(fact, relation=Relation.PLANNED, assertion=Assertion.HYPOTHETICAL)
    elif (tense is Tense.PLANNED and (time is None or time.window.near <= 0)) or (
        time and time.window.far < 0
    ):
        window = time.window if time and time.window.far < 0 else FUTURE
        doubt = NARROWED if fact.assertion is Assertion.ABSENT else fact.doubt
        yield replace(fact, relation=Relation.PLANNED, certain=None, possible=window, doubt=doubt)
    elif fact.assertion is Assertion.ABSENT:
        when = lacked(tense, time)
        yield _at(replace(fact, relation=past if tense is Tense.PAST or not course else now), when)
    elif course and _goes_on(passage, index, tense):
        yield from _lasting(replace(fact, relation=now), held(tense, time, chronic=True))
    else:
        unsaid = tense is Tense.UNMARKED and time is None
        fact = replace(fact, relation=past, doubt=fact.doubt or (_UNSAID if unsaid else ""))
        dated = time is not None and time.timing is not Timing.FOR
        when = held(Tense.ENDED, time, chronic=False) if dated else UNDATED
        yield _at(fact, replace(when, historical=not unsaid and tense is not Tense.BEGUN))
        if tense is Tense.ENDED and fact.assertion is Assertion.PRESENT:
            yield _at(replace(fact, relation=now, assertion=Assertion.ABSENT), since_ended(time))


def _goes_on(passage: Passage, index: int, tense: Tense) -> bool:
    time = passage.times[index]
    if tense is Tense.BEGUN:
        recent = time is None or time.timing is Timing.FOR or time.window.far <= 100
        return recent and passage.sentence.section not in (Section.TREATMENTS, Section.HISTORY)
    if tense is Tense.UNMARKED:
        return (
            time is not None
            and time.timing is Timing.FOR
            and bool({"since", "past", "last"} & set(time.words))
        )
    return tense is Tense.CURRENT and (time is None or time.timing is Timing.FOR or time.window.far <= 0)


def _dosed(passage: Passage, index: int) -> bool:
    after = passage.pieces[index + 1 : index + _REACH]
    dose = bool(after) and isinstance(after[0].lexeme, Quantity) and after[0].lexeme.unit in _DOSE_UNITS
    return dose and any(
        piece.word in ("daily", "bid", "tid", "qid", "qd", "nightly", "weekly") for piece in after
    )
