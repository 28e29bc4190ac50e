"""Some rows, and the Polars frame that they make."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import polars as pl

from fourfold._words.figures import exact


class Part(NamedTuple):
    """`cells` hold a Polars series or a list for each of the user's columns, and `added` are ours."""

    header: Sequence[str]
    cells: Sequence[Any]
    added: pl.DataFrame
    # What separated the cells, if they were read from delimited text.
    separator: str | None = None


def as_frame(part: Part) -> pl.DataFrame:
    names: dict[str, None] = {}
    for place, name in enumerate(part.header, 1):
        # A frame's columns need names of their own, where a sheet's do not.
        while name in names:
            name = f"{name}_{place}"
        names[name] = None
    columns = [_typed(cells).alias(name) for name, cells in zip(names, part.cells, strict=True)]
    return pl.DataFrame([*columns, *part.added])


def _typed(cells: Any) -> pl.Series:
    """A workbook's column keeps its type where all its cells share one."""
    if isinstance(cells, pl.Series):
        return cells
    values = [None if isinstance(cell, str) and not cell else cell for cell in cells]
    kinds = {type(value) for value in values if value is not None}
    if (
        kinds
        and kinds <= {int, float}
        and all(value is None or (value % 1 == 0 and abs(value) < 2**53) for value in values)
    ):
        return pl.Series(values, dtype=pl.Float64, strict=False).cast(pl.Int64)
    if len(kinds) <= 1 or kinds == {int, float}:
        return pl.Series(values, strict=False)
    return written(cells)


def written(cells: Any) -> pl.Series:
    """A column as text, in which an empty cell is null."""
    if isinstance(cells, pl.Series) and not (
        cells.dtype.is_nested() or cells.dtype in (pl.Duration, pl.Binary, pl.Object)
    ):
        return cells.cast(pl.String).replace("", None)
    values = cells.to_list() if isinstance(cells, pl.Series) else cells
    texts = ("" if value is None else exact(value) if isinstance(value, float) else str(value) for value in values)
    return pl.Series([text or None for text in texts], dtype=pl.String)


def columns_of(frame: Any) -> list[Any]:
    """The columns of a frame from any library, with their own types."""
    if isinstance(frame, pl.LazyFrame):
        return frame.collect().get_columns()
    if not hasattr(frame, "iloc"):
        is_polars = isinstance(frame, pl.DataFrame)
        return (frame if is_polars else pl.DataFrame(frame, strict=False, infer_schema_length=None)).get_columns()
    return [_of_pandas(frame.iloc[:, place]) for place in range(frame.shape[1])]


def _of_pandas(column: Any) -> Any:
    try:
        return pl.from_pandas(column)
    except (ImportError, ValueError, TypeError):
        # Without PyArrow, or with cells of mixed types.
        return column.astype(object).where(column.notna(), None).tolist()
