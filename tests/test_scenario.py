"""The worked example, the glossary, and the planning commands."""

from fractions import Fraction

import pytest
from scipy import stats
from support import answer, cells, codes, refused, run

import fourfold as ff

TEST = ("--sensitivity", "62%", "--specificity", "98%")
WORKED = {
    "50%": (cells(31000, 19000, 1000, 49000), "80.00%", "96.88%", "72.06%", "always_negative", 0.5, []),
    "80%": (cells(49600, 30400, 400, 19600), "69.20%", "99.20%", "39.20%", "always_positive", 0.8, ["low_npv"]),
    "3%": (cells(1860, 1140, 1940, 95060), "96.92%", "48.95%", "98.81%", "always_negative", 0.97, ["low_ppv"]),
}


@pytest.mark.parametrize("prevalence", WORKED)
def test_the_worked_example(prevalence):
    counts, *printed, rule, accuracy, low = WORKED[prevalence]
    found = answer("scenario", *TEST, "--prevalence", prevalence)
    (at,) = found["at_prevalence"]
    assert (at["counts"], at["baseline"]) == (counts, {"rule": rule, "accuracy": accuracy})
    assert found["break_even"] == {"low": 1 / 32, "high": pytest.approx(49 / 68)}
    assert [code for code in codes(found) if code.startswith("low")] == low
    assert ("below_baseline" in codes(found)) == bool(low)
    text = run("scenario", *TEST, "--prevalence", prevalence).out
    assert all(figure in text for figure in (*printed, "3.125%", "72.06%"))


def test_four_counts_restated_give_the_worked_example():
    result = ff.evaluate(ff.ConfusionMatrix(tp=31, fn=19, fp=1, tn=49), prevalence="3%")
    assert result.to_dict()["at_prevalence"][0]["counts"] == WORKED["3%"][0]
    assert result["ppv"].value == pytest.approx(1860 / 3800)
    assert result.sample["ppv"].value == 31 / 32
    assert result.at(0.8)["npv"].value == pytest.approx(0.392)
    assert "only 49 of 100 positive calls are right" in str(result)
    assert "calling everyone negative is more accurate" in str(result)


def test_steps_put_the_numbers_into_each_formula():
    text = run("scenario", *TEST, "--prevalence", "3%", "--steps").out
    assert "TP / (TP + FP) = 1,860 / (1,860 + 1,940) = 48.95%" in text
    assert "1.86 / (1.86 + 1.94)" in run("scenario", *TEST, "--prevalence", "3%", "--steps", "--population=100").out
    assert "31 / (31 + 19) = 62.0%" in run("evaluate", "--tp=31", "--fn=19", "--fp=1", "--tn=49", "--steps").out


@pytest.mark.parametrize(("rule", "sensitivity", "specificity"), [("both", 0.558, 0.999), ("either", 0.962, 0.931)])
def test_a_second_test(rule, sensitivity, specificity):
    second = {"then_sensitivity": 0.9, "then_specificity": 0.95, "rule": rule}
    result = ff.scenario(sensitivity=0.62, specificity=0.98, prevalence=0.03, **second)
    assert (result["感度"].value, result["特異度"].value) == pytest.approx((sensitivity, specificity))
    assert "independence_assumed" in codes(result.to_dict())


def test_a_useless_test_never_breaks_even():
    found = answer("scenario", "--sensitivity", "0", "--specificity", "1", "--prevalence", "1%")
    assert found["break_even"] == {"low": None, "high": None}
    assert "TP + FP" in found["at_prevalence"][0]["metrics"]["ppv"]["reason"]


def test_several_prevalences_need_at():
    result = ff.scenario(sensitivity=0.62, specificity=0.98, prevalence=[0.5, 0.03])
    with pytest.raises(ff.FourfoldError, match=r"\.at\("):
        result["ppv"]
    assert result.at("1/2")["f0.5"].value == pytest.approx(1.25 * 31 / (1.25 * 31 + 0.25 * 19 + 1))


NAMES = {
    "accuracy": "正解率,正答率,正診率,Accuracy",
    "ppv": "適合率,陽性的中率,陽性適中率,陽性反応適中度,precision,ＰＰＶ,positive predictive value",
    "sensitivity": "感度,再現率,真陽性率,有病正診率,捕捉率,recall,TPR,hit rate",
    "specificity": "特異度,真陰性率,無病正診率,TNR,selectivity",
    "npv": "陰性的中率,陰性適中率,陰性反応適中度,negative-predictive-value",
    "fpr": "偽陽性率,過検出率,FP rate,false positive rate,fall-out",
    "fnr": "偽陰性率,FN rate,false negative rate,miss rate",
    "prevalence": "有病率,感染率,base rate",
    "lr_positive": "LR+",
    "lr_negative": "LR−",
    "f0.5": "F0.50",
    "ppa": "陽性一致率",
}


@pytest.mark.parametrize(("metric", "names"), NAMES.items())
def test_a_metric_is_found_by_any_name(metric, names):
    for name in names.split(","):
        assert [entry["id"] for entry in answer("explain", name)["metrics"]] == [metric]


@pytest.mark.parametrize(
    ("name", "metrics", "meanings"),
    [
        ("精度", ["ppv", "accuracy"], 2),
        ("的中率", ["ppv", "npv", "accuracy"], 3),
        ("一致率", ["opa", "ppv"], 2),
        ("見逃し率", ["fnr"], 2),
        ("detection rate", ["sensitivity"], 2),
        ("FAR", ["fpr", "fdr"], 2),
    ],
)
def test_an_ambiguous_name_is_explained_but_never_used(name, metrics, meanings):
    found = answer("explain", name)
    assert ([entry["id"] for entry in found["metrics"]], len(found["findings"])) == (metrics, meanings)
    message = refused("evaluate", "--tp=1", "--fn=1", "--fp=1", "--tn=1", "--metric", name)
    assert all(metric in message for metric in metrics)


def test_the_glossary_cells_purposes_and_near_matches():
    ppv = answer("explain")["metrics"][1]
    assert (ppv["name"], ppv["numerator"], ppv["denominator"]) == ({"ja": "適合率", "en": "precision"}, "TP", "TP + FP")
    assert [cell["id"] for cell in answer("explain", "混同行列")["cells"]] == ["tp", "fn", "fp", "tn"]
    assert "偽陰性" in run("explain", "FN", "--lang", "ja").out
    assert codes(answer("explain", "疑陽性")) == ["equivocal"]
    assert [each["id"] for each in answer("explain", "--purpose", "trust-negatives")["metrics"]] == [
        "npv",
        "specificity",
    ]
    assert "Did you mean sensitivity" in refused("explain", "sensitivty")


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


def test_true_prevalence_undoes_the_test():
    result = ff.true_prevalence(positives=3800, tested=100_000, sensitivity=0.62, specificity=0.98)
    assert result.true_prevalence.value == pytest.approx(0.03)
    assert result.true_prevalence.low < 0.03 < result.true_prevalence.high


def test_sensitivity_and_specificity_may_have_a_bound_each():
    both = ff.sample_size(sensitivity=0.9, specificity=0.99, prevalence=0.1, lower_bound=["80%", "97%"])
    assert both.n_for_sensitivity == ff.sample_size(sensitivity=0.9, prevalence=0.1, lower_bound=0.8).n
    assert both.n_for_specificity == ff.sample_size(specificity=0.99, prevalence=0.1, lower_bound=0.97).n
    with pytest.raises(ff.FourfoldError, match="one for"):
        ff.sample_size(sensitivity=0.9, prevalence=0.1, lower_bound=[0.8, 0.7])
