"""Reads from a criterion's text the few signs that the cohort passes need, so that they never search text."""

import re
from enum import auto

from msgspec import Struct

from satir.language.phrases import longest_of
from satir.logic.atoms import Opaque
from satir.logic.formulas import literals
from satir.symbols import Symbol
from satir.trials.grammar.layout.items import Item
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS
from satir.trials.reading import Requirement

_CONTROLS = re.compile(
    r"(?:for |the |and |or |\d+ )*(?:[\w-]+ ){0,2}?(?:controls\b|control (?:subjects|group|participants)"
    r"|(?<!otherwise )(?:healthy|normal) (?:[\w-]+ )?(?:volunteers|subjects|participants|individuals))",
    re.I,
)
_GROUP = re.compile(
    r"(?:for )?(?:patients|subjects|participants) with(?:out)? (?!.*follow)[^:]{3,80}:$", re.I
)
_DENIAL = re.compile(r"\b(?:no|none|not|cannot|without|free of|absence of|excluded|ineligible)\b")
_REFERS_BACK = re.compile(r"(?:these|this|they|such|examples?)\b[^.:]{0,40}\b(?:includ|are\b)", re.I)
_WEEKS_OF_GESTATION = re.compile(r"(?:2[2-9]|3\d|4[0-4])(?<!\w..) ?w(?:ee)?ks?\b", re.I)
_FERTILITY, _PARTLY_HEALTHY = (
    re.compile(longest_of(WORDS[role])) for role in ("fertility", "partly_healthy")
)


class Sign(Symbol):
    """Something that a criterion's words show, and its formula does not."""

    MEN = auto()  # It names them, even in "men or women".
    WOMEN = auto()
    FERTILITY = auto()  # Its unread words are about fertility.
    GESTATION = auto()  # It has a number of weeks that could be a gestational age.
    CONTROLS = auto()  # It starts by naming controls or healthy volunteers.
    PARTLY_HEALTHY = auto()  # Any "healthy" in it has a reservation: "otherwise healthy".
    MUST = auto()  # It says "must", so it is not one of several alternatives.
    DENIAL = auto()
    REFERS_BACK = auto()  # It goes on from the sentence before: "These include".


class Wording(Struct, frozen=True):
    signs: frozenset[Sign]
    group: (
        str  # The lead-in over its list, if that names a group: "Patients with asthma:". Only ever compared.
    )
    unread_diseases: tuple[str, ...]  # Diseases under study that it asks for in unread words.

    def __or__(self, other: "Wording") -> "Wording":
        """The wording of two lines that are joined into one criterion."""
        diseases = tuple(dict.fromkeys(self.unread_diseases + other.unread_diseases))
        return Wording(self.signs | other.signs, self.group, diseases)


def read_wording(requirement: Requirement, item: Item, study: Study) -> Wording:
    text, lower = requirement.text, requirement.text.lower()
    words = {word.strip(",.:;()") for word in lower.replace("/", " ").split()}
    unread = [(a.text.lower(), helps) for a, helps in literals(requirement.formula) if type(a) is Opaque]
    shown = {
        Sign.MEN: words & WORDS["men"],
        Sign.WOMEN: words & WORDS["women"],
        Sign.FERTILITY: any(_FERTILITY.search(each) for each, _ in unread),
        Sign.GESTATION: _WEEKS_OF_GESTATION.search(text),
        Sign.CONTROLS: _CONTROLS.match(text),
        Sign.PARTLY_HEALTHY: _PARTLY_HEALTHY.search(lower),
        Sign.MUST: " must " in text,
        Sign.DENIAL: _DENIAL.search(lower),
        Sign.REFERS_BACK: _REFERS_BACK.match(text),
    }
    asked = " ".join(each for each, helps in unread if helps)
    return Wording(
        frozenset([sign for sign, found in shown.items() if found]),
        item.text if _GROUP.match(item.text) else "",
        tuple(disease for disease in study.diseases if study.terminology.label(disease).lower() in asked),
    )
