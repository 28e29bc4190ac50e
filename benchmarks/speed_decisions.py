"""Zones and pooling at a usual size and at ten times it, beside a peer: python benchmarks/speed_decisions.py"""

import sys

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logsumexp
from sklearn.metrics import roc_auc_score
from speed_tools import Sheet, best_times, cases

import fourfold as ff

_RULES = {"rule_out": "sensitivity>=95%", "rule_in": "ppv>=40%"}


def zones(sheet):
    for rows in (100_000, 1_000_000):
        truth, scores = cases(rows)
        given = {"truth": truth, "score": scores, "prevalence": 0.05}
        jobs = {
            "Four zones": lambda given=given: ff.evaluate(**given, zones=[0, 1, 2], metrics=["auc"]),
            "Two cuts": lambda given=given: ff.choose_threshold(**given, **_RULES),
            "Two guaranteed cuts": lambda given=given: ff.choose_threshold(**given, **_RULES, guarantee=0.95),
        }
        peer, *own = best_times([lambda truth=truth, scores=scores: roc_auc_score(truth, scores), *jobs.values()], 3)
        for job, seconds in zip(jobs, own, strict=True):
            note = f"{seconds:.2g} s; scikit-learn {peer:.2g} s"
            sheet.at_most(f"{job} on {rows:,} rows, as a multiple of one AUC", seconds / peer, None, None, note)


def plain_fit(right, wrong):
    """The typical rates alone, as one would fit them by hand: SciPy's optimiser on a fixed grid of nodes."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(31)
    u, v = (each.ravel() for each in np.meshgrid(nodes, nodes))
    log_weights = np.log(np.outer(weights, weights)).ravel()

    def loss(parameters):
        m, n, a, b, c = parameters
        logits = np.stack([m + a * u, n + b * u + c * v])
        return -logsumexp(right @ log_expit(logits) + wrong @ log_expit(-logits) + log_weights, axis=1).sum()

    return expit(minimize(loss, [1, 1, 0.5, 0, 0.5]).x[:2])


def pooling(sheet):
    for studies in (15, 150):
        rng = np.random.default_rng(0)
        sizes = rng.poisson((30, 80), (studies, 2))
        right = rng.binomial(sizes, expit(rng.normal((1.5, 2), 0.6, (studies, 2))))
        wrong = sizes - right
        counts = {"tp": right[:, 0], "fn": wrong[:, 0], "fp": wrong[:, 1], "tn": right[:, 1]}
        if abs(ff.pool(counts)["sensitivity"] - plain_fit(right, wrong)[0]) > 0.005:
            sys.exit("The answers differ")
        own, peer = best_times([lambda c=counts: ff.pool(c), lambda r=right, w=wrong: plain_fit(r, w)], 3)
        job = f"Pooling {studies} studies with every interval, as a multiple of a fit with none"
        sheet.at_most(job, own / peer, None, None, f"{own:.2g} s; SciPy {peer:.2g} s")


if __name__ == "__main__":
    table = Sheet()
    zones(table)
    pooling(table)
