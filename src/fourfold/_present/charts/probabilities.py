"""What predicted probabilities add: their calibration and their net benefit. The axes follow the risks."""

import math
from collections.abc import Iterator, Sequence

from fourfold._analyses.estimators.probabilities import Curves
from fourfold._present.charts import style
from fourfold._present.charts.style import Panel, Spec, number
from fourfold._present.charts.subject import Subject

_PERCENT = ".4~%"
# Under this, most groups would crowd into the corner of a linear axis.
_LOW_RISK = 0.1
_ROUND = [float(f"{digit}e{power}") for power in range(-7, 0) for digit in (1, 2, 5)] + [1.0]


def _curves(subject: Subject) -> list[Curves]:
    (population,) = subject.populations
    return [test.profile.curves[subject.place_of(population)] for test in subject.tests]


def _round_above(value: float) -> float:
    return next((each for each in _ROUND if each >= value), 1.0)


def _setting(subject: Subject) -> list[str]:
    return [subject.population_text(subject.populations[0])]


def _shift_note(subject: Subject) -> list[str]:
    key = "chart.shifted" if subject.plan.shift_from is not None else "chart.not_recalibrated"
    return [] if subject.populations[0].is_sample else [subject.say(key)]


def _risk_axis(rows: Sequence[Spec]) -> tuple[Spec, Spec]:
    """The scale and the ticks that both axes share."""
    predicted = sorted(row["predicted"] for row in rows)
    risks = [risk for row in rows for risk in (row["predicted"], row["observed"]) if risk > 0]
    top = _round_above(max([*risks, *(row["high"] or 0 for row in rows)]))
    if not risks or predicted[(len(rows) - 1) // 2] >= _LOW_RISK or max(risks) < 10 * min(risks):
        return {"domain": [0, top], "nice": False}, {}
    floor = max((each for each in _ROUND if each <= min(risks) / 1.5), default=_ROUND[0])
    ticks = [each for each in _ROUND if floor <= each <= top]
    ticks = ticks if len(ticks) <= 8 else [each for each in ticks if math.log10(each).is_integer()]
    return {"type": "log", "domain": [floor, top], "nice": False, "clamp": True}, {"values": ticks, "tickCount": 30}


def calibration(subject: Subject) -> Iterator[Panel]:
    rows: list[Spec] = [
        {"test": test.index, "predicted": each.predicted, "rows": each.rows}
        | {"observed": each.observed.value, "low": each.observed.low, "high": each.observed.high}
        for test, curves in zip(subject.tests, _curves(subject), strict=True)
        for each in curves.risk_groups
    ]
    scale, ticks = _risk_axis(rows)
    floor, marks = scale["domain"][0], style.symbols("test", style.names(subject))
    # A logarithmic axis has no 0, so what lies below it stands on its edge.
    raised = [
        {"calculate": f"max(datum.{field}, {floor})", "as": f"shown_{field}"}
        for field in ("predicted", "observed", "low")
    ]
    x, y = (
        number(f"shown_{field}", subject.say(f"chart.{field}"), scale, format=_PERCENT, **ticks)
        for field in ("predicted", "observed")
    )
    bar = {"x": number("shown_predicted"), "y": number("shown_low"), "y2": {"field": "high"}, "color": marks["color"]}
    spec = style.plot(
        {
            "data": {"values": rows},
            "transform": raised,
            "mark": {"type": "point", "filled": True, "size": 70, "opacity": 1},
            "encoding": {"x": x, "y": y, **marks},
        },
        {
            "data": {"values": rows},
            "transform": [{"filter": "isValid(datum.low)"}, *raised],
            "mark": {"type": "rule", "strokeWidth": 1.2},
            "encoding": bar,
        },
        style.guide(scale["domain"], scale["domain"]),
        height=style.WIDTH,
    )
    notes = [subject.say("chart.risk_groups"), *style.interval_note(subject, rows)]
    if floor:
        is_cut_off = any(min(row["observed"], row["predicted"]) < floor for row in rows)
        notes.append(subject.say("chart.log_axes_zero" if is_cut_off else "chart.log_axes"))
    yield Panel(subject.say("chart.calibration"), _setting(subject), [*notes, *_shift_note(subject)], spec)


def net_benefit(subject: Subject) -> Iterator[Panel]:
    all_curves, count = _curves(subject), len(subject.tests)
    # No strategy gains more than the prevalence, and treating everyone soon loses without bound.
    most = subject.prevalence(subject.populations[0]) or 1
    series = [
        [*curves.low_net_benefit, *(each for each in curves.net_benefit if each.threshold >= _LOW_RISK)]
        for curves in all_curves
    ]
    useful = [each.threshold for points in series for each in points if each.value > most / 50]
    top = _round_above(max([*useful, 2 * most]))
    rows = [
        {"threshold": points[0].threshold, "everyone": points[0].treat_all, "nobody": 0}
        | {f"model{place}": each.value for place, each in enumerate(points)}
        for points in zip(*series, strict=True)
        if top / 500 <= points[0].threshold <= top
    ]
    models = style.names(subject) if subject.is_comparison else [subject.say("view.use_model")]
    labels = [*models, subject.say("view.treat_all"), subject.say("chart.treat_none")]
    spec = style.plot(
        {
            "data": {"values": rows},
            "transform": style.folded([*(f"model{place}" for place in range(count)), "everyone", "nobody"]),
            "mark": {"type": "line", "clip": True},
            "encoding": {
                "x": number(
                    "threshold", subject.say("chart.decision_threshold"), {"domain": [0, top]}, format=_PERCENT
                ),
                "y": number("value", subject.say("chart.net_benefit_axis"), {"domain": [-most / 4, most * 1.05]}),
                **style.series("series", labels, references=2, columns=2),
            },
        }
    )
    notes = [subject.say("chart.net_benefit_guide"), *_shift_note(subject)]
    yield Panel(subject.say("chart.net_benefit"), _setting(subject), notes, spec)
