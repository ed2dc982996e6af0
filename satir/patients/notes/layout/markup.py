"""Blanks out what is layout and not language. The result is as long as the note, so offsets hold."""

import re

from satir.patients.notes.layout.hypertext import FILL, without_html

TICKED, UNTICKED = "☒", "☐"

# Each pattern runs over the whole note. Most open with a sign and then look behind it, as in "x(?<!\w.)": the engine
# skips ahead to a first character that it knows, and tries a leading look-behind at every place.

# De-identified dates are read as dates. Other placeholders hold numbers that are nobody's values.
_PLACEHOLDER = re.compile(r"\[\*\*(?![\d\-/ ]+\*\*\])[^\[\]\n]{0,80}\*\*\]|\*\*[A-Z-]{3,20}\[[^\]\n]{0,40}\]")
_EMPHASIS = re.compile(
    r"\*(?:(?<![\[*].)\*{1,2}(?![\]*])|(?<![\w*\[].)(?=[^\W\d])|(?<=[^\W\d].)(?![\w*])"
    r"|(?<!\S.)(?=[(\[])|(?<=[)\]].)(?!\S))|_(?:(?<!\w.)_*+|(?<!_.)_*+(?!\w))|`"
)
_EMPTY_BOX = re.compile(r"\[[ _]{0,3}\]|\( {1,2}\)|□|❑|◻|○")
_TICKED_BOX = re.compile(r"\[ ?[xX✓✔√] ?\]|\((?<!\S.)[xX✓]\)|_(?<![^\W_].)_{0,2}[xX✓]_{1,3}|☑|⊠|✅|◉")
_ARROW = re.compile(r"--{0,2}>|=>")
_BACK_ARROW = re.compile(r"<-{1,3}(?= )")
_DOTTED_DATE = re.compile(
    r"\d(?:(?<=\bon .)|(?<=from .)|(?<=dated .)|(?<=\(.))(?:(?<=[0-3])\d)?\.[01]?\d\.\d\d(?!\.?\d)"
)
_LONG_RUN = re.compile(r"([^\w\s])\1{12,}+")
_SIGNED_LIST = re.compile(r"\((?<=: .)[-+]\) [^\n]{0,200}")  # "Neuro: (-) seizures (+) headache".
# A flowsheet's lowest and highest value of the day, before its latest: "Pulse: [68-92] 72".
_EXTREMES = re.compile(r"(?<=[:)]\s)\s?\[\d[^\[\]\n]{1,40}\](?= \d)")
_SPOKEN_PRESSURE = re.compile(
    r"(\d(?<!\w.)(?:(?<=[12])\d)?\d) over (1?\d\d)\b(?! ?(?:day|week|month|year|hour|min))"
)
# An export may have put a space for each line end of Markdown.
_FLATTENED = re.compile(r"#(?<=[^\s#] #)#{1,3} \S|\| \|-{3}")
_LOST_BREAK = re.compile(r" (?=#{2,4} \S|--- |- \*\*|\d\. \*\*)|(?<=\|) (?=\|)|(?<= ---) ")
_MINUS = re.compile(r"\((?<!\S.)[-–]\)(?!\w)")
_DOTTED_AGE = re.compile(r"[yY](?<![^\W\d].)\. ?[oO]\b\.?")
_LINK = re.compile(r"https?://\S+")
_RULE = re.compile(r"^[ \t|:+]*+[-=_*─═]{3}[-=_*─═|:+ \t]*+$", re.MULTILINE)
_QUOTING = re.compile(r"^(?:> ?)++(?![=\d])|^(?:> )++", re.MULTILINE)
_LEADER = re.compile(r"\.(?:\.{3,}+| (?:\. ){2,}+\.?)|……++")
_BILLING = re.compile(
    r"[(\[](?:(?:CMS|HHS|Rx)[/ -]{0,3}){1,2}HCC(?: ?[Vv]?\d{1,3})?[)\]]"
    r"|[(\[]HCC(?:[/ -]{1,3}(?:CMS|RAF|V?\d{1,3}))?[)\]]"
)
_LIVER_CANCER = re.compile(r"hepatocellular (?:carcinoma|cancer|ca)\W{0,4}$", re.IGNORECASE)
# Transcribed dictation has a comma where each line ended: "pain.,HISTORY: , She".
_DICTATED_BREAK = re.compile(
    r"(?<=[a-z\d)%A-Z]\.) {0,2},(?= {0,3}(?:[A-Z]|\d\d?\. ))|,(?=[A-Z][A-Z /&]{2,40}:)|(?<=:) {0,3},(?=\d\d?\. )"
)
_DICTATED_COLON = re.compile(r"(?<=:) {0,3},")
_DICTATED = re.compile(r"[.:] {0,3},|,[A-Z]")  # Each of those two has this.
_LINE_END = re.compile(r"[\r\f\v\u2028\u2029](?!(?<=\r)\n)")
_RULE_BREAK = re.compile(r"\n(?<=[^\n]\n)(?=\0)")
_SPACES = (
    dict.fromkeys("\xa0\u2007\u2009\u202f\0", " ")
    | dict.fromkeys("\r\ufeff\u200b", FILL)
    | dict(zip("│⁺⁻≈₀₁₂₃₄₅₆₇₈₉", "|+-~0123456789", strict=True))
)
_ODD_SPACE = re.compile(f"[{''.join(_SPACES)}]")


def _blank(match: re.Match[str]) -> str:
    return FILL * len(match[0])


def _unbilled(tag: re.Match[str]) -> str:
    """ "(HCC)" marks a diagnosis for billing, unless it abbreviates the words before it."""
    abbreviates = _LIVER_CANCER.search(tag.string[max(0, tag.start() - 30) : tag.start()])
    return tag[0] if abbreviates and tag[0] == "(HCC)" else _blank(tag)


def _as(sign: str, pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda found: sign.ljust(len(found[0]), FILL), text)


def plain(text: str) -> str:
    """The note without HTML, Markdown, quoting or placeholders, and with one kind of space, line end and box."""
    text = _ODD_SPACE.sub(lambda found: _SPACES[found[0]], _LINE_END.sub("\n", without_html(text)))
    text = _LOST_BREAK.sub("\n", text) if _FLATTENED.search(text) else text
    text = _QUOTING.sub(_blank, text) if "\n>" in f"\n{text}" else text
    text = _as(TICKED, _TICKED_BOX, _as(UNTICKED, _EMPTY_BOX, text))
    # A rule takes its line end with it, so that it parts no heading from its rows.
    text = _RULE_BREAK.sub("\0", _RULE.sub(lambda rule: "\0" * len(rule[0]), text)).replace("\0", FILL)
    for pattern in (_PLACEHOLDER, _LINK, _EMPHASIS):
        text = pattern.sub(_blank, text)
    text = _BILLING.sub(_unbilled, _EXTREMES.sub(_blank, text) if "] " in text else text)
    if _DICTATED.search(text):
        text = _DICTATED_COLON.sub(_blank, _as("\n", _DICTATED_BREAK, text))
    # Set to the right, so that a quote of the age ends where the words do.
    text = _DOTTED_AGE.sub(lambda found: "yo".rjust(len(found[0]), FILL), text)
    text = _as("\t", _LEADER, _as("→", _ARROW, text))
    text = _DOTTED_DATE.sub(lambda date: date[0].replace(".", "/"), _as("←", _BACK_ARROW, text))
    text = _SIGNED_LIST.sub(lambda found: found[0].replace(" (+)", "; + "), text)
    text = _SPOKEN_PRESSURE.sub(lambda found: f"{found[1]}/{found[2]}".ljust(len(found[0]), FILL), text)
    return _MINUS.sub("neg", _LONG_RUN.sub(lambda run: run[1].ljust(len(run[0]), FILL), text))
