"""Turns a user's answer into a variable and its value. An ambiguous answer is an error, and is never guessed."""

from math import inf

from msgspec import Struct

from satir.errors import SatirError
from satir.language import Grade, Mention, Quantity, Scanner, days, describe, measurement, readings
from satir.language.measures import MEASURE_NAMES
from satir.language.scanner import scanner_of
from satir.language.tokens import Tokens
from satir.logic.atoms import AGE, FEMALE, MALE, Aspect, Has, Measure, Relation
from satir.logic.intervals import EVER, NOW, Interval, Window
from satir.logic.treatments import COUNTS
from satir.matching.explain.wording import spell_has, spell_measure
from satir.matching.request import Answer
from satir.patients.timeline.cancer import STAGE_FOUR, is_cancer
from satir.screening.cues import says
from satir.terminology import Kind, Terminology

_TRUTHS = {"yes": True, "true": True, "positive": True, "no": False, "false": False, "negative": False}
_SEXES = {"female": FEMALE, "f": FEMALE, "woman": FEMALE, "male": MALE, "m": MALE, "man": MALE}
_RELATIONS = {Kind.DRUG: Relation.TAKING, Kind.PROCEDURE: Relation.UNDERGONE, Kind.GENE: Relation.BIOMARKER}
EVENTS = (Relation.TAKEN, Relation.UNDERGONE, Relation.EXPOSED)
_STAGE_WIDTH = 10
_PAST = (*EVENTS, Relation.FAMILY_HISTORY)


class Statement(Struct, frozen=True):
    variable: Has | Measure
    value: bool | Interval
    words: str
    age: float = 0.0  # How many days ago it was so. The variable's window counts from that day.


def truth_of(answer: Answer) -> bool | None:
    return _TRUTHS.get(str(answer.value).strip().lower())


def concept_of(answer: Answer, terminology: Terminology) -> str:
    name = (answer.concept or answer.about or "").strip()
    if name in terminology or name in (FEMALE, MALE) or measurement(name):
        return name
    # "EGFR" is a gene if it is positive, and a filtration rate if it is 48.
    tokens, is_number = Tokens(name), answer.value is not None and truth_of(answer) is None
    measured = MEASURE_NAMES.read(tokens, 0) if name else None
    if measured and measured[0] == tokens.count and is_number:
        return measured[1]
    if found := terminology.lookup(name):
        return found[0]
    lexemes = scanner_of(terminology).scan(name)
    if (
        len(lexemes) == 1
        and isinstance(only := lexemes[0], Mention)
        and not (only.qualifiers or only.approximate)
    ):
        return only.concept
    raise SatirError(
        f"{name!r} is not the name of one concept that SatIR knows. Use a plain name, "
        'or give the whole answer in plain words as "text".'
    )


def statement_of(answer: Answer, terminology: Terminology, disease: str | None) -> Statement:
    """`disease` is what a bare "stage" is the stage of."""
    name = "" if answer.concept else (answer.about or "").strip().lower()
    if name in ("sex", "gender"):
        if (sex := _SEXES.get(str(answer.value).strip().lower())) is None:
            raise SatirError('the value must be "female" or "male".')
        return _truth(Has(Relation.FINDING, sex), True, terminology)
    if name == "stage":
        if disease is None:
            raise SatirError("the record names no disease that has a stage. Name it too.")
        return _number(Measure(disease, Aspect.STAGE), answer, terminology)
    concept, truth = concept_of(answer, terminology), truth_of(answer)
    if answer.aspect or measurement(concept):
        details = tuple(sorted(answer.qualifiers)) if answer.aspect in COUNTS else ()
        return _number(Measure(concept, answer.aspect or Aspect.VALUE, details), answer, terminology)
    if truth is None and str(answer.value).lower().startswith("stage"):
        return _number(Measure(concept, Aspect.STAGE), answer, terminology)
    if truth is None:
        raise SatirError(f"{terminology.label(concept)} takes true or false, not {answer.value!r}.")
    relation = answer.relation or _RELATIONS.get(terminology.kind(concept), Relation.FINDING)
    if not answer.relation and (answer.days_ago or (answer.date and truth)) and relation is Relation.TAKING:
        relation = Relation.TAKEN
    besides = tuple(concept_of(Answer(about=spared, value=True), terminology) for spared in answer.besides)
    atom = Has(relation, concept, _window(answer, relation), tuple(sorted(answer.qualifiers)), besides)
    return _truth(atom, truth, terminology)


def usual_window(relation: Relation) -> Window:
    """The time that an answer covers if it names none."""
    return EVER if relation in _PAST else NOW


def _window(answer: Answer, relation: Relation) -> Window:
    if answer.date and truth_of(answer) and relation in EVENTS:
        return NOW
    if answer.days_ago is None:
        return usual_window(relation)
    near, far = answer.days_ago
    window = Window(-inf if near is None else near, inf if far is None else far)
    if window.near > window.far:
        raise SatirError('"days_ago" goes from the nearer day to the farther: [0, 28].')
    return window


def _truth(atom: Has, truth: bool, terminology: Terminology) -> Statement:
    if atom.concept in (FEMALE, MALE) and not truth:
        atom, truth = Has(atom.relation, MALE if atom.concept == FEMALE else FEMALE), True
    return Statement(atom, truth, f"{spell_has(atom, terminology)}: {'yes' if truth else 'no'}")


def _number(measure: Measure, answer: Answer, terminology: Terminology) -> Statement:
    label = spell_measure(measure, terminology)
    if isinstance(answer.value, bool):
        raise SatirError(f"{label} takes a value, not yes or no.")
    written, scanner = str(answer.value).strip(), scanner_of(terminology)
    prefix = "stage" if measure.aspect is Aspect.STAGE else label
    named = scanner.scan(written if written.lower().startswith(prefix.lower()) else f"{prefix} {written}")
    if len(named) == 1 and isinstance(grade := named[0], Grade) and grade.aspect is measure.aspect:
        interval = grade.interval
    elif measure.aspect is Aspect.STAGE:
        raise SatirError(f'{written!r} is not a stage, such as "II" or "IIIA".')
    else:
        measure, interval = _quantity(measure, _scan(written, answer.unit, scanner), label)
    check_possible(measure, interval, written.startswith(("-", "−", "–")), terminology)
    return Statement(measure, interval, f"{label}: {describe(measure.concept, measure.aspect, interval)}")


def check_possible(measure: Measure, interval: Interval, negative: bool, terminology: Terminology) -> None:
    """Refuses what a note's reader lets pass: a minus taken for a dash, half a rank, or a stage that there is not."""
    label = spell_measure(measure, terminology)
    known = measurement(measure.concept) if measure.aspect is Aspect.VALUE else None
    if negative and (known is None or known.plausible.low >= 0):
        raise SatirError(f"{label} cannot be negative.")
    whole = known.whole and measure.concept != AGE if known else measure.aspect in (Aspect.COUNT, *COUNTS)
    if whole and interval.low == interval.high and interval.low % 1:
        raise SatirError(f"{label} takes a whole number.")
    if measure.aspect is Aspect.STAGE and is_cancer(measure.concept, terminology):
        fifth = says("fifth stage", terminology.label(measure.concept))
        if interval.low >= STAGE_FOUR.low + (2 if fifth else 1) * _STAGE_WIDTH:
            raise SatirError(f"the {label} goes no higher than {'V' if fifth else 'IV'}.")


def _scan(written: str, unit: str | None, scanner: Scanner) -> Quantity:
    """A unit in the value itself wins over the template's."""
    found = scanner.scan(written)
    if unit and len(found) == 1 and isinstance(found[0], Quantity) and not found[0].unit:
        written = f"{written} {'x ' if unit.startswith('10^') else ''}{unit}"
        found = scanner.scan(written)
    if len(found) != 1 or not isinstance(found[0], Quantity) or found[0].second:
        raise SatirError(f"{written!r} is not one number with a unit that SatIR knows.")
    return found[0]


def _quantity(measure: Measure, quantity: Quantity, label: str) -> tuple[Measure, Interval]:
    if measure.aspect in (Aspect.COUNT, *COUNTS):
        return measure, quantity.interval
    if measure.aspect is Aspect.DOSE:
        if quantity.unit not in ("", "mg", "mg/day"):
            raise SatirError(f"{label} takes milligrams a day.")
        return measure, quantity.interval
    if measure.aspect in (Aspect.DURATION, Aspect.STABLE):
        if (length := days(quantity)) is None:
            raise SatirError(f'{label} needs a unit of time, such as "6 months".')
        return measure, length
    if measure.aspect is not Aspect.VALUE and not quantity.unit:
        return measure, quantity.interval
    read = readings(measure.concept, quantity)
    if read.doubt or read.hull is None:
        raise SatirError(f"{read.doubt}.")
    if len(set(read.intervals)) > 1 and measure.concept != AGE:
        raise SatirError(f'{quantity.text} could be in several units of {label}. Give the "unit".')
    return Measure(measure.concept, read.aspect), read.intervals[0]
