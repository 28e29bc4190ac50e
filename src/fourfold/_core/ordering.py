"""Orders and ranks by sorting packed values, which NumPy does several times faster than `argsort`."""

import numpy as np

from fourfold._core.arrays import Array, Ints
from fourfold._core.parallel import in_parallel, shares

_WORTH_THREADS = 1 << 19


def sort_in_place(values: Array) -> None:
    if len(values) <= _WORTH_THREADS:
        values.sort()
        return
    parts = shares(len(values), _WORTH_THREADS)
    # One pivot a call: NumPy vectorises only that case.
    for part in parts[:-1]:
        values[part.start :].partition(part.stop - part.start)
    in_parallel(lambda part: values[part].sort(), parts)


def ordered_bits(values: Array) -> Array:
    """Unsigned integers in the same order as the values, equal where they are equal."""
    if values.dtype.kind != "f":
        return values.astype(np.uint64)
    # Adding zero joins −0.0 to 0.0. Negative floats then have their bits reversed, the others their sign set.
    bits = np.add(values, 0.0, dtype=np.float64).view(np.int64)
    flips = bits >> 63
    flips |= np.int64(-(2**63))
    bits ^= flips
    return bits.view(np.uint64)


def order_of(values: Array) -> Ints:
    """The positions that put floats, or integers from 0 up, in ascending order."""
    if len(values) < 2:
        return np.arange(len(values))
    packed = ordered_bits(values)
    packed -= packed.min()
    position_bits = (len(values) - 1).bit_length()
    dropped_bits = max(0, int(packed.max()).bit_length() + position_bits - 64)
    packed >>= np.uint64(dropped_bits)
    packed <<= np.uint64(position_bits)
    packed |= np.arange(len(values), dtype=np.uint64)
    sort_in_place(packed)
    order: Ints = (packed & np.uint64((1 << position_bits) - 1)).view(np.int64)
    if dropped_bits:
        packed >>= np.uint64(position_bits)
        _repair(order, packed, values)
    return order


def _repair(order: Ints, prefixes: Array, values: Array) -> None:
    """Values that differ only in the dropped bits share a prefix, and may still be out of order."""
    shared = np.flatnonzero(prefixes[1:] == prefixes[:-1])
    wrong = shared[values[order[shared]] > values[order[shared + 1]]]
    if len(wrong):
        broken = prefixes[wrong]
        broken = broken[run_starts(broken)]
        starts, stops = prefixes.searchsorted(broken), prefixes.searchsorted(broken, "right")
        lengths = stops - starts
        places = np.arange(lengths.sum()) + np.repeat(stops - np.cumsum(lengths), lengths)
        order[places] = order[places][values[order[places]].argsort(kind="stable")]


def run_starts(ordered: Array) -> Ints:
    """Where each distinct value of a sorted array first stands."""
    return is_new(ordered).nonzero()[0]


def is_new(ordered: Array) -> Array:
    differs = np.empty(len(ordered), dtype=bool)
    differs[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=differs[1:])
    return differs


def dense_ranks(values: Array) -> tuple[Ints, int]:
    """Each value's rank among the distinct values, from 0, and how many those are. NaNs share the last."""
    if not len(values):
        return np.zeros(0, dtype=np.intp), 0
    if values.dtype.kind != "f" and values.max() < 4 * len(values) + 1024:
        ranks = np.cumsum(np.bincount(values) > 0, dtype=np.int64)
        return (ranks - 1)[values], int(ranks[-1])
    keys = ordered_bits(np.where(np.isnan(values), np.nan, values) if values.dtype.kind == "f" else values)
    order = order_of(keys)
    ranks_in_order = np.cumsum(is_new(keys[order]), dtype=np.int64)
    ranks_in_order -= 1
    ranks = np.empty_like(ranks_in_order)
    ranks[order] = ranks_in_order
    return ranks, int(ranks_in_order[-1]) + 1
