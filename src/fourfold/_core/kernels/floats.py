"""Scores keep their own float type, and meet other numbers as they were written."""

from collections.abc import Sequence

import numpy as np

from fourfold._core.arrays import Array, Floats
from fourfold._core.kernels.parallel import in_parallel, shares

_WORTH_THREADS = 1 << 21


def rounded(thresholds: float | Floats, scores: Floats) -> Floats:
    """Thresholds in the scores' own type, so that a float32 score of 0.7 meets a threshold of 0.7."""
    with np.errstate(over="ignore"):
        return np.atleast_1d(np.asarray(thresholds, dtype=scores.dtype))


def as_written(values: Floats) -> Floats:
    """Narrow floats as the float64 that prints the same, so that a float32 0.7 is 0.7."""
    return values if values.dtype == np.float64 else values.astype(str).astype(float)


def joined(parts: Sequence[Array]) -> Array:
    """Columns end to end. Floats of different widths meet as they were written."""
    is_mixed = parts[0].dtype.kind == "f" and len({part.dtype for part in parts if len(part)}) > 1
    parts = [as_written(part) for part in parts] if is_mixed else parts
    starts = np.cumsum([0, *map(len, parts)])
    if starts[-1] < _WORTH_THREADS:
        return np.concatenate(parts)
    whole = np.empty(starts[-1], np.result_type(*{part.dtype for part in parts}))

    def copy(run: slice) -> None:
        np.concatenate(parts[run], out=whole[starts[run.start] : starts[run.stop]])

    in_parallel(copy, shares(len(parts), 1))
    return whole
