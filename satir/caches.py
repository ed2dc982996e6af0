"""A cache for functions that are called for every word of a text.

A hit is one dictionary look-up. `lru_cache` also reorders a linked list, which takes longer than the look-up.
"""

from collections.abc import Callable, Hashable
from typing import TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


class _Results(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value], limit: int) -> None:
        self._function, self._limit = function, limit

    def __missing__(self, key: Key) -> Value:
        if len(self) >= self._limit:
            self.clear()
        value = self[key] = self._function(key)
        return value


def kept(limit: int) -> Callable[[Callable[[Key], Value]], Callable[[Key], Value]]:
    """Keeps up to so many results of a function of one argument, and then starts afresh."""
    return lambda function: _Results(function, limit).__getitem__
