"""An entry's dates as windows of days before today. A year or a month is all of its days."""

from dataclasses import dataclass
from datetime import date
from math import inf

from msgspec.structs import replace

from satir.logic.intervals import EVER, NOW, Window
from satir.patients.chart import Day
from satir.patients.record import Fact
from satir.patients.timeline.ageing import Age, aged
from satir.terminology import Terminology


@dataclass(frozen=True, slots=True)
class Course:
    """When something began and ended, as far as that is known."""

    start: Day | None
    end: Day | None
    today: date

    @property
    def future(self) -> bool:
        return self.start is not None and self.start.first > self.today

    @property
    def ended(self) -> bool:
        return self.end is not None and self.end.first <= self.today

    @property
    def ends_later(self) -> bool:
        return self.end is not None and not self.ended

    @property
    def began(self) -> Window:
        return self.start.window(self.today) if self.start else Window(0.0, inf)

    @property
    def ongoing(self) -> tuple[Window, Window]:
        """The certain and the possible window, if it still goes on."""
        return Window(0.0, self.began.near), Window(0.0, self.began.far)

    @property
    def over(self) -> tuple[Window | None, Window]:
        """The certain and the possible window, if it is over."""
        end = self.end.window(self.today) if self.end else Window(0.0, inf)
        if end.near > self.began.far:
            return None, Window(self.began.near, end.far)  # The dates are the wrong way round.
        far = self.began.near if self.start else end.near
        return Window(end.far, far) if end.far <= far else None, Window(end.near, self.began.far)


def observed(day: Day | None, today: date) -> Window:
    return day.window(today) if day else EVER


def dated(fact: Fact, when: Window, terminology: Terminology) -> Fact:
    """A number as it stands today. However old, it is an entry's own result, and not a history that it tells."""
    stated = replace(fact, certain=None, possible=NOW)
    return replace(next(aged([stated], Age(when), terminology)), historical=fact.historical)
