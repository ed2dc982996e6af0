"""A tumour marker's result, or a genetic variant with its components, to biomarker facts."""

from collections.abc import Iterator

from msgspec.structs import replace

from satir.language import Biomarker, Status
from satir.language.biomarkers.meaning import MUTATION
from satir.logic.atoms import Relation
from satir.logic.intervals import EVER
from satir.patients.coded import Coded, Result
from satir.patients.entries.names import Names
from satir.patients.entries.wording import cues, loinc, written_value
from satir.patients.record import Assertion, Fact
from satir.terminology import Kind


def marker(words: str, names: Names) -> list[Fact]:
    assertions = {Status.POSITIVE: Assertion.PRESENT, Status.NEGATIVE: Assertion.ABSENT}
    return [
        Fact(
            lexeme.concept,
            0,
            0,
            Relation.BIOMARKER,
            assertions[lexeme.status],
            possible=EVER,
            qualifiers=lexeme.qualifiers,
        )
        for lexeme in names.scan(words)
        if isinstance(lexeme, Biomarker) and lexeme.status in assertions
    ]


def variant(report: Result, names: Names) -> Iterator[Fact]:
    components = {loinc(part.coded)[0]: _coded(part) for part in report.components}
    gene = names.single(components.get("gene", Coded()), Kind.GENE)
    value = _coded(report)
    results = (
        cues("result").get(each.lower()) for each in (*value.wordings, *(code.code for code in value.codes))
    )
    result = next(filter(None, results), None)
    if gene is None or result is None:
        return
    symbol, change = names.terminology.label(gene), _short_change(components.get("change", Coded()).name)
    whole_gene = Fact(gene, 0, 0, Relation.BIOMARKER, possible=EVER, qualifiers=(MUTATION,))
    words = f"{symbol} {change} mutation"
    understood = marker(words, names) if change and len(names.scan(words)) == 1 else []
    fact = next(iter(understood), whole_gene)
    narrowed = fact != whole_gene
    details = " ".join(written_value(part).lower() for part in report.components)
    if any(cue in details for cue in cues("harmless")):
        fact = replace(fact, doubt="the variant may not be pathogenic")
    if result == "positive":
        yield fact
    else:
        doubt = "" if narrowed else "only some of the gene's variants may have been sought"
        yield replace(fact, assertion=Assertion.ABSENT, doubt=fact.doubt or doubt)


def _short_change(change: str) -> str:
    """HGVS's "NP_004976.2:p.(Gly12Cys)" as a note's "G12C"."""
    change = change.rpartition("p.")[2].strip("()")
    for name, letter in cues("amino").items():
        change = change.replace(name, letter)
    return change


def _coded(part: Result) -> Coded:
    return part.value if isinstance(part.value, Coded) else Coded()
