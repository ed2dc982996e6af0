"""Whether a sentence affirms, denies, hedges or only supposes each thing that it names.

A denial is proof only when every word of its list item is accounted for. Otherwise it carries a doubt.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from satir.language import Grade, Mark, Qualifier, Quantity, Time
from satir.patients.notes.cues import TREATMENTS, Piece, Sense, Senses
from satir.patients.record import Assertion
from satir.terminology import Kind

NARROWED = "the denial is narrower than this"
_UNCLEAR = "it is unclear how far the denial reaches"
_INFERRED = "the note does not state it outright"

_OPENERS = (
    Sense.CONDITION,
    Sense.ABSENT,
    Sense.NEGATIVE,
    Sense.DOUBTED,
    Sense.UNCERTAIN,
    Sense.HYPOTHETICAL,
    Sense.LIKELY,
)
_ANY_OPENER = frozenset(_OPENERS)
_DENIALS = frozenset({Sense.ABSENT, Sense.NEGATIVE, Sense.DOUBTED})
_ENDS = frozenset({Sense.STOP, Sense.PSEUDO, Sense.CLAUSE, Sense.RELATIVE, Sense.CAUSE})
_TRANSPARENT = frozenset(
    {Sense.FILLER, Sense.OF, Sense.COPULA, Sense.PAST, Sense.KINSHIP, Sense.DETERMINER, Sense.ALLERGY}
)
_REACH = 12


@dataclass(frozen=True, slots=True)
class Polarity:
    assertion: Assertion = Assertion.PRESENT
    doubt: str = ""
    cue: Piece | None = None


_AFFIRMED = Polarity()
_MEANINGS = {
    Sense.CONDITION: Polarity(Assertion.HYPOTHETICAL),
    Sense.HYPOTHETICAL: Polarity(Assertion.HYPOTHETICAL),
    Sense.ABSENT: Polarity(Assertion.ABSENT),
    Sense.NEGATIVE: Polarity(Assertion.ABSENT),
    Sense.DOUBTED: Polarity(Assertion.ABSENT, "thought unlikely, not ruled out"),
    Sense.UNCERTAIN: Polarity(Assertion.UNCERTAIN),
    Sense.LIKELY: Polarity(Assertion.PRESENT, _INFERRED),
}


@dataclass(slots=True)
class _Item:
    """One member of the list that a cue governs."""

    joined_by: str = ""
    targets: list[int] = field(default_factory=list)
    beyond: list[int] = field(default_factory=list)  # Past a preposition: "no bleeding from varices".
    words: list[int] = field(default_factory=list)  # Those that name no concept.
    modified: bool = False  # An adjective comes before its name.
    narrowed: bool = False
    filled: bool = False
    suspended: bool = False


@dataclass(slots=True)
class _Scope:
    sense: Sense
    cue: Piece
    depth: int
    mid_list: bool  # Something is affirmed before it: "cirrhosis without ascites, gout".
    items: list[_Item] = field(default_factory=lambda: [_Item()])
    doubt: str = ""
    clausal: bool = False  # It covers a whole clause, verbs and all.
    listing: bool = False  # It covers a list that has no "or".

    @property
    def fresh(self) -> bool:
        return len(self.items) == 1 and not self.items[0].filled


def polarities(pieces: Sequence[Piece]) -> list[Polarity]:
    """The polarity of each piece."""
    found = [_AFFIRMED] * len(pieces)
    for scope in _scopes(pieces):
        for index, polarity in _members(scope, pieces):
            found[index] = polarity
    for index, piece in enumerate(pieces):
        if piece.own & _ANY_OPENER:
            found[index] = _own(piece, found[index])
    for index, piece in enumerate(pieces):
        if piece.back & _ANY_OPENER or Sense.AFFIRMED in piece.back or piece.word in ("vs", "vs .", "versus"):
            _look_back(pieces, index, found)
    return found


def _sense(senses: Senses) -> Sense:
    return next(sense for sense in _OPENERS if sense in senses)


def _own(piece: Piece, around: Polarity) -> Polarity:
    sense = _sense(piece.own)
    if sense is Sense.HYPOTHETICAL and around.cue and around.cue.ahead & {Sense.NEGATIVE, Sense.AFFIRMED}:
        return around  # "A negative pregnancy test".
    if around.assertion is Assertion.HYPOTHETICAL:
        return around
    doubt = _INFERRED if Sense.LIKELY in piece.own else _MEANINGS[sense].doubt
    return Polarity(_MEANINGS[sense].assertion, doubt, piece.cue)


def _scopes(pieces: Sequence[Piece]) -> Iterator[_Scope]:
    scope: _Scope | None = None
    depth, affirmed = 0, False
    for index, piece in enumerate(pieces):
        depth += (piece.word == "(") - (piece.word == ")")
        opens = bool(piece.ahead & _ANY_OPENER)
        if scope and (_absorbs(scope, piece) if opens else _takes_clause(scope, pieces, index)):
            continue
        if scope and (opens or depth < scope.depth or _ends(scope, pieces, index)):
            scope.doubt = NARROWED if Sense.EXCEPTION in piece.ahead or piece.word == "that" else scope.doubt
            yield scope
            scope = None
        if opens:
            scope = _Scope(_sense(piece.ahead), piece, depth, affirmed and Sense.VERBAL not in piece.ahead)
            scope.clausal = scope.sense is Sense.CONDITION
        elif scope:
            _extend(scope, piece, index)
        elif Sense.AFFIRMED in piece.ahead and Sense.FILLER in piece.ahead and piece.word == "positive":
            yield from _result_ahead(pieces, index)
        elif piece.target or piece.ahead & {Sense.CLAUSE, Sense.STOP, Sense.VERB}:
            affirmed = piece.target
    if scope:
        yield scope


def _result_ahead(pieces: Sequence[Piece], index: int) -> Iterator[_Scope]:
    if index + 1 < len(pieces) and pieces[index + 1].target:
        yield _Scope(Sense.AFFIRMED, pieces[index], 0, False, [_Item(targets=[index + 1])])


def _takes_clause(scope: _Scope, pieces: Sequence[Piece], index: int) -> bool:
    """Widen a scope that governs a clause, as in "no evidence that he has" and "I do not think she has"."""
    piece, item = pieces[index], scope.items[0]
    believed = pieces[index - 1].word in ("think", "believe", "feel", "suspect")
    if scope.clausal or len(scope.items) > 1 or item.targets or len(item.words) > 1:
        return False
    if piece.word == "that" or (Sense.CLAUSE in piece.ahead and (believed or scope.sense is Sense.UNCERTAIN)):
        scope.clausal = True
        scope.sense = Sense.DOUBTED if scope.sense in _DENIALS else scope.sense
    return scope.clausal


def _absorbs(scope: _Scope, piece: Piece) -> bool:
    """Take a second cue into the scope of the first, where the two make one meaning."""
    if scope.clausal:
        return True
    if Sense.OR in piece.ahead and scope.sense in _DENIALS:
        scope.items.append(_Item("or"))
        return True
    denial = bool(piece.ahead & _DENIALS)
    if scope.sense in _DENIALS and denial and scope.fresh and Sense.VERBAL in scope.cue.ahead:
        scope.sense = Sense.LIKELY  # "Not without pain", "does not deny".
        return True
    hedge = _sense(piece.ahead) in (Sense.UNCERTAIN, Sense.LIKELY)
    if scope.sense in _DENIALS and hedge and scope.items[-1].joined_by != ",":
        scope.doubt = NARROWED  # "No findings suspicious for", "no opacity concerning for".
        return True
    return scope.sense is Sense.UNCERTAIN and scope.fresh and Sense.LIKELY in piece.ahead


def _ends(scope: _Scope, pieces: Sequence[Piece], index: int) -> bool:
    piece, item = pieces[index], scope.items[-1]
    if scope.clausal:
        return Sense.STOP in piece.ahead or (Sense.CLAUSE in piece.ahead and pieces[index - 1].word == ",")
    if scope.fresh:
        if (
            scope.sense in _DENIALS
            and Sense.VERB in piece.ahead
            and Sense.VERBAL not in scope.cue.ahead
            and pieces[index - 1] is not scope.cue
        ):
            return True  # "With no medical history presents with".
        passes = piece.ahead & {Sense.CAUSE, Sense.CLAUSE, Sense.RELATIVE} and scope.sense not in _DENIALS
        return (
            bool(piece.ahead & _ENDS)
            and not passes
            and not (Sense.FILLER in piece.ahead or Sense.PAST in piece.ahead)
        )
    if piece.ahead & _ENDS or piece.word == ":":
        return True
    if Sense.VERB in piece.ahead:
        bare = Sense.VERBAL in scope.cue.ahead and item.joined_by == "or"
        return not bare or item.filled
    if item.filled or not item.joined_by:
        return False
    return _starts_afresh(scope, pieces, index)


def _starts_afresh(scope: _Scope, pieces: Sequence[Piece], index: int) -> bool:
    """Whether a new list item shows by its first words that it is not under the cue."""
    piece = pieces[index]
    if scope.items[-1].joined_by == "or":
        return False
    if (
        piece.ahead & {Sense.DETERMINER, Sense.LINK, Sense.AFFIRMED, Sense.ONSET, Sense.PLANNED}
        and Sense.OR not in piece.ahead
    ):
        return True
    if Sense.LISTING in scope.cue.ahead:
        return False
    graded = isinstance(piece.lexeme, Qualifier) and piece.word.startswith(
        ("mild", "moderate", "severe", "stable")
    )
    valued = piece.kind is Kind.MEASURE or isinstance(piece.lexeme, Quantity | Grade)
    return (
        graded
        or valued
        or piece.word in ("a", "an", "some", "small", "trace", "occasional", "normal", "now", "only", "just")
    )


def _extend(scope: _Scope, piece: Piece, index: int) -> None:
    item = scope.items[-1]
    if piece.word in (",", "(") or piece.ahead & {Sense.AND, Sense.OR, Sense.EXAMPLE}:
        scope.listing |= Sense.EXAMPLE in piece.ahead
        joint = "or" if piece.ahead & {Sense.OR, Sense.EXAMPLE} or piece.word == "(" else piece.word
        if item.filled or not item.joined_by:
            scope.items.append(_Item(joint))
        else:
            item.joined_by = joint
    elif piece.target:
        (item.beyond if item.suspended else item.targets).append(index)
        item.filled = True
    elif piece.ahead & _TRANSPARENT and not (item.filled and Sense.LINK in piece.ahead):
        # An adjective that is parted from its name, as in "no significant history of", is not kept as a qualifier.
        item.narrowed |= (bool(item.targets) and Sense.OF in piece.ahead) or (
            item.modified and not item.targets
        )
    elif isinstance(piece.lexeme, Time):
        item.narrowed |= bool(piece.lexeme.link)
    elif Sense.LINK in piece.ahead:
        item.suspended |= item.filled
        item.narrowed |= item.filled
    elif not isinstance(piece.lexeme, Mark) and not (scope.fresh and Sense.VERB in piece.ahead):
        item.words += [] if item.suspended else [index]
        item.modified |= not item.targets
        item.narrowed |= bool(item.targets) or not isinstance(piece.lexeme, Qualifier)
        item.filled = True


def _members(scope: _Scope, pieces: Sequence[Piece]) -> Iterator[tuple[int, Polarity]]:
    meaning = replace(_MEANINGS.get(scope.sense, _AFFIRMED), cue=scope.cue)
    if scope.sense in _DENIALS and not scope.clausal:
        yield from _denied(scope, pieces, meaning)
        return
    closing = ("or", "and") if scope.sense is Sense.HYPOTHETICAL else ("or",)
    last_or = max((number for number, item in enumerate(scope.items) if item.joined_by in closing), default=0)
    for number, item in enumerate(scope.items):
        if scope.clausal:
            yield from ((index, meaning) for index in item.targets + item.beyond)
        elif number <= last_or or all(
            each.joined_by != "," for each in scope.items[max(0, number - _REACH) : number + 1]
        ):
            yield from ((index, meaning) for index in item.targets)
        elif scope.sense is Sense.HYPOTHETICAL:
            yield from (
                (index, Polarity(doubt=_UNCLEAR) if scope.mid_list else meaning) for index in item.targets
            )
        else:
            return  # "Possible pneumonia, diabetes": a hedge stops at a comma, unless an "or" is to come.


def _denied(scope: _Scope, pieces: Sequence[Piece], meaning: Polarity) -> Iterator[tuple[int, Polarity]]:
    last_or = max((number for number, item in enumerate(scope.items) if item.joined_by == "or"), default=0)
    listing = scope.listing or Sense.LISTING in scope.cue.ahead
    shared = scope.items[0].modified and bool(scope.items[0].targets)  # "No acute fracture or dislocation".
    for number, item in enumerate(scope.items):
        polarity = meaning
        if number > last_or and not listing:
            outside = scope.mid_list and item.joined_by == ","
            polarity = Polarity(Assertion.PRESENT if outside else Assertion.ABSENT, _UNCLEAR, scope.cue)
        elif item.narrowed or scope.doubt or (shared and number):
            polarity = replace(meaning, doubt=NARROWED)
        yield from ((index, polarity) for index in item.words)
        for index in item.targets:
            # "No diabetes medication" denies the medication.
            modifies = index + 1 in item.targets[-3:] and pieces[index + 1].kind in TREATMENTS
            alone = len(item.targets) == 1 or polarity.assertion is Assertion.PRESENT
            yield (
                index,
                Polarity(Assertion.HYPOTHETICAL)
                if modifies
                else polarity
                if alone
                else replace(polarity, doubt=NARROWED),
            )
        yield from ((index, Polarity(Assertion.PRESENT, _UNCLEAR, scope.cue)) for index in item.beyond)


def _look_back(pieces: Sequence[Piece], index: int, found: list[Polarity]) -> None:
    cue = pieces[index]
    senses = (
        cue.back if cue.back & _ANY_OPENER or Sense.AFFIRMED in cue.back else frozenset({Sense.UNCERTAIN})
    )
    meaning = _MEANINGS[_sense(senses)] if senses & _ANY_OPENER else _AFFIRMED
    for target, exact in behind(pieces, index):
        if found[target].cue and Sense.CONDITION in found[target].cue.ahead:
            continue
        if Sense.NEGATIVE in senses and pieces[target].kind in (Kind.PROCEDURE, Kind.MEASURE):
            continue
        if meaning is _AFFIRMED and not (exact and found[target].assertion is Assertion.HYPOTHETICAL):
            continue
        denied_twice = meaning.assertion is found[target].assertion is Assertion.ABSENT
        narrowed = meaning.assertion is Assertion.ABSENT and (denied_twice or not exact)
        # Antibodies outlast an infection, and follow a vaccine.
        tested = meaning is _AFFIRMED and pieces[target].cue is not None
        found[target] = Polarity(
            meaning.assertion, NARROWED if narrowed else _INFERRED if tested else meaning.doubt, cue
        )


def behind(pieces: Sequence[Piece], cue: int) -> Iterator[tuple[int, bool]]:
    """The names that a backward cue speaks of, each with whether no other words qualify it."""
    exact, plural, named, joined = True, False, None, False
    for index in range(cue - 1, max(-1, cue - 1 - _REACH * 2), -1):
        piece = pieces[index]
        if piece.target and (named is None or joined):
            yield index, exact and _unmodified(pieces, index)
            named, joined = index, False
        elif named is not None:
            slash = piece.word == "/" or (
                piece.ahead & {Sense.OR, Sense.AND} and (plural or Sense.OR in piece.ahead)
            )
            if slash or (plural and piece.word == ","):
                joined = True
            elif piece.target or piece.ahead or piece.back or isinstance(piece.lexeme, Mark):
                return
        elif (
            piece.ahead & {Sense.STOP, Sense.CLAUSE, Sense.AND}
            or cue - index > _REACH
            or (piece.word == "," and (index < cue - 1 or not _closed(pieces, cue)))
        ):
            return
        else:
            plural |= piece.word in ("are", "were", "have", "have been", "both", "all")
            exact &= bool(piece.ahead & _TRANSPARENT) or isinstance(piece.lexeme, Mark | Time)


def _closed(pieces: Sequence[Piece], cue: int) -> bool:
    """Whether a cue ends its phrase, as in "pneumonia, resolved", and so has nothing else to speak of."""
    after = pieces[cue + 1] if cue + 1 < len(pieces) else None
    return (
        after is None
        or after.separates
        or isinstance(after.lexeme, Time)
        or bool(after.ahead & {Sense.LINK, Sense.DONE})
    )


def _unmodified(pieces: Sequence[Piece], index: int) -> bool:
    before = pieces[index - 1] if index else None
    if before is None or before.separates or isinstance(before.lexeme, Qualifier | Mark):
        return True
    return bool(before.ahead & (_TRANSPARENT | {Sense.VERB}) or before.back) and Sense.OF not in before.ahead
