"""Finds markers with their results in a text. A bare name has no result, and is left to the dictionary.

    biomarkers := {opening} item {joiner item}
    item       := marker [result] | variant [result] | kind [result]

An item with no marker has the one before it ("EGFR T790M and C797S"). A list ends at its first outcome, which the
items before it share ("ER/PR negative") unless they stand by themselves ("KRAS G12D, BRAF wild type").
"""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from satir.language.biomarkers.lists import Item, Name, read_opening, shared_result
from satir.language.biomarkers.meaning import (
    ANTIBODY,
    EXPRESSION,
    FUSION,
    MARKERS,
    MUTATION,
    POSITIVE,
    markers_of,
)
from satir.language.biomarkers.results import AFTER, Result, kind_by_method, read_result
from satir.language.biomarkers.scores import SCORE_OPENERS, read_score_name
from satir.language.biomarkers.variants import read_variant
from satir.language.lexemes import Biomarker, Mention, Status
from satir.language.phrases import PhraseTable, cue_table, cue_words, spellings
from satir.language.quantities import read_quantity
from satir.language.tokens import Tokens
from satir.terminology import Terminology

_CONTEXT = cue_table("biomarker_context")
_ANTIBODY_NOUNS = cue_words("biomarker_context")["antibody"]
_INSTABILITY = "MSI-H/dMMR"
_JOINERS = (",", "and", "/", "or", "&")
_LONGEST_LIST = 16
_LONGEST_ECHO = 8

Genes = Mapping[int, tuple[int, str]]
"""The dictionary's genes by first token, each with its stop and its concept."""


class BiomarkerReader:
    def __init__(self, terminology: Terminology) -> None:
        self._markers = markers_of(terminology)
        self._names = PhraseTable(
            (wording, (gene, row["says"], row["kind"]))
            for row in MARKERS
            if (gene := self._markers.concept(row["name"]))
            for wording in spellings(row["wordings"])
        )
        self._openers = self._names.openers | SCORE_OPENERS

    def find(self, tokens: Tokens, genes: Genes) -> Iterator[tuple[int, Biomarker | Mention]]:
        """Each marker that has a result, and each name of a marker's score, with its first token."""
        free = 0
        before_numbers = (index - 1 for index in tokens.numbers() if index)  # A variant's first letter.
        for index in sorted({*tokens.where(self._openers), *genes, *before_numbers}):
            if index < free or tokens.continues(index):
                continue
            found: list[tuple[int, Biomarker | Mention]] = []
            if score := read_score_name(tokens, index):
                found = [(index, score)]
            elif (
                tokens.words[index] in self._names.openers
                or index in genes
                or self._lone_variant(tokens, index)
            ):
                found = list(self._read_list(tokens, index, free, genes))
            for first, lexeme in found:
                yield first, lexeme
                free = first + len(lexeme.words)

    def _lone_variant(self, tokens: Tokens, first: int) -> str | None:
        """The gene of a variant that starts here and can be no other's."""
        variant = read_variant(tokens, first) if tokens.words[first + 1][:1].isdigit() else None
        return self._markers.owner(variant[1]) if variant else None

    def _read_name(self, tokens: Tokens, first: int, genes: Genes) -> Name | None:
        listed, symbol = self._names.read(tokens, first), genes.get(first)
        if symbol and any(read_variant(tokens, index) for index in range(first, symbol[0])):
            symbol = None  # A variant's own concept: the gene and the variant are read apart.
        if listed and (not symbol or listed[0] >= symbol[0]):
            return self._with_nouns(tokens, Name(listed[0], *listed[1]))
        return Name(*symbol) if symbol else None

    def _with_nouns(self, tokens: Tokens, name: Name) -> Name:
        """An antibody's name with the nouns that follow it: "anti-dsDNA antibody titer"."""
        while self._markers.usual(name.concept) == ANTIBODY:
            noun = tokens.skip(name.stop, "-")
            if tokens.words[noun] not in _ANTIBODY_NOUNS:
                break
            name = name._replace(stop=noun + 1)
        return name

    def _read_marker(self, tokens: Tokens, first: int, genes: Genes) -> Name | None:
        name = self._read_name(tokens, first, genes)
        if not name or tokens.written(first) == "eGFR":
            return None
        if tokens.continues(name.stop) and not read_variant(tokens, name.stop):
            return None
        opened = tokens.words[name.stop] == "("
        if opened or (name.says == "present" and not name.kind and tokens.words[name.stop] not in _JOINERS):
            # "HER2 (ERBB2)", "del(17p) TP53" and "t(4;14) IGH::FGFR3" each name one thing.
            echo = self._read_name(tokens, name.stop + opened, genes)
            if echo and opened and echo.concept == name.concept and tokens.words[echo.stop] == ")":
                return self._with_nouns(tokens, name._replace(stop=echo.stop + 1))
            if not opened and (stop := _partners_end(tokens, name.stop)):
                return name._replace(stop=stop)
        return name

    def _read_item(self, tokens: Tokens, first: int, genes: Genes, last: Item | None) -> Item | None:
        name = self._read_marker(tokens, first, genes)
        if name is None:
            kind = AFTER.read(tokens, first)
            follows = last and (last.result.named or last.result.status) and last.name.says != "present"
            if kind and (kind[1].role != "kind" or tokens.words[kind[0]] in ("of", "in")):
                return None
            gene = self._lone_variant(tokens, first)
            if last and follows and (kind or read_variant(tokens, first)):
                gene = gene or last.name.concept
            if gene is None:
                return None
            name = Name(first, gene)
        result = Result(name.stop)
        if not self._is_suspended(tokens, name.stop, genes):
            shown = self._markers.shown(name.concept)
            stained = self._markers.usual(name.concept) == EXPRESSION or shown == "HER2"
            result = read_result(tokens, name.stop, shown, stained)
        if name.says in (Status.POSITIVE, Status.NEGATIVE):
            denied = name.says == Status.POSITIVE and result.status in (Status.NEGATIVE, Status.UNKNOWN)
            result = result if denied else replace(result, status=name.says)
        elif name.says == "strict" and not result.kinds:
            return None
        elif name.says == "present" and not result.kinds:
            result = replace(result, kinds=(name.kind or self._markers.usual(name.concept),))
        elif name.kind:
            result = replace(result, modifiers=(*result.modifiers, name.kind))
        if result.stop == first or _is_no_result(tokens, result):
            return None
        return Item(first, name, result, tokens.words[first - 1] != ",")

    def _read_items(self, tokens: Tokens, index: int, genes: Genes) -> list[Item]:
        items: list[Item] = []
        while len(items) < _LONGEST_LIST and (
            item := self._read_item(tokens, index, genes, items[-1] if items else None)
        ):
            if any(each.name.concept == item.name.concept and not each.result.named for each in items):
                break  # "MLH1/PMS2, MLH1 methylated" starts anew.
            items.append(item)
            index = place = item.result.stop + self._is_suspended(tokens, item.result.stop, genes)
            for joiner in _JOINERS:
                index = tokens.skip(index, joiner)
            index = self._partner_start(tokens, place, genes) or index
            if item.result.status or index == place:
                break
        return items

    def _partner_start(self, tokens: Tokens, first: int, genes: Genes) -> int | None:
        """Where the second gene of "FGFR2-BICC1 fusion" starts, given where the first stops."""
        start = tokens.skip(tokens.skip(first, "-", ":", "::"), ":")
        partner = self._read_name(tokens, start, genes) if start > first and tokens.touches(start) else None
        kind = AFTER.read(tokens, tokens.skip(partner.stop, "gene")) if partner else None
        return start if kind and kind[1].kind == FUSION else None

    def _read_list(
        self, tokens: Tokens, first: int, free: int, genes: Genes
    ) -> Iterator[tuple[int, Biomarker]]:
        items = self._read_items(tokens, first, genes)
        if not items:
            return
        marker, result = self._markers.shown(items[0].name.concept), items[0].result
        start, opening = read_opening(tokens, first, free, marker, result.kinds == (MUTATION,))
        if items[0].result.status and tokens.words[first - 1] in ("positive", "negative"):
            start, opening = (
                first,
                Result(first),
            )  # In "HIV negative ANA positive", the first result is another's.
        if opening.status and len(items) > 1 and items[-1].result.status and not items[-1].conjoined:
            items.pop()  # "Positive for ER, HER2 negative" has two results.
        for at, item in enumerate(items):
            result = shared_result(items, at, opening)
            if result.status or result.named:
                begin = item.first if at else start
                status = Status(result.status or Status.POSITIVE)
                qualifiers = self._qualifiers(item.name.concept, result)
                yield (
                    begin,
                    Biomarker(*tokens.span(begin, result.stop), item.name.concept, status, qualifiers),
                )

    def _qualifiers(self, concept: str, result: Result) -> tuple[str, ...]:
        usual = self._markers.usual(concept)
        if self._markers.shown(concept) == _INSTABILITY and result.kinds == ("loss",):
            return (POSITIVE,)
        # A protein's change says more than the DNA's, and is what trials name.
        variants = [name for name in result.variants if not name.startswith("c.")] or result.variants
        kinds = [(FUSION if usual == FUSION else MUTATION) if k == "wild-type" else k for k in result.kinds]
        names = [*variants, *kinds] or [kind_by_method(result.method, usual, self._markers.shown(concept))]
        return self._markers.narrowest(concept, [*names, *result.modifiers])

    def _is_suspended(self, tokens: Tokens, index: int, genes: Genes) -> bool:
        """Whether a hyphen waits for a later word, as in "ER- and PR-positive", and so is no minus."""
        words = tokens.words
        if words[index] != "-" or words[index + 1] not in ("and", "or"):
            return False
        following = self._read_marker(tokens, index + (4 if words[index + 2] == "/" else 2), genes)
        return bool(
            following
            and words[following.stop] == "-"
            and tokens.touches(following.stop + 1)
            and words[following.stop + 1].isalpha()
        )


def _is_no_result(tokens: Tokens, result: Result) -> bool:
    """Whether the words name a drug ("KRAS G12C inhibitor") or go on to a number ("PD-L1 expression < 1%")."""
    following = _CONTEXT.read(tokens, tokens.skip(result.stop, "-"))
    if following and following[1] == "drug":
        return True
    return (
        result.kinds == (EXPRESSION,)
        and not result.status
        and read_quantity(tokens, tokens.skip(result.stop, "of", "in", "(")) is not None
    )


def _partners_end(tokens: Tokens, first: int) -> int | None:
    """Where the genes that gloss a cytogenetic change stop, if an outcome follows them."""
    index = first
    while index < first + _LONGEST_ECHO:
        if index > first and (phrase := AFTER.read(tokens, index)) and phrase[1].role == "outcome":
            return index if not tokens.touches(index) else None
        if not (
            tokens.written(index).isupper() or tokens.words[index] in (":", "/") or tokens.continues(index)
        ):
            return None
        index += 1
    return None
