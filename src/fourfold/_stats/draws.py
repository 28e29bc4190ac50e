"""Random draws of a summary's cells, and the limits and p-values read from them.

Gamma draws are the Bayesian bootstrap (Rubin 1981, Ann Stat 9:130); half a case in each cell is Jeffreys' prior.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from fourfold._core.arrays import Floats, Ints, Numbers
from fourfold._core.cases import Cases
from fourfold._core.cells import Cells
from fourfold._core.mass import Mass
from fourfold._core.ordering import dense_ranks
from fourfold._core.parallel import in_parallel, spans
from fourfold._stats.design import degrees_of_freedom, effective_size
from fourfold._stats.inference import Inference, Limits, two_sided_p

Draw = Callable[[np.random.Generator, int], Floats]
_NUMBERS_A_BLOCK = 1 << 17
# More clusters than this are dealt into this many, which are still independent units.
_MOST_UNITS = 1000


def repeat(draw: Draw, width: int, times: int, seed: int) -> Floats:
    """`times` rows of draws. Each block has a seed of its own, so the threads do not affect the answer."""

    def block(rows: slice) -> Floats:
        with np.errstate(all="ignore"):
            return draw(np.random.default_rng([seed, rows.start]), rows.stop - rows.start)

    return np.concatenate(in_parallel(block, spans(times, max(16, _NUMBERS_A_BLOCK // width))))


def cell_draws(cell: Ints, cells: int, mass: Mass, prior: Numbers | None) -> Draw:
    """Draws of the weight in each cell: the bootstrap, or gamma draws with `prior` cases added to each."""
    typical = mass.total / max(mass.rows, 1)
    if mass.cluster is not None:
        unit, units = dense_ranks(mass.cluster)
        units = min(units, _MOST_UNITS)
        by_unit = np.bincount(unit % units * cells + cell, mass.weights, units * cells).reshape(units, cells)

        def draw_clusters(rng: np.random.Generator, times: int) -> Floats:
            if prior is None:
                return np.asarray(rng.multinomial(units, np.full(units, 1 / units), times).astype(float) @ by_unit)
            added = typical * rng.standard_gamma(prior, (times, cells))
            totals: Floats = rng.standard_exponential((times, units)) @ by_unit + added
            return totals

        return draw_clusters

    # A cell of unequal weights varies as fewer rows of one larger weight do.
    weight, squares = np.bincount(cell, mass.weights, cells), np.bincount(cell, mass.squared_weights, cells)
    scale = np.divide(squares, weight, out=np.full(cells, typical), where=(weight > 0) & (squares > 0))
    # Rounded, so that the order in which weights were summed cannot change a draw.
    size = np.round(weight / scale, 6)

    def draw_rows(rng: np.random.Generator, times: int) -> Floats:
        if prior is None:
            return np.asarray(rng.multinomial(max(1, round(size.sum())), size / size.sum(), times) * scale)
        totals: Floats = rng.standard_gamma(size + prior, (times, cells)) * scale
        return totals

    return draw_rows


def table_draws(calls: Cases, inference: Inference, *, bootstrap: bool = False) -> Cells:
    """Draws of one test's four cells."""
    if bootstrap or calls.mass.is_plain:
        draw = cell_draws(calls.cell(), 4, calls.mass, None if bootstrap else 0.5)
        return Cells(*repeat(draw, 4, inference.resamples, inference.seed).T)
    rng = np.random.default_rng(inference.seed)

    def beta(is_hit: Numbers, mass: Mass, prior: float) -> Floats:
        size = effective_size(is_hit, mass, inference)
        if math.isnan(size):
            return np.full(inference.resamples, np.nan)
        hits = size * float(mass.weights[is_hit].sum()) / mass.total if size else 0.0
        return rng.beta(round(hits + prior, 6), round(size - hits + prior, 6), inference.resamples)

    positives, negatives = calls[calls.truth], calls[~calls.truth]
    caught, alarmed = (beta(each.outputs[0], each.mass, 0.5) for each in (positives, negatives))
    prevalence = beta(calls.truth, calls.mass, 1.0)
    return Cells(caught, 1 - caught, alarmed, 1 - alarmed).scaled(prevalence, 1 - prevalence)


@dataclass(frozen=True)
class Spread:
    """Drawn values of a statistic. Draws of few clusters are too narrow, so they are read as Student's t."""

    values: Floats
    degrees: float = math.inf

    @staticmethod
    def over(values: Floats, cases: Cases) -> "Spread":
        if cases.mass.cluster is None:
            return Spread(values)
        masses = [mass for mass in (cases.mass[cases.truth], cases.mass[~cases.truth]) if mass.units]
        return Spread(values, degrees_of_freedom(*masses))

    @property
    def _narrowing(self) -> float:
        return math.sqrt(1 + 2 / self.degrees)

    def limits(self, inference: Inference) -> Limits:
        ordered = np.sort(self.values[~np.isnan(self.values)])
        if not len(ordered) or self.degrees < 1:
            return math.nan, math.nan
        tail = two_sided_p(inference.critical(self.degrees) * self._narrowing) / 2
        outside = max(0, math.floor(tail * (len(ordered) + 1) + 1e-9) - 1)
        return float(ordered[outside]), float(ordered[-1 - outside])

    def p_against_zero(self) -> float | None:
        """Twice the smaller tail, which cannot fall below about 2 / draws."""
        defined = self.values[~np.isnan(self.values)]
        if not len(defined) or self.degrees < 1:
            return None
        beyond = min(np.count_nonzero(defined <= 0), np.count_nonzero(defined >= 0))
        p = min(1.0, 2 * (int(beyond) + 1) / (len(defined) + 1))
        if math.isinf(self.degrees):
            return p
        return two_sided_p(Inference(level=1 - p).critical() / self._narrowing, self.degrees)
