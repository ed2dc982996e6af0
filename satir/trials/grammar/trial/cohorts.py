"""Sorts a trial's criteria into cohorts, by their labels or by lines that describe healthy controls."""

from collections.abc import Sequence

from msgspec.structs import replace

from satir.logic.atoms import Opaque
from satir.trials.grammar.criterion import Criterion, with_formula
from satir.trials.grammar.layout.headings import Label, names_an_arm
from satir.trials.grammar.opaque import is_formal, with_way_out
from satir.trials.grammar.parse.terms import Cue, having
from satir.trials.grammar.study import Study
from satir.trials.grammar.wording import Sign
from satir.trials.reading import Cohort, Requirement, Role, Side
from satir.trials.trial import Trial

_MAX_COHORTS = 12


def split_cohorts(
    criteria: Sequence[Criterion], study: Study, trial: Trial
) -> list[tuple[Label, list[Criterion]]]:
    """Each cohort's label, with its role settled, and every criterion that binds it."""
    criteria = _with_implicit_controls(criteria, study)
    labels = _labels(criteria)
    keys = {label.key for label in labels}
    # The label on a trial's only list of exclusions is its only cohort's, under another name.
    barring = {criterion.item.cohorts for criterion in criteria if criterion.item.side is Side.EXCLUSION}
    sole = len(labels) == 1 and len(barring) == 1 and labels[0].key != ""
    found = []
    for label in labels:
        own = []
        for criterion in criteria:
            named = {cohort.key for cohort in criterion.item.cohorts}
            if not named or label.key in named or (sole and criterion.item.side is Side.EXCLUSION):
                own.append(criterion)
            elif not named & keys:
                own.append(_unplaced(criterion))
        healthy = label.role is Role.PATIENTS and _is_healthy(own, study, trial)
        found.append((replace(label, role=Role.CONTROLS) if healthy else label, own))
    return found


def as_only_cohort(cohort: Cohort, label: Label) -> Cohort:
    """Drop the name of a trial's only cohort. A name that describes the patients becomes a requirement."""
    telling = " " in label.name and not label.key.startswith("set ") and not names_an_arm(label.name)
    said = (Requirement(label.name, Side.INCLUSION, Opaque(label.name)),) if telling else ()
    return replace(cohort, name="", requirements=(*said, *cohort.requirements))


def _labels(criteria: Sequence[Criterion]) -> list[Label]:
    """The labels that name cohorts. One that only adds exclusions does not, if others have inclusions."""
    labels: dict[str, Label] = {}
    including: set[str] = set()
    for criterion in criteria:
        for label in criterion.item.cohorts:
            if label.key not in labels or label.role is not Role.PATIENTS:
                labels[label.key] = label
            if criterion.requirement.side is Side.INCLUSION:
                including.add(label.key)
    others = [label for label in labels.values() if label.role is not Role.PATIENTS]
    patients = [label for label in labels.values() if label.role is Role.PATIENTS]
    patients = [label for label in patients if label.key in including] or patients
    shared = any(
        not criterion.item.cohorts and criterion.requirement.side is Side.INCLUSION for criterion in criteria
    )
    # One cohort with lines of its own implies another, for whom only the shared lines hold.
    lone = len(patients) == 1 and patients[0].key != "patient" and shared and not others
    if lone or len(patients) > _MAX_COHORTS or (not patients and (shared or not others)):
        patients = [Label("", "Patients")]
    return [*patients, *others]


def _unplaced(criterion: Criterion) -> Criterion:
    """Keep a line from ruling anyone out, where its label matches none of the cohorts."""
    names = ", ".join(label.name for label in criterion.item.cohorts)
    if not is_formal(criterion.requirement.formula):
        return criterion
    formula = with_way_out(criterion.requirement.formula, f"outside the group: {names}", True)
    return with_formula(criterion, formula, f"Binds only this group: {names}.")


def _is_healthy(criteria: Sequence[Criterion], study: Study, trial: Trial) -> bool:
    """Whether the cohort is for healthy volunteers alone."""
    inclusions = [criterion for criterion in criteria if criterion.requirement.side is Side.INCLUSION]
    asking = [criterion for criterion in inclusions if having(criterion.terms, Cue.HEALTHY)]
    if trial.healthy_volunteers is False or not asking:
        return False
    if any(study.is_about(atom.concept) for criterion in inclusions for atom in criterion.demanded):
        return False
    return not any(criterion.shows(Sign.PARTLY_HEALTHY) for criterion in asking)


def _with_implicit_controls(criteria: Sequence[Criterion], study: Study) -> Sequence[Criterion]:
    """Separate "Patients with asthma" from "Healthy volunteers" where one unlabelled list has both."""
    if any(criterion.item.cohorts for criterion in criteria):
        return criteria
    ill = {id(d) for d in criteria if any(study.is_about(atom.concept) for atom in d.demanded)}
    well = {id(d) for d in criteria if id(d) not in ill and d.shows(Sign.CONTROLS)}
    if not ill or not any(id(d) in well and d.requirement.side is Side.INCLUSION for d in criteria):
        return criteria
    labels = dict.fromkeys(ill, Label("patient", "Patients"))
    labels |= dict.fromkeys(well, Label("controls", "Controls", Role.CONTROLS))
    return [
        replace(d, item=replace(d.item, cohorts=(labels[id(d)],))) if id(d) in labels else d for d in criteria
    ]
