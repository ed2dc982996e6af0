"""Recall and precision of the concepts found in criteria, by kind, against the Chia corpus (Kury et al. 2020).

python -m benchmarks.mentions CHIA_ZIP [--missed N]
"""

import argparse
import zipfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from satir.language import Biomarker, Grade, Lexeme, Mention, Scanner, defined_abbreviations
from satir.terminology import Kind, open_terminology

# Chia's types and ours, as the four kinds that both have.
LABELLED = {
    "Condition": "condition",
    "Drug": "drug",
    "Procedure": "procedure",
    "Device": "procedure",
    "Measurement": "measurement",
}
FOUND = {
    Kind.CONDITION: "condition",
    Kind.FINDING: "condition",
    Kind.ORGANISM: "condition",
    Kind.DRUG: "drug",
    Kind.PROCEDURE: "procedure",
    Kind.MEASURE: "measurement",
    Kind.GENE: "measurement",
}


@dataclass(frozen=True)
class Span:
    kind: str
    start: int
    end: int

    def meets(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


def labelled(annotations: str, text: str) -> Iterator[Span]:
    """Brat entities. One in several pieces is taken from its first character to its last."""
    for line in annotations.splitlines():
        if line.startswith("T") and line.count("\t") >= 2:
            _, where, words = line.split("\t", 2)
            label, *offsets = where.replace(";", " ").split()
            start, end = int(offsets[0]), int(offsets[-1])
            if label in LABELLED and words.startswith(text[start : int(offsets[1])]):
                yield Span(LABELLED[label], start, end)


def kind_of(lexeme: Lexeme) -> str | None:
    if isinstance(lexeme, Mention):
        return FOUND.get(lexeme.kind)
    return (
        "measurement"
        if isinstance(lexeme, Biomarker) or (isinstance(lexeme, Grade) and lexeme.concept)
        else None
    )


def documents(path: Path) -> Iterator[tuple[str, list[Span]]]:
    """Each text with its entities. Some files count a line break as one character and some as two."""
    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if name.endswith(".ann"):
                annotations = archive.read(name).decode()
                text = archive.read(name.removesuffix(".ann") + ".txt").decode().replace("\r\n", "\n")
                options = [
                    (each, list(labelled(annotations, each))) for each in (text, text.replace("\n", "\r\n"))
                ]
                text, spans = max(options, key=lambda option: len(option[1]))
                if spans:
                    yield text, spans


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("zip", type=Path)
    parser.add_argument("--missed", type=int, default=0, help="list the N commonest misses of each kind")
    options = parser.parse_args()
    scanner = Scanner(open_terminology())
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    missed: dict[str, Counter[str]] = defaultdict(Counter)
    for text, gold in documents(options.zip):
        scan = scanner.scan(text, defined_abbreviations(text))
        found = [Span(kind, lexeme.start, lexeme.end) for lexeme in scan if (kind := kind_of(lexeme))]
        for span in gold:
            met = [other for other in found if other.meets(span)]
            same = any(other.kind == span.kind for other in met)
            counts[span.kind].update(labelled=1, recalled=same, exact=span in met, any_kind=bool(met))
            missed[span.kind][text[span.start : span.end].lower()] += not met
        for span in found:
            counts[span.kind].update(found=1, right=any(g.kind == span.kind and g.meets(span) for g in gold))
    print("kind         labelled  recall  precision  exact-span recall  recall as any kind")
    for kind, count in sorted(counts.items()):
        total = count["labelled"]
        print(
            f"{kind:12} {total:8} {count['recalled'] / total:7.3f} {count['right'] / count['found']:10.3f}"
            f" {count['exact'] / total:18.3f} {count['any_kind'] / total:19.3f}"
        )
        if options.missed:
            print("  " + "; ".join(f"{words} ({n})" for words, n in missed[kind].most_common(options.missed)))


if __name__ == "__main__":
    main()
