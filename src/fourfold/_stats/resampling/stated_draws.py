"""A test's accuracy as the user gave it, and draws of whatever in it was counted."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Numbers


class Count(NamedTuple):
    hits: int
    trials: int

    def draws(self, times: int, rng: "np.random.Generator") -> Numbers:
        """From Jeffreys' beta."""
        return rng.beta(self.hits + 0.5, self.trials - self.hits + 0.5, times)


@dataclass(frozen=True)
class StatedTest:
    """A figure with no count is taken as exact."""

    sensitivity: float
    specificity: float
    caught: Count | None = None
    cleared: Count | None = None

    @property
    def is_counted(self) -> bool:
        return bool(self.caught or self.cleared)

    def draws(self, times: int, rng: "np.random.Generator") -> tuple[Numbers, Numbers]:
        """Of the sensitivity, and of the specificity."""
        return (
            self.caught.draws(times, rng) if self.caught else np.full(times, self.sensitivity),
            self.cleared.draws(times, rng) if self.cleared else np.full(times, self.specificity),
        )
