"""Any metric of four counts, with the interval that suits it."""

import math
from functools import cached_property, partial

from fourfold._analyses.estimators.choosing import with_chosen_interval
from fourfold._analyses.estimators.points import point_estimate
from fourfold._core.estimate import Estimate, with_interval, without_interval
from fourfold._core.metrics.catalogue import PREVALENCE, Metric
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import SAMPLE, Cells, Population
from fourfold._stats.design import effective_size
from fourfold._stats.inference import Inference, Limits
from fourfold._stats.intervals import ratios
from fourfold._stats.intervals.proportions import proportion_limits
from fourfold._stats.resampling.draws import Spread
from fourfold._stats.resampling.table_draws import table_draws
from fourfold._words.message import Message

ONE_CALL = (frozenset(("tp", "fp")), frozenset(("fn", "tn")))


class CountEstimator:
    def __init__(self, calls: Cases, inference: Inference) -> None:
        self.calls = calls
        self.cells = calls.weighted_cells()
        self.inference = inference

    def estimate(self, metric: Metric, population: Population = SAMPLE) -> Estimate:
        population = population if metric.depends_on_prevalence else SAMPLE
        point = point_estimate(metric, self.cells, population)
        if metric == PREVALENCE and population.prevalence is not None and not math.isnan(point.value):
            return without_interval(population.prevalence, Message("reason.stated"))
        usual, resampled = (
            partial(method, metric, population, point.value) for method in (self._usual, self._bootstrap)
        )
        return with_chosen_interval(point, self.inference, usual, resampled)

    def _bootstrap(self, metric: Metric, population: Population, value: float) -> Estimate:
        limits = Spread.over(metric.of(self._resampled, population), self.calls).limits(self.inference)
        return with_interval(value, limits, "bootstrap", metric.range)

    def _usual(self, metric: Metric, population: Population, value: float) -> Estimate:
        limits, method = self._limits(metric, population, value)
        if math.isnan(limits[0]):
            return without_interval(value, Message("reason.one_cluster"))
        suffix = "" if self.calls.frequencies.is_plain else "_effective"
        return with_interval(value, limits, method + suffix, metric.range)

    def _limits(self, metric: Metric, population: Population, value: float) -> tuple[Limits, str]:
        if metric.is_proportion and population.is_sample:
            trials = self.calls[self.calls.is_in(metric.trials)]
            size = effective_size(trials.is_in(metric.hits), trials.frequencies, self.inference)
            return ((size, size), "") if math.isnan(size) else proportion_limits(value, size, self.inference)
        if self.calls.frequencies.is_plain:
            limits, method = self._closed_form(metric, population)
            if limits:
                return limits, method
        return Spread(metric.of(self._drawn, population)).limits(self.inference), "jeffreys"

    def _closed_form(self, metric: Metric, population: Population) -> tuple[Limits | None, str]:
        assert metric.formula is not None
        if metric.interval == "odds_ratio":
            return ratios.odds_ratio(self.cells, self.inference), "woolf"
        if metric.interval == "risk_ratio":
            hits, trials, other_hits, other_trials = (
                part(self.cells) for share in metric.formula.operands for part in share.operands
            )
            return ratios.risk_ratio(hits, trials, other_hits, other_trials, self.inference), "log"
        if metric.is_proportion and metric.trials in ONE_CALL and population.prevalence is not None:
            (hit,), (other,) = metric.hits, metric.trials - metric.hits
            return ratios.predictive_value(self.cells, hit, other, population.prevalence, self.inference), "logit"
        return None, ""

    @cached_property
    def _drawn(self) -> Cells:
        return table_draws(self.calls, self.inference)

    @cached_property
    def _resampled(self) -> Cells:
        return table_draws(self.calls, self.inference, bootstrap=True)
