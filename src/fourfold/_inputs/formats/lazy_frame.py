"""Parquet files and Polars' lazy frames, which stream."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._inputs.columns import Selection
from fourfold._inputs.progress import progress
from fourfold._inputs.table import Batch, InputTable

BATCH_ROWS = 1 << 19


def parquet_table(path: Path, origin: Origin, *, in_folder: bool) -> InputTable:
    # An absolute path and no globbing: Polars would otherwise open URLs and read [1] as a pattern.
    frame = pl.scan_parquet(path.absolute(), glob=False, hive_partitioning=in_folder, try_parse_hive_dates=False)
    return lazy_table(frame, origin, lambda: frame.select(pl.len()).collect().item())


def lazy_table(frame: pl.LazyFrame, origin: Origin, length: Callable[[], int | None] = lambda: None) -> InputTable:
    with _readable(origin):
        header = frame.collect_schema().names()

    def batches(selection: Selection) -> Iterator[Batch]:
        places = sorted({column.index for column in selection.columns})
        first = 1
        with _readable(origin), progress(origin.name or "", length(), "") as advance:
            for part in frame.select(pl.nth(places)).collect_batches(chunk_size=BATCH_ROWS):
                cells = {column: part.to_series(places.index(column.index)) for column in selection.columns}
                yield Batch(dict(cells), len(part), range(first, first + len(part)))
                first += len(part)
                advance(len(part))

    return InputTable(origin, header, batches)


@contextmanager
def _readable(origin: Origin) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise refusal("error.unreadable", place=origin.whole(), cause=str(error).partition("\n")[0][:200]) from None
