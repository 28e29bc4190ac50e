"""Intervals for risk models where the outcome is rare, and for the differences between two of them."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.special import expit, logit

from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.findings.risks import risk_findings
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.summaries.cells import SAMPLE, Population
from simulation.ledger import Ledger, Line, Required
from simulation.populations import Forecaster, Marker, true_forecast_value
from simulation.sampling import (
    CLUSTERED,
    PLAIN,
    WEIGHTED,
    Clustered,
    Plain,
    Weighted,
    estimator,
    generator,
    paired_on,
    samples,
)

RARE = Population(0.0025)
LOSSES = Required(0.93, 1, 0.91)
OTHERS = Required(0.93, 1, 0.90)
FALSE_ALARMS = Required(0, 0.06, 0.09, is_error_rate=True)
ALWAYS = Required(1, 1, 1)
_MARKERS = (Marker.with_auc(0.8), Marker.with_auc(0.96))
_MEANS = ("brier", "log_loss", "observed_expected")
_ENRICHED = (
    Plain(2500, 0.2),
    Weighted(2500, 0.2, "chance"),
    Weighted(2500, 0.2, "score"),
    Clustered(600, 4, 0.2, "patients", 0.5),
    Clustered(60, 40, 0.2, "sites", 0.2),
)


def _truth(forecaster: Forecaster, name: str, prevalence: float) -> float:
    return true_forecast_value(forecaster, METRICS[name], prevalence)


def _probabilities(forecaster: Forecaster, sample, test: int = 0) -> np.ndarray:
    return expit(forecaster.logits(forecaster.marker.scores(sample.truth, sample.noise[test])))


def _plain_gamma_width(truth: np.ndarray, probabilities: np.ndarray, rng: np.random.Generator) -> float:
    """Of the Brier score's interval from a gamma draw for each row, and half a case at losses 0 and 1."""
    mean = 0.0
    for members, share in ((truth, RARE.prevalence), (~truth, 1 - RARE.prevalence)):
        losses = np.append((probabilities - truth)[members] ** 2, [0, 1])
        weights = rng.standard_gamma(np.append(np.ones(members.sum()), [0.5, 0.5]), (199, len(losses)))
        mean = mean + share * weights @ losses / weights.sum(axis=1)
    return float(np.diff(np.sort(mean)[[4, -5]])[0])


def rare_outcomes(ledger: Ledger, runs: int = 300) -> None:
    """Samples with a fifth positive, judged at 0.25%. The forecasts suit that prevalence, or the sample's."""
    for design, marker, fitted_at in product(_ENRICHED, _MARKERS, (RARE.prevalence, 0.2)):
        forecaster, widths = Forecaster(marker, fitted_at), []
        name = f"{design}, {marker}, fitted at {fitted_at:.2%}"
        kind = "plain rows" if design == _ENRICHED[0] else "weights and clusters"
        for run, sample in samples(design, runs, marker, fitted_at):
            probabilities = _probabilities(forecaster, sample)
            source = estimator(sample.study_of([probabilities], "probability"), run)
            for metric in _MEANS:
                line = Line(f"At 0.25%, {kind}: {metric}", LOSSES)
                ledger.cover(line, name, source.estimate(METRICS[metric], RARE), _truth(forecaster, metric, 0.0025))
            if design == _ENRICHED[0] and run < 50:
                found = source.estimate(METRICS["brier"], RARE)
                widths.append((found.high - found.low, _plain_gamma_width(sample.truth, probabilities, generator(run))))
        if widths:
            ratio = np.divide(*np.mean(widths, axis=0))
            ledger.note(
                Line("At 0.25%: Brier within 1.5 plain gamma widths", ALWAYS), f"{ratio:.2f}, {name}", ratio <= 1.5
            )


def risk_levels(ledger: Ledger, runs: int = 300) -> None:
    """O/E in the sample, shifted probabilities, and how often calibrated ones are called miscalibrated."""
    for design, marker in product((*PLAIN, *WEIGHTED, *CLUSTERED[:5]), _MARKERS[:1]):
        forecaster = Forecaster(marker, design.prevalence)
        for run, sample in samples(design, runs, marker):
            source = estimator(sample.study_of([_probabilities(forecaster, sample)], "probability"), run)
            figures = source.figures([METRICS["observed_expected"], METRICS["calibration_slope"]])
            ledger.cover(Line("O/E", OTHERS), str(design), figures.metrics["observed_expected"], 1)
            is_flagged = any(risk_findings(source.evidence, source.plan, figures, ()))
            ledger.note(Line("Calibrated, yet called miscalibrated"), str(design), is_flagged)
    for marker in _MARKERS:
        forecaster = Forecaster(marker, 0.2)
        for run, sample in samples(_ENRICHED[0], runs // 2, marker):
            given = estimator(sample.study_of([_probabilities(forecaster, sample)], "probability"), run)
            source = Estimator(given.evidence, replace(given.plan, shift_from=sample.truth.mean()))
            # The truth is that of the model as this sample shifted it.
            shifted = Forecaster(marker, expit(logit(0.2) + logit(0.0025) - logit(sample.truth.mean())))
            for metric in _MEANS:
                found, truth = source.estimate(METRICS[metric], RARE), _truth(shifted, metric, 0.0025)
                ledger.cover(Line("Shifted to 0.25%", OTHERS), f"{metric}, {marker}", found, truth)


@dataclass(frozen=True)
class _Rivals:
    first: Marker
    second: Marker
    are_close: bool = False


def risk_differences(ledger: Ledger, runs: int = 200) -> None:
    rivals = (_Rivals(*_MARKERS[:1] * 2), _Rivals(*_MARKERS[1:] * 2, are_close=True), _Rivals(*_MARKERS))
    cases = [(design, SAMPLE) for design in (PLAIN[1], PLAIN[3], WEIGHTED[3], CLUSTERED[0], CLUSTERED[4])]
    for (design, population), pair in product([*cases, (_ENRICHED[0], RARE)], rivals):
        prevalence = population.prevalence or design.prevalence
        forecasters = [Forecaster(marker, prevalence) for marker in (pair.first, pair.second)]
        name = f"{design}, judged at {prevalence:.2%}, {pair.first} and {pair.second}"
        for run, drawn in samples(design, runs, pair):
            sample = drawn.with_close_tests() if pair.are_close else drawn
            outputs = [_probabilities(each, sample, test) for test, each in enumerate(forecasters)]
            study = sample.study_of(outputs, "probability")
            source = paired_on(study, estimator(study, run), estimator(study, run, 1))
            for metric in _MEANS[:2]:
                found = source.estimate(METRICS[metric], population)
                truth = _truth(forecasters[0], metric, prevalence) - _truth(forecasters[1], metric, prevalence)
                ledger.cover(Line("Difference in a loss", OTHERS), f"{metric}, {name}", found, truth)
                if pair.first == pair.second:
                    ledger.reject(Line("Equal losses, found to differ", FALSE_ALARMS), f"{metric}, {name}", found)
