import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import softmax, xlogy
from scipy.stats import chi2, chi2_contingency

from fourfold._core.summaries.cells import Cells
from fourfold._stats.mixture.bands import band_starts
from fourfold._stats.mixture.fit import Mixture, p_of_no_information
from fourfold._stats.mixture.likelihood_ratio import log_ratios

STUDIES = {
    "ordinary": ((2, 10, 30, 58), (55, 33, 9, 3), (4800, 2900, 1400, 900)),
    "empty cells": ((0, 3, 12, 15), (15, 12, 3, 0), (160, 170, 90, 80)),
    "misfit": ((2, 10, 30, 58), (55, 33, 9, 3), (100, 800, 50, 300)),
    "an empty band in the field": ((1, 9, 20), (40, 9, 1), (30, 5, 0)),
}


def searched_deviance(mixture, prevalence):
    """The least G² at a prevalence, by a general optimiser over both classes' shares."""
    tables = [np.array(each, float) for each in (mixture.positives, mixture.negatives, mixture.field)]

    def deviance(logits):
        p, q = softmax(logits.reshape(2, -1), axis=1)
        fitted = (p, q, prevalence * p + (1 - prevalence) * q)
        return 2 * sum(xlogy(n, n / n.sum() / shares).sum() for n, shares in zip(tables, fitted, strict=True))

    return minimize(deviance, np.log(np.concatenate(tables[:2]) + 1), method="BFGS", options={"gtol": 1e-7}).fun


@pytest.mark.parametrize("name", STUDIES)
def test_the_estimate_the_limits_and_the_test_agree_with_a_general_optimiser(name):
    mixture = Mixture(*STUDIES[name])
    least = searched_deviance(mixture, mixture._profile.best)
    for step in (-0.01, 0.01):
        assert searched_deviance(mixture, min(max(mixture._profile.best + step, 0), 1)) > least - 1e-4
    assert mixture.p_of_fit == pytest.approx(chi2.sf(least, len(mixture.field) - 2), rel=1e-2)
    for limit in mixture.limits(0.9):
        smaller = min(sum(mixture.positives), sum(mixture.negatives))
        rise = (searched_deviance(mixture, limit) - least) / (1 + 2 * len(mixture.field) / smaller)
        assert rise == pytest.approx(chi2.ppf(0.9, 1), abs=0.01) if 0 < limit < 1 else rise < chi2.ppf(0.9, 1)


def test_a_rare_class_is_not_lost_in_bands_where_no_negative_was_met():
    rng, upper = np.random.default_rng(0), np.repeat([0, 0.25], 4)
    too_low = []
    for _ in range(60):
        field = rng.multinomial(100_000, 0.005 * upper + 0.995 * upper[::-1])
        tables = rng.multinomial(300, upper), rng.multinomial(300, upper[::-1]), field
        too_low.append(Mixture(*map(tuple, tables)).limits(0.95)[1] < 0.005)
    assert sum(too_low) <= 3


@pytest.mark.parametrize("rows", [10**3, 10**8, 10**14])
def test_calls_give_rogan_and_gladens_estimate_however_large_the_field(rows):
    mixture = Mixture((20, 80), (90, 10), (0.69 * rows, 0.31 * rows))
    assert mixture.prevalence == pytest.approx((0.31 - 0.1) / (0.8 - 0.1), abs=1e-5)
    low, high = mixture.limits(0.95)
    # The validation's 200 rows keep it this wide.
    assert 0.13 < high - low < 0.18


def test_fewer_positive_calls_than_false_alarms_explain_give_a_prevalence_just_above_zero():
    mixture = Mixture((20, 80), (900, 100), (990, 10))
    assert 0 < mixture.prevalence < 0.001
    assert mixture.limits(0.95)[0] == 0
    assert mixture.p_of_fit < 1e-9


@pytest.mark.parametrize("seed", range(5))
def test_swapping_the_classes_mirrors_everything(seed):
    rng = np.random.default_rng(seed)
    p, q = rng.dirichlet(np.ones(5), 2)
    tables = [tuple(rng.multinomial(n, each) + 0.0) for n, each in ((200, p), (90, q), (5000, 0.3 * p + 0.7 * q))]
    one, other = Mixture(*tables), Mixture(tables[1], tables[0], tables[2])
    assert one.prevalence == pytest.approx(1 - other.prevalence, abs=1e-5)
    assert one.limits(0.95) == pytest.approx([1 - each for each in other.limits(0.95)[::-1]], abs=1e-4)
    assert one.p_of_fit == pytest.approx(other.p_of_fit)


def test_drawn_tables_go_with_their_prevalences():
    mixture = Mixture((20, 80), (90, 10), (690_000, 310_000))
    prevalences, cells = mixture.draws(4000, 0, Cells(80, 20, 10, 90))
    assert np.quantile(prevalences, [0.025, 0.975]) == pytest.approx(mixture.limits(0.95), abs=0.006)
    # A million rows leave no doubt of the share that is called positive.
    assert prevalences * cells.tp + (1 - prevalences) * cells.fp == pytest.approx(0.31, abs=0.003)
    assert cells.tp.std() == pytest.approx(np.sqrt(0.8 * 0.2 / 100), rel=0.15)
    assert cells.fp.std() == pytest.approx(np.sqrt(0.1 * 0.9 / 100), rel=0.15)


def test_a_cut_inside_a_band_and_an_empty_cell_are_drawn_with_doubt():
    mixture = Mixture(*STUDIES["empty cells"])
    _, cells = mixture.draws(2000, 0, Cells(6, 24, 0, 30))
    assert cells.tp.mean() == pytest.approx(0.2, abs=0.04)
    assert np.quantile(cells.fp, 0.975) > 0.02
    assert cells.tp + cells.fn == pytest.approx(1)


def test_a_table_of_other_rows_gets_no_joint_draws():
    assert Mixture((20, 80), (90, 10), (69, 31)).draws(10, 0, Cells(40, 10, 5, 45))[1] is None


def test_no_information_is_the_g_test():
    positives, negatives = np.array([10.0, 14, 16]), np.array([15.0, 14, 9])
    expected = chi2_contingency([positives, negatives], lambda_="log-likelihood").pvalue
    assert p_of_no_information(positives, negatives) == pytest.approx(expected)


def test_a_score_that_most_rows_share_leaves_the_other_bands_to_the_rest():
    positives, negatives = np.array([10.0, *[10] * 9]), np.array([910.0, *[10] * 9])
    assert band_starts(positives, negatives, 4).tolist() == [0, 1, 4, 7]
    assert band_starts(positives[:2], negatives[:2], 8).tolist() == [0, 1]


def test_likelihood_ratios_of_ordered_grades_are_the_observed_ones():
    ratios = np.exp(log_ratios(np.array([1.0, 3, 6]), np.array([12.0, 6, 2]), (0.5, 0.5)))
    assert ratios == pytest.approx([1 / 6, 1, 6])


@pytest.mark.parametrize("seed", range(20))
def test_likelihood_ratios_are_finite_and_never_fall(seed):
    rng = np.random.default_rng(seed)
    is_positive = rng.random(30) < np.linspace(-0.5, 1.5, 30)[:: 1 if seed else -1]
    ratios = log_ratios(is_positive + 0.0, ~is_positive + 0.0, (0.5, 0.5))
    assert np.isfinite(ratios).all()
    assert (np.diff(ratios) >= -1e-12).all()
