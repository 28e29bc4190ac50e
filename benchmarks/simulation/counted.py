"""Intervals of `true-prevalence` and `scenario`, where the accuracy or the prevalence was itself counted."""

from itertools import product

import fourfold as ff
from fourfold._core.metrics.catalogue import METRICS
from simulation.ledger import Ledger, Line, Required
from simulation.populations import true_cells
from simulation.sampling import DRAWS, generator

COVERS = Required(0.93, 1, 0.92)
_ACCURACIES = ((0.85, 0.95), (0.7, 0.995))
# How many positives and negatives were labelled.
_LABELS = ((100, 100), (30, 170), (122, 3300))


def _counted(rng, accuracy, labels) -> dict[str, str]:
    counts = (f"{rng.binomial(size, share)}/{size}" for share, size in zip(accuracy, labels, strict=True))
    return dict(zip(("sensitivity", "specificity"), counts, strict=True))


def counted_surveys(ledger: Ledger, runs: int = 1000) -> None:
    for accuracy, labels, tested, prevalence in product(_ACCURACIES, _LABELS, (500, 50_000), (0.01, 0.3)):
        name = f"accuracy {accuracy} from {labels}, {tested} tested at {prevalence:.0%}"
        rng, cells = generator(name), true_cells(*accuracy, prevalence)
        for run in range(runs):
            survey = {"positives": rng.binomial(tested, cells.tp + cells.fp), "tested": tested}
            found = ff.true_prevalence(**survey, **_counted(rng, accuracy, labels), resamples=DRAWS, seed=run)
            ledger.cover(Line("True prevalence, counted accuracy", COVERS), name, found.true_prevalence, prevalence)


def counted_scenarios(ledger: Ledger, runs: int = 500) -> None:
    for accuracy, labels, surveyed in product(_ACCURACIES, _LABELS, (None, 500)):
        name = f"accuracy {accuracy} from {labels}, 3% {f'counted in {surveyed}' if surveyed else 'stated'}"
        rng, cells = generator(name), true_cells(*accuracy, 0.03)
        for run in range(runs):
            prevalence = f"{max(rng.binomial(surveyed, 0.03), 1)} of {surveyed}" if surveyed else 0.03
            found = ff.scenario(**_counted(rng, accuracy, labels), prevalence=prevalence, resamples=DRAWS, seed=run)
            for metric in ("ppv", "npv", "accuracy"):
                truth = float(METRICS[metric].of(cells))
                ledger.cover(Line("Scenario, counted inputs", COVERS), f"{metric}, {name}", found[metric], truth)
