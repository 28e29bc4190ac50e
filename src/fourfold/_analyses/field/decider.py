"""A validated test, ready to decide new rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fourfold._analyses.field.reference import Reference
from fourfold._core.arrays import Floats
from fourfold._core.kernels.floats import rounded

_CALL_OF_LEVEL = np.array([0, np.nan, 1, np.nan])


class Decisions(NamedTuple):
    """For each row, with NaN for none: its call as 1 or 0, its probability of being positive, and its zone."""

    calls: Floats
    probabilities: Floats
    zones: Floats | None


@dataclass(frozen=True, eq=False)
class Decider:
    """Cuts are held scores. A row is positive from `rule_in` up and negative under `rule_out`: mostly the same cut."""

    reference: Reference
    prevalence: float
    rule_out: float | None = None
    rule_in: float | None = None
    zone_edges: tuple[float, ...] | None = None

    def decide(self, outputs: Floats) -> Decisions:
        probabilities = self.reference.probabilities(outputs, self.prevalence)
        if not len(self.reference.knots):
            return Decisions(_CALL_OF_LEVEL[np.nan_to_num(outputs, nan=3).astype(int)], probabilities, None)
        calls, zones = np.full(len(outputs), np.nan), None
        if self.rule_out is not None or self.rule_in is not None:
            # A cut that is absent is NaN, and decides no row.
            low, high = rounded(np.array([self.rule_out, self.rule_in], dtype=float), outputs)
            calls = np.where(outputs >= high, 1.0, np.where(outputs < low, 0.0, calls))
        if self.zone_edges is not None:
            reached = rounded(np.array(self.zone_edges), outputs).searchsorted(outputs, "right")
            zones = np.where(np.isnan(outputs), np.nan, reached)
        return Decisions(calls, probabilities, zones)
