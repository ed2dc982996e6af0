"""Finds inclusions that describe different groups of patients, and lets a patient meet any one of them."""

from collections.abc import Sequence
from itertools import combinations

from satir.language import opposed_qualifiers
from satir.language.subtypes import subtypes_of
from satir.logic.atoms import Has, Opaque, Relation
from satir.logic.formulas import any_of
from satir.terminology import Kind
from satir.trials.grammar.criterion import Criterion, with_formula
from satir.trials.grammar.opaque import either_reading
from satir.trials.grammar.parse.terms import Cue, having
from satir.trials.grammar.study import Study
from satir.trials.grammar.wording import Sign
from satir.trials.reading import Side

_MAX_ALTERNATIVES = 12


def separate_groups(criteria: Sequence[Criterion], _study: Study) -> list[Criterion]:
    """Make the lists under "Patients with A:" and "Patients with B:" each bind only its own group."""
    groups = {c.wording.group for c in criteria if c.item.side is Side.INCLUSION} - {""}
    way_out = Opaque("the patient is in another of the groups")
    return [
        with_formula(
            criterion, any_of(criterion.requirement.formula, way_out), "Other lines describe other groups."
        )
        if len(groups) > 1 and criterion.wording.group in groups
        else criterion
        for criterion in criteria
    ]


def join_alternative_diseases(criteria: Sequence[Criterion], study: Study) -> Sequence[Criterion]:
    """Let either of "Patients with A" and "Patients with B" suffice, where the trial studies both diseases."""
    bare = {id(criterion) for criterion in criteria if _is_a_bare_name(criterion)}
    groups = {id(criterion) for criterion in criteria if _is_a_bare_group(criterion)}

    def population(criterion: Criterion) -> list[Has]:
        if any(len(each) > 2 and id(criterion) in each for each in (bare, groups)):
            return criterion.demanded
        atoms = [atom for atom in criterion.demanded if study.is_about(atom.concept)]
        introduced = having(criterion.terms[:3], Cue.PERSON, Cue.AGE_GROUP, Cue.CONCEPT)
        if not atoms and having(criterion.terms[:1], Cue.PERSON):
            return _named_but_unread(criterion)
        forms = all(_is_a_form(atom, study) for atom in atoms)
        loose = (introduced or forms) and not criterion.shows(Sign.MUST)
        return atoms if loose or len(study.diseases) > 2 else []

    named = {at: atoms for at, criterion in enumerate(criteria) if (atoms := population(criterion))}
    if len(named) > _MAX_ALTERNATIVES:
        return criteria
    apart = any(
        all(_differ(a, b, study) for a in some for b in others)
        for some, others in combinations(named.values(), 2)
    )
    if not apart:
        return criteria
    some = any_of(*(criteria[at].requirement.formula for at in named))
    remark = "Other lines name other diseases, and may be alternatives to this one."
    return [
        with_formula(
            criterion,
            either_reading(criterion.requirement.formula, some, "another of the diseases is enough"),
            remark,
        )
        if at in named
        else criterion
        for at, criterion in enumerate(criteria)
    ]


def _named_but_unread(criterion: Criterion) -> list[Has]:
    """The diseases under study that an inclusion names only in its opaque words."""
    if criterion.requirement.side is not Side.INCLUSION or having(criterion.terms, Cue.NOT):
        return []
    if criterion.shows(Sign.MUST):
        return []
    return [Has(Relation.FINDING, disease) for disease in criterion.wording.unread_diseases]


def _is_a_form(atom: Has, study: Study) -> bool:
    """Whether it names a kind or a state of a disease under study."""
    above = study.terminology.ancestors(atom.concept)
    return bool(atom.qualifiers) or not (above - {atom.concept}).isdisjoint(study.diseases)


def _differ(first: Has, second: Has, study: Study) -> bool:
    ancestors = study.terminology.ancestors
    if first.concept not in ancestors(second.concept) and second.concept not in ancestors(first.concept):
        return not (_goes_with(first, second, study) or _goes_with(second, first, study))
    kinds = subtypes_of(first.concept, study.terminology)
    ours, theirs = ([each for each in kinds if each.name in atom.qualifiers] for atom in (first, second))
    if any(a.rivals(b) for a in ours for b in theirs):
        return True
    return any(opposed_qualifiers(a, b) for a in first.qualifiers for b in second.qualifiers)


def _goes_with(part: Has, whole: Has, study: Study) -> bool:
    """Whether one is a sign or a complication of the disease under study, as knee pain is of osteoarthritis."""
    terminology = study.terminology
    if (whole.concept, True) in terminology.definition(part.concept):
        return True
    sign = terminology.kind(part.concept) is Kind.FINDING and part.concept not in study.diseases
    return sign and whole.concept in study.diseases


def _is_a_bare_name(criterion: Criterion) -> bool:
    """Whether an inclusion is only a condition's name, as in a list of diagnoses that lost its lead-in."""
    atoms = criterion.demanded
    plain = all(
        term.cue in (Cue.HEAD, Cue.QUALIFIER, Cue.FILLER, Cue.PAST, Cue.PREPOSITION)
        for term in criterion.terms
    )
    return plain and len(atoms) == 1 and atoms[0].relation is Relation.FINDING and not atoms[0].qualifiers


def _is_a_bare_group(criterion: Criterion) -> bool:
    """Whether an inclusion is only "Patients with" and a name, which may be unread."""
    terms = [term for term in criterion.terms if term.cue not in (Cue.FILLER, Cue.PERIOD)]
    return (
        criterion.requirement.side is Side.INCLUSION
        and 2 < len(terms) < 7
        and (terms[0].cue, terms[1].text.lower()) == (Cue.PERSON, "with")
        and all(term.cue in (Cue.HEAD, Cue.UNREAD) for term in terms[2:])
        and all(type(atom) in (Has, Opaque) for atom, _ in criterion.atoms)
    )
