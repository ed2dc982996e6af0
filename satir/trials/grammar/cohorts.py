"""Sort a trial's requirements into its ways in, and give each requirement its class."""

from collections.abc import Sequence
from dataclasses import replace

from satir.logic.atoms import Relation
from satir.trials.grammar.doubt import softened
from satir.trials.grammar.headings import Label
from satir.trials.grammar.reconciliation import demanded, reconcile
from satir.trials.grammar.requirements import Draft, with_formula
from satir.trials.grammar.study import Study
from satir.trials.grammar.terms import Cue, having
from satir.trials.reading import Cohort, Requirement, Role, Side
from satir.trials.trial import Trial

_MAX_COHORTS = 12


def cohorts(drafts: Sequence[Draft], study: Study, trial: Trial) -> tuple[Cohort, ...]:
    labels = _labels(drafts)
    if len(labels) > _MAX_COHORTS:
        return (_cohort(Label("", ""), [_unplaced(draft) for draft in drafts], study, trial),)
    return tuple(
        _cohort(label if len(labels) > 1 else replace(label, name=""), own, study, trial)
        for label in labels
        for own in [[d for d in drafts if not d.item.cohorts or label.key in {c.key for c in d.item.cohorts}]]
    )


def _labels(drafts: Sequence[Draft]) -> list[Label]:
    labels: dict[str, Label] = {}
    for draft in drafts:
        for label in draft.item.cohorts:
            if label.key not in labels or labels[label.key].role is Role.PATIENTS is not label.role:
                labels[label.key] = label
    patients = [label for label in labels.values() if label.role is Role.PATIENTS]
    # One named cohort implies another, for whom only the shared lines hold.
    lone = len(patients) == 1 and len(labels) == 1 and patients[0].key != "patient"
    shared = any(not draft.item.cohorts and draft.requirement.side is Side.INCLUSION for draft in drafts)
    if not labels or (shared and (lone or not patients)):
        return [Label("", "Other participants" if patients else "Patients"), *labels.values()]
    return list(labels.values())


def _unplaced(draft: Draft) -> Draft:
    """With too many cohorts to part, a line for some of them can rule no one out."""
    if not draft.item.cohorts:
        return draft
    requirement = draft.requirement
    formula = softened(requirement.formula, ", ".join(label.name for label in draft.item.cohorts), True)
    return with_formula(draft, formula, "Binds only some of the trial's cohorts.")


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
    if any(study.is_about(atom.concept) for draft in inclusions for atom in demanded(draft)):
        return False
    texts = [draft.requirement.text.lower() for draft in asking]
    return not any(
        word in text for text in texts for word in ("otherwise", "patient", "except", "other than")
    )


def _classed(draft: Draft, study: Study) -> Requirement:
    """Mark an inclusion that names the disease under study as one that the note must bear out."""
    named = [
        atom
        for atom in demanded(draft)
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
    return replace(draft.requirement, stated=bool(named), stand_ins=stand_ins)
