"""The rows behind the charts that move with the sliders. page/datasets.js gives the same rows in the browser."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, Literal

import numpy as np

from fourfold._analyses.profiles import profile
from fourfold._analyses.records import Baseline
from fourfold._core.metrics.catalogue import AGREEMENT, METRICS, Metric
from fourfold._core.summaries.cells import Cells, Population
from fourfold._present.charts.subject import DrawnTest, Subject

Row = dict[str, Any]
Name = Literal["point", "curve", "sweep", "bands"]
SWEPT = profile.SWEPT
_DRAWN = ("sensitivity", "specificity", "fpr", *SWEPT, "positive_rate", "lift")


def finite(value: float | None) -> float | None:
    return float(value) if value is not None and math.isfinite(value) else None


def goal_metrics(subject: Subject) -> list[Metric]:
    goal = subject.goal
    return [goal.objective, *(rule.metric for rule in goal.constraints)] if goal else []


def drawn_metrics(subject: Subject) -> list[Metric]:
    usual = AGREEMENT if subject.plan.agreement else (METRICS[name] for name in _DRAWN)
    return list(dict.fromkeys((*usual, *goal_metrics(subject))))


def column_of(metric: Metric) -> str:
    """Vega would read the dot in f0.5 as a path."""
    return metric.id.replace(".", "_")


def axis_floor(subject: Subject) -> float:
    return profile.axis_floor(list(map(subject.prevalence, subject.populations)))


def prevalence_grid(subject: Subject) -> list[float]:
    return profile.prevalence_grid(axis_floor(subject), subject.plan.prevalences)


def _rows(
    subject: Subject, test: DrawnTest, cells: Cells, population: Population, thresholds: Sequence[float | None]
) -> Iterator[Row]:
    """A row for each table in `cells`."""
    prevalence = subject.prevalence(population)
    tables = Cells(*(np.atleast_1d(cell) for cell in cells))
    columns = {
        column_of(metric): metric.of(tables, test.within(population)).tolist()
        for metric in drawn_metrics(subject)
        if not (metric.depends_on_prevalence and math.isnan(prevalence))
    }
    for order, threshold in enumerate(thresholds):
        place = {"test": test.index, "order": order, "threshold": finite(threshold), "prevalence": finite(prevalence)}
        yield place | {name: finite(values[order]) for name, values in columns.items()}


def _point(subject: Subject, test: DrawnTest) -> Iterator[Row]:
    """The reported table in each population, with each cell's share of everyone."""
    if test.cells:
        for population in subject.populations:
            (row,) = _rows(subject, test, test.cells, population, [test.threshold])
            cells = test.within(population).restate(test.cells)
            total = cells.total or math.nan
            yield row | {name: finite(cell / total) for name, cell in cells._asdict().items()}


def _curve(subject: Subject, test: DrawnTest) -> Iterator[Row]:
    """Every cut, beginning with the one that calls nobody positive."""
    cuts = test.profile.cuts
    assert cuts is not None
    positives, negatives = test.totals
    cells = Cells(*map(np.append, (0.0, positives, 0.0, negatives), cuts.cells))
    yield from _rows(subject, test, cells, subject.populations[0], [None, *cuts.thresholds.tolist()])


def _sweep(subject: Subject, test: DrawnTest) -> Iterator[Row]:
    """The reported table at every prevalence."""
    assert test.cells is not None
    for prevalence in prevalence_grid(subject):
        (row,) = _rows(subject, test, test.cells, Population(prevalence), [test.threshold])
        yield row | {"baseline": Baseline.at(test.within(Population(prevalence)).share_in_table(prevalence)).accuracy}


def bands(subject: Subject, test: DrawnTest) -> Iterator[Row]:
    """The pointwise intervals of the sweep."""
    for band in test.profile.bands if test.evaluation else ():
        for prevalence, low, high in zip(
            band.prevalences.tolist(), band.lows.tolist(), band.highs.tolist(), strict=True
        ):
            yield {"metric": band.metric, "prevalence": prevalence, "low": low, "high": high}


_SOURCES: dict[Name, Callable[[Subject, DrawnTest], Iterator[Row]]] = {
    "point": _point,
    "curve": _curve,
    "sweep": _sweep,
    "bands": bands,
}


def dataset(subject: Subject, name: Name) -> Row:
    """The rows themselves, or on the page the name under which they will arrive."""
    if subject.is_live:
        return {"name": name}
    return {"values": [row for test in subject.tests for row in _SOURCES[name](subject, test)]}
