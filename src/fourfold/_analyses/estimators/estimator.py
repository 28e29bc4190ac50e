"""Any metric of one test, in any population."""

import math
from collections.abc import Iterable
from functools import cached_property

from fourfold._analyses.estimators.costs import CostEstimator
from fourfold._analyses.estimators.counts import CountEstimator
from fourfold._analyses.estimators.operating import OperatingEstimator
from fourfold._analyses.estimators.probabilities import Curves, ProbabilityEstimator
from fourfold._analyses.estimators.scores import ScoreEstimator
from fourfold._analyses.plan import Plan
from fourfold._analyses.records import POPULATION, Baseline, Figures
from fourfold._core.estimate import Estimate, undefined
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.statistics import AtPoint, RowCost
from fourfold._core.summaries.cells import SAMPLE, Cells, Population
from fourfold._core.summaries.evidence import Evidence
from fourfold._words.message import Message

# These also give their own `difference` from another test's.
SelfPairing = CostEstimator | OperatingEstimator | ProbabilityEstimator


class Estimator:
    def __init__(self, evidence: Evidence, plan: Plan) -> None:
        self.evidence = evidence
        self.plan = plan
        self._known: dict[tuple[str, Population], Estimate] = {}

    @cached_property
    def counts(self) -> CountEstimator:
        assert self.evidence.calls is not None
        return CountEstimator(self.evidence.calls, self.plan.inference)

    @cached_property
    def scores(self) -> ScoreEstimator:
        assert self.evidence.ranking is not None
        return ScoreEstimator(self.evidence.ranking, self.plan.inference, self.plan.min_specificity)

    @cached_property
    def probabilities(self) -> ProbabilityEstimator:
        assert self.evidence.ranking is not None
        return ProbabilityEstimator(
            self.evidence.ranking, self.plan.inference, is_shifted=self.plan.shift_probabilities
        )

    def source_of(self, metric: Metric) -> CountEstimator | ScoreEstimator | SelfPairing:
        match metric.statistic:
            case RowCost():
                return CostEstimator(self.evidence, self.plan.inference)
            case AtPoint():
                return OperatingEstimator(self.scores.ranking, self.plan.inference)
        return self.counts if metric.formula else self.scores if metric.needs == "scores" else self.probabilities

    def is_meaningless(self, population: Population) -> bool:
        """Whether this is the prevalence of a sample whose classes were recruited apart."""
        return self.plan.case_control and population.is_sample

    def estimate(self, metric: Metric, population: Population = SAMPLE) -> Estimate:
        if not metric.depends_on_prevalence:
            population = SAMPLE
        elif self.is_meaningless(population):
            return undefined(Message("reason.case_control"))
        key = (metric.id, population)
        if key not in self._known:
            self._known[key] = self.source_of(metric).estimate(metric, population)
        return self._known[key]

    def figures(self, metrics: Iterable[Metric], population: Population = SAMPLE) -> Figures:
        prevalence = population.prevalence_of(*self.evidence.class_totals)
        has_baseline = not (self.plan.agreement or self.is_meaningless(population) or math.isnan(prevalence))
        return Figures(
            prevalence,
            self._cells(population),
            {metric.id: self.estimate(metric, population) for metric in metrics},
            Baseline.at(prevalence) if has_baseline else None,
        )

    def curves(self, population: Population) -> Curves:
        if self.evidence.kind != "probability" or self.plan.agreement or self.is_meaningless(population):
            return Curves()
        return self.probabilities.curves(population)

    def _cells(self, population: Population) -> Cells | None:
        if self.evidence.calls is None:
            return None
        if population.is_sample:
            return self.counts.cells
        cells = population.restate(self.counts.cells)
        if not cells.total > 0:
            return None
        # Rounded, so that an expected 1,860 is not 1,859.9999999999998.
        return Cells(*(float(f"{cell / cells.total * POPULATION:.14g}") for cell in cells))
