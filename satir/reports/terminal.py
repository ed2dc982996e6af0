"""A patient's list as a research coordinator reads it, and as a TREC run."""

from collections.abc import Iterator, Sequence

from satir.matching.case import Status, Verdict
from satir.matching.results import Criterion, Match, Matches, Quote
from satir.reports.lines import clip, counted, spoken, wrap
from satir.trials.reading import Side

NOTICE = "This is pre-screening. The study team decides who is eligible."

_SHOWN = 4
_LENGTH = 130
_INDENT = " " * 5


def matches_text(result: Matches, *, whole: bool = False) -> Iterator[str]:
    """With `whole`, every criterion in full; otherwise the first few of each kind."""
    funnel = result.funnel
    yield wrap(
        f"Patient {result.patient}: {len(result.matches):,} of {counted(funnel.trials, 'trial')} listed"
    )
    if result.inferred:
        yield wrap(f"The record names no diagnosis. Assumed for the search: {', '.join(result.inferred)}.")
    for rank, match in enumerate(result.matches, 1):
        yield ""
        yield from _match(rank, match, whole)
    yield ""
    if not funnel.relevant and not result.matches:
        yield wrap(
            "No trial in the index is about this patient's problems. `satir facts` shows what was read."
        )
    shown = sum(match.verdict is Verdict.INELIGIBLE for match in result.matches)
    if not shown and (out := funnel.candidates - funnel.past_gate + funnel.verdicts[Verdict.INELIGIBLE]):
        yield wrap(
            f"Ruled out on the way: {counted(out, 'relevant trial')}. --ineligible lists them, with reasons."
        )
    if funnel.capped:
        yield wrap(
            f"Only the best {funnel.candidates:,} of {funnel.relevant:,} relevant trials were considered, and "
            "others might belong on this list. Raise --candidates, or pass --candidates all."
        )


def trec_run(result: Matches) -> Iterator[str]:
    patient = "_".join(result.patient.split())
    for rank, match in enumerate(result.matches, 1):
        yield f"{patient} Q0 {'_'.join(match.trial.split())} {rank} {match.score:.6f} satir"


def _match(rank: int, match: Match, whole: bool) -> Iterator[str]:
    length = None if whole else _LENGTH
    yield wrap(f"{match.verdict.upper()}  {match.trial}  {match.title}", f"{rank:>3}. ")
    about = [
        spoken(match.status or "status not given"),
        match.cohort and f"cohort: {match.cohort}",
        match.url,
    ]
    yield wrap(" | ".join(filter(None, about)), _INDENT)
    yield from _block("Found by", [_quoted(match.found_by)] if match.found_by else [], whole)
    against = [_against(each, length) for each in match.criteria if each.needs]
    yield from _block("Ruled out" if match.verdict is Verdict.INELIGIBLE else "Doubtful", against, whole)
    if whole or match.verdict is not Verdict.INELIGIBLE:
        assumed = [each for each in match.assumptions if whole or each.against or each.evidence]
        yield from _block("Assumed", [_cited(each.text, each.evidence) for each in assumed], whole)
        met = [each for each in match.criteria if each.status is Status.PASSED]
        yield from _block("Met", [_cited(_stated(each, length), each.evidence) for each in met], whole)
        yield from _block("To check", [clip(each.text, length) for each in match.questions], whole)
    if whole:
        waived = [each.text for each in match.criteria if each.status is Status.WAIVED]
        yield from _block("Waived", waived, whole)
    noted = [f"{clip(each.text, 60)}: {each.remark}" for each in match.criteria if each.remark]
    yield from _block("Note", [*match.remarks, *noted], whole)


def _block(heading: str, items: Sequence[str], whole: bool) -> Iterator[str]:
    shown = (
        items if whole or len(items) <= _SHOWN + 1 else [*items[:_SHOWN], f"and {len(items) - _SHOWN} more"]
    )
    for number, item in enumerate(shown):
        yield wrap(item, f"{_INDENT}{'' if number else heading:<10}- ")


def _stated(criterion: Criterion, length: int | None) -> str:
    return f"{'Excludes: ' if criterion.side is Side.EXCLUSION else ''}{clip(criterion.text, length)}"


def _against(criterion: Criterion, length: int | None) -> str:
    text = f"{_stated(criterion, length).rstrip('.')}. Needs {clip(criterion.needs or '', length)}"
    return _cited(text, criterion.evidence)


def _cited(text: str, evidence: Sequence[Quote]) -> str:
    return f"{text} (record: {_quoted(evidence)})" if evidence else text


def _quoted(evidence: Sequence[Quote]) -> str:
    return ", ".join(dict.fromkeys(f"“{clip(quote.text, 80)}”" for quote in evidence))
