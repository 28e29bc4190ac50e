"""How much less than their number weighted or clustered rows tell, as a guarantee needs to know it."""

import math

import numpy as np

from fourfold._core.arrays import Array, Floats
from fourfold._core.kernels.ordering import dense_ranks
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.summaries.cells import Cells, Population
from fourfold._core.summaries.ranking import Ranking
from fourfold._core.summaries.tally import Tally
from fourfold._stats.design import unit_size
from fourfold._stats.guarantee import Grain

_SHARES_FROM_TOP = np.array([0.01, 0.03, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1.0])
# More clusters than this are dealt into this many, which are still independent units.
_MOST_UNITS = 1000
_STEP = 1e-6


def _row_weight(squares: Array, weight: Array) -> Floats:
    each: Floats = np.divide(squares, weight, out=np.zeros(np.shape(weight)), where=weight > 0)
    return each


def _sides(tally: Tally, cuts: Floats, values: Array, operation: np.ufunc) -> tuple[Floats, Floats]:
    """The entries' values accumulated at or above each cut, and below it, from the strictest cut."""
    first = tally.scores.searchsorted(cuts[::-1])
    above = operation.accumulate(np.append(values, 0.0)[::-1])[::-1][first]
    return above, operation.accumulate(np.append(0.0, values))[first]


def is_sampled_by_class(ranking: Ranking) -> bool:
    """Whether each class has one weight, and sampling by score would not explain that as well."""
    weights = (_row_weight(each.frequencies.squared_weights, each.frequencies.weights) for each in ranking.classes)
    overlap = ranking.positives.scores[0] <= ranking.negatives.scores[-1]
    return bool(overlap) and all(math.isclose(each[each > 0].min(), each.max(), rel_tol=1e-6) for each in weights)


def weight_grain(ranking: Ranking, cuts: Floats) -> Grain:
    """An unmet case weighs as the heaviest row on its side of the cut; as its class does, if sampling went by class."""
    if ranking.positives.frequencies.weight is None:
        return Grain()
    met: list[Floats] = []
    heaviest: list[tuple[Floats, Floats]] = []
    of_class = []
    for tally in ranking.classes:
        squares, weights = tally.frequencies.squared_weights, tally.frequencies.weights
        met += map(_row_weight, _sides(tally, cuts, squares, np.add), _sides(tally, cuts, weights, np.add))
        each = _row_weight(squares, weights)
        heaviest.append(_sides(tally, cuts, each, np.maximum))
        of_class.append(float(each.max()))
    if is_sampled_by_class(ranking):
        return Grain(Cells(*met), Cells(1.0, 1.0, 1.0, 1.0).scaled(*of_class))
    above, below = np.maximum(*heaviest)
    # Below the lowest score there is no row to go by.
    below = np.where(below > 0, below, max(of_class))
    return Grain(Cells(*met), Cells(above, below, above, below))


def cluster_effect(ranking: Ranking, metric: Metric, population: Population) -> tuple[float, float]:
    """The metric's largest design effect along the curve, by the jackknife, and Kish's degrees of freedom.

    The effect at the chosen cut alone would be lowest just where the sample happens to flatter it.
    """
    if ranking.positives.frequencies.cluster is None:
        return 1.0, math.inf
    used = [
        tally.frequencies
        for tally, cells in zip(ranking.classes, ({"tp", "fn"}, {"fp", "tn"}), strict=True)
        if cells & metric.trials
    ]
    cuts = np.unique([tally.scores_at(_SHARES_FROM_TOP) for tally in ranking.classes])
    cases, levels = ranking.merged(cuts), len(cuts) + 1
    assert cases.frequencies.cluster is not None
    unit, units = dense_ranks(cases.frequencies.cluster)
    unit, units = unit % _MOST_UNITS, min(units, _MOST_UNITS)

    def by_unit(values: Array) -> Floats:
        place = (unit * 2 + cases.truth) * levels + cases.outputs[0]
        fp, tp = (
            np.bincount(place, values, units * 2 * levels)
            .reshape(units, 2, levels)[..., ::-1]
            .cumsum(-1)
            .swapaxes(0, 1)
        )
        return np.array([tp, tp[:, -1:] - tp, fp, fp[:, -1:] - fp])[..., :-1]

    weights, squares = by_unit(cases.frequencies.weights), by_unit(cases.frequencies.squared_weights).sum(axis=1)
    whole = weights.sum(axis=1)
    value, step = metric.of(Cells(*whole), population), _STEP * min(each.total for each in ranking.classes)
    slopes = np.array([metric.of(Cells(*(whole + step * axis[:, None])), population) - value for axis in np.eye(4)])
    of_rows = ((slopes / step) ** 2 * squares).sum(axis=0)
    of_clusters = ((metric.of(Cells(*(whole[:, None] - weights)), population) - value) ** 2).sum(axis=0)
    varies = (np.minimum(value, 1 - value) > _STEP) & np.isfinite(of_clusters) & (of_rows > 0)
    # Where nothing varies, nothing shows how alike a cluster's rows are, so assume that they are copies.
    of_copies = max(each.total**2 / float(each.squared_weights.sum()) / unit_size(each) for each in used)
    effect = float((of_clusters[varies] / of_rows[varies]).max()) * (1 - 1 / units) if varies.any() else of_copies
    return max(effect, 1.0), min(map(unit_size, used)) - 1
