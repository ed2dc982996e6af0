"""The linker's accuracy on held-out synonyms, beside the dictionary's. Prints one JSON object.

python -m benchmarks.linker [--model NAME] [--concepts N] [--queries N]

A seeded sample of the open terminology's concepts is made a terminology of its own, with one synonym taken from
some of them. Those synonyms are the queries. For the threshold, half as many again name concepts outside the
sample, as many of a text's unknown names do, and any link of theirs is counted as not exact.
"""

import argparse
import json
import random
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import Any

from benchmarks.measures import hardware
from satir.terminology import Kind, Terminology, open_terminology
from satir.terminology.base import Base
from satir.terminology.keys import is_acronym, key
from satir.terminology.linker import SAPBERT, Candidate, embed, open_linker
from satir.terminology.writer import Writer

_KINDS = (Kind.CONDITION, Kind.FINDING, Kind.DRUG, Kind.PROCEDURE, Kind.ORGANISM)
_THRESHOLDS = (0.7, 0.75, 0.8, 0.85, 0.88, 0.9, 0.92, 0.95)

Queries = list[tuple[str, str]]


def hold_out(whole: Base, path: Path, concepts: int, queries: int, seed: int) -> tuple[Queries, Queries]:
    """Write the sample. Returns the held-out (synonym, concept)s, and those of concepts outside it."""
    terms = defaultdict(list)
    for term, concept in whole.terms():
        if whole.kind(concept) in _KINDS and not is_acronym(term):
            terms[concept].append(term)
    chance = random.Random(seed)
    order = chance.sample(sorted(terms), len(terms))

    def synonyms(among: list[str], count: int) -> Queries:
        spare = ((c, [t for t in terms[c] if key(t) != key(whole.label(c))]) for c in among if terms[c][1:])
        return [(chance.choice(found), concept) for concept, found in spare if found][:count]

    held, absent = synonyms(order[:concepts], queries), synonyms(order[concepts:], queries // 2)
    writer, taken = Writer("sample"), set(held)
    for concept in order[:concepts]:
        writer.concept(concept, whole.label(concept), whole.kind(concept))
        for term in terms[concept]:
            if (term, concept) not in taken:
                writer.term(concept, term)
    writer.write(path)
    return held, absent


def longest_parts(terminology: Terminology, text: str) -> list[str]:
    matches = sorted(terminology.find(text), key=lambda match: match.first - match.last)
    return list(dict.fromkeys([*terminology.lookup(text), *(c for match in matches for c in match.concepts)]))


def accuracy(held: Queries, answers: list[list[str]]) -> dict[str, float]:
    def within(depth: int) -> float:
        right = sum(concept in found[:depth] for (_, concept), found in zip(held, answers, strict=True))
        return round(right / len(held), 3)

    return {"top1": within(1), "top5": within(5)}


def at_threshold(least: float, queries: Queries, nearest: list[Candidate], held: int) -> dict[str, float]:
    """`kin` also takes a link to an ancestor or a descendant: it serves relevance, which is all that a link is for."""
    above = open_terminology().broader
    links = [
        (want, got.concept) for (_, want), got in zip(queries, nearest, strict=True) if got.score >= least
    ]
    exact = sum(want == got for want, got in links)
    kin = sum(got in above(want) or want in above(got) for want, got in links)
    return {
        "links": len(links),
        "precision": round(exact / max(1, len(links)), 3),
        "precision_kin": round(kin / max(1, len(links)), 3),
        "recall": round(exact / held, 3),
    }


def measure(folder: Path, model: str, concepts: int, queries: int, seed: int) -> dict[str, Any]:
    path = folder / "sample.terminology"
    held, absent = hold_out(Base(open_terminology().path), path, concepts, queries, seed)
    sample = Terminology(Base(path))
    started = time.perf_counter()
    embedded = embed(sample, model)
    seconds = time.perf_counter() - started
    found = open_linker(sample).candidates([text for text, _ in held + absent], 5)
    nearest = [candidates[0] for candidates in found]
    return {
        "model": model,
        "sample": {"seed": seed, "concepts": concepts, "terms": embedded.terms},
        "queries": {"held_out": len(held), "outside": len(absent)},
        "dictionary": accuracy(held, [list(sample.lookup(text)) for text, _ in held]),
        "dictionary_longest_part": accuracy(held, [longest_parts(sample, text) for text, _ in held]),
        "linker": accuracy(held, [[each.concept for each in answer] for answer in found[: len(held)]]),
        "thresholds": {
            least: at_threshold(least, held + absent, nearest, len(held)) for least in _THRESHOLDS
        },
        "embed_seconds": round(seconds),
        "embeddings_mb": round(embedded.path.stat().st_size / 2**20, 1),
        "hardware": hardware(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--model", default=SAPBERT)
    parser.add_argument("--concepts", type=int, default=6000)
    parser.add_argument("--queries", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder), **vars(parser.parse_args())), indent=1))


if __name__ == "__main__":
    main()
