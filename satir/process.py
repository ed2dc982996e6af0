"""Settings of the whole process, which a program may make and a library may not."""

import gc
import os


def tune() -> None:
    """Call this before NumPy is imported."""
    # OpenBLAS's idle threads would fight the encoder's.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Matching makes many small objects and next to no cycles. At the default threshold the collector keeps
    # walking the terminology's caches, which costs a tenth of the time and causes the slowest matches.
    gc.set_threshold(50_000)
