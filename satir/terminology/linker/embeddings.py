"""The file of a terminology's embeddings: a zip of a manifest, the terms, and a FAISS index in their order.

It belongs to one terminology file and one model, and says which. A failed write leaves the old file.
"""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel

from satir.errors import SatirError
from satir.terminology.linker.encoder import Model
from satir.terminology.terminology import Terminology

FORMAT = "satir-embeddings"
VERSION = 1
SUFFIX = ".embeddings"
# Its vector is kept, to tell whether a folder still holds the same model.
PROBE = "chronic inflammation of the left kidney"
_MANIFEST, _TERMS, _INDEX = "manifest.json", "terms.tsv", "index.faiss"


class Manifest(BaseModel):
    format: str = FORMAT
    version: int = VERSION
    terminology: str  # The digest of its file.
    terms: str  # The digest of the terms and their concepts.
    model: Model
    probe: list[float]
    threshold: float


def embeddings_path(terminology: Terminology) -> Path:
    """Beside the terminology's file. The bundled one's go where the hub's client keeps derived files."""
    if not terminology.bundled:
        return terminology.path.with_name(terminology.path.name.removesuffix(".terminology") + SUFFIX)
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "satir", f"{terminology.name}{SUFFIX}")


def terms_digest(terms: Sequence[tuple[str, str]]) -> str:
    return hashlib.sha256(_table(terms)).hexdigest()


def write(
    path: Path, manifest: Manifest, terms: Sequence[tuple[str, str]], index: Any, scratch: Path
) -> None:
    import faiss

    with zipfile.ZipFile(scratch, "w") as archive:
        archive.writestr(_MANIFEST, manifest.model_dump_json())
        archive.writestr(_TERMS, _table(terms), zipfile.ZIP_DEFLATED)
        with archive.open(_INDEX, "w", force_zip64=True) as member:
            member.write(faiss.serialize_index(index).data)
    scratch.replace(path)


def read_manifest(path: Path) -> Manifest:
    with _opened(path) as archive:
        fields = json.loads(archive.read(_MANIFEST))
        if fields["format"] != FORMAT:
            raise ValueError(fields["format"])
        if fields["version"] > VERSION:
            raise SatirError(
                f"{path}: embeddings format {fields['version']}, but this SatIR reads format {VERSION}. "
                "Upgrade SatIR."
            )
        return Manifest.model_validate(fields)


def read_index(path: Path) -> tuple[list[str], Any]:
    """Each row's term and concept, with a tab between them, and the FAISS index."""
    import faiss

    with _opened(path) as archive:
        rows = archive.read(_TERMS).decode().split("\n")
        return rows, faiss.deserialize_index(np.frombuffer(archive.read(_INDEX), np.uint8))


def _table(terms: Sequence[tuple[str, str]]) -> bytes:
    return "\n".join(map("\t".join, terms)).encode()


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except OSError as error:
        raise SatirError(f"{path}: cannot read the embeddings: {error.strerror}.") from error
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError, RuntimeError) as error:
        raise SatirError(
            f"{path}: not a SatIR embeddings file, or a damaged one. Delete it and run `satir terminology embed`."
        ) from error
