"""Picks from the listed trials at most one to take to the physician, or says why there is none.

It is the best listed trial that is recruiting, is for the disease that brings the patient in, whose setting and
biomarkers are borne out by proof, and that has at most two critical questions open. The user's decision against
a trial outranks all of that.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from satir.logic.atoms import Aspect, Has, Measure, Relation
from satir.logic.programs import Unread, Variable
from satir.matching.check.case import Verdict
from satir.matching.check.evidence import Evidence
from satir.matching.explain.matches import Explained
from satir.matching.explain.wording import name_of
from satir.matching.results import Recommendation
from satir.matching.retrieve.problems import Problem, Reasons, Standing
from satir.screening.cues import says
from satir.terminology import Kind, Terminology, Trait
from satir.trials.compiler import tally
from satir.trials.reading import Aim, Requirement, Role, Side

MOST_CRITICAL = 2
_RECRUITING = (None, "RECRUITING", "AVAILABLE")
_MAIN_TARGET = 0.5
# From the farthest from a recommendation to the nearest.
_DECLINED, _CLOSED, _UNLIKELY, _DISEASE, _SETTING, _QUESTIONS = _FAULTS = (
    "marked not suitable",
    "not recruiting",
    "unlikely",
    "not for the patient's main disease",
    "with the setting or a biomarker unconfirmed",
    f"with more than {MOST_CRITICAL} critical questions open",
)


def recommend(
    contenders: Sequence[Explained],
    problems: Sequence[Problem],
    evidence: Evidence,
    declined: Collection[str] = (),
) -> Recommendation:
    """`contenders` come best first, and none is ruled out."""
    if not contenders:
        return Recommendation(trial=None, reason="No trial on the list is open to this patient.")
    diseases = _main_diseases(problems, evidence)
    faults: list[tuple[str, str, str]] = []
    for contender in contenders:
        match = contender.match
        disease = _disease(contender, diseases, evidence.terminology)
        if fault := (_DECLINED, "") if match.trial in declined else next(_faults(contender, disease), None):
            faults.append((*fault, match.trial))
            continue
        critical = [question for question in match.questions if question.critical]
        left = ("No critical question is", "One critical question is", "Two critical questions are")
        reason = (
            f"It is for {disease}, and the record bears out the setting and any biomarker that it asks for. "
            f"{left[len(critical)]} open."
        )
        reason += "" if match.status else " Its recruiting status is not given."
        return Recommendation(trial=match.trial, reason=reason, questions=critical)
    counts = Counter(fault for fault, _, _ in faults)
    reason = _off_topic(contenders, diseases, evidence.terminology)
    reason += f"Of those listed: {', '.join(f'{counts[each]} {each}' for each in _FAULTS if counts[each])}."
    _, detail, trial = max(faults, key=lambda each: _FAULTS.index(each[0]))
    return Recommendation(trial=None, reason=reason + (f" Nearest is {trial}, {detail}" if detail else ""))


def barred(
    contenders: Sequence[Explained], problems: Sequence[Problem], evidence: Evidence
) -> dict[str, str]:
    """The trials that the rule does not allow, each with the first reason."""
    diseases = _main_diseases(problems, evidence)
    return {
        each.match.trial: ", ".join(filter(None, fault))
        for each in contenders
        if (fault := next(_faults(each, _disease(each, diseases, evidence.terminology)), None))
    }


def _main_diseases(problems: Sequence[Problem], evidence: Evidence) -> list[Problem]:
    diseases = [each for each in problems if _is_established(each, evidence)]
    return [each for each in diseases if each.standing is Standing.CHIEF] or diseases


def _off_topic(contenders: Sequence[Explained], diseases: Sequence[Problem], terminology: Terminology) -> str:
    """An index with nothing for the patient's disease still gives a list, which must not pass for a good one."""
    chief = [each for each in diseases if each.standing is Standing.CHIEF]
    if not chief or any(map(Reasons(chief, terminology).of, (each.targets for each in contenders))):
        return ""
    return f"No open trial on the list is about {name_of(chief[0].concept, terminology)}. "


def _is_established(problem: Problem, evidence: Evidence) -> bool:
    """The disease that brings the patient in, or a lasting one. A symptom or a passing illness is no ground."""
    terminology, concept = evidence.terminology, problem.concept
    lasting = problem.standing is Standing.CURRENT and any(
        terminology.has_trait(concept, trait) for trait in (Trait.CHRONIC, Trait.SALIENT)
    )
    proved = any(fact.concept == concept and not fact.doubt for fact in evidence.mentions(concept))
    return (
        proved
        and terminology.kind(concept) is Kind.CONDITION
        and (lasting or problem.standing is Standing.CHIEF)
    )


def _disease(contender: Explained, diseases: Sequence[Problem], terminology: Terminology) -> str | None:
    """A study that only looks for a disease, as a screening study does, is not for those who are known to have it."""
    demanded = any(requirement.stated for requirement in contender.case.requirements)
    aims = (Aim.TREATS, Aim.IMPROVES, *([Aim.STUDIES] if demanded else []))
    for problem in diseases:
        above = terminology.ancestors(problem.concept)
        for target in contender.targets:
            vague = terminology.has_trait(target.concept, Trait.GENERIC)
            if target.concept in above and target.weight >= _MAIN_TARGET and target.aim in aims and not vague:
                return terminology.label(target.concept)
    return None


def _faults(contender: Explained, disease: str | None) -> Iterator[tuple[str, str]]:
    match, case = contender.match, contender.case
    if match.status not in _RECRUITING:
        yield _CLOSED, ""
    if match.verdict is Verdict.UNLIKELY:
        yield _UNLIKELY, ""
    if disease is None or case.program.cohort.role is not Role.PATIENTS:
        yield _DISEASE, ""
    for number, open_ in contender.unknowns.items():
        requirement = case.requirements[number]
        if any(_defines(variable, wanted, requirement) for variable, wanted in open_.live):
            yield _SETTING, f"where this is open: {requirement.text}"
    if tally([case.program])["without_criteria"]:
        yield _SETTING, "whose record has no criteria."
    if (count := sum(question.critical for question in match.questions)) > MOST_CRITICAL:
        yield _QUESTIONS, f"which has {count}."


def _defines(variable: Variable, wanted: bool, requirement: Requirement) -> bool:
    """Whether an unknown is part of what disease, in what setting, the trial is for."""
    if isinstance(variable, Has) and variable.relation is Relation.BIOMARKER:
        return True
    if requirement.side is Side.EXCLUSION:
        return False
    if isinstance(variable, Unread):
        return says("defining", variable.text)
    if isinstance(variable, Measure):
        return variable.aspect is Aspect.STAGE
    return wanted and (requirement.stated or says("defining", " ".join(variable.qualifiers)))
