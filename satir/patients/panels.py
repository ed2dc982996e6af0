"""A fixed list of observations, read from a report's facts: 1 positive, -1 uncertain, 0 negative, None unsaid.

Over a report's mentions positive beats uncertain, which beats negative. A mention counts for one observation
only, so no label is inferred from another.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from satir.errors import SatirError
from satir.logic.atoms import Relation
from satir.patients.record import Assertion, Fact, Record, Subject
from satir.resources import resource, table
from satir.terminology import Kind, Terminology

_FOLDER = "pipelines/panels"
_ROLES = ("finding", "device", "summary")
_LABELS = {Assertion.PRESENT: 1, Assertion.UNCERTAIN: -1, Assertion.ABSENT: 0}
_PRECEDENCE = (None, 0, -1, 1)
# A look-alike's word stands within two words of the mention, in the same phrase.
_BEFORE = re.compile(r"(?:(?!(?:and|or|with|no)\b)\b[\w-]+\s+){0,3}$")
_AFTER = re.compile(r"(?:\s+(?:of|in|the|is|are|has|have|appears))*(?:\s+(?!(?:and|or|with)\b)[\w-]+){0,1}")
_NEARBY = 60


@dataclass(frozen=True, slots=True)
class _Observation:
    key: str
    role: str
    concepts: frozenset[str]
    alone: frozenset[str]
    unless: tuple[str, ...]


def read_panel(name_or_path: str | Path, record: Record, terminology: Terminology) -> dict[str, int | None]:
    """Label a record by a shipped panel, or by a file of the same form."""
    observations = _load(name_or_path, terminology)
    labels: dict[str, int | None] = dict.fromkeys(observation.key for observation in observations)
    gone = {(fact.start, fact.concept) for fact in record.facts if fact.assertion is Assertion.ABSENT}
    for fact in record.facts:
        ended = fact.assertion is not Assertion.ABSENT and (fact.start, fact.concept) in gone
        observation = (
            None if ended or not _is_seen(fact, terminology) else _observed(fact, observations, terminology)
        )
        if observation and not _looks_alike(fact, observation, record.text):
            key = observation.key
            labels[key] = max(labels[key], _LABELS[fact.assertion], key=_PRECEDENCE.index)
    abnormal = any(labels[observation.key] for observation in observations if observation.role == "finding")
    labels.update({each.key: 1 for each in observations if each.role == "summary" and not abnormal})
    return labels


def _is_seen(fact: Fact, terminology: Terminology) -> bool:
    """Whether a fact is about this study. A device that was placed is still there."""
    past = fact.historical and terminology.kind(fact.concept) is not Kind.PROCEDURE
    stated = fact.assertion in _LABELS and fact.subject is Subject.PATIENT and fact.amount is None
    return stated and not past and fact.relation is not Relation.PLANNED


def _observed(fact: Fact, observations: list[_Observation], terminology: Terminology) -> _Observation | None:
    if named := next((each for each in observations if fact.concept in each.alone), None):
        return named
    above = terminology.ancestors(fact.concept)
    depths = {
        len(terminology.ancestors(concept)): each
        for each in observations
        for concept in each.concepts & above
    }
    return depths[max(depths)] if depths else None


def _looks_alike(fact: Fact, observation: _Observation, text: str) -> bool:
    before = _BEFORE.search(text[max(0, fact.start - _NEARBY) : fact.start])
    after = _AFTER.match(text, fact.end, fact.end + _NEARBY)
    around = f"{before[0] if before else ''}{text[fact.start : fact.end]}{after[0] if after else ''}"
    phrase = f" {' '.join(around.lower().split())} "
    return any(f" {word} " in phrase for word in observation.unless)


def _load(name_or_path: str | Path, terminology: Terminology) -> list[_Observation]:
    shipped = {path.stem: path for path in resource(_FOLDER).glob("*.tsv")}
    path = shipped.get(str(name_or_path), Path(name_or_path))
    if not path.is_file():
        raise SatirError(
            f"{name_or_path}: no such panel or file. The built-in panels are: {', '.join(sorted(shipped))}."
        )
    try:
        rows = table(path.resolve())
    except (OSError, UnicodeDecodeError) as error:
        raise SatirError(f"{path}: cannot be read as a tab-separated table in UTF-8: {error}") from error
    if not rows or not {"key", "concepts"} <= rows[0].keys():
        raise SatirError(f"{path}: a panel needs a row, under a header with the columns key and concepts.")
    return [_observation(row, path, terminology) for row in rows]


def _observation(row: dict[str, str], path: Path, terminology: Terminology) -> _Observation:
    def cells(column: str) -> list[str]:
        return [cell.strip() for cell in row.get(column, "").split("|") if cell.strip()]

    def concepts(column: str) -> frozenset[str]:
        found = {name: (name,) if name in terminology else terminology.lookup(name) for name in cells(column)}
        for name in (name for name, meant in found.items() if not meant):
            raise SatirError(f"{path}, row {row['key']}: the terminology has no concept named {name!r}.")
        return frozenset(meant[0] for meant in found.values())

    role = row.get("role") or "finding"
    if role not in _ROLES:
        raise SatirError(
            f"{path}, row {row['key']}: the role is {role!r}, and must be one of {', '.join(_ROLES)}."
        )
    return _Observation(
        row["key"], role, concepts("concepts"), concepts("alone"), tuple(map(str.lower, cells("unless")))
    )
