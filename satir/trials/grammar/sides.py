"""Lines that stand on the wrong side. Where the text shows that bars are listed as demands, they turn opaque."""

import re
from collections.abc import Sequence

from satir.logic.atoms import FEMALE, Opaque
from satir.trials.grammar.requirements import Draft, with_formula
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import SILENT, Cue
from satir.trials.reading import Side

_REMARK = "It is unclear whether this is a demand or a bar."
_DENIAL = re.compile(r"\b(?:no|none|not|cannot|without|free of|absence of|excluded|ineligible)\b", re.I)
_REFERS_BACK = re.compile(r"(?:these|this|they|such|examples?)\b[^.:]{0,40}\b(?:includ|are\b)", re.I)
_BARE = SILENT | {Cue.CONCEPT, Cue.OR, Cue.AND, Cue.SLASH, Cue.COMMA}


def with_doubtful_sides(drafts: Sequence[Draft], study: Study) -> list[Draft]:
    swapped = any(_is_the_usual_bar(draft, study) for draft in drafts)
    return [
        with_formula(draft, Opaque(draft.requirement.text), _REMARK)
        if swapped or (at and _spells_out_a_denial(draft, drafts[at - 1]))
        else draft
        for at, draft in enumerate(drafts)
    ]


def _spells_out_a_denial(draft: Draft, before: Draft) -> bool:
    """Whether it is the second sentence of "No contraindications. These include A and B"."""
    return (
        draft.requirement.side is Side.INCLUSION
        and bool(_REFERS_BACK.match(draft.requirement.text))
        and bool(_DENIAL.search(before.requirement.text))
    )


def _is_the_usual_bar(draft: Draft, study: Study) -> bool:
    """A bare "Pregnancy or breastfeeding" among inclusions shows that the headings are swapped or lost."""
    states = {study.named("pregnancy"), study.named("breastfeeding")}
    return (
        {atom.concept for atom in draft.demanded} == states
        and all(term.cue in _BARE and term.value != FEMALE for term in draft.terms)
        and not any(map(study.is_about, states))
    )
