"""How many really have the condition? Rogan and Gladen (1978), Am J Epidemiol 107:71."""

from dataclasses import dataclass, replace

from fourfold._analyses.estimators.counts import CountEstimator
from fourfold._analyses.questions.scenario import StatedTest
from fourfold._analyses.records import Finding, finding
from fourfold._core.errors import refusal
from fourfold._core.estimate import Estimate
from fourfold._core.metrics.catalogue import METRICS
from fourfold._core.metrics.rules import TOLERANCE
from fourfold._core.summaries.cases import Cases
from fourfold._core.summaries.cells import Cells
from fourfold._stats.inference import Inference


@dataclass(frozen=True)
class TruePrevalence:
    positives: int
    tested: int
    test: StatedTest
    level: float
    apparent: Estimate
    true: Estimate
    findings: tuple[Finding, ...]


def true_prevalence(positives: int, tested: int, test: StatedTest, inference: Inference) -> TruePrevalence:
    youden = test.sensitivity + test.specificity - 1
    if youden <= TOLERANCE:
        raise refusal("error.uninformative_test")
    calls = Cases.of_counts(Cells(positives, tested - positives, 0, 0))
    apparent = CountEstimator(calls, inference).estimate(METRICS["positive_rate"])

    def corrected(share: float) -> float:
        return (share + test.specificity - 1) / youden

    def clipped(share: float) -> float:
        return min(max(corrected(share), 0.0), 1.0)

    true = replace(apparent, value=clipped(apparent.value))
    if apparent.low is not None and apparent.high is not None:
        method = f"rogan_gladen_{apparent.method}"
        true = replace(true, low=clipped(apparent.low), high=clipped(apparent.high), method=method)
    notes = [finding("accuracy_taken_as_known")]
    if true.low is not None and true.low == true.high:
        notes.insert(0, finding("clipped-interval"))
    if abs(corrected(apparent.value) - true.value) > TOLERANCE:
        notes.insert(0, finding("clipped", unclipped=corrected(apparent.value), clipped=true.value))
    return TruePrevalence(positives, tested, test, inference.level, apparent, true, tuple(notes))
