"""A bounded set of a score's cuts, with the exact table at each."""

from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Floats
from fourfold._core.summaries.cells import Cells
from fourfold._core.summaries.ranking import Ranking

MOST_CUTS = 2000


class Cuts(NamedTuple):
    """Strictest first. When `is_complete`, no score lies between two of them."""

    thresholds: Floats
    cells: Cells
    is_complete: bool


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
    return Cuts(thresholds[::-1], Cells(*(cell[::-1] for cell in ranking.cells_at(held))), is_complete)
