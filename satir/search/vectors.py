"""Trials' sentence vectors in FAISS: an exact search over half-precision copies.

FAISS is imported where it is used, so that the workers that compile trials go without its memory.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

STORED = np.dtype("<f2")


def serialise(batches: Iterable[list[bytes]]) -> NDArray[np.uint8]:
    """An index of the stored vectors, in the order given; empty if there are none."""
    import faiss

    index = None
    for batch in batches:
        vectors = np.frombuffer(b"".join(batch), STORED).reshape(len(batch), -1).astype(np.float32)
        if index is None:
            index = faiss.IndexScalarQuantizer(
                vectors.shape[1], faiss.ScalarQuantizer.QT_fp16, faiss.METRIC_INNER_PRODUCT
            )
        index.add(vectors)
    return np.empty(0, np.uint8) if index is None else np.asarray(faiss.serialize_index(index))


class Vectors:
    def __init__(self, serialised: NDArray[np.uint8]) -> None:
        import faiss

        self._index = faiss.deserialize_index(serialised)

    def nearest(
        self, query: NDArray[np.float32], count: int, among: NDArray[np.intp] | None = None
    ) -> tuple[NDArray[np.intp], NDArray[np.float32]]:
        """The positions of the nearest trials and their cosines, nearest first."""
        import faiss

        # One query gains nothing from OpenMP, whose idle threads spin. The setting belongs to the calling thread.
        faiss.omp_set_num_threads(1)
        selector = None if among is None else faiss.IDSelectorBatch(among)
        only = faiss.SearchParameters(sel=selector)  # type: ignore[call-arg]  # The stubs lack the documented keyword.
        cosines, positions = self._index.search(query[None], min(count, self._index.ntotal), params=only)
        return positions[0], cosines[0]

    def at(self, positions: NDArray[np.intp]) -> NDArray[np.float32]:
        return np.asarray(self._index.reconstruct_batch(positions))
