"""Sample sizes."""

from fractions import Fraction

import pytest
from scipy import stats

import fourfold as ff


@pytest.mark.parametrize(("expected", "bound"), [(0.9, 0.8), (0.95, 0.9), (0.7, 0.5), (1.0, 0.95), (0.99, 0.97)])
def test_the_size_for_a_lower_bound_is_the_first_with_the_power(expected, bound):
    def power(cases):
        clearing = [hits for hits in range(cases + 1) if stats.binom.cdf(hits - 1, cases, bound) >= 0.975][:1]
        return stats.binom.sf(clearing[0] - 1, cases, expected) if clearing else 0

    def quick_power(cases):
        return stats.binom.sf(stats.binom.isf(0.025, cases, bound), cases, expected)

    found = ff.sample_size(sensitivity=expected, prevalence=0.3, lower_bound=bound).to_dict()
    assert found["positives"] == next(cases for cases in range(1, 2000) if quick_power(cases) >= 0.8)
    assert power(found["positives"]) >= 0.8
    assert (found["n"], found["n_for_specificity"]) == (-(-found["positives"] // Fraction(3, 10)), None)


def test_sensitivity_and_specificity_may_have_a_bound_each():
    both = ff.sample_size(sensitivity=0.9, specificity=0.99, prevalence=0.1, lower_bound=["80%", "97%"])
    assert both.n_for_sensitivity == ff.sample_size(sensitivity=0.9, prevalence=0.1, lower_bound=0.8).n
    assert both.n_for_specificity == ff.sample_size(specificity=0.99, prevalence=0.1, lower_bound=0.97).n
    with pytest.raises(ff.FourfoldError, match="one for"):
        ff.sample_size(sensitivity=0.9, prevalence=0.1, lower_bound=[0.8, 0.7])
