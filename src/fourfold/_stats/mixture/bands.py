"""Bands of a score that hold like shares of an even mixture of the two classes."""

import math

import numpy as np

from fourfold._core.arrays import Floats, Ints

MOST_BANDS = 8


def band_count(positives: float, negatives: float) -> int:
    """With few rows to a band the likelihood is too sure of itself: 4 bands for 30 of each class, 8 from 100 up."""
    return min(MOST_BANDS, max(2, math.floor(0.8 * math.sqrt(min(positives, negatives)))))


def band_starts(positives: Floats, negatives: Floats, bands: int) -> Ints:
    """Given each class's weight at ascending levels, the level at which each band begins."""
    mass = (positives / positives.sum() + negatives / negatives.sum()) / 2
    before = np.append(0, mass.cumsum())
    starts = [0]
    # One at a time, so that a score that many rows share leaves the other bands to the rest.
    for left in range(bands, 1, -1):
        later = before[starts[-1] + 1 : -1]
        if len(later):
            goal = before[starts[-1]] + (1 - before[starts[-1]]) / left
            starts.append(starts[-1] + 1 + int(np.abs(later - goal).round(12).argmin()))
    return np.array(starts)
