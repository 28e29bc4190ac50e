"""Sorting values, by the quickest means on this processor."""

import time
from collections.abc import Callable
from functools import cache

import numpy as np

from fourfold._core.arrays import Array
from fourfold._core.kernels.parallel import in_parallel, shares

_WORTH_THREADS = 1 << 19
_WORTH_POLARS = 1 << 17
_PROBE_SHAPE = (64, 128)
# A whole sort takes about twice as long as short rows do, and 15 times where it is slow.
_SLOW_RATIO = 6


@cache
def numpy_sorts_slowly() -> bool:
    """On AMD's Zen 4, one AVX-512 instruction makes NumPy's sort six times as slow. Short rows do not use it."""
    values = np.sin(np.arange(np.prod(_PROBE_SHAPE)) ** 2.0)

    def seconds(sort: Callable[[], object]) -> float:
        start = time.perf_counter()
        sort()
        return time.perf_counter() - start

    sorts = (lambda: np.sort(values), lambda: np.sort(values.reshape(_PROBE_SHAPE)))
    whole, in_rows = np.min([list(map(seconds, sorts)) for _ in range(3)], axis=0)
    return bool(whole > _SLOW_RATIO * in_rows)


def _polars_runs(values: Array) -> list[Array]:
    """The sorted values in pieces. Polars is quickest on integers, so floats are sorted by their bits."""
    import polars as pl

    is_float = values.dtype.kind == "f"
    # Its own threads would hang in a forked process.
    bits = pl.Series(values.view(f"i{values.itemsize}") if is_float else values).sort(multithreaded=False).to_numpy()
    if not is_float:
        return [bits]
    # Negative floats come first and in reverse, then any NaN that has a sign, then the rest.
    nans, rest = bits.searchsorted([np.array(-np.inf, values.dtype).view(bits.dtype) + 1, 0])
    ordered = bits.view(values.dtype)
    return [ordered[:nans][::-1], ordered[rest:], ordered[nans:rest]]


def sort_in_place(values: Array) -> None:
    if len(values) < _WORTH_POLARS:
        values.sort()
        return
    parts = shares(len(values), _WORTH_THREADS)
    if numpy_sorts_slowly():
        in_parallel(lambda part: np.concatenate(_polars_runs(values[part]), out=values[part]), parts)
        # A stable sort merges the runs that it finds.
        values.sort(kind="stable")
        return
    # One pivot a call: NumPy vectorises only that case.
    for part in parts[:-1]:
        values[part.start :].partition(part.stop - part.start)
    in_parallel(lambda part: values[part].sort(), parts)
