"""How good predicted probabilities are: their losses, their calibration and their net benefit."""

import math
from dataclasses import dataclass
from functools import partial
from itertools import pairwise

import numpy as np

from fourfold._analyses.estimators.choosing import with_chosen_interval
from fourfold._analyses.estimators.counts import CountEstimator
from fourfold._analyses.estimators.points import empty_class
from fourfold._core.arrays import Floats
from fourfold._core.estimate import Estimate, undefined, with_interval, without_interval
from fourfold._core.metrics.catalogue import METRICS, Metric
from fourfold._core.metrics.statistics import BinnedGap, MeanLoss, Recalibration
from fourfold._core.summaries.cells import Population
from fourfold._core.summaries.ranking import Ranking
from fourfold._core.summaries.tally import Tally
from fourfold._stats.calibration import calibration_fit
from fourfold._stats.forecasts import Forecasts, PerRow
from fourfold._stats.inference import Inference
from fourfold._stats.intervals.proportions import wilson
from fourfold._stats.intervals.wald import log_limits, logit_limits, plain_limits
from fourfold._words.message import Message

_BINS = 10
_DECISION_THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class CalibrationBin:
    """The forecasts above `low` and up to `high`: their share of all, their mean, and what happened."""

    low: float
    high: float
    rows: int
    share: float
    predicted: float
    observed: Estimate


@dataclass(frozen=True)
class NetBenefit:
    threshold: float
    value: float
    treat_all: float


@dataclass(frozen=True)
class Curves:
    """What probabilities add, in one population."""

    calibration: tuple[CalibrationBin, ...] = ()
    net_benefit: tuple[NetBenefit, ...] = ()


class ProbabilityEstimator:
    def __init__(self, ranking: Ranking, inference: Inference) -> None:
        self.ranking = ranking
        self.inference = inference

    def obstacle(self, population: Population) -> Message | None:
        if self.ranking.is_binned:
            return Message("reason.binned")
        positives, negatives = (each.total for each in self.ranking.classes)
        is_lost = math.isnan(population.prevalence_of(positives, negatives)) or population.prevalence is not None
        return empty_class(positives, negatives) if is_lost else None

    def estimate(self, metric: Metric, population: Population) -> Estimate:
        if obstacle := self.obstacle(population):
            return undefined(obstacle)
        forecasts = Forecasts(self.ranking, population)
        match metric.statistic:
            case MeanLoss(loss):
                point = Estimate(value=float(forecasts.mean(loss)))
                usual = partial(self._loss, metric, forecasts, loss, point.value)
                return with_chosen_interval(point, self.inference, usual)
            case Recalibration(is_slope):
                return self._calibration(metric, forecasts, is_slope=is_slope)
            case BinnedGap():
                bins = self.calibration_curve(population)
                error = sum(each.share * abs(each.observed.value - each.predicted) for each in bins)
                return without_interval(error, Message("reason.biased"))
        raise TypeError(f"{metric.id} is no statistic of probabilities")

    def _loss(self, metric: Metric, forecasts: Forecasts, loss: PerRow, value: float) -> Estimate:
        is_bounded = metric.range[1] == 1
        if math.isinf(value):
            return without_interval(value, Message("reason.certain_and_wrong"))
        if forecasts.units < 2:
            return without_interval(value, Message("reason.too_few"))
        margin = self.inference.critical(forecasts.units - 1) * math.sqrt(forecasts.variance_of_mean(loss))
        if margin > 1e-12 * value and value < metric.range[1]:
            limits = (logit_limits if is_bounded else log_limits)(value, margin)
            return with_interval(value, limits, "mean_loss", metric.range)
        if is_bounded:
            return with_interval(value, wilson(value, forecasts.units, self.inference), "wilson", metric.range)
        return without_interval(value, Message("reason.no_spread"))

    def _calibration(self, metric: Metric, forecasts: Forecasts, *, is_slope: bool) -> Estimate:
        if empty := empty_class(*(each.total for each in self.ranking.classes)):
            return undefined(empty)
        negatives, positives = forecasts.span(0), forecasts.span(1)
        if {0.0, 1.0} & {*negatives, *positives}:
            return undefined(Message("reason.certain"))
        is_separated = is_slope and (negatives[1] <= positives[0] or positives[1] <= negatives[0])
        fit = None if is_separated else calibration_fit(forecasts, slope=is_slope)
        if fit is None:
            return undefined(Message("reason.separated"))
        return with_chosen_interval(
            Estimate(value=fit[0]), self.inference, partial(self._wald, metric, forecasts, *fit)
        )

    def _wald(self, metric: Metric, forecasts: Forecasts, value: float, variance: float) -> Estimate:
        is_plain = self.ranking.is_plain and forecasts.population.is_sample
        degrees = math.inf if is_plain else min(each.frequencies.units for each in self.ranking.classes) - 1
        if not variance > 1e-24 or degrees < 1:
            return without_interval(value, Message("reason.too_few"))
        limits = plain_limits(value, self.inference.critical(degrees) * math.sqrt(variance))
        return with_interval(value, limits, "wald" if is_plain else "wald_sandwich", metric.range)

    def calibration_curve(self, population: Population) -> tuple[CalibrationBin, ...]:
        """Ten bins of equal width, each closed at its top; empty ones are left out."""
        tops = self.ranking.held(np.arange(1, _BINS) / _BINS)
        edges = np.nextafter(tops, np.inf, dtype=tops.dtype)
        cases = self.ranking.merged(edges)
        scales = population.scales(*(each.total for each in self.ranking.classes))
        weights, sums = sum(
            scale * _weights_and_sums(tally, edges) for scale, tally in zip(scales, self.ranking.classes, strict=True)
        ) + np.zeros((2, _BINS))
        shares, sums, bins = weights / weights.sum(), sums / weights.sum(), []
        for level in map(int, np.flatnonzero(shares)):
            # What happened in a bin is the PPV of the call "in this bin".
            inside = cases.outputs[0] == level
            observed = CountEstimator(cases.with_outputs(inside).pooled(), self.inference).estimate(
                METRICS["ppv"], population
            )
            share, rows = float(shares[level]), cases.frequencies[inside].rows
            bins.append(
                CalibrationBin(level / _BINS, (level + 1) / _BINS, rows, share, float(sums[level]) / share, observed)
            )
        return tuple(bins)

    def net_benefit(self, population: Population) -> tuple[NetBenefit, ...]:
        """Vickers and Elkin (2006), Med Decis Making 26:565."""
        cells = population.restate(self.ranking.cells_at(self.ranking.held(_DECISION_THRESHOLDS)))
        odds = _DECISION_THRESHOLDS / (1 - _DECISION_THRESHOLDS)
        values = (cells.tp - cells.fp * odds) / cells.total
        treat_all = (cells.positives - cells.negatives * odds) / cells.total
        return tuple(map(NetBenefit, _DECISION_THRESHOLDS.tolist(), values.tolist(), treat_all.tolist()))


def _weights_and_sums(tally: Tally, edges: Floats) -> Floats:
    """Each bin's weight, and its weighted sum of probabilities."""
    bounds = np.concatenate([[0], tally.scores.searchsorted(edges), [tally.frequencies.size]])
    parts = [(tally.frequencies.weights[start:stop], tally.scores[start:stop]) for start, stop in pairwise(bounds)]
    return np.array([(weights.sum(), np.multiply(weights, scores, dtype=float).sum()) for weights, scores in parts]).T
