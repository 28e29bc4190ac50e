"""What the weights tell of how the rows were sampled."""

import math
from collections.abc import Sequence

import numpy as np

from fourfold._core.arrays import Array, Bools
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.frequencies import Frequencies, Sampling

# Weights this many times apart belong to different strata.
APART = 1.5
# A sample is thin where a case that it did not meet would weigh this many ordinary rows.
THIN = 5
# Below this chance, it is no accident that a sample lacks some kind of row.
PLAUSIBLE = 0.01


def _span(values: Array, among: Bools) -> tuple[float, float]:
    chosen = values[among]
    return (float(chosen.min()), float(chosen.max())) if len(chosen) else (math.inf, -math.inf)


def _overlap(output: Array, first: Bools, second: Bools) -> bool:
    (least, most), (other_least, other_most) = _span(output, first), _span(output, second)
    return least <= other_most and other_least <= most


def _could_reach(output: Array, is_heavy: Bools, frequencies: Frequencies) -> bool:
    """Whether the heavy rows are so few that chance alone could have kept them from outputs that others have."""
    least, most = _span(output, is_heavy)
    beyond = float(frequencies.counts.sum(where=(output < least) | (output > most)))
    heavy_rows = float(frequencies.squared_weights.sum()) / heavy_of(frequencies) ** 2
    return beyond > 0 and bool((1 - beyond / max(frequencies.rows - heavy_rows, beyond)) ** heavy_rows >= PLAUSIBLE)


def samplings_of(cases: Cases, *, has_strata: bool = False) -> tuple[Sampling, ...]:
    """For each test. Where the weights fit sampling by class and by output alike, either could have been."""
    frequencies = cases.frequencies
    by_class: tuple[Sampling, ...] = tuple("class" for _ in cases.outputs)
    if frequencies.weight is None:
        return by_class
    light, heavy, weighs = frequencies.light_weights, frequencies.heavy_weights, frequencies.weight > 0
    classes = cases.truth & weighs, ~cases.truth & weighs
    spans = sorted((_span(light, each)[0], _span(heavy, each)[1]) for each in classes if each.any())
    if not spans or max(each[1] for each in spans) <= spans[0][0] * (1 + 1e-6):
        return by_class
    is_even = all(most <= least * (1 + 1e-6) for least, most in spans)
    if len(spans) == 2 and (is_even or spans[0][1] * APART < spans[1][0]):
        return by_class if all(_overlap(each, *classes) for each in cases.outputs) else tuple("any" for _ in by_class)
    middle = math.sqrt(max(spans[0][0], 0) * max(each[1] for each in spans))
    is_heavy = weighs & (heavy > middle)
    explains = [not _overlap(each, is_heavy, weighs & (light <= middle)) for each in cases.outputs]
    # A stratum that was drawn on something else could hold either call of this test.
    return tuple(
        "output" if own or not (has_strata or any(explains) or _could_reach(each, is_heavy, frequencies)) else "any"
        for own, each in zip(explains, cases.outputs, strict=True)
    )


def heavy_of(*parts: Frequencies) -> float:
    """The heavy weight of all their rows together."""
    blocks = [block for part in parts for _, block in part.blocks()]
    squares = sum(float(block.squared_weights.sum()) for block in blocks)
    return sum(float(np.dot(block.squared_weights, block.heavy_weights)) for block in blocks) / (squares or 1)


def is_thin(classes: Sequence[Frequencies]) -> bool:
    """Whether a class could hold an unmet case that outweighs many of its rows."""
    if classes[0].weight is None:
        return False
    unmet = [heavy_of(*([each] if each.sampling == "class" else classes)) for each in classes]
    return any(weight * each.weighty_rows >= THIN * each.total > 0 for weight, each in zip(unmet, classes, strict=True))
