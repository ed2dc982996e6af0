"""Clinical concepts, their names, and the is-a and other links between them."""

from satir.terminology.concepts import Kind, Link, Match, Trait
from satir.terminology.overlay import Entry, Overlay
from satir.terminology.terminology import Terminology, open_terminology

__all__ = [
    "Entry",
    "Kind",
    "Link",
    "Match",
    "Overlay",
    "Terminology",
    "Trait",
    "open_terminology",
]
