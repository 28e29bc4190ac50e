"""The tuned path for the commonest input: two arrays of 0 and 1."""

import numpy as np

from fourfold._core.arrays import Array
from fourfold._core.cells import Cells
from fourfold._core.parallel import in_parallel, shares, spans
from fourfold._inputs.series import binary

# Each chunk is checked and counted while it is still in the cache.
_CHUNK_BYTES = 1 << 18
_BYTES_WORTH_A_THREAD = 1 << 24


def count_binary(truth: Array, calls: Array) -> Cells | None:
    """The four counts, or None if some value is neither 0 nor 1."""
    width = max(truth.itemsize, calls.itemsize)

    def count(part: slice) -> tuple[int, int, int] | None:
        both = positives = called = 0
        truth_part, calls_part = truth[part], calls[part]
        for chunk in spans(len(truth_part), _CHUNK_BYTES // width):
            is_positive, is_called = binary(truth_part[chunk]), binary(calls_part[chunk])
            if is_positive is None or is_called is None:
                return None
            both += int(np.count_nonzero(is_positive & is_called))
            positives += int(np.count_nonzero(is_positive))
            called += int(np.count_nonzero(is_called))
        return both, positives, called

    parts = in_parallel(count, shares(len(truth), _BYTES_WORTH_A_THREAD // width))
    if None in parts:
        return None
    both, positives, called = map(sum, zip(*filter(None, parts), strict=True))
    return Cells(both, positives - both, called - both, len(truth) - positives - called + both)
