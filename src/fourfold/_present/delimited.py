"""A table of numbers as CSV or as a frame."""

import csv
import io
import math
import re
from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from fourfold._core.forks import refuse_if_forked
from fourfold._present.report import Sheet
from fourfold._words.figures import printable

if TYPE_CHECKING:
    import polars as pl

_HARMLESS = re.compile(r"[+-]?\d+(\.\d+)?|[-+＋－]")
_TEXT_COLUMNS = ("group", "method", "reason", "p_method", "pair")


def _cell(value: object) -> object:
    if isinstance(value, float) and math.isnan(value):
        return None
    if not isinstance(value, str):
        return value
    # A spreadsheet would run such a cell as a formula.
    could_run = value.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) and not _HARMLESS.fullmatch(
        value
    )
    return "'" * could_run + printable(value)


def as_csv(sheet: Sheet) -> str:
    if all(isinstance(column, np.ndarray) for column in sheet.columns.values()):
        # Numbers alone, and perhaps millions of them.
        refuse_if_forked()
        return as_frame(sheet).fill_nan(None).write_csv()
    return csv_text(sheet.columns, zip(*sheet.columns.values(), strict=True))


def csv_text(header: Iterable[str], rows: Iterable[Iterable[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in chain([header], rows))
    return text.getvalue()


def csv_file(text: str) -> bytes:
    """Excel garbles all but ASCII, even ○, × and ±, unless a byte-order mark comes first."""
    return text.encode("utf-8" if text.isascii() else "utf-8-sig", errors="backslashreplace")


def as_frame(sheet: Sheet) -> "pl.DataFrame":
    import polars as pl

    frame = pl.DataFrame(dict(sheet.columns), strict=False)
    # A column's type must not depend on its being empty, or two results' frames would not stack.
    empty = (name for name, kind in frame.schema.items() if kind == pl.Null)
    return frame.cast({name: pl.String if name in _TEXT_COLUMNS else pl.Float64 for name in empty})
