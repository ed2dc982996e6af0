"""Reads terms that are wholly about treatment into frames, and declines any that say more.

    clause = group {separator group} ["and recovered" ...]
    group  = ["no"] item {separator item}
    item   = {modifier} agent {modifier} ["such as" list] ["except" list]

What stands before a group's first agent holds for the rest, and so does the time or purpose that closes it.
"""

from collections.abc import Sequence
from functools import lru_cache

from msgspec.structs import replace

from satir.language import Mention, Quantity, Time, Timing, days
from satir.logic.intervals import Window
from satir.terminology import Kind
from satir.trials.grammar.frames.treatments.actions import with_action_classes
from satir.trials.grammar.frames.treatments.frame import Clause, Connective, General, Group, Treatment, Use
from satir.trials.grammar.frames.treatments.items import Item, agent_of, items_of, spell_words
from satir.trials.grammar.frames.treatments.participation import read_participation
from satir.trials.grammar.frames.treatments.pruning import pruned
from satir.trials.grammar.frames.treatments.slots import UnreadableError, fill
from satir.trials.grammar.frames.treatments.words import SEPARATORS, Role, Word, words_of
from satir.trials.grammar.parse.terms import Term, Terms, spell
from satir.trials.grammar.word_classes import WORDS

_VERBS = (Role.PAST, Role.CURRENT, Role.OUTCOME, Role.ALLERGY, Role.USE, Role.ENDED, Role.NAIVE, Role.STABLE)
_TELLING = frozenset(_VERBS) | {Role.TIME, Role.NUMBER, Role.SETTING, Role.ALONE, Role.NOT}
_TELLING |= {Role.CHANGED, Role.LIFESTYLE}
_UNPLACED = (
    Role.FOREIGN,
    Role.HALF_LIFE,
    Role.RECOVERED,
    Role.WHICHEVER,
    Role.DESCRIBES,
    Role.OPTIONAL,
    Role.COLON,
)
_NOUNS = (
    Role.AGENT,
    Role.NOUN,
    Role.COUNTER,
    Role.TRIAL_DRUG,
    Role.INGREDIENT,
    Role.STANDARD,
    Role.LIFESTYLE,
)
_SPLICED = SEPARATORS | {Role.TIME, Role.NUMBER, Role.DAILY, Role.EQUIVALENT, Role.FOR, Role.HALF_LIFE}
_SPLICED |= {Role.WHICHEVER, Role.QUALIFIER, Role.SETTING}
_MOST_UNREAD = 3  # In one item.
_MOST_TERMS = 150


def read_clause(terms: Terms) -> Clause | None:
    return _read_clause(tuple(terms)) if len(terms) <= _MOST_TERMS else None


@lru_cache(1 << 8)
def _read_clause(terms: tuple[Term, ...]) -> Clause | None:
    """The parser asks whether terms are a clause, and the formaliser then asks for it."""
    words = _spliced(words_of(terms))
    if other_study := read_participation(spell(terms), words):
        return other_study
    classed = with_action_classes(words)
    by_action, words = classed != words, pruned(classed)
    if [(word.role, word.value) for word in words[:2]] == [(Role.DISEASE, ""), (Role.USE, "")]:
        words = words[1:]  # "A condition requiring steroids" is any condition.
    roles = {word.role for word in words}
    for_disease = [word.role for word in words] == [Role.NOUN, Role.FOR, Role.DISEASE]
    if (roles.isdisjoint(_TELLING) and not (for_disease or by_action)) or not any(map(_is_treatment, words)):
        return None
    if Role.ALLERGY in roles:  # A contraindication is listed as a formality.
        words = [replace(word, role=Role.ALLERGY) if word.role is Role.UNFIT else word for word in words]
    words, recovery, unmet = _less_recovery(words)
    words, half_lives = _less_half_lives(words)
    try:
        runs = _runs(items_of(words))
        groups = tuple(_group(run, half_lives) for run in runs)
    except UnreadableError:
        return None
    either = any(run[0].joint is Role.OR and not run[0].having(Role.NOT) for run in runs[1:])
    if not groups or (either and len(runs) > 2):
        return None
    connective = Connective.ANY if either else Connective.ALL
    return Clause(spell(terms), groups, connective, "" if unmet else recovery, recovery if unmet else "")


def _is_treatment(word: Word) -> bool:
    """Whether the word names a treatment, and not a test or a scan."""
    if type(word.lexeme) is Mention and word.lexeme.kind is Kind.PROCEDURE:
        return any(stem in word.text.lower() for stem in WORDS["therapeutic"])
    if word.text.lower().startswith("antibod"):
        return False
    return word.role in _NOUNS or (word.role is Role.NAIVE and "treat" in word.text.lower())


def _spliced(words: Sequence[Word]) -> list[Word]:
    """Open the brackets that hold only a slot's value: "steroids (over 10 mg a day)"."""
    found: list[Word] = []
    for word in words:
        if word.role is not Role.ASIDE:
            found.append(word)
            continue
        inner, timed = words_of(word.inner), any(map(_length, words))
        roles = {each.role for each in inner}
        dosed = any(type(each.lexeme) is Quantity and "g" in each.lexeme.unit for each in inner)
        values = roles <= _SPLICED | ({Role.AGENT} if dosed else set())
        spans = any(map(_length, inner))
        if Role.HALF_LIFE in roles or Role.WHICHEVER in roles or (inner and values and not (timed and spans)):
            found += inner
        else:
            found.append(word)
    return found


def _length(word: Word) -> float:
    lexeme = word.lexeme
    length = lexeme.length if type(lexeme) is Time else days(lexeme) if type(lexeme) is Quantity else None
    return 0.0 if not length else length.low if length.low > 0 else length.high


def _less_recovery(words: list[Word]) -> tuple[list[Word], str, bool]:
    """Cut off a closing "and has recovered ...", or "or has not recovered ...", and say whether it is the latter."""
    at = next((at for at, word in enumerate(words) if word.role is Role.RECOVERED), 0)
    if not at or not any(map(_length, words[:at])):
        return words, "", False
    before = [word.role for word in words[max(at - 2, 0) : at]]
    if before == [Role.OR, Role.NOT]:
        return words[: at - 2], spell_words(words[at - 1 :]), True
    if {Role.OR, Role.NOT, Role.EXCEPT}.isdisjoint(before):
        return words[:at], spell_words(words[at:]), False
    return words, "", False


def _less_half_lives(words: list[Word]) -> tuple[list[Word], str]:
    """Take out "or 5 half-lives of the drug, whichever is shorter". Left unsaid, it is the shorter that bars."""
    at = next((at for at, word in enumerate(words) if word.role is Role.HALF_LIFE), None)
    if at is None:
        return words, ""
    first, stop = at, at + 1
    while (
        first
        and not _length(words[first - 1])
        and words[first - 1].role in (Role.NUMBER, Role.UNREAD, Role.OR)
    ):
        first -= 1
    while stop < len(words) and words[stop].role in (
        Role.FOR,
        Role.NOUN,
        Role.LINE,
        Role.OR,
        Role.TRIAL_DRUG,
    ):
        stop += 1
    which = next((word.value for word in words if word.role is Role.WHICHEVER), "shorter")
    rest = [word for word in (*words[:first], *words[stop:]) if word.role is not Role.WHICHEVER]
    return (rest, which) if any(map(_length, rest)) else (words, "")


def _runs(items: Sequence[Item]) -> list[list[Item]]:
    """The items of each group. A new one starts with its own denial, or with its own verb after "and"."""
    runs: list[list[Item]] = []
    for item in items:
        _check(item)
        verbs = [word for word in item.words[: item.head] if word.role in (*_VERBS, Role.NUMBER)]
        denying = bool(runs) and bool(runs[-1][0].having(Role.NOT, Role.NAIVE))
        counted = denying and any(word.role in (Role.NUMBER, Role.OUTCOME) for word in verbs)
        if not runs or item.having(Role.NOT) or counted or (item.joint is Role.AND and verbs):
            runs.append([])
        runs[-1].append(item)
    return runs


def _check(item: Item) -> None:
    """Decline an item whose words might do more than narrow its agent."""
    words, head = item.words, item.head
    unread = [at for at, word in enumerate(words) if word.role is Role.UNREAD]
    nouns = [at for at, word in enumerate(words) if word.role in _NOUNS]
    governing = bool(unread and nouns) and any(
        word.role in (Role.FOR, Role.AFTER, Role.TIME, *_VERBS) for word in words[unread[0] : nouns[0]]
    )
    sequenced = any(word.role is Role.AFTER for word in words[head:]) and len(nouns) > 1
    late = any(word.role is Role.NOT for word in words[head:]) or len(item.having(Role.NOT)) > 1
    foreign = item.having(*_UNPLACED)
    unasked = item.having(Role.UNFIT) and not item.having(Role.OUTCOME, Role.ALLERGY, Role.PAST)
    # A further alternative that names no agent is opaque, however long it is.
    wordy = len(unread) > _MOST_UNREAD and (item.joint is not Role.OR or item.having(Role.AGENT, Role.TIME))
    if foreign or governing or sequenced or late or unasked or wordy:
        raise UnreadableError


def _is_washout(run: Sequence[Item]) -> bool:
    """Whether the group asks for a time since the treatment: "4 weeks since X", "X stopped 4 weeks before"."""
    words = [word for item in run for word in item.words]
    roles = {word.role for word in words}
    time = next((word for word in words if _length(word)), None)
    if time is None or roles & {Role.STABLE, Role.OUTCOME, Role.ALLERGY, Role.CHANGED}:
        return False
    if type(time.lexeme) is Quantity:
        opens = time is words[0] and Role.FOR not in roles and Role.CURRENT not in roles
        return time.lexeme.interval.low > 0 and (opens or bool(roles & {Role.ENDED, Role.AFTER}))
    if type(time.lexeme) is not Time or time.lexeme.timing is Timing.WITHIN:
        return False
    if time.lexeme.timing is Timing.FOR:
        return any(word.role is Role.ENDED and not word.text.lower().startswith("complet") for word in words)
    return Role.ENDED in roles or time.value in ("since", "from", "after")


def _group(run: Sequence[Item], half_lives: str) -> Group:
    washout = _is_washout(run)
    naive = [item for item in run if item.having(Role.NAIVE)]
    negated = bool(run[0].having(Role.NOT)) or bool(naive)
    frames = _shared(run, [fill(item, washout, negated) for item in run])
    stopped = any(item.having(Role.ENDED) for item in run) and not frames[0].outcomes
    if changes := {word.value for item in run for word in item.having(Role.CHANGED)}:
        # A list whose items do not all share the verb may bar some outright.
        shared = len(run) == 1 or run[0].having(Role.CHANGED) or run[-1].having(Role.CHANGED)
        if not shared or not all(each.window and not (each.outcomes or each.count) for each in frames):
            raise UnreadableError
        frames = [replace(each, changed="dose" if stopped else min(changes)) for each in frames]
    for frame in frames:
        bare = not (
            frame.stable
            or frame.window
            or frame.outcomes
            or frame.count
            or frame.uses - {Use.PLANNED}
            or frame.dose
        )
        if (
            (washout and not frame.window)
            or (stopped and not frame.window)
            or (bare and frame is frames[0] and Use.PLANNED in frame.uses)
        ):
            raise UnreadableError
        placed = frame.uses or frame.stable or frame.outcomes or frame.dose or frame.alone or frame.window
        if frame.lasting and not placed:
            raise UnreadableError  # "No X for 2 weeks", less its "no".
        if frame.agent.general is General.TRIAL_DRUG and Use.ALLERGIC not in frame.uses:
            raise UnreadableError
    if naive and any(frame.outcomes for frame in frames):
        raise UnreadableError
    if naive and len(run) > 1 and any(item.having(*_VERBS) for item in run if item is not naive[0]):
        raise UnreadableError
    if any(item.having(Role.AFTER) for item in run) and not (washout or frames[0].outcomes):
        raise UnreadableError
    frames = [replace(frame, half_lives=half_lives) for frame in frames]
    if washout or negated or frames[0].window:
        frames += _variants(run, frames)
    return Group(tuple(frames), _connective(run, frames), negated != washout, washout and not negated)


def _shared(run: Sequence[Item], frames: list[Treatment]) -> list[Treatment]:
    for at in range(1, len(frames)):
        before, frame, opening = frames[at - 1], frames[at], run[at - 1].words[: run[at - 1].head]
        if not any(word.role in _VERBS for word in run[at].words[: run[at].head]):
            frame = replace(
                frame,
                uses=frame.uses | before.uses,
                stable=frame.stable or (before.stable and not frame.outcomes),
            )
            frame = replace(frame, outcomes=frame.outcomes or before.outcomes, line=frame.line or before.line)
            if not frame.count and run[at].joint is Role.OR:
                frame = replace(frame, count=before.count, counted=before.counted)
            if run[at].joint is Role.OR and not frame.dose and _is_one_name(run[at]):
                frame = replace(frame, dose=before.dose)
            trailing = any(word.role is Role.QUALIFIER for word in run[at - 1].words[run[at - 1].head :])
            if not frame.agent.qualifiers and run[at].joint is not Role.PLUS and not trailing:
                routes = tuple(each for each in before.agent.qualifiers if each in WORDS["route"])
                frame = replace(frame, agent=replace(frame.agent, qualifiers=routes))
            if any(word.role is Role.SETTING for word in opening):
                frame = replace(frame, settings=frame.settings or before.settings)
        if not (frame.window or frame.lasting) and any(map(_length, run[0].words[: run[0].head])):
            frame = replace(frame, window=before.window, lasting=before.lasting, undirected=before.undirected)
        if frame.stable and frame.lasting and not frame.steady:
            frame = replace(frame, steady=frame.lasting, lasting=None)
        frames[at] = replace(frame, way_out=frame.way_out or before.way_out)
    for at in range(len(frames) - 2, -1, -1):
        after, frame = frames[at + 1], frames[at]
        own = (frame.uses == {Use.CURRENT} and Use.PAST in after.uses) or run[at + 1].having(Role.OUTCOME)
        if not (frame.window or frame.lasting or own):
            frame = replace(
                frame, window=after.window, lasting=after.lasting, steady=frame.steady or after.steady
            )
            frame = replace(frame, stable=frame.stable or bool(frame.steady), undirected=after.undirected)
        closing = run[at + 1].words[run[at + 1].head + 1 :]
        if not (frame.uses or frame.outcomes) and any(word.role is Role.OUTCOME for word in closing):
            frame = replace(frame, outcomes=after.outcomes)  # "Aspirin or statin intolerance".
        if not any(word.role is Role.SETTING for word in run[at + 1].words[: run[at + 1].head]):
            frame = replace(frame, settings=frame.settings or after.settings)
        frames[at] = replace(
            frame,
            uses=frame.uses or after.uses,
            purpose=after.purpose if frame.purpose is None else frame.purpose,
            besides=frame.besides or after.besides,
            way_out=frame.way_out or after.way_out,
        )
    return frames


def _is_one_name(item: Item) -> bool:
    """Whether an item may share a dose, as in "10 mg of prednisolone or prednisone"."""
    nouns = item.having(*_NOUNS, Role.OTHER, Role.UNREAD)
    return len(nouns) == 1 and nouns[0].text.isalpha() and not nouns[0].text.endswith("s")


def _variants(run: Sequence[Item], frames: list[Treatment]) -> list[Treatment]:
    """The longer windows that brackets set for some agents: "(6 weeks for nitrosoureas)". They are no way out."""
    found = []
    for aside in (word for item in run for word in item.having(Role.ASIDE)):
        words = words_of(aside.inner)
        lengths = set(filter(None, map(_length, words)))
        agents = [agent for item in items_of(words) if (agent := agent_of(item)).names]
        base = frames[0].window
        if base and agents and lengths and min(lengths) > base.far:
            frames[:] = [replace(each, way_out="") if each.way_out == aside.text else each for each in frames]
            found += [Treatment(agent, frames[0].uses, window=Window(0.0, min(lengths))) for agent in agents]
    return found


def _connective(run: Sequence[Item], frames: Sequence[Treatment]) -> Connective:
    joints = {item.joint for item in run[1:]} - {Role.COMMA}
    if Use.ALLERGIC in frames[0].uses or joints <= {Role.OR, Role.SLASH}:
        return Connective.ANY
    if joints == {Role.PLUS}:
        return Connective.ALL
    return (
        Connective.UNCLEAR if Role.OR in joints or (frames[0].stable and frames[0].uses) else Connective.AND
    )
