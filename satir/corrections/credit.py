"""Which corrections to the terminology had a hand in a criterion's status, so that an explanation can say so."""

from collections.abc import Iterator, Sequence

from satir.corrections.file import Corrections
from satir.terminology import Terminology
from satir.terminology.tokens import fold, words


def credit(
    corrections: Corrections,
    terminology: Terminology,
    texts: Sequence[str],
    asked: Sequence[str],
    stated: Sequence[str],
) -> Iterator[str]:
    """`texts` are the criterion and its quotes, `asked` its concepts, and `stated` those of the record's facts."""
    words = " | ".join(map(_words, texts)) if corrections.alias else ""
    for alias in corrections.alias:
        if _words(alias.text) in words:
            yield f"Your correction: “{alias.text}” means {alias.concept}."
    for edge in corrections.edge:
        kind, parent = terminology.named(edge.concept), terminology.named(edge.is_a or edge.is_not_a or "")
        if any(
            not terminology.ancestors(parent).isdisjoint(broad)
            and any(kind in terminology.ancestors(concept) for concept in narrow)
            for narrow, broad in ((stated, asked), (asked, stated))
        ):
            verb = "is" if edge.is_a else "is not"
            yield f"Your correction: {edge.concept} {verb} a kind of {edge.is_a or edge.is_not_a}."
    for each in corrections.salience:
        if any(terminology.named(each.concept) in terminology.ancestors(concept) for concept in asked):
            yield f"Your correction: a record {'would' if each.salient else 'need not'} mention {each.concept}."


def _words(text: str) -> str:
    return f" {' '.join(norm for norm in map(fold, words(text)) if norm != '-')} "
