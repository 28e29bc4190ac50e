"""Weights and clusters."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.proportion import proportion_confint
from support import binormal, rows_of

import fourfold as ff


def test_weights_give_weighted_values_and_observed_counts():
    truth, scores = binormal(300)
    weight = np.random.default_rng(0).gamma(1, size=300)
    result = ff.evaluate(truth, score=scores, threshold=0.5, weight=weight)
    assert result["mcc"].value == pytest.approx(sk.matthews_corrcoef(truth, scores >= 0.5, sample_weight=weight))
    assert result["auc"].value == pytest.approx(sk.roc_auc_score(truth, scores, sample_weight=weight))
    assert result.counts == ff.confusion_matrix(truth, scores >= 0.5)
    rescaled = ff.evaluate(truth, score=scores, threshold=0.5, weight=1000 * weight)
    assert [each.low for each in rescaled.sample.values()] == pytest.approx(
        [each.low for each in result.sample.values()]
    )


def test_copies_in_a_cluster_add_no_certainty():
    truth, calls = map(np.array, rows_of(30, 10, 8, 52))
    result = ff.evaluate(np.repeat(truth, 9), np.repeat(calls, 9), cluster=np.repeat(np.arange(100), 9))
    size = 39 * (stats.norm.ppf(0.975) / stats.t.ppf(0.975, 39)) ** 2
    assert (result["感度"].low, result["感度"].high) == pytest.approx(
        proportion_confint(0.75 * size, size, method="wilson")
    )
    truth, scores = binormal(100)
    copied = ff.evaluate(np.repeat(truth, 9), score=np.repeat(scores, 9), cluster=np.repeat(np.arange(100), 9))
    assert copied["auc"].standard_error == pytest.approx(ff.evaluate(truth, score=scores)["auc"].standard_error)


def test_few_clusters_are_flagged_and_one_gives_no_interval():
    result = ff.evaluate(*rows_of(30, 10, 8, 52), cluster=[0] * 100)
    assert (result["recall"].low, result["mcc"].low) == (None, None)
    assert any("clusters" in each.message for each in result.findings if each.code == "few_cases")
