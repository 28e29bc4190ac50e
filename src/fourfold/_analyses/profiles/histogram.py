"""How each class's scores are spread."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fourfold._analyses.profiles.score_scale import BARS, ScoreScale, finite_part, fits_an_axis
from fourfold._core.arrays import Floats
from fourfold._core.kernels.ordering import ends_of
from fourfold._core.summaries.ranking import Ranking
from fourfold._core.summaries.tally import Tally


@dataclass(frozen=True)
class Bar:
    """`side` is 0 for the positives and 1 for the negatives."""

    side: int
    start: float
    end: float
    share: float


@dataclass(frozen=True)
class Histogram:
    scale: ScoreScale
    bars: tuple[Bar, ...]
    has_infinite_scores: bool


def histogram_of(ranking: Ranking, threshold: float | None, is_probability: bool) -> Histogram | None:
    if not fits_an_axis(ranking):
        return None
    scale, ends = ScoreScale.of(ranking, is_probability), ends_of(each.scores for each in ranking.classes)
    return Histogram(scale, tuple(_bars(ranking, threshold, scale)), any(map(math.isinf, ends)))


def _grades(ranking: Ranking, finite: list[Floats]) -> list[Bar]:
    """For a scale of few steps, a bar centred on each, so that none seems to lie on the wrong side of the cut."""
    if any(np.count_nonzero(scores[1:] != scores[:-1]) > BARS for scores in finite):
        return []
    grades = np.unique(np.concatenate([np.unique(scores) for scores in finite]))
    shown = ranking.shown(grades).tolist()
    step = min((abs(second - first) for first, second in pairwise(shown)), default=0)
    if not 0 < abs(shown[-1] - shown[0]) <= BARS * step < math.inf:
        return []
    return [
        Bar(side, grade - 0.4 * step, grade + 0.4 * step, sign * weight / tally.total)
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


def _bars(ranking: Ranking, threshold: float | None, scale: ScoreScale) -> Iterator[Bar]:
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
                yield Bar(side, shown[bar], shown[bar + 1], height)
