"""What the figures of a population mean for a reader."""

import math
from collections.abc import Iterator, Sequence

from fourfold._analyses.records import Figures, Finding, finding
from fourfold._core.catalogue import METRICS
from fourfold._core.rules import TOLERANCE


def population_findings(figures: Figures, *, alone: bool) -> Iterator[Finding]:
    """The lessons of one population. When it is shown `alone`, good news is given too."""
    if figures.cells is None or figures.baseline is None:
        return
    accuracy, ppv, npv = (float(METRICS[name].of(figures.cells)) for name in ("accuracy", "ppv", "npv"))
    prevalence = float(f"{figures.prevalence:.3g}") if figures.prevalence < 0.99 else figures.prevalence
    if ppv < 0.5:
        yield finding("low_ppv", prevalence=prevalence, right=_per_hundred(ppv))
    if npv < 0.5:
        yield finding("low_npv", prevalence=prevalence, right=_per_hundred(npv))
    if alone and ppv >= 0.5 and npv >= 0.5:
        yield finding("predictive_values", prevalence=prevalence, ppv=_per_hundred(ppv), npv=_per_hundred(npv))
    if accuracy < figures.baseline.accuracy - TOLERANCE:
        facts = {"prevalence": prevalence, "accuracy": accuracy, "baseline": figures.baseline.accuracy}
        yield finding(f"below_baseline-{figures.baseline.rule}", **facts)


def _per_hundred(share: float) -> float:
    """Whole, unless that would claim none or all."""
    gap = 100 * min(share, 1 - share)
    return round(100 * share, 0 if gap >= 1 or gap <= 0 else math.ceil(-math.log10(gap)))


def lessons(sample: Figures, restated: Sequence[Figures]) -> Iterator[Finding]:
    for figures in restated or [sample]:
        yield from population_findings(figures, alone=len(restated) <= 1)
    if not restated and sample.baseline and sample.cells:
        yield finding("sample_prevalence")
