"""The prevalence behind a rate of positive results."""

import pytest

import fourfold as ff


def test_true_prevalence_undoes_the_test():
    result = ff.true_prevalence(positives=3800, tested=100_000, sensitivity=0.62, specificity=0.98)
    assert result.true_prevalence.value == pytest.approx(0.03)
    assert result.true_prevalence.low < 0.03 < result.true_prevalence.high
