"""Reads whom a trial's title says that it is for: the disease's extent and markers, and the setting of treatment.

A title is looser than the criteria, so what is read here is only ever an assumption.
"""

import re
from collections.abc import Callable, Iterator
from functools import cache

from satir.language import Mention, Scanner
from satir.logic.atoms import Aspect, Has, Relation, Within
from satir.logic.formulas import literals
from satir.resources import table
from satir.trials.grammar.study import Study
from satir.trials.reading import Requirement, Side

_OPENS = re.compile(r"\b(?:in|for|with|of|treating|treat|among|against|on)\s+|[:(]\s*", re.IGNORECASE)
_CLOSES = re.compile(
    r"\s*(?:[:;(]|\s[-–—]\s|\b(?:who|whose|that|after|following|treated|receiving|undergoing|using|versus|vs)\b|$)",
    re.IGNORECASE,
)
# "Breast and ovarian cancer" means either.
_AND = re.compile(r"\band(?:/or)?\b|&", re.IGNORECASE)
_SEVERAL = re.compile(
    r"\b(?:other|including|without|cohorts?|basket|solid (?:tumou?r|malignanc))", re.IGNORECASE
)


def read_title(
    title: str, scanner: Scanner, study: Study, read: Callable[[str, Side], Requirement]
) -> tuple[Requirement, ...]:
    """`read` reads one criterion of the trial."""
    if study.prevents or not study.diseases:
        return ()
    found = [read(words, Side.INCLUSION) for words in _population(title, scanner, study)]
    found = [each for each in found if _says_more_than_a_name(each)]
    cancer = study.named("cancer")
    if any(cancer in study.terminology.ancestors(disease) for disease in study.diseases):
        for wordings, unless, side, criterion in _settings():
            if (match := wordings.search(title)) and not unless.search(title):
                found.append(Requirement(match[0], side, read(criterion, side).formula))
    return tuple(found)


def _population(title: str, scanner: Scanner, study: Study) -> Iterator[str]:
    """The words around the title's names of the disease under study."""
    named = [each for each in scanner.scan(title) if type(each) is Mention and study.is_about(each.concept)]
    if named and not _SEVERAL.search(title):
        start = max((each.end() for each in _OPENS.finditer(title, 0, named[0].start)), default=0)
        closing = _CLOSES.search(title, named[-1].end)
        assert closing
        yield _AND.sub("or", title[start : closing.start()])


def _says_more_than_a_name(requirement: Requirement) -> bool:
    """Whether it gives a stage, a qualifier or a marker. The registry's own fields give ages more exactly."""
    return any(
        (type(atom) is Within and atom.measure.aspect is Aspect.STAGE)
        or (type(atom) is Has and (atom.qualifiers or atom.relation is Relation.BIOMARKER))
        for atom, _ in literals(requirement.formula)
    )


@cache
def _settings() -> list[tuple[re.Pattern[str], re.Pattern[str], Side, str]]:
    return [
        (
            re.compile(rf"(?<![\w-])(?:{row['wordings']})\w*", re.IGNORECASE),
            re.compile(row["unless"], re.IGNORECASE),
            Side(row["side"]),
            row["criterion"],
        )
        for row in table("pipelines/cues/title-settings.tsv")
    ]
