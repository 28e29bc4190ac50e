import numpy as np
import polars as pl
import pytest
from field_support import CUT, field, validated, validation
from support import answer, assert_same, codes, refused, run

import fourfold as ff

TRUTH, SCORES = validation()
FIELD = field()[1]


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_the_estimate_rules_and_its_doubt_reaches_the_intervals():
    result = validated(prevalence_from=FIELD)
    data, estimate = result.to_dict(), result.estimated_prevalence
    assert holds(estimate, 0.03)
    assert estimate.high - estimate.low < 0.0175
    assert data["at_prevalence"][0]["prevalence"] == data["estimated_prevalence"]["value"] == estimate.value
    assert data["field"]["fits"] is True
    assert sum(band["rows"] for band in data["field"]["bands"]) == len(FIELD)
    as_if_known = validated(prevalence=estimate.value)["ppv"]
    assert result["ppv"].value == pytest.approx(as_if_known.value)
    assert result["ppv"].high - result["ppv"].low > 1.3 * (as_if_known.high - as_if_known.low)
    assert holds(result["ppv"], 0.03 * 0.8413 / (0.03 * 0.8413 + 0.97 * 0.0668))


def test_calls_give_rogan_and_gladens_estimate_and_say_that_nothing_was_checked():
    result = ff.evaluate(tp=90, fn=10, fp=20, tn=80, prevalence_from=[1] * 4100 + [0] * 5900)
    assert result.estimated_prevalence.value == pytest.approx((0.41 - 0.2) / 0.7, abs=1e-5)
    assert "population_unchecked" in codes(result.to_dict())
    assert result.to_dict()["field"]["fits"] is None


def test_indeterminate_calls_are_part_of_everyone_tested():
    truth = [1] * 200 + [0] * 1000
    calls = ["+"] * 100 + ["±"] * 80 + ["-"] * 20 + ["+"] * 50 + ["±"] * 100 + ["-"] * 850
    # One positive in five: 14% positive, 16% indeterminate and 70% negative.
    result = ff.evaluate(truth, calls, prevalence_from=["+"] * 1400 + ["±"] * 1600 + ["-"] * 7000)
    assert result.estimated_prevalence.value == pytest.approx(0.2, abs=1e-5)
    assert result["ppv"].value == pytest.approx(0.1 / 0.14, abs=1e-4)
    assert holds(result["ppv"], 0.1 / 0.14)
    assert result["ppv"].high - result["ppv"].low < 0.25


@pytest.mark.parametrize("moved", [FIELD + 0.2, FIELD * 1.2, FIELD - 0.3])
def test_a_field_that_is_no_mixture_passes_no_gate(moved):
    result = validated(prevalence_from=moved, require=["ppv>=1%", "sensitivity>=10%"])
    assert "population_differs" in codes(result.to_dict())
    assert [each.status for each in result.requirements] == ["inconclusive"] * 2
    assert "Unreliable" in result.estimated_prevalence.reason
    assert "UNRELIABLE" in str(result)
    assert "Seen  Expected" in str(result)


def test_no_cut_is_guaranteed_for_a_field_that_is_no_mixture():
    goal = {"maximize": "sensitivity", "subject_to": "ppv>=30%", "guarantee": 0.95, "interval": "none"}
    fitting, moved = (ff.choose_threshold(TRUTH, SCORES, prevalence_from=FIELD + by, **goal) for by in (0, 0.2))
    assert fitting
    assert not moved
    assert "guaranteed" not in codes(moved.to_dict())
    as_if_known = ff.choose_threshold(TRUTH, SCORES, prevalence=fitting.estimated_prevalence.value, **goal)
    assert fitting.threshold > as_if_known.threshold
    assert fitting.to_dict()["estimated_prevalence"]["value"] == fitting.to_dict()["goal"]["prevalence"]


def test_nothing_passes_on_a_validation_whose_cleared_rows_mostly_lack_a_truth():
    partly = np.where((SCORES >= CUT) | (np.arange(3000) % 5 == 0), TRUTH, np.nan)
    calls = (FIELD >= 0.5) * 1
    result = ff.evaluate(partly, SCORES >= CUT, prevalence_from=calls, require="ppv>=1%")
    later = ff.monitor(result, predicted=calls, time=["2026-01-05"] * len(calls), require="ppv>=1%")
    assert [each.requirements[0].status for each in (result, later)] == ["inconclusive"] * 2


def test_calls_that_no_prevalence_explains_pass_no_gate():
    result = ff.evaluate(tp=900, fn=100, fp=200, tn=800, prevalence_from=[1] * 50 + [0] * 950, require="npv>=50%")
    assert "population_differs" in codes(result.to_dict())
    assert not result


def test_the_direction_the_order_the_form_and_class_weights_change_nothing(tmp_path):
    expected = validated(prevalence_from=FIELD).to_dict()["estimated_prevalence"]
    frame = pl.DataFrame({"score": FIELD[::-1]})
    frame[:5000].write_csv(first := tmp_path / "a.csv")
    frame[5000:].write_parquet(second := tmp_path / "b.parquet")
    others = [validated(prevalence_from=each) for each in (frame, frame.lazy(), [first, second], FIELD.tolist())]
    others += [
        ff.evaluate(TRUTH, score=-SCORES, lower_is_positive=True, prevalence_from=-FIELD, metrics="auc"),
        validated(weight=np.where(TRUTH, 1, 37.5), prevalence_from=FIELD),
        ff.evaluate(ff.score_table(TRUTH, SCORES), prevalence_from=FIELD, metrics="auc"),
    ]
    for each in others:
        assert_same(each.to_dict()["estimated_prevalence"], expected)


def test_a_table_of_counts_is_counted_in_the_field_too():
    grades = {"truth": [1, 1, 1, 0, 0, 0], "grade": [1, 2, 3] * 2, "n": [10, 30, 60, 70, 20, 10]}
    counted, listed = {"grade": [1, 2, 3], "n": [580, 220, 200]}, {"grade": [1] * 580 + [2] * 220 + [3] * 200}
    for rows in (counted, listed):
        result = ff.evaluate("truth", score="grade", count="n", data=grades, prevalence_from=rows, metrics="auc")
        assert result.estimated_prevalence.value == pytest.approx(0.2, abs=1e-5)


@pytest.mark.parametrize("prevalence", [0.05, 0.3, 0.8])
def test_half_of_wdbc_recovers_the_prevalence_of_the_other_half(prevalence):
    tumours, rng = ff.example(), np.random.default_rng(0)
    truth, scores = (tumours["diagnosis"] == "malignant").to_numpy(), tumours["prob"].to_numpy()
    is_validation = rng.permutation(len(truth)) % 2 == 0
    sizes = {True: round(prevalence * 150), False: 150 - round(prevalence * 150)}
    drawn = np.concatenate([rng.choice(scores[~is_validation & (truth == side)], n) for side, n in sizes.items()])
    result = ff.evaluate(truth[is_validation], score=scores[is_validation], prevalence_from=drawn, metrics="auc")
    assert holds(result.estimated_prevalence, prevalence)
    assert result.estimated_prevalence.value == pytest.approx(prevalence, abs=0.06)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"prevalence_from": FIELD * 100}, "another scale"),
        ({"prevalence_from": FIELD[:10] + 50}, "another scale"),
        ({"prevalence_from": FIELD / 100}, "another scale"),
        ({"prevalence_from": {"risk": FIELD}}, 'column "score"'),
        ({"prevalence_from": [None, None]}, "No row"),
        ({"prevalence_from": FIELD, "prevalence": 0.1}, "prevalence="),
        ({"prevalence_from": FIELD, "cluster": np.arange(3000) // 10}, "clusters"),
        ({"prevalence_from": FIELD, "weight": np.where(SCORES > CUT, 1, 10)}, "weights"),
    ],
)
def test_what_cannot_be_estimated_is_refused_with_the_reason(options, said):
    with pytest.raises(ff.FourfoldError, match=said):
        validated(**options)


def test_a_test_that_tells_nothing_is_refused():
    with pytest.raises(ff.FourfoldError, match="does not clearly tell"):
        ff.evaluate(tp=50, fn=50, fp=48, tn=52, prevalence_from=[1, 0] * 50)


def test_the_command_accounts_for_the_fields_rows_keeps_its_file_and_saves(write, tmp_path):
    known = write("truth,score\n" + "".join(f"{t:d},{s}\n" for t, s in zip(TRUTH, SCORES, strict=True)))
    rows = write("id,score\n1,\n" + "".join(f"2,{each}\n" for each in FIELD[:999]), "field.csv")
    words = ["evaluate", known, "--threshold", CUT, "--metric", "ppv", "--prevalence-from", rows]
    data = answer(*words, "-o", saved := tmp_path / "saved.fourfold")
    assert "1 of 1,000 unlabelled rows" in str(data["findings"])
    assert ff.load(saved).to_dict() == data
    assert "推定有病率" in run("show", saved, "--lang", "ja").out
    assert "field.csv" in refused(*words, "-o", rows)
