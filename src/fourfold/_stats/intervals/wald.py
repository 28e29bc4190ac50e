"""Limits from a standard error: on the estimate's own scale, or on one that keeps them in range."""

import math

from fourfold._stats.inference import Limits

# Past this, exp() overflows; the limit is at the end of its range long before.
_LARGEST_EXPONENT = 700.0


def plain_limits(value: float, margin: float) -> Limits:
    return value - margin, value + margin


def log_limits(value: float, margin: float) -> Limits:
    factor = math.exp(min(margin / value, _LARGEST_EXPONENT))
    return value / factor, value * factor


def logit_limits(value: float, margin: float) -> Limits:
    factor = math.exp(min(margin / (value * (1 - value)), _LARGEST_EXPONENT))
    return value / (value + (1 - value) * factor), value / (value + (1 - value) / factor)
