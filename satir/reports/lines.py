"""Lines for a terminal."""

import re
import shutil
import textwrap

_WIDEST = 120
# Control characters in a trial or a note must not move the cursor or recolour the screen.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def flat(text: str) -> str:
    return " ".join(_CONTROLS.sub(" ", text).split())


def clip(text: str, length: int | None) -> str:
    text = flat(text)
    return text if length is None or len(text) <= length else f"{text[: length - 1].rstrip()}…"


def wrap(text: str, lead: str = "") -> str:
    """A paragraph that hangs from `lead`."""
    width = max(min(shutil.get_terminal_size((100, 24)).columns, _WIDEST), len(lead) + 20)
    line = lead + flat(text)
    if len(line) <= width:
        return line
    hanging = " " * len(lead)
    return textwrap.fill(
        flat(text),
        width,
        initial_indent=lead,
        subsequent_indent=hanging,
        break_long_words=False,
        break_on_hyphens=False,
    )


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or f'{noun}s'}"


def spoken(constant: str) -> str:
    """A registry's constant, such as NOT_YET_RECRUITING, as words."""
    return "Status unknown" if constant == "UNKNOWN" else constant.replace("_", " ").capitalize()
