"""A frame's agent to the concepts that it means in one trial, with whatever of it stays unread."""

from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from satir.logic.treatments import Detail
from satir.terminology import Kind
from satir.trials.grammar.frames.treatments.frame import Agent, General, Treatment, Use
from satir.trials.grammar.study import Study
from satir.trials.grammar.word_classes import WORDS


class Resolved(Struct, frozen=True):
    words: str
    concepts: tuple[str, ...] = ()  # Any one will do.
    routes: tuple[tuple[str, ...], ...] = ((),)  # Sets of qualifiers, of which any one will do.
    besides: tuple[str, ...] = ()
    unread: str = ""  # Narrows the concepts.
    presumed: bool | None = None  # What to assume of `unread`.
    way_out: str = ""
    open_ended: bool = False  # Treatments other than the concepts may count too.
    approximate: bool = False
    specific: tuple[str, ...] = ()  # Kinds for which `unread` holds in a patient with one of `diseases`.
    diseases: tuple[str, ...] = ()

    def falls_under(self, other: "Resolved", study: Study) -> bool:
        above = (study.terminology.ancestors(concept) for concept in self.concepts)
        return all(not each.isdisjoint(other.concepts) for each in above)


def is_anticancer(concept: str, study: Study) -> bool:
    """Whether it treats cancer, and is named in a trial that may be about cancer."""
    above = study.terminology.ancestors(concept)
    return study.named("anticancer therapy") in above and (_is_oncology(study) or not study.diseases)


def therapies_for(diseases: Iterable[str], study: Study, column: str = "therapies") -> tuple[str, ...]:
    return tuple(dict.fromkeys(each for disease in diseases for each in study.therapies(disease, column)))


def _is_oncology(study: Study) -> bool:
    return any(study.named("neoplasm") in study.terminology.ancestors(each) for each in study.diseases)


def resolve(
    agent: Agent, frame: Treatment, study: Study, wanted: bool, head: Resolved | None = None
) -> Resolved:
    """`head` is what the agent is an example of, whose route and exceptions it shares."""
    found = _general(agent, frame, study, wanted) if agent.general else _named(agent, frame, study, wanted)
    found = _with_routes(found, agent.qualifiers, study)
    if head:
        found = _as_example(found, agent, head, study)
    found = _for_purpose(_sparing(found, frame, study), frame, study, wanted)
    return found if wanted or Use.ALLERGIC in frame.uses else _as_barred(found, frame, study)


def _as_example(found: Resolved, agent: Agent, head: Resolved, study: Study) -> Resolved:
    """A class that is given as an example counts whole, unless the head picks some by a side effect or use."""
    if not agent.qualifiers:
        routes = (tuple(each for each in route if each != "moderate") for route in head.routes)
        found = replace(found, routes=tuple(routes))
    if found.unread or not any(map(study.terminology.children, found.concepts)):
        return found
    if any(is_anticancer(each, study) for each in head.concepts) and {*found.concepts} & {
        *map(study.named, WORDS["antibodies"])
    }:
        return replace(found, unread=f"{found.words} against cancer")
    if head.concepts:
        return replace(found, unread="" if head.presumed else head.unread)
    selective = any(stem in head.words.lower() for stem in WORDS["selective"])
    return replace(found, unread=head.words) if selective else found


def _as_barred(found: Resolved, frame: Treatment, study: Study) -> Resolved:
    """Narrow a bar to what protocols mean by it, where they seldom say so."""
    if found.concepts == (study.named("corticosteroid"),) and found.routes == ((),):
        return replace(found, routes=(("systemic",),))
    if _is_oncology(study) and {*found.concepts} & {*map(study.named, WORDS["antibodies"])}:
        supportive = map(study.named, WORDS["supportive"])
        found = replace(found, besides=tuple(sorted({*found.besides, *supportive})))
    general = {study.named("anticancer therapy"), study.named("systemic anticancer therapy")}
    if frame.window or frame.uses == {Use.CURRENT}:
        kept = {each for disease in study.diseases for each in study.therapies(disease, "continued")}
        if general & {*found.concepts}:
            found = replace(found, besides=tuple(sorted({*found.besides, *kept})))
    if not (frame.window or found.unread) and frame.uses == {Use.CURRENT} and general & {*found.concepts}:
        return replace(found, unread=f"the {found.words} would go on in the study", presumed=True)
    return found


def _concepts(agent: Agent, study: Study) -> list[str]:
    """Those of its names that no other name is a kind of."""
    terminology = study.terminology
    named = [each if each in terminology else terminology.resolve(each) for each in agent.names]
    named = [
        study.named("endocrine therapy")
        if each == terminology.resolve("hormone therapy") and _is_oncology(study)
        else each
        for each in named
    ]
    known = list(dict.fromkeys(each for each in named if each))
    return [
        one
        for one in known
        if not any(one != other and one in terminology.ancestors(other) for other in known)
    ]


def _named(agent: Agent, frame: Treatment, study: Study, wanted: bool) -> Resolved:
    concepts = _concepts(agent, study)
    if not concepts:  # In "PI3K, AKT or mTOR inhibitors" the first two are inhibitors too.
        target = study.terminology.resolve(f"{agent.words} inhibitor", Kind.DRUG)
        return Resolved(agent.words, (target,) if target else ())
    concepts.sort(
        key=lambda each: (
            not frame.dose or study.named("corticosteroid") not in study.terminology.ancestors(each)
        )
    )
    if (frame.equivalent or frame.dose) and study.named("corticosteroid") in study.terminology.ancestors(
        concepts[0]
    ):
        prednisone = {study.named(name) for name in ("corticosteroid", "prednisone", "prednisolone")}
        if concepts[0] in prednisone:
            concepts = [study.named("corticosteroid")]
    concepts.sort(key=lambda each: each in (study.named("anticancer therapy"), study.named("chemotherapy")))
    unread = agent.unread or (agent.words if len(concepts) > 1 and not wanted else "")
    presumed = True if unread and not agent.unread else None
    found = Resolved(
        agent.words, (concepts[0],), unread=unread, presumed=presumed, approximate=agent.approximate
    )
    if frame.equivalent and concepts[0] != study.named("corticosteroid"):
        found = replace(found, open_ended=True)
    unmarked = not (frame.uses or frame.window or frame.outcomes or frame.dose or frame.count)
    if unmarked and concepts[0] in study.interventions:
        return replace(found, way_out=f"{agent.words}, other than what the trial gives")
    if not (wanted or unread or agent.qualifiers or frame.window) and study.is_broad(concepts[0]):
        return replace(found, unread=f"{agent.words} of a kind that matters to the study", presumed=True)
    return found


def _general(agent: Agent, frame: Treatment, study: Study, wanted: bool) -> Resolved:
    """What "therapy" means is whatever treats the disease that it is for, by default the one under study."""
    if agent.general is General.TRIAL_DRUG or Use.ALLERGIC in frame.uses:
        return Resolved(agent.words)
    diseases = frame.purpose or study.diseases
    cancer = study.named("neoplasm")
    lines = (
        bool(frame.count or frame.settings or frame.line or Detail.PROGRESSED in frame.outcomes)
        and not diseases
    )
    if lines or any(cancer in study.terminology.ancestors(each) for each in diseases):
        if (
            agent.general is General.DRUG
            and frame.purpose is None
            and not (frame.outcomes or agent.qualifiers)
        ):
            return Resolved(agent.words)
        systemic = (
            agent.qualifiers
            or frame.settings
            or frame.line
            or frame.outcomes
            or agent.general is not General.THERAPY
        )
        found = Resolved(
            agent.words, (study.named("systemic anticancer therapy" if systemic else "anticancer therapy"),)
        )
        unsure = frame.purpose is None and not (frame.count or frame.outcomes or frame.settings or frame.line)
        if unsure and not wanted and not (Use.PAST in frame.uses and "systemic" in agent.qualifiers):
            found = replace(found, unread=f"the {agent.words} is of the kind meant", presumed=True)
    elif (frame.stable or frame.changed) and frame.purpose is None and not frame.examples:
        return Resolved(agent.words, (study.named("medication"),))
    elif frame.purpose is not None or frame.outcomes or (Use.PAST in frame.uses and not frame.window):
        found = Resolved(agent.words, therapies_for(diseases, study), open_ended=True)
        if not wanted and found.concepts:
            found = replace(
                found,
                unread=f"the {agent.words} was for this disease",
                presumed=True,
                specific=therapies_for(diseases, study, "specific") if frame.purpose else (),
                diseases=diseases,
            )
    else:
        return Resolved(agent.words)
    if agent.general is General.STANDARD and found.concepts and not frame.count:
        return replace(found, unread=f"all {agent.words} that is meant", presumed=True)
    return found


def _with_routes(found: Resolved, qualifiers: tuple[str, ...], study: Study) -> Resolved:
    """Routes are alternatives, and other adjectives all hold. A drug against cancer is systemic unless it says not."""
    routes = [each for each in qualifiers if each in WORDS["route"]]
    others = tuple(each for each in qualifiers if each not in routes)
    if routes == ["systemic"] and found.concepts == (study.named("anticancer therapy"),):
        found = replace(found, concepts=(study.named("systemic anticancer therapy"),))
    if found.concepts and all(study.terminology.kind(each) is Kind.PROCEDURE for each in found.concepts):
        routes = []
    anticancer = bool(found.concepts) and all(
        study.named("anticancer therapy") in study.terminology.ancestors(c) for c in found.concepts
    )
    if routes == ["systemic"] and anticancer and _is_oncology(study) == bool(study.diseases):
        routes = []
    return replace(found, routes=tuple((route, *others) for route in routes) or (others,))


def _sparing(found: Resolved, frame: Treatment, study: Study) -> Resolved:
    """Set aside the kinds that an exception names. One that names the agent itself, in part, is a way out."""
    for agent in frame.besides:
        spared = _concepts(agent, study)
        whole = any(each in study.terminology.ancestors(own) for each in spared for own in found.concepts)
        if whole and agent.qualifiers and {"topical", "inhaled"} >= set(agent.qualifiers):
            found = replace(found, routes=tuple(each or ("systemic",) for each in found.routes))
        elif whole:
            found = replace(found, way_out=f"except {agent.words}")
        else:
            found = replace(found, besides=tuple(sorted({*found.besides, *spared})))
    return found


def _for_purpose(found: Resolved, frame: Treatment, study: Study, wanted: bool) -> Resolved:
    """A record seldom says what a drug was for. That it was for the disease under study goes without saying."""
    if frame.purpose is None or found.unread or not found.concepts or frame.agent.general:
        return found
    own = all(map(study.is_about, frame.purpose))
    therapies = {each for disease in frame.purpose or study.diseases for each in study.therapies(disease)}
    usual = all(
        is_anticancer(each, study) or not therapies.isdisjoint(study.terminology.ancestors(each))
        for each in found.concepts
    )
    if own and (wanted or usual):
        return found
    names = " or ".join(map(study.terminology.label, frame.purpose)) or "this disease"
    return replace(found, unread=f"{found.words} for {names}", presumed=True if own or usual else None)
