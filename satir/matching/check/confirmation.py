"""Has Z3 check, on the background thread, the verdicts that the evaluator foresaw."""

from collections.abc import Callable, Iterable

from satir.logic.solver import solver
from satir.matching.background import begin
from satir.matching.check.case import Case


def confirming(cases: Iterable[Case]) -> Callable[[], bool]:
    """Starts Z3. The function that is returned gives each case Z3's verdict, and says whether all were as foreseen."""
    asked = {case: case.scripts() for case in cases if case.foreseen}
    if not asked:
        return lambda: True
    scripts = [script for each in asked.values() for script in each.values()]
    finish = begin(lambda: solver().check_each(scripts))

    def confirmed() -> bool:
        outcomes = iter(finish())
        agreed = [case.confirm({key: next(outcomes) for key in each}) for case, each in asked.items()]
        return all(agreed)

    return confirmed
