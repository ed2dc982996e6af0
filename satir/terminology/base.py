"""Reads a terminology file, as `writer` lays it out.

The file is a zip of tries and arrays with a JSON manifest. Opening it makes no object for any one concept
or term, so it takes milliseconds at any size. A concept's row in every array is its place in the `ids` trie.
"""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import marisa_trie

from satir.errors import SatirError
from satir.terminology.concepts import Kind

FORMAT = "satir-terminology"
VERSION = 1
KINDS = tuple(Kind)
TRIES = ("ids", "labels", "keys", "codes")
TERMS = "terms.tsv"
MANIFEST = "manifest.json"
FINDINGS = "findings"


def inverse(relation: str) -> str:
    return f"{relation}.inverse"


def digest_of(path: Path) -> str:
    """What tells one terminology file's content from another's, read from its manifest alone."""
    with _opened(path) as (_, manifest):
        return str(manifest["digest"])


@contextmanager
def _opened(path: Path) -> Iterator[tuple[zipfile.ZipFile, dict[str, Any]]]:
    try:
        with zipfile.ZipFile(path) as archive:
            manifest = json.loads(archive.read(MANIFEST))
            if manifest["format"] != FORMAT:
                raise ValueError(manifest["format"])
            if manifest["version"] != VERSION:
                remedy = "Upgrade SatIR" if manifest["version"] > VERSION else "Import the terminology again"
                raise SatirError(
                    f"{path}: terminology format {manifest['version']}, but this SatIR reads format "
                    f"{VERSION}. {remedy}."
                )
            yield archive, manifest
    except FileNotFoundError as error:
        raise SatirError(
            f"{path}: cannot read the terminology: there is no such file. "
            "`satir terminology import RELEASE` makes one."
        ) from error
    except OSError as error:
        raise SatirError(f"{path}: cannot read the terminology: {error.strerror}.") from error
    except (zipfile.BadZipFile, KeyError, TypeError, ValueError) as error:
        raise SatirError(f"{path}: not a SatIR terminology file, or a damaged one.") from error


class Base:
    """The concepts of one terminology file, before any curated table is applied."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _opened(path) as (archive, manifest):
            tries = [marisa_trie.Trie().frombytes(archive.read(f"{name}.marisa")) for name in TRIES]
            self._arrays = {
                name.removesuffix(".u32"): memoryview(archive.read(name)).cast("I")
                for name in archive.namelist()
                if name.endswith(".u32")
            }
            self._kinds = archive.read("kinds.u8")
        self._ids, self._labels, self.keys, self._codes = tries
        self.name: str = manifest["name"]
        self.digest: str = manifest["digest"]
        self.sources: list[dict[str, str]] = manifest["sources"]

    def __contains__(self, concept: str) -> bool:
        return concept in self._ids

    def __iter__(self) -> Iterator[str]:
        yield from self._ids

    def label(self, concept: str) -> str:
        return str(self._labels.restore_key(self._arrays["label"][self._ids[concept]]))

    def kind(self, concept: str) -> Kind:
        return KINDS[self._kinds[int(self._ids[concept])]]

    def meanings(self, key: str) -> list[str]:
        """The concepts that a dictionary key stands for, the likeliest first."""
        return self._concepts("meanings", self.keys.get(key))

    def linked(self, concept: str, relation: str) -> list[str]:
        return self._concepts(relation, self._ids.get(concept))

    def weighted(self, concept: str, relation: str) -> dict[str, float]:
        row = self._ids.get(concept)
        shares = (thousandths / 1000 for thousandths in self._row(relation, "weights", row))
        return dict(zip(self._concepts(relation, row), shares, strict=True))

    def by_code(self, code: str) -> str | None:
        row = self._codes.get(code)
        return None if row is None else str(self._ids.restore_key(self._arrays["coded"][row]))

    def codes(self) -> Iterator[tuple[str, str]]:
        """Every (code, concept), the code as `code_key` spells it."""
        for code, row in self._codes.iteritems():
            yield code, self._ids.restore_key(self._arrays["coded"][row])

    def anchor(self, name: str, kind: Kind | None) -> str | None:
        """The concept that an import has settled on for a name in the curated tables."""
        return self.by_code(anchor_key(name, kind))

    def terms(self) -> Iterator[tuple[str, str]]:
        with zipfile.ZipFile(self.path) as archive, archive.open(TERMS) as lines:
            for line in lines:
                concept, *terms = line.decode().rstrip("\n").split("\t")
                for term in terms:
                    yield term, concept

    def _concepts(self, relation: str, row: int | None) -> list[str]:
        return [self._ids.restore_key(target) for target in self._row(relation, "targets", row)]

    def _row(self, relation: str, column: str, row: int | None) -> list[int]:
        offsets = self._arrays.get(f"{relation}.offsets")
        if row is None or offsets is None:
            return []
        return self._arrays[f"{relation}.{column}"][offsets[row] : offsets[row + 1]].tolist()


def anchor_key(name: str, kind: Kind | None) -> str:
    """Anchors are kept among the codes, in lower case so that none is taken for one."""
    return f"name:{kind.family if kind else ''}:{name}"


def code_key(system: str, code: str) -> str:
    """One spelling for a code: "ICD-10-CM", "e11.9" and "icd10cm", "E119" are the same."""
    return f"{''.join(filter(str.isalnum, system))}:{code.strip().replace('.', '')}".upper()


def steps(start: str, neighbours: Callable[[str], Iterable[str]]) -> dict[str, int]:
    """Everything that can be reached from `start`, itself included, with the fewest steps to it."""
    distance = {start: 0}
    queue = [start]
    for concept in queue:
        for neighbour in neighbours(concept):
            if neighbour not in distance:
                distance[neighbour] = distance[concept] + 1
                queue.append(neighbour)
    return distance
