"""Intervals from four counts."""

from collections import Counter
from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy.stats import binom

from fourfold._analyses.estimators.counts import CountEstimator
from fourfold._analyses.questions.scenario import StatedTest
from fourfold._analyses.questions.true_prevalence import true_prevalence
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import SAMPLE, Cells, Population
from fourfold._stats.inference import Inference
from simulation import ledger as required
from simulation.ledger import Ledger, Line
from simulation.populations import true_cells
from simulation.sampling import PLAIN, generator

_RUNS = 1000
_SIZES = (10, 20, 50, 100, 300, 1000)
_TESTS = ((0.7, 0.7), (0.9, 0.8), (0.8, 0.98), (0.95, 0.95))
_RARE = Population(0.03)
_DRAWN = ("f1", "mcc", "kappa", "youden", "lift")
_TABLE_LINES = (
    (Line("Jeffreys draws", required.JEFFREYS), "wilson", SAMPLE, _DRAWN),
    (Line("Jeffreys draws, stated prevalence", required.JEFFREYS), "wilson", _RARE, ("accuracy", "f1", "mcc")),
    (Line("Likelihood and odds ratios", required.RATIOS), "wilson", SAMPLE, ("lr_positive", "lr_negative", "dor")),
    (Line("Predictive values, stated prevalence", required.RATIOS), "wilson", _RARE, ("ppv", "npv")),
    (
        Line("Wilson, predictive values and accuracy", required.PROPORTIONS),
        "wilson",
        SAMPLE,
        ("ppv", "npv", "accuracy"),
    ),
    (Line("Bootstrap, counts"), "bootstrap", SAMPLE, ("sensitivity", "ppv", "f1", "mcc", "lr_positive")),
)


def _outcomes(trials: int, share: float) -> Iterator[tuple[int, float]]:
    chances = binom.pmf(np.arange(trials + 1), trials, share)
    return ((hits, chance) for hits, chance in enumerate(chances.tolist()) if chance > 1e-10)


def proportions(ledger: Ledger) -> None:
    lines = {"wilson": Line("Wilson", required.PROPORTIONS), "exact": Line("Clopper-Pearson", required.EXACT)}
    for trials, share, interval in product(_SIZES, (0.5, 0.7, 0.8, 0.9, 0.95, 0.99), lines):
        for hits, chance in _outcomes(trials, share):
            source = CountEstimator(Cases.of_counts(Cells(hits, trials - hits, 0, 0)), Inference(interval=interval))
            ledger.cover(
                lines[interval], f"{share} of {trials}", source.estimate(METRICS["sensitivity"]), share, chance
            )

    line = Line("Rogan-Gladen", required.PROPORTIONS)
    for tested, prevalence, accuracy in product((30, 200, 2000), (0.01, 0.1, 0.4), _TESTS):
        cells = true_cells(*accuracy, prevalence)
        for hits, chance in _outcomes(tested, cells.tp + cells.fp):
            estimate = true_prevalence(hits, tested, StatedTest(*accuracy), Inference()).true
            ledger.cover(line, f"{prevalence} of {tested}, test {accuracy}", estimate, prevalence, chance)


def tables(ledger: Ledger) -> None:
    for design, accuracy in product(PLAIN, _TESTS):
        cells = true_cells(*accuracy, design.prevalence)
        drawn = generator(design, accuracy).multinomial(design.rows, cells, _RUNS)
        truths = {
            (population, name): float(
                METRICS[name].of(true_cells(*accuracy, population.prevalence or design.prevalence))
            )
            for _, _, population, names in _TABLE_LINES
            for name in names
        }
        for table, times in Counter(map(tuple, drawn.tolist())).items():
            calls = Cases.of_counts(Cells(*table))
            sources = {each: CountEstimator(calls, Inference(interval=each)) for each in ("wilson", "bootstrap")}
            for line, interval, population, names in _TABLE_LINES:
                for name in names:
                    estimate = sources[interval].estimate(METRICS[name], population)
                    ledger.cover(line, f"{name}, {design}, test {accuracy}", estimate, truths[population, name], times)
