"""How far to trust a chosen cut: its figures on held-out rows, and its range over resamples."""

from collections.abc import Iterator
from zlib import crc32

import numpy as np

from fourfold._analyses.cuts.goal import Goal
from fourfold._core.arrays import Array, Floats
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import Cells
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking
from fourfold._stats.inference import Inference, Limits
from fourfold._stats.resampling.draws import Spread, cell_draws, halves, repeat

_FOLDS = 10
# A fold promises nothing, so a rougher calibration of its guarantee will do.
_STUDIES_A_FOLD = 1000
_CUTS_EACH_SIDE = 120
# NumPy deals without replacement only from fewer rows than this.
_MOST_DEALT = 10**9


def _tables(weights: Array) -> Cells:
    """The table at each cut, strictest first, from the negatives' and then the positives' ascending levels."""
    fp, tp = (np.cumsum(each[..., ::-1], axis=-1) for each in np.split(weights, 2, axis=-1))
    return Cells(tp[..., :-1], tp[..., -1:] - tp[..., :-1], fp[..., :-1], fp[..., -1:] - fp[..., :-1])


def held_out_calls(ranking: Ranking, cuts: Floats, goal: Goal) -> Cases:
    """Every row, called at the cut that the other nine tenths choose. Where they miss the goal, at their nearest."""
    cases, levels = ranking.merged(cuts), len(cuts) + 1
    cell, called = cases.truth * levels + cases.outputs[0], []
    frequencies = cases.frequencies
    # Rows come in order of score. The seed alone would deal the same ranks together in every study: a bias.
    rng = np.random.default_rng([goal.seed, crc32(frequencies.counts.astype("<i8").tobytes())])
    for held in _folds(cases, rng):
        share = held / np.maximum(frequencies.counts, 1)
        trained = frequencies.counts - held if frequencies.weight is None else frequencies.weight * (1 - share)
        tables = _tables(np.bincount(cell, trained, 2 * levels))
        place = goal.choice(tables, goal.certifiers(tables.positives[0], tables.negatives[0], _STUDIES_A_FOLD))
        weight, squares = (None if each is None else each * share for each in (frequencies.weight, frequencies.squares))
        fold = Frequencies(frequencies.size, held, weight, squares, frequencies.cluster)
        called.append(Cases(cases.truth, (cases.outputs[0] >= len(cuts) - place,), fold)[held > 0].pooled())
    return Cases.joined(called).pooled()


def _folds(cases: Cases, rng: np.random.Generator) -> Iterator[Array]:
    """How many of each entry's rows each fold holds: classes dealt evenly, and a cluster never split."""
    counts, cluster = cases.frequencies.counts, cases.frequencies.cluster
    if cluster is not None:
        has_positives = np.bincount(cluster, counts * cases.truth) > 0
        present = rng.permutation(np.flatnonzero(np.bincount(cluster)))
        dealt = np.concatenate([present[has_positives[present]], present[~has_positives[present]]])
        fold_of = np.zeros(len(has_positives), dtype=np.int8)
        fold_of[dealt] = np.arange(len(dealt)) % _FOLDS
        yield from (counts * (fold_of[cluster] == fold) for fold in range(_FOLDS))
        return
    left = counts.copy()
    for folds_left in range(_FOLDS, 0, -1):
        held = np.zeros_like(left)
        for members in (cases.truth, ~cases.truth):
            rows = int(left[members].sum())
            if rows < _MOST_DEALT:
                held[members] = rng.multivariate_hypergeometric(left[members], rows // folds_left)
            else:
                held[members] = rng.binomial(left[members], 1 / folds_left)
        left -= held
        yield held


def cut_range(ranking: Ranking, cuts: Floats, chosen: Floats, goal: Goal, inference: Inference) -> Limits:
    """Percentiles of the cut that each bootstrap sample chooses, as held scores."""
    if len(cuts) > 2 * _CUTS_EACH_SIDE:
        # Candidates thin out away from the chosen cut, as the precision that the limits need does.
        offsets = np.geomspace(1, len(cuts), _CUTS_EACH_SIDE).astype(int)
        places = cuts.searchsorted(chosen) + np.concatenate([-offsets, [0], offsets])
        cuts = np.unique(cuts[places.clip(0, len(cuts) - 1)])
    cases, levels = ranking.merged(cuts), len(cuts) + 1
    cell = cases.truth * levels + cases.outputs[0]
    # Each class keeps its size, on which a guarantee's limits depend. Clusters hold both classes.
    strata = [cases.truth, ~cases.truth] if cases.frequencies.cluster is None else [np.ones_like(cases.truth)]
    draws = [cell_draws(cell[members], halves(2 * levels), cases.frequencies[members], None) for members in strata]
    certifiers = goal.certifiers(ranking.positives.total, ranking.negatives.total)

    def choose(rng: np.random.Generator, times: int) -> Floats:
        tables = _tables(np.sum([draw(rng, times) for draw in draws], axis=0))
        picked: Floats = cuts[::-1][goal.choice(tables, certifiers)]
        return picked

    low, high = Spread(repeat(choose, 2 * levels, inference.resamples, inference.seed)).limits(inference)
    return min(low, float(chosen[0])), max(high, float(chosen[0]))
