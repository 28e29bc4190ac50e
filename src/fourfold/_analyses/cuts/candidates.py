"""Some of a score's cuts: their tables, what would certify them, and the rows between them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fourfold._analyses.cuts.goal import Goal, Tables, level_tables
from fourfold._analyses.cuts.grain import cluster_effect, weight_grain
from fourfold._core.arrays import Array, Bools, Floats, Ints
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import Cells
from fourfold._core.summaries.costs import RowCosts
from fourfold._core.summaries.ranking import Ranking
from fourfold._stats.guarantee import Certifier, Grain, certifier, target_of


@dataclass(frozen=True, eq=False)
class Candidates:
    """`cuts` are held scores in ascending order. Tables and places run the other way, from the strictest."""

    ranking: Ranking
    cuts: Floats
    costs: RowCosts | None = None

    def tables(self, priced: Ranking | None = None) -> Tables:
        def of(ranking: Ranking) -> Cells:
            return Cells(*(cell[::-1] for cell in ranking.cells_at(self.cuts)))

        return Tables(of(self.ranking), of(priced) if priced else None)

    def meeting(self, goal: Goal) -> Bools:
        """Which cuts meet the constraints, and are certified to if that is asked."""
        is_met: Bools = goal.shortfall(self.tables(), self.certifiers(goal))[::-1] == 0
        return is_met

    def around(self, chosen: Floats, each_side: int) -> "Candidates":
        """Those that thin out away from the chosen cut, as the precision that is needed of them does."""
        if len(self.cuts) <= 2 * each_side:
            return self
        offsets = np.geomspace(1, len(self.cuts), each_side).astype(int)
        places = self.cuts.searchsorted(chosen) + np.concatenate([-offsets, [0], offsets])
        return replace(self, cuts=np.unique(self.cuts[places.clip(0, len(self.cuts) - 1)]))

    @cached_property
    def _weight_grain(self) -> Grain:
        return weight_grain(self.ranking, self.cuts)

    def grains(self, goal: Goal) -> list[Grain]:
        """One for each constraint."""
        effects = (cluster_effect(self.ranking, self.cuts, rule.metric, goal.population) for rule in goal.constraints)
        return [replace(self._weight_grain, effect=effect, degrees=degrees) for effect, degrees in effects]

    def certifiers(self, goal: Goal) -> list[Certifier]:
        if goal.guarantee is None:
            return []
        positives, negatives = (each.frequencies.weighty_rows for each in self.ranking.classes)
        return certifiers_for(goal, (positives, negatives), self.grains(goal))

    def entries(self, goal: Goal) -> Cases:
        """Cases whose output is their level among the cuts; and then their cost, if the goal rests on it."""
        if goal.prices is None:
            return self.ranking.merged(self.cuts)
        assert self.costs is not None
        cases = self.costs.cases
        levels = self.cuts.searchsorted(cases.outputs[0], "right")
        return cases.with_outputs(levels, self.costs.amounts(goal.prices)).pooled()

    def layout(self, entries: Cases, weights: Array, unit: Ints, units: int) -> Floats:
        """Each unit's weight at the negatives' levels and the positives', and then the same at cost."""
        width, (levels, *amounts) = 2 * (len(self.cuts) + 1), entries.outputs
        cell = unit * width + entries.truth * (width // 2) + levels
        summed = (np.bincount(cell, each, units * width) for each in (weights, *(weights * each for each in amounts)))
        return np.hstack([each.reshape(units, width) for each in summed])

    def tables_of(self, layout: Array) -> Tables:
        """From a stack of weights that are laid out as `layout` does."""
        levels = layout.reshape(*layout.shape[:-1], -1, 2, len(self.cuts) + 1)
        return Tables(*map(level_tables, np.moveaxis(levels, -3, 0)))


def certifiers_for(goal: Goal, rows: tuple[float, float], grains: list[Grain]) -> list[Certifier]:
    """A prevalence that is itself in doubt takes half a constraint's risk, and both its limits must pass."""
    certifiers: list[Certifier] = []
    for rule, grain in zip(goal.constraints, grains, strict=True):
        alpha, populations = goal.alpha, [goal.population]
        if (doubt := goal.population.doubt) and rule.metric.depends_on_prevalence:
            # A constraint is hurt by one of the two limits only.
            alpha, populations = alpha / 2, [goal.population.moved_to(limit) for limit in doubt.limits(1 - alpha)]
        certifiers += (certifier(target_of(rule), each, alpha, rows, grain) for each in populations)
    return certifiers
