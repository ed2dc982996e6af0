"""Runs work on one background thread, for calls that release Python's lock: Z3 and DuckDB.

The caller never waits for the thread to be free. It does itself any work that the thread has not started.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Item = TypeVar("Item")

_thread = ThreadPoolExecutor(1, "satir-background")


def begin(work: Callable[[], Item]) -> Callable[[], Item]:
    """Start the work, and give the function that finishes it."""
    try:
        future = _thread.submit(work)
    except RuntimeError:  # The main thread has ended, and with it Python's thread pools.
        return work
    return lambda: work() if future.cancel() else future.result()
