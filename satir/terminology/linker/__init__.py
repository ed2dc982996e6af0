"""Links words that the dictionary lacks to the nearest term, by SapBERT and FAISS.

sentence-transformers is an extra, and is imported only when a text is first encoded.
"""

from satir.terminology.linker.builder import THRESHOLD, Embedded, embed
from satir.terminology.linker.embeddings import embeddings_path
from satir.terminology.linker.encoder import SAPBERT
from satir.terminology.linker.nearest import Candidate, NearestLinker, open_linker

__all__ = [
    "SAPBERT",
    "THRESHOLD",
    "Candidate",
    "Embedded",
    "NearestLinker",
    "embed",
    "embeddings_path",
    "open_linker",
]
