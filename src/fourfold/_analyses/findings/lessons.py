"""What the figures of a population mean for a reader."""

import math
from collections.abc import Iterator, Sequence

from fourfold._analyses.records import Figures, Finding, finding
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.metrics.rules import TOLERANCE
from fourfold._words.figures import percent


def population_findings(figures: Figures, *, alone: bool, is_sample: bool = False) -> Iterator[Finding]:
    """The lessons of one population. When it is shown `alone`, good news is given too."""
    # With one class, every lesson would only restate that.
    if figures.cells is None or figures.baseline is None or not 0 < figures.prevalence < 1:
        return
    accuracy, ppv, npv = (float(METRICS[name].of(figures.cells)) for name in ("accuracy", "ppv", "npv"))
    prevalence, baseline = figures.prevalence, figures.baseline
    for name, share in (("low_ppv", ppv), ("low_npv", npv)):
        if share < 0.5:
            yield finding(name if share else f"{name}-none", prevalence=prevalence, **_frequency(share))
    if alone and ppv >= 0.5 and npv >= 0.5:
        key = "predictive_values-sample" if is_sample else "predictive_values"
        yield finding(key, prevalence=prevalence, ppv=_frequency(ppv), npv=_frequency(npv))
        for name in () if is_sample else ("ppv", "npv"):
            if (estimate := figures.metrics.get(name)) and estimate.low is not None and estimate.low < 0.5:
                yield finding("uncertain_predictive_value", metric=name, low=estimate.low, prevalence=prevalence)
    if accuracy < baseline.accuracy - TOLERANCE:
        # As many decimals as it takes to tell the two apart.
        for decimals in range(1, 11):
            facts = {"accuracy": percent(accuracy, decimals), "baseline": percent(baseline.accuracy, decimals)}
            if len({text.rstrip("0%") for text in facts.values()}) == 2:
                break
        yield finding(f"below_baseline-{baseline.rule}", prevalence=prevalence, **facts)


def _frequency(share: float) -> dict[str, int]:
    """So many of 100; of 1,000 or more where that would claim none or all."""
    gap = min(share, 1 - share)
    calls = 10 ** min(15, max(2, math.ceil(-math.log10(gap) - 1e-9))) if gap > 0 else 100
    return {"right": math.floor(share * calls + 0.5), "calls": calls}


def lessons(sample: Figures, restated: Sequence[Figures]) -> Iterator[Finding]:
    for figures in restated or [sample]:
        yield from population_findings(figures, alone=len(restated) <= 1, is_sample=not restated)
    if not restated and sample.baseline and sample.cells:
        yield finding("sample_prevalence")
