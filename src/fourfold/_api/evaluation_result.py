"""What `evaluate` returns, and the other results hold."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from fourfold._analyses import evaluation as analysis
from fourfold._analyses.curve import curve
from fourfold._analyses.estimator import Estimator
from fourfold._analyses.requirements import Requirement, Status, worst
from fourfold._api.options import (
    Number,
)
from fourfold._api.result import MetricTable, Result, speaking
from fourfold._core.catalogue import Metric
from fourfold._core.cells import SAMPLE, Population
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.names import find_metric
from fourfold._core.rows import Rows
from fourfold._core.spelling import proportion
from fourfold._core.summaries import ConfusionMatrix, matrix_of
from fourfold._present.delimited import as_frame
from fourfold._present.report import Sheet

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Verdict:
    rule: str
    status: Status


@dataclass(frozen=True)
class Subgroup:
    """`metrics`, and their `differences` from all other rows, are at the stated prevalence if there is one."""

    group: Mapping[str, str]
    rows: Rows
    counts: ConfusionMatrix | None
    metrics: MetricTable
    differences: MetricTable


def verdicts(requirements: Iterable[Requirement]) -> tuple[Verdict, ...]:
    return tuple(Verdict(each.rule.text, each.status) for each in requirements)


def exit_status(requirements: Iterable[Requirement]) -> int:
    return {"pass": 0, "fail": 1, "inconclusive": 3}[worst(each.status for each in requirements)]


class EvaluationResult(Result[analysis.Evaluation]):
    def __getitem__(self, name: str) -> Estimate:
        """A metric by any of its names, at the stated prevalence if there is one."""
        plan = self._report.record.plan
        with speaking(self._report.lang):
            if len(plan.ruling) > 1 and find_metric(name).depends_on_prevalence:
                raise refusal("error.several_prevalences", name=name)
        return self._table(plan.ruling[0])[name]

    @property
    def sample(self) -> MetricTable:
        """The metrics at the sample's own prevalence."""
        return self._table(SAMPLE)

    def at(self, prevalence: Number) -> MetricTable:
        """The metrics at any prevalence, with intervals that rest on the observed counts."""
        with speaking(self._report.lang):
            if self._report.record.plan.agreement:
                raise refusal("error.agreement_has_no_prevalence")
            return self._table(Population(proportion(prevalence, "prevalence", ends=False)))

    def _table(self, population: Population) -> MetricTable:
        record = self._report.record
        known = dict(zip((SAMPLE, *record.plan.stated), (record.sample, *record.at_prevalence), strict=True))
        figures = known.get(population) or Estimator(record.evidence, record.plan).figures(record.metrics, population)
        return MetricTable(figures.metrics, self._report.lang, partial(_computed, record, population))

    @property
    def counts(self) -> ConfusionMatrix | None:
        """The rows as observed: never weighted or restated. None for a score with no threshold."""
        evidence = self._report.record.evidence
        return matrix_of(evidence) if evidence.calls else None

    @property
    def rows(self) -> Rows:
        return self._report.record.evidence.rows

    @property
    def threshold(self) -> float | None:
        return self._report.record.evidence.threshold

    @property
    def requirements(self) -> tuple[Verdict, ...]:
        return verdicts(self._report.record.requirements)

    @property
    def groups(self) -> tuple[Subgroup, ...]:
        record, lang = self._report.record, self._report.lang
        with speaking(lang):
            if record.groups and len(record.plan.ruling) > 1:
                raise refusal("error.one_prevalence")
        return tuple(
            Subgroup(
                dict(group.name),
                group.rows,
                ConfusionMatrix(**group.counts._asdict()) if group.counts else None,
                MetricTable(figures.metrics, lang),
                MetricTable(figures.differences, lang),
            )
            for group in record.groups
            for figures in group.at_prevalence or (group.sample,)
        )

    def curve(self) -> "pl.DataFrame":
        """The counts and the metrics at every cut, strictest first."""
        with speaking(self._report.lang):
            return as_frame(Sheet(curve(self._report.record)))

    @property
    def _exit_status(self) -> int:
        return exit_status(self._report.record.requirements)


def _computed(record: analysis.Evaluation, population: Population, metric: Metric) -> Estimate:
    record.plan.check(metric, record.evidence)
    return Estimator(record.evidence, record.plan).estimate(metric, population)
