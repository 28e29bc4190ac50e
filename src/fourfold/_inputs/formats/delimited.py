"""CSV and TSV. Polars parses a block that is provably regular; any other goes row by row, to name its faults."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

import numpy as np
import polars as pl

from fourfold._core import limits
from fourfold._core.arrays import Ints
from fourfold._core.errors import refusal
from fourfold._core.kernels.parallel import in_order
from fourfold._core.provenance import Origin
from fourfold._inputs.columns import Selection
from fourfold._inputs.formats import layout
from fourfold._inputs.formats.layout import Header, is_blank
from fourfold._inputs.formats.text_stream import TextStream, occurrences
from fourfold._inputs.labels.numbers import EXACT_INTEGERS
from fourfold._inputs.labels.vocabulary import MEANINGS, label_key
from fourfold._inputs.request import Request
from fourfold._inputs.table import Batch, InputTable

_SEPARATORS = ",;\t"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_QUOTE = ord('"')


def delimited_table(stream: TextStream, request: Request) -> InputTable:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_CHARACTERS))
    origin, lines_wanted = stream.origin, max(layout.HEADER_WITHIN, request.file.header_row or 0)
    text = stream.block()
    while stream.line < lines_wanted and len(text) < limits.LINE_CHARACTERS and (more := stream.block()):
        text += more
    lines = text.split("\n", lines_wanted)[:-1]
    declared = _SEPARATOR_LINE.match(text)
    candidates = [
        (header, separator)
        for separator in request.file.separator or (declared[1] if declared else _SEPARATORS)
        if (header := layout.find_header(_numbered_rows(lines, separator, skip=bool(declared)), request))
    ]
    if not candidates:
        raise refusal("error.no_header" if text.strip() else "error.no_rows", place=origin.whole())
    header, separator = max(candidates, key=lambda each: each[0].rank)
    origin.header_row, origin.separator = header.number, separator
    stream.put_back(text[sum(len(line) + 1 for line in lines[: header.number]) :])

    def batches(selection: Selection) -> Iterator[Batch]:
        parser = _Parser(origin, separator, header, selection, request.file.decimal)
        return in_order(parser.batch, _blocks(stream, separator), ahead=2)

    return InputTable(origin, header.names, batches, header.top_rows(_numbered_rows(lines, separator, skip=False)))


def _numbered_rows(lines: list[str], separator: str, *, skip: bool) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader((line + "\n" for line in lines), delimiter=separator, skipinitialspace=True)
    for row in islice(reader, int(skip), None):
        yield reader.line_num, row


def _blocks(stream: TextStream, separator: str) -> Iterator[tuple[int, int, str]]:
    """Each block's first line, its number of lines and its text. A quoted cell is never cut in two."""
    quoted = re.compile(rf'(?:^|{re.escape(separator)}) *"(?:[^"]++|"")*+(?:"|(?P<open>\Z))', re.MULTILINE)
    while True:
        first, text = stream.line + 1, stream.block()
        if not text:
            return
        start = 0
        while '"' in text and text.count('"') % 2:
            unclosed = next((match for match in quoted.finditer(text, start) if match["open"] is not None), None)
            if unclosed is None:
                break
            start = unclosed.start()
            more = stream.block(max(1024, len(text) - start))
            if not more or len(text) - start > limits.LINE_CHARACTERS:
                raise refusal("error.bad_quotes", place=stream.origin.row(first + text.count("\n", 0, start)))
            text += more
        yield first, stream.line + 1 - first, text


class _Parser:
    def __init__(
        self, origin: Origin, separator: str, header: Header, selection: Selection, decimal: str | None
    ) -> None:
        self.origin = origin
        self.separator = separator
        self.header = header
        self._selection = selection
        self._schema = {str(place): pl.String() for place in range(len(header.names))}
        # Polars parses numbers faster than it casts them, where a point can only be a decimal point.
        numeric = {column.index for column in selection.columns if column.role in ("score", "probability", "weight")}
        textual = {
            column.index for column in selection.columns if column.role not in ("score", "probability", "weight")
        }
        is_plain = separator != ";" and decimal != ","
        self._numeric = {str(place): pl.Float64() for place in numeric - textual if is_plain}
        # Cells past the last named or chosen column are not kept: there may be thousands, all empty.
        named = (place for place, name in enumerate(header.names) if name.strip())
        self._width = max(*named, *numeric, *textual) + 1
        # A total's name in a column that is read as labels or numbers is refused there.
        checked = {column.index for column in (selection.truth, *selection.tests)}
        self._unread_leads = sorted(set(range(min(layout.LEADING_CELLS, self._width))) - checked - numeric)

    def batch(self, block: tuple[int, int, str]) -> Batch:
        first, lines, text = block
        if text.endswith("\n\n") or text == "\n":
            trimmed = text.rstrip("\n")
            lines, text = lines - (len(text) - len(trimmed) - 1), trimmed + "\n"
        # The first block stays text, which shows how its numbers are written.
        regular = self._regular(text, lines, is_first=first == self.header.number + 1)
        numbers: Sequence[int] | Ints = range(first, first + lines)
        frame, numbers = self._row_by_row(text, first) if regular is None else (regular, numbers)
        truth = frame.to_series(self._selection.truth.index)
        # A truth that begins with a space may be nothing else.
        is_suspect = layout.suspect_places(
            ((truth >= "!") & ~truth.str.starts_with("\u3000")).fill_null(False).to_numpy()
        )
        for place in self._unread_leads:
            is_suspect |= (
                frame.to_series(place).str.contains(layout.total_words(self._selection)).fill_null(False).to_numpy()
            )
        places = np.flatnonzero(is_suspect).tolist()
        suspects = list(zip(places, frame[places].iter_rows(), strict=True))
        layout.refuse_totals(
            ((int(numbers[place]), row) for place, row in suspects),
            lambda column, word: int((frame.to_series(column) == word).sum()),
            self._selection,
            self.origin,
        )
        if blank := [place for place, row in suspects if is_blank(row)]:
            kept = np.delete(np.arange(len(frame)), blank)
            frame, numbers = frame[kept], np.asarray(numbers)[kept]
        return Batch(
            {column: frame.to_series(column.index).rechunk() for column in self._selection.columns}, len(frame), numbers
        )

    def _regular(self, text: str, lines: int, *, is_first: bool) -> pl.DataFrame | None:
        """Polars refuses a long row and pads a short one. With the right number of separators, there is neither."""
        # The added line keeps Polars from taking the data's first bytes for a mark of compression or encoding.
        data = ("\n" + text).encode()
        separators = occurrences(data, self.separator)
        if b'"' in data:
            # Polars keeps a quote that has padding beside it as part of the cell.
            if any(padded in data for padded in (f'{self.separator} "'.encode(), b'" ', b'  "', b'\n "')):
                return None
            codes = np.frombuffer(data, dtype=np.uint8)
            separators -= int(
                np.count_nonzero((codes == ord(self.separator)) & np.logical_xor.accumulate(codes == _QUOTE))
            )
        if separators != lines * (len(self.header.names) - 1):
            return None
        for numeric in [{}] if is_first or not self._numeric else [self._numeric, {}]:
            with suppress(pl.exceptions.PolarsError):
                schema = {**self._schema, **numeric}
                frame = pl.read_csv(data, skip_lines=1, has_header=False, separator=self.separator, schema=schema)
                # Only as text does a large number show whether it is an integer that lost digits.
                if not any((frame[name].abs().max() or 0) >= EXACT_INTEGERS for name in numeric):  # type: ignore[operator]
                    return frame if len(frame) == lines else None
        return None

    def _row_by_row(self, text: str, first: int) -> tuple[pl.DataFrame, Ints]:
        width, full_width = self._width, len(self.header.names)
        if '" ' in text:
            text = re.sub(rf'" +(?={re.escape(self.separator)}|$)', '"', text, flags=re.MULTILINE)
        lines = io.StringIO(text, newline="\n")
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        cells: list[str] = []
        numbers, spans, line = [], [], first
        try:
            for row in reader:
                if len(row) >= width and (len(row) <= full_width or is_blank(row[full_width:])):
                    cells += row[:width]
                    numbers.append(line)
                elif not is_blank(row):
                    key = "error.ragged_row" if len(row) > 1 else "error.ragged_row-note"
                    raise refusal(key, place=self.origin.row(line), found=len(row), expected=width)
                if reader.line_num > line - first + 1:
                    spans.append(slice(line - first, reader.line_num))
                line = first + reader.line_num
        except csv.Error:
            raise refusal("error.bad_quotes", place=self.origin.row(line)) from None
        if spans:
            self._refuse_swallowed_rows(text.split("\n"), spans, cells[self._selection.truth.index :: width], first)
        frame = pl.DataFrame(
            [cells[place::width] for place in range(width)], list(self._schema.items())[:width], orient="col"
        )
        return frame, np.array(numbers, dtype=np.int64)

    def _refuse_swallowed_rows(self, lines: list[str], spans: list[slice], truths: list[str], first: int) -> None:
        """Two stray quotation marks make one cell of the rows between them. Such lines each look like a row."""
        labels = (set(map(label_key, set(truths))) | MEANINGS.keys()) - {""}

        def is_a_row(line: str) -> bool:
            cells = line.split(self.separator)
            return len(cells) == len(self.header.names) and label_key(cells[self._selection.truth.index]) in labels

        for span in spans:
            if all(map(is_a_row, lines[span])):
                raise refusal("error.bad_quotes", place=self.origin.row(first + span.start))
