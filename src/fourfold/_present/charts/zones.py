"""What each zone of a score means, and how many land in it."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from typing import Any

from fourfold._analyses.questions.evaluation import Evaluation
from fourfold._present.charts.interval_rows import Row, interval_rows
from fourfold._present.charts.style import Panel
from fourfold._present.report import Report
from fourfold._present.text_parts import estimate_text
from fourfold._present.zone_parts import zone_label
from fourfold._words import figures

Charts = Mapping[str, Callable[[], Iterable[Panel]]]
_ROW_HEIGHT = 32


def zone_charts(report: Report[Any], evaluation: Evaluation) -> Charts:
    """None without a prevalence that means something, since both plots rest on one."""
    can_be_drawn = evaluation.zones and not math.isnan(evaluation.zones[0].prior)
    return {"zones": partial(_panels, report, evaluation)} if can_be_drawn else {}


def _panels(report: Report[Any], evaluation: Evaluation) -> Iterator[Panel]:
    for zoning in evaluation.zones:
        key = "chart.at_sample" if zoning.prevalence is None else "chart.at_stated"
        setting = [report.say(key, prevalence=figures.brief_percent(zoning.prior))]
        for part, guide in (("probability", zoning.prior), ("share", None)):
            estimates = [getattr(zone, part) for zone in zoning.zones]
            rows = [
                Row(zone_label(report, zoning, zone, in_full=True), each, estimate_text(report, "ppv", each))
                for zone, each in zip(zoning.zones, estimates, strict=True)
            ]
            has_bars = any(each.low is not None for each in estimates)
            notes = [report.say("chart.bars", level=evaluation.plan.inference.level)] * has_bars
            notes += [report.say("chart.zones_guide")] * (guide is not None)
            yield Panel(report.say(f"chart.zones_{part}"), setting, notes, interval_rows(rows, guide, _ROW_HEIGHT))
