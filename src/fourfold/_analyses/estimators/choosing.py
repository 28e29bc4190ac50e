"""The one place where `interval` chooses between a statistic's own method, the bootstrap and no interval."""

import math
from collections.abc import Callable

from fourfold._core.estimate import Estimate, has_width, without_interval
from fourfold._stats.inference import Inference
from fourfold._words.message import Message


def with_chosen_interval(
    point: Estimate,
    inference: Inference,
    usual: Callable[[], Estimate],
    resampled: Callable[[], Estimate] | None = None,
) -> Estimate:
    """Where every resample agrees, the bootstrap would claim certainty, so the usual method stands in."""
    if math.isnan(point.value):
        return point
    if not inference.has_intervals:
        return without_interval(point.value, Message("reason.not_asked"))
    if resampled and inference.interval == "bootstrap" and has_width(estimate := resampled()):
        return estimate
    return usual()
