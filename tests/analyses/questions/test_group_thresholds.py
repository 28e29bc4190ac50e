"""A cut for each group."""

import numpy as np
import pytest
from scipy import stats
from support import answer, codes, run

import fourfold as ff

FLOOR = {"maximize": "specificity", "subject_to": "sensitivity>=80%"}


def heads(rows=600, groups=3):
    rng = np.random.default_rng(0)
    head, truth = np.arange(rows * groups) // rows, np.arange(rows * groups) % 2 == 0
    return truth, (rng.normal(size=len(head)) + 2 * truth + head).round(1), head


@pytest.mark.parametrize("lower", [False, True])
def test_each_group_gets_the_cut_that_it_would_get_alone(lower):
    truth, scores, head = heads()
    scores = -scores if lower else scores
    groups = ff.choose_threshold(truth, scores, by=head, each_group=True, lower_is_positive=lower, **FLOOR).groups
    for place, group in enumerate(groups):
        caught = np.sort(scores[truth & (head == place)])
        assert group.threshold == (caught[239] if lower else caught[-240])
        assert group.evaluation.counts.tp + group.evaluation.counts.fn == 300


def test_one_guarantee_covers_all_the_groups():
    truth, head = np.arange(3000) % 2 == 0, np.arange(3000) // 1000
    scores = np.random.default_rng(0).normal(size=3000) + truth
    goal = {"minimize": "sensitivity", "subject_to": "sensitivity>=80%", "guarantee": 0.95}
    result = ff.choose_threshold(truth, scores, by=head, each_group=True, **goal)
    enough = next(hits for hits in range(501) if stats.binom.sf(hits - 1, 500, 0.8) <= 0.05 / 3)
    assert [group.evaluation.counts.tp for group in result.groups] == [enough] * 3
    assert "guaranteed" in codes(result.to_dict())


@pytest.mark.parametrize(
    ("rows", "status", "exit_status"),
    [
        ("1,1,b\n0,2,b\n0,3,b\n", "unreachable", 1),
        ("0,1,b\n0,2,b\n", "not_enough_data", 3),
        ("0,1,b\n1,2,b\n", "found", 0),
    ],
)
def test_a_group_that_fails_stops_no_other_and_decides_the_exit_status(write, rows, status, exit_status):
    path = write("label,score,site\n0,1,a\n0,2,a\n1,3,a\n1,4,a\n" + rows)
    command = ["threshold", path, "--by", "site", "--each-group", "--maximize", "recall", "--subject-to", "ppv>=90%"]
    first, second = answer(*command)["groups"]
    assert (first["group"], first["status"], first["threshold"]) == ({"site": "a"}, "found", 3)
    assert (second["status"], second["evaluation"] is None) == (status, status != "found")
    assert {run(*command, "--format", form).status for form in ("text", "csv", "markdown")} == {exit_status}


def test_a_stated_prevalence_moves_the_groups_as_it_does_in_an_evaluation():
    truth, scores, _ = heads()
    site, stated = (np.arange(len(truth)) % 8 == 0) | (np.arange(len(truth)) % 3 == 0), {"prevalence": 0.1}
    chosen = ff.choose_threshold(truth, scores, by=site, each_group=True, maximize="f1", **stated)
    for place, group in enumerate(chosen.groups):
        fixed = ff.evaluate(truth, score=scores, threshold=group.threshold, by=site, **stated).to_dict()["groups"][
            place
        ]
        expected = fixed["at_prevalence"][0]["metrics"]["ppv"]["value"]
        assert group.result["ppv"].value == pytest.approx(expected)
        assert group.evaluation["ppv"].value == pytest.approx(expected)


def test_each_group_needs_groups():
    with pytest.raises(ff.FourfoldError, match="by"):
        ff.choose_threshold([0, 1], [1, 2], each_group=True, maximize="youden")


def test_a_saved_result_keeps_every_groups_cut(tmp_path):
    truth, scores, head = heads(rows=100)
    result = ff.choose_threshold(truth, scores, by=head, each_group=True, prevalence="15 of 500", **FLOOR)
    result.save(path := tmp_path / "cuts.fourfold")
    assert ff.load(path).to_dict() == result.to_dict()
    assert "3 グループすべて" in run("show", path, "--lang", "ja").out
