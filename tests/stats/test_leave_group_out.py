"""Each group against the rest, checked by every pair of rows."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import fourfold as ff
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking
from fourfold._stats.leave_group_out import LeaveGroupOut


def by_every_pair(truth, scores, weight):
    """The AUC and DeLong's variance."""
    wins = (scores[truth, None] > scores[~truth]) + (scores[truth, None] == scores[~truth]) / 2
    high, low = (weight[each] / weight[each].sum() for each in (truth, ~truth))
    auc = high @ wins @ low
    parts = (high, wins @ low), (low, high @ wins)
    return auc, sum(
        ((share * (placed - auc)) ** 2).sum() / (1 - 1 / np.count_nonzero(share)) for share, placed in parts
    )


def sample(seed, rows, gap, step):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < 0.4
    return rng, truth, np.round((rng.normal(size=rows) + gap * truth) / step)


@given(st.integers(0, 10**6), st.sampled_from([0, 1, 4, 50]), st.sampled_from([1e-6, 0.5, 3]), st.booleans())
def test_a_remainder_is_that_of_every_pair(seed, gap, step, is_weighted):
    rng, truth, scores = sample(seed, 400, gap, step)
    weight = rng.choice([0, 0.7, 1, 1.3], 400) if is_weighted else np.ones(400)
    frequencies = Frequencies(400, weight=weight, squares=weight**2) if is_weighted else Frequencies(400)
    group = np.arange(400) < rng.integers(0, 8)
    found = LeaveGroupOut(Ranking.of(truth, scores, frequencies)).without(
        Ranking.of(truth[group], scores[group], frequencies[group])
    )
    auc, variance = by_every_pair(truth[~group], scores[~group], weight[~group])
    if found is None:
        assert variance < 1e-20
    else:
        assert (found.value, found.variance) == pytest.approx((auc, variance), rel=1e-9, abs=1e-28)


@pytest.mark.parametrize("groups", [3, 25])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_few_groups_and_many_differ_from_the_rest_by_unpaired_delong(groups, is_weighted):
    rng, truth, scores = sample(1, 2000, 1, 0.1)
    by, weight = rng.integers(0, groups, 2000), rng.uniform(1, 2, 2000) if is_weighted else None
    result = ff.evaluate(truth, score=scores, by=by, weight=weight, threshold=5, metrics=["auc", "sensitivity"])
    weight = np.ones(2000) if weight is None else weight
    for index, group in enumerate(result.groups):
        sides = by == index, by != index
        (own, own_variance), (rest, variance) = (by_every_pair(truth[at], scores[at], weight[at]) for at in sides)
        degrees = min(np.bincount(truth[sides[0]])) - 1 if is_weighted else np.inf
        margin = stats.t.isf(0.025, degrees) * np.sqrt(own_variance + variance)
        found = group.differences["auc"]
        assert (found.low, found.high) == pytest.approx((own - rest - margin, own - rest + margin))
        own, rest = (np.average(scores[at & truth] >= 5, weights=weight[at & truth]) for at in sides)
        assert group.differences["sensitivity"].value == pytest.approx(own - rest)
