"""Pooled studies: the intervals of the typical site, and the prediction intervals of a new one."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

import fourfold as ff
from simulation.ledger import Ledger, Line, Required

POOLING = Required(0.92, 1, 0.90)
_REVIEWS, _NEW_SITES, _PREVALENCE = 250, 400, 0.05


class Review(NamedTuple):
    """Pairs are of the positives, then the negatives. A study's size varies about `cases` by a factor of two."""

    studies: int
    cases: tuple[int, int]
    rates: tuple[float, float]
    sds: tuple[float, float]
    correlation: float

    def sites(self, rng, count):
        (s, t), r = self.sds, self.correlation
        return expit(rng.multivariate_normal(logit(self.rates), [[s * s, r * s * t], [r * s * t, t * t]], count))


REVIEWS = {
    "5 studies, usual spread": Review(5, (40, 200), (0.85, 0.9), (0.6, 0.6), -0.5),
    "5 studies, wide spread": Review(5, (80, 600), (0.92, 0.78), (1.6, 0.6), -0.8),
    "5 large studies, little spread": Review(5, (500, 5000), (0.8, 0.95), (0.15, 0.2), 0.3),
    "6 studies, rare positives and errors": Review(6, (6, 150), (0.95, 0.99), (0.8, 1.0), 0),
    "14 studies like AUDIT-C": Review(14, (80, 600), (0.92, 0.78), (1.6, 0.6), -0.8),
    "30 small studies": Review(30, (15, 40), (0.75, 0.9), (0.4, 0.8), -0.3),
}


def _figures(rates):
    caught, cleared = rates.T
    hits, alarms = _PREVALENCE * caught, (1 - _PREVALENCE) * (1 - cleared)
    return {"sensitivity": caught, "specificity": cleared, "ppv": hits / (hits + alarms)}


def pooling(ledger: Ledger) -> None:
    for seed, (design, review) in enumerate(REVIEWS.items()):
        rng, typical = np.random.default_rng(seed), _figures(np.array(review.rates))
        for _ in range(_REVIEWS):
            cases = rng.poisson(np.outer(2 ** rng.normal(size=review.studies), review.cases))
            right = rng.binomial(cases, review.sites(rng, review.studies))
            (tp, tn), (fn, fp) = right.T, (cases - right).T
            result = ff.pool({"tp": tp, "fn": fn, "fp": fp, "tn": tn}, prevalence=_PREVALENCE)
            for name, new in _figures(review.sites(rng, _NEW_SITES)).items():
                ledger.cover(Line(f"pooled {name}", POOLING), design, result[name], typical[name])
                predicted, line = result.prediction[name], Line(f"{name} at a new site", POOLING)
                held = np.mean((predicted.low <= new) & (new <= predicted.high))
                ledger.note(line, design, True, held)
                ledger.note(line, design, False, 1 - held)
