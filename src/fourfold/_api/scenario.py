"""`scenario`."""

from functools import partial
from typing import Literal, Unpack

from fourfold._analyses.questions import scenario as analysis
from fourfold._analyses.records import POPULATION, Figures
from fourfold._api.calls import Delivery, public
from fourfold._api.options import (
    ChartOptions,
    Number,
    Numbers,
    Whole,
    choice,
    listed,
    prevalences,
    require_all,
)
from fourfold._api.result import MetricTable, Result, speaking
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.names import find_metric
from fourfold._core.spelling import proportion, whole_number


class ScenarioResult(Result[analysis.Scenario]):
    @property
    def break_even(self) -> tuple[float, float] | None:
        """The prevalences between which the test is more accurate than either constant answer."""
        return self._report.record.break_even

    def at(self, prevalence: Number) -> MetricTable:
        record = self._report.record
        with speaking(self._report.lang):
            stated = [proportion(prevalence, "prevalence", ends=False)]
        (figures,) = analysis.scenario(record.parts, record.rule or "both", stated, record.population).at_prevalence
        return MetricTable(figures.metrics, self._report.lang, partial(_computed, figures))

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


def stated_test(sensitivity: object, specificity: object, prefix: str = "") -> analysis.StatedTest:
    names = f"{prefix}sensitivity", f"{prefix}specificity"
    require_all(**dict(zip(names, (sensitivity, specificity), strict=True)))
    return analysis.StatedTest(proportion(sensitivity, names[0]), proportion(specificity, names[1]))


@public
def scenario(
    *,
    sensitivity: Number | None = None,
    specificity: Number | None = None,
    prevalence: Numbers | None = None,
    population: Whole = POPULATION,
    then_sensitivity: Number | None = None,
    then_specificity: Number | None = None,
    rule: Literal["both", "either"] | None = None,
    steps: bool = False,
    **options: Unpack[ChartOptions],
) -> ScenarioResult:
    """What a test of known sensitivity and specificity will do at each prevalence.

    With a second test, `rule` says whether "both" (the default) or "either" must be positive.
    """
    delivery, stated = Delivery(options), listed(prevalence)
    require_all(sensitivity=sensitivity, specificity=specificity, prevalence=stated or None)
    tests = [stated_test(sensitivity, specificity)]
    if any(each is not None for each in (then_sensitivity, then_specificity, rule)):
        tests.append(stated_test(then_sensitivity, then_specificity, "then_"))
    combination = choice(rule or "both", "rule", analysis.Combination)
    record = analysis.scenario(tests, combination, prevalences(stated), whole_number(population, "population", 1))
    return ScenarioResult(delivery.report("scenario", record, steps=steps), delivery.format)
