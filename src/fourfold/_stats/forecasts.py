"""Predicted probabilities with the weight that they carry in a population, in blocks of bounded size."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from fourfold._core.arrays import Floats, Numbers
from fourfold._core.kernels.parallel import in_parallel, spans
from fourfold._core.summaries.cells import Population
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking
from fourfold._stats.design import small_sample_factor, sum_of_squares

# Given the outcome (0 or 1) and some probabilities: a value for each, or several rows of values.
PerRow = Callable[[int, Floats], Numbers]
_BLOCK = 1 << 16
_LEAST_UNABSORBED = 1e-6


@dataclass(frozen=True)
class Forecasts:
    ranking: Ranking
    population: Population

    @property
    def _shares(self) -> tuple[float, float]:
        """The share of the population that one unit of weight stands for, by outcome."""
        positives, negatives = self.ranking.positives.total, self.ranking.negatives.total
        positive, negative = self.population.scales(positives, negatives)
        total = positive * positives + negative * negatives
        return negative / total, positive / total

    def _blocks(self, outcome: int) -> Iterator[tuple[Floats, Frequencies]]:
        tally = self.ranking.classes[1 - outcome]
        for span in spans(tally.frequencies.size, _BLOCK):
            scores, frequencies = tally.scores[span].astype(float, copy=False), tally.frequencies[span]
            # A weightless row must not turn an infinite loss into NaN.
            yield (
                (scores, frequencies)
                if frequencies.weight is None
                else (scores[frequencies.weight > 0], frequencies[frequencies.weight > 0])
            )

    def _class_sum(self, per_row: PerRow, outcome: int) -> Numbers:
        def block_sum(block: tuple[Floats, Frequencies]) -> Numbers:
            with np.errstate(all="ignore"):
                values = np.asarray(per_row(outcome, block[0]))
                return (values if block[1].is_single else values * block[1].weights).sum(axis=-1)

        return sum(in_parallel(block_sum, list(self._blocks(outcome))))

    def mean(self, per_row: PerRow) -> Numbers:
        return sum(share * self._class_sum(per_row, outcome) for outcome, share in enumerate(self._shares))

    @property
    def units(self) -> int:
        """The independent units behind a mean. At a stated prevalence the smaller class sets the limit."""
        class_frequencies = [each.frequencies for each in self.ranking.classes]
        if self.population.prevalence is not None:
            return min(frequencies.units for frequencies in class_frequencies)
        return (
            sum(frequencies.units for frequencies in class_frequencies)
            if class_frequencies[0].cluster is None
            else Frequencies.joined(class_frequencies).units
        )

    def variance_of_mean(self, per_row: PerRow, leverage: PerRow | None = None) -> float:
        """At a stated prevalence the classes' shares are fixed, so each varies about its own mean.

        `leverage`, times a row's share, is how much of its own residual a fit absorbs.
        """
        if self.population.prevalence is None:
            centres = [self.mean(per_row)] * 2
        else:
            centres = [self._class_sum(per_row, y) / self.ranking.classes[1 - y].total for y in (0, 1)]

        def influence(outcome: int, share: float, scores: Floats, frequencies: Frequencies) -> Numbers:
            residual = share * (per_row(outcome, scores) - centres[outcome])
            if leverage is None:
                return residual
            row_share = share * frequencies.weights / frequencies.counts
            return residual / np.maximum(1 - row_share * leverage(outcome, scores), _LEAST_UNABSORBED)

        influences = (
            (frequencies, influence(outcome, share, scores, frequencies))
            for outcome, share in enumerate(self._shares)
            for scores, frequencies in self._blocks(outcome)
        )
        return sum_of_squares(influences) * small_sample_factor(self.units) ** 2

    def span(self, outcome: int) -> tuple[float, float]:
        """The lowest and the highest probability given to one outcome."""
        ends = [(scores[0], scores[-1]) for scores, _ in self._blocks(outcome) if len(scores)]
        return float(ends[0][0]), float(ends[-1][1])
