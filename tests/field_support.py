"""Validations and fields of normal scores, whose true figures are known."""

from datetime import date, timedelta

import numpy as np

import fourfold as ff

GAP, CUT = 2.5, 1.5


def validation(positives=300, negatives=2700, seed=0):
    truth = np.arange(positives + negatives) < positives
    return truth, np.random.default_rng(seed).normal(size=len(truth)) + GAP * truth


def field(rows=20_000, prevalence=0.03, seed=1):
    rng = np.random.default_rng(seed)
    truth = rng.random(rows) < prevalence
    return truth, rng.normal(size=rows) + GAP * truth


def validated(**options):
    truth, scores = validation()
    return ff.evaluate(truth, score=scores, **{"threshold": CUT, "metrics": ["ppv", "npv"], **options})


def weeks(*prevalences, rows=2000, seed=2):
    """A dict of columns, with a week for each prevalence from Monday 5 January 2026."""
    parts = [field(rows, each, seed + week) for week, each in enumerate(prevalences)]
    days = [date(2026, 1, 5) + timedelta(7 * week + row % 7) for week in range(len(parts)) for row in range(rows)]
    truth, scores = map(np.concatenate, zip(*parts, strict=True))
    return {"day": np.array(days, dtype="datetime64[D]"), "score": scores, "truth": truth + 0.0}
