"""A score's axis, with its ticks."""

import math

from fourfold._analyses.profiles.score_scale import ScoreScale
from fourfold._present.charts.style import Spec, number
from fourfold._present.charts.subject import Subject

_MOST_TICKS = 7


def score_axis(scale: ScoreScale, field: str, title: str) -> Spec:
    if scale.knee is None:
        return number(field, title, {"zero": scale.is_probability, "nice": scale.is_probability})
    bent = {"type": "symlog", "constant": scale.knee, "zero": False, "nice": False}
    return number(field, title, bent, values=_ticks(scale.span, scale.knee), tickCount=99, format=",.9~g")


def axis_notes(scale: ScoreScale, subject: Subject) -> list[str]:
    return [subject.say("chart.log_scores")] if scale.knee else []


def _ticks(span: tuple[float, float], knee: float) -> list[float]:
    low, high = span

    def within(mantissas: tuple[int, ...], step: int) -> list[float]:
        powers = range(math.floor(math.log10(knee)), math.floor(math.log10(max(high, -low))) + 1, step)
        sizes = [size for power in powers for each in mantissas if (size := float(f"{each}e{power}")) >= knee]
        return sorted(tick for tick in (0.0, *sizes, *(-size for size in sizes)) if low <= tick <= high)

    choices = (within(*each) for each in (((1, 2, 5), 1), ((1, 3), 1), ((1,), 1), ((1,), 2), ((1,), 4)))
    return next(ticks for ticks in choices if len(ticks) <= _MOST_TICKS)
