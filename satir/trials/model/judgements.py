"""Asks the model which concepts are salient and what the trial targets. The answers affect ranking only."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from satir.llm import Model, Reply, Stage, locate
from satir.llm.lists import Entries, Entry, ask_each
from satir.logic.atoms import FEMALE, MALE, Has
from satir.logic.formulas import literals
from satir.terminology import Terminology, Trait
from satir.trials.model.formalising import MODEL
from satir.trials.reading import Aim, Cohort, Requirement, Side, Target
from satir.trials.trial import Trial

_WEIGHT = 0.7


class Salience(Entry):
    always_mentioned: bool
    stand_in: str | None


class Aimed(Reply):
    quote: str
    name: str
    aim: Aim


class Aims(Reply):
    targets: list[Aimed]


SALIENCE = Stage("salience", Entries[Salience])
TARGETS = Stage("targets", Aims)


def asked_for(requirement: Requirement) -> list[str]:
    """The concepts that an inclusion wants, sex aside."""
    atoms = literals(requirement.formula) if requirement.side is Side.INCLUSION else ()
    wanted = (atom.concept for atom, helps in atoms if helps and isinstance(atom, Has))
    return [concept for concept in dict.fromkeys(wanted) if concept not in (FEMALE, MALE)]


def judge_salience(model: Model, cohorts: Sequence[Cohort], terminology: Terminology) -> tuple[Cohort, ...]:
    read = [each for cohort in cohorts for each in cohort.requirements if each.reader == MODEL]
    concepts = list(dict.fromkeys(concept for each in read for concept in asked_for(each)))
    parents = [
        {
            terminology.label(p): p
            for p in sorted(terminology.parents(c))
            if not terminology.has_trait(p, Trait.GENERIC)
        }
        for c in concepts
    ]

    def offered(at: int, entry: Salience) -> Iterator[str]:
        if entry.stand_in is not None and entry.stand_in not in parents[at]:
            yield f'"{entry.stand_in}" is not one of its parents.'

    things = [
        {"name": terminology.label(c), "parents": list(own)} for c, own in zip(concepts, parents, strict=True)
    ]
    answers = ask_each(model, SALIENCE, "concepts", things, offered)
    judged = [(c, own, answer) for c, own, answer in zip(concepts, parents, answers, strict=True) if answer]
    salient = {concept for concept, _, answer in judged if answer.always_mentioned}
    stand_ins = {concept: own[answer.stand_in] for concept, own, answer in judged if answer.stand_in}

    def marked(requirement: Requirement) -> Requirement:
        own = asked_for(requirement) if requirement.reader == MODEL else []
        pairs = [
            *requirement.stand_ins,
            *((stand_ins[concept], concept) for concept in own if concept in stand_ins),
        ]
        return replace(
            requirement,
            salient=tuple(concept for concept in own if concept in salient),
            stand_ins=tuple(dict.fromkeys(pairs)),
        )

    return tuple(replace(cohort, requirements=tuple(map(marked, cohort.requirements))) for cohort in cohorts)


def label_targets(
    model: Model, trial: Trial, listed: Sequence[Target], concept_of: Callable[[str], str | None]
) -> tuple[Target, ...]:
    """Add to the targets that the record lists. None is taken away, since that could hide the trial.

    A concept has one aim, so the model's replaces a listed one only where that is the weakest, `studies`.
    """
    source = "\n".join((trial.title, trial.official_title, *trial.conditions, trial.summary))

    def review(reply: Aims) -> Iterator[str]:
        return (
            f'"{each.quote}" is not in the input.' for each in reply.targets if not locate(each.quote, source)
        )

    reply = model.ask(TARGETS, about(trial), review).last
    targets = {target.concept: target for target in listed}
    for each in reply.targets if reply else ():
        concept = locate(each.quote, source) and (concept_of(each.quote) or concept_of(each.name))
        if concept:
            aim = Aim.STUDIES if trial.study_type == "OBSERVATIONAL" else each.aim
            old = targets.get(concept, Target(concept, aim, _WEIGHT))
            targets[concept] = Target(
                concept, aim if old.aim is Aim.STUDIES else old.aim, max(old.weight, _WEIGHT)
            )
    return tuple(targets.values())


def about(trial: Trial) -> dict[str, object]:
    return {
        "title": trial.official_title or trial.title,
        "type": trial.study_type,
        "conditions": trial.conditions,
        "summary": trial.summary,
    }
