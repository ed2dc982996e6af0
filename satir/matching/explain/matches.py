"""Builds the `Match` of each checked trial: its verdict, criteria and assumptions, and where it is open."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING

from satir.logic.evaluate import Unknowns
from satir.logic.programs import Unread
from satir.matching.check.case import Case, Verdict
from satir.matching.explain.criteria import Explanation
from satir.matching.explain.quotes import quotes
from satir.matching.rank.score import score
from satir.matching.rank.shortlist import Checked
from satir.matching.results import Criterion, Match
from satir.matching.retrieve.filters import TrialFilter
from satir.matching.retrieve.problems import Problem, Reasons
from satir.patients.record import Record
from satir.store.sites import listings
from satir.store.snapshot import Snapshot
from satir.terminology import Terminology
from satir.trials.reading import Target

if TYPE_CHECKING:
    from satir.corrections import Corrections

_REGISTRY_ID = re.compile(r"NCT\d{8}")


@dataclass(frozen=True)
class Explained:
    """A match, with what it was built from. Its questions and near miss are left for `satir.screening` to add."""

    match: Match
    case: Case
    unknowns: Mapping[int, Unknowns]  # Of each open requirement, by its number.
    targets: Sequence[Target]


def explain_matches(
    listed: Sequence[Checked],
    snapshot: Snapshot,
    record: Record,
    problems: Sequence[Problem],
    trial_filter: TrialFilter,
    terminology: Terminology,
    known: dict[str, Explained],
) -> list[Explained]:
    """`known` has those that were explained before under the same evidence, and gains these."""
    trials = listings(snapshot, [checked.trial for checked in listed])
    explained, reasons = [], Reasons(problems, terminology)
    for checked in listed:
        case, name, trial = checked.case, checked.trial, trials[checked.trial]
        scored = 0.0 if case.verdict is Verdict.INELIGIBLE else score(checked.total)
        if (old := known.get(name)) and old.case is case:
            filtered = trial_filter.logistics(trial) | {"score": scored}
            explained.append(replace(old, match=old.match.model_copy(update=filtered)))
            continue
        targets = snapshot.targets(snapshot.positions[name])
        explanation = Explanation(case, record, terminology)
        criteria = explanation.criteria()
        if corrections := snapshot.choices.corrections:
            criteria = _credited(criteria, case, record, _parsed(corrections), terminology)
        title = trial.get("title") or trial.get("official_title", "")
        match = Match(
            trial=name,
            title=title,
            score=scored,
            verdict=case.verdict,
            cohort=case.program.cohort.name or None,
            status=trial.get("status"),
            updated=trial.get("updated"),
            url=f"https://clinicaltrials.gov/study/{name}" if _REGISTRY_ID.fullmatch(name) else None,
            found_by=quotes([each.fact for each in reasons.of(targets)], record),
            criteria=criteria,
            assumptions=[*explanation.title_assumptions(title), *explanation.assumptions()],
            questions=[],
            remarks=list(explanation.remarks()),
            phases=trial.get("phases", []),
            study_type=trial.get("study_type"),
            **trial_filter.logistics(trial),
        )
        known[name] = Explained(match, case, explanation.unknowns, targets)
        explained.append(known[name])
    return explained


def _credited(
    criteria: Sequence[Criterion],
    case: Case,
    record: Record,
    corrections: "Corrections",
    terminology: Terminology,
) -> list[Criterion]:
    """The criteria, each with a remark that names the user's corrections to the terminology that affected it."""
    from satir.corrections.credit import credit

    credited = []
    for criterion, uses in zip(criteria, case.uses, strict=True):
        credits = credit(
            corrections,
            terminology,
            texts=[criterion.text, *(quote.text for quote in criterion.evidence)],
            asked=[variable.concept for variable, _ in uses if not isinstance(variable, Unread)],
            stated=[fact.concept for fact in record.facts],
        )
        remark = " ".join(filter(None, [criterion.remark, *credits]))
        credited.append(criterion.model_copy(update={"remark": remark or None}))
    return credited


@lru_cache(maxsize=4)
def _parsed(corrections: str) -> "Corrections":
    from satir.corrections import parse

    return parse(corrections)
