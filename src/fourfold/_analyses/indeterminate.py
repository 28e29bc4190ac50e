"""Calls that were neither positive nor negative: how many, and how far they could move the result."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fourfold._analyses.count_estimates import CountEstimator
from fourfold._analyses.estimator import Estimator
from fourfold._analyses.records import Finding, Metrics, finding
from fourfold._analyses.requirements import Status, judge, worst
from fourfold._core.cases import Cases
from fourfold._core.catalogue import METRICS, Metric
from fourfold._core.estimate import Estimate
from fourfold._core.rules import Rule
from fourfold._words.message import Message


@dataclass(frozen=True)
class Indeterminate:
    positive: int
    negative: int
    rate: Estimate
    as_errors: Metrics
    as_correct: Metrics


def _handlings(estimator: Estimator) -> list[Estimator]:
    """The test with its indeterminate calls counted as errors, counted as correct, and left out."""
    assert estimator.evidence.undecided is not None
    decided, undecided = estimator.evidence.undecided.decided, estimator.evidence.undecided.undecided
    settled = [Cases.joined([decided, undecided.with_outputs(call)]) for call in (~undecided.truth, undecided.truth)]
    return [Estimator(replace(estimator.evidence, calls=calls), estimator.plan) for calls in (*settled, decided)]


def indeterminate_of(estimator: Estimator, metrics: Sequence[Metric]) -> Indeterminate | None:
    parts = estimator.evidence.undecided
    if parts is None:
        return None
    flagged = [
        parts.decided.with_outputs(np.zeros_like(parts.decided.truth)),
        parts.undecided.with_outputs(np.ones_like(parts.undecided.truth)),
    ]
    rate = CountEstimator(Cases.joined(flagged), estimator.plan.inference).estimate(METRICS["positive_rate"])
    counts = parts.undecided.counted_cells()
    as_errors, as_correct, _ = _handlings(estimator)
    return Indeterminate(
        counts.positives,
        counts.negatives,
        rate,
        as_errors.figures(metrics).metrics,
        as_correct.figures(metrics).metrics,
    )


def changed_verdicts(estimator: Estimator) -> Iterator[Finding]:
    """A finding for each requirement whose verdict depends on how indeterminate calls are handled."""
    if estimator.evidence.undecided is None:
        return
    plan = estimator.plan

    def verdict(rule: Rule, handled: Estimator) -> Status:
        return worst(judge(rule, handled.estimate(rule.metric, each), plan.inference) for each in plan.ruling)

    handlings = _handlings(estimator)
    for rule in plan.requirements:
        verdicts = [verdict(rule, handled) for handled in handlings]
        if len({verdict(rule, estimator), *verdicts}) > 1:
            as_errors, as_correct, left_out = (Message(f"view.{status}") for status in verdicts)
            yield finding(
                "indeterminate_changes_verdict",
                rule=rule.text,
                as_errors=as_errors,
                as_correct=as_correct,
                left_out=left_out,
            )
