"""What predicted probabilities add: their calibration and their net benefit."""

from collections.abc import Iterator

from fourfold._present.charts import style
from fourfold._present.charts.style import Panel, number
from fourfold._present.charts.subject import Subject


def calibration(subject: Subject) -> Iterator[Panel]:
    (test,), (population,) = subject.tests, subject.populations
    rows = [
        {"predicted": each.predicted, "rows": each.rows}
        | {"observed": each.observed.value, "low": each.observed.low, "high": each.observed.high}
        for each in test.profile.curves[subject.place_of(population)].calibration
    ]
    data = {"values": rows}
    x = style.share("predicted", subject.say("chart.predicted"))
    y = style.share("observed", subject.say("chart.observed"))
    spec = style.plot(
        style.guide((0, 1), (0, 1)),
        {
            "data": data,
            "transform": [{"filter": "isValid(datum.low)"}],
            "mark": {"type": "rule", "color": style.BLUE, "strokeWidth": 1.2},
            "encoding": {"x": number("predicted"), "y": number("low"), "y2": {"field": "high"}},
        },
        {
            "data": data,
            "mark": {"type": "circle", "color": style.BLUE, "size": 70, "opacity": 1},
            "encoding": {"x": x, "y": y},
        },
        height=style.WIDTH,
    )
    notes = [subject.say("chart.calibration_guide"), *style.interval_note(subject, rows)]
    setting = [subject.population_text(population)]
    notes += [] if population.is_sample else [subject.say("chart.not_recalibrated")]
    yield Panel(style.titled(subject, "chart.calibration"), setting, notes, spec)


def net_benefit(subject: Subject) -> Iterator[Panel]:
    (test,), (population,) = subject.tests, subject.populations
    rows = [
        {"threshold": each.threshold, "model": each.value, "everyone": each.treat_all, "nobody": 0}
        for each in test.profile.curves[subject.place_of(population)].net_benefit
    ]
    # No strategy gains more than the prevalence, and treating everyone soon loses without bound.
    most = subject.prevalence(population) or 1
    labels = [subject.say(key) for key in ("view.use_model", "view.treat_all", "chart.treat_none")]
    spec = style.plot(
        {
            "data": {"values": rows},
            "transform": style.folded(["model", "everyone", "nobody"]),
            "mark": {"type": "line", "clip": True},
            "encoding": {
                "x": style.share("threshold", subject.say("chart.decision_threshold")),
                "y": number("value", subject.say("chart.net_benefit_axis"), {"domain": [-most / 4, most * 1.05]}),
                **style.series("series", labels, references=2, columns=2),
            },
        }
    )
    notes = [subject.say("chart.net_benefit_guide")]
    yield Panel(style.titled(subject, "chart.net_benefit"), [subject.population_text(population)], notes, spec)
