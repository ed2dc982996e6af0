"""A name and the words after it to whether they take it back: "nivolumab was not added", "colitis 0"."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, dropwhile

from satir.language import Mark, Quantity
from satir.language.phrases import cue_words
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.terminology import Kind

_WORDS = cue_words("note-constructions")
_NEGATORS = frozenset({"not", "never", "t", "cannot"})  # "T" ends "didn't".
_AUXILIARIES = frozenset(
    {
        "yet",
        "been",
        "be",
        "ever",
        "even",
        "actually",
        "to",
        "has",
        "had",
        "was",
        "did",
        "does",
        "have",
        "remains",
    }
)
_RETRACTING = _NEGATORS.union(("declined", "refused"), (each.split()[-1] for each in _WORDS["error"]))
_RETRACTED = (*TREATMENTS, Kind.CONDITION)
_REACH = 14


def is_taken_back(pieces: Sequence[Piece], index: int) -> bool:
    """Whether the first thing that is said of a name shows that the patient did not have it."""
    treatment = pieces[index].kind in TREATMENTS
    if not treatment and _is_scored_nil(pieces, index):
        return True
    said = _predicate(pieces, index)
    if treatment and _opens_with(said, "unfulfilled"):
        return True
    if treatment and pieces[index - 1].word in ("resistant to", "resistance to") and index > 1:
        return any(piece.kind is Kind.ORGANISM for piece in pieces[max(0, index - _REACH // 2) : index])
    if said[:1] in (["s"], ["r"]) and pieces[index].kind is Kind.DRUG:
        return _closes_item(pieces, index + 2)  # A culture's "tobramycin S".
    return _negated(said) in _WORDS["gives" if treatment else "establishes"]


def is_put_in_doubt(pieces: Sequence[Piece], index: int) -> bool:
    """Whether what follows makes a name that of a test, a risk or a worry: "rubella IgG", "lifetime stroke 9%"."""
    said = _predicate(pieces, index, asides=False)
    if _opens_with(said, "void") or (said[:1] == ["due"] and len(said) > 1 and said[1][0].isdigit()):
        return True
    value = pieces[index + 1].lexeme if index + 1 < len(pieces) else None
    if pieces[index].kind is Kind.CONDITION and type(value) is Quantity and value.unit == "%":
        before = (word for piece in pieces[max(0, index - 2) : index] for word in piece.words)
        return not {"lifetime", "year", "yr"}.isdisjoint(before)
    return False


def is_gainsaid(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a name is the subject of a denial that is not known to leave it standing: "PE is not the cause"."""
    after = pieces[index + 1] if index + 1 < len(pieces) else None
    if after is None or not (Sense.COPULA in after.ahead or {Sense.ABSENT, Sense.VERBAL} <= after.ahead):
        return False
    verb = None if Sense.PSEUDO in after.ahead else _negated(_predicate(pieces, index))
    return bool(verb and verb not in _WORDS["presupposes"] and not verb.endswith(("able", "ible", "ly")))


def retracted(pieces: Sequence[Piece], following: Sequence[Piece]) -> Iterator[int]:
    """The names that a later clause, or the `following` sentence, takes back: "... but he never took it"."""
    both = [*pieces, *following[:_REACH]]
    if _RETRACTING.isdisjoint([word for piece in both for word in piece.words]):
        return
    named: list[int] = []
    for index, piece in enumerate(both):
        if piece.kind in _RETRACTED:
            if index >= len(pieces):
                return
            joined = named and both[index - 1].word in ("/", "+", "and", "-") and named[-1] == index - 2
            purpose = named and piece.kind is Kind.CONDITION and both[index - 1].word == "for"
            named = named if purpose else [*named, index] if joined else [index]
        elif named and index - named[-1] <= 2 * _REACH:
            mistaken = piece.word in _WORDS["error"] and not _is_denied(both, index)
            if mistaken or (pieces[named[-1]].kind in TREATMENTS and _is_refusal(both, index)):
                yield from named


def _is_denied(pieces: Sequence[Piece], index: int) -> bool:
    return any(Sense.ABSENT in piece.ahead or piece.target for piece in pieces[max(0, index - 2) : index])


def _is_refusal(pieces: Sequence[Piece], index: int) -> bool:
    """A refusal with no object of its own is of the last treatment that was named."""
    if _NEGATORS.isdisjoint(pieces[index].words) and pieces[index].word not in ("declined", "refused"):
        return False
    said = [word for piece in pieces[index : index + 6] for word in piece.words]
    if pieces[index].word in ("declined", "refused"):
        offered = any(Sense.PLANNED in piece.ahead | piece.back for piece in pieces[:index][-2 * _REACH :])
        subject = pieces[index - 1].word in ("he", "she", "patient", "pt", "and", "but", "which")
        return (
            subject
            and (offered or pieces[index - 1].word != "and" or index < _REACH // 2)
            and _is_bare(said[1:])
        )
    verb = _negated(said)
    return verb is not None and verb in _WORDS["gives"] and _is_bare(said[said.index(verb) + 1 :])


def _is_bare(rest: Sequence[str]) -> bool:
    return not rest or not rest[0].isalnum() or rest[0] in _WORDS["objectless"]


def _predicate(pieces: Sequence[Piece], index: int, asides: bool = True) -> list[str]:
    """The first words after a name, past the names that it is listed with, its dose and any "was"."""
    rest = pieces[index + 1 : index + _REACH]
    for at, piece in enumerate(rest):
        if piece.word == "(" and not asides:
            break
        listed = piece.kind is pieces[index].kind and at > 0 and rest[at - 1].word in ("/", "+", "and", "(")
        dosing = type(piece.lexeme) is Quantity or piece.word in _WORDS["dosing"]
        spacing = piece.word in ("-", ":", "(", ")", "/", "+") or (
            piece.word == "and" and at + 1 < len(rest) and rest[at + 1].target
        )
        if not (listed or dosing or spacing or Sense.COPULA in piece.ahead):
            return [word for each in rest[at : at + 5] for word in each.words if word not in ("a", "an")]
    return []


def _opens_with(said: Sequence[str], role: str) -> bool:
    rest = list(dropwhile(_AUXILIARIES.__contains__, said)) or said
    return not _WORDS[role].isdisjoint(accumulate(rest[:3], "{} {}".format))


def _negated(said: Sequence[str]) -> str | None:
    """The verb of "has not yet been started"."""
    if _NEGATORS.isdisjoint(said[:3]):
        return None
    at = next(at for at, word in enumerate(said) if word in _NEGATORS)
    if at and said[at] != "t" and said[at - 1] not in _AUXILIARIES:
        return None
    return next((word for word in said[at + 1 :] if word not in _AUXILIARIES), None)


def _is_scored_nil(pieces: Sequence[Piece], index: int) -> bool:
    at = index + 1
    at += at < len(pieces) and pieces[at].word in (":", "=", "-", "(")
    if at >= len(pieces) or pieces[index].kind not in (Kind.CONDITION, Kind.FINDING):
        return False
    value = pieces[at].lexeme
    if type(value) is Quantity:
        return value.interval.high == 0 and (not value.unit or pieces[at].word.startswith("g"))
    return pieces[at].word == "n" and _closes_item(pieces, at + 1)


def _closes_item(pieces: Sequence[Piece], at: int) -> bool:
    if at >= len(pieces):
        return True
    apart = pieces[at].start - pieces[at - 1].end > 1
    lexeme = pieces[at].lexeme
    return apart or (type(lexeme) is Mark and pieces[at].word in ".,;)|")
