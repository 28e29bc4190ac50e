"""How the estimates of several scores on the same rows vary together. One pass serves every pair."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from fourfold._analyses.estimators.estimator import Estimator
from fourfold._analyses.estimators.scores import statistic_for
from fourfold._core.arrays import Floats, Ints
from fourfold._core.metrics.catalogue import AUC, Metric
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import Population
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._stats.delong import joint_influences
from fourfold._stats.design import cross_products, sum_of_squares

# Below this share of its terms, a difference of them has too few digits left.
_LEAST_LEFT = 1e-6


class Relations:
    """`cases` hold every test's score."""

    def __init__(self, tests: Sequence[Estimator], cases: Cases) -> None:
        self.tests = tests
        self._cases = cases
        self._products: dict[tuple[str, Population], tuple[Floats, Floats]] = {}

    def _auc_influences(self, places: Sequence[int]) -> Iterator[tuple[Frequencies, Floats]]:
        tests, cases = [self.tests[each] for each in places], self._cases
        chosen = cases.with_outputs(*(cases.outputs[each] for each in places))
        return joint_influences(
            chosen, [each.scores.ranking for each in tests], [each.estimate(AUC).value for each in tests]
        )

    @cached_property
    def _auc_covariances(self) -> Floats:
        return cross_products(self._auc_influences(range(len(self.tests))))

    def auc_variance(self, first: int, second: int) -> float:
        """DeLong's, of the first AUC less the second."""
        covariances = self._auc_covariances
        apart = float(covariances[first, first] + covariances[second, second])
        if (variance := apart - 2 * float(covariances[first, second])) > _LEAST_LEFT * apart:
            return variance
        return sum_of_squares((part, own - other) for part, (own, other) in self._auc_influences([first, second]))

    @cached_property
    def _cells(self) -> list[Ints]:
        """Each row's place in each test's table of influences."""
        found: list[Ints] = []
        for test, scores in zip(self.tests, self._cases.outputs, strict=True):
            edges = test.scores.draws.edges
            cells = np.empty(len(scores), np.uint16)
            for block, _ in self._cases.frequencies.blocks():
                cells[block] = edges.searchsorted(scores[block], "right") + self._cases.truth[block] * (len(edges) + 1)
            found.append(cells)
        return found

    def correlation(self, first: int, second: int, metric: Metric, population: Population) -> float:
        """With half a case of each class in the two corners where the scores disagree most.

        So a few rows on which one score is better are no clear difference.
        """
        if (key := (metric.id, population)) not in self._products:
            statistic = statistic_for(metric, population, self.tests[0].plan.min_specificity)
            tables = [test.scores.draws.influences(statistic) for test in self.tests]
            parts = (
                (part, np.array([table.take(cells[block]) for table, cells in zip(tables, self._cells, strict=True)]))
                for block, part in self._cases.frequencies.blocks()
            )
            weights = np.array([test.scores.draws.case_weights for test in self.tests])[..., None]
            self._products[key] = cross_products(parts), np.array([table[:, [0, -1]] for table in tables]) * weights
        products, ends = self._products[key]
        own, other = (float(products[each, each] + (ends[each] ** 2).sum() / 2) for each in (first, second))
        shared = float(products[first, second] + (ends[first] * ends[second][:, ::-1]).sum() / 2)
        return min(max(shared / math.sqrt(own * other), -1.0), 1.0) if own * other > 0 else 0.0
