"""Arrays and frames that are already in memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._inputs.columns import Selection
from fourfold._inputs.formats import series
from fourfold._inputs.request import Request
from fourfold._inputs.table import Batch, InputTable
from fourfold._words.message import Message


def frame_table(data: Any, request: Request) -> InputTable:
    """`data` is None where every column was given as an array."""
    library = series.library_of(data)
    if library == "pyspark":
        from fourfold._inputs.formats.spark import spark_table

        return spark_table(data, request)
    if library == "polars" and hasattr(data, "collect_batches"):
        if all(wanted.header is not None for wanted in request.wanted):
            from fourfold._inputs.formats.lazy_frame import lazy_table

            return lazy_table(data, Origin())
        data = data.collect()
    names, column_at = _columns_of(data, library)

    def batches(selection: Selection) -> Iterator[Batch]:
        given = {each: column_at(each.index) if each.index >= 0 else each.values for each in selection.columns}
        cells = {column: series.plain(values, column.name) for column, values in given.items()}
        size = aligned_length([(column.name, given[column], len(cells[column])) for column in given])
        yield Batch(cells, size, range(1, size + 1))

    return InputTable(Origin(), [str(name) for name in names], batches)


def _columns_of(data: Any, library: str) -> tuple[Sequence[object], Callable[[int], object]]:
    if data is None:
        return [], [].__getitem__
    if library == "pandas" and data.ndim == 2:
        return list(data.columns), lambda place: data.iloc[:, place]
    if library == "polars" and hasattr(data, "to_series"):
        return data.columns, data.to_series
    if library == "pyarrow" and hasattr(data, "column_names"):
        return data.column_names, data.column
    if isinstance(data, Mapping):
        return list(data), list(data.values()).__getitem__
    if isinstance(data, np.ndarray) and (fields := data.dtype.names):
        return fields, lambda place: data[fields[place]]
    if isinstance(data, list | tuple) and data and all(isinstance(record, Mapping) for record in data):
        keys = list(dict.fromkeys(key for record in data for key in record))
        return keys, lambda place: [record.get(keys[place]) for record in data]
    if hasattr(data, "__arrow_c_stream__") and library != "pandas":
        import polars as pl

        return _columns_of(pl.DataFrame(data), "polars")
    raise refusal("error.not_a_frame", kind=type(data).__name__)


def aligned_length(columns: Sequence[tuple[str, Any, int]]) -> int:
    """The one length of these (name, values, length) columns, whose rows must be the same rows."""
    if len({length for _, _, length in columns}) > 1:
        lengths = [Message("error.label_count", label=name, rows=length) for name, _, length in columns]
        raise refusal("error.unequal_lengths", lengths=lengths)
    indexed = [
        (name, values.index)
        for name, values, _ in columns
        if series.library_of(values) == "pandas" and hasattr(values, "iloc")
    ]
    for name, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            raise refusal("error.unequal_indexes", first=indexed[0][0], second=name)
    return columns[0][2]
