"""Writes a terminology file. The same content gives the same bytes, and a failed write leaves no file."""

import hashlib
import json
import os
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import marisa_trie
import numpy as np
from numpy.typing import ArrayLike

from satir.errors import SatirError
from satir.terminology import base
from satir.terminology.concepts import Kind, Link
from satir.terminology.keys import acronym_key, is_acronym, key


class Writer:
    """Collects concepts, terms and links in any order. Links to concepts that never come are left out."""

    def __init__(self, name: str, sources: Sequence[Mapping[str, str]] = ()) -> None:
        """Each of `sources` describes one origin of the content: its name, version, licence and credit."""
        self._manifest = {"format": base.FORMAT, "version": base.VERSION, "name": name, "sources": sources}
        self._concepts: dict[str, tuple[str, Kind]] = {}
        self._terms: list[tuple[int, str, str, str]] = []
        self._links: dict[Link, list[tuple[str, str]]] = defaultdict(list)
        self._findings: dict[tuple[str, str], float] = {}
        self._codes: dict[str, str] = {}
        self._layers: dict[str, bytes] = {}

    def concept(self, concept: str, label: str, kind: Kind) -> None:
        """Add a concept. Its label is shown, and is matched only if it is also given as a term."""
        self._concepts[concept] = (label, kind)

    def term(self, concept: str, term: str, rank: int = 0, cased: bool | None = None) -> None:
        """Add a term. Of concepts that share one, the lowest rank comes first.

        A `cased` term matches only as written. By default, those that look like acronyms are.
        """
        term = " ".join(term.split())
        cased = is_acronym(term) if cased is None else cased
        self.keyed_term(concept, term, acronym_key(term) if cased else key(term), rank)

    def keyed_term(self, concept: str, term: str, text: str, rank: int) -> None:
        """Add a term, its white space already collapsed, whose dictionary key the caller has made."""
        self._terms.append((rank, concept, term, text))

    def link(self, source: str, link: Link, target: str) -> None:
        self._links[link].append((source, target))

    def finding(self, disease: str, finding: str, frequency: float) -> None:
        """Record the share of a disease's patients who have a finding."""
        self._findings[disease, finding] = frequency

    def code(self, system: str, code: str, concept: str) -> None:
        """Let an outside or retired code stand for a concept. The first claim to a code holds."""
        self._codes.setdefault(base.code_key(system, code), concept)

    def anchor(self, name: str, kind: Kind | None, concept: str) -> None:
        """Settle which concept the curated tables mean by a name, when they give this kind or none."""
        self._codes.setdefault(base.anchor_key(name, kind), concept)

    def layer(self, name: str, text: str) -> None:
        """Carry a table as its source published it, for a licence that asks for that."""
        self._layers[name] = text.encode()

    def write(self, path: Path) -> None:
        ids = marisa_trie.Trie(sorted(self._concepts))
        rows: dict[str, int] = dict(ids.items())
        members = self._concept_members(ids, rows) | self._term_members(rows) | self._link_members(rows)
        members |= self._layers
        digest = hashlib.sha256()
        for content in members.values():
            digest.update(content)
        manifest = self._manifest | {"concepts": len(rows), "digest": digest.hexdigest()}
        members[base.MANIFEST] = json.dumps(manifest, indent=1).encode()
        partial = path.with_name(f"{path.name}.{os.getpid()}.partial")
        try:
            with zipfile.ZipFile(partial, "w") as archive:
                for name, content in members.items():
                    # What every start-up reads is stored as it is.
                    method = zipfile.ZIP_DEFLATED if name.endswith(".tsv") else zipfile.ZIP_STORED
                    archive.writestr(zipfile.ZipInfo(name), content, method)
            partial.replace(path)
        except OSError as error:
            raise SatirError(f"{path}: cannot write the terminology: {error.strerror}.") from error
        finally:
            partial.unlink(missing_ok=True)

    def _concept_members(self, ids: marisa_trie.Trie, rows: dict[str, int]) -> dict[str, bytes]:
        concepts = [self._concepts[concept] for concept in sorted(rows, key=rows.__getitem__)]
        labels = marisa_trie.Trie(sorted({label for label, _ in concepts}))
        coded = {code: rows[concept] for code, concept in self._codes.items() if concept in rows}
        codes = marisa_trie.Trie(sorted(coded))
        return {
            "ids.marisa": ids.tobytes(),
            "kinds.u8": bytes(base.KINDS.index(kind) for _, kind in concepts),
            "labels.marisa": labels.tobytes(),
            "label.u32": _u32([labels[label] for label, _ in concepts]),
            "codes.marisa": codes.tobytes(),
            "coded.u32": _u32([coded[codes.restore_key(row)] for row in range(len(codes))]),
        }

    def _term_members(self, rows: dict[str, int]) -> dict[str, bytes]:
        written: dict[str, list[str]] = defaultdict(list)
        meanings: dict[tuple[str, int], None] = {}
        for _, concept, term, text in sorted(self._terms):
            if text and concept in rows and (text, rows[concept]) not in meanings:
                meanings[text, rows[concept]] = None
                written[concept].append(term)
        keys = marisa_trie.Trie(sorted({text for text, _ in meanings}))
        lines = ("\t".join([concept, *terms]) + "\n" for concept, terms in sorted(written.items()))
        return {
            "keys.marisa": keys.tobytes(),
            base.TERMS: "".join(lines).encode(),
            **_sparse("meanings", len(keys), [(keys[text], row) for text, row in meanings]),
        }

    def _link_members(self, rows: dict[str, int]) -> dict[str, bytes]:
        def both_ways(name: str, edges: Iterable[tuple[int, ...]]) -> dict[str, bytes]:
            table = np.array(sorted(set(edges)), dtype=np.uint32)
            if not len(table):
                return {}
            flipped = table[:, [1, 0, *range(2, table.shape[1])]]
            return _sparse(name, len(rows), table) | _sparse(base.inverse(name), len(rows), flipped)

        members: dict[str, bytes] = {}
        for link, pairs in sorted(self._links.items()):
            members |= both_ways(
                link, ((rows[a], rows[b]) for a, b in pairs if a != b and a in rows and b in rows)
            )
        findings = (
            (rows[disease], rows[finding], round(share * 1000))
            for (disease, finding), share in self._findings.items()
            if disease in rows and finding in rows
        )
        return members | both_ways(base.FINDINGS, findings)


def _sparse(name: str, size: int, edges: ArrayLike) -> dict[str, bytes]:
    """Lay out (row, target) or (row, target, weight) as compressed sparse rows, keeping each row's order."""
    table = np.asarray(edges, dtype=np.int64)
    if not len(table):
        return {}
    table = table[np.argsort(table[:, 0], kind="stable")]
    members = {f"{name}.offsets.u32": _u32(np.searchsorted(table[:, 0], np.arange(size + 1)))}
    for column, values in zip(("targets", "weights"), table.T[1:], strict=False):
        members[f"{name}.{column}.u32"] = _u32(values)
    return members


def _u32(values: ArrayLike) -> bytes:
    return np.asarray(values, dtype="<u4").tobytes()
