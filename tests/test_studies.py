"""Gates, comparisons, subgroups, designs and indeterminate results."""

import math

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats
from sklearn import metrics as sk
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint
from support import answer, binormal, cells, codes, refused, rows_of, run

import fourfold as ff

KIT = ("evaluate", "--tp=90", "--fn=10", "--fp=2", "--tn=98")


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        (["sensitivity>=0.8"], 0),
        (["感度≧９５％"], 1),
        (["sensitivity>=0.9"], 3),
        (["sensitivity>=0.9", "--interval", "none"], 0),
        (["sensitivity>0.9", "--interval", "none"], 1),
        (["sensitivity>=0.83"], 3),
        (["sensitivity>=0.83", "--level", "90%"], 0),
        (["fnr<=0.2", "--require", "LR+>=10"], 0),
        (["sensitivity>=0.9", "--require", "fpr<=0.001"], 1),
        (["ppv>=0.9"], 0),
        (["ppv>=0.9", "--prevalence", "50%", "--prevalence", "1%"], 1),
    ],
)
def test_a_gate_judges_the_whole_interval(flags, status):
    result = run(*KIT, "--require", *flags, "--format", "json")
    verdicts = {each["status"] for each in result.json["requirements"]}
    assert result.status == status
    assert {0: "pass", 1: "fail", 3: "inconclusive"}[status] in verdicts


def test_an_undefined_value_never_passes():
    for interval in ("wilson", "none"):
        words = ("evaluate", "--tp=0", "--fn=5", "--fp=0", "--tn=5", "--require", "fdr<=1", "--interval", interval)
        assert run(*words).status == 3


def test_case_control_hides_what_the_sample_cannot_tell():
    found = answer(*KIT, "--case-control", "--prevalence", "10%")
    assert (found["metrics"]["ppv"]["value"], found["baseline"]) == (None, None)
    assert found["metrics"]["sensitivity"]["value"] == 0.9
    assert found["at_prevalence"][0]["metrics"]["ppv"]["value"] == pytest.approx(90 / 108)
    assert "--prevalence" in refused(*KIT, "--case-control", "--require", "ppv>=0.5")


@pytest.mark.parametrize("lang", ["en", "ja"])
@pytest.mark.parametrize("form", ["text", "json", "markdown", "csv"])
def test_agreement_never_speaks_of_sensitivity(lang, form, write):
    path = write("a,b,c,g\n1,1,1,x\n1,0,1,x\n0,0,1,y\n0,1,0,y\n1,±,0,y\n1,1,0,y\n")
    flags = ("--truth", "a", "--predicted", "b", "--by", "g", "--agreement", "--lang", lang, "--format", form)
    for words in (("evaluate", "--steps"), ("compare", "--predicted", "c")):
        text = run(*words, path, *flags).out.lower()
        assert "ppa" in text or "陽性一致率" in text
        assert not any(word in text for word in ("sensitivity", "specificity", "感度", "特異度", "accuracy", "正解"))


def test_groups_against_the_rest_by_newcombe():
    (y1, p1), (y2, p2) = rows_of(40, 10, 5, 45), rows_of(20, 20, 6, 94)
    result = ff.evaluate(y1 + y2, p1 + p2, by={"site": ["b"] * 100 + ["a"] * 140})
    assert [group.group for group in result.groups] == [{"site": "a"}, {"site": "b"}]
    difference = result.groups[1].differences["sensitivity"]
    assert (difference.low, difference.high) == pytest.approx(confint_proportions_2indep(40, 50, 20, 40, "newcomb"))


def test_groups_keep_their_differences_at_a_stated_prevalence():
    (y1, p1), (y2, p2) = rows_of(40, 10, 5, 45), rows_of(20, 20, 6, 94)
    groups = ff.evaluate(y1 + y2, p1 + p2, by=[1] * 100 + [2] * 140, prevalence=0.03).to_dict()["groups"]
    shift = (0.03 / 0.97) / (90 / 150)
    for group, (tp, fp, odds) in zip(groups, [(40, 5, 1), (20, 6, 0.4)], strict=True):
        at = group["at_prevalence"][0]
        assert at["prevalence"] == pytest.approx(odds * shift / (1 + odds * shift))
        assert at["metrics"]["ppv"]["value"] == pytest.approx(tp * shift / (tp * shift + fp))


def test_bands_empty_groups_and_one_class(write):
    path = write("label,predicted,Ct\n1,1,24.9\n1,1,25\n1,0,29\n0,0,\n0,1,\n1,0,30\n1,,35\n")
    found = answer("evaluate", path, "--by", "Ct:25,30", "--prevalence", "5%")
    assert {each["group"]["Ct"]: each["counts"] for each in found["groups"]} == {
        "<25": cells(1, 0, 0, 0),
        ">=25, <30": cells(1, 1, 0, 0),
        ">=30": cells(0, 1, 0, 0),
        "": cells(0, 0, 1, 1),
    }
    assert found["groups"][2]["rows"] == {"read": 2, "used": 1, "missing": 1, "indeterminate": 0}


@pytest.mark.parametrize("design", ["weight", "cluster", "count"])
@pytest.mark.parametrize("kind", ["predicted", "score", "probability"])
def test_a_group_with_one_class_or_no_usable_row_stops_nothing(kind, design):
    values = [1, 0, 1, 0, 1, 1, None] if kind == "predicted" else [0.9, 0.1, 0.6, 0.7, 0.8, 0.2, None]
    options = {"by": list("aaaabbc"), design: [1, 2, 3, 4, 5, 6, 7], "prevalence": 0.1}
    result = ff.evaluate([1, 0, 1, 0, 1, 1, 0], **{kind: values}, **options)
    name = "specificity" if kind == "predicted" else "auc"
    assert [math.isnan(group.metrics[name].value) for group in result.groups] == [False, True, True]
    assert "by: c" in str(result)
    assert result.to_dict()["groups"][2]["rows"]["used"] == 0
    if kind != "probability":
        compared = ff.compare([1, 0, 1, 0, 1, 1, 0], **{kind: [values, values[::-1]]}, **options)
        assert [pair.group for pair in compared.group_pairs] == [{"by": name} for name in "abc"]


def test_each_group_can_be_held_to_the_requirement():
    (y1, p1), (y2, p2) = rows_of(990, 10, 5, 45), rows_of(10, 30, 6, 94)
    options = {"by": [1] * 1050 + [2] * 140, "require": "recall>=0.9"}
    assert ff.evaluate(y1 + y2, p1 + p2, **options).requirements[0].status == "pass"
    assert ff.evaluate(y1 + y2, p1 + p2, **options, require_each_group=True).requirements[0].status == "fail"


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


def test_indeterminate_calls_are_counted_and_bounded():
    truth, calls = rows_of(95, 1, 2, 98)
    truth, calls = [*truth, *[1] * 20, 0, "±", None], [*calls, *["±"] * 21, 1, "±"]
    found = ff.evaluate(truth, calls, require="recall>=0.9").to_dict()
    assert found["rows"] == {"read": 219, "used": 196, "missing": 1, "indeterminate": 22}
    block = found["indeterminate"]
    assert (block["positive"], block["negative"], block["rate"]["value"]) == (20, 1, 21 / 217)
    assert [block[case]["sensitivity"]["value"] for case in ("as_errors", "as_correct")] == [95 / 116, 115 / 116]
    assert "indeterminate_changes_verdict" in codes(found)
    counted = ff.evaluate(truth, calls, indeterminate_as="positive")
    assert (counted.counts, counted.rows.indeterminate) == (ff.ConfusionMatrix(**cells(115, 1, 3, 98)), 1)
    summed = ff.confusion_matrix(truth[:200], calls[:200]) + ff.confusion_matrix(truth[200:], calls[200:])
    assert (ff.evaluate(summed).to_dict()["indeterminate"], summed.rows.read) == (block, 219)


def three_scores(rows=400):
    truth, scores = binormal(rows)
    rng = np.random.default_rng(5)
    return truth, {name: scores + noise * rng.normal(size=rows) for name, noise in (("a", 0.1), ("b", 0.3), ("c", 2))}


def test_every_pair_is_adjusted_by_holm():
    truth, scores = three_scores()
    pairs = ff.compare(truth, score=scores, threshold=0.5).pairs
    assert [(pair.first, pair.second) for pair in pairs] == [("a", "b"), ("a", "c"), ("b", "c")]
    for name in ("auc", "specificity"):
        expected = multipletests([pair.differences[name].p for pair in pairs], method="holm")[1]
        assert [pair.differences[name].p_adjusted for pair in pairs] == pytest.approx(expected)


def test_differences_follow_the_stated_prevalence_and_each_threshold():
    truth, scores = three_scores()
    result = ff.compare(truth, score={"a": scores["a"], "c": scores["c"]}, threshold=[1, 2], prevalence=0.02)
    first, second = (
        ff.metric("ppv", truth, scores[name] >= cut, prevalence=0.02) for name, cut in (("a", 1), ("c", 2))
    )
    assert result["ppv"].low < result["ppv"].value == pytest.approx(first - second)
    assert result.evaluations["c"].threshold == 2
    for cuts in ({"c": 3, "a": 1, "b": 2}, pd.Series({"c": 3, "a": 1, "b": 2}), pd.Series([1, 2, 3])):
        by_name = ff.compare(truth, score=scores, threshold=cuts, metrics="recall")
        assert [each.threshold for each in by_name.evaluations.values()] == [1, 2, 3]
    for wrong in ({"a": 1}, [1, 2], {1, 2, 3}, pd.Series({"x": 1, "y": 2, "z": 3})):
        with pytest.raises(ff.FourfoldError, match="one for each"):
            ff.compare(truth, score=scores, threshold=wrong)


def test_a_goal_chooses_each_scores_own_cut():
    truth, scores = three_scores()
    goal = {"maximize": "recall", "subject_to": "specificity>=0.9"}
    result = ff.compare(truth, score=scores, **goal)
    for name, column in scores.items():
        assert result.evaluations[name].threshold == ff.choose_threshold(truth, column, **goal).threshold


def test_non_inferiority_and_an_unreachable_goal(write):
    rows = ["1,1,1"] * 200 + ["1,1,0"] * 4 + ["1,0,1"] * 3 + ["0,0,0"] * 50 + ["0,1,1"]
    words = ["compare", write("\n".join(["y,new,old", *rows])), "--truth", "y"]
    calls = [*words, "--predicted", "new", "--predicted", "old", "--require"]
    assert [run(*calls, f"sensitivity>={bound}").status for bound in ("-5%", "0", "5%")] == [0, 3, 1]
    goal = ["--maximize", "recall", "--subject-to", "fpr<=0", "--require", "recall>=-5%"]
    missed = run(*words, "--score", "new", "--score", "old", *goal, "--format", "json")
    assert (missed.status, missed.json["requirements"][0]["status"]) == (1, "inconclusive")


def test_indeterminate_calls_that_decide_a_comparison_or_a_group():
    truth, wary, bold = [1] * 100, [1] * 60 + ["±"] * 40, [1] * 45 + [0] * 15 + [1] * 40
    compared = ff.compare(truth, {"wary": wary, "bold": bold}, require="recall>0").to_dict()
    assert compared["requirements"][0]["status"] == "pass"
    assert {"indeterminate_changes_verdict", "indeterminate_calls"} <= set(codes(compared))
    options = {"by": [1] * 1000 + [2] * 100, "require": "recall>0.85", "require_each_group": True}
    grouped = ff.evaluate([1] * 1100, [1] * 1050 + ["±"] * 50, **options)
    assert grouped.requirements[0].status == "pass"
    assert "indeterminate_changes_verdict" in codes(grouped.to_dict())


def test_scores_that_run_in_opposite_directions_are_compared():
    truth, level = binormal(300)
    ct, site = 30 - binormal(300, seed=1)[1] - truth, np.arange(300) % 2
    given = ff.compare(
        truth, score={"level": level, "Ct": ct}, threshold=[1, 29], lower_is_positive_for="ct", by=site, resamples=100
    )
    negated = ff.compare(truth, score={"level": level, "Ct": -ct}, threshold=[1, -29], by=site, resamples=100)
    assert given["auc"].value == pytest.approx(sk.roc_auc_score(truth, level) - sk.roc_auc_score(truth, -ct))
    for key in ("pairs", "group_pairs"):
        assert given.to_dict()[key] == negated.to_dict()[key]
    assert given.evaluations["Ct"].to_dict()["groups"] == negated.evaluations["Ct"].to_dict()["groups"]
    assert "--lower-is-positive-for" in str(ff.compare(truth, score={"level": level, "Ct": ct}))
    with pytest.raises(ff.FourfoldError, match="not among the scores"):
        ff.compare(truth, score={"level": level, "Ct": ct}, lower_is_positive_for="Cq")


def test_an_unchanged_ranking_is_not_inferior():
    truth, scores = binormal(3000)
    result = ff.compare(truth, score={"new": np.tanh(scores), "old": scores}, require="auc>=-0.01")
    assert result["auc"].high == pytest.approx(proportion_confint(0, truth.sum(), method="wilson")[1])
    assert result.passed


@pytest.mark.parametrize(("bound", "passed"), [(0.8, True), (0.9, False), (0.99, False)])
def test_only_a_pass_is_true(bound, passed):
    result = ff.evaluate(tp=90, fn=10, fp=2, tn=98, require=f"sensitivity>={bound}")
    assert result.passed is all(result.requirements) is passed


def test_no_false_positive_in_a_small_study_promises_no_perfect_ppv():
    small, large = (ff.evaluate(tp=40, fn=10, fp=0, tn=tn, prevalence=0.001).to_dict() for tn in (50, 50_000))
    assert "uncertain_predictive_value" in codes(small)
    assert "uncertain_predictive_value" not in codes(large)


def test_groups_keep_their_account_of_rows_at_each_prevalence():
    with pytest.warns(ff.FourfoldWarning):
        result = ff.evaluate([1, 0, 1, 0], ["1", "0", "±", None], by=list("abab"), prevalence=[0.1, 0.2])
    assert [(each.group["by"], each.prevalence) for each in result.groups[:3]] == [("a", 0.1), ("a", 0.2), ("b", 0.1)]
    assert sum(each.counts for each in result.groups[::2]).rows == result.rows
    assert pl.concat([ff.evaluate([1, 0], [1, 0]).to_frame(), result.to_frame()])["group"].n_unique() == 3


def test_a_comparison_shows_each_tests_worst_case(write):
    path = write("label,a,b\n1,1,±\n1,1,1\n0,0,0\n")
    assert '"b": Indeterminate calls: 33.3%' in run("compare", path, "--predicted", "a", "--predicted", "b").out


def test_numbered_groups_come_in_their_numbers_order():
    result = ff.evaluate([1, 0] * 4, [1, 0] * 4, by=np.repeat(["L10", "L2", "7", "L1"], 2))
    assert [[*group["group"].values()] for group in result.to_dict()["groups"]] == [["7"], ["L1"], ["L2"], ["L10"]]
