"""See what was read from a patient or a trial, and what an index holds."""

from datetime import date
from functools import lru_cache
from pathlib import Path

from satir.api import opened
from satir.api.arguments import AnyPath, day_of
from satir.api.patients import AnyPatient, one_patient
from satir.options import DEFAULT_DB
from satir.patients.panels import read_panel
from satir.patients.reader import PatientReader
from satir.reports.facts import Facts, list_facts
from satir.reports.info import IndexInfo, describe_index
from satir.reports.trial import TrialReading, describe_trial
from satir.store.snapshot import Snapshot
from satir.terminology import open_terminology


def facts(
    patient: AnyPatient,
    *,
    as_of: date | None = None,
    panel: AnyPath | None = None,
    db: AnyPath | None = None,
) -> Facts:
    """What is read from one patient's record. Needs no index.

    `panel` adds a label for each of a fixed list of observations: "chest-xray", or a file of that form. With `db`,
    the record is read as matching against that index reads it: with its terminology, linker and corrections.
    """
    if db is None:
        concepts = open_terminology()
        reader = _reader(concepts)
    else:
        matcher = opened.matcher(db)
        concepts, reader = matcher.terminology, matcher.reader
    record = reader.read(one_patient(patient), day_of(as_of))
    found = list_facts(record, concepts)
    if panel is None:
        return found
    labels = read_panel(panel if isinstance(panel, str) else Path(panel), record, concepts)
    return found.model_copy(update={"panel": labels})


_reader = lru_cache(maxsize=2)(PatientReader)


def show(trial: str, *, db: AnyPath = DEFAULT_DB) -> TrialReading:
    """What was read from a trial, with each cohort's SMT-LIB program."""
    return describe_trial(Snapshot(Path(db)), trial)


def info(*, db: AnyPath = DEFAULT_DB) -> IndexInfo:
    """What an index holds, and what it was built with."""
    return describe_index(Snapshot(Path(db)))
