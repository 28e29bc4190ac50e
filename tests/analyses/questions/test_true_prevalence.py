"""The prevalence behind a rate of positive results."""

import pytest
from support import codes

import fourfold as ff


def test_true_prevalence_undoes_the_test():
    result = ff.true_prevalence(positives=3800, tested=100_000, sensitivity=0.62, specificity=0.98)
    assert result.true_prevalence.value == pytest.approx(0.03)
    assert result.true_prevalence.low < 0.03 < result.true_prevalence.high


def test_counted_accuracy_widens_the_interval_as_the_delta_method_says():
    found = ff.true_prevalence(positives=14_500, tested=50_000, sensitivity="850/1,000", specificity="1900 of 2000")
    variance = 0.29 * 0.71 / 50_000 + 0.3**2 * 0.85 * 0.15 / 1000 + 0.7**2 * 0.95 * 0.05 / 2000
    true = found.true_prevalence
    assert true.value == pytest.approx(0.3)
    assert (0.3 - true.low, true.high - 0.3) == pytest.approx([1.96 * variance**0.5 / 0.8] * 2, rel=0.12)
    assert not codes(found.to_dict())


def test_a_figure_that_is_no_count_is_still_said_to_be_taken_as_known():
    found = ff.true_prevalence(positives=50, tested=500, sensitivity="103/122", specificity="98%").to_dict()
    assert "specificity is taken as known" in found["findings"][0]["message"]


def test_counts_that_allow_a_useless_test_allow_any_prevalence():
    true = ff.true_prevalence(positives=5000, tested=10_000, sensitivity="6/10", specificity="6/10").true_prevalence
    assert (true.low, true.high) == (0, 1)
