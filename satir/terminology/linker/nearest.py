"""The concepts whose terms lie nearest to a text. One linker serves any number of threads, and stays offline."""

import hashlib
import shlex
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from satir.errors import SatirError
from satir.terminology.concepts import Kind
from satir.terminology.linker import embeddings
from satir.terminology.linker.builder import same_model
from satir.terminology.linker.encoder import TermEncoder, require_extra
from satir.terminology.terminology import Terminology

_TERMS_PER_CONCEPT = 8
_REMEMBERED = 1 << 16
# A number read against a guessed measurement, or a guessed site, would only mislead.
_NEVER_GUESSED = (Kind.MEASURE, Kind.ANATOMY)


@dataclass(frozen=True, slots=True)
class Candidate:
    concept: str
    term: str  # The nearest of its terms.
    score: float  # Cosine similarity.


class NearestLinker:
    def __init__(self, terminology: Terminology, path: Path) -> None:
        self._terminology = terminology
        self._path = path
        self._manifest = manifest = embeddings.read_manifest(path)
        self.threshold = manifest.threshold
        self.fingerprint = hashlib.sha256(manifest.model_dump_json(exclude={"model"}).encode()).hexdigest()[
            :16
        ]
        self._lock = threading.RLock()
        self._linked: dict[str, str | None] = {}
        if manifest.terminology != terminology.digest:
            raise SatirError(
                f"{path}: these embeddings are of another version of the terminology. Run `{_command(terminology)}`."
            )

    def link(self, texts: Sequence[str]) -> list[str | None]:
        """The nearest concept to each text, or None where none is near enough."""
        with self._lock:
            if len(self._linked) > _REMEMBERED:
                self._linked.clear()
            new = [text for text in dict.fromkeys(texts) if text not in self._linked]
            for text, found in zip(new, self.candidates(new, 1), strict=True):
                self._linked[text] = found[0].concept if found and self.accepts(found[0]) else None
            return [self._linked[text] for text in texts]

    def accepts(self, candidate: Candidate) -> bool:
        near = candidate.score >= self.threshold
        return near and self._terminology.kind(candidate.concept) not in _NEVER_GUESSED

    def candidates(self, texts: Sequence[str], count: int) -> list[list[Candidate]]:
        """For each text, up to `count` different concepts, the nearest first, however far they are."""
        if not texts:
            return []
        with self._lock:
            (rows, index), vectors = self._index, self._encoder.encode(texts)
        scores, places = index.search(vectors, min(len(rows), (count + 1) * _TERMS_PER_CONCEPT))
        answers = []
        for near, at in zip(scores.tolist(), places.tolist(), strict=True):
            found: dict[str, Candidate] = {}
            for score, place in zip(near, at, strict=True):
                term, concept = rows[place].split("\t")
                concept = self._terminology.canonical(concept)
                # The tables and a user's corrections may have changed since the terms were embedded.
                if place >= 0 and len(found) < count and concept in self._terminology.lookup(term):
                    found.setdefault(concept, Candidate(concept, term, min(score, 1.0)))
            answers.append(list(found.values()))
        return answers

    @cached_property
    def _index(self) -> tuple[list[str], Any]:
        return embeddings.read_index(self._path)

    @cached_property
    def _encoder(self) -> TermEncoder:
        encoder = TermEncoder(self._manifest.model)
        if not same_model(encoder.encode([embeddings.PROBE])[0].tolist(), self._manifest.probe):
            raise SatirError(
                f"{self._manifest.model.name}: no longer the model that made {self._path}. "
                f"Run `{_command(self._terminology)}` with --model."
            )
        return encoder


def open_linker(terminology: Terminology) -> NearestLinker:
    """The model and the index are loaded when the first text is linked."""
    path = embeddings.embeddings_path(terminology)
    if not path.is_file():
        raise SatirError(
            f"{path}: the linker needs the terminology's embeddings, which are not there. "
            f"Run `{_command(terminology)}`."
        )
    require_extra()
    return NearestLinker(terminology, path)


def _command(terminology: Terminology) -> str:
    chosen = "default" if terminology.bundled else shlex.quote(str(terminology.path))
    return f"satir terminology embed --terminology {chosen}"
