"""Treatment frames to formulas. `wanted` tells whether having had the treatment helps the patient in."""

from itertools import product

from msgspec.structs import replace

from satir.logic.atoms import Aspect, Has, Measure, Opaque, Relation, Within
from satir.logic.formulas import Formula, all_of, any_of, literals, negate
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.logic.treatments import EVERY_DRUG, LINES, Detail
from satir.terminology import Kind
from satir.trials.grammar.frames.treatments.agents import Resolved, is_anticancer, resolve, therapies_for
from satir.trials.grammar.frames.treatments.frame import (
    Clause,
    Connective,
    Counted,
    General,
    Group,
    Treatment,
    Use,
)
from satir.trials.grammar.opaque import either_reading, with_way_out
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS

_LAST_DAY = Window(0.0, 1.0)
_LONG_HALF_LIVES = Window(0.0, 150.0)  # Five of an antibody's.
_LINGERING = Window(0.0, 90.0)
_ONE_OR_MORE = Interval(1)


def formalise_clause(clause: Clause, study: Study, demanded: bool) -> Formula:
    parts = [_group(group, clause.words, study, demanded) for group in clause.groups]
    formula = any_of(*parts) if clause.connective is Connective.ANY else all_of(*parts)
    if not (clause.recovered or clause.unrecovered):
        return formula
    # Effects that have not worn off are those of a treatment in the last months.
    frames = [
        replace(each, window=_LINGERING, half_lives="")
        for group in clause.groups
        for each in group.treatments
    ]
    lately = any_of(*(formalise_treatment(each, study, False) for each in frames))
    if clause.recovered:
        return all_of(formula, any_of(negate(lately), Opaque(clause.recovered, True)))
    return any_of(formula, all_of(lately, Opaque(clause.unrecovered, False)))


def _group(group: Group, words: str, study: Study, demanded: bool) -> Formula:
    wanted = demanded != group.denied
    parts = [formalise_treatment(each, study, wanted) for each in group.treatments]
    if not wanted:
        parts = _bounded(group, parts, study)
    every, some = all_of(*parts), any_of(*parts)
    if wanted and len(parts) > 1 and all(each.stable and not each.uses for each in group.treatments):
        # It binds those who take one of them, so not taking the others does not meet it.
        taking = [replace(each, uses=frozenset({Use.CURRENT})) for each in group.treatments]
        some = any_of(every, *(formalise_treatment(each, study, wanted) for each in taking))
    listing = group.denied or (not wanted and all(each.window for each in group.treatments))
    if group.connective is Connective.ALL or (group.connective is Connective.AND and wanted and not listing):
        formula = every
    elif group.connective is Connective.ANY or listing:
        formula = some
    else:
        formula = either_reading(every, some, words)
    if group.washout and not demanded:  # Who never had it did not stop it long ago.
        return all_of(negate(formula), Opaque(words))
    return negate(formula) if group.denied else formula


def _bounded(group: Group, parts: list[Formula], study: Study) -> list[Formula]:
    """In a bar on anticancer treatments, one that was not recognised is at least an anticancer treatment."""
    atoms = (atom for part in parts for atom, _ in literals(part))
    if not any(type(atom) is Has and is_anticancer(atom.concept, study) for atom in atoms):
        return parts
    return [
        all_of(Has(Relation.UNDERGONE, study.named("anticancer therapy"), frame.window or EVER), part)
        if (frame.window or frame.uses == {Use.PAST}) and type(part) is Opaque
        else part
        for frame, part in zip(group.treatments, parts, strict=True)
    ]


def formalise_treatment(frame: Treatment, study: Study, wanted: bool) -> Formula:
    """That the patient has had the treatment, as the frame describes it."""
    if Use.ALLERGIC in frame.uses:
        return _allergy(frame, study, wanted)
    if frame.agent.general is General.NONE:
        drugs = [
            Has(Relation.TAKING, each, NOW) for each in therapies_for(frame.purpose or study.diseases, study)
        ]
        return negate(any_of(*drugs)) if drugs else Opaque(frame.agent.words)
    if frame.undirected and wanted:  # A bar means "within". A demand may as well mean "at least".
        return Opaque(f"{frame.agent.words}, at the time given")
    if frame.outcomes and frame.window:  # The time is that of the outcome, which no atom dates.
        ever = formalise_treatment(replace(frame, window=None), study, wanted)
        timely = all_of(
            ever, Opaque(f"the outcome of {frame.agent.words} came within the time given", wanted or None)
        )
        if not (wanted and frame.line is Detail.LATEST):
            return timely
        during = replace(frame, window=None, outcomes=frozenset({Detail.PROGRESSED_ON}))
        return any_of(formalise_treatment(during, study, wanted), timely)
    agent = resolve(frame.agent, frame, study, wanted)
    formula = _given(frame, agent, study, wanted)
    examples = [
        resolve(each, frame, study, wanted, head=agent)
        for each in frame.examples
        if not frame.count or frame.includes or frame.count == _ONE_OR_MORE
    ]
    uncounted = replace(frame, count=None, uses=frame.uses or frozenset({Use.PAST})) if frame.count else frame
    if wanted and frame.includes and examples:
        each = [_given(replace(uncounted, outcomes=frozenset()), one, study, wanted) for one in examples]
        included = all_of(*each) if frame.includes is Connective.ALL else any_of(*each)
        formula = all_of(formula, any_of(included, Opaque(f"{agent.words}, of the kinds listed")))
    elif not frame.count or frame.count == _ONE_OR_MORE:
        others = [each for each in examples if agent.unread or not each.falls_under(agent, study)]
        formula = any_of(formula, *(_given(uncounted, each, study, wanted) for each in others))
    way_out = frame.way_out or agent.way_out
    return with_way_out(formula, way_out, wanted) if way_out else formula


def _allergy(frame: Treatment, study: Study, wanted: bool) -> Formula:
    """An agent that is unknown, or is the trial's own, is at least a drug: "no drug allergies" settles it."""
    agent = resolve(replace(frame.agent, qualifiers=()), frame, study, wanted)
    drugs = [each for each in study.interventions if study.terminology.kind(each) is Kind.DRUG]
    named = agent.concepts or (tuple(drugs) if frame.agent.general else ())
    named += tuple(each for one in frame.examples for each in resolve(one, frame, study, wanted).concepts)
    formula = any_of(*(Has(Relation.ALLERGIC, each, EVER, approximate=agent.approximate) for each in named))
    if agent.unread or frame.agent.qualifiers or frame.way_out:
        formula = all_of(
            formula, Opaque(f"{' '.join(frame.agent.qualifiers)} allergy to {agent.words}".strip())
        )
    if agent.concepts or (drugs and frame.agent.general):
        return formula
    some_drug = Has(Relation.ALLERGIC, study.named("medication"), EVER)
    unknown = Opaque(f"allergy to {frame.agent.words}", False if frame.agent.general else None)
    return any_of(formula, unknown if wanted else all_of(some_drug, unknown))


def _given(frame: Treatment, agent: Resolved, study: Study, wanted: bool) -> Formula:
    if not agent.concepts:
        return Opaque(agent.unread or agent.words)
    # Not taking one of the drugs for a disease does not make the others stable.
    join = all_of if wanted and frame.stable and not frame.uses else any_of
    formula = join(*(_course(frame, agent, concept, study, wanted) for concept in agent.concepts))
    capped = any(limit and limit.first <= 0 for limit in (frame.count, frame.dose))
    if agent.unread:  # A cap is met by the whole class, and may be met by the narrower kind in any case.
        unread = Opaque(agent.unread, None if capped else agent.presumed)
        formula = any_of(formula, unread) if capped else all_of(formula, unread)
    if agent.specific and not capped:
        ill = any_of(*(Has(Relation.DIAGNOSIS, each, EVER) for each in agent.diseases))
        own = any_of(*(_course(frame, agent, each, study, wanted) for each in agent.specific))
        formula = any_of(
            formula, all_of(ill, own) if frame.purpose and not study.is_about(frame.purpose[0]) else own
        )
    return any_of(formula, Opaque(f"other {agent.words}")) if agent.open_ended and wanted else formula


def _course(frame: Treatment, agent: Resolved, concept: str, study: Study, wanted: bool) -> Formula:
    details = _details(frame, concept, study, wanted)
    had = any_of(
        *(
            _in_time(
                frame,
                Has(
                    relation,
                    concept,
                    window,
                    tuple(sorted({*route, *detail})),
                    agent.besides,
                    agent.approximate,
                ),
            )
            for (relation, window), route, detail in product(
                _relations(frame, concept, study, wanted), agent.routes, details
            )
        )
    )
    if frame.changed:
        return _changed(frame, agent, concept, had, study)
    limits: list[Formula] = []
    if frame.count and not (frame.count.first <= 1 and frame.count.contains(_ONE_OR_MORE)):
        had = _count(frame, agent, concept, had, details[0] if len(details) == 1 else None, study, wanted)
        if not frame.stable:
            return had
    if frame.dose:
        limits.append(Within(Measure(concept, Aspect.DOSE), frame.dose))
    if frame.lasting:
        lasted: Formula = Within(Measure(concept, Aspect.DURATION), frame.lasting)
        earlier = Opaque(f"an earlier course of {agent.words} was long enough", False)
        if frame.window:  # Only a course that goes on is known to have been that long in the window.
            going = all_of(Has(Relation.TAKING, concept, NOW), lasted) if frame.lasting.low > 0 else lasted
            lasted = any_of(going, Opaque(f"{agent.words} was given for that long"))
        limits.append(any_of(lasted, earlier) if wanted and Use.PAST in frame.uses else lasted)
    if frame.steady:
        steady: Formula = Within(Measure(concept, Aspect.STABLE, _scope(frame)), frame.steady)
        if concept == study.named("medication"):
            return any_of(steady, Opaque("the drug that changed does not matter to the study", False))
        limits.append(steady)
    elif frame.stable:
        limits.append(Opaque(f"the dose of {agent.words} is stable", True))
    if frame.alone:
        limits.append(_alone(frame, concept, study))
    capped = any(limit and limit.first <= 0 for limit in (frame.dose, frame.lasting))
    if wanted and Use.CURRENT not in frame.uses and (capped or (frame.stable and not frame.uses)):
        return any_of(negate(had), all_of(*limits))  # The limit binds only those who take it.
    return all_of(had, *limits)


def _scope(frame: Treatment) -> tuple[str, ...]:
    """A regimen, or a number of drugs, is stable only if each drug is."""
    return (EVERY_DRUG,) if frame.agent.general or frame.count or frame.changed else ()


def _changed(frame: Treatment, agent: Resolved, concept: str, had: Formula, study: Study) -> Formula:
    """That it was started, or its dose was changed, in the window."""
    window = frame.window or NOW
    if study.terminology.kind(concept) is not Kind.DRUG:
        return all_of(had, Opaque(f"{agent.words} began or changed in that time"))
    since = Within(Measure(concept, Aspect.STABLE, _scope(frame)), Interval(window.far))
    if frame.changed == "started":
        going = Within(Measure(concept, Aspect.DURATION, _scope(frame)), Interval(window.far))
        return all_of(had, negate(since), negate(going))
    if concept == study.named("medication"):
        return all_of(negate(since), Opaque("the drug that changed matters to the study", True))
    return all_of(had, negate(since))


def _relations(frame: Treatment, concept: str, study: Study, wanted: bool) -> list[tuple[Relation, Window]]:
    """The relations of which any one will do. A plan is left to the study team where it would bar."""
    terminology = study.terminology
    drug = terminology.kind(concept) is Kind.DRUG
    done, doing = (Relation.TAKEN, Relation.TAKING) if drug else (Relation.UNDERGONE, Relation.UNDERGOING)
    sustained = not terminology.ancestors(concept).isdisjoint(map(study.named, WORDS["sustained"]))
    unmarked = not (frame.uses or frame.outcomes or frame.count or frame.window or frame.stable)
    unmarked = unmarked and (frame.line is not None or Detail.ADVANCED not in frame.settings)
    planned = [(Relation.PLANNED, NOW)] if wanted and (unmarked or Use.PLANNED in frame.uses) else []
    if frame.window:
        return [(done, frame.window), *planned]
    if frame.uses == {Use.PLANNED}:
        return planned
    if frame.stable or (frame.uses - {Use.PLANNED} == {Use.CURRENT} and not frame.outcomes):
        return [(doing, NOW), *planned]
    if Use.PAST in frame.uses or frame.outcomes or frame.count or frame.settings or not (drug or sustained):
        return [(done, EVER), *planned]
    undecided = wanted and not (frame.dose or frame.lasting)
    return [(doing, NOW), *([(Relation.PLANNED, NOW)] if undecided else [])]


def _in_time(frame: Treatment, atom: Has) -> Formula:
    """The atom, with its window as some half-lives shorten or lengthen it."""
    if not frame.half_lives or not frame.window:
        return atom
    words = "the last dose was within the half-lives given"
    if frame.half_lives == "shorter":
        today = Has(atom.relation, atom.concept, _LAST_DAY, atom.qualifiers, atom.besides, atom.approximate)
        return any_of(today, all_of(atom, Opaque(words)))
    lingering = tuple(sorted({*atom.qualifiers, Detail.LONG_ACTING.value}))
    earlier = Has(atom.relation, atom.concept, _LONG_HALF_LIVES, lingering, atom.besides, atom.approximate)
    return any_of(atom, all_of(earlier, Opaque(words)))


def _details(frame: Treatment, concept: str, study: Study, wanted: bool) -> list[frozenset[str]]:
    """The sets of details of which any one will do."""
    anticancer = is_anticancer(concept, study)
    outcomes = set(frame.outcomes)
    if Detail.PROGRESSED in outcomes and not (wanted and anticancer):
        outcomes = outcomes - {Detail.PROGRESSED} | {Detail.PROGRESSED_ON if anticancer else Detail.FAILED}
    if wanted and Detail.FAILED in outcomes and anticancer:
        outcomes.add(Detail.PROGRESSED)
    own = (
        anticancer
        and frame.purpose is not None
        and not (wanted or frame.settings or frame.window or frame.count)
    )
    fixed = [
        frame.line,
        Detail.OWN_CANCER if own and any(map(study.is_about, frame.purpose or study.diseases)) else None,
    ]
    settings: list[Detail | None] = [*sorted(frame.settings)] or [None]
    endings: list[Detail | None] = [*sorted(outcomes)] or [None]
    return [frozenset(each.value for each in (*fixed, *pair) if each) for pair in product(settings, endings)]


def _count(
    frame: Treatment,
    agent: Resolved,
    concept: str,
    had: Formula,
    details: frozenset[str] | None,
    study: Study,
    wanted: bool,
) -> Formula:
    count, words = frame.count or _ONE_OR_MORE, f"the number of courses of {agent.words}"
    if frame.counted is Counted.CYCLES or frame.window or agent.besides:
        return any_of(negate(had), Opaque(words)) if count.first <= 0 else all_of(had, Opaque(words))
    if details is None:  # Several outcomes or settings: each course counts, and one of them must be so.
        every = _count(frame, agent, concept, had, frozenset(), study, wanted)
        return any_of(every, Opaque(words)) if count.first <= 0 else all_of(every, had)
    anticancer = is_anticancer(concept, study)
    general = concept in (study.named("systemic anticancer therapy"), study.named("anticancer therapy"))
    if anticancer and frame.outcomes and count.first > 0:  # Progression after two lines need not be on each.
        return all_of(
            _count(
                replace(frame, outcomes=frozenset()),
                agent,
                concept,
                had,
                details - frame.outcomes - {Detail.PROGRESSED, Detail.PROGRESSED_ON},
                study,
                wanted,
            ),
            had,
        )
    if general and not details:
        return Within(Measure(LINES), count)
    if frame.uses == {Use.CURRENT} and not frame.outcomes:
        aspect = Aspect.CURRENT_DRUGS
    else:
        aspect = Aspect.LINES if anticancer else Aspect.DRUGS
    counted = study.named("systemic anticancer therapy") if general else concept
    return Within(Measure(counted, aspect, tuple(sorted(details))), count)


def _alone(frame: Treatment, concept: str, study: Study) -> Formula:
    """That no other drug for the disease is taken with it."""
    above = study.terminology.ancestors(concept)
    classes = [each for disease in study.diseases for each in study.therapies(disease) if each in above]
    unread = f"{frame.agent.words} was given alone"
    if not classes or frame.outcomes or is_anticancer(concept, study):
        return Opaque(unread)
    others: Formula = Has(Relation.TAKING, classes[0], NOW, besides=(concept,))
    if concept == classes[0]:
        others = Within(Measure(concept, Aspect.CURRENT_DRUGS), Interval(2))
    now = Use.CURRENT in frame.uses or frame.stable
    return negate(others) if now else any_of(negate(others), Opaque(f"{unread} before", False))
