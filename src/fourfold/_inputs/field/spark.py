"""A Spark frame from the field, grouped there into a small table that is then read like any other."""

from dataclasses import replace
from typing import Any

from pyspark.sql import functions as sql

from fourfold._core import limits
from fourfold._core.arrays import Floats
from fourfold._core.errors import refusal
from fourfold._inputs.columns import select
from fourfold._inputs.field.dates import CLOCK
from fourfold._inputs.formats.frames import frame_table
from fourfold._inputs.request import ColumnRef, Request
from fourfold._inputs.selection import Column

_ROWS = "rows in Spark's group"
_PLAIN_NUMBER = r"^\s*[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?\s*$"


def grouped(frame: Any, request: Request, edges: Floats) -> tuple[Any, Request]:
    """One row for each day, truth and level, with one of its own scores, and the request that reads it."""
    table = frame_table(frame, request)
    selection = select(request, table.header, table.origin)
    kinds = [kind for _, kind in frame.dtypes]
    keys, kept = [], {}
    for column in selection.columns:
        cell, kind = sql.col(f"c{column.index}"), kinds[column.index]
        if column.role == "time":
            cell = sql.regexp_replace(cell.cast("string"), CLOCK, "")
        if column.role in ("score", "probability"):
            keys += _level(cell, kind, column, -edges if request.lower_is_positive else edges, request)
        elif column.rule:
            keys += _level(cell, kind, column, column.edges, request)
        elif column.role == "count":
            # A count that is not whole must reach the reader, which names it.
            number = cell.try_cast("double")
            keys.append(sql.when(~sql.coalesce((number >= 0) & (number % 1 == 0), sql.lit(False)), sql.struct(cell)))
        else:
            keys.append(cell)
        total = sql.sum(cell.try_cast("double")) if column.role == "count" else sql.min(cell)
        kept[column.index] = total.alias(f"v{column.index}")
    renamed = frame.toDF(*(f"c{place}" for place in range(len(kinds))))
    groups = renamed.groupBy(*(key.alias(f"k{at}") for at, key in enumerate(keys)))
    small = groups.agg(sql.count("*").alias("rows"), *kept.values()).limit(limits.SPARK_ENTRIES + 1).toArrow()
    if len(small) > limits.SPARK_ENTRIES:
        raise refusal("error.spark_too_many_entries", limit=limits.SPARK_ENTRIES)
    columns = {table.header[index]: small[f"v{index}"] for index in kept}
    if selection.count:
        return columns, request
    return columns | {_ROWS: small["rows"]}, replace(request, columns=(*request.columns, ColumnRef("count", _ROWS)))


def _level(cell: Any, kind: str, column: Column, edges: Any, request: Request) -> list[Any]:
    """Keys that part numbers on either side of an edge or at it. Codes, words and odd spellings stay apart."""
    number = cell if kind == "float" else cell.try_cast("double")
    is_plain = ~sql.isnan(number) & ~number.cast("double").isin([*request.labels.numbers, float("inf"), -float("inf")])
    if kind == "string":
        is_plain &= cell.rlike(_PLAIN_NUMBER)
    ends = (0, 1) if column.role == "probability" else ()
    bounds = [sql.lit(float(edge)).cast("float" if kind == "float" else "double") for edge in (*edges, *ends)]
    level = sum(((number >= each).cast("int") + (number > each).cast("int") for each in bounds), sql.lit(0))
    return [level, sql.when(~sql.coalesce(is_plain, sql.lit(False)), cell)]
