"""What an index was built with. Matching uses the same, and indexing again keeps them unless told otherwise."""

from pathlib import Path

from pydantic import BaseModel, ConfigDict

from satir.search.encoder import DEFAULT
from satir.terminology import Terminology, open_terminology


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True)

    encoder: str = DEFAULT  # The default's name, a folder, or "none".
    terminology: str | None = None  # A terminology file; None is the bundled one.
    linker: bool = False  # Whether spans that the dictionary misses go to the terminology's embedding index.
    llm: str | None = None  # The model that read the trials; None is the grammar.
    corrections: str = ""  # The text of the user's corrections file.

    def open_terminology(self) -> Terminology:
        return open_terminology(Path(self.terminology) if self.terminology else None)
