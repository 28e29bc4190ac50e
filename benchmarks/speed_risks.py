"""Risk models, operating points and costs beside scikit-learn, at a usual size and ten times it.

python benchmarks/speed_risks.py. The peer gives values only; ours come with intervals unless a job says otherwise.
"""

import math
import sys

import numpy as np
from scipy.special import expit
from sklearn import metrics as peer
from speed_tools import Sheet, best_times, cases

import fourfold as ff

POINT = "sensitivity@specificity=95%"


def jobs(rows):
    """Each job's name, our answer and the peer's."""
    truth, scores = cases(rows)
    rng = np.random.default_rng(1)
    other, amounts = scores + rng.normal(size=rows), rng.lognormal(size=rows)
    risks, other_risks, costs = expit(scores - 2.7), expit(other / 2 - 2.5), np.where(truth, amounts, 0.1)

    def caught(each):
        fpr, tpr, _ = peer.roc_curve(truth, each, drop_intermediate=False)
        return tpr[fpr <= 0.05 + 1e-12].max()

    def difference(name, **tests):
        return ff.compare(truth, metrics=name, **tests).to_dict()["pairs"][0]["differences"][name]["value"]

    def cost():
        table = peer.confusion_matrix(truth, scores >= 1, sample_weight=costs)
        return (table[0, 1] + table[1, 0]) / rows

    return [
        (
            "Brier score",
            lambda: ff.evaluate(truth, probability=risks, metrics="brier")["brier"].value,
            lambda: peer.brier_score_loss(truth, risks),
        ),
        (
            "All of a risk model's figures, against one Brier score",
            lambda: ff.evaluate(truth, probability=risks)["brier"].value,
            lambda: peer.brier_score_loss(truth, risks),
        ),
        (
            "Two models' Brier scores compared",
            lambda: difference("brier", probability={"a": risks, "b": other_risks}),
            lambda: peer.brier_score_loss(truth, risks) - peer.brier_score_loss(truth, other_risks),
        ),
        ("An operating point, value only", lambda: ff.metric(POINT, truth, score=scores), lambda: caught(scores)),
        (
            "An operating point",
            lambda: ff.evaluate(truth, score=scores, metrics=POINT)[POINT].value,
            lambda: caught(scores),
        ),
        (
            "Two scores compared at an operating point",
            lambda: difference(POINT, score={"a": scores, "b": other}),
            lambda: caught(scores) - caught(other),
        ),
        (
            "Each row's own cost",
            lambda: ff.evaluate(truth, scores >= 1, cost_fn=amounts, cost_fp=0.1, metrics="cost")["cost"].value,
            cost,
        ),
    ]


def risks(sheet):
    for rows in (100_000, 1_000_000):
        for name, ours, theirs in jobs(rows):
            if not math.isclose(ours(), theirs(), abs_tol=1e-9):
                sys.exit(f"{name}: the answers differ, {ours()} against {theirs()}")
            own, other = best_times([ours, theirs], 3)
            job = f"{name}, {rows:,} rows, as a multiple of the peer"
            sheet.at_most(job, own / other, None, None, f"{own:.2g} s; scikit-learn {other:.2g} s")


if __name__ == "__main__":
    risks(Sheet())
