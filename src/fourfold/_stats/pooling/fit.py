"""The bivariate model's maximum likelihood: the typical logits, their spreads and their correlation."""

import math
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from fourfold._core.arrays import Floats
from fourfold._stats.pooling.likelihood import Calls, of_both_classes
from fourfold._stats.pooling.margin import LARGEST_SD, Margin

# The search is in standard errors, and these are too.
_NUDGE, _FLAT, _NO_SPREAD = 1e-3, 0.02, 0.05
_ITERATIONS = 200
_LARGEST_LOGIT = 50.0
_PERFECT_CORRELATION = 0.999


class Fit(NamedTuple):
    """Sensitivity comes first. What the counts cannot tell is NaN."""

    means: tuple[float, float]
    sds: tuple[float, float]
    correlation: float


def best_fit(classes: tuple[Calls, Calls], margins: tuple[Margin, Margin]) -> Fit | None:
    """None if the search finds no maximum."""
    # A class whose calls are all right, or all wrong, is fitted perfectly at infinity, and says nothing of the other.
    ends = [math.inf if not each.wrong.any() else -math.inf if not each.right.any() else 0.0 for each in classes]
    first, second = (
        Calls(each.right * (not end), each.wrong * (not end)) for each, end in zip(classes, ends, strict=True)
    )
    one, two = margins
    units = np.array([each.standard_error for each in (one, two, one, two, two)])
    start = np.array([one.mean.at(0), two.mean.at(0), one.median_sd, 0, two.median_sd])
    largest = np.array([_LARGEST_LOGIT] * 2 + [LARGEST_SD] * 3)
    nudges = _NUDGE * np.vstack([np.zeros(5), np.eye(5), -np.eye(5)])

    def loss(place: Floats) -> tuple[float, Floats]:
        losses = -of_both_classes(first, second, start + (place + nudges) * units)
        return losses[0] - at_start, (losses[1:6] - losses[6:]) / (2 * _NUDGE)

    at_start = -of_both_classes(first, second, start)
    bounds = list(zip((-largest - start) / units, (largest - start) / units, strict=True))
    found = minimize(
        loss,
        np.zeros(5),
        jac=True,
        method="L-BFGS-B",
        bounds=bounds,
        options={"maxiter": _ITERATIONS, "gtol": 1e-4, "ftol": 1e-12},
    )
    m, n, a, b, c = parameters = start + found.x * units
    if not (np.abs(found.jac).max() < _FLAT and (np.abs(parameters) < 0.999 * largest).all()):
        return None
    sd_one, sd_two = (
        math.nan if end else float(sd) * bool(sd > _NO_SPREAD * unit)
        for sd, unit, end in zip((abs(a), math.hypot(b, c)), units, ends, strict=False)
    )
    correlation = float(a * b / (sd_one * sd_two)) if sd_one > 0 and sd_two > 0 else math.nan
    if abs(correlation) > _PERFECT_CORRELATION:
        correlation = math.copysign(1, correlation)
    return Fit((ends[0] or float(m), ends[1] or float(n)), (sd_one, sd_two), correlation)
