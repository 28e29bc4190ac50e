"""What each kind of error costs."""

import re
from dataclasses import replace
from functools import cached_property
from typing import Any

from fourfold._analyses.plan import Plan
from fourfold._api.declaring import Option, option
from fourfold._api.options.planning import Gathered, Planning
from fourfold._api.values import Column, Number
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import COST, Metric, expected_cost
from fourfold._core.metrics.names import find_metric
from fourfold._core.metrics.rules import Rule
from fourfold._core.spelling import folded, number

COST_OPTIONS = ("cost_fn", "cost_fp")
_NUMERAL = re.compile(r"[+-]?(?:[\d.,/ ]+(?:e[+-]?\d+)?%?|inf|nan)")
_DEAREST = 1e100


class _Price(float):
    """A cost that was given as a number, and so names no column."""


def _price_or_column(value: object, name: str) -> Any:
    is_column = not _NUMERAL.fullmatch(folded(value)) if isinstance(value, str) else hasattr(value, "__len__")
    if is_column and getattr(value, "ndim", None) != 0:
        return value
    if not 0 <= (price := number(value, name)) < _DEAREST:
        raise refusal("error.bad_costs")
    return _Price(price)


class Costs(Planning):
    cost_fn: Option[Number | Column, Any] = option(_price_or_column, kind="column")
    cost_fp: Option[Number | Column, Any] = option(_price_or_column, kind="column")

    @cached_property
    def cost(self) -> Metric | None:
        if not self.given.keys() & COST_OPTIONS:
            return None
        self.require_all(*COST_OPTIONS)
        miss, false_alarm = (float(each) if isinstance(each, _Price) else None for each in (self.cost_fn, self.cost_fp))
        if miss == false_alarm == 0:
            raise refusal("error.bad_costs")
        return expected_cost(miss, false_alarm)

    def priced(self, metric: Metric) -> Metric:
        if metric != COST:
            return metric
        if self.cost is None:
            raise refusal("error.needs_costs", metric=metric.id)
        return self.cost

    def priced_rule(self, rule: Rule) -> Rule:
        return replace(rule, metric=self.priced(rule.metric))

    def objective(self, name: str) -> Metric:
        return self.priced(find_metric(name))

    def plan(self) -> Plan:
        return replace(super().plan(), cost=self.cost)

    def fitted(self, plan: Plan, gathered: Gathered) -> Plan:
        """By now every group has named its metrics."""
        metrics, rules = map(self.priced, plan.metrics), map(self.priced_rule, plan.requirements)
        return super().fitted(replace(plan, metrics=tuple(metrics), requirements=tuple(rules)), gathered)
