"""Fisher's exact test of a 2×2 table, as twice its smaller tail."""

import math

import numpy as np


def fisher_p(first: int, second: int, third: int, fourth: int) -> float:
    """The cells, row by row."""
    if first * fourth > second * third:
        first, second, third, fourth = second, first, fourth, third
    margins = (first + second, third + fourth, first + third, second + fourth)
    total = sum(margins) // 2
    chance = sum(math.lgamma(n + 1) for n in margins) - sum(
        math.lgamma(n + 1) for n in (first, second, third, fourth, total)
    )
    # Each table further out is a known fraction of the one before, and a few standard deviations hold them all.
    steps = np.arange(min(first, fourth, 20 + 10 * math.isqrt(min(first, fourth)), 10**6), dtype=float)
    further = np.cumprod((first - steps) * (fourth - steps) / ((second + steps + 1) * (third + steps + 1)))
    return min(1.0, 2 * math.exp(min(chance, 0)) * (1 + float(further.sum())))
