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
    hits, misses = share * trials, (1 - share) * trials
    low = _beta_quantile(hits, misses + 1, inference.tail) if hits > 0 else 0.0
    return low, _beta_quantile(hits + 1, misses, 1 - inference.tail) if misses > 0 else 1.0


def _beta_quantile(first: float, second: float, chance: float) -> float:
    """SciPy's inverse is far off at some arguments, such as (1000, 9090, 0.975), so it must pass a round trip."""
    from scipy.special import betainc, betaincinv

    quantile = float(betaincinv(first, second, chance))
    if abs(float(betainc(first, second, quantile)) - chance) <= 1e-8 * min(chance, 1 - chance):
        return quantile
    low, high = 0.0, 1.0
    while low < (middle := (low + high) / 2) < high:
        low, high = (middle, high) if float(betainc(first, second, middle)) < chance else (low, middle)
    return high


def proportion_limits(share: float, trials: float, inference: Inference) -> tuple[Limits, str]:
    if inference.interval == "exact":
        return clopper_pearson(share, trials, inference), "exact"
    return wilson(share, trials, inference), "wilson"
