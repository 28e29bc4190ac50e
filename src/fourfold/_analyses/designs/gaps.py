"""Whether the share of rows that is missing clearly differs between two sets of rows."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Array, Floats
from fourfold._core.summaries.evidence import UNDECIDED, Study
from fourfold._core.summaries.frequencies import joint_ranks, ratio
from fourfold._core.summaries.sampling import APART, PLAUSIBLE, heavy_of
from fourfold._stats.significance.fisher import fisher_p

# Smaller differences in the share that is kept move no figure by more than about as much.
LEAST_TILT = 0.02
# A slighter tilt still counts against a gate if one side lacks this many times the other's share.
_TIMES_AS_OFTEN = 2
# One value for each entry of the kept rows, and of the lost ones.
Keys = tuple[Array, Array]


class Tilt(NamedTuple):
    """The shares of weight that are missing on two sides, in one part of the rows."""

    part: int
    first: float
    second: float


def _is_clear(rows: Floats, tries: int = 1) -> bool:
    return fisher_p(*map(int, rows.ravel())) * tries < PLAUSIBLE


class Gaps:
    """Its tables are of rows or weight, then kept or lost, then part, then side."""

    def __init__(self, kept: Study, lost: Study, however_slight: bool = False) -> None:
        self._frequencies = kept.cases.frequencies, lost.cases.frequencies
        self._however_slight = however_slight

    def _totals(self, cells: Keys, size: int) -> Floats:
        pairs = list(zip(cells, self._frequencies, strict=True))
        rows = [np.bincount(cell, each.count, size) for cell, each in pairs]
        if self._frequencies[0].weight is None:
            return np.array([rows, rows], dtype=float)
        return np.array([rows, [np.bincount(cell, each.weights, size) for cell, each in pairs]], dtype=float)

    def between(self, kept_side: Array, lost_side: Array, within: Keys | None = None) -> Tilt | None:
        """Sides are 1 and 0. UNDECIDED is on neither."""
        own: Array
        other: Array
        (own, other), parts, sides = (each.astype(np.uint8) for each in (kept_side, lost_side)), 1, UNDECIDED + 1
        if within:
            parts = 1 + max(int(each.max(initial=0)) for each in within)
            own, other = own + sides * within[0].astype(np.intp), other + sides * within[1].astype(np.intp)
        return self._first_tilt(self._totals((own, other), parts * sides).reshape(2, 2, parts, sides)[..., 1::-1])

    def has_odd_group(self, groups: Keys, within: Keys) -> bool:
        """Whether any group differs from the other rows of any part."""
        part, size = np.concatenate(within), self._frequencies[0].size
        cell, cells = joint_ranks([part, np.concatenate(groups)])
        own, part_of = self._totals((cell[:size], cell[size:]), cells), np.zeros(cells, np.intp)
        part_of[cell] = part
        rest = self._totals(within, int(part.max()) + 1)[..., part_of] - own
        return self._first_tilt(np.stack([own, rest], axis=-1)) is not None

    def _first_tilt(self, table: Floats) -> Tilt | None:
        rows, weights = table
        lost, has_both = ratio(weights[1], weights.sum(axis=0)), (rows.sum(axis=0) > 0).all(axis=1)
        least, most = lost.min(axis=1), lost.max(axis=1)
        is_tilted = 1 - most < (1 - LEAST_TILT) * (1 - least)
        if self._however_slight:
            is_tilted |= most > _TIMES_AS_OFTEN * least
        tries = int(has_both.sum())
        for part in np.flatnonzero(has_both & is_tilted).tolist():
            if _is_clear(rows[:, part], tries) or (len(lost) == 1 and self._goes_by_weight):
                return Tilt(part, *lost[part].tolist())
        return None

    @cached_property
    def _goes_by_weight(self) -> bool:
        """Rows too few to tell the sides apart can still be most of the heavy ones."""
        if self._frequencies[0].weight is None:
            return False
        heavy = heavy_of(*self._frequencies)
        own, other = ((ratio(each.weights, each.counts) * APART > heavy).astype(np.uint8) for each in self._frequencies)
        return _is_clear(self._totals((own, other), 2)[0])
