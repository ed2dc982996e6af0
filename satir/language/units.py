"""Units of measure: reading them, and their sizes. Two units convert exactly when their dimensions are equal."""

from functools import cache

from msgspec import Struct

from satir.language.phrases import PhraseTable, cue_words, spellings
from satir.language.tokens import Tokens
from satir.resources import table

UPPER_NORMAL = "ULN"
LOWER_NORMAL = "LLN"

_ROWS = table("pipelines/cues/units.tsv")
_SIMPLE = {row["name"]: (row["dimension"], float(row["factor"])) for row in _ROWS if row["dimension"]}
_WORDINGS = [
    (wording, row["name"]) for row in _ROWS for wording in [row["name"], *spellings(row["wordings"])]
]
_NAMES = PhraseTable(entry for entry in _WORDINGS if not entry[0].startswith(("/", "10^", "fraction")))
_LETTERS = {wording for wording, _ in _WORDINGS if len(wording) == 1}
_LIMITS = cue_words("normal_limits")
_LIMIT_WORDS = _LIMITS["upper"] | _LIMITS["lower"] | _LIMITS["limit"] | _LIMITS["filler"]
_LONGEST_LIMIT = 14
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789")
_POWERS = {"3", "4", "5", "6", "9", "12"}
TIMES = _LIMITS["times"]
LIMIT_HEARTS = _LIMITS["limit"] | _LIMITS[UPPER_NORMAL] | _LIMITS[LOWER_NORMAL]
TIME_WORDS = frozenset(
    wording for wording, name in _WORDINGS if _SIMPLE.get(name, ("",))[0] == "time" and len(wording) > 2
)


class Size(Struct, frozen=True):
    dimension: tuple[str, ...]  # The numerator's, then each denominator's.
    factor: float


@cache
def size(unit: str) -> Size:
    """The dimension and size of a unit, by the name that `read_unit` gives it."""
    top, *bottoms = unit.split("/")
    if top.startswith("10^"):
        dimension, factor = "count", 10.0 ** int(top[3:])
    else:
        dimension, factor = _SIMPLE.get(top or "cells", (top, 1.0))
    for bottom in bottoms:
        factor /= _SIMPLE[bottom][1]
    return Size((dimension, *(_SIMPLE[bottom][0] for bottom in bottoms)), factor)


def is_time(unit: str) -> bool:
    return size(unit).dimension == ("time",)


def read_unit(tokens: Tokens, first: int) -> tuple[int, str] | None:
    """Where the unit that starts at a token stops, and its name."""
    index, top = _read_power(tokens, first) or (first, "")
    if (simple := _read_simple(tokens, index)) and (not top or simple[1] == "cells"):
        index, top = simple[0], top or simple[1]
    name = "" if top == "cells" else top
    if index == first and tokens.words[index] == "events" and _read_denominator(tokens, index + 1):
        index += 1
    for _ in range(2):
        bottom = _read_denominator(tokens, index)
        if not bottom:
            break
        # "/mm" is a cubic millimetre that lost its superscript.
        counted = bottom[1] == "mm" and size(name).dimension == ("count",)
        index, name = bottom[0], f"{name}/{'uL' if counted else bottom[1]}"
    if not name or ("/" not in name and _is_another_word(tokens, first, index, name)):
        return None
    return index, name


def _read_simple(tokens: Tokens, index: int) -> tuple[int, str] | None:
    found = _NAMES.read(tokens, index)
    return found if found and not tokens.continues(found[0]) else None


def _read_denominator(tokens: Tokens, index: int) -> tuple[int, str] | None:
    words = tokens.words
    if words[index] not in ("/", "per"):
        return None
    if words[index + 1] == "24" and (hours := _read_simple(tokens, index + 2)) and hours[1] == "hour":
        return hours[0], "day"
    found = _read_simple(tokens, index + 1)
    return found if found and found[1] in _SIMPLE and size(found[1]).dimension != ("count",) else None


def _is_another_word(tokens: Tokens, first: int, stop: int, name: str) -> bool:
    """Whether a seeming unit is a sex ("67M"), shorthand ("s/p") or the next test ("Mg 2.1", "HR 80")."""
    written = tokens.written(first, stop)
    if name == "1.73m2" or (len(written) == 1 and written.isalpha() and written not in _LETTERS):
        return not (written == "K" and tokens.touches(first))
    if (
        len(written) == 1
        and written.isalpha()
        and tokens.words[stop] == "/"
        and len(tokens.words[stop + 1]) == 1
    ):
        return True
    valued = tokens.words[tokens.skip(stop, ":", "-", "=", "of")][:1].isdigit()
    return written == "MS" or (written in ("Mg", "HR", "Hr", "MG") and valued and not tokens.touches(first))


def _read_power(tokens: Tokens, first: int) -> tuple[int, str] | None:
    """Read "x 10^9", "×10⁹", "10E9", "x 10(9)", or "x 109", which lost its superscript."""
    words = tokens.words
    index = tokens.skip(first, "x", "×", "*", "·")
    if words[index] == "10":
        mark = words[index + 1]
        place = tokens.skip(tokens.skip(index + 1, "^", "e", "*", "(", "exp"), "*", "+")
        power = words[place].translate(_DIGITS)
        explicit = place > index + 1 or power != words[place]
        if power in _POWERS and (explicit or words[place + 1] == "/"):
            return (tokens.skip(place + 1, ")") if mark == "(" else place + 1), f"10^{power}"
    elif words[index][:2] == "10" and words[index][2:] in _POWERS:
        if words[index + 1] in ("/", "cells", "per") and (index > first or words[index + 1] == "/"):
            return index + 1, f"10^{words[index][2:]}"
    elif index > first and words[index] in ("1000", "1,000") and words[index + 1] == "/":
        return index + 1, "10^3"
    return None


def read_normal_limit(tokens: Tokens, first: int, multiplied: bool) -> tuple[int, str] | None:
    """Read a name for a limit of normal. After "3 times", "normal" alone means the upper one."""
    words = tokens.words
    if (
        multiplied
        and words[first] == "("
        and words[first + 1] in _LIMITS[UPPER_NORMAL]
        and words[first + 2] == ")"
    ):
        return first + 3, UPPER_NORMAL
    index, stop, side = tokens.skip(first, "than", "that") if multiplied else first, 0, ""
    while words[index] in _LIMIT_WORDS and index < first + _LONGEST_LIMIT:
        word = words[index]
        index += 1
        if word in _LIMITS["upper"] or word in _LIMITS["lower"]:
            side = UPPER_NORMAL if word in _LIMITS["upper"] else LOWER_NORMAL
        elif word in _LIMITS["limit"] or (stop and word in ("value", "values", "level")):
            stop = index
    for name in (UPPER_NORMAL, LOWER_NORMAL):
        if words[index] in _LIMITS[name]:
            stop, side = index + 1, name
    if not stop or not (side or multiplied):
        return None
    side = side or UPPER_NORMAL
    if words[stop] in ("(", "[") and words[stop + 1] in _LIMITS[side] and words[stop + 2] in (")", "]"):
        stop += 3
    return stop, side
