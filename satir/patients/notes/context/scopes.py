"""A sentence to the scope of each denial, hedge or supposition: the list of items after it that it governs."""

from collections.abc import Iterator, Sequence

from msgspec import Struct, field

from satir.language import Biomarker, Grade, Mark, Qualifier, Quantity, Status, Time
from satir.patients.notes.context.cues import Piece, Sense, Senses
from satir.patients.notes.words import words
from satir.terminology import Kind

# Where a cue has several of these senses, the first counts.
_ORDER = (
    Sense.CONDITION,
    Sense.ABSENT,
    Sense.NEGATIVE,
    Sense.DOUBTED,
    Sense.UNCERTAIN,
    Sense.HYPOTHETICAL,
    Sense.LIKELY,
)
OPENERS = frozenset(_ORDER)
DENIALS = frozenset({Sense.ABSENT, Sense.NEGATIVE, Sense.DOUBTED})
TRANSPARENT = frozenset(
    {Sense.FILLER, Sense.OF, Sense.COPULA, Sense.PAST, Sense.KINSHIP, Sense.DETERMINER, Sense.ALLERGY}
)
_ENDS = frozenset({Sense.STOP, Sense.PSEUDO, Sense.CLAUSE, Sense.RELATIVE, Sense.CAUSE})
_NEW_CLAUSE = frozenset({Sense.CLAUSE, Sense.STOP, Sense.VERB})
_EASING = words("besides") | words("softening")
_AFRESH = frozenset({Sense.DETERMINER, Sense.LINK, Sense.AFFIRMED, Sense.ONSET, Sense.PLANNED})


class Item(Struct):
    """One member of the list that a cue governs."""

    joined_by: str = ""
    targets: list[int] = field(default_factory=list)
    beyond: list[int] = field(default_factory=list)  # Past a preposition: "no bleeding from varices".
    words: list[int] = field(default_factory=list)  # Those that name no concept.
    modified: bool = False  # An adjective comes before its name.
    narrowed: bool = False
    softened: bool = False  # "No obvious mass".
    besides: bool = False  # "No other cancer".
    filled: bool = False
    suspended: bool = False


class Scope(Struct):
    sense: Sense
    cue: Piece
    depth: int
    mid_list: bool  # Something is affirmed before it: "cirrhosis without ascites, gout".
    items: list[Item] = field(default_factory=lambda: [Item()])
    narrowed: bool = False
    excepted: bool = False  # "No cancer other than ...".
    clausal: bool = False  # It covers a whole clause, verbs and all.
    listing: bool = False  # It covers a list that has no "or".

    @property
    def fresh(self) -> bool:
        return len(self.items) == 1 and not self.items[0].filled


def opening_sense(senses: Senses) -> Sense:
    return next(sense for sense in _ORDER if sense in senses)


def scopes(pieces: Sequence[Piece]) -> Iterator[Scope]:
    """The scope of each forward cue. No two overlap."""
    if not [piece for piece in pieces if not OPENERS.isdisjoint(piece.ahead) or piece.word == "positive"]:
        return
    scope: Scope | None = None
    depth, affirmed = 0, False
    for index, piece in enumerate(pieces):
        depth += (piece.word == "(") - (piece.word == ")")
        opens = not piece.ahead.isdisjoint(OPENERS)
        if scope and (_absorbs(scope, piece) if opens else _takes_clause(scope, pieces, index)):
            continue
        if scope and (opens or depth < scope.depth or _ends(scope, pieces, index)):
            scope.narrowed |= piece.word in ("that", "until")
            scope.excepted = Sense.EXCEPTION in piece.ahead
            yield scope
            scope = None
        if opens:
            scope = Scope(
                opening_sense(piece.ahead), piece, depth, affirmed and Sense.VERBAL not in piece.ahead
            )
            scope.clausal, scope.listing = scope.sense is Sense.CONDITION, Sense.LISTING in piece.ahead
        elif scope:
            _extend(scope, piece, index)
        elif piece.word == "positive" and index + 1 < len(pieces):
            yield Scope(Sense.AFFIRMED, piece, depth, False, [Item(targets=[index + 1])])
        elif piece.target or piece.ahead & _NEW_CLAUSE:
            affirmed = piece.target
    if scope:
        yield scope


def _takes_clause(scope: Scope, pieces: Sequence[Piece], index: int) -> bool:
    """Widen a scope that governs a clause, as in "no evidence that he has" and "I do not think she has"."""
    piece, item = pieces[index], scope.items[0]
    believed = pieces[index - 1].word in ("think", "believe", "feel", "suspect", "told", "informed", "said")
    if scope.clausal or len(scope.items) > 1 or item.targets or len(item.words) > 1:
        return False
    if piece.word == "that" or (Sense.CLAUSE in piece.ahead and (believed or scope.sense is Sense.UNCERTAIN)):
        scope.clausal = True
        scope.sense = Sense.DOUBTED if scope.sense in DENIALS else scope.sense
    return scope.clausal


def _absorbs(scope: Scope, piece: Piece) -> bool:
    """Take a second cue into the scope of the first, where the two make one meaning."""
    if scope.clausal:
        return True
    if Sense.OR in piece.ahead and scope.sense in DENIALS:
        scope.items.append(Item("or"))
        return True
    denial = bool(piece.ahead & DENIALS)
    if scope.sense in DENIALS and denial and scope.fresh and Sense.VERBAL in scope.cue.ahead:
        scope.sense = Sense.LIKELY  # "Not without pain", "does not deny".
        return True
    hedge = opening_sense(piece.ahead) in (Sense.UNCERTAIN, Sense.LIKELY)
    if scope.sense in DENIALS and hedge and scope.items[-1].joined_by != ",":
        scope.narrowed = True  # "No findings suspicious for", "no opacity concerning for".
        return True
    return scope.sense is Sense.UNCERTAIN and scope.fresh and Sense.LIKELY in piece.ahead


def _ends(scope: Scope, pieces: Sequence[Piece], index: int) -> bool:
    piece, item = pieces[index], scope.items[-1]
    if scope.clausal:
        return Sense.STOP in piece.ahead or (Sense.CLAUSE in piece.ahead and pieces[index - 1].word == ",")
    if scope.fresh:
        return _ends_unused(scope, piece, pieces[index - 1])
    if piece.ahead & _ENDS or piece.word == ":":
        return True
    if Sense.VERB in piece.ahead:
        # "Does not smoke or take warfarin".
        return item.filled or item.joined_by != "or" or Sense.VERBAL not in scope.cue.ahead
    return not item.filled and item.joined_by not in ("", "or") and _starts_afresh(scope, piece)


def _ends_unused(scope: Scope, piece: Piece, before: Piece) -> bool:
    """Whether a scope ends before it has met anything. A hedge passes on: "likely due to", "whether he has"."""
    if scope.sense not in DENIALS:
        return bool(piece.ahead & {Sense.STOP, Sense.PSEUDO}) and Sense.FILLER not in piece.ahead
    if Sense.VERB in piece.ahead and Sense.VERBAL not in scope.cue.ahead and before is not scope.cue:
        return True  # "With no medical history presents with".
    return bool(piece.ahead & _ENDS) and piece.ahead.isdisjoint({Sense.FILLER, Sense.PAST})


def _starts_afresh(scope: Scope, piece: Piece) -> bool:
    """Whether a new list item shows by its first words that it is not under the cue."""
    if piece.ahead & _AFRESH:
        return True
    if type(marker := piece.lexeme) is Biomarker:
        return marker.status is not Status.POSITIVE or piece.words[-1] in ("positive", "+")
    valued = piece.kind is Kind.MEASURE or type(piece.lexeme) in (Quantity, Grade)
    return not scope.listing and (valued or piece.words[0] in words("affirming"))


def _extend(scope: Scope, piece: Piece, index: int) -> None:
    item = scope.items[-1]
    if piece.word in (",", "(") or piece.ahead & {Sense.AND, Sense.OR, Sense.EXAMPLE}:
        scope.listing |= Sense.EXAMPLE in piece.ahead
        joint = "or" if piece.ahead & {Sense.OR, Sense.EXAMPLE} or piece.word == "(" else piece.word
        if item.filled or not item.joined_by:
            scope.items.append(Item(joint))
        else:
            item.joined_by = joint
    elif piece.target:
        (item.beyond if item.suspended else item.targets).append(index)
        item.filled = True
    elif not item.targets and not item.suspended and piece.word in _EASING:
        item.besides |= piece.word in words("besides")
        item.softened = True
    elif piece.ahead & TRANSPARENT and not (item.filled and Sense.LINK in piece.ahead):
        # An adjective that is parted from its name, as in "no significant history of", is not kept as a qualifier.
        item.narrowed |= (bool(item.targets) and Sense.OF in piece.ahead) or (
            item.modified and not item.targets
        )
    elif type(piece.lexeme) is Time:
        item.narrowed |= bool(piece.lexeme.link)
    elif Sense.LINK in piece.ahead:
        item.suspended |= item.filled
        item.narrowed |= item.filled
    elif type(piece.lexeme) is not Mark and not (scope.fresh and Sense.VERB in piece.ahead):
        item.words += [] if item.suspended else [index]
        item.modified |= not item.targets
        item.narrowed |= bool(item.targets) or type(piece.lexeme) is not Qualifier
        item.filled = True
