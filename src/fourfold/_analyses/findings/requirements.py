"""Gates: whether an interval meets a rule."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from fourfold._analyses.plan import Plan
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.rules import Rule
from fourfold._stats.inference import Inference

GateStatus = Literal["pass", "fail", "inconclusive"]


@dataclass(frozen=True)
class Check:
    """A rule held against one estimate: at one prevalence, in one group, for one pair of tests."""

    estimate: Estimate
    status: GateStatus
    prevalence: float | None = None
    group: Mapping[str, str] | None = None
    pair: tuple[str, str] | None = None


@dataclass(frozen=True)
class Requirement:
    rule: Rule
    checks: tuple[Check, ...]

    @property
    def status(self) -> GateStatus:
        return worst(check.status for check in self.checks)


def worst(statuses: Iterable[GateStatus]) -> GateStatus:
    found = set(statuses)
    return "fail" if "fail" in found else "inconclusive" if "inconclusive" in found else "pass"


def judge(rule: Rule, estimate: Estimate, inference: Inference) -> GateStatus:
    ends = (estimate.low, estimate.high) if inference.has_intervals else (estimate.value,)
    met = {None if end is None or math.isnan(end) else rule.is_met(end) for end in ends}
    return "pass" if met == {True} else "fail" if met == {False} else "inconclusive"


def verdict(rule: Rule, estimate: Estimate, plan: Plan) -> GateStatus:
    """A gate never passes on a doubt, and does not fail on the very thing that is in doubt."""
    status = judge(rule, estimate, plan.inference)
    is_open = plan.cautions and (status == "pass" or rule.metric.depends_on_prevalence)
    return "inconclusive" if is_open or rule.text in plan.unsettled else status
