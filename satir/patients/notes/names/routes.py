"""Gives a drug the route that follows its name and dose: "triamcinolone 0.1% cream", "budesonide 2 puffs"."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.language import Mention, Quantity
from satir.patients.notes.context.cues import Piece
from satir.patients.notes.layout.wordings import WORDS
from satir.terminology import Kind

# An inhaler is used "by mouth" too, so the first of these that is shown counts.
_ROUTES = ("inhaled", "topical", "intravenous", "oral")
_REACH = 14
_STRONGEST_CREAM = 5


def name_routes(pieces: Sequence[Piece], row: bool) -> None:
    """In a `row` of a list of medications, the route may stand after a comma."""
    for index, piece in enumerate(pieces):
        if type(drug := piece.lexeme) is Mention and piece.kind is Kind.DRUG and not drug.qualifiers:
            after = pieces[index + 1 : index + _REACH]
            said = set(piece.words) | _dosing(after, row)
            route = next((route for route in _ROUTES if said & WORDS[f"route {route}"]), None)
            if not route and after and _is_weak_strength(after[0]) and said.isdisjoint(WORDS["solution"]):
                route = "topical"
            if _is_into_a_joint(pieces[max(index - _REACH, 0) : index + _REACH], piece):
                route = "intra-articular"
            if route:
                piece.lexeme = replace(drug, qualifiers=(route,))


def _is_into_a_joint(near: Sequence[Piece], drug: Piece) -> bool:
    if WORDS["joint drug"].isdisjoint(drug.words):
        return False
    said = {word for piece in near for word in piece.words}
    return bool(said & WORDS["joint"]) and any(
        word.startswith(("inject", "articular", "shot")) for word in said
    )


def _is_weak_strength(piece: Piece) -> bool:
    strength = piece.lexeme
    return type(strength) is Quantity and strength.unit == "%" and strength.interval.high <= _STRONGEST_CREAM


def _dosing(after: Sequence[Piece], row: bool) -> set[str]:
    said: set[str] = set()
    bracketed = False
    for index, piece in enumerate(after):
        bracketed = piece.word == "(" or (bracketed and piece.word != ")")
        another = (
            piece.kind is Kind.DRUG and not bracketed and index and after[index - 1].word not in ("-", "/")
        )
        if another:
            # In "prednisone, topical clobetasol" the word is the next drug's.
            return said - set(after[index - 1].words) if index > 1 and after[index - 2].separates else said
        if piece.word in ("for", "and", "or", "then", "with", ";", "+") or (piece.word == "," and not row):
            break
        said.update(piece.words)
    return said
