"""Trials and their compilations as the rows of the schema, and back."""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
from pydantic_core import from_json, to_json

from satir.logic.atoms import Aspect, Has, Measure, Relation
from satir.logic.clauses import project
from satir.logic.intervals import Window
from satir.trials.compiler import Program, tally, with_role_requirement
from satir.trials.reading import Cohort, Target
from satir.trials.trial import Trial

Rows = dict[str, list[tuple[Any, ...]]]

# Selects the trials whose criteria are a protocol's. JSON escapes a quote in a value, so this matches only the key.
FROM_PROTOCOL = """contains(record, ',"protocol":"')"""

# No reader looks at these, so a change in them needs no compiling.
_LOGISTICS = {"status", "sponsor", "sites", "contacts", "updated", "data_date", "protocol", "amended"}
# An open end is stored as `Infinity`, which msgspec takes only as a string. A quote in a text follows a backslash.
_INFINITY = re.compile(rb'":(?<=[a-z]":)(-?)Infinity')
_COHORT = msgspec.json.Decoder(Cohort, strict=False)


@dataclass(frozen=True)
class Compilation:
    trial: str
    recipe: str
    programs: Sequence[Program]
    targets: Sequence[Target]
    words: dict[str, int]
    concepts: dict[str, float]
    vector: bytes | None


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def record_of(trial: Trial) -> str:
    return trial.model_dump_json(exclude_defaults=True)


def content_of(trial: Trial) -> str:
    """A digest of the fields that the compiler reads."""
    return digest(trial.model_dump_json(exclude_defaults=True, exclude=_LOGISTICS))


def trial_rows(trial: Trial, record: str) -> Rows:
    listed = (trial.status, trial.study_type, list(trial.phases), trial.updated, trial.data_date)
    return {
        "trials": [(trial.id, None, digest(record), content_of(trial), *listed, record)],
        "sites": [
            (trial.id, None, site.status, site.city, site.state, site.country, site.latitude, site.longitude)
            for site in trial.sites
        ],
    }


def compilation_rows(made: Compilation) -> Rows:
    counts = json.dumps(tally(made.programs), sort_keys=True)
    terms = (list(made.words), list(made.words.values()), list(made.concepts), list(made.concepts.values()))
    return {
        "compilations": [(made.trial, made.recipe, counts, *terms, made.vector and made.vector.hex())],
        "programs": [
            (
                made.trial,
                number,
                zlib.compress(to_json(msgspec.to_builtins(program.cohort))).hex(),
                program.smt,
            )
            for number, program in enumerate(made.programs)
        ],
        "gate": list(_gate_rows(made.trial, made.programs)),
        "targets": [(made.trial, target.concept, target.aim.value, target.weight) for target in made.targets],
    }


def _gate_rows(trial: str, programs: Sequence[Program]) -> Iterator[tuple[Any, ...]]:
    for cohort, program in enumerate(programs):
        requirements = program.cohort.requirements
        clauses = dict.fromkeys(clause for each in requirements for clause in project(each.formula))
        for number, clause in enumerate(clauses):
            for arm in clause:
                place = (trial, None, len(programs), cohort, number, len(clause))
                yield *place, arm.variable.concept, variable_key(arm.variable), arm.low, arm.high, None


def read_program(reading: bytes, smt: str) -> Program:
    cohort = _COHORT.decode(_INFINITY.sub(lambda end: b'":"%binf"' % end[1], zlib.decompress(reading)))
    program = Program(cohort, smt)
    return with_role_requirement(program)  # Older indexes were written without it.


def variable_key(variable: Has | Measure) -> str:
    if isinstance(variable, Measure):
        return json.dumps([variable.concept, variable.aspect, *filter(None, [variable.qualifiers])])
    window = variable.window
    return json.dumps(
        [variable.concept, variable.relation, window.near, window.far, variable.qualifiers, variable.besides]
    )


def read_variable(key: bytes) -> Has | Measure:
    concept, how, *rest = from_json(key)
    if len(rest) <= 1:
        return Measure(concept, Aspect(how), *map(tuple, rest))
    near, far, qualifiers, besides = rest
    return Has(Relation(how), concept, Window(near, far), tuple(qualifiers), tuple(besides))
