"""Differences between scores at cuts that were chosen on the same rows."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fourfold._analyses.cuts.candidates import Candidates
from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.cuts.rechoosing import likely_cuts, rechosen
from fourfold._core.arrays import Array, Floats, Numbers
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.summaries.cells import Population
from fourfold._core.summaries.evidence import Evidence, Study
from fourfold._stats.inference import Inference, two_sided_p
from fourfold._stats.resampling.draws import Spread

# Enough for every metric of every test, in one group at a time.
_MOST_KEPT = 2000


class ChosenCuts:
    """Every score's cut, chosen again in each of one set of resamples. `evidence` is at the chosen cuts."""

    def __init__(self, study: Study, evidence: Sequence[Evidence], goal: Goal, inference: Inference) -> None:
        tests = []
        for each in evidence:
            assert each.ranking is not None
            assert each.threshold is not None
            cuts = each.ranking.cuts()
            chosen = cuts[cuts.searchsorted(each.ranking.held(each.threshold))]
            tests.append(likely_cuts(Candidates(each.ranking, cuts), chosen, goal))
        costs = getattr(evidence[0], "costs", None)
        amounts = [costs.amounts(goal.prices)] if costs and goal.prices else []

        def level(test: int, values: Array) -> Array:
            return tests[test].cuts.searchsorted(values, "right").astype(np.uint8) if test < len(tests) else values

        cases = study.cases.with_outputs(*study.cases.outputs, *amounts).pooled_as(level)
        self._again = rechosen(tests, cases, goal, inference.resamples)
        self._degrees, self._inference = Spread.over(np.zeros(0), cases).degrees, inference
        self._whole = list(evidence)
        self._values: dict[tuple[Evidence, str, Population], Numbers] = {}

    def allowed_for(
        self, fixed: Estimate, metric: Metric, population: Population, tests: Sequence[tuple[int, Evidence]]
    ) -> Estimate:
        """From a difference that takes the cuts as fixed. `tests` are the two places, with all rows' or a group's evidence."""
        if metric.needs != "calls" or math.isnan(fixed.value):
            return fixed
        is_resampled = tests[0][1] is self._whole[tests[0][0]] and bool(metric.formula or self._again[0].tables.priced)
        first, second = (self._values_of(*test, metric, population, is_resampled=is_resampled) for test in tests)
        with np.errstate(invalid="ignore"):
            spread = Spread(np.asarray(first - second), self._degrees)
        low, high = spread.limits(self._inference)
        if math.isnan(low):
            return fixed
        if fixed.low is None or fixed.high is None:
            return _with_p(fixed, _p_of(spread))
        if is_resampled:
            widened = replace(fixed, low=min(low, fixed.low), high=max(high, fixed.high), method="rechosen")
            return _with_p(widened, _p_of(spread))
        # These rows were not resampled, only cut elsewhere, so that doubt adds to their own.
        value, (least, most) = fixed.value, metric.range
        below = math.hypot(value - fixed.low, max(value - low, 0))
        above = math.hypot(fixed.high - value, max(high - value, 0))
        widened = replace(
            fixed, low=max(value - below, least - most), high=min(value + above, most - least), method="rechosen"
        )
        toward_zero = below if value > 0 else above
        return _with_p(widened, two_sided_p(value / toward_zero * self._inference.critical()) if toward_zero else None)

    def _values_of(
        self, test: int, evidence: Evidence, metric: Metric, population: Population, *, is_resampled: bool
    ) -> Numbers:
        key, again = (evidence, metric.id, population), self._again[test]
        if key not in self._values:
            tables = again.tables
            if not is_resampled:
                assert evidence.ranking is not None
                priced = evidence.costs.ranking(metric.arguments) if not metric.formula and evidence.costs else None
                tables = Candidates(evidence.ranking, again.cuts[::-1]).tables(priced)
            if len(self._values) > _MOST_KEPT:
                self._values.clear()
            self._values[key] = tables.of(metric, population)
        return self._values[key]


def _p_of(spread: Spread) -> float | None:
    """Past the last resample it carries on as a normal's would, or no pair of many could survive Holm's adjustment."""
    values: Floats = spread.values[np.isfinite(spread.values)]
    p = spread.p_against_zero()
    if p is None or not len(values) or values.min() <= 0 <= values.max() or not values.std():
        return p
    return min(p, two_sided_p(float(values.mean() / values.std()), spread.degrees))


def _with_p(estimate: Estimate, p: float | None) -> Estimate:
    if estimate.p is None or p is None:
        return estimate
    return replace(estimate, p=max(p, estimate.p), p_method="rechosen")
