"""The charts that pages have open, kept so that an answer or a filter does not have a chart read again.

They are in this process's memory alone. They are few, and each is dropped a set time after its last use, whether or
not another request comes.
"""

import gc
import threading
import time
import weakref
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from satir.patients.chart import Patient

if TYPE_CHECKING:
    from satir.screening.chart_memory import ChartMemory
    from satir.screening.matcher import Matcher

CHARTS = 32
CHARACTERS = 1_000_000  # Of all the charts together, though the latest is kept whatever its length.


@dataclass
class OpenChart:
    patient: Patient
    index: "weakref.ref[Matcher]"
    memory: "ChartMemory"
    facts: list[bytes] = field(default_factory=list)  # The JSON of each, before any answer.
    used: float = 0.0


class OpenCharts:
    def __init__(self, seconds: float) -> None:
        self._seconds = seconds
        self._charts: dict[Hashable, OpenChart] = {}  # The last to be used comes last.
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def __len__(self) -> int:
        return len(self._charts)

    @contextmanager
    def using(self, key: Hashable, matcher: "Matcher", patient: Callable[[], Patient]) -> Iterator[OpenChart]:
        """The chart is taken out while it is used, so no two threads share one."""
        from satir.patients.readings import Readings
        from satir.screening.chart_memory import ChartMemory

        with self._lock:
            self._charts = {at: each for at, each in self._charts.items() if each.index() is matcher}
            chart = self._charts.pop(key, None)
            # An edited chart has most of its documents in common with one that is open.
            others = [] if chart else [each.memory.readings for each in self._charts.values()]
        chart = chart or OpenChart(patient(), weakref.ref(matcher), ChartMemory(Readings(others)))
        try:
            yield chart
        finally:
            if self._seconds and chart.memory.record:
                self._keep(key, chart)

    def clear(self) -> None:
        with self._lock:
            self._charts.clear()
            if self._timer:
                self._timer.cancel()
                self._timer = None

    def _keep(self, key: Hashable, chart: OpenChart) -> None:
        with self._lock:
            chart.used = time.monotonic()
            self._charts.pop(key, None)
            self._charts[key] = chart
            characters = 0
            for age, (at, each) in enumerate(reversed(list(self._charts.items()))):
                characters += len(each.memory.record.text) if each.memory.record else 0
                if age >= CHARTS or (age and characters > CHARACTERS):
                    del self._charts[at]
                elif age:  # Only the latest keeps its trials' checks and its facts' JSON.
                    each.memory.keep_only_reading()
                    each.facts = []
            if self._timer is None:
                self._expire_in(self._seconds)

    def _expire_in(self, seconds: float) -> None:
        self._timer = threading.Timer(seconds, self._expire)
        self._timer.daemon = True
        self._timer.start()

    def _expire(self) -> None:
        with self._lock:
            oldest = time.monotonic() - self._seconds
            self._charts = {key: each for key, each in self._charts.items() if each.used > oldest}
            self._timer = None
            if self._charts:
                self._expire_in(max(1.0, min(each.used for each in self._charts.values()) - oldest))
            quiet = not self._charts
        if quiet:
            gc.collect()  # What refers to itself would otherwise wait for the next busy spell.
