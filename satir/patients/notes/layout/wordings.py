"""The words of `pipelines/cues/note-layout.tsv`, by role: as a set, or as part of a regular expression."""

from satir.language.phrases import cue_words, longest_of

WORDS = cue_words("note-layout")


def any_of(*roles: str) -> str:
    """A pattern for the roles' wordings, the longest first."""
    return longest_of(wording for role in roles for wording in WORDS[role])


def spelt(text: str) -> str:
    """A cell or a label as the table would spell it."""
    return " ".join(text.lower().split()).strip(":?. ")
