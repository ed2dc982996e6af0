"""Ranges of numbers and of time."""

from math import inf, isinf, nextafter

from msgspec.structs import force_setattr

from satir.logic.nodes import Node

_EXACT = 1e9  # Below it, a number of eighths has at most twelve digits.


def tidy(number: float) -> float:
    """Round away binary noise, so that 90 g/L and 9 g/dL are the same number to Python, SQL and Z3."""
    if -_EXACT < number < _EXACT and number * 8 % 1 == 0:
        return float(number)  # Most limits are whole, and need no rounding.
    return number if isinf(number) else float(f"{number:.12g}")


class Interval(Node, frozen=True):
    """The numbers from `low` to `high`. A single value has both ends equal."""

    low: float = -inf
    high: float = inf
    low_open: bool = False
    high_open: bool = False

    def __post_init__(self) -> None:
        force_setattr(self, "low", tidy(self.low))
        force_setattr(self, "high", tidy(self.high))

    @classmethod
    def point(cls, value: float) -> "Interval":
        return cls(value, value)

    @property
    def first(self) -> float:
        """The least float inside. Ends are tidy, so comparing these is exact."""
        return nextafter(self.low, inf) if self.low_open and self.low != -inf else self.low

    @property
    def last(self) -> float:
        """The greatest float inside."""
        return nextafter(self.high, -inf) if self.high_open and self.high != inf else self.high

    @property
    def empty(self) -> bool:
        return self.first > self.last

    def contains(self, other: "Interval") -> bool:
        return self.first <= other.first and other.last <= self.last

    def overlaps(self, other: "Interval") -> bool:
        return max(self.first, other.first) <= min(self.last, other.last)

    def hull(self, other: "Interval") -> "Interval":
        """The smallest interval that holds both."""
        lower = self if self.first <= other.first else other
        upper = self if self.last >= other.last else other
        return Interval(lower.low, upper.high, lower.low_open, upper.high_open)

    def scaled(self, factor: float, offset: float = 0.0) -> "Interval":
        """The same range in another unit. The factor is positive."""
        return Interval(
            self.low * factor + offset, self.high * factor + offset, self.low_open, self.high_open
        )


class Window(Node, frozen=True):
    """A stretch of time in days before today, `near` <= `far`. The future is negative."""

    near: float
    far: float

    def contains(self, other: "Window") -> bool:
        return self.near <= other.near and other.far <= self.far

    def overlaps(self, other: "Window") -> bool:
        return self.near <= other.far and other.near <= self.far


NOW = Window(0.0, 0.0)
EVER = Window(0.0, inf)

DAYS = {
    "minute": 1 / 1440,
    "hour": 1 / 24,
    "day": 1.0,
    "week": 7.0,
    "month": 365.25 / 12,
    "year": 365.25,
}
