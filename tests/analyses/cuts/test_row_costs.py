"""The cheapest cut where each row has its own cost."""

from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import fourfold as ff

rows = st.lists(
    st.tuples(st.integers(0, 1), st.integers(0, 4), st.integers(0, 5), st.integers(1, 3)), min_size=2, max_size=14
).filter(lambda rows: len({row[0] for row in rows}) == 2)


@settings(max_examples=80)
@given(rows, st.sampled_from([None, Fraction(1, 10)]), st.booleans())
def test_the_cut_is_that_of_a_brute_force_search(rows, prevalence, is_weighted):
    rows = [(truth, score, amount, weight if is_weighted else 1) for truth, score, amount, weight in rows]
    totals = [sum(row[3] for row in rows if row[0] == truth) for truth in (0, 1)]
    scales = [(1 - prevalence) / totals[0], prevalence / totals[1]] if prevalence else [Fraction(1, sum(totals))] * 2

    def cost(cut):
        wrong = [row for row in rows if row[0] != (row[1] >= cut)]
        return sum(scales[truth] * weight * (amount if truth else 2) for truth, _, amount, weight in wrong)

    truth, scores, amounts, weights = map(list, zip(*rows, strict=True))
    design = {"prevalence": prevalence, "weight": weights if is_weighted else None, "interval": "none"}
    result = ff.choose_threshold(truth, scores, minimize="cost", cost_fn=amounts, cost_fp=2, **design)
    least = min(map(cost, scores))
    assert {cost(cut) for cut in result.tied_thresholds} == {least}
    assert result["cost"].value == pytest.approx(float(least))


def test_held_out_rows_keep_their_own_costs():
    rng, truth = np.random.default_rng(0), np.arange(6000) < 1500
    scores = rng.normal(size=6000) + 2 * truth
    # The dear positives are the ones that score low.
    amounts = np.exp(2 - scores)
    result = ff.choose_threshold(truth, scores, minimize="cost", cost_fn=amounts, cost_fp=1, resamples=200)
    assert result["cost"].value <= result.held_out["cost"].value < 1.1 * result["cost"].value
    # There a positive's cost, times its odds of exp(2 s - 2) / 3, is a false alarm's.
    assert result.threshold_range[0] < np.log(3) < result.threshold_range[1]


def test_the_table_of_cuts_holds_their_costs():
    result = ff.evaluate([1, 0, 1, 0], score=[4, 3, 2, 1], cost_fn=[5, 0, 7, 0], cost_fp=2)
    assert result.curve()["cost"].to_list() == [7 / 4, 9 / 4, 2 / 4, 4 / 4]
