"""A sentence to the words that keep its names from being asserted: talk, warnings, orders and general truths."""

from collections.abc import Sequence
from enum import auto
from functools import cache
from itertools import pairwise

from satir.language.phrases import cue_words, spellings
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.resources import table
from satir.symbols import Symbol


class Standing(Symbol):
    ASSERTED = auto()
    MENTIONED = auto()  # No construction was recognised. It is probably so, and is no proof.
    DISCUSSED = auto()  # A topic of talk, or a choice.
    FEARED = auto()  # A harm that may come.
    UNREALISED = auto()  # The words around it suggest that it never came about.
    WITHDRAWN = auto()  # They say so.
    MISTAKEN = auto()  # The word means something else here.


_WORDS = cue_words("note-constructions")
_JOINTS = frozenset({",", "and", "or", "even"})
_REACH = 10


# A single word that gives a frame is one of these, or opens a clause.
FRAMING = frozenset(
    wording.split()[0] for role in ("warns", "harms", "discusses", "orders") for wording in _WORDS[role]
) | {"have", "do", "did", "are", "were", "had", "what", "donor", "nothing", "almost", "nearly"}


def frame_at(pieces: Sequence[Piece], index: int) -> Standing | None:
    """The standing that a word gives to the rest of its clause, if it gives one."""
    piece = pieces[index]
    if len(piece.words) == 1 and piece.word not in FRAMING and Sense.CLAUSE not in piece.ahead:
        return None
    said = {piece.word, piece.word.replace(" ", ""), piece.words[0]}
    following = pieces[index + 1].word if index + 1 < len(pieces) else ""
    if found := _mood(pieces, index, following):
        return found
    # "High-risk" and "patient's" describe, and "risk" before an adjective or a dash grades something.
    if piece.word == "risk" and following not in ("of", "for", ":"):
        return None
    if not said.isdisjoint(_WORDS["warns"]) and "factors" not in piece.words:
        return Standing.FEARED
    if piece.word in _WORDS["harms"]:
        earlier = {word for other in pieces[max(0, index - _REACH) : index] for word in other.words}
        # "Side effects of cisplatin, including neuropathy, were reviewed."
        talk = earlier.union(other.words[-1] for other in pieces[-3:])
        if not (earlier.isdisjoint(_WORDS["foresees"]) and talk.isdisjoint(_WORDS["discusses"])):
            return Standing.FEARED
    # "Medications reviewed: ..." lists what is so.
    checked = piece.word == "reviewed" and (
        following == ":" or (index and pieces[index - 1].word in _WORDS["owns"])
    )
    return Standing.DISCUSSED if not said.isdisjoint(_WORDS["discusses"]) and not checked else None


def _mood(pieces: Sequence[Piece], index: int, following: str) -> Standing | None:
    """A question, an order, or a clause that someone only wonders about or believes."""
    piece = pieces[index]
    if not index or pieces[index - 1].word in (";", ":", "please"):
        asks = piece.words[0] in ("have", "do", "did", "are", "were") and following == "you"
        if asks or (piece.word, following) in (("had", "it"), ("what", "is"), ("what", "are")):
            return Standing.FEARED
        noun = following in (":", "of", "shows", "showed", "from", "-") or piece.back
        if not noun and not _WORDS["orders"].isdisjoint((piece.word, f"{piece.word} {following}")):
            return Standing.DISCUSSED
        if piece.word == "donor" and following in (
            ":",
            "negative for",
            "positive for",
            "tested negative for",
        ):
            return Standing.FEARED
        if piece.word == "nothing":
            return Standing.MENTIONED
    if piece.word in ("almost", "nearly") and following == "had":
        return Standing.MENTIONED
    if Sense.CLAUSE in piece.ahead and piece.word not in ("who", "whose", "whom", "when", "where"):
        before = [word for each in pieces[max(0, index - _REACH // 2) : index] for word in each.words]
        complement = before[-1:] == ["that"] and not any(word in (",", ";", "but") for word in before[-3:])
        governors = before if complement else before[-3:] if before[-1:] == ["not"] else before[-1:]
        if not _WORDS["wonders"].isdisjoint(governors):
            return Standing.MENTIONED
    return None


def lists_harms(pieces: Sequence[Piece]) -> bool:
    """Whether the sentence lists what a living patient cannot have had, and so is a consent's list of risks."""
    worst = _WORDS["worst"]
    joints = [joint.word for joint, piece in pairwise(pieces) if piece.word in worst]
    return not _JOINTS.isdisjoint(joints)


def is_generalised(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a name that opens a clause is the subject of a general statement: "colitis is a known effect"."""
    rest = pieces[index + 1 : index + _REACH]
    for number, piece in enumerate(rest):
        if piece.words[0] in _WORDS["generalises"] and not (piece.lexeme and piece.lexeme.text == "May"):
            return pieces[index].kind in (*TREATMENTS, None) or number == 0
        if Sense.COPULA in piece.ahead:
            following = rest[number + 1].word if number + 1 < len(rest) else ""
            return following in ("a", "an", "one", "known") and piece.word in ("is", "are", "remains")
        if piece.word in (":", ";", "-", "(") or piece.ahead & {Sense.VERB, Sense.CLAUSE, Sense.RELATIVE}:
            break
    return False


def is_mistaken(pieces: Sequence[Piece], index: int) -> bool:
    piece = pieces[index]
    written = piece.lexeme.text if piece.lexeme else ""
    if not written[:1].isupper() and piece.word not in _lookalikes():
        return False
    near = [each for each in pieces[max(0, index - 3) : index] if each.word not in (".", "-")]
    after = [each for each in pieces[index + 1 : index + 3] if each.word not in (",", "-")]
    before, following = near[-1].words[-1] if near else "", after[0].words[0] if after else ""
    before = "#" if before[:1].isdigit() else before
    if (senses := _lookalikes().get(piece.word)) and (
        "*" in senses[0] or before in senses[0] or following in senses[1]
    ):
        return True
    titled = near and near[-1].lexeme and near[-1].lexeme.text.istitle() and before in _WORDS["title"]
    return written[:1].isupper() and bool(
        titled or (following in _WORDS["namesake"] and len(piece.words) == 1)
    )


@cache
def _lookalikes() -> dict[str, tuple[list[str], list[str]]]:
    rows = table("pipelines/cues/note-lookalikes.tsv")
    return {row["name"]: (spellings(row["before"]), spellings(row["after"])) for row in rows}
