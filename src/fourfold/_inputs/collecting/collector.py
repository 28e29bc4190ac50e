"""Checks each batch, and reduces it to entries."""

from dataclasses import replace

import numpy as np

from fourfold._core import limits
from fourfold._core.arrays import Array, Bools, Floats, Ints
from fourfold._core.errors import refusal
from fourfold._core.kernels.floats import rounded
from fourfold._core.provenance import Meaning, Origin
from fourfold._core.summaries.evidence import default_threshold
from fourfold._core.summaries.frequencies import Frequencies
from fourfold._core.summaries.grid import Grid
from fourfold._inputs.collecting.counting import count_binary
from fourfold._inputs.collecting.doubts import unused_counts
from fourfold._inputs.collecting.entries import Entries, Heap
from fourfold._inputs.columns import COST_ROLES, GROUPING_ROLES, Column, Selection
from fourfold._inputs.formats import series
from fourfold._inputs.formats.layout import stray_header
from fourfold._inputs.formats.series import Coded
from fourfold._inputs.labels.meanings import flagged_meanings, refuse_scores
from fourfold._inputs.labels.numbers import NumberReader, refuse_mixed_scales
from fourfold._inputs.labels.registry import Registry, label_text, name_text
from fourfold._inputs.labels.vocabulary import MEANINGS, MISSING, label_key
from fourfold._inputs.request import Request
from fourfold._inputs.table import Batch, InputTable
from fourfold._words import figures
from fourfold._words.message import Message, OptionName

_OF_A_CASE = ("truth", "predicted", "score", "probability")


def band_names(edges: tuple[float, ...]) -> list[str]:
    written = list(map(figures.exact, edges))
    return [f"<{written[0]}", *map(">={}, <{}".format, written, written[1:]), f">={written[-1]}"]


class TableReader:
    """One table's cells as numbers or codes, with its rows named in any refusal."""

    def __init__(self, origin: Origin, decimal: str | None) -> None:
        self.origin = origin
        self.batch = Batch({}, 0, None)
        self._decimal = decimal
        self.readers: dict[Column, NumberReader] = {}

    def locate(self, entry: int) -> Message:
        """A row's place, and what it seems to be if that is no case."""
        number = self.batch.number(entry)
        place = self.origin.row(number)
        if self.origin.header_row is None or number is None:
            return place
        cells = {column: each for column, each in self.batch.cells.items() if column.role in _OF_A_CASE}
        kind = stray_header(cells, entry, is_under_header=number == self.origin.header_row + 1)
        return Message(f"error.place_{kind}", place=place) if kind else place

    def coded(self, column: Column) -> Coded:
        if not column.edges:
            return series.coded(series.plain(self.batch.cells[column], column.name))
        values = self.numbers(column)
        bands = rounded(np.array(column.edges), values).searchsorted(values, "right")
        return Coded(np.where(np.isnan(values), len(column.edges) + 1, bands), [*band_names(column.edges), None])

    def numbers(self, column: Column) -> Floats:
        expects_commas = self.origin.separator == ";"
        # A count is whole, so its comma groups thousands.
        decimal = self._decimal or ("." if column.role == "count" and not expects_commas else None)
        fresh = NumberReader(column.name, decimal, expects_commas=expects_commas)
        cells = series.plain(self.batch.cells[column], column.name)
        return self.readers.setdefault(column, fresh).read(cells, self.locate)

    def lacks_name(self, column: Column) -> Bools:
        cells = self.coded(column)
        return np.array([is_missing_name(name_text(value)) for value in cells.values])[cells.codes]

    def refuse_any(self, is_bad: Bools, key: str, column: Column, values: Array | None = None) -> None:
        if is_bad.any():
            entry = int(is_bad.argmax())
            value = "" if values is None else series.text_of(values[entry])
            raise refusal(
                key, option=OptionName(column.role), column=column.name, place=self.locate(entry), value=value
            )


class Collector:
    def __init__(self, request: Request, selection: Selection) -> None:
        self.request = request
        self.selection = selection
        self.has_calls = selection.kind == "predicted"
        self._flagged = flagged_meanings(request.labels)
        self._meanings = MEANINGS | self._flagged
        label_columns = 1 + self.has_calls * len(selection.tests)
        self.labels = [Registry(label_text, self._could_be_refused) for _ in range(label_columns)]
        self.groups = [Registry(name_text) for _ in selection.of(*GROUPING_ROLES)]
        # Where a cost is first blank, for each role and each code of the truth.
        self.blank_costs: dict[tuple[str, int], Message] = {}
        self.clusters = Registry(name_text)
        threshold = default_threshold(selection.kind, request.threshold)
        kept = threshold and (-threshold if request.lower_is_positive else threshold)
        grid = Grid(request.bins, kept=kept) if request.bins and not self.has_calls else None
        outputs = [np.zeros(0, np.uint8 if self.has_calls else float)] * len(selection.tests)
        codes = np.zeros(0, np.uint8)
        costs = [np.zeros(0)] * len(selection.of(*COST_ROLES))
        nothing = Entries([codes, *outputs, *[codes] * len(self.groups), *costs], Frequencies(0))
        self.heap = Heap(nothing, pools=self.has_calls, grid=grid)
        self.doubts: dict[Message, None] = {}
        self.rows = 0.0
        self._number_readers: dict[int, list[NumberReader]] = {}

    def _could_be_refused(self, label: str) -> bool:
        is_usual = MEANINGS.get(label_key(label)) in ("positive", "negative", "missing")
        return bool(self._flagged) or not is_usual

    def add_table(self, table: InputTable, selection: Selection) -> None:
        self.doubts |= dict.fromkeys(unused_counts(table.header, selection))
        reader = TableReader(table.origin, self.request.file.decimal)
        for batch in table.batches(selection):
            if batch.size:
                reader.batch = _counted(batch, selection)
                if self.heap.grid and batch.dropped_bits:
                    self.heap.grid = replace(self.heap.grid, dropped_bits=batch.dropped_bits)
                self.heap.add(self._entries(reader, selection))
        for place, column in enumerate(selection.columns):
            if numbers := reader.readers.get(column):
                numbers.finish()
                self._number_readers.setdefault(place, []).append(numbers)
                refuse_mixed_scales(column.name, self._number_readers[place])

    def _entries(self, reader: TableReader, selection: Selection) -> Entries:
        keys: list[Array] = [
            self._label_codes(reader, column, registry) if column else np.zeros(reader.batch.size, np.uint8)
            for column, registry in zip((selection.one("truth"), *selection.tests), self.labels, strict=False)
        ]
        frequencies = reader.batch.frequencies or self._frequencies(reader, selection)
        if not self.has_calls:
            keys += [self._scores(reader, test, column, frequencies) for test, column in enumerate(selection.tests)]
        for column, registry in zip(selection.of(*GROUPING_ROLES), self.groups, strict=True):
            keys.append(registry.encode(reader.coded(column), reader.locate))
            if len(registry.codes) > limits.GROUPS + 1:
                raise refusal(
                    "error.too_many_groups", option=OptionName(column.role), columns=[column.name], limit=limits.GROUPS
                )
        keys += [self._costs(reader, column, keys[0]) for column in selection.of(*COST_ROLES)]
        if selection.cluster:
            frequencies = replace(frequencies, cluster=self._cluster_codes(reader, selection.cluster))
        self.rows += frequencies.size if frequencies.count is None else frequencies.count.sum(dtype=float)
        if self.rows > limits.COUNT:
            raise refusal("error.too_many_rows", limit=limits.COUNT)
        return Entries(keys, frequencies)

    def _label_codes(self, reader: TableReader, column: Column, registry: Registry) -> Ints:
        cells = reader.coded(column)
        if len(cells.values) > limits.LABELS:
            self._check_label_count(reader, column, list({*map(label_text, cells.values[: 100 * limits.LABELS])}))
        codes = registry.encode(cells, reader.locate)
        self._check_label_count(reader, column, list(registry.codes))
        refused: dict[Meaning, bool] = {
            "missing": self.request.missing == "error",
            "indeterminate": self.request.indeterminate_as == "error" and column.role == "predicted",
        }
        for meaning in (each for each, is_refused in refused.items() if is_refused):
            has_it = np.array([self._meanings.get(label_key(text)) == meaning for text in registry.codes])
            reader.refuse_any(has_it[codes], f"error.{meaning}_row", column)
        return codes

    def _check_label_count(self, reader: TableReader, column: Column, labels: list[str]) -> None:
        if len(set(labels) - {""}) > limits.LABELS:
            refuse_scores(column.role, column.name, labels)
            raise refusal("error.too_many_labels", column=column.name, place=reader.origin.whole(), limit=limits.LABELS)

    def _scores(self, reader: TableReader, test: int, column: Column, frequencies: Frequencies) -> Floats:
        scores = reader.numbers(column)
        if self.request.missing == "error":
            reader.refuse_any(np.isnan(scores) & (frequencies.counts > 0), "error.missing_row", column)
        if column.role == "probability":
            reader.refuse_any((scores < 0) | (scores > 1), "error.not_a_probability", column, scores)
        if self.heap.grid and frequencies.count is not None:
            # A score that no row has must not take up a bin.
            scores = np.where(frequencies.count > 0, scores, np.nan)
        return -scores if self.request.is_lower_positive(test) else scores

    def _costs(self, reader: TableReader, column: Column, truth: Ints) -> Floats:
        costs = reader.numbers(column).astype(float)
        reader.refuse_any((costs < 0) | (costs > limits.WEIGHT), "error.bad_cost", column, costs)
        blanks = np.flatnonzero(np.isnan(costs))
        for code, first in zip(*np.unique(truth[blanks], return_index=True), strict=True):
            self.blank_costs.setdefault((column.role, int(code)), reader.locate(int(blanks[first])))
        return costs

    def _frequencies(self, reader: TableReader, selection: Selection) -> Frequencies:
        frequencies = Frequencies(reader.batch.size)
        if selection.count:
            count = reader.numbers(selection.count).astype(float)
            is_whole = (count >= 0) & (count <= limits.COUNT) & (count == np.floor(count))
            reader.refuse_any(~is_whole, "error.bad_count", selection.count, count)
            frequencies = replace(frequencies, count=count.astype(np.int64))
        if selection.weight:
            weight = reader.numbers(selection.weight).astype(float)
            reader.refuse_any(
                ~((weight >= 0) & (weight <= limits.WEIGHT)), "error.bad_weight", selection.weight, weight
            )
            frequencies = replace(frequencies, weight=weight)
            if frequencies.count is not None:
                frequencies = replace(
                    frequencies, weight=weight * frequencies.count, squares=weight**2 * frequencies.count
                )
        return frequencies

    def _cluster_codes(self, reader: TableReader, column: Column) -> Ints:
        if self.request.missing == "error":
            reader.refuse_any(reader.lacks_name(column), "error.missing_row", column)
        return self.clusters.encode(reader.coded(column), reader.locate)


def is_missing_name(name: str) -> bool:
    return name.lower() in MISSING


def _counted(batch: Batch, selection: Selection) -> Batch:
    """Two arrays of 0 and 1, and nothing else, as their four counts."""
    if selection.kind != "predicted" or len(batch.cells) != 2 or batch.frequencies:
        return batch
    if not (columns := selection.of("truth", "predicted"))[1:]:
        return batch
    truth, calls = (series.plain(batch.cells[column], column.name) for column in columns)
    counts = count_binary(truth, calls) if isinstance(truth, np.ndarray) and isinstance(calls, np.ndarray) else None
    if counts is None:
        return replace(batch, cells=dict(zip(columns, (truth, calls), strict=True)))
    held = np.flatnonzero(counts)
    cells = (held < 2).astype(truth.dtype), (held % 2 == 0).astype(calls.dtype)
    return Batch(
        dict(zip(columns, cells, strict=True)), len(held), None, Frequencies(len(held), np.array(counts)[held])
    )
