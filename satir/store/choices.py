"""What an index was built with. Matching uses the same, and indexing again keeps them unless told otherwise.

An index records its terminology file by content, and by where it lies both absolutely and seen from the index.
So the two can move together, or the index alone.
"""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import BaseModel, ConfigDict

from satir.corrections import correct_terminology, parse
from satir.errors import SatirError
from satir.search.encoder import DEFAULT
from satir.terminology import Terminology, open_terminology
from satir.terminology.base import digest_of

if TYPE_CHECKING:
    from satir.terminology.linker import NearestLinker


class Pin(BaseModel):
    model_config = ConfigDict(frozen=True)

    digest: str
    from_index: str  # The file's path from the index's folder.


class Choices(BaseModel):
    model_config = ConfigDict(frozen=True)

    encoder: str = DEFAULT  # The default's name, a folder, or "none".
    terminology: str | None = None  # A terminology file's absolute path; None is the bundled one.
    pin: Pin | None = None  # That file, as it was when the trials were compiled.
    linker: bool = False  # Whether spans that the dictionary misses go to the terminology's embedding index.
    llm: str | None = None  # The model that read the trials; None is the grammar.
    corrections: str = ""  # The text of the user's corrections file.

    @classmethod
    def load(cls, stored: str, index: Path) -> "Choices":
        """An index's choices, with its terminology wherever that is now."""
        choices = cls.model_validate_json(stored)
        if choices.terminology is None or choices.pin is None:
            return choices
        places = [(index.resolve().parent / choices.pin.from_index).resolve(), Path(choices.terminology)]
        found = [place for place in places if place.is_file()] or places
        same = (place for place in found if _holds(place, choices.pin.digest))
        return choices.model_copy(update={"terminology": str(next(same, found[0]))})

    def pinned(self, index: Path) -> "Choices":
        """These choices for compiling into an index, with the terminology file as it is now."""
        if self.terminology is None:
            return self.model_copy(update={"pin": None})
        path = from_index = Path(self.terminology).resolve()
        if self.pin and not path.exists():
            raise _missing(path)
        with suppress(ValueError):  # There is no relative path to another drive.
            from_index = Path(os.path.relpath(path, index.resolve().parent))
        pin = Pin(digest=digest_of(path), from_index=from_index.as_posix())
        return self.model_copy(update={"terminology": str(path), "pin": pin})

    def open_terminology(self) -> Terminology:
        path = Path(self.terminology) if self.terminology else None
        if path and self.pin and not path.exists():
            raise _missing(path)
        terminology = open_terminology(path)
        if self.pin and path and terminology.digest != self.pin.digest:
            raise SatirError(
                f"{path}: this terminology has changed since the index was built. Run `satir index` to "
                "compile the trials with it."
            )
        return correct_terminology(terminology, parse(self.corrections))

    def open_linker(self, terminology: Terminology) -> "NearestLinker | None":
        if not self.linker:
            return None
        from satir.terminology.linker import open_linker

        return open_linker(terminology)


def _missing(path: Path) -> SatirError:
    return SatirError(
        f"{path}: the index was built with this terminology, which is not there. Put it back, or say where it "
        "is with `satir index --terminology PATH`."
    )


def _holds(path: Path, digest: str) -> bool:
    try:
        return digest_of(path) == digest
    except SatirError:
        return False
