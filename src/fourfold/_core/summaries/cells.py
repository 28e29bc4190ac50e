"""Four cells that need not be observed counts: weighted, expected or drawn."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Floats, Numbers


class Cells(NamedTuple):
    tp: Numbers
    fn: Numbers
    fp: Numbers
    tn: Numbers

    @property
    def positives(self) -> Numbers:
        return self.tp + self.fn

    @property
    def negatives(self) -> Numbers:
        return self.fp + self.tn

    @property
    def total(self) -> Numbers:
        return self.positives + self.negatives

    def scaled(self, positives: Numbers, negatives: Numbers) -> "Cells":
        return Cells(self.tp * positives, self.fn * positives, self.fp * negatives, self.tn * negatives)


class Doubt:
    """How unsure a prevalence is that was counted or estimated. Each kind is a frozen dataclass."""

    def draws(self, times: int, seed: int, cells: Cells | None = None) -> tuple[Floats, Cells | None]:
        """Prevalences and, where the rows behind `cells` helped to give them, joint draws of each class's shares."""
        raise NotImplementedError

    def limits(self, level: float) -> tuple[float, float]:
        raise NotImplementedError


@dataclass(frozen=True)
class Population:
    """Where figures are to hold: the sample itself, a stated prevalence, or the sample's odds shifted."""

    prevalence: float | None = None
    odds_shift: float | None = None
    doubt: Doubt | None = None

    @property
    def is_sample(self) -> bool:
        return self.prevalence is None and self.odds_shift is None

    def scales(self, positives: Numbers, negatives: Numbers) -> tuple[Numbers, Numbers]:
        """What one positive and one negative of the sample stand for here."""
        if self.prevalence is None:
            return (1.0 if self.odds_shift is None else self.odds_shift), 1.0
        with np.errstate(all="ignore"):
            return np.divide(self.prevalence, positives), np.divide(1 - self.prevalence, negatives)

    def restate(self, cells: Cells) -> Cells:
        if self.is_sample:
            return cells
        with np.errstate(all="ignore"):
            return cells.scaled(*self.scales(cells.positives, cells.negatives))

    def prevalence_of(self, positives: float, negatives: float) -> float:
        if self.prevalence is not None:
            return self.prevalence
        shifted = float(self.scales(positives, negatives)[0] * positives)
        return shifted / (shifted + negatives) if shifted + negatives else float("nan")

    def for_subgroups(self, positives: float, negatives: float) -> "Population":
        """The one shift in odds that takes a whole sample to this prevalence."""
        if self.prevalence is None:
            return self
        if not positives or not negatives:
            return Population(odds_shift=float("nan"))
        return Population(odds_shift=self.prevalence / (1 - self.prevalence) * negatives / positives)


SAMPLE = Population()
