"""The sections of a note, and the headings that open them."""

import re
from functools import cache
from itertools import product

from satir.patients.notes.layout.wordings import WORDS
from satir.resources import table
from satir.symbols import Symbol


class Section(Symbol):
    """What a heading says of the text under it. `pipelines/cues/note-sections.tsv` explains each."""

    NARRATIVE = "narrative"
    COMPLAINT = "complaint"
    DIAGNOSIS = "diagnosis"
    ASSESSMENT = "assessment"
    DIFFERENTIAL = "differential"
    PROBLEMS = "problems"
    HISTORY = "history"
    TREATMENTS = "treatments"
    FAMILY = "family"
    SOCIAL = "social"
    MEDICATIONS = "medications"
    STOPPED = "stopped"
    HELD = "held"
    RESOLVED = "resolved"
    ALLERGIES = "allergies"
    VACCINES = "vaccines"
    EXAMINATION = "examination"
    RESULTS = "results"
    SPECIMEN = "specimen"
    NEGATIVES = "negatives"
    INDICATION = "indication"
    BACKGROUND = "background"
    PLAN = "plan"
    ADVICE = "advice"
    UNCERTAIN_VARIANTS = "uncertain variants"
    BOILERPLATE = "boilerplate"


# The lists in which a chart records what the patient has, has had and takes.
RECORDED = frozenset(
    {
        Section.PROBLEMS,
        Section.HISTORY,
        Section.DIAGNOSIS,
        Section.MEDICATIONS,
        Section.TREATMENTS,
        Section.STOPPED,
        Section.HELD,
        Section.RESOLVED,
    }
)
DRUG_LISTS = (Section.MEDICATIONS, Section.STOPPED, Section.HELD)
# Sections that change what their words mean. A sentence about the patient steps out of them.
LISTS = frozenset(
    {
        Section.COMPLAINT,
        Section.DIAGNOSIS,
        Section.DIFFERENTIAL,
        Section.FAMILY,
        *DRUG_LISTS,
        Section.RESOLVED,
        Section.ALLERGIES,
        Section.VACCINES,
        Section.SPECIMEN,
        Section.NEGATIVES,
        Section.UNCERTAIN_VARIANTS,
    }
)
# The sections that a sentence ending in a colon can open: "Her family history is notable for:".
_INTRODUCED = frozenset(
    {
        Section.FAMILY,
        Section.ALLERGIES,
        *DRUG_LISTS,
        Section.HISTORY,
        Section.TREATMENTS,
        Section.NEGATIVES,
        Section.DIFFERENTIAL,
        Section.ADVICE,
    }
)
_LONGEST_HEADING = 6
_SHORTEST_WORD = 6
_ASIDE = re.compile(r"\([^()]*\)|\[[^\[\]]*\]")


@cache
def _headings() -> dict[str, Section]:
    return {row["heading"]: Section(row["section"]) for row in table("pipelines/cues/note-sections.tsv")}


def section_named(heading: str) -> Section | None:
    """The section that these words open, if they are a heading and nothing more."""
    heading = _ASIDE.sub(" ", heading) if "(" in heading or "[" in heading else heading
    words = heading.lower().replace(" & ", " and ").replace(" / ", "/").strip().rstrip(":").split()
    if not 0 < len(words) <= 2 * _LONGEST_HEADING:
        return None
    # Modifiers go from either end, as few as will do: "Current Outpatient Medications on File".
    spare = WORDS["modifier"]
    if words[0] not in spare and words[-1] not in spare:
        return _headings().get(" ".join(words))
    lead = next((number for number, word in enumerate(words) if word not in spare), 0)
    trail = next((number for number, word in enumerate(reversed(words)) if word not in spare), 0)
    for first, last in sorted(product(range(lead + 1), range(trail + 1)), key=sum):
        heading = " ".join(words[first : len(words) - last])
        found = _headings().get(heading)
        # "Chronic disease" and "Last PE" are no headings.
        if found and (not first + last or heading not in WORDS["unmodified"]):
            return found
    return None


def section_introduced(lead_in: str) -> Section | None:
    """The section of a list that follows these words."""
    words = re.findall(r"[a-z/]+", lead_in.lower())
    for length in range(_LONGEST_HEADING, 0, -1):
        for first in range(len(words) - length + 1):
            phrase = " ".join(words[first : first + length])
            if len(phrase) >= _SHORTEST_WORD and _headings().get(phrase) in _INTRODUCED:
                return _headings()[phrase]
    return None
