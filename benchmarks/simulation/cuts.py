"""Chosen cuts, judged by the population that their sample came from."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.special import ndtr

from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.cuts.search import search
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.metrics.rules import parse_rule
from fourfold._core.summaries.cells import Cells, Population
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking
from simulation.populations import true_cells

CONFIDENCE = 0.95


class Scored(Protocol):
    def scores(self, truth: np.ndarray, noise: np.ndarray) -> np.ndarray: ...

    def cells(self, cut: float | np.ndarray, prevalence: float) -> Cells: ...


@dataclass(frozen=True)
class Flat:
    """The worst case: a predictive value just under its target at every cut, so any cut found is a failure.

    `own` is the prevalence of the class that the predictive value is about.
    """

    target: float
    own: float
    is_npv: bool = False
    levels: int | None = None

    @property
    def _rate(self) -> float:
        return self.own * (1 - self.target) / ((1 - self.own) * self.target) * (1 + 1e-6)

    def scores(self, truth: np.ndarray, noise: np.ndarray) -> np.ndarray:
        depth = ndtr(noise) / np.where(truth != self.is_npv, 1, self._rate)
        if self.levels:
            depth = np.ceil(depth * self.levels) / self.levels
        return depth if self.is_npv else -depth

    def cells(self, cut: float | np.ndarray, prevalence: float) -> Cells:
        right, wrong = np.minimum(np.abs(cut), 1), np.minimum(np.abs(cut) * self._rate, 1)
        return true_cells(1 - wrong, right, prevalence) if self.is_npv else true_cells(right, 1 - wrong, prevalence)


def goal_of(objective: str, rules: Sequence[str], prevalence: float | None) -> Goal:
    constraints = tuple(parse_rule(rule, "subject_to") for rule in rules)
    return Goal(METRICS[objective], True, constraints, Population(prevalence))


def rankings(population: Scored, rng: np.random.Generator, positives: Sequence[int], rows: int) -> Iterator[Ranking]:
    for count in positives:
        truth = np.arange(rows) < count
        yield Ranking.of(truth, population.scores(truth, rng.standard_normal(rows)), Frequencies(rows))


@dataclass(frozen=True)
class Outcome:
    """Shares of all samples. A sample that gives no cut breaks nothing and keeps nothing."""

    found: float
    broken: float
    kept: float


def outcomes(population: Scored, prevalence: float, goal: Goal, drawn: Iterator[Ranking]) -> list[Outcome]:
    """Without the guarantee, then with it."""
    goals = (goal, replace(goal, guarantee=CONFIDENCE))
    cuts = np.array([[_cut(ranking, each) for each in goals] for ranking in drawn])
    candidates = population.cells(np.linspace(-8, 8, 160_000), prevalence)
    best = np.max(goal.objective.of(candidates), where=_meets(goal, candidates), initial=0)
    results = []
    for chosen in cuts.T:
        cells = population.cells(chosen[~np.isnan(chosen)], prevalence)
        found, broken, reached = len(cells.tp), np.count_nonzero(~_meets(goal, cells)), goal.objective.of(cells).sum()
        results.append(Outcome(found / len(cuts), broken / len(cuts), reached / len(cuts) / best if best else math.nan))
    return results


def _cut(ranking: Ranking, goal: Goal) -> float:
    found = search(ranking, goal)
    return float(found.cuts[0]) if found.status == "found" else math.nan


def _meets(goal: Goal, cells: Cells) -> np.ndarray:
    return np.all([rule.shortfall(rule.metric.of(cells)) == 0 for rule in goal.constraints], axis=0)
