"""The wrongly called rows, from a second pass once the labels are settled."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from fourfold._core.arrays import Array
from fourfold._core.kernels.floats import rounded
from fourfold._core.provenance import Meaning, Provenance
from fourfold._inputs.collecting.assembly import MISSING, POSITIVE, handled, states_of
from fourfold._inputs.collecting.collector import TableReader
from fourfold._inputs.columns import Selection, select
from fourfold._inputs.formats.series import Coded
from fourfold._inputs.labels.registry import label_text
from fourfold._inputs.labels.vocabulary import label_key
from fourfold._inputs.reading import Source
from fourfold._inputs.request import Request


class WrongRow(NamedTuple):
    file: str | None
    row: int | None
    id: str | None
    truth: str
    given: str | float
    error: str
    rows: int


def wrong_rows(source: Source, provenance: Provenance, threshold: float | None) -> Iterator[WrongRow]:
    meanings = {label_key(text): meaning for use in provenance.columns for text, meaning in (use.labels or {}).items()}
    for opened in source.tables():
        with opened as table:
            selection = select(source.request, table.header, table.origin)
            reader = TableReader(table.origin, source.request.file.decimal)
            for reader.batch in table.batches(selection):
                if reader.batch.size:
                    yield from _in_batch(reader, selection, source.request, meanings, threshold)


def _states(cells: Coded, meanings: Mapping[str, Meaning]) -> Array:
    return states_of(map(label_text, cells.values), cells.codes, meanings)


def _in_batch(
    reader: TableReader,
    selection: Selection,
    request: Request,
    meanings: Mapping[str, Meaning],
    threshold: float | None,
) -> Iterator[WrongRow]:
    def text(cells: Coded, entry: int) -> str:
        return label_text(cells.values[cells.codes[entry]])

    truth_cells = reader.coded(selection.anchor)
    truth, call_cells = _states(truth_cells, meanings), None
    if threshold is None:
        call_cells = reader.coded(selection.tests[0])
        calls = handled(_states(call_cells, meanings), request.indeterminate_as)
    else:
        scores = reader.numbers(selection.tests[0])
        cut = rounded(threshold, scores)
        calls = np.where(np.isnan(scores), MISSING, scores <= cut if request.lower_is_positive else scores >= cut)
    is_wrong = (truth != calls) & (np.maximum(truth, calls) <= POSITIVE)
    counts = reader.numbers(selection.count) if selection.count else np.ones(len(truth))
    if selection.cluster:
        is_wrong &= ~reader.lacks_name(selection.cluster)
    ids = next(map(reader.coded, selection.of("id")), None)
    for entry in np.flatnonzero(is_wrong & (counts > 0)).tolist():
        yield WrongRow(
            reader.origin.name,
            reader.batch.number(entry),
            text(ids, entry) if ids else None,
            text(truth_cells, entry),
            text(call_cells, entry) if call_cells else float(str(scores[entry])),
            "FN" if truth[entry] == POSITIVE else "FP",
            int(counts[entry]),
        )
