"""The ROC curve's steps from a single sort, for long arrays of scores that do not tie.

Each score's lowest bit is replaced by its class, so the sorted array itself says where the positives stand.
"""

import math

import numpy as np

from fourfold._core.arrays import Bools, Floats, Ints
from fourfold._core.kernels.ordering import run_starts
from fourfold._core.kernels.parallel import in_parallel, shares, spans
from fourfold._core.kernels.sorting import sort_in_place
from fourfold._core.summaries.steps import Steps

_WORTH_PACKING = 1 << 18
_CACHE_SIZED = 1 << 16
_BLOCK = 1 << 18
_PROBE = 1 << 15
# All but the lowest bit, and the sign: 0.0 and −0.0 tie.
_COMPARED_BITS = (1 << 63) - 2


def untied_steps(truth: Bools, scores: Floats) -> list[Steps] | None:
    """None where the lost bit could matter: a positive within it of another score, or a score that is not finite."""
    size = len(scores)
    if size < _WORTH_PACKING or scores.dtype != np.float64:
        return None
    probe = np.sort(scores[:: size // _PROBE])
    positives = int(np.count_nonzero(truth))
    if len(run_starts(probe)) < len(probe) or positives in (0, size):
        return None
    packed = np.empty(size, dtype=np.int64)

    def pack(part: slice) -> None:
        for chunk in spans(part.stop - part.start, _CACHE_SIZED):
            bits = np.bitwise_and(scores[part][chunk].view(np.int64), -2, out=packed[part][chunk])
            bits |= truth[part][chunk]

    in_parallel(pack, shares(size, _BLOCK))
    sort_in_place(packed.view(float))
    if not all(map(math.isfinite, packed.view(float)[[0, -1]])):
        return None

    def places_in(block: slice) -> Ints | None:
        places = np.flatnonzero((packed[block].astype(np.uint8) & 1).view(bool)) + block.start
        own = packed.take(places)
        # At either end the neighbour wraps round, which can only make this stricter.
        gaps = ((packed.take(places + side, mode="wrap") ^ own) & _COMPARED_BITS for side in (-1, 1))
        return places if all(gap.all() for gap in gaps) else None

    found = in_parallel(places_in, spans(size, _BLOCK))
    steps, below = [], 0
    for places in found:
        if places is None:
            return None
        if len(places):
            tp = np.arange(positives - below, positives - below - len(places), -1, dtype=float)
            fp = np.subtract(size - tp, places, dtype=float)
            steps.append(Steps(np.ones(len(places)), tp, fp, fp, float(positives), float(size - positives)))
            below += len(places)
    return steps
