"""Reads a heading or label: whether inclusions or exclusions follow, and for which cohort."""

import re

from msgspec import Struct

from satir.trials.grammar.word_classes import HEADING_WORDS, WORDS
from satir.trials.reading import Role, Side

_SIDE = re.compile(
    r"\b(?:(?P<exclusion>exclusions?|exclusionary|non[- ]?inclusion|ineligibility)|(?P<inclusion>inclusions?))\b",
    re.I,
)
_BARRING = re.compile(
    r"\b(?:excluded?|ineligible|not (?:be )?(?:eligible|included|enrolled|allowed|permitted|considered)"
    r"|(?:can ?not|may not|must not) (?:participate|take part|enter|be))\b",
    re.I,
)
_ADMITTING = re.compile(r"\b(?:eligible|included|enrolled|must have|must meet|required)\b", re.I)
_NAME = r"(?:\d{1,2}[a-z]?|[a-h]\d?|(?-i:[J-U])\d?|i{1,3}[ab]?|iv|one|two|three)\b"
_ARM = re.compile(
    rf"\b({'|'.join(sorted(HEADING_WORDS['arm']))})\s+#?({_NAME}(?:\s*(?:,|and|or|&|/|, and)\s*{_NAME})*)",
    re.I,
)
_ARM_SECTION = re.compile(rf"(?:\w+ ){{0,2}}(?:in|ex)clusions? (?:specific )?(?:for|to) {_ARM.pattern}", re.I)
_TRAILING = re.compile(r"[(\[]([^()\[\]]{3,45})[)\]]\W*$")
_ELIGIBILITY_OF = re.compile(r"\bELIGIBILITY CRITERIA (?:[-–] |FOR )?([^:.]{3,80}):?$")
_DASHED = re.compile(r"^((?:in|ex)clusions?) ?[-–] (?!.*(?::|criteri))", re.I)
_ROLES = (Role.CLOSED, Role.DONORS, Role.OTHERS, Role.CONTROLS)
_CONTROL_OF = re.compile(
    rf"\b(?:{'|'.join(sorted(WORDS['controlled']))}) control|family history|control arm", re.I
)


class Label(Struct, frozen=True):
    """A cohort as a heading names it. Labels with one `key` are one cohort."""

    key: str
    name: str
    role: Role = Role.PATIENTS


class Heading(Struct, frozen=True):
    """A line that opens a section. `rest` is a criterion on the same line."""

    side: Side
    labels: tuple[Label, ...] = ()
    rest: str = ""
    formal: bool = True  # It says "inclusion" or "exclusion", and so ends any cohort before it.


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W_]+", text.lower())


def is_a(role: str, text: str) -> bool:
    """Whether the whole text is a phrase with this role in the table of headings."""
    return text.lower().strip(" :-.") in HEADING_WORDS[role]


def heading(text: str) -> Heading | None:
    """Read a line as the start of a section."""
    front, colon, rest = _DASHED.sub(r"\1: ", text).partition(":")
    if is_a("part", front):
        return Heading(Side.INCLUSION, rest=rest.strip())
    if text.isupper() and (group := _ELIGIBILITY_OF.search(text)) and (labels := _named(group[1])):
        return Heading(Side.INCLUSION, labels)
    words = _words(front)
    sides = {Side(found.lastgroup or "") for found in _SIDE.finditer(front)}
    plain = all(word in HEADING_WORDS["shared"] or word in HEADING_WORDS["introducing"] for word in words)
    if len(words) > 6 and "inclusion criteria" not in front.lower() and not _ARM_SECTION.match(front):
        sides.discard(Side.INCLUSION)  # As in "not eligible for inclusion if".
    if sides and _titles(front, words, bool(colon), plain):
        side = Side.EXCLUSION if sides == {Side.EXCLUSION} else Side.INCLUSION
        if (
            not colon
            and not plain
            and (run_on := re.match(r"\W*\w+clusion criteria\W+(?=.{60})", text, re.I))
        ):
            return Heading(side, rest=text[run_on.end() :])
        return Heading(side, _section_labels(front), rest.strip())
    if plain and (colon or "following" in words) and not rest.strip():
        if _BARRING.search(front):
            return Heading(Side.EXCLUSION, formal=False)
        if _ADMITTING.search(front) and not {"one", "any", "not", "no", "cannot"} & set(words):
            return Heading(Side.INCLUSION, formal=False)
    return None


def _titles(front: str, words: list[str], colon: bool, plain: bool) -> bool:
    """Tell a heading from a criterion that happens to say "inclusion"."""
    if (
        re.search(r"\b(?:not|no|fail\w*|other protocol|further)\b|\b(?:apply|may)\b(?! to)", front, re.I)
        and not colon
    ):
        return False
    if re.search(r"\b(?:before|to|of|at|after|from) (?:the |study )?inclusion\b(?! criteria)", front, re.I):
        return False
    named = re.search(r"clusion(?:ary)? criteri", front, re.I)
    if plain:
        return colon or len(words) <= 5 or bool(named and "following" in words)
    if colon and _ARM_SECTION.match(front):
        return True
    if names_an_arm(front) and re.search(r"clusion criteria\W*$", front, re.I):
        return True
    if _SIDE.match(front.lstrip("-( ")):
        return bool(named) or (colon and len(words) <= 8)
    return len(words) <= (12 if colon else 6) and (bool(named) or (colon and len(words) <= 4))


def _section_labels(front: str) -> tuple[Label, ...]:
    words = _words(front)
    if {"all", "both", "any", "following", "same", "must", "related", "continued"} & set(words):
        return _arms(front)
    name = " ".join(
        re.sub(r"(?i)\b(?:non-?)?(?:in|ex)clusion\w*|criteri(?:a|on)|\bfor\b|[()]", " ", front).split()
    )
    return _arms(front) or _named(name.strip(" -–/,."))


def _role(text: str) -> Role:
    """Whom a label names: what follows "with" or "of" only describes them."""
    spaced = f" {' '.join(_words(_CONTROL_OF.sub('', text)))} "
    if any(f" {phrase} " in spaced for phrase in HEADING_WORDS["closed"]):
        return Role.CLOSED
    spaced = re.split(r" (?:with|who|of) ", spaced)[0] + " "
    if re.search(r" (?:patients?|cases?|child(?:ren)?|recipients?) ", spaced) and re.search(r" and |/", text):
        return Role.PATIENTS
    return next(
        (role for role in _ROLES if any(f" {word} " in spaced for word in HEADING_WORDS[role])), Role.PATIENTS
    )


def _arms(text: str) -> tuple[Label, ...]:
    labels = [
        f"{found[1].lower().removesuffix('s')} {name.lower()}"
        for found in _ARM.finditer(text)
        for name in re.findall(rf"\b{_NAME}", found[2], re.I)
    ]
    role = _role(text) if len(labels) == 1 else Role.PATIENTS
    return tuple(Label(key, f"{key.split()[0].title()} {key.split()[1].upper()}", role) for key in labels)


def _named(name: str) -> tuple[Label, ...]:
    own = [word.removesuffix("s") for word in _words(name) if word not in HEADING_WORDS["shared"]]
    if not own:
        return ()
    role = _role(name)
    if (
        role is not Role.PATIENTS
        and " and " in name.lower()
        and _role(name.lower().split(" and ")[0]) is not _role(name.lower().split(" and ")[-1])
    ):
        return ()
    telling = [word for word in own if word not in ("patient", "group", "cohort", "arm", "case")]
    return (
        Label(" ".join(sorted(telling)) or "patient" if role is Role.PATIENTS else role.value, name, role),
    )


def names_an_arm(text: str) -> bool:
    """Whether the text starts as "Cohort A" or "For Part 2" does."""
    return bool(
        _ARM.match(
            re.sub(
                r"(?i)^\W*(?:(?:for|in|only|patients|subjects|participants|the|dose|expansion|escalation) )*",
                "",
                text,
            )
        )
    )


def cohort_labels(label: str) -> tuple[Label, ...] | None:
    """The cohorts that a label names: none for "All participants", and None if it is not such a label."""
    words = _words(label)
    if not words or len(words) > 14:
        return None
    if names_an_arm(label):
        return _arms(label)
    if {"all", "both"} & set(words[:2]) and all(
        w in HEADING_WORDS["shared"] or w == "patients" for w in words
    ):
        return () if "following" not in words else None
    own = [word for word in words if word not in ("for", "only", "the", "in")]
    if (
        not own
        or len(own) > 6
        or own[0] in ("as", "see", "per", "by", "except", "not", "depending")
        or {"with", "who", "must", "have", "if", "following", "of", "or", "is"} & set(own)
    ):
        return None
    nouns = {"group", "cohort", "arm", "subjects", "participants", "population"}
    named = any(own[-1] in HEADING_WORDS[role] for role in ("patients", "controls", "donors", "others"))
    if named or (own[-1] in nouns and len(own) > 1):
        if _CONTROL_OF.search(label) or {"female", "male", "women", "men", "eligible", "age"} & set(own):
            return None
        return _named(re.sub(r"(?i)^for (?:the )?| only$", "", label.strip(" :.-"))) or None
    return None


def trailing_labels(text: str) -> tuple[Label, ...]:
    """The cohorts in a closing bracket: "Aged 2 to 11 years (Group 1)"."""
    found = _TRAILING.search(text[-60:])
    if not found or text.count("(") > 1:
        return ()
    inside = found[1]
    marked = re.search(r"(?i)\b(?:only|cohorts?|arms?|parts?|cases|controls|group \d)\b|^for ", inside)
    return (cohort_labels(inside) or ()) if marked else ()
