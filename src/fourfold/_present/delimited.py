"""A table of numbers as CSV or as a frame."""

import csv
import io
import math
import re
from typing import TYPE_CHECKING

import numpy as np

from fourfold._present.report import Sheet
from fourfold._words.figures import printable

if TYPE_CHECKING:
    import polars as pl

_NUMBER = re.compile(r"[+-]?\d+(\.\d+)?")


def _cell(value: object) -> object:
    if isinstance(value, float) and math.isnan(value):
        return None
    if not isinstance(value, str):
        return value
    # A spreadsheet would run such a cell as a formula.
    could_run = value.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) and not _NUMBER.fullmatch(value)
    return "'" * could_run + printable(value)


def as_csv(sheet: Sheet) -> str:
    if all(isinstance(column, np.ndarray) for column in sheet.columns.values()):
        # Numbers alone, and perhaps millions of them.
        return as_frame(sheet).fill_nan(None).write_csv()
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, sheet.columns))
    writer.writerows(map(_cell, row) for row in zip(*sheet.columns.values(), strict=True))
    return text.getvalue()


def as_frame(sheet: Sheet) -> "pl.DataFrame":
    import polars as pl

    return pl.DataFrame(dict(sheet.columns), strict=False)
