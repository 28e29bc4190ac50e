"""The variance of an AUC, or of the difference of two, from placement values.

DeLong, DeLong and Clarke-Pearson (1988), Biometrics 44:837. For clusters, Obuchowski (1997), Biometrics 53:567.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Array, Floats
from fourfold._core.cases import Cases
from fourfold._core.mass import Mass
from fourfold._core.ordering import dense_ranks
from fourfold._core.parallel import spans
from fourfold._core.ranking import Ranking
from fourfold._stats.design import degrees_of_freedom, small_sample_factor, sum_of_squares, unit_size

_BLOCK = 1 << 18


class Auc(NamedTuple):
    """An AUC with what its interval needs. `size` is Kish's size of the smaller class."""

    value: float
    variance: float
    size: float
    degrees: float

    @staticmethod
    def of(ranking: Ranking, value: float) -> "Auc":
        """Needs two units of each class."""
        masses = [each.mass for each in ranking.classes]
        return Auc(value, _variance(ranking, value), min(map(unit_size, masses)), degrees_of_freedom(*masses))


def _variance(ranking: Ranking, auc: float) -> float:
    if not ranking.is_plain:
        return sum_of_squares(_influences(ranking, auc))
    positives, negatives = ranking.positives.total, ranking.negatives.total
    among_positives, among_negatives, uncounted = 0.0, 0.0, negatives
    for steps in ranking.steps:
        beaten = 1 - (steps.above + steps.fp) / (2 * negatives)
        among_positives += _weighted_squares(steps.gain, beaten - auc)
        # Negatives between this step and the one below are outranked by its `tp`; tied ones by half its gain.
        between = np.append(uncounted, steps.above[:-1]) - steps.fp
        among_negatives += _weighted_squares(between, steps.tp / positives - auc)
        if steps.above is not steps.fp:
            among_negatives += _weighted_squares(steps.fp - steps.above, (steps.tp - steps.gain / 2) / positives - auc)
        uncounted = float(steps.above[-1])
    among_negatives += uncounted * auc**2
    return among_positives / (positives * (positives - 1)) + among_negatives / (negatives * (negatives - 1))


def _influences(ranking: Ranking, auc: float) -> Iterator[tuple[Mass, Floats]]:
    """Each entry's placement residual over its class's weight, a block at a time."""
    for own, other in (ranking.classes, ranking.classes[::-1]):
        scale = small_sample_factor(own.mass.units) / own.total
        for block in spans(own.mass.size, _BLOCK):
            placement = other.weight_below(own.scores[block]) / other.total
            yield own.mass[block], scale * ((placement if own is ranking.positives else 1 - placement) - auc)


def _weighted_squares(weights: Floats, residuals: Floats) -> float:
    return float(np.einsum("i,i,i->", weights, residuals, residuals))


def placement_residuals(cases: Cases, test: int = 0) -> Floats:
    """For each entry, the share of the other class that it is rightly ordered against, less the AUC."""
    rank, size = dense_ranks(cases.outputs[test])
    slot = 2 * rank + cases.truth
    weight: Array = np.bincount(slot, cases.mass.weights, 2 * size).reshape(size, 2)
    placement = np.cumsum(weight, axis=0)[:, ::-1]
    totals = placement[-1].copy()
    placement -= weight[:, ::-1] / 2
    placement /= totals
    placement[:, 0] = 1 - placement[:, 0]
    placement -= np.einsum("i,i->", weight[:, 1], placement[:, 1]) / totals[0]
    residuals: Floats = placement[rank, cases.truth.view(np.uint8)]
    return residuals


def residual_variance(cases: Cases, residuals: Floats) -> float:
    classes = ((cases.mass[chosen], residuals[chosen]) for chosen in (cases.truth, ~cases.truth))
    return sum_of_squares((mass, each * small_sample_factor(mass.units) / mass.total) for mass, each in classes)
