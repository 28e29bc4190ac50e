"""Each subgroup's figures, and how they differ from those of all other rows."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold._analyses.estimator import Estimator
from fourfold._analyses.findings import FEW_CASES
from fourfold._analyses.records import Figures, Finding, finding
from fourfold._analyses.score_estimates import NO_VARIANCE
from fourfold._core.catalogue import Metric
from fourfold._core.cells import SAMPLE, Cells, Population
from fourfold._core.estimate import Estimate, undefined, why, with_interval, without_interval
from fourfold._core.evidence import Study
from fourfold._core.rows import Rows
from fourfold._stats.design import degrees_of_freedom
from fourfold._stats.newcombe import newcombe_limits
from fourfold._stats.wald import plain_limits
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


def groups_of(study: Study, test: int, whole: Estimator, metrics: Sequence[Metric]) -> Iterator[Group]:
    plan, threshold = whole.plan, whole.evidence.threshold
    shifted = [population.for_subgroups(*whole.evidence.class_totals) for population in plan.stated]
    compared = [metric for metric in metrics if metric.is_proportion or metric.id == "auc"]
    is_apart = _clusters_stay_in_groups(study)
    for index, (name, part) in enumerate(study.subgroups()):
        group = Estimator(part.evidence(test).at(threshold), plan)
        rest = Estimator(study.without_group(index).evidence(test).at(threshold), plan)
        sample, *restated = (
            replace(
                group.figures(metrics, population),
                differences={m.id: _difference(m, population, group, rest, is_apart) for m in compared},
            )
            for population in (SAMPLE, *shifted)
        )
        calls, (positives, negatives) = group.evidence.calls, group.evidence.class_masses
        counts = calls.counted_cells() if calls else None
        yield Group(name, part.rows, positives.rows, negatives.rows, counts, sample, tuple(restated))


def _clusters_stay_in_groups(study: Study) -> bool:
    cluster = study.cases.mass.cluster
    if cluster is None or study.grouping is None:
        return True
    home = np.empty(cluster.max() + 1, dtype=np.int64)
    home[cluster] = study.grouping.of_entry
    return bool((home[cluster] == study.grouping.of_entry).all())


def _difference(metric: Metric, population: Population, group: Estimator, rest: Estimator, is_apart: bool) -> Estimate:
    first, second = group.estimate(metric, population), rest.estimate(metric, population)
    value = first.value - second.value
    if math.isnan(value):
        return undefined((why(first) if math.isnan(first.value) else None) or Message("reason.rest_undefined"))
    if first.low is None or second.low is None:
        return without_interval(value, why(first) or why(second) or Message("reason.too_few"))
    if not is_apart:
        return without_interval(value, Message("reason.clusters_span_groups"))
    errors = [each.standard_error or 0.0 for each in (first, second)]
    is_unreliable = min(errors) ** 2 < NO_VARIANCE or "wilson" in (first.method, second.method)
    if is_unreliable or group.evidence.ranking is None or group.evidence.ranking.is_binned:
        return with_interval(value, newcombe_limits(first, second), "newcombe", (-1, 1))
    degrees = degrees_of_freedom(*group.evidence.class_masses, *rest.evidence.class_masses)
    margin = group.plan.inference.critical(degrees) * math.hypot(*errors)
    return with_interval(value, plain_limits(value, margin), "delong_unpaired", (-1, 1))


def group_findings(groups: Sequence[Group]) -> Iterator[Finding]:
    small = sum(min(group.positives, group.negatives) < FEW_CASES for group in groups)
    if small:
        yield finding("few_cases-groups", small=small, groups=len(groups))
