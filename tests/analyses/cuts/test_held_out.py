"""Held-out figures and the cut's range, against the population that the samples came from."""

import numpy as np
import pytest
from scipy.special import ndtr

import fourfold as ff
from fourfold._analyses.cuts.candidates import Candidates
from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.cuts.held_out import held_out_calls
from fourfold._analyses.cuts.search import search
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.summaries.cells import SAMPLE
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking


def test_the_default_seed_gives_an_unbiased_held_out_youden():
    rng, truth, goal = np.random.default_rng(0), np.arange(100) < 50, Goal(METRICS["youden"], True, (), SAMPLE)
    errors = []
    for _ in range(500):
        ranking = Ranking.of(truth, rng.normal(size=100) + 1.2 * truth, Frequencies(100))
        chosen = search(ranking, goal).cuts[:1]
        cells = held_out_calls(Candidates(ranking, ranking.cuts()), chosen, goal).weighted_cells()
        errors.append((cells.tp - cells.fp) / 50 - (ndtr(1.2 - chosen[0]) - ndtr(-chosen[0])))
    assert np.mean(errors) == pytest.approx(0, abs=0.015)


def test_the_held_out_specificity_holds_that_of_the_delivered_cut():
    # The folds' own interval holds it four times in ten.
    rng, truth, covered = np.random.default_rng(1), np.arange(5100) < 100, []
    for _ in range(30):
        result = ff.choose_threshold(
            truth,
            rng.normal(size=5100) + 2 * truth,
            maximize="specificity",
            subject_to="sensitivity>=90%",
            guarantee=0.95,
            resamples=100,
        )
        covered.append(
            result.held_out["specificity"].low <= ndtr(result.threshold) <= result.held_out["specificity"].high
        )
    assert sum(covered) >= 26


def test_the_cuts_range_is_that_of_a_plain_bootstrap():
    rng, truth = np.random.default_rng(2), np.arange(20_000) < 2000
    scores = rng.normal(size=20_000) + 2 * truth
    result = ff.choose_threshold(truth, scores, maximize="specificity", subject_to="sensitivity>=80%")
    cuts = np.sort(rng.choice(scores[truth], (1000, 2000)), axis=1)[:, 400]
    low, high = np.quantile(cuts, [0.025, 0.975])
    assert result.threshold_range == pytest.approx((low, high), abs=0.15 * (high - low))


def test_the_order_of_the_rows_changes_nothing():
    rng = np.random.default_rng(3)
    truth, weight = rng.random(3000) < 0.3, rng.choice([1.0, 8.0], 3000)
    scores, order = (rng.normal(size=3000) + 2 * truth).round(2), rng.permutation(3000)
    goal = {"maximize": "sensitivity", "subject_to": "ppv>=60%", "guarantee": 0.95, "resamples": 200}
    first, second = (
        ff.choose_threshold(truth[at], scores[at], weight=weight[at], **goal) for at in (slice(None), order)
    )
    assert (first.threshold, first.threshold_range) == (second.threshold, second.threshold_range)
    assert first.held_out["ppv"].value == pytest.approx(second.held_out["ppv"].value)
