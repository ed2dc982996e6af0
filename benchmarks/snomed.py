"""Import a generated RF2 release of SNOMED CT's size, and start a match on it. Prints one JSON object.

python -m benchmarks.snomed [--folder PATH] [--concepts N]

The release has no SNOMED CT content. Its upper part is the open terminology under invented ids, so that the
curated tables and the example trials have something to meet, and the rest is invented words.
"""

import argparse
import io
import json
import random
import sys
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path
from typing import Any

from benchmarks.measures import hardware, process_seconds, watch
from satir.terminology import Kind, Link, open_terminology
from satir.terminology.base import Base

SATIR = (sys.executable, "-m", "satir")
_EXAMPLES = Path(__file__).parents[1] / "examples"
_TAGS = {
    Kind.CONDITION: "disorder",
    Kind.FINDING: "finding",
    Kind.DRUG: "substance",
    Kind.PROCEDURE: "procedure",
    Kind.ORGANISM: "organism",
    Kind.ANATOMY: "body structure",
}
_SYLLABLES = [first + second for first, second in product("bdgklmnprstvz", "aeiou")]
_FIRST_ID = 7_000_000_000
_IS_A, _DUE_TO, _ASSOCIATED, _UNUSED = "116680003", "42752001", "47429007", "7000001"
_FULL_NAME, _SYNONYM = "900000000000003001", "900000000000013009"
_DIALECTS = ("900000000000509007", "900000000000508004")
_PREFERRED, _ACCEPTABLE = "900000000000548007", "900000000000549004"
_INFERRED, _REPLACED_BY, _OTHER = "900000000000011006", "900000000000526001", "700000000000000001"

Row = tuple[object, ...]


@dataclass
class Concept:
    tag: str
    terms: list[str]
    parents: list[int]


def invent(size: int, terms: int, chance: random.Random) -> list[Concept]:
    base = Base(open_terminology().path)
    written = defaultdict(list)
    for term, concept in base.terms():
        if base.kind(concept) in _TAGS:
            written[concept].append(term)
    places = {concept: place for place, concept in enumerate(list(written)[: size // 2])}
    concepts = [
        Concept(
            _TAGS[base.kind(concept)],
            list(dict.fromkeys([base.label(concept), *written[concept]])),
            [places[parent] for parent in base.linked(concept, Link.IS_A) if parent in places],
        )
        for concept in places
    ]
    words = ["".join(chance.choices(_SYLLABLES, k=chance.randint(3, 5))) for _ in range(size // 3)]
    alike = defaultdict(list)
    for place, known in enumerate(concepts):
        alike[known.tag].append(place)
    while len(concepts) < size:
        parent = chance.randrange(len(concepts))
        tag, head = concepts[parent].tag, " ".join(concepts[parent].terms[0].split()[-4:])
        parents = {parent, chance.choice(alike[tag])}
        concepts.append(Concept(tag, [f"{chance.choice(words).title()} {head.lower()}"], sorted(parents)))
    for _ in range(terms - sum(len(concept.terms) for concept in concepts)):
        names = concepts[chance.randrange(len(places), size)].terms
        names.append(f"{names[0]} of {chance.choice(words)}")
    return concepts


def generate(path: Path, size: int) -> dict[str, int]:
    """Scaled from 350,000 concepts: 1 million synonyms beside the full names, and 3 million active relationships."""
    chance = random.Random(0)
    concepts = invent(size, size * 20 // 7, chance)
    retired = range(_FIRST_ID + size, _FIRST_ID + size + size * 2 // 5)

    def descriptions() -> Iterator[Row]:
        for number, concept in enumerate(concepts, _FIRST_ID):
            yield number, "en", _FULL_NAME, f"{concept.terms[0]} ({concept.tag})", _PREFERRED
            for place, term in enumerate(concept.terms):
                yield number, "en", _SYNONYM, term, _ACCEPTABLE if place else _PREFERRED

    def relationships() -> Iterator[Row]:
        edges = [(child, parent) for child, concept in enumerate(concepts) for parent in concept.parents]
        for child, parent in edges:
            yield _FIRST_ID + child, _FIRST_ID + parent, 0, _IS_A, _INFERRED, _OTHER
        for kind in chance.choices(
            (_DUE_TO, _ASSOCIATED, _UNUSED), (1, 2, 17), k=size * 60 // 7 - len(edges)
        ):
            ends = (_FIRST_ID + chance.randrange(size // 2, size) for _ in range(2))
            yield *ends, 1, kind, _INFERRED, _OTHER

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def write(name: str, columns: str, rows: Iterable[tuple[object, int, Row]]) -> int:
            total = 0
            member = archive.open(f"Generated/Snapshot/{name}_INT_20250101.txt", "w", force_zip64=True)
            with io.TextIOWrapper(member, encoding="utf-8", newline="\r\n") as file:
                file.write("\t".join(f"id effectiveTime active moduleId {columns}".split()) + "\n")
                for component, active, row in rows:
                    file.write("\t".join(map(str, (component, 20250101, active, _OTHER, *row))) + "\n")
                    total += active
            return total

        def numbered(rows: Iterable[Row], spelling: str = "{}") -> Iterator[tuple[object, int, Row]]:
            return ((spelling.format(n), 1, row) for n, row in zip(count(_FIRST_ID), rows, strict=False))

        uuid = "00000000-0000-4000-8000-{:012x}"
        return {
            "concepts": write(
                "sct2_Concept_Snapshot",
                "definitionStatusId",
                ((n, int(n not in retired), (_OTHER,)) for n in range(_FIRST_ID, retired.stop)),
            ),
            "descriptions": write(
                "sct2_Description_Snapshot-en",
                "conceptId languageCode typeId term caseSignificanceId",
                numbered((*row[:-1], _OTHER) for row in descriptions()),
            ),
            "relationships": write(
                "sct2_Relationship_Snapshot",
                "sourceId destinationId relationshipGroup typeId characteristicTypeId modifierId",
                numbered(relationships()),
            ),
            "language_rows": write(
                "der2_cRefset_LanguageSnapshot-en",
                "refsetId referencedComponentId acceptabilityId",
                numbered(
                    ((d, n, row[-1]) for n, row in enumerate(descriptions(), _FIRST_ID) for d in _DIALECTS),
                    uuid,
                ),
            ),
            "replacements": write(
                "der2_cRefset_AssociationSnapshot",
                "refsetId referencedComponentId targetComponentId",
                numbered(((_REPLACED_BY, old, _FIRST_ID + chance.randrange(size)) for old in retired), uuid),
            ),
        }


def measure(folder: Path, size: int) -> dict[str, Any]:
    release, terminology = folder / "generated.zip", folder / "generated.terminology"
    report: dict[str, Any] = {"release": generate(release, size)}
    report["import"] = watch([*SATIR, "terminology", "import", release, "--output", terminology])
    report["terminology_mb"] = terminology.stat().st_size >> 20
    report["match_seconds"] = {}
    for name, choice in {"default": "default", "imported": terminology}.items():
        db = folder / f"{name}.duckdb"
        watch([*SATIR, "index", _EXAMPLES / "trials.json", "--db", db, "--terminology", choice])
        report["match_seconds"][name] = process_seconds(
            [*SATIR, "match", _EXAMPLES / "patient.txt", "--db", db]
        )
    return report | {"hardware": hardware()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument(
        "--folder", type=Path, help="where to keep the release, the terminology and the indexes"
    )
    parser.add_argument("--concepts", type=int, default=350_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        print(json.dumps(measure(folder, arguments.concepts), indent=1))


if __name__ == "__main__":
    main()
