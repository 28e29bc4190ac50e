"""Totals in a short table of counts or weights that no word marks. Only their sums give them away."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

import numpy as np

from fourfold._core.arrays import Array, Bools, Floats, Ints
from fourfold._core.errors import refusal
from fourfold._inputs.collecting.table_reader import Notes, TableReader, part_of
from fourfold._inputs.formats import series
from fourfold._inputs.labels.vocabulary import is_margin
from fourfold._inputs.request import TEST_ROLES
from fourfold._inputs.selection import GROUPING_ROLES, Column, Selection
from fourfold._inputs.table import SHORT_ROWS, Batch
from fourfold._words.message import Message

# In fewer cells than this, one row may well be the sum of the others by design, as with panels of 20, 10 and 10.
_TELLING_CELLS = 3


def without_sums(batches: Iterator[Batch], selection: Selection, reader: TableReader, notes: Notes) -> Iterator[Batch]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if batch.frequencies or (size := size + batch.size) > SHORT_ROWS:
            yield from chain(held, batches)
            return
    is_kept = _Table(held, selection, reader, notes).cases() if size > 2 else np.ones(size, bool)
    for batch in held:
        own, is_kept = np.split(is_kept, [batch.size])
        yield batch if own.all() else part_of(batch, np.flatnonzero(own))


class _Names:
    """A column's cells as codes. 0 is a mark: the blank that SQL's ROLLUP and CUBE write, or a word such as All."""

    def __init__(self, batches: Sequence[Batch], column: Column) -> None:
        self._parts = [series.plain(batch.cells[column], column.name) for batch in batches]

    @cached_property
    def codes(self) -> Ints:
        known = {"": 0}

        def code(value: object) -> int:
            return 0 if is_margin(value) else known.setdefault(series.text_of(value).strip(), len(known))

        parts = map(series.coded, self._parts)
        return np.concatenate([np.array(list(map(code, part.values)))[part.codes] for part in parts])


class _Table:
    def __init__(self, batches: Sequence[Batch], selection: Selection, reader: TableReader, notes: Notes) -> None:
        self._batches, self._origin, self._notes = batches, reader.origin, notes
        masses = []
        for reader.batch in batches:
            masses.append([reader.numbers(column) for column in selection.counts or selection.of("weight")])
        self._mass: Floats = np.concatenate(masses, axis=1, dtype=float).T
        outcomes = np.array([_Names(batches, column).codes for column in selection.of("truth", *TEST_ROLES)], int)
        self._outcomes = outcomes.reshape(-1, len(self._mass))
        # Rows with the same truth and calls add up to one cell.
        self._cell = np.zeros(len(self._mass), int)
        for codes in self._outcomes:
            self._cell = np.unique(self._cell * (codes.max() + 1) + codes, return_inverse=True)[1]
        naming = sorted(selection.of(*GROUPING_ROLES, "cluster", "id", "context"), key=lambda column: column.index)
        self._naming = [_Names(batches, column) for column in naming]

    def cases(self) -> Bools:
        is_complete = self._outcomes.all(axis=0)
        is_case = is_complete.copy()
        if not (np.isfinite(self._mass).all() and is_case.any()):
            return np.ones(len(is_case), bool)
        if np.bincount(self._cell[is_case]).max() > 1:
            for place in range(len(self._naming)):
                is_case &= ~self._marked_in(place, is_case)
            if not (is_complete & ~is_case).any():
                is_case &= ~self._unmarked(is_case)
        # Rows with no truth or call are missing results, unless a grand total shows the table to be a rollup.
        is_grand = ~self._outcomes.any(axis=0) & np.isclose(self._mass[:, 0], self._mass[is_case, 0].sum(), 1e-9, 0)
        is_rollup = is_grand.any() and (~is_complete).sum() > 1 and is_case.sum() > 1
        is_kept: Bools = is_case if is_rollup else is_case | ~is_complete
        if not is_kept.all():
            self._notes.doubt(Message("finding.margins_left_out-sums", **self._facts(~is_kept)))
        return is_kept

    def _facts(self, rows: Bools) -> dict[str, object]:
        numbers = [batch.number(entry) for batch in self._batches for entry in range(batch.size)]
        return {"rows": int(rows.sum()), "place": self._origin.row(numbers[int(rows.argmax())])}

    def _sums(self, rows: Bools) -> Array:
        return np.array([np.bincount(self._cell, each * rows) for each in self._mass.T])

    def _marked_in(self, place: int, is_case: Bools) -> Bools:
        """The rows marked in this column, if cell by cell they hold the others once, or once for each level."""
        is_marked = is_case & (self._naming[place].codes == 0)
        others = is_case & ~is_marked
        marked, whole = self._sums(is_marked), self._sums(others)
        times = round(marked.sum() / whole.sum()) if whole.sum() > 0 else 0
        adds_up = is_marked.sum() < times * others.sum() and np.allclose(marked, times * whole, 1e-9, 0)
        # A row with a name of its own further left is a case, whose remark is blank.
        has_no_name = (np.isin(each.codes[is_marked], [0, *each.codes[others]]).all() for each in self._naming[:place])
        return is_marked & bool(adds_up and all(has_no_name))

    def _unmarked(self, is_case: Bools) -> Bools:
        """If in every cell one row is the sum of the others, only the user can say that those rows are totals."""
        whole, none = self._sums(is_case), np.zeros(len(is_case), bool)
        is_half = (
            is_case & np.isclose(2 * self._mass, whole.T[self._cell], 1e-9, 0).all(axis=1) & self._mass.any(axis=1)
        )
        halves = np.bincount(self._cell, is_half)
        if not (halves[whole.any(axis=0)].all() and (halves == 1).any()):
            return none
        # Where just one other row has cases in a cell, the total is the one that is named as a sure total is.
        sure, total = int((is_half & (halves[self._cell] == 1)).argmax()), none.copy()
        likeness = sum((each.codes == each.codes[sure] for each in self._naming), np.zeros(len(is_case)))
        total[list({self._cell[row]: row for row in np.argsort(likeness, kind="stable") if is_half[row]}.values())] = 1
        if self._notes.request.file.totals == "drop":
            return total
        largest = np.zeros_like(whole.T)
        np.maximum.at(largest, self._cell, self._mass * (is_case & ~total)[:, None])
        shares = largest.T[whole > 0] / whole[whole > 0]
        if len(shares) >= _TELLING_CELLS and not np.allclose(shares, shares[0]):
            raise refusal("error.margin_unnamed", **self._facts(total))
        self._notes.doubt(Message("finding.margin_kept-sums", **self._facts(total)))
        return none
