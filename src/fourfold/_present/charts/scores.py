"""How each class's scores are spread, on either side of one axis."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fourfold._core.arrays import Floats
from fourfold._core.kernels.ordering import ends_of
from fourfold._core.summaries.ranking import Ranking
from fourfold._core.summaries.tally import Tally
from fourfold._present.charts import style
from fourfold._present.charts.curves import infinite_note
from fourfold._present.charts.datasets import Row, dataset
from fourfold._present.charts.score_scale import BARS, ScoreScale, finite_part
from fourfold._present.charts.style import Panel, number
from fourfold._present.charts.subject import Subject


def _grades(ranking: Ranking, finite: list[Floats]) -> list[Row]:
    """For a scale of few steps, a bar centred on each, so that none seems to lie on the wrong side of the cut."""
    if any(np.count_nonzero(scores[1:] != scores[:-1]) > BARS for scores in finite):
        return []
    grades = np.unique(np.concatenate([np.unique(scores) for scores in finite]))
    shown = ranking.shown(grades).tolist()
    step = min((abs(second - first) for first, second in pairwise(shown)), default=0)
    if not 0 < abs(shown[-1] - shown[0]) <= BARS * step < math.inf:
        return []
    return [
        {"side": side, "from": grade - 0.4 * step, "to": grade + 0.4 * step, "share": sign * weight / tally.total}
        for side, (sign, tally) in enumerate(zip((1, -1), ranking.classes, strict=True))
        for grade, weight in zip(shown, _weights(tally, grades, grades[-1]), strict=True)
        if weight > 0
    ]


def _weights(tally: Tally, starts: Floats, end: float) -> list[float]:
    """The weight from each start up to the next, the last reaching to `end` inclusive."""
    bounds = np.append(tally.scores.searchsorted(starts), tally.scores.searchsorted(end, "right"))
    return list(map(float, -np.diff(tally.weight_from(bounds))))


def _edges(ends: list[float], cut: float | None, scale: ScoreScale) -> Floats:
    """Evenly spaced along the axis. One is the cut, so that no bar holds calls of both kinds."""
    low, high = min(ends), max(ends)
    margin = (abs(low) or 1) / 2 if low == high else 0
    span = np.array([low - margin, high + margin])
    (first, last), steps = scale.place(span), np.linspace(0, 1, BARS + 1)
    if cut is None or not low < cut <= high:
        edges = scale.score_at(first * (1 - steps) + last * steps)
        edges[[0, -1]] = span
        return edges
    (anchor,), width = scale.place(np.array([cut])), last / BARS - first / BARS
    below = math.ceil(anchor / width - first / width)
    edges = scale.score_at(anchor + width * np.arange(-below, max(BARS - below, 0) + 2))
    edges[[0, below, -1]] = min(edges[0], low), cut, max(edges[-1], high)
    return edges


def _bars(ranking: Ranking, threshold: float | None, scale: ScoreScale) -> Iterator[Row]:
    """Each bar's share of its class: upward for the positives, downward for the negatives."""
    finite = [finite_part(each.scores) for each in ranking.classes]
    if not (ends := ends_of(finite)):
        return
    if not scale.knee and (grades := _grades(ranking, finite)):
        yield from grades
        return
    cut = None if threshold is None else float(ranking.held(threshold)[0])
    limit = np.finfo(finite[0].dtype).max
    with np.errstate(over="ignore"):
        edges = _edges(ends, cut, scale).clip(-limit, limit).astype(finite[0].dtype)
    shown = ranking.shown(edges).tolist()
    for side, tally in enumerate(ranking.classes):
        for bar, weight in enumerate(_weights(tally, edges[:-1], edges[-1])):
            if weight > 0:
                height = weight / tally.total * (-1 if side else 1)
                yield {"side": side, "from": shown[bar], "to": shown[bar + 1], "share": height}


def scores(subject: Subject) -> Iterator[Panel]:
    (test,) = subject.tests
    assert test.ranking is not None
    words = [f"chart.{name}" + "_agreement" * subject.plan.agreement for name in ("positives", "negatives")]
    labels = [
        subject.say(word, rows=each.frequencies.rows) for word, each in zip(words, test.ranking.classes, strict=True)
    ]
    colour = style.symbols("side", labels)["color"]
    colour["scale"]["range"] = [style.VERMILION, "#7fb8d8"]
    scale = ScoreScale.of(subject, test.ranking)
    spec = style.plot(
        {
            "data": {"values": list(_bars(test.ranking, test.threshold, scale))},
            "mark": {"type": "rect", "stroke": "white", "strokeWidth": 0.6},
            "encoding": {
                "x": scale.axis("from", subject.score_name(test)),
                "x2": {"field": "to"},
                "y": number("share", subject.say("chart.class_share"), labelExpr="format(abs(datum.value), '~%')"),
                "y2": {"datum": 0},
                "color": colour,
            },
        },
        style.rule({"values": [{"zero": 0}]}, "y", "zero"),
        style.rule(dataset(subject, "point"), "x", "threshold"),
    )
    notes = scale.notes(subject) + infinite_note(subject, test) + [subject.say("chart.binned")] * test.ranking.is_binned
    yield Panel(style.titled(subject, "chart.scores"), [subject.cut_text()], notes, spec)
