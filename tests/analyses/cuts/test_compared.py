"""Scores compared at cuts that they chose on the same rows."""

import numpy as np
from support import codes

import fourfold as ff

GOAL = {"maximize": "sensitivity", "subject_to": "specificity>=95%", "metrics": "sensitivity"}


def two_scores(rng, gaps=(2, 2), rows=1000):
    truth = np.arange(rows) % 2 == 0
    return truth, {name: rng.normal(size=rows) + gap * truth for name, gap in zip("ab", gaps, strict=True)}


def test_equal_scores_seldom_differ():
    # With the cuts taken as fixed, a third of them do.
    rng, clear = np.random.default_rng(0), 0
    for _ in range(50):
        truth, scores = two_scores(rng)
        clear += "clear_difference" in codes(ff.compare(truth, score=scores, **GOAL, resamples=200).to_dict())
    assert clear <= 5


def test_the_interval_is_that_of_a_plain_bootstrap_of_the_choice():
    rng = np.random.default_rng(1)
    truth, scores = two_scores(rng, (2.5, 1.5), rows=4000)
    difference = ff.compare(truth, score=scores, **GOAL)["sensitivity"]
    positives, negatives = (rng.choice(np.flatnonzero(each), (500, 2000)) for each in (truth, ~truth))
    first, second = ((each[positives] > np.sort(each[negatives])[:, [-101]]).mean(axis=1) for each in scores.values())
    low, high = np.quantile(first - second, [0.025, 0.975])
    assert np.allclose((difference.low, difference.high), (low, high), atol=0.15 * (high - low))
    assert difference.p < 1e-6


def test_a_groups_difference_allows_for_the_choice_too():
    truth, scores = two_scores(np.random.default_rng(2))
    site = np.arange(1000) // 500
    chosen = ff.compare(truth, score=scores, by=site, lang="en", **GOAL)
    cuts = [each.to_dict()["threshold"] for each in chosen.evaluations.values()]
    fixed = ff.compare(truth, score=scores, by=site, threshold=cuts, metrics="sensitivity")
    wide, narrow = (each.group_pairs[0].differences["sensitivity"] for each in (chosen, fixed))
    assert wide.method == "rechosen"
    assert "The differences allow for that choice" in str(chosen)
    assert wide.value == narrow.value
    assert wide.high - wide.low > 1.2 * (narrow.high - narrow.low)
