"""Scores and probabilities, against brute force and peers."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sk
from sklearn.calibration import calibration_curve
from support import assert_same, binormal, cells, codes, pairwise_auc

import fourfold as ff
from fourfold._analyses.score_estimates import ScoreEstimator
from fourfold._core import sorting
from fourfold._core.catalogue import FROM_SCORES
from fourfold._core.cells import SAMPLE
from fourfold._core.ordering import dense_ranks, order_of
from fourfold._core.packed import untied_steps
from fourfold._stats.inference import Inference

inf = math.inf
any_score = st.sampled_from([-inf, -2.5, -0.0, 0.0, 5e-324, 1.0, 1 + 2**-52, inf]) | st.floats(allow_nan=False)
scored_rows = st.lists(st.tuples(st.booleans(), any_score), min_size=2, max_size=30).filter(
    lambda rows: len({truth for truth, _ in rows}) == 2
)


@given(scored_rows, st.randoms())
def test_auc_is_the_share_of_rightly_ordered_pairs(rows, rng):
    truth, scores = map(list, zip(*rows, strict=True))
    weights = [rng.choice([0.5, 1.0, 3.0]) for _ in rows]
    assert ff.metric("auc", truth, score=scores) == pytest.approx(pairwise_auc(truth, scores))
    assert ff.metric("auc", truth, score=scores, lower_is_positive=True) == pytest.approx(
        1 - pairwise_auc(truth, scores)
    )
    assert ff.metric("auc", truth, score=scores, weight=weights) == pytest.approx(pairwise_auc(truth, scores, weights))


@given(st.lists(any_score, min_size=1, max_size=200))
def test_packed_sorting_orders_any_floats(values):
    array = np.array(values)
    assert array[order_of(array)].tolist() == sorted(values)
    assert dense_ranks(array)[0].tolist() == (stats.rankdata(array, "dense") - 1).tolist()


@pytest.mark.parametrize("rows", [200, 1_200_000])
@pytest.mark.parametrize("decimals", [1, 4, 15])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_every_ranking_path_agrees_with_peers(rows, decimals, kind):
    truth, scores = binormal(rows)
    scores = scores.round(decimals).astype(kind)
    result = ff.evaluate(truth, score=scores, min_specificity=0.8, resamples=100)
    fpr, tpr, _ = sk.roc_curve(truth, scores)
    assert result["auc"].value == pytest.approx(sk.auc(fpr, tpr), abs=1e-12)
    assert result["ks"].value == pytest.approx(np.abs(tpr - fpr).max(), abs=1e-12)
    assert result["average_precision"].value == pytest.approx(sk.average_precision_score(truth, scores), abs=1e-12)
    assert result["partial_auc_mcclish"].value == pytest.approx(sk.roc_auc_score(truth, scores, max_fpr=0.2), abs=1e-12)
    overall = stats.rankdata(scores.astype(float))
    variance = sum(
        np.var((overall[own] - stats.rankdata(scores[own].astype(float))) / (~own).sum(), ddof=1) / own.sum()
        for own in (truth, ~truth)
    )
    assert result["auc"].standard_error == pytest.approx(math.sqrt(variance), rel=1e-9)


@pytest.mark.parametrize(
    "pair",
    [None, (0.5, 0.5), (0.0, -0.0), (1.0, 1 + 2**-52), (-1 - 2**-52, -1.0), (inf, inf), (-inf, 9), (math.nan, 9)],
)
def test_the_packed_sort_is_exact_or_stands_aside(pair):
    truth, scores = binormal(600_000)
    if pair:
        truth[1:3], scores[1:3] = (True, False), pair
    assert (untied_steps(truth, scores) is None) == bool(pair)
    kept = ~np.isnan(scores)
    ranks = stats.rankdata(scores[kept])
    assert ff.metric("auc", truth, score=scores) == pytest.approx(sk.roc_auc_score(truth[kept], ranks), abs=1e-13)
    assert ff.metric("AP", truth, score=scores) == pytest.approx(sk.average_precision_score(truth[kept], ranks))


@pytest.mark.parametrize("is_slow", [False, True])
@pytest.mark.parametrize("kind", [np.float64, np.float32, np.uint64])
def test_either_means_of_sorting_gives_numpys_order(monkeypatch, is_slow, kind):
    monkeypatch.setattr(sorting, "numpy_sorts_slowly", lambda: is_slow)
    rng = np.random.default_rng(0)
    if kind is np.uint64:
        values = rng.integers(0, 2**64, 1_100_000, dtype=kind)
    else:
        values = rng.normal(size=1_100_000).astype(kind)
        values[rng.integers(0, len(values), 60)] = [inf, -inf, 0.0, -0.0, math.nan, -math.nan] * 10
    expected = np.sort(values)
    sorting.sort_in_place(values)
    assert np.array_equal(values, expected, equal_nan=True)


@pytest.mark.parametrize("levels", [1, 2, 100, 1900])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
def test_hashed_ties_count_every_row(levels, kind):
    rng = np.random.default_rng(levels)
    truth = rng.random(700_000) < 0.3
    scores = rng.choice(rng.normal(size=levels), len(truth)).astype(kind)
    scores[rng.integers(0, len(truth), 600)] = [inf, -inf, 0.0, -0.0, math.nan, 7.5] * 100
    scores[rng.integers(0, len(truth), 500)] = rng.normal(size=500)
    kept = ~np.isnan(scores)
    ranks = stats.rankdata(scores[kept])
    for labels, values in ((truth, scores), (truth[kept], scores[kept]), (truth[kept][::-1], scores[kept][::-1])):
        auc, precision = (ff.metric(name, labels, score=values) for name in ("auc", "AP"))
        assert auc == pytest.approx(sk.roc_auc_score(truth[kept], ranks), abs=1e-13)
        assert precision == pytest.approx(sk.average_precision_score(truth[kept], ranks), abs=1e-13)


def test_a_stated_prevalence_reweights_the_classes():
    truth, scores = binormal(400)
    probabilities = 1 / (1 + np.exp(-scores))
    weights = np.where(truth, 0.03 / truth.sum(), 0.97 / (~truth).sum())
    result = ff.evaluate(truth, probability=probabilities, prevalence=0.03)
    peers = {"average_precision": sk.average_precision_score, "brier": sk.brier_score_loss, "log_loss": sk.log_loss}
    for name, peer in peers.items():
        assert result[name].value == pytest.approx(peer(truth, probabilities, sample_weight=weights))
        assert result.sample[name].value == pytest.approx(peer(truth, probabilities))


def test_the_calibration_curve_and_ece():
    truth, scores = binormal(500)
    probabilities = (1 / (1 + np.exp(-2 * scores))).round(2)
    found = ff.evaluate(truth, probability=probabilities).to_dict()
    # Nudged down, since the peer's edges carry rounding error and ours are exact tenths.
    observed, predicted = calibration_curve(truth, np.maximum(probabilities - 1e-12, 0), n_bins=10)
    assert [each["observed"]["value"] for each in found["calibration"]] == pytest.approx(observed)
    assert [each["predicted"] for each in found["calibration"]] == pytest.approx(predicted)
    sizes = np.array([each["rows"] for each in found["calibration"]])
    assert found["metrics"]["ece"]["value"] == pytest.approx(sizes @ np.abs(observed - predicted) / 500)


@given(scored_rows, st.integers(0, 30), st.booleans(), st.none() | st.integers(2, 6))
def test_tables_of_parts_add_up_to_the_table_of_the_whole(rows, split, lower, bins):
    def table(part):
        return ff.score_table(*zip(*part, strict=True), lower_is_positive=lower, bins=bins)

    total = sum(table(part) for part in (rows[:split], rows[split:]) if part)
    assert total == table(rows)
    assert total.rows.used == total.positives.sum() + total.negatives.sum() == len(rows)
    assert len(total.scores) <= (bins or len(rows))
    auc = ff.evaluate(total, metrics="auc")["auc"]
    exact = float(pairwise_auc(*zip(*rows, strict=True)))
    low, high = auc.bounds or (auc.value, auc.value)
    assert low - 1e-15 <= (1 - exact if lower else exact) <= high + 1e-15


def test_a_long_run_of_sums():
    truth, scores = binormal(700)
    total = sum(ff.score_table(truth[start : start + 10], scores[start : start + 10]) for start in range(0, 700, 10))
    assert ff.metric("auc", total) == pytest.approx(sk.roc_auc_score(truth, scores))


def test_tables_of_opposite_directions_do_not_add():
    with pytest.raises(ff.FourfoldError, match="lower-is-positive"):
        ff.score_table([1, 0], [2.0, 1.0]) + ff.score_table([1, 0], [2.0, 1.0], lower_is_positive=True)


@pytest.mark.parametrize("shift", [0, 1000])
def test_binned_bounds_are_tight_and_the_table_at_a_threshold_is_exact(shift):
    truth, scores = binormal(700_000)
    scores += shift
    result = ff.evaluate(truth, score=scores, bins=65_536, threshold=shift + 0.123456789)
    low, high = result["auc"].bounds
    assert low <= sk.roc_auc_score(truth, scores) <= high < low + 0.001
    assert result.counts == ff.confusion_matrix(truth, scores >= shift + 0.123456789)
    assert "binned" in codes(result.to_dict())


@pytest.mark.parametrize("bins", [64, 65_536])
def test_binned_intervals_hold_the_exact_values_of_an_overconfident_model(bins):
    truth, scores = binormal(200_000, share=0.05, gap=2)
    probabilities = 1 / (1 + np.exp(15 - 10 * scores))
    exact, binned = (ff.evaluate(truth, score=probabilities, min_specificity=0.9, bins=each) for each in (None, bins))
    assert all(binned[name].low <= exact[name].value <= binned[name].high for name in exact.sample)
    assert bins == 64 or np.ptp(binned["auc"].bounds) < 0.001


@given(scored_rows, st.integers(2, 6))
def test_the_bounds_that_widen_binned_intervals_hold_the_exact_values(rows, bins):
    truth, scores = zip(*rows, strict=True)
    binned = ScoreEstimator(ff.score_table(truth, scores, bins=bins)._ranking, Inference(), 0.6)
    for metric in FROM_SCORES:
        low, high = binned._bounds(metric, SAMPLE, binned.point(metric).value)
        assert low - 1e-9 <= ff.metric(metric.id, truth, score=scores, min_specificity=0.6) <= high + 1e-9


def test_bins_that_mix_no_classes_add_no_doubt():
    scores = np.r_[np.ones(600), np.linspace(0.6, 0.9, 400), np.linspace(0, 0.4, 1000)]
    assert ff.evaluate([1] * 1000 + [0] * 1000, score=scores, bins=1024)["AP"].low > 0.99


def test_binned_tables_give_only_what_they_know():
    truth, scores = binormal(2000)
    table = ff.score_table(truth, scores, bins=50)
    cut = ff.choose_threshold(table, maximize="youden")
    assert cut.threshold in scores
    assert cut.counts == ff.confusion_matrix(truth, scores >= cut.threshold)
    with pytest.raises(ff.FourfoldError, match="inside a bin"):
        ff.evaluate(table, threshold=np.nextafter(cut.threshold, inf))
    assert "--bins" in ff.evaluate(truth, probability=stats.norm.cdf(scores), bins=50)["brier"].reason


def test_the_curve_lists_the_table_at_every_cut():
    truth, scores = binormal(60)
    scores = scores.round(1)
    curve = ff.evaluate(truth, score=scores, lower_is_positive=True, prevalence=0.1).curve()
    assert curve["threshold"].to_list() == sorted(set(scores))
    for row in curve.iter_rows(named=True):
        tn, fp, fn, tp = sk.confusion_matrix(truth, scores <= row["threshold"]).ravel()
        assert {cell: row[cell] for cell in ("tp", "fn", "fp", "tn")} == cells(tp, fn, fp, tn)
        assert row["ppv"] == pytest.approx(tp / truth.sum() / (tp / truth.sum() + 9 * fp / (~truth).sum()))


@pytest.mark.parametrize("design", ["plain", "weight", "cluster", "count"])
def test_row_order_changes_nothing(design):
    truth, scores = binormal(900)
    rng = np.random.default_rng(1)
    columns = {"truth": truth, "probability": stats.norm.cdf(scores).round(3), "by": rng.integers(0, 3, 900)}
    extra = {"weight": rng.random(900), "cluster": rng.integers(0, 40, 900), "count": rng.integers(0, 4, 900)}
    columns |= {design: extra[design]} if design in extra else {}

    def answers(order):
        shuffled = {name: column[order] for name, column in columns.items()}
        goal = {"maximize": "f1", "prevalence": 0.1, "resamples": 200}
        return [ff.evaluate(**shuffled, resamples=200).to_dict(), ff.choose_threshold(**shuffled, **goal).to_dict()]

    assert_same(answers(np.arange(900)), answers(rng.permutation(900)))


def test_a_count_column_equals_repeated_rows():
    truth, scores = binormal(400)
    count = np.random.default_rng(2).integers(0, 4, 400)
    repeated = ff.choose_threshold(np.repeat(truth, count), np.repeat(scores, count), maximize="mcc")
    assert_same(ff.choose_threshold(truth, scores, count=count, maximize="mcc").to_dict(), repeated.to_dict())


def test_direction_is_never_guessed():
    truth = ["cancer", "healthy", "cancer", "cancer", "healthy", "healthy", "healthy"]
    scores = [0.9, 0.8, 0.7, 0.35, 0.4, 0.2, 0.1]
    with pytest.raises(ff.FourfoldError, match="positive="):
        ff.evaluate(truth, score=scores)
    assert ff.evaluate(truth, score=scores, positive="cancer")["auc"].value == 3 / 4
    assert "score_reversed" in codes(ff.evaluate(truth, score=scores, positive="healthy").to_dict())


def test_one_class_gives_a_full_table_and_no_auc():
    assert ff.evaluate([0, 0, 0], [0, 0, 0]).counts == ff.ConfusionMatrix(**cells(0, 0, 0, 3))
    auc = ff.evaluate([0, 0, 0], score=[0.1, 0.2, 0.3])["auc"]
    assert math.isnan(auc.value)
    assert "no actual positives" in auc.reason


def test_ties_infinities_and_weights_of_zero():
    assert ff.metric("AP", [1, 1, 0, 0, 1, 0], score=[0.6, 0.6, 0.6, 0.6, 0.3, 0.3]) == 1 / 2
    assert ff.metric("auc", [1, 1, 0, 1, 0, 0], score=[inf, inf, inf, 1, 2, -inf]) == pytest.approx(2 / 3)
    weighted = ff.evaluate([0, 1, 0, 1], score=[0.9, 0.7, 0.5, 0.2], weight=[0, 2, 1, 1])
    assert (weighted["AP"].value, weighted.rows.used) == (pytest.approx(11 / 12), 4)


def test_a_nan_score_is_a_missing_row():
    with pytest.warns(ff.FourfoldWarning, match="1 of 3") as caught:
        result = ff.evaluate([1, 0, 0], score=[0.9, math.nan, 0.1], threshold=0.5)
    assert (result.counts, result.rows.missing) == (ff.ConfusionMatrix(**cells(1, 0, 0, 1)), 1)
    assert caught[0].filename == __file__
    with pytest.warns(ff.FourfoldWarning):
        assert ff.metric("auc", np.array([1, 0, 0]), score=np.array([0.9, math.nan, 0.1])) == 1


def test_a_threshold_is_rounded_to_the_type_of_the_scores():
    scores = np.array([0.7, 0.1], dtype=np.float32)
    assert ff.evaluate([1, 0], score=scores, threshold=0.7).counts.tp == 1
    assert ff.evaluate([1, 0, 0], score=[*scores, math.nan], threshold=0.7).counts.tp == 1
    assert (
        ff.evaluate(ff.score_table([1, 0], scores) + ff.score_table([1, 0], [0.7, 0.1]), threshold=0.7).counts.tp == 2
    )


@pytest.mark.parametrize("weight", [-1, math.nan, inf])
def test_a_bad_weight_is_refused(weight):
    with pytest.raises(ff.FourfoldError, match="row 2"):
        ff.evaluate([1, 0, 1], score=[3, 2, 1], weight=[1, weight, 1])


@pytest.mark.parametrize("interval", ["wilson", "bootstrap"])
def test_perfection_still_has_an_interval(interval):
    separated = ff.evaluate([1, 1, 1, 0, 0, 0, 0], score=[7, 6, 5, 4, 3, 2, 1], interval=interval)
    for estimate in (separated["auc"], separated["AP"], ff.evaluate([1] * 30, [1] * 30, interval=interval)["感度"]):
        assert estimate.low < 0.95 < estimate.value == estimate.high == 1


def test_scores_that_all_tie_pass_no_gate_by_a_zero_width():
    assert ff.evaluate([1, 1, 0, 0], score=[0.5] * 4, require="ks<=0.01").requirements[0].status == "inconclusive"


def test_the_table_of_cuts_takes_named_metrics_without_a_threshold():
    result = ff.evaluate([1, 0], score=[2, 1], table="thresholds", metrics="f1", prevalence=0.5)
    assert result.to_frame().columns == ["threshold", "tp", "fn", "fp", "tn", "stated_prevalence", "f1"]


def test_one_positive_gives_an_auc_and_no_interval():
    auc = ff.evaluate([1, 0, 0], score=[2, 3, 1])["auc"]
    assert (auc.value, auc.low, auc.high) == (0.5, None, None)
    assert "at least two" in auc.reason


def test_overconfidence_is_pointed_out():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=2000)
    truth = rng.random(2000) < 1 / (1 + np.exp(-logits))
    found = [codes(ff.evaluate(truth, probability=1 / (1 + np.exp(-boost * logits))).to_dict()) for boost in (1, 2)]
    assert ["miscalibrated" in each for each in found] == [False, True]


def test_calibration_is_undefined_with_a_reason():
    assert "overlap" in ff.evaluate([0, 0, 1, 1], probability=[0.1, 0.2, 0.7, 0.8])["calibration_slope"].reason
    assert "0 or 1" in ff.evaluate([0, 1, 0, 1], probability=[0, 0.2, 0.7, 0.8])["calibration_intercept"].reason


@given(st.lists(st.floats(-9, 9, width=32), min_size=2, max_size=2, unique=True), st.booleans())
def test_a_cut_on_float32_holds_however_the_scores_are_widened(values, lower):
    scores = np.float32(sorted(values, reverse=not lower))
    cut = ff.choose_threshold([1, 0], scores, maximize="f1", lower_is_positive=lower).threshold
    for deployed in (scores, scores.astype(float), scores.astype(str).astype(float)):
        assert (deployed <= cut if lower else deployed >= cut).tolist() == [True, False]


def test_tables_of_probabilities_add_up_to_the_whole():
    truth, scores = binormal(200)
    chances = 1 / (1 + np.exp(-scores))
    table = sum(ff.score_table(truth[half], probability=chances[half]) for half in (slice(100), slice(100, None)))
    result = ff.evaluate(table)
    assert result["brier"].value == pytest.approx(np.mean((chances - truth) ** 2))
    assert result.counts.tp == np.sum(truth & (chances >= 0.5))


def test_a_row_counted_zero_times_takes_no_bin_and_makes_no_group():
    truth, scores, count = [1, 0, 0, 1, 1, 1], [0.1, 0.2, 0.8, 0.9, 0.3, 0.3], [1, 1, 1, 0, 0, 1]
    assert ff.metric("auc", truth, score=scores, count=count, bins=4) == 1 / 4
    result = ff.evaluate(truth, score=scores, count=count, by=list("aacbbc"))
    assert [(each.group["by"], each.metrics["auc"].value) for each in result.groups] == [("a", 0), ("c", 0)]
