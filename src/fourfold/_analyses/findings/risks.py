"""What a reader should know of predicted probabilities, and of costs."""

import math
from collections.abc import Callable, Iterator, Sequence

from fourfold._analyses.observed import Observed
from fourfold._analyses.plan import Plan
from fourfold._analyses.records import Figures, Finding, finding
from fourfold._core.estimate import Estimate
from fourfold._core.summaries.evidence import Evidence, default_threshold

# As factors either way: an error that would change decisions, and one that nobody would mind.
_MATTERS = 1.25
_NEGLIGIBLE = 1.05


def is_about_risks(observed: Observed, plan: Plan) -> bool:
    """Whether probabilities are compared as such: no cut, cost or metric was named."""
    is_uncut = observed.kind == "probability" and observed.threshold == default_threshold(observed.kind, None)
    return is_uncut and not (plan.metrics or plan.cost or plan.agreement)


def risk_findings(evidence: Evidence, plan: Plan, sample: Figures, restated: Sequence[Figures]) -> Iterator[Finding]:
    if evidence.kind == "probability":
        # One finding of each kind is enough, however many prevalences are stated.
        for kind in (_level, _slope):
            yield from [each for figures in restated or [sample] if (each := kind(figures))][:1]
    yield from setting_findings(evidence, plan)


def setting_findings(evidence: Evidence, plan: Plan) -> Iterator[Finding]:
    """What holds alike for every test on these rows."""
    if plan.shift_from is not None:
        yield finding("probabilities_shifted", own=plan.shift_from)
    elif plan.stated and any(metric.needs == "probabilities" for metric in plan.metrics_for(evidence)):
        yield finding("probabilities_as_given")
    if plan.cost and plan.prevalences and evidence.is_weighted and evidence.costs is None:
        yield finding("weights_are_not_costs")


def _factor(ratio: float) -> float:
    return max(ratio, 1 / ratio) if ratio > 0 else math.inf


def _is_clearly_off(estimate: Estimate, error: Callable[[float], float]) -> bool:
    """The error is large, and the sample rules out that it is negligible."""
    if estimate.low is None or estimate.high is None or estimate.low <= 1 <= estimate.high:
        return False
    nearest = estimate.low if estimate.value > 1 else estimate.high
    return error(estimate.value) > _MATTERS and error(nearest) > _NEGLIGIBLE


def _level(figures: Figures) -> Finding | None:
    ratio, observed = figures.metrics.get("observed_expected"), figures.prevalence
    if ratio is None:
        return None

    def error(value: float) -> float:
        """Where the outcome is common, it shows in the negatives."""
        of_negatives = (1 - observed / value) / (1 - observed) if value > 0 and 0 < observed < 1 else 1.0
        return max(_factor(value), _factor(of_negatives))

    if not _is_clearly_off(ratio, error):
        return None
    if not ratio.value:
        return finding("miscalibrated-none")
    key = "miscalibrated-high" if ratio.value < 1 else "miscalibrated-low"
    return finding(key, expected=observed / ratio.value, observed=observed, ratio=ratio.value)


def _slope(figures: Figures) -> Finding | None:
    slope = figures.metrics.get("calibration_slope")
    if slope is None or not _is_clearly_off(slope, _factor):
        return None
    return finding("miscalibrated-extreme" if slope.value < 1 else "miscalibrated-timid", slope=slope.value)
