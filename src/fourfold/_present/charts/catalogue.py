"""Every chart: what it needs of a result, and how it is split into plots."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from fourfold._present.charts import curves, groups, matrix, prevalence, probabilities, scores
from fourfold._present.charts.score_scale import fits_an_axis
from fourfold._present.charts.style import Panel
from fourfold._present.charts.subject import Subject


class Chart(NamedTuple):
    """`needs` are judged in order. Tests and populations that do not share a plot each get their own."""

    draw: Callable[[Subject], Iterator[Panel]]
    needs: tuple[str, ...]
    each_test: bool = False
    each_population: bool = False


CHARTS = {
    "matrix": Chart(matrix.matrix, ("cut",), each_test=True),
    "prevalence": Chart(prevalence.prevalence, ("reference", "cut", "both_classes"), each_test=True),
    "roc": Chart(curves.roc, ("reference", "score", "both_classes")),
    "pr": Chart(curves.precision_recall, ("reference", "score", "both_classes", "prevalence"), each_population=True),
    "thresholds": Chart(curves.thresholds, ("score", "range"), each_test=True, each_population=True),
    "scores": Chart(scores.scores, ("score", "range"), each_test=True),
    "calibration": Chart(
        probabilities.calibration, ("reference", "probability", "unbinned", "both_classes", "prevalence"), True, True
    ),
    "net-benefit": Chart(
        probabilities.net_benefit, ("reference", "probability", "unbinned", "both_classes", "prevalence"), True, True
    ),
    "lift": Chart(curves.lift, ("reference", "score", "both_classes", "prevalence"), each_population=True),
    "groups": Chart(groups.groups, ("groups", "group_metric")),
}


def unmet_need(subject: Subject, name: str) -> str | None:
    test = subject.tests[0]
    evaluation, ranking = test.evaluation, test.ranking
    is_met = {
        "cut": test.cells is not None or subject.is_live,
        "reference": not subject.plan.agreement,
        "both_classes": all(test.totals),
        "score": ranking is not None,
        "range": all(fits_an_axis(each.ranking) for each in subject.tests if each.ranking),
        "probability": subject.is_probability,
        "unbinned": not (ranking and ranking.is_binned),
        "prevalence": not math.isnan(subject.prevalence(subject.populations[0])),
        "groups": bool(evaluation and evaluation.groups),
        "group_metric": bool(evaluation and groups.metrics_of(subject, evaluation)),
    }
    return next((need for need in CHARTS[name].needs if not is_met[need]), None)


def applicable(subject: Subject) -> list[str]:
    return [name for name in CHARTS if unmet_need(subject, name) is None]


def suited(subject: Subject) -> str:
    """The chart that best answers the question that was asked."""
    if subject.report.kind == "threshold":
        return "thresholds"
    is_about_prevalence = bool(subject.plan.prevalences) and not (subject.is_comparison and subject.tests[0].ranking)
    wanted = ["prevalence"] * is_about_prevalence + ["roc", "matrix", "scores"]
    return next((name for name in wanted if unmet_need(subject, name) is None), wanted[-1])


def panels(subject: Subject, name: str) -> Iterator[tuple[Subject, Panel]]:
    """Each plot, with the part of the subject that it shows."""
    chart = CHARTS[name]
    for populations in zip(subject.populations) if chart.each_population else [subject.populations]:
        for tests in zip(subject.tests) if chart.each_test else [subject.tests]:
            part = replace(subject, tests=tests, populations=populations)
            yield from ((part, panel) for panel in chart.draw(part))
