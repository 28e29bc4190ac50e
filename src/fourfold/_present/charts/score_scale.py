"""The axis along which a score is laid out."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fourfold._core.arrays import Floats
from fourfold._core.ranking import Ranking
from fourfold._present.charts.style import Spec, number
from fourfold._present.charts.subject import Subject

# A linear axis is given up when this share of the rows would lie in this share of its length.
_BULK, _CORNER = 0.75, 0.1
_MOST_DECADES, _MOST_TICKS = 9, 7


def finite_part(scores: Floats) -> Floats:
    infinity = scores.dtype.type(np.inf)
    return scores[scores.searchsorted(-infinity, "right") : scores.searchsorted(infinity)]


@dataclass(frozen=True)
class ScoreScale:
    """Linear, or logarithmic above a `knee`: unlike a plain logarithm, that has a place for 0 and for any threshold."""

    is_probability: bool = False
    knee: float | None = None
    span: tuple[float, float] = (0, 0)

    @staticmethod
    def of(subject: Subject, ranking: Ranking) -> "ScoreScale":
        linear = ScoreScale(subject.is_probability)
        parts = [finite_part(each.scores) for each in ranking.classes]
        ends = ranking.oriented(np.concatenate([end for scores in parts for end in (scores[:1], scores[-1:])]))
        if subject.is_probability or not len(ends) or ends.min() < 0:
            return linear
        low, high = float(ends.min()), float(ends.max())
        corner = ranking.held(low + _CORNER * (high - low))
        beyond = sum(each.weight_from(each.scores.searchsorted(corner))[0] for each in ranking.classes)
        share = beyond / sum(each.total for each in ranking.classes)
        if low == high or (share if ranking.lower_is_positive else 1 - share) < _BULK:
            return linear
        least = min(_nearest_to_zero(scores) for scores in parts)
        knee = max(least / 10 if low else least, high / 10**_MOST_DECADES)
        return ScoreScale(knee=knee, span=(low, high)) if 0 < knee < _CORNER * high else linear

    def place(self, scores: Floats) -> Floats:
        """Where scores lie along the axis."""
        return np.sign(scores) * np.log1p(abs(scores) / self.knee) if self.knee else scores

    def score_at(self, places: Floats) -> Floats:
        with np.errstate(over="ignore"):
            return np.sign(places) * np.expm1(abs(places)) * self.knee if self.knee else places

    def axis(self, field: str, title: str) -> Spec:
        if self.knee is None:
            return number(field, title, {"zero": self.is_probability, "nice": self.is_probability})
        scale = {"type": "symlog", "constant": self.knee, "zero": False, "nice": False}
        return number(field, title, scale, values=self._ticks(self.knee), tickCount=99, format=",.9~g")

    def notes(self, subject: Subject) -> list[str]:
        return [subject.say("chart.log_scores")] if self.knee else []

    def _ticks(self, knee: float) -> list[float]:
        low, high = self.span

        def within(mantissas: tuple[int, ...], step: int) -> Iterator[float]:
            for power in range(math.floor(math.log10(knee)), math.floor(math.log10(high)) + 1, step):
                yield from (tick for each in mantissas if max(low, knee) <= (tick := float(f"{each}e{power}")) <= high)

        choices = (list(within(*each)) for each in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2)))
        return [0.0] * (low == 0) + next(ticks for ticks in choices if len(ticks) <= _MOST_TICKS)


def _nearest_to_zero(scores: Floats) -> float:
    """The least size above 0 among ascending scores."""
    zero = scores.dtype.type(0)
    beside = (*scores[: scores.searchsorted(zero)][-1:], *scores[scores.searchsorted(zero, "right") :][:1])
    return min((abs(float(each)) for each in beside), default=math.inf)
