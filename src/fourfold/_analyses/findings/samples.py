"""What limits the figures from a sample."""

import math
from collections.abc import Iterator

from fourfold._analyses.plan import Plan
from fourfold._analyses.records import Figures, Finding, finding
from fourfold._core.kernels.ordering import ends_of
from fourfold._core.summaries.evidence import Evidence
from fourfold._core.summaries.rows import Rows

FEW_CASES = 30
FEW_CLUSTERS = 15
# Average precision is biased upward when the negatives, times the prevalence, are fewer than this.
_FEW_FALSE_ALARMS = 10


def row_findings(rows: Rows) -> Iterator[Finding]:
    if rows.missing:
        yield finding("rows_missing", rows=rows.missing, read=rows.read)
    if rows.indeterminate:
        yield finding("rows_indeterminate", rows=rows.indeterminate, read=rows.read)


def sample_findings(evidence: Evidence, plan: Plan) -> Iterator[Finding]:
    """What limits every figure from these rows."""
    positives, negatives = evidence.class_frequencies
    if min(positives.weighty_rows, negatives.weighty_rows) < FEW_CASES:
        yield finding("few_cases", positives=positives.weighty_rows, negatives=negatives.weighty_rows)
    if positives.cluster is not None and min(positives.units, negatives.units) < FEW_CLUSTERS:
        yield finding("few_cases-clusters", positives=positives.units, negatives=negatives.units)
    if plan.agreement:
        yield finding("agreement")
    elif plan.case_control and not plan.prevalences:
        yield finding("case_control")


def score_findings(evidence: Evidence, sample: Figures, plan: Plan) -> Iterator[Finding]:
    if evidence.ranking is None:
        return
    if evidence.threshold is not None:
        cut = evidence.ranking.held(evidence.threshold)[0]
        ends = ends_of(each.scores for each in evidence.ranking.classes)
        if not evidence.ranking.is_binned and not min(ends) <= cut <= max(ends):
            yield finding("threshold_outside", threshold=evidence.threshold)
    auc = sample.metrics.get("auc")
    if auc and auc.value < 0.5:
        key = "score_reversed-lower" if evidence.ranking.lower_is_positive else "score_reversed"
        yield finding(key, auc=auc.value)
    if evidence.ranking.grid:
        bins = evidence.ranking.grid.bins
        if auc and auc.bounds:
            low, high = math.floor(auc.bounds[0] * 1e6) / 1e6, math.ceil(auc.bounds[1] * 1e6) / 1e6
            yield finding("binned-auc", bins=bins, low=low, high=high)
        else:
            yield finding("binned", bins=bins)
    rarest, negatives = min(plan.prevalences, default=math.inf), evidence.ranking.negatives.frequencies.weighty_rows
    if "average_precision" in sample.metrics and negatives * rarest < _FEW_FALSE_ALARMS:
        yield finding("few_cases-average_precision", prevalence=rarest, negatives=negatives)
