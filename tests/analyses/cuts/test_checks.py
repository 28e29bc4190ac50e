"""Held-out figures, against the population that the samples came from."""

import numpy as np
import pytest
from scipy.special import ndtr

from fourfold._analyses.cuts.checks import held_out_calls
from fourfold._analyses.cuts.goal import Goal
from fourfold._analyses.questions.threshold import search
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.summaries.cells import SAMPLE
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.ranking import Ranking


def test_the_default_seed_gives_an_unbiased_held_out_youden():
    rng, truth, goal = np.random.default_rng(0), np.arange(100) < 50, Goal(METRICS["youden"], True, (), SAMPLE)
    errors = []
    for _ in range(800):
        ranking = Ranking.of(truth, rng.normal(size=100) + 1.2 * truth, Frequencies(100))
        cut, cells = search(ranking, goal).cuts[0], held_out_calls(ranking, ranking.cuts(), goal).weighted_cells()
        errors.append((cells.tp - cells.fp) / 50 - (ndtr(1.2 - cut) - ndtr(-cut)))
    assert np.mean(errors) == pytest.approx(0, abs=0.012)
