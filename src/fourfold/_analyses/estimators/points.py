"""A count metric's value alone, or the reason why it has none."""

import math

from fourfold._core.estimate import Estimate, undefined
from fourfold._core.metrics.catalogue import Metric
from fourfold._core.summaries.cells import SAMPLE, Cells, Population
from fourfold._words.message import Message

_EMPTY_MARGINS = {
    frozenset(("tp", "fn")): "reason.no_positives",
    frozenset(("fp", "tn")): "reason.no_negatives",
    frozenset(("tp", "fp")): "reason.no_positive_calls",
    frozenset(("fn", "tn")): "reason.no_negative_calls",
}


def empty_class(positives: float, negatives: float) -> Message | None:
    if positives and negatives:
        return None
    return Message("reason.no_negatives" if positives else "reason.no_positives")


def point_estimate(metric: Metric, cells: Cells, population: Population = SAMPLE) -> Estimate:
    value = float(metric.of(cells, population))
    if not math.isnan(value):
        return Estimate(value=value)
    assert metric.formula is not None
    if metric.is_restated_in(population):
        if math.isnan(population.restate(cells).total):
            return undefined(empty_class(cells.positives, cells.negatives) or Message("reason.no_limits"))
        cells = population.restate(cells)
    empty = metric.formula.empty_denominator(cells) or metric.formula
    return undefined(Message(_EMPTY_MARGINS.get(empty.summed_cells, "reason.empty"), denominator=empty.text()))
