"""Intervals for one proportion. `trials` may be an effective size, and so need not be whole."""

import math

from fourfold._stats.inference import Inference, Limits


def wilson(share: float, trials: float, inference: Inference) -> Limits:
    """Wilson (1927), JASA 22:209, without continuity correction."""
    pull = inference.critical() ** 2 / trials
    centre = share + pull / 2
    margin = math.sqrt(pull * share * (1 - share) + pull**2 / 4)
    return (centre - margin) / (1 + pull) if share > 0 else 0.0, (centre + margin) / (1 + pull) if share < 1 else 1.0


def clopper_pearson(share: float, trials: float, inference: Inference) -> Limits:
    """Clopper and Pearson (1934), Biometrika 26:404."""
    from scipy.special import betaincinv

    hits, misses = share * trials, (1 - share) * trials
    low = float(betaincinv(hits, misses + 1, inference.tail)) if hits > 0 else 0.0
    return low, float(betaincinv(hits + 1, misses, 1 - inference.tail)) if misses > 0 else 1.0


def proportion_limits(share: float, trials: float, inference: Inference) -> tuple[Limits, str]:
    if inference.interval == "exact":
        return clopper_pearson(share, trials, inference), "exact"
    return wilson(share, trials, inference), "wilson"
