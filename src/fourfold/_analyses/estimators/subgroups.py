"""Each subgroup's figures, and how they differ from those of all other rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.estimators.scores import NO_VARIANCE, ScoreEstimator, delong_estimate
from fourfold._analyses.findings.samples import FEW_CASES
from fourfold._analyses.records import Figures, Finding, finding
from fourfold._core.estimate import Estimate, undefined, why, with_interval, without_interval
from fourfold._core.metrics.catalogue import METRICS, Metric
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import SAMPLE, Cells
from fourfold._core.summaries.evidence import Evidence, Study
from fourfold._core.summaries.rows import Rows
from fourfold._stats.design import degrees_of_freedom
from fourfold._stats.intervals.newcombe import newcombe_limits
from fourfold._stats.intervals.wald import plain_limits
from fourfold._stats.leave_group_out import LeaveGroupOut
from fourfold._words.message import Message


@dataclass(frozen=True)
class Group:
    name: Mapping[str, str]
    rows: Rows
    positives: int
    negatives: int
    counts: Cells | None
    sample: Figures
    at_prevalence: tuple[Figures, ...]


class _Rests:
    """For any group, the figures of all other rows. None takes a pass over those rows if it can be spared."""

    def __init__(self, study: Study, whole: Estimator) -> None:
        self._study, self._whole = study, whole
        calls = [each for _, part in study.subgroups() if (each := part.calls([whole.evidence.threshold]))]
        self._calls = Cases.joined(calls) if calls else None
        self._group_of_call = np.repeat(np.arange(len(calls)), [each.frequencies.size for each in calls])
        self._leave_group_out = LeaveGroupOut(ranking) if (ranking := whole.evidence.ranking) else None

    def of_calls(self, index: int) -> Estimator:
        calls = self._calls and self._calls[self._group_of_call != index].pooled()
        return Estimator(Evidence("predicted", Rows(), calls), self._whole.plan)

    def auc(self, index: int, group: Evidence) -> tuple[Estimate, float]:
        """With its degrees of freedom."""
        assert self._leave_group_out is not None
        assert group.ranking is not None
        inference = self._whole.plan.inference
        # The difference rests on DeLong's variance whatever interval was asked for.
        inference = replace(inference, interval="wilson") if inference.interval == "bootstrap" else inference
        if auc := self._leave_group_out.without(group.ranking):
            return delong_estimate(auc, inference), auc.degrees
        rest = self._study.without_group(index).evidence()
        assert rest.ranking is not None
        return ScoreEstimator(rest.ranking, inference).estimate(METRICS["auc"]), degrees_of_freedom(
            *rest.class_frequencies
        )


def groups_of(study: Study, whole: Estimator, metrics: Sequence[Metric]) -> Iterator[Group]:
    """The study is of one test."""
    shifted = [population.for_subgroups(*whole.evidence.class_totals) for population in whole.plan.stated]
    rests, is_apart = _Rests(study, whole), _clusters_stay_in_groups(study)
    for index, (name, part) in enumerate(study.subgroups()):
        group, rest = Estimator(part.evidence().at(whole.evidence.threshold), whole.plan), rests.of_calls(index)
        of_auc = {}
        if METRICS["auc"] in metrics:
            of_auc["auc"] = _auc_difference(group, *rests.auc(index, group.evidence), is_apart=is_apart)
        all_figures = []
        for population in (SAMPLE, *shifted):
            figures = group.figures(metrics, population)
            differences = {
                metric.id: of_auc.get(metric.id)
                or _difference(figures.metrics[metric.id], rest.estimate(metric, population), is_apart=is_apart)
                for metric in metrics
                if metric.is_proportion or metric.id in of_auc
            }
            all_figures.append(replace(figures, differences=differences))
        calls, (positives, negatives) = group.evidence.calls, group.evidence.class_frequencies
        counts = calls.counted_cells() if calls else None
        yield Group(name, part.rows, positives.rows, negatives.rows, counts, all_figures[0], tuple(all_figures[1:]))


def _clusters_stay_in_groups(study: Study) -> bool:
    cluster = study.cases.frequencies.cluster
    if cluster is None or study.grouping is None:
        return True
    home = np.empty(cluster.max() + 1, dtype=np.int64)
    home[cluster] = study.grouping.of_entry
    return bool((home[cluster] == study.grouping.of_entry).all())


def _difference(first: Estimate, second: Estimate, *, is_apart: bool) -> Estimate:
    value = first.value - second.value
    if math.isnan(value):
        return undefined((why(first) if math.isnan(first.value) else None) or Message("reason.rest_undefined"))
    if first.low is None or second.low is None:
        return without_interval(value, why(first) or why(second) or Message("reason.too_few"))
    if not is_apart:
        return without_interval(value, Message("reason.clusters_span_groups"))
    return with_interval(value, newcombe_limits(first, second), "newcombe", (-1, 1))


def _auc_difference(group: Estimator, rest: Estimate, rest_degrees: float, *, is_apart: bool) -> Estimate:
    """Unpaired DeLong, unless either variance is not to be trusted."""
    own = group.estimate(METRICS["auc"])
    estimate, errors = _difference(own, rest, is_apart=is_apart), [each.standard_error or 0.0 for each in (own, rest)]
    is_unreliable = min(errors) ** 2 < NO_VARIANCE or "wilson" in (own.method, rest.method)
    if estimate.low is None or is_unreliable or group.scores.ranking.is_binned:
        return estimate
    degrees = min(degrees_of_freedom(*group.evidence.class_frequencies), rest_degrees)
    margin = group.plan.inference.critical(degrees) * math.hypot(*errors)
    return with_interval(estimate.value, plain_limits(estimate.value, margin), "delong_unpaired", (-1, 1))


def group_findings(groups: Sequence[Group]) -> Iterator[Finding]:
    small = sum(min(group.positives, group.negatives) < FEW_CASES for group in groups)
    if small:
        yield finding("few_cases-groups", small=small, groups=len(groups))
