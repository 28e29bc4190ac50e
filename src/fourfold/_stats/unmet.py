"""What a case would weigh that the sample did not meet, in each cell of a table.

A thin sample of a stratum may well miss its rare cases. Draws add half such a case to each cell that the stratum
could hold, which is Jeffreys' prior at the stratum's weight.
"""

from dataclasses import replace

import numpy as np

from fourfold._core.arrays import Bools, Floats, Ints
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.frequencies import Frequencies, pool, ratio
from fourfold._core.summaries.sampling import APART, PLAUSIBLE, heavy_of


def unmet_by_class(cell: Ints, class_of_cell: Bools, frequencies: Frequencies) -> Floats:
    """For cells of which only the class is known."""
    overall = heavy_of(frequencies) or 1.0
    if frequencies.sampling != "class":
        return np.full(len(class_of_cell), overall)
    of_class = frequencies.heavy_in(class_of_cell[cell].astype(int), 2)
    return np.where(of_class > 0, of_class, overall).take(class_of_cell.astype(int))


def unmet_by_call(calls: Cases) -> Floats:
    """For the table of the truth and each test's call, positive first: TP, FN, FP, TN for one test."""
    frequencies, tests = calls.frequencies, len(calls.outputs)
    patterns, pattern = 2**tests, np.zeros(frequencies.size, dtype=np.intp)
    for each in calls.outputs:
        pattern = 2 * pattern + ~each
    cell = ~calls.truth * patterns + pattern
    usual = unmet_by_class(cell, np.arange(2 * patterns) < patterns, frequencies)
    if frequencies.weight is None or frequencies.sampling != "output":
        return usual
    of_call = frequencies.heavy_in(pattern, patterns)
    seen = np.maximum(of_call, _could_have_held(calls, pattern))
    unmet = np.tile(np.where(of_call > 0, seen, _of_unseen(calls, usual[0])), (2, 1))
    # Where a class is the lighter one under every call, the sampling went by class too. Under one call alone it
    # may only be that its cases were all met in a fully labelled stratum.
    (held,), pooled = pool([cell[frequencies.weight > 0]], _unclustered(frequencies[frequencies.weight > 0]))
    own, light = np.zeros((2, 2 * patterns))
    own[held], light[held] = pooled.heavy_weights, pooled.light_weights
    own, other = own.reshape(2, -1), light.reshape(2, -1)[::-1]
    has_both = (own > 0).all(axis=0)
    is_lighter = (own * APART < other)[:, has_both].all(axis=1, keepdims=True) & (has_both.sum() > 1)
    # Its thinnest stratum may be unmet, but the other class shows how thin that is.
    scale = ratio(own, own[::-1]).max(axis=1, keepdims=True)
    unmet = np.where(is_lighter, np.maximum(own, scale * unmet), unmet)
    if tests == 2:
        # A class that is the heavier one where the tests disagree one way may be so where they disagree the other way.
        mirrored = np.minimum(own, ratio(own, own[::-1]) * unmet[:, ::-1])[:, 2:0:-1]
        unmet[:, 1:3] = np.maximum(unmet[:, 1:3], mirrored)
    return unmet.ravel()


def _could_have_held(calls: Cases, pattern: Ints) -> Floats:
    """For each pattern: the heavy weight of the sampled test's call, if its rows are few enough to lack it by chance.

    The sampled test is the one whose calls part the weights most.
    """
    frequencies, tests = calls.frequencies, len(calls.outputs)
    sides = [(~each).astype(int) for each in calls.outputs]
    heavies = np.array([frequencies.heavy_in(each, 2) for each in sides])
    test = int(ratio(heavies.max(axis=1), heavies.min(axis=1)).argmax())
    squares, rows = (np.bincount(sides[test], each, 2) for each in (frequencies.squared_weights, frequencies.counts))
    light_share = (1 - ratio(squares, rows * heavies[test] ** 2)).clip(0)
    side = (np.arange(2**tests) >> (tests - 1 - test)) & 1
    is_plausible = light_share[side] ** np.bincount(pattern, frequencies.counts, 2**tests) >= PLAUSIBLE
    return np.where(is_plausible, heavies[test, side], 0)


def _unclustered(frequencies: Frequencies) -> Frequencies:
    return replace(frequencies, cluster=None)


def _of_unseen(calls: Cases, overall: float) -> Floats:
    """For each pattern of calls that nobody had: what a test's call implies, if its calls have one weight each."""
    frequencies, weights = calls.frequencies, np.full((2,) * len(calls.outputs), overall)
    for test, called in enumerate(calls.outputs):
        heavy = frequencies.heavy_in((~called).astype(int), 2)
        if (
            heavy.all()
            and (frequencies.light_weights * APART >= heavy[(~called).astype(int)] * (frequencies.weights > 0)).all()
        ):
            weights = np.minimum(weights, heavy.reshape([2 if axis == test else 1 for axis in range(weights.ndim)]))
    return weights.ravel()


def unmet_by_level(level: Ints, truth: Bools, levels: int, frequencies: Frequencies) -> tuple[Floats, Floats]:
    """For a score's table, negatives' levels first: the cases to add to each cell, and their weights.

    Each class has half a case at each end. Where sampling did not go by class, the one at the heavy end is instead
    spread over the scores that the heavy rows have: an unmet case is no likelier to rank below them than among them.
    """
    ends = np.bincount([0, levels - 1], minlength=levels) / 2
    usual = unmet_by_class(truth * levels + level, np.arange(2 * levels) >= levels, frequencies)
    if frequencies.weight is None or frequencies.sampling == "class":
        return np.tile(ends, 2), usual
    squares, of_level = np.bincount(level, frequencies.squared_weights, levels), frequencies.heavy_in(level, levels)
    # A level with no row goes by the nearest below it that has one.
    nearest = of_level[np.maximum.accumulate(np.arange(levels) * (of_level > 0))]
    weights = np.where(nearest > 0, nearest, usual[0])
    if frequencies.sampling == "any":
        weights[-1] = usual[0]
    ends[0] *= min(1.0, weights[of_level > 0].min() / weights[0])
    return np.tile(ends + squares / (2 * squares.sum()), 2), np.tile(weights, 2)
