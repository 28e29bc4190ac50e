"""Populations of normal scores, whose true figures follow from formulas and quadrature."""

import math
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit, ndtr, ndtri

from fourfold._core.metrics.catalogue import Metric
from fourfold._core.summaries.cells import Cells

MIN_SPECIFICITY = 0.8
_GRID = (np.arange(100_000) + 0.5) / 100_000
_NORMAL = ndtri(_GRID)


def true_cells(sensitivity: float, specificity: float, prevalence: float) -> Cells:
    return Cells(sensitivity, 1 - sensitivity, 1 - specificity, specificity).scaled(prevalence, 1 - prevalence)


@dataclass(frozen=True)
class Marker:
    """Negatives score N(0, 1) and positives N(distance, spread²)."""

    distance: float
    spread: float = 1.0

    @staticmethod
    def with_auc(auc: float, spread: float = 1.0) -> "Marker":
        return Marker(float(ndtri(auc)) * math.hypot(1, spread), spread)

    @property
    def auc(self) -> float:
        return float(ndtr(self.distance / math.hypot(1, self.spread)))

    @property
    def cut(self) -> float:
        """Where calls are made: a little above the middle, so that sensitivity and specificity differ."""
        return 0.6 * self.distance

    def __str__(self) -> str:
        return f"AUC {self.auc:.2f}" + (f" spread {self.spread:g}" if self.spread != 1 else "")

    def scores(self, truth: np.ndarray, noise: np.ndarray) -> np.ndarray:
        return np.where(truth, self.distance + self.spread * noise, noise)

    def sensitivity(self, cut: float | np.ndarray) -> float | np.ndarray:
        return ndtr((self.distance - cut) / self.spread)

    def cells(self, cut: float | np.ndarray, prevalence: float) -> Cells:
        return true_cells(self.sensitivity(cut), ndtr(cut), prevalence)


@cache
def true_value(marker: Marker, metric: Metric, prevalence: float) -> float:
    if metric.needs == "calls":
        return float(metric.of(marker.cells(marker.cut, prevalence)))
    if metric.id == "average_precision":
        cells = marker.cells(marker.distance + marker.spread * _NORMAL, prevalence)
        return float(np.mean(cells.tp / (cells.tp + cells.fp)))
    if metric.id == "partial_auc":
        most_fpr = 1 - MIN_SPECIFICITY
        return float(np.mean(marker.sensitivity(-ndtri(_GRID * most_fpr))) * most_fpr)
    return {"auc": marker.auc, "ks": float(np.abs(marker.sensitivity(_NORMAL) - (1 - _GRID)).max())}[metric.id]


@dataclass(frozen=True)
class Forecaster:
    """Probabilities from a marker of equal spreads. A slope of 1 is calibrated; a lower one is overconfident."""

    marker: Marker
    prevalence: float
    slope: float = 1.0

    def logits(self, scores: np.ndarray) -> np.ndarray:
        return (logit(self.prevalence) + self.marker.distance * (scores - self.marker.distance / 2)) / self.slope


@cache
def true_forecast_value(forecaster: Forecaster, metric: Metric, prevalence: float) -> float:
    positives, negatives = forecaster.logits(_NORMAL + forecaster.marker.distance), forecaster.logits(_NORMAL)

    def mean(among_positives: np.ndarray, among_negatives: np.ndarray) -> float:
        return float(prevalence * among_positives.mean() + (1 - prevalence) * among_negatives.mean())

    if metric.id == "calibration_intercept":
        return brentq(lambda shift: mean(expit(positives + shift), expit(negatives + shift)) - prevalence, -20, 20)
    return {
        "brier": mean(expit(-positives) ** 2, expit(negatives) ** 2),
        "log_loss": mean(np.logaddexp(0, -positives), np.logaddexp(0, negatives)),
        "observed_expected": prevalence / mean(expit(positives), expit(negatives)),
        "calibration_slope": forecaster.slope,
    }[metric.id]
