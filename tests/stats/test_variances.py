"""Intervals from a variance, against statsmodels and brute force."""

import numpy as np
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit, logit
from statsmodels.stats.proportion import proportion_confint

import fourfold as ff


def ranked_with_one_stray(positives, negatives, beaten_by):
    scores = np.append(np.arange(positives) + float(negatives), np.arange(negatives))
    scores[0] = negatives - beaten_by - 0.5
    return np.arange(len(scores)) < positives, scores


def test_a_nearly_perfect_auc_takes_wilson_at_the_smaller_class():
    truth, scores = ranked_with_one_stray(40, 400, beaten_by=20)
    auc = ff.evaluate(truth, score=scores)["auc"]
    assert auc.method == "wilson"
    assert (auc.low, auc.high) == pytest.approx(proportion_confint(40 - 20 / 400, 40, method="wilson"))
    assert ff.evaluate(truth, score=scores, auc_interval="wald")["auc"].method == "delong_wald"


def test_half_a_misranked_case_is_enough_for_delong():
    truth, scores = ranked_with_one_stray(40, 400, beaten_by=200)
    wins = scores[truth, None] > scores[~truth]
    error = np.hypot(stats.sem(wins.mean(axis=0)), stats.sem(wins.mean(axis=1)))
    margin = stats.norm.isf(0.025) * error / (wins.mean() * (1 - wins.mean()))
    auc = ff.evaluate(truth, score=scores)["auc"]
    assert (auc.low, auc.high) == pytest.approx(expit(logit(wins.mean()) + np.array([-margin, margin])))


def test_a_weighted_calibration_slope_is_as_uncertain_as_its_jackknife():
    rng = np.random.default_rng(1)
    logits, weight = rng.normal(size=80) * 1.5, rng.lognormal(size=80)
    truth, design = rng.random(80) < expit(logits), sm.add_constant(logits)

    def slope(rows):
        return sm.GLM(truth[rows], design[rows], sm.families.Binomial(), var_weights=weight[rows]).fit().params[1]

    jackknife = np.sqrt(79 * np.var([slope(np.arange(80) != row) for row in range(80)]))
    found = ff.evaluate(truth, probability=expit(logits), weight=weight)["calibration_slope"]
    critical = stats.t.isf(0.025, min(truth.sum(), (~truth).sum()) - 1)
    assert found.value == pytest.approx(slope(slice(None)))
    assert (found.high - found.value) / critical == pytest.approx(jackknife, rel=0.08)
