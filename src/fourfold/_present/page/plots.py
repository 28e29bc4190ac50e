"""The page's charts: those that follow the sliders, and those that show the result as reported."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fourfold._present.charts import catalogue, fonts, style
from fourfold._present.charts.style import Panel
from fourfold._present.charts.subject import Subject
from fourfold._present.data_parts import Json

_LIVE = ("matrix", "prevalence", "roc", "pr", "thresholds", "scores", "lift")
# Past these, charts would swamp the page. Picture files have no such limits.
_MOST_TESTS_APART, _MOST_GROUP_ROWS, _MOST_PLOTS_OF_A_KIND = 4, 60, 12


class Plot(NamedTuple):
    name: str
    panel: Panel
    tests: list[int]
    is_live: bool

    def model(self) -> Json:
        font = fonts.font_for(json.dumps(self.panel.spec, ensure_ascii=False))
        spec = self.panel.spec | {"config": style.config(font), "padding": 6, "background": "transparent"}
        # Legends and axes change size as their data arrive.
        spec["autosize"] = {"type": "pad", "resize": True}
        return {"spec": spec, "tests": self.tests, "isLive": self.is_live}


def _plots(subject: Subject, name: str) -> Iterator[Plot]:
    for part, panel in catalogue.panels(subject, name):
        yield Plot(name, panel, [test.index for test in part.tests], subject.is_live)


def plots_of(subject: Subject) -> tuple[list[Plot], list[str]]:
    """The plots, and the names of the charts that apply but are too large."""
    live = replace(subject, populations=subject.populations[:1], is_live=True)
    evaluation = subject.tests[0].evaluation
    group_rows = len(evaluation.groups) * len(subject.tests) if evaluation else 0
    plots, left_out = [], []
    for name, chart in catalogue.CHARTS.items():
        drawn = live if name in _LIVE else subject
        if catalogue.unmet_need(drawn, name):
            continue
        is_crowded = chart.each_test and len(subject.tests) > _MOST_TESTS_APART
        is_long = name == "groups" and group_rows > _MOST_GROUP_ROWS
        found = [] if is_crowded or is_long else list(_plots(drawn, name))
        if 0 < len(found) <= _MOST_PLOTS_OF_A_KIND:
            plots += found
        elif found or is_crowded or is_long:
            left_out.append(name)
    # The plots that overlay compared tests come first.
    return sorted(plots, key=lambda plot: -len(plot.tests)), left_out
