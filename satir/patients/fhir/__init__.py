"""Reads a FHIR R4 bundle into the same facts that a note gives."""

from satir.patients.fhir.reader import BundleReader

__all__ = ["BundleReader"]
