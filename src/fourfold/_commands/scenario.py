"""`scenario`."""

from collections.abc import Mapping
from functools import partial
from typing import Literal

from fourfold._analyses.questions import scenario as analysis
from fourfold._analyses.records import POPULATION, Figures
from fourfold._api.call import Options
from fourfold._api.command import Command
from fourfold._api.declaring import Option, many, one_of, option, required
from fourfold._api.metric_table import MetricTable
from fourfold._api.options.output import Charts, Steps
from fourfold._api.options.population import Prevalences, stated_population
from fourfold._api.public import public
from fourfold._api.result import Result, by_prevalence
from fourfold._api.values import Number, Numbers, Whole
from fourfold._core.errors import refusal, speaking
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.names import find_metric
from fourfold._core.spelling import proportion, whole_number
from fourfold._core.summaries.cells import Population


class ScenarioResult(Result[analysis.Scenario]):
    """What `scenario` returns. `result[name]` is a metric at its prevalence, and `at` gives any other.

    Examples
    --------
    >>> round(ff.scenario(sensitivity=0.62, specificity=0.98, prevalence=0.03).at("50%")["ppv"], 3)
    0.969
    """

    kind = "scenario"

    def _figures(self) -> Mapping[str, Estimate]:
        return by_prevalence([(each.prevalence, each.metrics) for each in self._report.record.at_prevalence])

    @property
    def break_even(self) -> tuple[float, float] | None:
        """The prevalences between which the test is more accurate than either constant answer."""
        return self._report.record.break_even

    def at(self, prevalence: Number) -> MetricTable:
        record = self._report.record
        with speaking(self._report.lang):
            stated = [proportion(prevalence, "prevalence", ends=False)]
        (figures,) = analysis.scenario(record.parts, record.rule or "both", stated, record.population).at_prevalence
        return self._table_of(figures.metrics, partial(_computed, figures))

    def __getitem__(self, name: str) -> Estimate:
        populations = self._report.record.at_prevalence
        with speaking(self._report.lang):
            if len(populations) > 1 and find_metric(name).depends_on_prevalence:
                raise refusal("error.several_prevalences", name=name)
        return self.at(populations[0].prevalence)[name]


def _computed(figures: Figures, metric: Metric) -> Estimate:
    if metric.formula is None or figures.cells is None:
        raise refusal("error.needs_score", metric=metric.id)
    return analysis.stated_estimate(metric, figures.cells)


class StatedAccuracy(Options):
    sensitivity: Option[Number, float] = required(option(proportion))
    specificity: Option[Number, float] = required(option(proportion))

    @property
    def test(self) -> analysis.StatedTest:
        return analysis.StatedTest(self.sensitivity, self.specificity)


class Scenario(Command[ScenarioResult], StatedAccuracy, Prevalences, Charts, Steps):
    """What a test of known sensitivity and specificity will do at each prevalence.

    With a second test, `rule` says whether "both" (the default) or "either" must be positive.

    Returns
    -------
    ScenarioResult

    Examples
    --------
    >>> round(ff.scenario(sensitivity="62%", specificity="98%", prevalence="3%")["ppv"], 3)
    0.489
    """

    prevalence: Option[Numbers, tuple[Population, ...]] = required(many(stated_population))
    population: Option[Whole, int] = option(partial(whole_number, least=1), POPULATION)
    then_sensitivity: Option[Number, float | None] = option(proportion)
    then_specificity: Option[Number, float | None] = option(proportion)
    rule: Option[Literal["both", "either"], analysis.Combination | None] = one_of(analysis.Combination)

    def run(self) -> ScenarioResult:
        tests = [self.test]
        if self.given.keys() & {"then_sensitivity", "then_specificity", "rule"}:
            self.require_all("then_sensitivity", "then_specificity")
            tests.append(analysis.StatedTest(self.then_sensitivity or 0.0, self.then_specificity or 0.0))
        record = analysis.scenario(tests, self.rule or "both", self.plan().prevalences, self.population)
        return self.deliver(ScenarioResult, record)


scenario = public(Scenario)
