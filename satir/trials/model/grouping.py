"""Asks the model to group a trial's laid-out lines into cohorts and requirements.

A model may part the lines into more cohorts, and join lines into one requirement. It can drop none, and move
none to the other side.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from operator import or_

from msgspec.structs import replace

from satir.llm import Model, Reply, Stage, locate
from satir.logic.formulas import all_of
from satir.trials.grammar import Label
from satir.trials.grammar.criterion import Criterion
from satir.trials.grammar.pipeline import build_cohorts
from satir.trials.grammar.study import Study
from satir.trials.reading import Cohort, Role
from satir.trials.trial import Trial


class Arm(Reply):
    name: str
    role: Role
    lines: list[int]


class Arms(Reply):
    cohorts: list[Arm]


class Extraction(Reply):
    joined: list[list[int]]


COHORTS = Stage("cohorts", Arms)
EXTRACT = Stage("extract", Extraction)


def split_cohorts(model: Model, lines: Sequence[Criterion], study: Study, trial: Trial) -> list[Criterion]:
    """The lines, labelled with the model's cohorts if it finds any that pass, and else with the layout's."""
    source = "\n".join((trial.title, trial.official_title, *(_shown(line) for line in lines)))

    def review(reply: Arms) -> Iterator[str]:
        for arm in reply.cohorts:
            if not locate(arm.name, source):
                yield f'The name "{arm.name}" is not a quote from the trial.'
            yield from (f"There is no line {n}." for n in arm.lines if not 1 <= n <= len(lines))
        made = build_cohorts(_labelled(lines, reply), study, trial)
        for laid_out in build_cohorts(lines, study, trial):
            if not any(_admits_all_of(cohort, laid_out) for cohort in made):
                name = laid_out.name or "the trial's patients"
                yield f'No cohort is open to those whom the layout admits as "{name}".'

    reply = model.ask(COHORTS, {"title": trial.title, "lines": numbered(lines, "under")}, review).accepted
    return _labelled(lines, reply) if reply else list(lines)


def extract(model: Model, lines: Sequence[Criterion]) -> list[list[Criterion]]:
    """The lines of each requirement, in order."""

    def review(reply: Extraction) -> Iterator[str]:
        return filter(None, (_fault(numbers, lines) for numbers in reply.joined))

    reply = model.ask(EXTRACT, {"lines": numbered(lines, "cohorts")}, review).last
    sound = {numbers[0]: numbers for numbers in (reply.joined if reply else ()) if not _fault(numbers, lines)}
    groups, number = [], 1
    while number <= len(lines):
        numbers = sound.get(number, [number])
        groups.append([lines[each - 1] for each in numbers])
        number = numbers[-1] + 1
    return groups


def joined(lines: Sequence[Criterion]) -> Criterion:
    """Several lines as one requirement, with all that the grammar makes of them."""
    requirement = replace(
        lines[0].requirement,
        text=" ".join(line.requirement.text for line in lines),
        formula=all_of(*(line.requirement.formula for line in lines)),
    )
    return replace(
        lines[0],
        requirement=requirement,
        wording=reduce(or_, (line.wording for line in lines)),
        terms=[term for line in lines for term in line.terms],
        permitted=tuple(atom for line in lines for atom in line.permitted),
    )


def numbered(lines: Sequence[Criterion], labels: str) -> list[dict[str, object]]:
    return [
        {"number": number, "side": line.requirement.side, "text": line.requirement.text}
        | ({labels: [label.name for label in line.item.cohorts]} if line.item.cohorts else {})
        for number, line in enumerate(lines, 1)
    ]


def _shown(line: Criterion) -> str:
    return " ".join([*(label.name for label in line.item.cohorts), line.requirement.text])


def _labelled(lines: Sequence[Criterion], reply: Arms) -> list[Criterion]:
    if not reply.cohorts:
        return list(lines)
    arms = [
        (Label(arm.name.lower(), " ".join(arm.name.split()), arm.role), arm.lines) for arm in reply.cohorts
    ]
    return [
        replace(line, item=replace(line.item, cohorts=tuple(label for label, own in arms if number in own)))
        for number, line in enumerate(lines, 1)
    ]


def _admits_all_of(cohort: Cohort, other: Cohort) -> bool:
    ours, theirs = ({(each.text, each.side) for each in one.requirements} for one in (cohort, other))
    return ours <= theirs and (cohort.role is Role.PATIENTS or other.role is not Role.PATIENTS)


def _fault(numbers: list[int], lines: Sequence[Criterion]) -> str | None:
    if not numbers or numbers != list(range(numbers[0], numbers[0] + len(numbers))):
        return f"The lines {numbers} are not neighbours in order."
    if numbers[0] < 1 or numbers[-1] > len(lines):
        return f"The lines {numbers} are not all there."
    own = [lines[number - 1] for number in numbers]
    if len({(line.requirement.side, line.item.cohorts, line.item.allowed) for line in own}) > 1:
        return f"The lines {numbers} differ in side or cohort, and cannot be joined."
    return None
