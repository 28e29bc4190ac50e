"""What a threshold is to achieve, and which cuts achieve it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fourfold._core.arrays import Bools, Ints, Numbers
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.metrics.rules import TOLERANCE, Rule
from fourfold._core.summaries.cells import Cells, Population
from fourfold._stats.guarantee import STUDIES, Certifier, certifier


@dataclass(frozen=True)
class Goal:
    """Tables come as arrays whose last axis runs from the strictest cut to the most lenient."""

    objective: Metric
    maximize: bool
    constraints: tuple[Rule, ...]
    population: Population
    guarantee: float | None = None
    seed: int = 0

    @property
    def alpha(self) -> float:
        """Each constraint's share of the risk."""
        assert self.guarantee is not None
        return (1 - self.guarantee) / len(self.constraints)

    def certifiers(self, positives: float, negatives: float, studies: int = STUDIES) -> list[Certifier]:
        if self.guarantee is None:
            return []
        sizes, prevalence = (round(positives), round(negatives)), self.population.prevalence
        return [certifier(rule, sizes, prevalence, self.alpha, self.seed, studies) for rule in self.constraints]

    def best(self, cells: Cells, certifiers: Sequence[Certifier] = ()) -> tuple[Bools, Numbers]:
        """The best cuts among those nearest to the constraints, and how near that is: 0 if they are met."""
        value = self.objective.of(cells, self.population) * (1 if self.maximize else -1)
        shortfall = np.where(np.isnan(value) | (cells.tp + cells.fp <= 0), np.inf, 0.0)
        for rule in self.constraints:
            shortfall += rule.shortfall(rule.metric.of(cells, self.population))
        for certify in certifiers:
            shortfall += certify(cells)
        nearest = shortfall.min(axis=-1, keepdims=True)
        is_near = shortfall == nearest
        value = np.where(is_near & ~np.isnan(value), value, -np.inf)
        top = value.max(axis=-1, keepdims=True)
        # Costs come in any unit, and very small ones must not all tie.
        unit = min(1.0, self.objective.range[1])
        tolerance = TOLERANCE * np.where(np.isfinite(top), np.maximum(np.abs(top), unit), 0)
        return is_near & (value >= top - tolerance), nearest[..., 0]

    def choice(self, cells: Cells, certifiers: Sequence[Certifier] = ()) -> Numbers:
        """For each table in a stack, the place of the first of the `unbeaten` best cuts."""
        is_best, _ = self.best(cells, certifiers)
        fewest_fp = np.take_along_axis(cells.fp, is_best.argmax(axis=-1, keepdims=True), axis=-1)
        return np.where(is_best & (cells.fp == fewest_fp), cells.tp, -1).argmax(axis=-1)


def unbeaten(cells: Cells, is_best: Bools) -> Ints:
    """The tied cuts that no other tied cut beats, by having no more FP and no more FN."""
    places = np.flatnonzero(is_best)
    places = places[np.diff(cells.tp[places], prepend=-1) > 0]
    chosen: Ints = places[np.diff(cells.fp[places], append=np.inf) > 0]
    return chosen
