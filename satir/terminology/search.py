"""Finds the concepts for a search text: by id, code, dictionary term or similarity."""

from collections.abc import Callable
from dataclasses import dataclass

from satir.errors import SatirError
from satir.terminology.concepts import Kind
from satir.terminology.linker import embeddings_path, open_linker
from satir.terminology.terminology import Terminology


@dataclass(frozen=True)
class Hit:
    concept: str
    label: str
    kind: Kind
    parents: tuple[str, ...]  # Their labels.
    found_by: str  # "id", "code", "dictionary", "part of the text" or "linker".
    term: str
    score: float | None  # The linker's cosine similarity.
    used: bool  # False for a candidate that the linker would not take.


def search_terminology(
    terminology: Terminology, text: str, nearest: int, on_error: Callable[[SatirError], None]
) -> list[Hit]:
    """Exact hits, then `nearest` of the linker's if there are embeddings. A linker at fault spoils only its own."""

    def hit(concept: str, found_by: str, term: str, score: float | None = None, used: bool = True) -> Hit:
        parents = tuple(map(terminology.label, terminology.parents(concept)))
        kind = terminology.kind(concept)
        return Hit(concept, terminology.label(concept), kind, parents, found_by, term, score, used)

    if text in terminology:
        return [hit(text, "id", text)]
    system, _, code = text.rpartition(":")
    if coded := terminology.by_code("SNOMEDCT" if system in ("", "SCT") else system, code):
        return [hit(coded, "code", text)]
    hits = [hit(concept, "dictionary", text) for concept in terminology.lookup(text)]
    if not hits:
        for match in sorted(terminology.find(text), key=lambda match: match.first - match.last):
            term = text[match.start : match.end]
            hits += (hit(concept, "part of the text", term) for concept in match.concepts)
    if nearest and embeddings_path(terminology).exists():
        try:
            linker = open_linker(terminology)
            for place, near in enumerate(linker.candidates([text], nearest)[0]):
                used = place == 0 and linker.accepts(near)
                hits.append(hit(near.concept, "linker", near.term, round(near.score, 3), used))
        except SatirError as error:
            on_error(error)
    return hits
