"""Sort a trial's requirements into its ways in, and give each requirement its class."""

import re
from collections.abc import Sequence
from dataclasses import replace

from satir.logic.atoms import Opaque, Relation
from satir.logic.formulas import AtLeast, any_of
from satir.trials.grammar.doubt import is_formal, softened
from satir.trials.grammar.headings import Label, names_an_arm
from satir.trials.grammar.reconciliation import reconcile
from satir.trials.grammar.requirements import Draft, with_formula
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import Cue, having
from satir.trials.reading import Cohort, Requirement, Role, Side
from satir.trials.trial import Trial

_MAX_COHORTS = 12
_CONTROLS = re.compile(
    r"(?:for |the |and |or |\d+ )*(?:[\w-]+ ){0,2}?(?:controls\b|control (?:subjects|group|participants)"
    r"|(?<!otherwise )(?:healthy|normal) (?:[\w-]+ )?(?:volunteers|subjects|participants|individuals))",
    re.I,
)


def cohorts(drafts: Sequence[Draft], study: Study, trial: Trial) -> tuple[Cohort, ...]:
    drafts = _with_implicit_controls(drafts, study)
    labels = _labels(drafts)
    keys = {label.key for label in labels}
    found = []
    for label in labels:
        own = []
        for draft in drafts:
            named = {cohort.key for cohort in draft.item.cohorts}
            if not named or label.key in named:
                own.append(draft)
            elif not named & keys:
                own.append(_unplaced(draft))
        found.append(_cohort(label, own, study, trial))
    return tuple(found) if len(found) > 1 else (_unnamed(found[0], labels[0]),)


def _unnamed(cohort: Cohort, label: Label) -> Cohort:
    """A label over the only cohort tells none apart, so what it says of the patients is a requirement."""
    telling = " " in label.name and not label.key.startswith("set ") and not names_an_arm(label.name)
    said = (Requirement(label.name, Side.INCLUSION, Opaque(label.name)),) if telling else ()
    return replace(cohort, name="", requirements=(*said, *cohort.requirements))


def _labels(drafts: Sequence[Draft]) -> list[Label]:
    """The labels that are ways in. One that only adds exclusions is not, if others say who is included."""
    labels: dict[str, Label] = {}
    including: set[str] = set()
    for draft in drafts:
        for label in draft.item.cohorts:
            if label.key not in labels or label.role is not Role.PATIENTS:
                labels[label.key] = label
            if draft.requirement.side is Side.INCLUSION:
                including.add(label.key)
    others = [label for label in labels.values() if label.role is not Role.PATIENTS]
    patients = [label for label in labels.values() if label.role is Role.PATIENTS]
    patients = [label for label in patients if label.key in including] or patients
    shared = any(not draft.item.cohorts and draft.requirement.side is Side.INCLUSION for draft in drafts)
    # One cohort with lines of its own implies another, for whom only the shared lines hold.
    lone = len(patients) == 1 and patients[0].key != "patient" and shared and not others
    if lone or len(patients) > _MAX_COHORTS or (not patients and (shared or not others)):
        patients = [Label("", "Patients")]
    return [*patients, *others]


def _unplaced(draft: Draft) -> Draft:
    """A line for some patients, where it is unclear which, can rule no one out."""
    names = ", ".join(label.name for label in draft.item.cohorts)
    if not is_formal(draft.requirement.formula):
        return draft
    formula = softened(draft.requirement.formula, f"outside the group: {names}", True)
    return with_formula(draft, formula, f"Binds only this group: {names}.")


def _cohort(label: Label, drafts: Sequence[Draft], study: Study, trial: Trial) -> Cohort:
    role = Role.CONTROLS if label.role is Role.PATIENTS and _is_healthy(drafts, study, trial) else label.role
    if role is not Role.PATIENTS:
        study = replace(study, prevents=True)
    return Cohort(label.name, tuple(_classed(draft, study) for draft in reconcile(drafts, study)), role)


def _is_healthy(drafts: Sequence[Draft], study: Study, trial: Trial) -> bool:
    """Whether the cohort is for healthy volunteers alone."""
    inclusions = [draft for draft in drafts if draft.requirement.side is Side.INCLUSION]
    asking = [draft for draft in inclusions if having(draft.terms, Cue.HEALTHY)]
    if trial.healthy_volunteers is False or not asking:
        return False
    if any(study.is_about(atom.concept) for draft in inclusions for atom in draft.demanded):
        return False
    texts = [draft.requirement.text.lower() for draft in asking]
    return not any(
        word in text for text in texts for word in ("otherwise", "patient", "except", "other than")
    )


def _classed(draft: Draft, study: Study) -> Requirement:
    """Mark an inclusion that names the disease under study as one that the note must bear out."""
    named = [
        atom
        for atom in draft.demanded
        if atom.relation in (Relation.FINDING, Relation.SUSPICION) and study.is_about(atom.concept)
    ]
    stand_ins = tuple(
        dict.fromkeys(
            (disease, atom.concept)
            for atom in named
            for disease in study.diseases
            if disease != atom.concept and disease in study.terminology.parents(atom.concept)
            if not any(
                study.terminology.disjoint(atom.concept, kind) for kind in study.terminology.children(disease)
            )
        )
    )
    formula = draft.requirement.formula
    if named and isinstance(formula, AtLeast) and formula.count == 1:
        # A note would mention an unread alternative to the disease as surely as the disease.
        formula = any_of(*(Opaque(p.text, False) if isinstance(p, Opaque) else p for p in formula.parts))
    return replace(draft.requirement, formula=formula, stated=bool(named), stand_ins=stand_ins)


def _with_implicit_controls(drafts: Sequence[Draft], study: Study) -> Sequence[Draft]:
    """Part "Patients with asthma" from "Healthy volunteers" where one unlabelled list has both."""
    if any(draft.item.cohorts for draft in drafts):
        return drafts
    ill = {id(d) for d in drafts if any(study.is_about(atom.concept) for atom in d.demanded)}
    well = {id(d) for d in drafts if id(d) not in ill and _CONTROLS.match(d.requirement.text)}
    if not ill or not any(id(d) in well and d.requirement.side is Side.INCLUSION for d in drafts):
        return drafts
    labels = dict.fromkeys(ill, Label("patient", "Patients"))
    labels |= dict.fromkeys(well, Label("controls", "Controls", Role.CONTROLS))
    return [
        replace(d, item=replace(d.item, cohorts=(labels[id(d)],))) if id(d) in labels else d for d in drafts
    ]
