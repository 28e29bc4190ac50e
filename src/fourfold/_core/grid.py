"""Fixed, nested bins for scores: a bin is a score's leading bits."""

from dataclasses import dataclass, replace

import numpy as np

from fourfold._core.arrays import Array, Floats
from fourfold._core.ordering import ordered_bits, run_starts

# Dropping more would join the two signs, and NaN with the numbers.
MOST_DROPPED_BITS = 63


@dataclass(frozen=True)
class Grid:
    """The finest grid on which the scores seen so far fill at most `bins` bins.

    It depends on the set of scores alone, so any order or split of the rows ends on the same grid.
    A given threshold, `kept`, is one more edge, so that the table at it is exact.
    """

    bins: int
    dropped_bits: int = 0
    kept: float | None = None

    def bin_of(self, scores: Floats) -> Array:
        return ordered_bits(scores) >> np.uint64(self.dropped_bits)

    def with_(self, other: "Grid | None") -> "Grid":
        """The coarser of two grids."""
        if other is None:
            return self
        return Grid(min(self.bins, other.bins), max(self.dropped_bits, other.dropped_bits))

    def fitted(self, ordered: Floats) -> tuple["Grid", Floats]:
        """The grid for these sorted scores, and the lowest score in each of its bins."""
        keys = self.bin_of(ordered)
        starts = run_starts(keys)
        keys, extra_bits = keys[starts], 0
        if len(starts) > self.bins:
            # Neighbours stay apart as long as the highest bit in which they differ is kept.
            gaps = np.sort(keys[1:] ^ keys[:-1])
            extra_bits = min(int(gaps[-self.bins]).bit_length(), MOST_DROPPED_BITS - self.dropped_bits)
            starts = starts[run_starts(keys >> np.uint64(extra_bits))]
        if self.kept is not None:
            edge = ordered.searchsorted(rounded(self.kept, ordered))
            starts = np.union1d(starts, edge[edge < len(ordered)])
        return replace(self, dropped_bits=self.dropped_bits + extra_bits), ordered[starts]


def rounded(thresholds: float | Floats, scores: Floats) -> Floats:
    """Thresholds in the scores' own type, so that a float32 score of 0.7 meets a threshold of 0.7."""
    with np.errstate(over="ignore"):
        return np.atleast_1d(np.asarray(thresholds, dtype=scores.dtype))
