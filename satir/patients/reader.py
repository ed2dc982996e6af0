"""Read a patient with the reader that suits what was given."""

from datetime import date

from satir.errors import SatirError
from satir.language import Linker
from satir.patients.notes import RuleReader
from satir.patients.record import NoteReader, Patient, Record
from satir.terminology import Terminology


class PatientReader:
    def __init__(self, terminology: Terminology, linker: Linker | None = None) -> None:
        self._terminology = terminology
        self._notes: NoteReader = RuleReader(terminology, linker)

    def read(self, patient: Patient, today: date) -> Record:
        if patient.bundle is not None:
            from satir.patients.fhir import BundleReader

            return BundleReader(self._terminology, self._notes).read(patient, today)
        if not patient.text.strip():
            raise SatirError(f"{patient.id}: the note is empty.")
        return self._notes.read(patient, today)
