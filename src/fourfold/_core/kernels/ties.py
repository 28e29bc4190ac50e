"""Counting the classes at each of a few distinct scores, by hashing and not by sorting."""

from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Array, Bools, Floats, Ints
from fourfold._core.kernels.ordering import is_new
from fourfold._core.kernels.parallel import in_parallel, shares, spans

_CACHE_SIZED = 1 << 17
_PROBE = 1 << 13
_MOST_LEVELS = _PROBE // 4
# Odd constants with well-mixed bits: the fractions of the golden ratio, √2, √3 and √5.
_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0x6A09E667F3BCC909, 0xBB67AE8584CAA73B, 0x3C6EF372FE94F82B], np.uint64)


class Ties(NamedTuple):
    levels: Floats
    positives: Ints
    negatives: Ints
    uncounted: Ints  # the rows whose score the probe did not see, or whose slot another score took


def count_ties(truth: Bools, scores: Floats) -> Ties | None:
    """None unless a probe finds few distinct scores."""
    as_bits = f"u{scores.itemsize}"
    probe = np.sort(scores[:: max(1, len(scores) // _PROBE)].view(as_bits))
    levels = probe[is_new(probe)].view(scores.dtype)
    if len(levels) > _MOST_LEVELS:
        return None
    bits = min(16, len(levels).bit_length() + 6)

    def slots_of(values: Floats, multiplier: np.uint64, out: Array | None = None) -> Ints:
        hashed = np.multiply(values.view(as_bits), multiplier, out=out, dtype=np.uint64)
        hashed >>= np.uint64(64 - bits)
        slots: Ints = hashed.view(np.int64)
        return slots

    multiplier = max(_MULTIPLIERS, key=lambda each: np.count_nonzero(np.bincount(slots_of(levels, each))))
    # An empty slot holds NaN, which no score equals.
    table = np.full(1 << bits, np.nan, scores.dtype)
    table[slots_of(levels, multiplier)] = levels

    def count(part: slice) -> tuple[Ints, Ints]:
        counts, uncounted = np.zeros(2 * len(table), np.int64), [np.arange(0)]
        hashed, found = np.empty(_CACHE_SIZED, np.uint64), np.empty(_CACHE_SIZED, scores.dtype)
        for chunk in spans(part.stop - part.start, _CACHE_SIZED):
            values = scores[part][chunk]
            slots = slots_of(values, multiplier, hashed[: len(values)])
            missed = (table.take(slots, out=found[: len(values)], mode="wrap") != values).nonzero()[0]
            slots += slots
            slots += truth[part][chunk]
            counts += np.bincount(slots, minlength=len(counts))
            if len(missed):
                np.subtract.at(counts, slots[missed], 1)
                uncounted.append(missed + (part.start + chunk.start))
        return counts, np.concatenate(uncounted)

    counts, uncounted = zip(*in_parallel(count, shares(len(scores), 2 * _CACHE_SIZED)), strict=True)
    negatives, positives = np.sum(counts, axis=0).reshape(-1, 2).T
    return Ties(table, positives, negatives, np.concatenate(uncounted))
