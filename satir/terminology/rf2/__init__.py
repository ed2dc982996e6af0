"""Imports a SNOMED CT release, in its format RF2, as a terminology file."""

from satir.terminology.rf2.importer import Imported, import_release

__all__ = ["Imported", "import_release"]
