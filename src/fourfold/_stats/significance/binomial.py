"""Exact one-sided binomial tests: the hits that clear a bound, and the cases that give a test its power."""

import numpy as np

from fourfold._core.arrays import Numbers

_MOST_CASES = 10**8
_BATCH = 4096


def upper_tail(hits: Numbers, cases: Numbers, share: float) -> Numbers:
    """The chance of at least this many hits."""
    from scipy.special import betainc

    inside = betainc(np.clip(hits, 1, cases), cases - np.clip(hits, 1, cases) + 1, share)
    return np.where(hits > cases, 0.0, np.where(hits < 1, 1.0, inside))


def hits_to_clear(cases: Numbers, bound: float, alpha: float) -> Numbers:
    """The fewest hits whose one-sided Clopper-Pearson limit reaches the bound; cases + 1 if none does."""
    too_few, enough = np.zeros_like(cases), np.add(cases, 1)
    while np.any(enough - too_few > 1):
        middle = (too_few + enough) // 2
        clears = upper_tail(middle, cases, bound) <= alpha * (1 + 1e-12)
        too_few, enough = np.where(clears, too_few, middle), np.where(clears, middle, enough)
    return enough


def cases_for_power(expected: float, bound: float, alpha: float, power: float) -> tuple[int, int] | None:
    """The fewest cases with this power, and the size from which it always holds. None if past all reason.

    Power rises in a sawtooth, so the two differ. Chernick and Liu (2002), Am Stat 56:149.
    """

    def has_power(cases: Numbers) -> Numbers:
        return upper_tail(hits_to_clear(cases, bound, alpha), cases, expected) >= power

    too_few, enough = 0, 1
    while not has_power(np.array([enough]))[0]:
        too_few, enough = enough, 2 * enough
        if enough > _MOST_CASES:
            return None
    while enough - too_few > 1:
        middle = (too_few + enough) // 2
        too_few, enough = (too_few, middle) if has_power(np.array([middle]))[0] else (middle, enough)
    # The teeth span about one hit's worth of cases, 1 / (expected − bound), to either side of a crossing.
    reach = min(int(8 / (expected - bound)) + 16, 32 * _BATCH)
    cases = np.arange(max(1, enough - reach), enough + reach)
    powered = has_power(cases)
    return int(cases[powered][0]), int(cases[~powered].max(initial=0)) + 1
