"""Choosing cuts, as multiples of one scikit-learn AUC on the same rows: python benchmarks/speed_cuts.py

Each job runs at a usual size and at ten times it. Exits 1 if a required figure is missed.
"""

import sys

import numpy as np
from sklearn.metrics import roc_auc_score
from speed_tools import Sheet, best_times, cases

import fourfold as ff

USUAL_ROWS = 100_000
PRECISE = {"maximize": "sensitivity", "subject_to": "ppv>=0.1", "prevalence": 0.03, "guarantee": 0.95}
SENSITIVE = {"maximize": "specificity", "subject_to": "sensitivity>=0.7", "guarantee": 0.95}


def jobs(truth, scores):
    """Each job's name, its keywords, and what is required of it and aimed at."""
    rng = np.random.default_rng(1)
    weight, amounts = rng.choice([1.0, 4.0], len(truth)), rng.lognormal(size=len(truth))
    cluster, ten, hundred = (rng.integers(size, size=len(truth)) for size in (2000, 10, 100))
    return [
        ("A guaranteed cut, with its held-out figures", PRECISE, 8, 3),
        ("The same for a sensitivity", SENSITIVE, 8, 3),
        ("The same with weights", SENSITIVE | {"weight": weight}, None, None),
        ("The same with clusters", SENSITIVE | {"cluster": cluster}, None, None),
        ("A guaranteed cut in each of 10 groups", SENSITIVE | {"by": ten, "each_group": True}, None, None),
        ("A guaranteed cut in each of 100 groups", SENSITIVE | {"by": hundred, "each_group": True}, None, None),
        ("The cheapest cut, by each row's cost", {"minimize": "cost", "cost_fn": amounts, "cost_fp": 0.2}, None, None),
    ]


def cuts(sheet):
    for rows in (USUAL_ROWS, 10 * USUAL_ROWS):
        truth, scores = cases(rows)
        for name, keywords, *bounds in jobs(truth, scores):

            def ours(truth=truth, scores=scores, keywords=keywords, name=name):
                if ff.choose_threshold(truth, scores, **keywords).status != "found":
                    sys.exit(f"{name}: no cut was found")

            own, peer = best_times([ours, lambda truth=truth, scores=scores: roc_auc_score(truth, scores)], 3)
            required, aim = bounds if rows == USUAL_ROWS else (None, None)
            job = f"{name}, {rows:,} rows, as a multiple of one AUC"
            sheet.at_most(job, own / peer, required, aim, f"{own:.2g} s; scikit-learn {peer:.2g} s")


if __name__ == "__main__":
    cuts(sheet := Sheet())
    sys.exit(sheet.has_missed)
