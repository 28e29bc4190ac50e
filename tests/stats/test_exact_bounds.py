"""The guarantee and the exact sample size, against binomial sums and the worst population."""

import numpy as np
import pytest
from scipy import stats

import fourfold as ff
from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.questions.threshold import search
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.metrics.rules import parse_rule
from fourfold._core.summaries.cells import Population
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking


@pytest.mark.parametrize(("positives", "target"), [(29, 0.9), (120, 0.9), (77, 0.6)])
def test_a_guaranteed_sensitivity_catches_just_enough_positives(positives, target):
    truth = np.arange(1000) < positives
    scores = np.random.default_rng(positives).normal(size=1000) + truth
    found = ff.choose_threshold(
        truth, score=scores, maximize="specificity", subject_to=f"sensitivity>={target}", guarantee=0.95
    )
    enough = next(hits for hits in range(positives + 1) if stats.binom.sf(hits - 1, positives, target) <= 0.05)
    assert found.threshold == np.sort(scores[truth])[-enough]


def test_a_ppv_just_under_its_target_at_every_cut_is_seldom_certified():
    rng, truth = np.random.default_rng(0), np.arange(1100) < 100
    # At 10% prevalence, a false positive rate of a ninth of the sensitivity is a PPV of one half.
    reach = np.where(truth, 1, 8.999)
    goal = Goal(METRICS["sensitivity"], True, (parse_rule("ppv>=0.5", "subject_to"),), Population(0.1), guarantee=0.95)
    rankings = (Ranking.of(truth, -rng.random(1100) * reach, Frequencies(1100)) for _ in range(1000))
    found = [search(ranking, goal).status == "found" for ranking in rankings]
    assert stats.binomtest(sum(found), len(found), 0.05).pvalue > 0.01


@pytest.mark.parametrize(("expected", "bound"), [(0.95, 0.85), (0.9, 0.85), (0.99, 0.9), (0.7, 0.5)])
def test_the_sample_size_is_the_first_with_enough_power(expected, bound):
    cases = np.arange(1, 1000)
    powered = stats.binom.sf(stats.binom.isf(0.025, cases, bound), cases, expected) >= 0.8
    plan = ff.sample_size(sensitivity=expected, specificity=expected, prevalence=0.5, lower_bound=bound, power=0.8)
    assert plan.to_dict()["n_for_sensitivity"] == 2 * cases[powered][0]
