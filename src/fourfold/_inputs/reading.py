"""The one way in: any data and a request, to a study."""

import os
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin, Provenance
from fourfold._core.summaries.evidence import Study
from fourfold._inputs.collecting.assembly import assemble
from fourfold._inputs.collecting.collector import Collector
from fourfold._inputs.columns import select
from fourfold._inputs.formats.frames import frame_table
from fourfold._inputs.formats.series import library_of
from fourfold._inputs.request import Request
from fourfold._inputs.table import InputTable
from fourfold._words.message import OptionName

if TYPE_CHECKING:
    from fourfold._inputs.formats.files import File


class Source:
    """Files, a frame, or nothing beside the request's own arrays."""

    def __init__(self, data: Any, request: Request) -> None:
        self.request = request
        self._data = data
        self._files: Sequence[File] = ()
        paths = data if isinstance(data, list | tuple) else [data]
        if paths and all(isinstance(path, str | os.PathLike) for path in paths):
            from fourfold._inputs.formats.files import files_in

            if any(wanted.header is None for wanted in request.columns):
                raise refusal("error.arrays_beside_data")
            self._files = files_in(paths)

    @property
    def origins(self) -> list[Origin]:
        return [Origin(file.name, file.path) for file in self._files]

    def allow_second_pass(self, stack: ExitStack) -> None:
        from fourfold._inputs.formats.files import rereadable

        if library_of(self._data) == "pyspark":
            raise refusal("error.spark_rows")
        self._files = [rereadable(file, stack) for file in self._files]

    def tables(self) -> Iterator[AbstractContextManager[InputTable]]:
        if not self._files:
            yield nullcontext(frame_table(self._data, self.request))
            return
        from fourfold._inputs.formats.files import open_table

        for file in self._files:
            yield open_table(file, self.request)

    def read(self, *, may_be_empty: bool = False) -> tuple[Study, Provenance]:
        collector, origins = None, []
        for opened in self.tables():
            with opened as table:
                selection = select(self.request, table.header, table.origin, table.top_rows)
                if collector is None:
                    _check_options(self.request, selection.kind)
                    collector = Collector(self.request, selection)
                    # Later files must hold the same kind of test.
                    self.request = replace(self.request, kinds=(selection.kind,))
                collector.add_table(table, selection)
                origins.append(table.origin)
        if collector is None or not (collector.rows or (may_be_empty and not self._files)):
            raise refusal("error.no_rows", place=origins[0].whole())
        return assemble(collector, origins)


def _check_options(request: Request, kind: str) -> None:
    if kind == "predicted":
        for_scores = {
            "threshold": request.threshold,
            "bins": request.bins,
            "lower_is_positive": request.lower_is_positive or None,
        }
        if given := [name for name, value in for_scores.items() if value is not None]:
            raise refusal("error.only_for_scores", option=OptionName(given[0]))
    elif kind == "probability" and request.lower_is_positive:
        raise refusal("error.lower_probability")
