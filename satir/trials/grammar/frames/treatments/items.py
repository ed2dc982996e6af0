"""The words of a treatment clause to the items of its list, each an agent with the words that stand beside it."""

from collections.abc import Sequence

from msgspec import Struct, field

from satir.language import Mention
from satir.trials.grammar.frames.treatments.frame import Agent, General
from satir.trials.grammar.frames.treatments.words import SEPARATORS, Role, Word
from satir.trials.grammar.word_classes import WORDS

_NOUNS = frozenset(
    {Role.AGENT, Role.NOUN, Role.COUNTER, Role.TRIAL_DRUG, Role.INGREDIENT, Role.UNREAD, Role.LIFESTYLE}
)
_TRAILING = frozenset({Role.DISEASE, Role.PLACE, Role.EQUIVALENT, Role.TIME, Role.PLANNED, Role.DAILY})
_DESCRIBED = ([Role.UNREAD, Role.AGENT], [Role.QUALIFIER, Role.AGENT])
_LEADING = frozenset({Role.PAST, Role.CURRENT, Role.OUTCOME, Role.ALLERGY, Role.USE})


class Item(Struct):
    words: list[Word] = field(default_factory=list)
    joint: Role | None = None  # The separator before it.
    examples: list[Word] = field(default_factory=list)  # From "including" on.
    exceptions: list[Word] = field(default_factory=list)  # From "except" on.

    def having(self, *roles: Role) -> list[Word]:
        return [word for word in self.words if word.role in roles]

    @property
    def head(self) -> int:
        """Where its first noun is, or its length if it has none."""
        return next((at for at, word in enumerate(self.words) if word.role in _NOUNS), len(self.words))

    @property
    def of_disease(self) -> list[Word]:
        """The adjectives of the disease that it was for: "for castration-resistant disease"."""
        after = self.words[self.head :] if self.having(Role.DISEASE) else []
        return [word for word in after if word.role is Role.QUALIFIER and word.value not in WORDS["route"]]

    @property
    def text(self) -> str:
        return spell_words(self.words)


def spell_words(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words).replace(" ,", ",").strip(" ,")


def items_of(words: Sequence[Word]) -> list[Item]:
    """Cut at separators. A piece with no noun only describes its neighbour: "oral or intravenous steroids"."""
    items: list[Item] = []
    waiting: Item | None = None
    pieces = _pieces(words)
    for piece, following in zip(pieces, [*pieces[1:], Item()], strict=False):
        if waiting:
            piece.words[:0], piece.joint = [*waiting.words, Word(piece.joint or Role.OR, "or")], waiting.joint
        waiting = None
        roles = {word.role for word in piece.words}
        if any(word.role is Role.SETTING and word.text.endswith("disease") for word in piece.words):
            roles.add(Role.PLACE)
        # In "pelvic or abdominal radiotherapy" the first word is no agent of its own.
        described = [word.role for word in following.words[:2]] in _DESCRIBED and following.joint is Role.OR
        routes = roles == {Role.QUALIFIER} and items and items[-1].words[-1].role is Role.QUALIFIER
        if routes or (items and roles == {Role.UNREAD} and _ends_in_a_place(items[-1])):
            _extend(items[-1], piece)
        elif (Role.NAIVE in roles and following.words) or (
            not roles.isdisjoint(_NOUNS) and not (described and roles & _NOUNS == {Role.UNREAD})
        ):
            items.append(piece)
        elif items and not roles.isdisjoint(_TRAILING) and roles.isdisjoint(_LEADING):
            _extend(items[-1], piece)
        else:
            waiting = piece
    if waiting and items:
        _extend(items[-1], waiting)
    return items or ([waiting] if waiting else [])


def _ends_in_a_place(item: Item) -> bool:
    """Whether unread words follow its agent and a preposition, as in "radiation to the head [and neck]"."""
    roles = [word.role for word in item.words[item.head :]]
    return roles[-1:] == [Role.UNREAD] and roles[:1] != [Role.UNREAD] and Role.FOR in roles


def _extend(item: Item, piece: Item) -> None:
    joint = piece.joint or Role.COMMA
    item.words += [Word(joint, "," if joint is Role.COMMA else joint), *piece.words]
    item.examples += piece.examples
    item.exceptions += piece.exceptions


def _pieces(words: Sequence[Word]) -> list[Item]:
    """Examples and exceptions run to the end of the clause, or to a time, which is the whole list's."""
    pieces = [Item()]
    into = pieces[0].words
    for word in words:
        piece = pieces[-1]
        if word.role in (Role.EXAMPLE, Role.EXCEPT):
            piece = pieces.pop(-2) if not piece.words and len(pieces) > 1 else pieces.pop()
            pieces = [*(each for each in pieces if each.words), piece]
            into = (
                piece.exceptions if word.role is Role.EXCEPT or into is piece.exceptions else piece.examples
            )
        elif into is not piece.words:
            timed = any(each.role is Role.TIME for other in pieces for each in other.words)
            into = (
                piece.words
                if word.role in (Role.TIME, Role.ENDED, Role.STABLE) and not timed and into[1:]
                else into
            )
        elif word.role in SEPARATORS:
            if piece.words:
                pieces.append(Item())
            if pieces[-1].joint in (None, Role.COMMA) or word.role is Role.OR:
                pieces[-1].joint = word.role if len(pieces) > 1 else None
            into = pieces[-1].words
            continue
        into.append(word)
    return [piece for piece in pieces if piece.words]


def agent_of(item: Item) -> Agent:
    named = item.having(Role.AGENT)
    # In "botulinum toxin injections" the last word says only how it is given.
    named = [word for word in named if word.text.lower() not in WORDS["giving"]] or named
    mentions = [word.lexeme for word in named if type(word.lexeme) is Mention]
    adjectives = {word.value for word in item.having(Role.QUALIFIER) if word not in item.of_disease}
    adjectives.update(qualifier for mention in mentions for qualifier in mention.qualifiers)
    unread = item.having(Role.UNREAD)
    if any(
        Role.UNREAD in (one.role, other.role) and Role.QUALIFIER in (one.role, other.role)
        for one, other in zip(item.words, item.words[2:], strict=False)
    ):
        adjectives = set()  # "Oral or rectal" is wider than "oral".
    return Agent(
        spell_words(item.having(*_NOUNS, Role.QUALIFIER, Role.STANDARD)) or item.text,
        tuple(dict.fromkeys(word.value for word in named)),
        None if named or unread else _general(item),
        tuple(sorted(adjectives)),
        item.text if unread and named else "",
        any(mention.approximate for mention in mentions),
    )


def _general(item: Item) -> General:
    if item.having(Role.TRIAL_DRUG, Role.INGREDIENT):
        return General.TRIAL_DRUG
    if item.having(Role.LIFESTYLE):
        return General.NONE
    if item.having(Role.STANDARD):
        return General.STANDARD
    nouns = item.having(Role.NOUN, Role.COUNTER)
    return General.DRUG if nouns and all(word.value == "drug" for word in nouns) else General.THERAPY
