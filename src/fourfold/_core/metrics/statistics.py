"""The kinds of statistic that a metric can be, beside a formula of the four cells. Each kind has its own interval."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Floats, Numbers
from fourfold._core.summaries.cells import SAMPLE, Population
from fourfold._core.summaries.steps import Steps


class Setting(NamedTuple):
    """What a statistic of a ranking may depend on, beside the data."""

    population: Population = SAMPLE
    min_specificity: float | None = None

    @property
    def most_fpr(self) -> float:
        return 1 - (self.min_specificity or 0)


@dataclass(frozen=True)
class OfRanking:
    """A function of the ROC curve's steps. Its interval comes from draws of the score table."""

    of: Callable[[Sequence[Steps], Setting], Numbers]
    # Where the setting narrows the metric's range.
    span: Callable[[Setting], tuple[float, float]] | None = None
    # The factor and the shift, if this is a linear function of the AUC. It then takes DeLong's interval.
    of_auc: tuple[float, float] | None = None
    # For a maximum: how far noise like a draw's lifts it, given the drawn and the observed steps.
    overshoot: Callable[[Steps, Steps], Numbers] | None = None
    # The least that it can be within bins, if that is not its value with the negatives first.
    least_within_bins: Callable[[Sequence[Steps], Setting], Numbers] | None = None
    needs_negatives: bool = True
    needs_min_specificity: bool = False


@dataclass(frozen=True)
class MeanLoss:
    """The mean over cases of a loss, which is given the outcome (0 or 1) and some probabilities."""

    of: Callable[[int, Floats], Floats]


@dataclass(frozen=True)
class Recalibration:
    """A coefficient of the outcome's logistic regression on the probability's logit."""

    is_slope: bool


@dataclass(frozen=True)
class BinnedGap:
    """The mean distance between predicted and observed risk, over bins. It is biased, and so has no interval."""


OfProbabilities = MeanLoss | Recalibration | BinnedGap


def squared_error(outcome: int, probabilities: Floats) -> Floats:
    """Brier (1950), Monthly Weather Review 78:1."""
    return (probabilities - outcome) ** 2


def log_loss(outcome: int, probabilities: Floats) -> Floats:
    """In nats, and not clipped: a certain, wrong forecast costs infinity."""
    loss: Floats = -np.log(probabilities) if outcome else -np.log1p(-probabilities)
    return loss
