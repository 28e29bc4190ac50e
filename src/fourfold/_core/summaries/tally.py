"""One class's scores in ascending order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold._core.arrays import Array, Bools, Floats, Ints
from fourfold._core.kernels.ordering import order_of, run_starts, search_sorted
from fourfold._core.kernels.parallel import in_parallel, shares, spans
from fourfold._core.kernels.sorting import sort_in_place
from fourfold._core.kernels.ties import count_ties
from fourfold._core.summaries.frequencies import Frequencies, pool_in_blocks

_CACHE_SIZED = 1 << 16


@dataclass(frozen=True, eq=False)
class Tally:
    """A score may stand in several entries: single rows are sorted, and not pooled until that pays."""

    scores: Floats
    frequencies: Frequencies

    @staticmethod
    def of(scores: Floats, frequencies: Frequencies, chosen: Bools | None = None) -> "Tally":
        """Of all the entries, or of the chosen ones."""
        order = order_of(scores if chosen is None else scores[chosen])
        if chosen is not None:
            order = np.flatnonzero(chosen)[order]
        tally = Tally(scores[order], frequencies[order])
        return tally.distinct() if frequencies.is_plain else tally

    @staticmethod
    def joined(parts: Sequence["Tally"]) -> "Tally":
        return Tally.of(
            np.concatenate([part.scores for part in parts]), Frequencies.joined([p.frequencies for p in parts])
        )

    def distinct(self) -> "Tally":
        """Plain entries, one a score."""
        starts = run_starts(self.scores)
        return Tally(
            self.scores[starts], Frequencies(len(starts), self.rows_between(np.append(starts, self.frequencies.size)))
        )

    @property
    def _weighs_one(self) -> bool:
        return self.frequencies.count is None and self.frequencies.weight is None

    @property
    def total(self) -> float:
        return float(self.frequencies.size if self._weighs_one else self._weight_from[0])

    @cached_property
    def _weight_from(self) -> Floats:
        sums = np.zeros(self.frequencies.size + 1)
        np.cumsum(self.frequencies.weights[::-1], dtype=float, out=sums[-2::-1])
        return sums

    @cached_property
    def _rows_before(self) -> Ints:
        return np.append(0, np.cumsum(self.frequencies.counts))

    def weight_from(self, entries: Ints) -> Floats:
        """The weight at and above each of these entries."""
        if self._weighs_one:
            return float(self.frequencies.size) - entries
        return self._weight_from[entries]

    def weights_from(self, ordered: Floats) -> tuple[Floats, Floats]:
        """The weight at or above each of these ascending scores, and that above it: one array, if none ties."""
        first = search_sorted(self.scores, ordered)
        above = at_or_above = self.weight_from(first)
        tied = (self.scores.take(first, mode="clip") == ordered).nonzero()[0] if self.frequencies.size else ()
        if len(tied):
            above = at_or_above.copy()
            above[tied] = self.weight_from(self.scores.searchsorted(ordered[tied], "right"))
        return at_or_above, above

    def weight_below(self, ordered: Floats) -> Floats:
        """The weight under each of these ascending scores, with half of what ties."""
        at_or_above, above = self.weights_from(ordered)
        return self.total - (at_or_above + above) / 2

    def rows_between(self, entries: Ints) -> Ints:
        return np.diff(entries if self.frequencies.count is None else self._rows_before[entries])

    def scores_at(self, shares_from_top: Floats) -> Floats:
        """The scores that stand these shares of the rows from the top."""
        rows = self.frequencies.rows
        if not rows:
            return self.scores[:0]
        ranks = rows - np.clip(np.ceil(shares_from_top * rows), 1, rows).astype(np.int64)
        return self.scores[
            ranks if self.frequencies.count is None else self._rows_before.searchsorted(ranks, "right") - 1
        ]

    def merged(self, edges: Floats) -> tuple[Ints, Frequencies]:
        """Entries pooled by their level: how many of the ascending edges their score reaches."""
        if self.frequencies.is_plain:
            bounds = np.concatenate([[0], self.scores.searchsorted(edges), [self.frequencies.size]])
            return np.arange(len(edges) + 1), Frequencies(len(edges) + 1, self.rows_between(bounds))
        (pooled_levels,), frequencies = pool_in_blocks(
            lambda block: [edges.searchsorted(self.scores[block], "right")], self.frequencies
        )
        return pooled_levels, frequencies


def tallies(truth: Bools, scores: Floats, frequencies: Frequencies) -> tuple[Tally, Tally]:
    """The positives' and the negatives' tallies."""
    if not frequencies.is_single:
        return Tally.of(scores, frequencies, truth), Tally.of(scores, frequencies, ~truth)
    if len(scores) <= _CACHE_SIZED or (ties := count_ties(truth, scores)) is None:
        return _sorted_tallies(truth, scores)
    counted = (
        Tally.of(ties.levels, Frequencies(len(count), count), count > 0) for count in (ties.positives, ties.negatives)
    )
    others = _sorted_tallies(truth[ties.uncounted], scores[ties.uncounted])
    positives, negatives = (Tally.joined([own, other.distinct()]) for own, other in zip(counted, others, strict=True))
    return positives, negatives


def _sorted_tallies(truth: Bools, scores: Floats) -> tuple[Tally, Tally]:
    positives, negatives = (scores[truth], scores[~truth]) if len(scores) <= _CACHE_SIZED else _split(truth, scores)
    sort_in_place(positives)
    sort_in_place(negatives)
    return Tally(positives, Frequencies(len(positives))), Tally(negatives, Frequencies(len(negatives)))


def _split(truth: Bools, scores: Floats) -> tuple[Array, Array]:
    """Each class's scores in any order, gathered a cache-sized chunk at a time."""
    parts = shares(len(scores), 4 * _CACHE_SIZED)
    before = np.cumsum([0, *(np.count_nonzero(truth[part]) for part in parts)]).tolist()
    positives, negatives = np.empty(before[-1], scores.dtype), np.empty(len(scores) - before[-1], scores.dtype)

    def gather(index: int) -> None:
        part = parts[index]
        next_positive, next_negative = before[index], part.start - before[index]
        for chunk in spans(part.stop - part.start, _CACHE_SIZED):
            is_positive, values = truth[part][chunk], scores[part][chunk]
            places = np.flatnonzero(is_positive)
            values.take(places, out=positives[next_positive : next_positive + len(places)], mode="clip")
            # Copying is faster than picking: take the chunk's head whole, and fill its holes from the tail.
            size = len(values) - len(places)
            head = negatives[next_negative : next_negative + size]
            head[:] = values[:size]
            head[places[: places.searchsorted(size)]] = values[size:].take(np.flatnonzero(~is_positive[size:]))
            next_positive, next_negative = next_positive + len(places), next_negative + size

    in_parallel(gather, range(len(parts)))
    return positives, negatives
