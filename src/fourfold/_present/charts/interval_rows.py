"""A plot of named rows, each an estimate with its interval, and its figures written beside it."""

from collections.abc import Sequence
from typing import NamedTuple

from fourfold._core.estimate import Estimate
from fourfold._present.charts import style
from fourfold._present.charts.datasets import finite
from fourfold._present.charts.style import Spec, number
from fourfold._present.terminal import wrap

_WIDTH, _ROW_HEIGHT, _LABEL_COLUMNS = 220, 20, 40


class Row(NamedTuple):
    """A summary stands out from the other rows by its colour and its shape."""

    label: str
    estimate: Estimate
    figures: str
    is_summary: bool = False


def _one_line(label: str) -> str:
    first, *rest = wrap(label, _LABEL_COLUMNS)
    return first + "…" * bool(rest)


def interval_rows(rows: Sequence[Row], guide: float | None = None, row_height: int = _ROW_HEIGHT) -> Spec:
    """Of proportions. `guide` is a dotted line to judge them by."""
    values = [
        {"row": place, "summary": int(row.is_summary), "figures": row.figures}
        | {part: finite(getattr(row.estimate, part)) for part in ("value", "low", "high")}
        for place, row in enumerate(rows)
    ]
    labels = style.picked([_one_line(row.label) for row in rows], "datum.value")
    axis = {"title": None, "labelExpr": labels, "labelLimit": 0, "ticks": False, "domain": False, "labelPadding": 10}
    y = {"field": "row", "type": "ordinal", "scale": {"domain": list(range(len(rows)))}, "axis": axis}
    data, marks = {"values": values}, style.symbols("summary", ["", ""])
    return style.plot(
        style.rule({"values": [{"guide": finite(guide)}]}, "x", "guide")
        | {"mark": {"type": "rule", "color": style.MUTED, "strokeDash": style.DOTS}},
        {
            "data": data,
            "transform": [{"filter": "isValid(datum.low)"}],
            "mark": {"type": "rule", "strokeWidth": 1.5},
            "encoding": {"x": number("low"), "x2": {"field": "high"}, "y": y, "color": marks["color"]},
        },
        {
            "data": data,
            "transform": [{"filter": "isValid(datum.value)"}],
            "mark": {"type": "point", "filled": True, "size": 55, "opacity": 1},
            "encoding": {"x": style.share("value", ""), "y": y, **marks},
        },
        {
            "data": data,
            "mark": {"type": "text", "align": "left", "x": "width", "dx": 12},
            "encoding": {"y": y, "text": {"field": "figures"}},
        },
        width=_WIDTH,
        height=len(rows) * row_height,
    )
