"""What labels mean."""

import pytest
from support import cells

import fourfold as ff


@pytest.mark.parametrize(
    ("truth", "calls", "flags", "expected"),
    [
        ("1 -1 -1", "1 1 -1", {}, (1, 0, 1, 1)),
        ("1 0 0", "(+) （−） ー", {}, (1, 0, 0, 2)),
        ("+ - -", "- - -", {}, (0, 1, 0, 2)),
        ("強陽性 陰性 あり", "3+ Non-Reactive 検出されず", {}, (1, 1, 0, 1)),
        ("2 1 2", "1 1 1", {"positive": 2}, (0, 2, 0, 1)),
        ("2 1 2", "True False False", {"positive": "2.0"}, (1, 1, 0, 1)),
        ("0 1 1", "0 0 1", {"positive": 0}, (1, 0, 1, 1)),
        ("cancer healthy Cancer", "陽性 陽性 陰性", {"positive": "CANCER"}, (1, 1, 1, 0)),
        ("a b c", "a c c", {"positive": ["a", "b"]}, (1, 1, 0, 1)),
        ("a b c", "a c a", {"positive": "a", "negative": ["b", "c"]}, (1, 0, 1, 1)),
        ("NG OK OK", "NG NG OK", {"negative": "OK"}, (1, 0, 1, 1)),
        ("陽性 陰性 陰性", "陽性 再検 陰性", {"indeterminate": "再検"}, (1, 0, 0, 1)),
        ("1 0 0", "± 1 0", {"positive": ["1", "±"]}, (1, 0, 1, 1)),
        ("陽性 陰性", "± -", {"negative": "±"}, (0, 1, 0, 1)),
        ("不良品 良品 良品", "NG NG OK", {"positive": ["NG", "不良品"]}, (1, 0, 1, 1)),
        ("陽性（＋） 陰性(−) 陰性", "4+ - +-", {}, (1, 0, 0, 1)),
        ("0 0", "0 0", {"positive": 1}, (0, 0, 0, 2)),
        ("well well", "well well", {"positive": "sick", "negative": "well"}, (0, 0, 0, 2)),
    ],
)
def test_labels_that_are_clear(truth, calls, flags, expected):
    assert ff.confusion_matrix(truth.split(), calls.split(), **flags) == ff.ConfusionMatrix(**cells(*expected))


@pytest.mark.parametrize(
    ("truth", "calls", "flags", "named"),
    [
        ("1 2", "1 2", {}, '"2"'),
        ("20 36 Undetermined", "1 0 0", {}, "by a rule"),
        ("○ ×", "○ ×", {}, "positive="),
        ("1 0 -1", "1 0 0", {}, '"-1"'),
        ("1 0 0", "1 0 -", {}, '"-"'),
        ("sick well sikc", "sick well well", {"positive": "sick"}, "sikc"),
        ("sick well", "sick sikc", {"positive": "sick"}, "sikc"),
        ("a b c", "a b b", {"positive": "a", "negative": "b"}, '"c"'),
        ("1 0 0", "1 0 0", {"positive": "cancer"}, "cancer"),
        ("well well", "well well", {"positive": "sick"}, "sick"),
        ("1 2", "0 1", {"positive": 2}, "seems to be the positive"),
        ("0 1", "False True", {"positive": 0}, "unclear"),
        ("1 0", "1 0", {"negative": True}, "True"),
        ("NG NG", "NG #DIV/0!", {"positive": "NG"}, "#DIV/0!"),
        ("a b", "a b", {"positive": "a", "negative": "A"}, "two meanings"),
        ("1 0", "1 ±", {"indeterminate_as": "error"}, "row 2"),
    ],
)
def test_labels_that_are_not(truth, calls, flags, named):
    with pytest.raises(ff.FourfoldError, match=named):
        ff.confusion_matrix(truth.split(), calls.split(), **flags)


def test_a_label_is_settled_over_all_files(write):
    paths = [write("label,predicted\n1,1\n", "a.csv"), write("label,predicted\n2,1\n", "b.csv")]
    assert ff.confusion_matrix(data=paths, positive=2) == ff.ConfusionMatrix(**cells(0, 1, 0, 1))


def test_the_mapping_is_printed():
    result = ff.evaluate(["NG", "OK", "OK"], ["＋", "(-)", "判定保留"], positive="NG")
    assert "positive = NG, ＋; negative = (-), OK; indeterminate = 判定保留" in str(result)


@pytest.mark.parametrize(
    ("truth", "calls", "flags", "doubted"),
    [
        ("陽性 陽性", "陽性 弱陽性", {"positive": "陽性"}, ["弱陽性"]),
        ("NG NG", "NG NGG", {"positive": "NG"}, ["NGG"]),
        ("陽性 陽性 陰性 陰性", "陽性 - 陰性 ±", {}, ["-"]),
        ("陽性 陰性", "+ -", {"positive": "陰性"}, ["+"]),
        ("1 2", "1 2", {"positive": 2}, []),
        ("yes no", "yes no", {"positive": "no"}, []),
        ("NG OK", "NG OK", {"positive": "NG"}, []),
    ],
)
def test_a_meaning_that_may_be_a_mistake_is_pointed_out(truth, calls, flags, doubted):
    findings = ff.evaluate(truth.split(), calls.split(), **flags).findings
    assert [each.message.split('"')[1] for each in findings if each.code == "label_in_doubt"] == doubted
