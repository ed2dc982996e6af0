"""A sentence to the standing of each name in it: asserted of the patient, or only mentioned.

A name is asserted where an unbroken chain leads to it from a recognised opening. An opening is a cue that states
something ("has", "history of", "showed", "on"), a possessive, a person ("a man with"), or the start of a sentence or
list item. The chain passes through modifiers, list joints and other names. It is broken by an unknown verb or by a
preposition that follows an unknown noun, as in "benefit from" and "a role for". After a word such as "discussed" or
"risks", the rest of the clause asserts nothing. A label or a subject that is not known to be the patient's opens
nothing, and what follows a name may take it back.
"""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from satir.language import Biomarker, Form, Grade, Mark, Mention, Quantity, Time, Word
from satir.language.phrases import cue_words
from satir.language.senses import CUES
from satir.patients.doubts import MENTIONED, UNREALISED
from satir.patients.notes.context.cues import TREATMENTS, Piece, Sense
from satir.patients.notes.context.frames import (
    FRAMING,
    Standing,
    frame_at,
    is_generalised,
    is_mistaken,
    lists_harms,
)
from satir.patients.notes.context.openings import (
    NOT_OWN,
    PERSONS,
    has_other_subject,
    is_person,
    is_unknown,
    is_unrealised,
    labels_own,
    may_be_verb,
)
from satir.patients.notes.context.polarity import Polarity, polarities
from satir.patients.notes.context.sequels import is_gainsaid, is_put_in_doubt, is_taken_back, retracted
from satir.patients.record import Assertion
from satir.terminology import Kind

_STANDING = (Standing.ASSERTED, Standing.MENTIONED)
_DISCUSSED = "the note only discusses it"
_WORDS = cue_words("note-constructions")
_OPENINGS = frozenset(
    {
        *(
            Sense.PAST,
            Sense.HAD,
            Sense.OVER,
            Sense.CLEARED,
            Sense.STOPPED,
            Sense.ACTIVE,
            Sense.USING,
            Sense.DONE,
        ),
        *(Sense.ONSET, Sense.PLANNED, Sense.DECLINED, Sense.ALLERGY, Sense.RELAPSE, Sense.PROGRESSION),
        *(Sense.FAILURE, Sense.COMPLAINT, Sense.DIAGNOSIS, Sense.AFFIRMED, Sense.LIKELY, Sense.PSEUDO),
        *(Sense.VERB, Sense.CAUSE, Sense.EXCEPTION, Sense.INFORMS, Sense.KINSHIP, Sense.FAMILY, Sense.OTHER),
        *(Sense.ABSENT, Sense.NEGATIVE, Sense.UNCERTAIN, Sense.DOUBTED),
    }
)
_INCLUDING = ("include", "includes", "included", "including")
# Each word that `_step` or `standings` tests for, other than by its senses.
_NOTABLE = FRAMING.union(
    PERSONS,
    _INCLUDING,
    ("you", "w", "a", "an"),
    *(_WORDS[role] for role in ("closes", "having", "asserts", "discussed")),
)
_JOINING = frozenset({Sense.AND, Sense.OR})
_LINKING = frozenset({Sense.LINK, Sense.OF})
_CARRYING = _WORDS["carries"] | _WORDS["asserts"]
_PRESUPPOSING = ("after", "during", "since", "following")
_NAMES = (*TREATMENTS, Kind.CONDITION, Kind.FINDING, Kind.ORGANISM)
_POSSESSIVES = ("his", "her")
_MOST_UNKNOWN = 4  # Adjectives in a row that the dictionary lacks.
_REACH = 10


class _Chain(Struct):
    """The state of the walk along a sentence."""

    open: bool = True
    listing: bool = True  # What a comma or "and" goes back to.
    bare: bool = True  # Nothing but the start of the sentence has opened it.
    frame: Standing | None = None
    unknown: int = 0
    verbless: bool = True  # The clause has had no verb, so an unknown word may be one.
    named: bool = False  # The list has an asserted name.
    planning: bool = False  # A plan has opened it, and has not yet named a treatment.

    def begin(self, opened: bool, bare: bool = False) -> None:
        self.open, self.listing, self.bare, self.unknown = opened, opened, bare, 0
        self.verbless, self.named, self.planning = bare, False, False


def with_standings(
    pieces: Sequence[Piece], polarised: Sequence[Polarity], listed: bool, following: Sequence[Piece]
) -> list[Polarity]:
    """The polarities, with a doubt or no assertion at all for whatever the sentence does not assert."""
    found = standings(pieces, listed)
    for index in retracted(pieces, following):
        found[index] = Standing.UNREALISED if found[index] in _STANDING else found[index]
    asserted = Standing.ASSERTED
    return [
        polarity if standing is asserted else _weakened(polarity, standing)
        for polarity, standing in zip(polarised, found, strict=True)
    ]


def led_in(lead: Sequence[Piece], listed: bool) -> Polarity:
    """What a line that ends in a colon makes of the items under it: what it would make of a name in their place."""
    name = Piece(lead[-1].end, lead[-1].end, "", ("",), None, Kind.CONDITION, target=True)
    if (polarity := polarities([*lead[:-1], name])[-1]).assertion is Assertion.HYPOTHETICAL:
        return polarity
    if not (_WORDS["unticked"] | _WORDS["generalises"]).isdisjoint(piece.word for piece in lead):
        return Polarity(Assertion.HYPOTHETICAL)
    standing = standings([*lead, name], listed)[-1]
    return Polarity() if standing is Standing.ASSERTED else _weakened(Polarity(), standing)


def _weakened(polarity: Polarity, standing: Standing) -> Polarity:
    denied = polarity.assertion is Assertion.ABSENT
    if standing is Standing.MENTIONED:
        # A denial or a result is a construction of its own.
        return polarity if polarity.cue else replace(polarity, doubt=polarity.doubt or MENTIONED)
    if standing in (Standing.UNREALISED, Standing.WITHDRAWN) and polarity.assertion is not Assertion.PRESENT:
        return polarity
    if standing is Standing.UNREALISED:
        return replace(polarity, doubt=UNREALISED)
    if standing is Standing.DISCUSSED and not denied:
        return replace(polarity, doubt=_DISCUSSED, discussed=True)
    return Polarity(Assertion.HYPOTHETICAL)


def standings(pieces: Sequence[Piece], listed: bool) -> list[Standing]:
    """The standing of each piece. In a `listed` sentence, such as a problem list's, any noun may follow a name."""
    found: list[Standing] = []
    chain, outer = _Chain(), list[_Chain]()
    for index, piece in enumerate(pieces):
        if (
            type(piece.lexeme) is Word
            and len(piece.words) == 1
            and not (piece.target or piece.ahead or piece.back or piece.word in _NOTABLE)
        ):
            # Half of all pieces are words that no table has.
            _pass_unknown(chain, pieces, index, listed)
            found.append(chain.frame or Standing.ASSERTED)
            continue
        if piece.word in ("(", "["):
            outer.append(replace(chain))
            chain.unknown = 0
        elif piece.word in (")", "]") and outer:
            chain = outer.pop()
        elif not piece.target:
            _step(chain, pieces, index, found, listed)
        elif index and pieces[index - 1].word in ("he", "she") and type(piece.lexeme) is Mention:
            chain.begin(
                piece.word.endswith(("s", "d")) or len(piece.words) > 1
            )  # It is the verb: "she smokes".
        found.append(
            _standing(chain, pieces, index, listed) if piece.target else chain.frame or Standing.ASSERTED
        )
        if piece.target:
            chain.unknown = 0
            chain.named |= found[-1] is Standing.ASSERTED
            chain.planning &= piece.kind not in TREATMENTS
        elif piece.word in _WORDS["discussed"]:
            _discuss_behind(pieces, index, found)
    return [Standing.FEARED] * len(found) if lists_harms(pieces) else found


def _standing(chain: _Chain, pieces: Sequence[Piece], index: int, listed: bool) -> Standing:
    piece = pieces[index]
    if is_mistaken(pieces, index):
        return Standing.MISTAKEN
    measured = piece.kind is Kind.MEASURE or type(piece.lexeme) is Grade
    if piece.kind in _NAMES and chain.frame in (None, Standing.MENTIONED):
        if is_taken_back(pieces, index):
            return Standing.WITHDRAWN
        if is_unrealised(pieces, index) or is_put_in_doubt(pieces, index):
            return Standing.UNREALISED
    if _is_possessed(pieces, index) and chain.frame is not Standing.FEARED:
        return Standing.ASSERTED
    if chain.frame and not (measured and _has_one_value(pieces, index)):
        return chain.frame
    if measured:
        return Standing.ASSERTED  # Its value is the construction.
    if chain.bare and is_generalised(pieces, index):
        return Standing.DISCUSSED
    if type(piece.lexeme) is Biomarker and chain.verbless and not chain.open:
        return Standing.ASSERTED if len(piece.words) > 1 else Standing.MENTIONED  # It has its own result.
    if (chain.planning and piece.kind is Kind.CONDITION) or (chain.bare and is_gainsaid(pieces, index)):
        return Standing.MENTIONED
    if _is_one_of_two(pieces, index) or _is_a_purpose(pieces, index):
        return Standing.MENTIONED
    opened = (chain.open and chain.unknown <= _MOST_UNKNOWN) or bool(piece.own & _OPENINGS)
    return Standing.ASSERTED if opened and (listed or not _modifies(pieces, index)) else Standing.MENTIONED


def _step(
    chain: _Chain, pieces: Sequence[Piece], index: int, found: Sequence[Standing], listed: bool
) -> None:
    piece, before = pieces[index], pieces[index - 1] if index else None
    if frame := frame_at(pieces, index):
        chain.frame = Standing.FEARED if chain.frame is Standing.FEARED else frame
    elif piece.word == "you" and chain.frame:
        return
    elif Sense.STOP in piece.ahead and Sense.EXCEPTION not in piece.ahead:
        chain.frame = None if piece.word in (";", "but", "however", "although", "though") else chain.frame
        chain.begin(True, bare=True)
    elif piece.word in _WORDS["closes"] and not _is_approximation(pieces, index):
        chain.begin(False)
    elif has_other_subject(pieces, index):
        foreign = before is not None and before.word in _WORDS["foreign"]
        chain.frame = chain.frame or (Standing.DISCUSSED if foreign else Standing.MENTIONED)
    elif piece.ahead & _OPENINGS or piece.word in _WORDS["asserts"] or Sense.DONE in piece.back:
        # "We reviewed the scan, which shows ..." goes on to what is so.
        reports = Sense.DONE in piece.back and Sense.VERB in piece.ahead
        chain.frame = None if reports and chain.frame is Standing.DISCUSSED else chain.frame
        chain.begin(True)
        planned = Sense.PLANNED in piece.ahead and piece.word != "to have"  # "Noted to have anemia".
        chain.planning = planned and (
            Sense.COMPLAINT not in piece.ahead or piece.word in ("evaluated for", "evaluation for")
        )
    elif Sense.CLAUSE in piece.ahead:
        about_patient = bool(piece.ahead & {Sense.PATIENT, Sense.WOMAN, Sense.MAN})
        addressed = before is not None and before.word in ("to", "with") and Sense.PATIENT in piece.ahead
        chain.frame = None if about_patient and not addressed else chain.frame
        chain.begin(Sense.PATIENT in piece.ahead and piece.word not in ("you", "himself", "herself"))
        chain.verbless = True
    else:
        _carry(chain, pieces, index, found, listed)


def _carry(
    chain: _Chain, pieces: Sequence[Piece], index: int, found: Sequence[Standing], listed: bool
) -> None:
    """Take the chain across a word that opens no clause."""
    piece, before = pieces[index], pieces[index - 1] if index else None
    if piece.word in _INCLUDING:
        chain.begin(_lists_own(pieces, index, found))
    elif piece.word == ":":
        chain.begin(listed or labels_own(pieces, index), bare=True)
        if not chain.open and before is not None and before.word in NOT_OWN:
            chain.frame = chain.frame or Standing.MENTIONED
    elif _may_be_minus(pieces, index):
        chain.open = False
    elif piece.word in (",", "+", "-") or piece.ahead & _JOINING:
        chain.open, chain.unknown = chain.listing or (chain.open and piece.word != ","), 0
    elif is_person(piece):
        chain.begin(True)
    elif piece.ahead & _LINKING or piece.word in ("w", "w /"):
        chain.open, chain.unknown = before is not None and _links(chain, piece, before, found[-1]), 0
    elif piece.word in ("a", "an") or Sense.DETERMINER in piece.ahead:
        chain.open &= not chain.unknown  # The unknown word before an article is a verb.
    elif type(piece.lexeme) is Word and not piece.ahead:
        _pass_unknown(chain, pieces, index, listed)


def _pass_unknown(chain: _Chain, pieces: Sequence[Piece], index: int, listed: bool) -> None:
    if pieces[index].word.endswith("ly"):
        return
    chain.unknown += 1
    infinitive = index > 0 and pieces[index - 1].word == "to" and not chain.named
    if (infinitive or (chain.verbless and not listed)) and may_be_verb(pieces, index):
        # It may be a verb, and the whole list its object: "check HIV, hepatitis B".
        chain.open, chain.listing = False, chain.listing and chain.named


def _is_one_of_two(pieces: Sequence[Piece], index: int) -> bool:
    """ "Gout or pseudogout" proves neither."""
    kind = pieces[index].kind
    before = index > 1 and pieces[index - 1].word == "or" and pieces[index - 2].kind is kind
    after = index + 2 < len(pieces) and pieces[index + 1].word == "or" and pieces[index + 2].kind is kind
    return (before or after) and (kind in TREATMENTS or kind is Kind.CONDITION)


def _is_a_purpose(pieces: Sequence[Piece], index: int) -> bool:
    """ "Port placed for chemotherapy" does not say that any followed."""
    return index > 0 and pieces[index].kind in TREATMENTS and pieces[index - 1].word == "for"


def _is_approximation(pieces: Sequence[Piece], index: int) -> bool:
    return index + 1 < len(pieces) and type(pieces[index + 1].lexeme) in (Quantity, Time)


def _has_one_value(pieces: Sequence[Piece], index: int) -> bool:
    """A result is one number. A limit or a range, in a discussion, is somebody's rule."""
    if type(grade := pieces[index].lexeme) is Grade:
        return grade.interval.low == grade.interval.high
    values = (piece.lexeme for piece in pieces[index + 1 : index + 4])
    return next((each.form is Form.VALUE for each in values if type(each) is Quantity), False)


def _may_be_minus(pieces: Sequence[Piece], index: int) -> bool:
    """A dash that touches a symptom may deny it: "+fatigue, -fever"."""
    if pieces[index].word != "-" or not 0 < index < len(pieces) - 1:
        return False
    before, dash, after = pieces[index - 1 : index + 2]
    signed = after.kind is Kind.FINDING or (after.target and before.word == ",")
    return before.end < dash.start and dash.end == after.start and signed


def _links(chain: _Chain, link: Piece, before: Piece, standing: Standing) -> bool:
    """Whether the chain passes through a preposition."""
    if link.word in _PRESUPPOSING or (
        chain.listing and link.word in (("with",) if chain.bare else ("with", "for"))
    ):
        return True
    if before.target:
        return standing is Standing.ASSERTED or (chain.open and before.kind in TREATMENTS)
    return chain.listing and (not is_unknown(before) or before.word in _CARRYING)


def _lists_own(pieces: Sequence[Piece], index: int, found: Sequence[Standing]) -> bool:
    """Whether what "includes" something is the patient's: "her medications include", "pain, including"."""
    first = max(0, index - _REACH // 2)
    return any(
        (piece.target and standing is Standing.ASSERTED) or not _WORDS["owns"].isdisjoint(piece.words)
        for piece, standing in zip(pieces[first:index], found[first:index], strict=True)
    )


def _is_possessed(pieces: Sequence[Piece], index: int) -> bool:
    """ "Her metastatic breast cancer" takes the cancer for granted, whatever is said about it."""
    for piece in reversed(pieces[max(0, index - _REACH // 2) : index]):
        if piece.word in _POSSESSIVES:
            return pieces[index].kind is Kind.CONDITION and not _modifies(pieces, index)
        if piece.ahead or type(piece.lexeme) in (Mark, Word):
            break
    return False


def _modifies(pieces: Sequence[Piece], index: int) -> bool:
    """Whether a name only describes the noun after it: "venetoclax-based combinations", "a stroke team"."""
    piece, rest = pieces[index], pieces[index + 1 : index + 3]
    if rest and rest[0].word == "-" and rest[0].start == piece.end:
        rest = rest[1:]
        if rest and rest[0].word in ("based", "containing", "induced", "related", "associated", "refractory"):
            return False
        if rest and rest[0].lexeme and rest[0].lexeme.text.isupper() and is_unknown(rest[0]):
            return piece.kind is Kind.CONDITION and len(rest[0].word) > 2  # A score: "MPN-SAF".
    if not rest or type(rest[0].lexeme) is not Word or rest[0].ahead or rest[0].back:
        return False
    word = rest[0].word
    inflected = word.endswith(("ed", "ing", "ly", "al", "ic", "ive", "ous")) or not word.isalpha()
    known = word in _WORDS["follows"] or word in _WORDS["asserts"] or word in CUES["function"]
    name, noun = piece.lexeme.text if piece.lexeme else "", rest[0].lexeme.text
    # In a title or in capitals, the case of the next word does not set it apart.
    styled = len(noun) > 2 and len(name) > 4 and name[0].isupper() and noun.isupper() == name.isupper()
    return (noun.islower() or styled) and not (inflected or known or rest[0].start - piece.end > 1)


def _discuss_behind(pieces: Sequence[Piece], index: int, found: list[Standing]) -> None:
    """Read "X and Y were discussed" and "X is an option", back to the start of the clause."""
    following = pieces[index + 1] if index + 1 < len(pieces) else None
    if (following and not (following.separates or Sense.LINK in following.ahead)) or (
        following and following.word == ":"
    ):
        return
    frame = Standing.DISCUSSED
    for other in range(index - 1, max(-1, index - 3 * _REACH), -1):
        piece = pieces[other]
        if piece.word in (":", "-") or piece.ahead & {Sense.STOP, Sense.CLAUSE} or is_person(piece):
            return
        if piece.word in _WORDS["warns"] or piece.word in _WORDS["harms"]:
            frame = Standing.FEARED
        elif piece.target and not _is_possessed(pieces, other):
            found[other] = frame
