"""What a note says of a disease apart from its name: its subtype, its state and the date of its diagnosis."""

from collections.abc import Iterator, Mapping, Sequence
from math import inf, isfinite

from msgspec.structs import replace

from satir.language import Mention, Qualifier, Quantity, Time, Timing
from satir.language.cancers import seat_of
from satir.language.qualifiers import SLOTS, Slot
from satir.language.subtypes import read_subtype, subtypes_of
from satir.logic.atoms import Aspect, Relation
from satir.logic.intervals import DAYS, NOW, Interval, Window
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.passages import Passage
from satir.patients.notes.extract.disease_words import ROLES, Found, has_word
from satir.patients.record import Amount, Assertion, Fact, Source, Subject
from satir.patients.timeline.cancer import TOLD, is_cancer, is_metastasis
from satir.terminology import Kind, Terminology, Trait

_BREAKS = frozenset({Sense.STOP, Sense.CLAUSE})
_PARTS = _BREAKS | {Sense.LINK, Sense.OF, Sense.CAUSE, Sense.VERB, Sense.AND, Sense.OR, Sense.ABSENT}
_DENYING = ("in remission", "responding", "unresectable", "incurable", "resected")  # Their wordings may deny.
_LATER = frozenset({"metastatic", "recurrent", "refractory", "progressive"})
_NAMES = (Kind.CONDITION, Kind.FINDING, Kind.DRUG, Kind.PROCEDURE)
_ANY_DISEASE = ("in remission", "active")
_NO_STATES = ("onset", "lifelong", "complete", "well")
_COURSE = "inferred from the course of the illness"
_ADULT = 18  # Years.
_NEAR = 5
_REACH = 12


def subtypes(passage: Passage, diseases: Mapping[int, Fact], terminology: Terminology) -> Iterator[Fact]:
    """The subtypes written beside a name: "IgG kappa myeloma", "psoriasis, plaque type". `diseases` is by offset."""
    pieces = passage.pieces
    for index, piece in enumerate(pieces):
        fact = diseases.get(piece.start)
        if not fact or not (known := subtypes_of(fact.concept, terminology)):
            continue
        before = _phrase(pieces[max(0, index - _NEAR) : index][::-1], ",")[::-1]
        after = _phrase(pieces[index + 1 : index + _NEAR], "")
        after = () if any(type(each.lexeme) is Quantity for each in after) else after  # "Myeloma, IgA 45".
        words = [word for each in (*before, piece, *after) for word in each.words if word != "-"]
        above = terminology.ancestors(fact.concept)
        named = [
            each for each in known if each.name in fact.qualifiers or not above.isdisjoint(each.concepts)
        ]
        at = 0
        while at < len(words):
            count, subtype = read_subtype(words[at:], known) or (1, None)
            settled = subtype and any(each == subtype or each.rivals(subtype) for each in named)
            if subtype and not settled and words[at - 1 : at] != ["non"]:
                yield replace(fact, qualifiers=(subtype.name,), chief=False)
            at += count


def _phrase(pieces: Sequence[Piece], mark: str) -> Sequence[Piece]:
    """The pieces up to the first that ends a noun phrase or names something else."""
    ends = (
        at
        for at, piece in enumerate(pieces)
        if piece.ahead & _PARTS or piece.word == mark or piece.kind in _NAMES
    )
    return pieces[: next(ends, len(pieces))]


def states(passage: Passage, found: Sequence[Found], main: Fact, terminology: Terminology) -> Iterator[Fact]:
    """The main disease with each state that the passage gives it: "it recurred", "the disease is unresectable"."""
    cancer = is_cancer(main.concept, terminology)
    told = [each for each in found if each.role not in _NO_STATES]
    told = [each for each in told if cancer or each.role in (*_ANY_DISEASE, "recurrent")]
    told += _failures(passage.pieces)
    told += [each for each in _adjectives(passage.pieces) if cancer or SLOTS[each.role] is not Slot.EXTENT]
    for role, first, stop in told:
        fact = passage.fact(first, main.concept)
        stated = fact.assertion is Assertion.PRESENT or (
            fact.assertion is Assertion.ABSENT and role in _DENYING
        )
        own = fact.subject is Subject.PATIENT and fact.source is Source.NOTE
        if stated and own and _is_real(passage, Found(role, first, stop), main, terminology):
            # That a drug failed, or that another illness came back, does not make the disease what trials so call.
            inferred = (
                first == stop - 1 and Sense.FAILURE in passage.pieces[first].ahead and role == "refractory"
            )
            inferred = inferred or (role == "recurrent" and not cancer)
            yield replace(
                fact,
                end=passage.pieces[stop - 1].end,
                quote=None,
                relation=Relation.DIAGNOSIS,
                assertion=Assertion.PRESENT,
                certain=NOW if inferred else None,
                possible=NOW if inferred else date_of(passage, first) or NOW,
                qualifiers=(role,),
                doubt=_COURSE if inferred else TOLD,
            )


def _failures(pieces: Sequence[Piece]) -> Iterator[Found]:
    """The words before a treatment that did not work: "failed", "no response to"."""
    for index, piece in enumerate(pieces):
        if (
            piece.ahead
            and Sense.FAILURE in piece.ahead
            and any(other.kind in TREATMENTS for other in pieces[index + 1 : index + _NEAR + 1])
        ):
            yield Found("refractory", index, index + 1)


def _adjectives(pieces: Sequence[Piece]) -> Iterator[Found]:
    """The qualifiers of a bare noun: "locally advanced disease", "her disease is now active"."""
    for index, piece in enumerate(pieces):
        if type(piece.lexeme) is Qualifier and piece.lexeme.name in SLOTS:
            ahead = any(after.word == "disease" for after in pieces[index + 1 : index + 2])
            before = [each for each in pieces[max(0, index - 3) : index] if each.word not in ("now", "still")]
            named = len(before) > 1 and before[-2].word in ROLES["noun"]
            behind = named and (Sense.COPULA in before[-1].ahead or before[-1].word == "remains")
            if ahead or behind:
                yield Found(piece.lexeme.name, index, index + 1)


def _is_real(passage: Passage, found: Found, main: Fact, terminology: Terminology) -> bool:
    """Whether the words tell what happened to the main disease, and not to something else or to one organ."""
    pieces = passage.pieces
    before = pieces[max(0, found.first - _REACH) : found.first]
    opening = max((at for at, piece in enumerate(before) if piece.ahead & _BREAKS), default=0)
    after = [piece for piece in pieces[found.stop : found.stop + _NEAR] if piece.word != "-"]
    if has_word(before[opening:], "unreal") or has_word(after[:1], "unreal_after"):
        return False
    if found.role == "progressive" and pieces[found.first].kind is Kind.PROCEDURE:
        return False  # Peritoneal dialysis.
    beside = [*before[-3:], *pieces[found.first : found.stop], *after[:3]]
    if found.role == "in remission" and any(piece.kind is Kind.ANATOMY for piece in (*before, *after)):
        return False
    if any(_is_another_illness(piece, main, terminology) for piece in beside):
        return False
    return not _follows_another(
        pieces[max(0, found.first - 3 * _REACH) : found.first], found, main, terminology
    )


def _follows_another(before: Sequence[Piece], found: Found, main: Fact, terminology: Terminology) -> bool:
    """Whether the disease last named is another that could be in this state: "colitis, dx 1998, in remission"."""
    named = [
        piece.lexeme.concept
        for piece in before
        if piece.kind is Kind.CONDITION and type(piece.lexeme) is Mention
        if not terminology.has_trait(piece.lexeme.concept, Trait.GENERIC)
        if not is_metastasis(piece.lexeme.concept, terminology)
    ]
    if not named or _is_one_illness(named[-1], main.concept, terminology):
        return False
    if is_cancer(named[-1], terminology):
        return True
    alone = not any(_is_one_illness(each, main.concept, terminology) for each in named)
    return found.role in _ANY_DISEASE or (alone and terminology.has_trait(named[-1], Trait.CHRONIC))


def _is_one_illness(concept: str, main: str, terminology: Terminology) -> bool:
    if concept in terminology.ancestors(main) or main in terminology.ancestors(concept):
        return True
    both = is_cancer(concept, terminology) and is_cancer(main, terminology)
    seat = seat_of(concept, terminology)
    return both and (seat is None or seat == seat_of(main, terminology) or is_metastasis(main, terminology))


def _is_another_illness(piece: Piece, main: Fact, terminology: Terminology) -> bool:
    if type(piece.lexeme) is not Mention or piece.lexeme.kind.family is not Kind.CONDITION:
        return False
    general = has_word([piece], "noun") or has_word([piece], "lesion") or "progression" in piece.words
    named = piece.lexeme.concept
    if named in terminology.ancestors(main.concept) and not terminology.has_trait(named, Trait.GENERIC):
        return False
    return not general and not (is_cancer(named, terminology) and is_cancer(main.concept, terminology))


def date_of(passage: Passage, index: int) -> Window | None:
    """The date nearest to a piece, or that of its row."""
    if any(piece.words[0] in ("now", "currently") for piece in passage.pieces[max(0, index - _NEAR) : index]):
        return None
    dated = [
        (abs(at - index), time.window)
        for at, piece in enumerate(
            passage.pieces[max(0, index - 2 * _REACH) : index + _REACH], max(0, index - 2 * _REACH)
        )
        if type(time := piece.lexeme) is Time and time.timing is Timing.AT and not time.link
        if time.window.far >= 0 and isfinite(time.window.far)
    ]
    period = passage.sentence.period
    window = min(dated, key=lambda each: each[0])[1] if dated else period.start if period else None
    return window and Window(max(window.near, 0.0), max(window.far, 0.0))


def onsets(
    passage: Passage,
    found: Sequence[Found],
    diseases: Mapping[int, Fact],
    main: Fact | None,
    terminology: Terminology,
) -> Iterator[Fact]:
    """How long ago a lasting disease was diagnosed: the one named nearest, or else the main one."""
    for _, index, _ in (each for each in found if each.role == "onset"):
        start = max(0, index - _REACH)
        near = list(enumerate(passage.pieces[start : index + _REACH], start))
        named = [(abs(at - index), at) for at, piece in near if piece.kind in (Kind.CONDITION, Kind.FINDING)]
        at = min(named)[1] if named else index
        disease = diseases.get(passage.pieces[at].start) if named else main
        if not named and passage.word(index) in ("onset", "began"):
            continue
        time = passage.times[at]
        by_age = time.window if time and time.age and isfinite(time.window.far) else None
        window = by_age or _date_after(passage, index)
        if disease and window and _lasts(disease, main, terminology):
            fact = passage.fact(index, disease.concept, passage.pieces[at], time)
            if fact.assertion is Assertion.PRESENT and disease.assertion is Assertion.PRESENT:
                first = _LATER.isdisjoint(disease.qualifiers)  # Or else it may be the date of a relapse.
                amount = Amount(Interval(window.near, window.far if first else inf), Aspect.DURATION)
                yield replace(fact, relation=Relation.DIAGNOSIS, amount=amount, doubt=disease.doubt)


def early_onsets(
    passage: Passage, found: Sequence[Found], diseases: Mapping[int, Fact], age: float
) -> Iterator[Fact]:
    """The least duration of a disease that an adult has had "since childhood". `age` is in years."""
    for _, first, stop in (each for each in found if each.role == "lifelong" and age > _ADULT):
        near = [*passage.pieces[max(0, first - 2) : first][::-1], *passage.pieces[stop : stop + 1]]
        disease = next((diseases[piece.start] for piece in near if piece.start in diseases), None)
        if disease and disease.assertion is Assertion.PRESENT:
            amount = Amount(Interval((age - _ADULT) * DAYS["year"]), Aspect.DURATION)
            yield replace(disease, certain=NOW, possible=NOW, qualifiers=(), amount=amount, chief=False)


def _date_after(passage: Passage, index: int) -> Window | None:
    """The date of a diagnosis: one that follows in its clause, or that opens the sentence or its row."""
    for piece in passage.pieces[index + 1 : index + _REACH]:
        if type(piece.lexeme) is Time:
            return (
                date_of(passage, passage.index_at(piece.start)) if piece.lexeme.timing is Timing.AT else None
            )
        if piece.word in (",", ";") or piece.ahead & {Sense.AND, Sense.STOP, Sense.CLAUSE}:
            break
    opens = type(passage.pieces[0].lexeme) is Time and index < _REACH
    return date_of(passage, 0) if opens or passage.sentence.period else None


def _lasts(disease: Fact, main: Fact | None, terminology: Terminology) -> bool:
    if is_cancer(disease.concept, terminology) or terminology.has_trait(disease.concept, Trait.CHRONIC):
        return True
    return main is not None and main.concept == disease.concept and not disease.historical
