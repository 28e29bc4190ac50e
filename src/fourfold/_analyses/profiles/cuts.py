"""A bounded set of a score's cuts, with the exact table at each."""

from dataclasses import dataclass

import numpy as np

from fourfold._core.arrays import Floats
from fourfold._core.summaries.cells import Cells
from fourfold._core.summaries.ranking import Ranking

MOST_CUTS = 2000


@dataclass(frozen=True)
class Cuts:
    """Strictest first. When `is_complete`, no score lies between two of them."""

    thresholds: Floats
    tp: Floats
    fp: Floats
    positives: float
    negatives: float
    is_complete: bool
    # Whether the scores were of single precision, in which a threshold is then compared.
    is_single: bool

    @property
    def cells(self) -> Cells:
        return Cells(self.tp, self.positives - self.tp, self.fp, self.negatives - self.fp)


def cuts_of(ranking: Ranking, kept: float | None, most: int = MOST_CUTS) -> Cuts:
    """At most `most` cuts, the `kept` threshold among them."""
    held = ranking.spread_cuts(most - 1)
    if kept is not None:
        held = np.union1d(held, ranking.held(kept))
    thresholds = ranking.shown(held)
    if kept is not None:
        # As it was given, which rounding to the score's type may have changed.
        thresholds[held == ranking.held(kept)] = kept
    is_complete = not ranking.is_binned and all(
        (each.scores.searchsorted(held, "right") - each.scores.searchsorted(held)).sum() == len(each.scores)
        for each in ranking.classes
    )
    cells, totals = ranking.cells_at(held), (ranking.positives.total, ranking.negatives.total)
    is_single = ranking.positives.scores.itemsize == 4
    return Cuts(thresholds[::-1], cells.tp[::-1], cells.fp[::-1], *totals, is_complete, is_single)
