"""A sentence and its context to dated facts of the conditions, findings, drugs and procedures that it names."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise

from msgspec.structs import replace

from satir.language import Biomarker, Grade, Mention, Qualifier, Quantity, Time, Timing
from satir.language.phrases import cue_words
from satir.logic.atoms import FEMALE, MALE, Aspect, Relation
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.patients.doubts import AS_NEEDED, MENTIONED, NARROWED, NOT_SAID_GIVEN, SHORT_COURSE, SOFTENED
from satir.patients.notes.context.cues import TREATMENTS, Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.context.tenses import Tense
from satir.patients.notes.context.windows import (
    FUTURE,
    GONE,
    When,
    held,
    lacked,
    looks_back,
    since_ended,
)
from satir.patients.notes.extract.refinements import is_unended, names_an_institution, refined
from satir.patients.notes.extract.states import treated_when
from satir.patients.notes.extract.taking import (
    directions,
    is_as_needed,
    is_dated_plainly,
    is_one_dose,
    is_short_course,
)
from satir.patients.notes.layout.sections import RECORDED, Section
from satir.patients.notes.words import words
from satir.patients.record import Amount, Assertion, Fact, Source
from satir.patients.timeline.cancer import is_own
from satir.patients.timeline.periods import EPISODE_DAYS, RECENT_DAYS
from satir.patients.timeline.standing import is_standing
from satir.terminology import Kind, Terminology, Trait

_GUESSED = "the name was matched by a guess"
_DOSE_UNITS = frozenset({"mg", "g", "ug", "U", "mL", "mEq", "mg/day", "mg/kg", "mg/m2"})
_CLOSERS = (".", ",", ")", ";", "stage", "severity")
_WORDS = cue_words("note-constructions")
_REACH = 6


def statements(passage: Passage, terminology: Terminology) -> Iterator[Fact]:
    """A fact for each name, and where the words say so, its end or how long it has lasted."""
    for index, piece in passage.targets:
        mention = piece.lexeme
        if type(mention) is not Mention or mention.concept in (FEMALE, MALE):
            continue
        if mention.kind in (Kind.MEASURE, Kind.GENE) or names_an_institution(passage, index):
            continue
        fact = passage.fact(index, mention.concept, passage.times[index])
        own = () if fact.assertion is Assertion.ABSENT else mention.qualifiers
        qualifiers = tuple(sorted(qualifiers_at(passage, index).union(own)))
        doubt = fact.doubt or (_GUESSED if mention.approximate else "")
        fact = replace(fact, qualifiers=qualifiers, doubt=doubt, listed=passage.sentence.section in RECORDED)
        if mention.kind in TREATMENTS:
            yield from _treatment(fact, passage, index, terminology)
        else:
            yield from _condition(fact, passage, index, terminology)


def qualifiers_at(passage: Passage, index: int) -> set[str]:
    """The adjectives before a name, and those that follow it as in "asthma, severe" or "asthma is mild"."""
    pieces, found = passage.pieces, set()
    for other in range(index - 1, max(-1, index - 2 * _REACH), -1):
        piece = pieces[other]
        if type(piece.lexeme) is Qualifier:
            if passage.word(other - 1) != "non" and passage.word(other - 2) != "non":
                found.add(piece.lexeme.name)
        elif piece.word in (",", "and", "/"):
            if not (other and type(pieces[other - 1].lexeme) in (Qualifier, Biomarker)):
                break
        elif not (
            piece.word == "-" or piece.kind is Kind.ANATOMY or type(piece.lexeme) in (Grade, Biomarker)
        ):
            break
    after: set[str] = set()
    for piece in pieces[index + 1 : index + 2 * _REACH]:
        if type(piece.lexeme) is Qualifier:
            after.add(piece.lexeme.name)
        elif after:
            closed = piece.word in _CLOSERS or bool(piece.ahead & {Sense.LINK, Sense.CAUSE})
            found, after = found | after if closed else found, set()
            if piece.word != ",":
                return found
        elif type(piece.lexeme) is Time and piece.lexeme.timing is Timing.FOR:
            continue
        elif not (piece.word in (",", "(", "-", ":", "now") or piece.ahead & {Sense.COPULA, Sense.RELATIVE}):
            return found
    return found | after if index + 2 * _REACH >= len(pieces) else found


def _at(fact: Fact, when: When) -> Fact:
    return replace(fact, certain=when.certain, possible=when.possible, historical=when.historical)


def _lasting(passage: Passage, time: Time | None, fact: Fact, when: When) -> Iterator[Fact]:
    yield _at(fact, when)
    if when.duration:
        grown = looks_back((piece.lexeme for piece in passage.pieces), time)
        yield replace(
            fact, amount=Amount(Interval(when.duration.low) if grown else when.duration, Aspect.DURATION)
        )


def _denied_when(passage: Passage, index: int) -> When:
    tense, cue = passage.tenses[index], passage.polarities[index].cue
    before = passage.pieces[max(0, index - 3 * _REACH) : index]
    # "No prior stroke or seizure" says it of both.
    prior = any(piece is cue and after.word in words("prior") for piece, after in pairwise(before))
    said = Sense.PAST in passage.pieces[index].own or any(Sense.PAST in piece.ahead for piece in before)
    if (
        tense is Tense.PAST
        and not said
        and not (cue and Sense.PAST in cue.back)
        and passage.sentence.section is not Section.FAMILY
    ):
        tense = (
            Tense.UNMARKED
        )  # In the past history, "cirrhosis, no ascites" does not say that there never was any.
    return lacked(Tense.PAST if prior else tense, passage.times[index])


def _condition(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> Iterator[Fact]:
    tense, time, piece = passage.tenses[index], passage.times[index], passage.pieces[index]
    if Sense.ALLERGY in piece.own:
        return
    if _is_in_a_brand(passage, index):
        fact = replace(fact, doubt=fact.doubt or MENTIONED)
    if fact.assertion is Assertion.ABSENT and fact.concept == terminology.named("disease"):
        return  # "No medical problems" leaves out whatever brought the patient in.
    if fact.assertion is Assertion.ABSENT:
        doubt = NARROWED if tense in GONE or _is_local(fact, passage, index, terminology) else fact.doubt
        doubt = doubt or _partial(fact, passage, index, terminology)
        yield _at(replace(fact, doubt=doubt), _denied_when(passage, index))
        return
    fact = replace(fact, relation=Relation.DIAGNOSIS if piece.kind is Kind.CONDITION else Relation.FINDING)
    fact, tense, time = refined(fact, passage, index, terminology)
    chronic = terminology.has_trait(fact.concept, Trait.CHRONIC) or "chronic" in fact.qualifiers
    # An acute attack of a chronic disease passes.
    chronic &= "acute" not in (*fact.qualifiers, *terminology.label(fact.concept).lower().split()[:1])
    active = not words("active").isdisjoint(fact.qualifiers)
    if passage.sentence.section is Section.ALLERGIES and "allerg" not in piece.word:
        tense = Tense.OVER  # The reaction: "penicillin (hives)".
    elif (
        tense in (Tense.UNMARKED, Tense.CURRENT)
        and not active
        and _is_background(passage, index, terminology)
    ):
        tense = Tense.RECOUNTED
    # A cancer on a recent scan has not gone since.
    seen = time is not None and time.window.far <= RECENT_DAYS and tense is not Tense.PAST
    when = held(
        tense, time, chronic or (seen and terminology.named("cancer") in terminology.ancestors(fact.concept))
    )
    if when.certain is None and tense not in GONE and is_own(fact) and is_standing(fact.concept, terminology):
        when = held(tense, time, chronic=True) if is_unended(fact, passage, index) else when
    if time is None and when.certain is None and not active and (dated := treated_when(passage, index)):
        when = replace(when, possible=dated)
    yield from _lasting(
        passage, time, fact, replace(when, historical=False) if active and tense is Tense.PAST else when
    )
    # An infection that was cured is no longer active, though a trial may mean anyone who has had it.
    cured = tense is Tense.ENDED and passage.tenses[index] is not Tense.ENDED
    ended = replace(fact, relation=Relation.FINDING, qualifiers=("active",) if cured else fact.qualifiers)
    yield from _ended(ended, tense, time)
    if piece.kind is Kind.ORGANISM:
        for infection in _infections(fact.concept, terminology):
            doubt = fact.doubt or "the note names only the organism"
            yield _at(replace(fact, concept=infection, relation=Relation.DIAGNOSIS, doubt=doubt), when)


def _is_in_a_brand(passage: Passage, index: int) -> bool:
    """ "Tylenol Arthritis" and "Humira(CF)" are products."""
    before, piece = passage.pieces[index - 1], passage.pieces[index]
    if index > 1 and before.word == "(" and passage.pieces[index - 2].end == before.start:
        return passage.pieces[index - 2].kind is Kind.DRUG
    titled = piece.lexeme is not None and piece.lexeme.text.istitle()
    return index > 0 and titled and before.kind is Kind.DRUG and piece.start - before.end == 1


def _ended(fact: Fact, tense: Tense, time: Time | None) -> Iterator[Fact]:
    if tense in (Tense.ENDED, Tense.FADED) and fact.assertion is Assertion.PRESENT:
        doubt = fact.doubt or (NARROWED if tense is Tense.FADED else "")
        yield _at(replace(fact, assertion=Assertion.ABSENT, doubt=doubt), since_ended(time))


def _is_local(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> bool:
    """Whether a denial speaks of one sample or one part of the body: "brain MRI shows no metastases"."""
    before = passage.pieces[max(0, index - 4 * _REACH) : index]
    if any(not words("sample").isdisjoint(piece.words) for piece in before):
        return True
    if passage.tenses[index] is Tense.PAST:
        return False
    # A colon follows an organ's label, unless the label is the history's or the denial itself: "Neg for: cancer".
    cue = passage.polarities[index].cue
    label = [piece for piece in before if cue is None or piece.start < cue.start]
    labelled = any(piece.word == ":" for piece in label) and not any(
        piece.word in words("problem_list") or Sense.PAST in piece.ahead for piece in label
    )
    placed = labelled or any(piece.kind in (Kind.ANATOMY, Kind.PROCEDURE) for piece in before)
    if terminology.label(fact.concept).endswith((" disease", " disorder")):
        placed = any(piece.kind is Kind.PROCEDURE for piece in label)  # "Skin disease" names its own organ.
    return placed and terminology.has_trait(fact.concept, Trait.GENERIC)


def _partial(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> str:
    """The doubt of a denial that speaks of a disease's bouts, its symptoms, one side or an earlier day."""
    piece = passage.pieces[index]
    if passage.word(0) in ("initially", "originally"):
        return NARROWED
    if piece.kind is not Kind.CONDITION:
        return ""
    if piece.words[-1] in _WORDS["bouts"] and piece.words[-1][:4] not in terminology.label(fact.concept):
        return NARROWED
    if passage.pieces[0].words[0] in _WORDS["confines"] or passage.pieces[0].words[-1] in _WORDS["confines"]:
        return SOFTENED
    return SOFTENED if passage.word(index - 1) in ("symptoms of", "sx of") else ""


def _infections(organism: str, terminology: Terminology) -> Sequence[str]:
    named = terminology.lookup(f"{terminology.label(organism)} infection")[:1]
    caused = terminology.effects(organism)
    return named or (caused if len(caused) == 1 else ())


def _is_background(passage: Passage, index: int, terminology: Terminology) -> bool:
    """Whether a disease may be long past though nothing says so: "with diabetes, MI and gout"."""
    sentence = passage.sentence
    if passage.pieces[index].kind is not Kind.CONDITION or "acute" in (
        *passage.pieces[index].words,
        passage.word(index - 1),
    ):
        return False
    if sentence.section is Section.PROBLEMS or passage.word(index + 1) in ("s / p", "status post"):
        return True
    for step in (-1, 1):
        other = index + step
        while passage.word(other) in (",", "and"):
            other += step
        neighbour = passage.pieces[other].lexeme if passage.word(other) and other != index + step else None
        if type(neighbour) is Mention and terminology.has_trait(neighbour.concept, Trait.CHRONIC):
            return passage.tenses[index] is Tense.UNMARKED or passage.word(index - 1) in (",", "and")
    return False


def _treatment(fact: Fact, passage: Passage, index: int, terminology: Terminology) -> Iterator[Fact]:
    tense, time = passage.tenses[index], passage.times[index]
    drug = passage.pieces[index].kind is Kind.DRUG
    course = drug or terminology.label(fact.concept).lower().rpartition(" ")[2] in words("course")
    now, past = (Relation.TAKING, Relation.TAKEN) if drug else (Relation.UNDERGOING, Relation.UNDERGONE)
    denied = fact.assertion is Assertion.ABSENT
    written = fact.qualifiers
    if drug and not denied and not written:
        fact = replace(fact, qualifiers=tuple(_routes(fact.concept, terminology)))
    if tense is Tense.UNMARKED and drug and _dosed(passage, index):
        tense = Tense.CURRENT
    if fact.source is Source.DISCUSSION and tense is not Tense.DECLINED:
        tense, time = Tense.PLANNED, None
    if tense is Tense.UNMARKED and not denied and not is_dated_plainly(passage, index):
        fact = replace(fact, doubt=fact.doubt or NOT_SAID_GIVEN)
    if tense is Tense.ALLERGIC:
        if not denied and _is_tolerated(passage, index):
            fact = replace(fact, doubt=fact.doubt or "it may be a drug that the patient takes")
        yield _at(replace(fact, relation=Relation.ALLERGIC), When(EVER if denied else NOW, EVER))
    elif tense is Tense.DECLINED:
        yield replace(fact, relation=Relation.PLANNED, assertion=Assertion.HYPOTHETICAL)
    elif (tense is Tense.PLANNED and (time is None or time.window.near <= 0)) or (
        time and time.window.far < 0
    ):
        window = time.window if time and time.window.far < 0 else FUTURE
        yield replace(
            fact,
            relation=Relation.PLANNED,
            certain=None,
            possible=window,
            doubt=NARROWED if denied else fact.doubt,
        )
    elif denied:
        when = _denied_when(passage, index)
        if terminology.has_trait(fact.concept, Trait.GENERIC) and when.possible == NOW:
            # "No drugs" and "no treatment" are narrower than they sound, and "no admissions" is not.
            fact = replace(fact, doubt=fact.doubt or SOFTENED if _is_a_stay(fact, terminology) else NARROWED)
        fact = replace(fact, doubt=NARROWED) if drug and is_one_dose(passage, index) else fact
        yield _at(replace(fact, relation=now if course and when.possible == NOW else past), when)
    elif course and _goes_on(passage, index, tense):
        fact = replace(fact, doubt=fact.doubt or _limit(passage, index)) if drug else fact
        yield from _lasting(
            passage, time, replace(fact, relation=now), held(Tense.CURRENT, time, chronic=True)
        )
    else:
        yield _given(replace(fact, relation=past), tense, time)
        yield from _ended(replace(fact, relation=now, qualifiers=written), tense, time)


def _limit(passage: Passage, index: int) -> str:
    """Why a drug's order does not show that it is being taken."""
    return AS_NEEDED if is_as_needed(passage, index) else SHORT_COURSE * is_short_course(passage, index)


def _is_tolerated(passage: Passage, index: int) -> bool:
    """Whether a drug among the allergies is one that is borne, or the first of a list whose heading was missed."""
    if passage.sentence.section is not Section.ALLERGIES:
        return False
    near = [*passage.pieces[max(0, index - _REACH) : index], *directions(passage, index)[:2]]
    borne = any(piece.word in ("tolerated", "tolerates", "tolerating", "ok", "okay") for piece in near)
    denied = any(Sense.ABSENT in piece.ahead for piece in near)
    ordered = any(
        piece.word in ("take", "daily", "bid", "tid", "prn") for piece in directions(passage, index)
    )
    return (borne and not denied) or ordered


def _is_a_stay(fact: Fact, terminology: Terminology) -> bool:
    return fact.concept == terminology.named("hospitalization")


def _given(fact: Fact, tense: Tense, time: Time | None) -> Fact:
    if tense is Tense.PLANNED:
        fact = replace(fact, doubt=fact.doubt or NOT_SAID_GIVEN)  # Its date has passed, or has no year.
    if tense is Tense.UNMARKED and time is None:
        return _at(replace(fact, doubt=fact.doubt or NOT_SAID_GIVEN), When(None, EVER))
    if time is None or time.timing is Timing.FOR:
        return _at(fact, When(None, EVER, historical=tense not in (Tense.CURRENT, Tense.BEGUN)))
    # What began on a date may have gone on since.
    window = Window(0.0 if tense is Tense.BEGUN else max(time.window.near, 0.0), time.window.far)
    return _at(fact, When(None, window, historical=window.near > EPISODE_DAYS or window == EVER))


def _goes_on(passage: Passage, index: int, tense: Tense) -> bool:
    time = passage.times[index]
    if time is None and (_is_narrated(passage, index) or _is_set_earlier(passage, index)):
        return False
    if tense is Tense.BEGUN:
        recent = time is None or time.timing is Timing.FOR or time.window.far <= RECENT_DAYS
        return recent and passage.sentence.section not in (Section.TREATMENTS, Section.HISTORY)
    if tense is Tense.UNMARKED:
        return (
            time is not None
            and time.timing is Timing.FOR
            and bool({"since", "past", "last"} & set(time.words))
        )
    return tense is Tense.CURRENT and (time is None or time.timing is Timing.FOR or time.window.far <= 0)


def _is_set_earlier(passage: Passage, index: int) -> bool:
    """ "Medications at that time were ..." lists what was taken then."""
    for piece in reversed(passage.pieces[max(0, index - 2 * _REACH) : index]):
        if piece.ahead & {Sense.THEN, Sense.STOP, Sense.ACTIVE, Sense.CLAUSE}:
            return Sense.THEN in piece.ahead and not passage.word(index - 1).endswith("on")
    return False


def _is_narrated(passage: Passage, index: int) -> bool:
    """Whether a start is a step in a story, which does not say that it goes on: "was then switched to"."""
    before = passage.pieces[max(0, index - _REACH) : index]
    starts = [
        at for at, piece in enumerate(before) if Sense.ONSET in piece.ahead or piece.word in words("switch")
    ]
    if not starts or any(Sense.USING in piece.ahead for piece in before[starts[-1] + 1 :]):
        return False
    said = {word for piece in before[: starts[-1]] for word in piece.words}
    return not said.isdisjoint(words("story")) and said.isdisjoint(words("latest") | {"recently", "just"})


def _routes(concept: str, terminology: Terminology) -> list[str]:
    """The route that goes without saying: prednisone is taken by mouth."""
    above = terminology.ancestors(concept)
    return [route for route in ("oral", "systemic") if not above.isdisjoint(_drugs(route, terminology))]


@lru_cache(8)
def _drugs(route: str, terminology: Terminology) -> frozenset[str]:
    return frozenset(concept for name in words(route) for concept in terminology.lookup(name)[:1])


def _dosed(passage: Passage, index: int) -> bool:
    after = passage.pieces[index + 1 : index + _REACH]
    dose = bool(after) and type(after[0].lexeme) is Quantity and after[0].lexeme.unit in _DOSE_UNITS
    return dose and any(
        piece.word in ("daily", "bid", "tid", "qid", "qd", "nightly", "weekly") for piece in after
    )
