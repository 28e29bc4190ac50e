"""Limits for a difference of independent estimates, from their own. Newcombe (1998), Stat Med 17:873."""

import math

from fourfold._core.estimate import Estimate
from fourfold._stats.inference import Limits


def newcombe_limits(first: Estimate, second: Estimate) -> Limits:
    if first.low is None or first.high is None or second.low is None or second.high is None:
        return math.nan, math.nan
    difference = first.value - second.value
    return (
        difference - math.hypot(first.value - first.low, second.high - second.value),
        difference + math.hypot(first.high - first.value, second.value - second.low),
    )
