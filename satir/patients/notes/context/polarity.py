"""A sentence to whether it affirms, denies, hedges or only supposes each thing that it names.

A denial is proof only when every word of its list item is accounted for. Otherwise it carries a doubt.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from msgspec import Struct
from msgspec.structs import replace

from satir.patients.doubts import BESIDES, NARROWED, SOFTENED, UNCLEAR, UNJOINED
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.lookback import behind
from satir.patients.notes.context.scopes import DENIALS, OPENERS, Item, Scope, opening_sense, scopes
from satir.patients.notes.words import words
from satir.patients.record import Assertion
from satir.terminology import Kind

_INFERRED = "the note does not state it outright"


class Polarity(Struct, frozen=True):
    assertion: Assertion = Assertion.PRESENT
    doubt: str = ""
    cue: Piece | None = None
    discussed: bool = False  # It is only a topic of talk, or a choice.


_AFFIRMED = Polarity()
_MEANINGS = {
    Sense.AFFIRMED: _AFFIRMED,
    Sense.CONDITION: Polarity(Assertion.HYPOTHETICAL),
    Sense.HYPOTHETICAL: Polarity(Assertion.HYPOTHETICAL),
    Sense.ABSENT: Polarity(Assertion.ABSENT),
    Sense.NEGATIVE: Polarity(Assertion.ABSENT),
    Sense.DOUBTED: Polarity(Assertion.ABSENT, "thought unlikely, not ruled out"),
    Sense.UNCERTAIN: Polarity(Assertion.UNCERTAIN),
    Sense.LIKELY: Polarity(Assertion.PRESENT, _INFERRED),
}


def polarities(pieces: Sequence[Piece]) -> list[Polarity]:
    """The polarity of each piece."""
    found = [_AFFIRMED] * len(pieces)
    cues = [(index, piece) for index, piece in enumerate(pieces) if piece.own or piece.back]
    for scope in scopes(pieces):
        denies = scope.sense in DENIALS and not scope.clausal
        for index, polarity in _denied(scope, pieces) if denies else _supposed(scope):
            found[index] = polarity
    for index, piece in cues:
        if piece.own & OPENERS:
            found[index] = _own(piece, found[index])
    for index, piece in cues:
        if piece.back & OPENERS:
            _look_back(pieces, index, opening_sense(piece.back), found)
        elif Sense.AFFIRMED in piece.back:
            _confirm(pieces, index, found)
    return found


def _own(piece: Piece, around: Polarity) -> Polarity:
    sense = opening_sense(piece.own)
    if sense is Sense.HYPOTHETICAL and around.cue and around.cue.ahead & {Sense.NEGATIVE, Sense.AFFIRMED}:
        return around  # "A negative pregnancy test".
    if around.assertion is Assertion.HYPOTHETICAL:
        return around
    doubt = _INFERRED if Sense.LIKELY in piece.own else _MEANINGS[sense].doubt
    return Polarity(_MEANINGS[sense].assertion, doubt, piece.cue)


def _last(scope: Scope, *joints: str) -> int:
    return max((number for number, item in enumerate(scope.items) if item.joined_by in joints), default=0)


def _supposed(scope: Scope) -> Iterator[tuple[int, Polarity]]:
    """A hedge stops at a comma unless an "or" is to come: in "possible pneumonia, diabetes" the second is sure."""
    meaning = replace(_MEANINGS[scope.sense], cue=scope.cue)
    hypothetical = scope.sense is Sense.HYPOTHETICAL
    last, listed = _last(scope, "or", "and" if hypothetical else "or"), True
    for number, item in enumerate(scope.items):
        listed &= number <= last or item.joined_by != ","
        # "One could argue for warfarin" hedges what is past the preposition.
        if scope.clausal or (Sense.VERBAL in scope.cue.ahead and not number and not item.targets):
            yield from ((index, meaning) for index in item.targets + item.beyond)
        elif listed or hypothetical:
            polarity = Polarity(doubt=UNCLEAR) if scope.mid_list and not listed else meaning
            yield from ((index, polarity) for index in item.targets)


def _denied(scope: Scope, pieces: Sequence[Piece]) -> Iterator[tuple[int, Polarity]]:
    meaning, last = replace(_MEANINGS[scope.sense], cue=scope.cue), _last(scope, "or")
    shared = scope.items[0].modified and bool(scope.items[0].targets)  # "No acute fracture or dislocation".
    eased = BESIDES * scope.excepted  # "No other cancer or autoimmune disease", "no obvious mass or hernia".
    slight = shared and all(pieces[index].word in words("slight") for index in scope.items[0].words)
    # "Not curable with surgery or radiation" and "not referred for a fistula" deny something else.
    first = scope.items[0]
    unread = Sense.VERBAL in scope.cue.ahead and first.suspended and not first.targets
    unread |= _denies_a_plan(scope, pieces)
    for number, item in enumerate(scope.items):
        eased = eased or SOFTENED * item.softened
        polarity = replace(meaning, doubt=meaning.doubt or (BESIDES if item.besides else eased))
        if number > last and not scope.listing and _denies_a_verb(scope, pieces):
            polarity = _AFFIRMED
        elif number > last and not scope.listing:
            outside = scope.mid_list and item.joined_by == ","
            # A bare name in a list that the denial opens is most likely under it: "no HTN, DM, CAD".
            bare = not (scope.mid_list or item.narrowed or item.modified or scope.narrowed or meaning.doubt)
            doubt = UNJOINED if bare else UNCLEAR
            polarity = Polarity(Assertion.PRESENT if outside else Assertion.ABSENT, doubt, scope.cue)
        elif (
            item.narrowed
            or scope.narrowed
            or len(item.targets) > 1
            or unread
            or _is_object(scope, number, pieces)
        ):
            polarity = replace(meaning, doubt=NARROWED)
        elif shared and number:
            polarity = replace(meaning, doubt=SOFTENED if slight and not meaning.doubt else NARROWED)
        yield from ((index, polarity) for index in item.words + item.targets)
        yield from ((index, Polarity(Assertion.HYPOTHETICAL)) for index in _modifiers(item, pieces))
        beyond = (
            _AFFIRMED
            if _is_untreated(scope, item, pieces)
            else Polarity(Assertion.PRESENT, UNCLEAR, scope.cue)
        )
        yield from ((index, beyond) for index in item.beyond)


def _is_object(scope: Scope, number: int, pieces: Sequence[Piece]) -> bool:
    """In "no side effects from metformin or lisinopril" the second drug is past the preposition too."""
    last, item = scope.items[max(0, number - 1)], scope.items[number]
    if not (number and last.beyond and item.targets and item.joined_by == "or"):
        return False
    return pieces[last.beyond[-1]].kind is pieces[item.targets[0]].kind is not Kind.FINDING


def _denies_a_plan(scope: Scope, pieces: Sequence[Piece]) -> bool:
    first = next(iter(scope.items[0].targets), None)
    if first is None or pieces[first].kind in TREATMENTS:
        return False
    before = pieces[max(0, first - 3) : first]
    return any(piece.start > scope.cue.start and Sense.PLANNED in piece.ahead for piece in before)


def _denies_a_verb(scope: Scope, pieces: Sequence[Piece]) -> bool:
    """In "has not been eating, tired, nausea" only the eating is denied."""
    first = sorted(scope.items[0].words + scope.items[0].targets)
    return Sense.VERBAL in scope.cue.ahead and len(first) == 1 and pieces[first[0]].word.endswith("ing")


def _is_untreated(scope: Scope, item: Item, pieces: Sequence[Piece]) -> bool:
    """ "Is not on insulin for diabetes" takes the diabetes for granted. "Was never treated for it" does not."""
    present = Sense.VERBAL in scope.cue.ahead and Sense.PAST not in scope.cue.ahead
    last = max(item.targets, default=None)
    return (
        present
        and last is not None
        and pieces[last].kind in TREATMENTS
        and item.beyond[:1] == [last + 2]
        and pieces[last + 1].word == "for"
    )


def _modifiers(item: Item, pieces: Sequence[Piece]) -> Iterator[int]:
    """Names that only say what a treatment is for. "No asthma medication" does not deny asthma."""
    for index, following in pairwise(item.targets):
        if following == index + 1 and pieces[following].kind in TREATMENTS:
            yield index


def _look_back(pieces: Sequence[Piece], index: int, sense: Sense, found: list[Polarity]) -> None:
    meaning = replace(_MEANINGS[sense], cue=pieces[index])
    for target, exact in behind(pieces, index):
        earlier = found[target]
        conditional = earlier.cue is not None and Sense.CONDITION in earlier.cue.ahead
        # A test that was negative was still done.
        if conditional or (sense is Sense.NEGATIVE and pieces[target].kind in (Kind.PROCEDURE, Kind.MEASURE)):
            continue
        unsure = meaning.assertion is Assertion.ABSENT and (
            earlier.assertion is Assertion.ABSENT or not exact
        )
        found[target] = replace(meaning, doubt=NARROWED) if unsure else meaning


def _confirm(pieces: Sequence[Piece], index: int, found: list[Polarity]) -> None:
    """A positive test makes present what it looked for. Antibodies outlast an infection, so there is a doubt."""
    for target, exact in behind(pieces, index):
        if exact and Sense.HYPOTHETICAL in pieces[target].own:
            found[target] = Polarity(doubt=_INFERRED if pieces[target].cue else "", cue=pieces[index])
