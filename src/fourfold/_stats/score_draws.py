"""Draws of a score table, merged into blocks so that their cost does not grow with the data."""

from collections.abc import Callable, Sequence

import numpy as np

from fourfold._core.arrays import Array, Floats, Numbers
from fourfold._core.cases import Cases
from fourfold._core.mass import joint_ranks
from fourfold._core.ranking import Ranking, Steps
from fourfold._stats.draws import Spread, cell_draws, repeat
from fourfold._stats.inference import Inference

Statistic = Callable[[Sequence[Steps]], Numbers]
_GAMMA_BLOCKS = 200
_BOOTSTRAP_BLOCKS = 1000
# Two scores have up to the square of this many joint blocks.
_PAIRED_BLOCKS = 80


def _on_levels(statistic: Statistic, weights: Array) -> Numbers:
    """The statistic of weights laid out as the negatives' levels, then the positives'."""
    negatives, positives = np.split(weights, 2, axis=-1)
    return statistic([Steps.of_levels(positives, negatives)])


def _edges(ranking: Ranking, blocks: int) -> Floats:
    """The lowest score is no edge: it would only add an empty level below it."""
    return ranking.spread_cuts(blocks)[1:]


def spread_of(statistic: Statistic, value: float, ranking: Ranking, inference: Inference, *, bootstrap: bool) -> Spread:
    """Draws of a statistic, shifted by the change that merging makes in its estimate."""
    edges = _edges(ranking, _BOOTSTRAP_BLOCKS if bootstrap else _GAMMA_BLOCKS)
    cases, levels = ranking.merged(edges), len(edges) + 1
    cell = cases.truth * levels + cases.outputs[0]
    prior = np.bincount([0, levels - 1, levels, 2 * levels - 1]) / 2
    draw = cell_draws(cell, 2 * levels, cases.mass, None if bootstrap else prior)
    values = repeat(
        lambda rng, times: _on_levels(statistic, draw(rng, times)),
        2 * levels,
        inference.resamples,
        inference.seed,
    )
    shift = value - _on_levels(statistic, np.bincount(cell, cases.mass.weights, 2 * levels))
    return Spread.over(values + shift, cases)


class PairedDraws:
    """Draws of two scores' joint table, kept as each score's own levels."""

    def __init__(self, cases: Cases, rankings: Sequence[Ranking], inference: Inference, *, bootstrap: bool) -> None:
        edges = [_edges(ranking, _PAIRED_BLOCKS) for ranking in rankings]
        levelled = (each.searchsorted(scores, "right") for each, scores in zip(edges, cases.outputs, strict=True))
        self._cases = cases = cases.with_outputs(*levelled).pooled()
        # A quarter of a case of each class in each corner leaves each score with a half at each end.
        corners = np.array(np.meshgrid([0, 1], [0, len(edges[0])], [0, len(edges[1])])).reshape(3, -1)
        truth, *levels = map(np.append, (cases.truth, *cases.outputs), corners)
        cell, cells = joint_ranks([truth, *levels])
        observed, prior = cell[: cases.mass.size], np.bincount(cell[cases.mass.size :], minlength=cells) / 4
        self._split = 2 * (len(edges[0]) + 1)
        margins = np.zeros((cells, self._split + 2 * (len(edges[1]) + 1)))
        for offset, each, level in zip((0, self._split), edges, levels, strict=True):
            margins[cell, offset + truth * (len(each) + 1) + level] = 1
        draw = cell_draws(observed, cells, cases.mass, None if bootstrap else prior)
        self._drawn = repeat(lambda rng, times: draw(rng, times) @ margins, cells, inference.resamples, inference.seed)
        self._observed = np.bincount(observed, cases.mass.weights, cells) @ margins

    def spread_of_difference(self, statistic: Statistic, value: float) -> Spread:
        def difference(weights: Floats) -> Numbers:
            first, second = np.split(weights, [self._split], axis=-1)
            return _on_levels(statistic, first) - _on_levels(statistic, second)

        with np.errstate(all="ignore"):
            return Spread.over(difference(self._drawn) + value - difference(self._observed), self._cases)
