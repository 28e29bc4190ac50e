"""What will a test of known sensitivity and specificity do in a population?"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from fourfold._analyses.estimators.points import point_estimate
from fourfold._analyses.findings.lessons import population_findings
from fourfold._analyses.records import Baseline, Figures, Finding, finding
from fourfold._core.estimate import Estimate, without_interval
from fourfold._core.metrics.catalogue import FROM_COUNTS, Metric
from fourfold._core.summaries.cells import Cells
from fourfold._stats.resampling.stated_draws import StatedTest as StatedTest
from fourfold._words.message import Message

Combination = Literal["both", "either"]


@dataclass(frozen=True)
class Scenario:
    """`test` is the one given, or the two in `parts` taken together under `rule`."""

    test: StatedTest
    parts: tuple[StatedTest, ...]
    rule: Combination | None
    population: int
    at_prevalence: tuple[Figures, ...]
    break_even: tuple[float, float] | None
    findings: tuple[Finding, ...]


def scenario(parts: Sequence[StatedTest], rule: Combination, prevalences: Sequence[float], population: int) -> Scenario:
    # Decimal fractions, so that 62% of 3,000 is exactly 1,860.
    sensitivities = [Fraction(repr(part.sensitivity)) for part in parts]
    specificities = [Fraction(repr(part.specificity)) for part in parts]
    caught: Fraction | int
    cleared: Fraction | int
    if rule == "both":
        caught, cleared = math.prod(sensitivities), 1 - math.prod(1 - each for each in specificities)
    else:
        caught, cleared = 1 - math.prod(1 - each for each in sensitivities), math.prod(specificities)
    rates = Cells(caught, 1 - caught, 1 - cleared, cleared)
    at_prevalence = tuple(_figures(rates, prevalence, population) for prevalence in prevalences)
    useful = break_even(rates)
    return Scenario(
        StatedTest(float(caught), float(cleared)),
        tuple(parts),
        rule if len(parts) > 1 else None,
        population,
        at_prevalence,
        useful,
        tuple(_findings(at_prevalence, useful, len(parts) > 1)),
    )


def break_even(cells: Cells) -> tuple[float, float] | None:
    """The prevalences between which the test is more accurate than either constant answer."""
    if cells.tp * cells.tn <= cells.fp * cells.fn:
        return None
    tp, fn, fp, tn = cells.scaled(1 / cells.positives, 1 / cells.negatives)
    return float(fp / (fp + tp)), float(tn / (tn + fn))


def _figures(rates: Cells, prevalence: float, population: int) -> Figures:
    positives = Fraction(repr(prevalence)) * population
    cells = Cells(*map(float, rates.scaled(positives, population - positives)))
    metrics = {metric.id: stated_estimate(metric, cells) for metric in FROM_COUNTS}
    return Figures(prevalence, cells, metrics, Baseline.at(prevalence))


def stated_estimate(metric: Metric, cells: Cells) -> Estimate:
    point = point_estimate(metric, cells)
    return point if math.isnan(point.value) else without_interval(point.value, Message("reason.stated"))


def _findings(at_prevalence: Sequence[Figures], useful: tuple[float, float] | None, is_pair: bool) -> Iterator[Finding]:
    for figures in at_prevalence:
        yield from population_findings(figures, alone=len(at_prevalence) == 1)
    yield finding("break_even", low=useful[0], high=useful[1]) if useful else finding("never_breaks_even")
    if is_pair:
        yield finding("independence_assumed")
