"""Names that are written in pieces: "fracture of the femur", "breast or lung cancer", "hepatitis B or C".

Pieces are joined only where the dictionary has the whole, and a conjunct that means something by itself is left alone,
so "hypertension or diabetic nephropathy" does not become two kidney diseases.
"""

from collections.abc import Iterator
from functools import lru_cache

from msgspec.structs import replace

from satir.language.names import Name, Names
from satir.language.phrases import spellings
from satir.language.qualifiers import DETACHED, read_qualifier
from satir.language.senses import CUES, PLAIN, Sense
from satir.language.tokens import Tokens
from satir.resources import table
from satir.terminology import Kind, Terminology

_SITES = {
    site: row
    for cells in table("pipelines/cues/sites.tsv")
    for row in [spellings(cells["wordings"])]
    for site in row
}
_HEADS = (Kind.CONDITION, Kind.FINDING, Kind.PROCEDURE)
_COORDINATORS = frozenset({"or", "and", "/", ",", "&", "nor"})
_NO_EDGES = PLAIN - {"a", "type"}
_COURSES = ("acute", "chronic")
_SIDES = ("left", "right", "bilateral")
_PREFIXES = {"hypo": "hyper", "hyper": "hypo", "brady": "tachy", "tachy": "brady"}
_HISTOLOGIES = frozenset(
    f"{kind}carcinoma"
    for kind in ("", "adeno", "squamous cell ", "papillary ", "small cell ", "transitional cell ")
)
_SPREAD = frozenset({"metastatic", "metastasis", "metastases", "mets", "lesion", "lesions", "biopsy"})
_LONGEST_CONJUNCT = 4
_LONGEST_LIST = 12


class Composer:
    def __init__(self, terminology: Terminology) -> None:
        self._terminology = terminology
        self._joined = lru_cache(1 << 12)(self._look_up)

    def compose(self, names: Names) -> None:
        for name in names.all():
            if self._terminology.kind(name.sense.concept) in _HEADS and names.at[name.first] is name:
                self._join_site(names, name)
                self._join_course(names, names.at[name.first] or name)
        words = names.tokens.words
        for index in names.tokens.where(_COORDINATORS):
            if words[index - 1] not in _COORDINATORS and not names.at[index]:
                after = _after_coordinator(names.tokens, index)
                self._share_stem(names, index, after)
                self._share_opening(names, index, after)
                if words[after - 1] != ",":
                    self._share_head(names, index, after)

    def _look_up(self, modifier: str, head: str) -> str | None:
        """The concept for a head with its modifier, by any word for the same site."""
        for wording in dict.fromkeys((modifier, *_SITES.get(modifier.lower(), ()))):
            for concept in self._terminology.lookup(f"{wording} {head}"):
                if self._terminology.kind(concept) not in (Kind.ANATOMY, Kind.GENE):
                    return (
                        None
                        if concept in self._terminology.lookup(head)
                        else self._usual(concept, modifier, head)
                    )
        return None

    def _usual(self, concept: str, site: str, head: str) -> str:
        """Sources may hold "femoral fracture" and "femur fracture" as strangers. The noun's stands for both."""
        ancestors = self._terminology.ancestors
        noun = _SITES.get(site.lower(), [site])[0]
        for twin in self._terminology.lookup(f"{noun} {head}")[:1] if noun != site else ():
            strangers = twin not in ancestors(concept) and concept not in ancestors(twin)
            alike = head[:5].lower() in self._terminology.label(twin).lower()
            if strangers and alike and len(ancestors(twin)) > len(ancestors(concept)):
                return twin
        return concept

    def _is_site(self, names: Names, first: int, stop: int) -> bool:
        name = names.at[first]
        if (
            name
            and (name.first, name.stop) == (first, stop)
            and self._terminology.kind(name.sense.concept) is Kind.ANATOMY
        ):
            return True
        return " ".join(names.tokens.words[first:stop]) in _SITES

    def _is_histology(self, concept: str) -> bool:
        return self._terminology.label(concept) in _HISTOLOGIES

    def _join_site(self, names: Names, head: Name) -> None:
        tokens = names.tokens
        written = tokens.written(head.first, head.stop)
        if head.stop - head.first > 1 and _SITES.get(site := tokens.words[head.first], [site])[0] != site:
            usual = self._usual(head.sense.concept, site, tokens.written(head.first + 1, head.stop))
            names.put(head := replace(head, sense=replace(head.sense, concept=usual)))
        linked = tokens.words[head.stop] in ("of", "in", "to", "involving")
        # A histology takes its site by any of its names, and with no preposition: "SCC left tonsil".
        histology = self._is_histology(head.sense.concept) and (not linked or tokens.words[head.stop] == "of")
        if linked or histology:
            index = tokens.skip(head.stop + linked, "the", "his", "her")
            sides = (tokens.words[index],) if tokens.words[index] in _SIDES else ()
            index += len(sides)
            for stop in range(index + 3, index, -1):
                if self._is_site(names, index, stop) and names.can_cover(index, stop):
                    concept = self._joined(tokens.written(index, stop), written)
                    if histology and not concept:
                        label = self._terminology.label(head.sense.concept)
                        concept = self._joined(tokens.written(index, stop), label)
                    if not linked and (
                        tokens.words[stop] in _SPREAD or tokens.words[head.first - 1] in _SPREAD
                    ):
                        break
                    if concept and names.can_cover(head.first, stop):
                        names.put(Name(head.first, stop, Sense(concept, head.sense.approximate, sides)))
                        return
        before = names.at[head.first - 1]
        first = before.first if before else head.first - 1
        if self._is_site(names, first, head.first) and names.can_cover(first, head.stop):
            concept = self._joined(tokens.written(first, head.first), written)
            if concept:
                names.put(Name(first, head.stop, replace(head.sense, concept=concept)))

    def _join_course(self, names: Names, name: Name) -> None:
        """Make "chronic HCV infection" the concept that "chronic hepatitis C" is."""
        course = names.tokens.words[name.first - 1]
        if course in _COURSES and names.can_cover(name.first - 1, name.stop):
            concept = self._joined(course, self._terminology.label(name.sense.concept))
            if concept and name.sense.concept in self._terminology.ancestors(concept):
                names.put(Name(name.first - 1, name.stop, replace(name.sense, concept=concept)))

    def _is_fragment(self, names: Names, first: int, stop: int) -> bool:
        """Whether some words need the rest of a neighbouring name to mean anything."""
        words = names.tokens.words
        if not 0 <= first < stop <= names.tokens.count or not _COORDINATORS.isdisjoint(words[first:stop]):
            return False
        left, right = words[first], words[stop - 1]
        if (
            left in _NO_EDGES
            or right in _NO_EDGES
            or not (left + right).isalnum()
            or not names.can_cover(first, stop)
        ):
            return False
        name = names.at[first]
        if not name or name.stop < stop:
            return True
        kind = self._terminology.kind(name.sense.concept)
        return kind in (Kind.ANATOMY, Kind.ORGANISM) or (
            stop - first == 1 and words[first] in CUES["partial"]
        )

    def _share_stem(self, names: Names, index: int, after: int) -> None:
        """Complete the first half of "hypo- or hyperthyroidism"."""
        words = names.tokens.words
        first = index - 1 - (words[index - 1] == "-")
        other = _PREFIXES.get(words[first])
        if other and words[after].startswith(other) and names.at[after] and names.can_cover(first, index):
            for concept in self._terminology.lookup(words[first] + words[after].removeprefix(other))[:1]:
                names.put(Name(first, index, Sense(concept), True))

    def _share_opening(self, names: Names, index: int, after: int) -> None:
        """Give a conjunct the opening of the name before it: "hepatitis B or C", "fracture of tibia or fibula"."""
        tokens = names.tokens
        model = names.at[index - 1]
        if not model or (model.stop - model.first < 2 and not model.opening):
            return
        openings = (
            [model.opening]
            if model.opening
            else [
                tokens.written(model.first, split)
                for split in range(model.stop - 1, model.first, -1)
                if not tokens.continues(split)
            ]
        )
        start = tokens.skip(after, "the")
        # In "lung disease, cancer" the comma parts two things, while in "fracture of tibia, fibula" it parts two sites.
        if tokens.words[after - 1] == "," and names.at[start] and not self._is_site(names, start, start + 1):
            return
        for stop in range(start + _LONGEST_CONJUNCT, start, -1):
            if not self._is_fragment(names, start, stop) or self._opens_a_name(names, start, stop):
                continue
            for opening in openings:
                concept = self._continued(opening, tokens.written(start, stop))
                if concept and self._is_like(concept, model):
                    names.put(Name(start, stop, Sense(concept), True, opening))
                    return

    def _opens_a_name(self, names: Names, first: int, stop: int) -> bool:
        """Whether a conjunct runs on, as "a" does in "hepatitis B or a tumour"."""
        if names.tokens.written(first, stop) == "a":
            return True
        following = names.at[stop]
        return bool(following and self._is_site(names, first, stop))

    def _continued(self, opening: str, conjunct: str) -> str | None:
        head, preposition, _ = f"{opening} ".partition(" of ")
        return self._joined(conjunct, head) if preposition else self._joined(opening, conjunct)

    def _is_like(self, concept: str, model: Name) -> bool:
        return self._terminology.kind(concept).family is self._terminology.kind(model.sense.concept).family

    def _share_head(self, names: Names, index: int, after: int) -> None:
        """Give conjuncts the head of the name after them: "breast, ovarian or lung cancer"."""
        tokens = names.tokens
        heads = list(self._heads(names, after))
        stop = index
        for _ in range(_LONGEST_LIST if heads else 0):
            stop -= tokens.words[stop - 1] == "-"
            first = self._complete(names, stop, heads, after)
            if first is None:
                # One conjunct that the dictionary lacks does not end the list.
                first = stop - 1
                if not self._is_fragment(names, first, stop):
                    return
            stop = first
            while tokens.words[stop - 1] in _COORDINATORS:
                stop -= 1
            if stop == first:
                return

    def _heads(self, names: Names, after: int) -> Iterator[tuple[int, int]]:
        """The ways to take a head from the last conjunct, the longest first."""
        tokens = names.tokens
        name = names.at[after]
        if not name or name.stop - after < 2 or self._terminology.kind(name.sense.concept) is Kind.ANATOMY:
            start = name.stop if name else tokens.word_end(after)
            start += tokens.words[after] == "type"
            name = names.at[start] if self._is_fragment(names, after, start) else None
        if name and self._terminology.kind(name.sense.concept) not in (Kind.ANATOMY, Kind.GENE):
            for split in range(max(name.first, after + 1), name.stop):
                if tokens.words[split].isalpha() and not tokens.continues(split):
                    yield split, name.stop

    def _complete(self, names: Names, stop: int, heads: list[tuple[int, int]], after: int) -> int | None:
        """Name the conjunct that ends at `stop`, and say where it starts."""
        tokens = names.tokens
        for first in range(stop - _LONGEST_CONJUNCT, stop):
            if not self._is_fragment(names, first, stop):
                continue
            if (qualifier := read_qualifier(tokens, first)) and qualifier[1] in DETACHED:
                continue
            for split, end in heads:
                head = tokens.written(split, end)
                concept = self._joined(tokens.written(first, stop), head)
                last = names.at[split]
                if concept and last and self._is_like(concept, last) and concept != last.sense.concept:
                    names.put(Name(first, stop, Sense(concept), True))
                    if last.first > after and stop - first > 1:  # The "2 diabetes" of "type 1 or 2 diabetes".
                        whole = self._joined(
                            f"{tokens.written(first, stop - 1)} {tokens.written(after, split)}", head
                        )
                        if whole and names.can_cover(after, end):
                            names.put(Name(after, end, Sense(whole)))
                    return first
        return None


def _after_coordinator(tokens: Tokens, index: int) -> int:
    stop = index + 1
    while tokens.words[stop] in _COORDINATORS and stop < index + 4:
        stop += 1
    return stop
