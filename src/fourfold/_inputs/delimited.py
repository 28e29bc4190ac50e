"""CSV and TSV. Polars parses a block that is provably regular; any other goes row by row, to name its faults."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
import polars as pl

from fourfold._core import limits
from fourfold._core.arrays import Ints
from fourfold._core.errors import refusal
from fourfold._core.parallel import in_order
from fourfold._core.provenance import Origin
from fourfold._inputs.columns import Selection
from fourfold._inputs.layout import CLOSING_ROWS, HEADER_WITHIN, Header, find_header, is_blank, refuse_totals
from fourfold._inputs.request import Request
from fourfold._inputs.table import Batch, Table
from fourfold._inputs.text_stream import TextStream

_SEPARATORS = ",;\t"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\n', re.IGNORECASE)
_QUOTE = ord('"')


def delimited_table(stream: TextStream, request: Request) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_CHARACTERS))
    origin, lines_wanted = stream.origin, max(HEADER_WITHIN, request.file.header_row or 0)
    text = stream.block()
    while stream.line < lines_wanted and len(text) < limits.LINE_CHARACTERS and (more := stream.block()):
        text += more
    lines = text.split("\n", lines_wanted)[:-1]
    declared = _SEPARATOR_LINE.match(text)
    candidates = [
        (header, separator)
        for separator in request.file.separator or (declared[1] if declared else _SEPARATORS)
        if (header := find_header(_numbered_rows(lines, separator, skip=bool(declared)), request))
    ]
    if not candidates:
        raise refusal("error.no_header" if text.strip() else "error.no_rows", place=origin.whole())
    header, origin.separator = max(candidates, key=lambda each: each[0].rank)
    origin.header_row = header.number
    stream.put_back(text[sum(len(line) + 1 for line in lines[: header.number]) :])
    parser = _Parser(origin, origin.separator, header)

    def batches(selection: Selection) -> Iterator[Batch]:
        return in_order(lambda block: parser.batch(*block, selection), _blocks(stream, parser.separator), ahead=2)

    return Table(origin, header.names, batches)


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


@dataclass(frozen=True)
class _Parser:
    origin: Origin
    separator: str
    header: Header

    @property
    def _schema(self) -> dict[str, type[pl.String]]:
        return {str(place): pl.String for place in range(len(self.header.names))}

    def batch(self, first: int, lines: int, text: str, selection: Selection) -> Batch:
        if text.endswith("\n\n") or text == "\n":
            trimmed = text.rstrip("\n")
            lines, text = lines - (len(text) - len(trimmed) - 1), trimmed + "\n"
        regular = self._regular(text, lines)
        numbers: Ints = np.arange(first, first + lines)
        frame, numbers = self._row_by_row(text, first) if regular is None else (regular, numbers)
        truth = frame.to_series(selection.truth.index)
        # Blank rows and totals are among the rows whose truth is empty or begins with a space.
        has_no_truth = ((truth < "!") | truth.str.starts_with("\u3000")).fill_null(True).to_numpy(writable=True)
        has_no_truth[-CLOSING_ROWS:] = True
        places = np.flatnonzero(has_no_truth)
        is_kept = np.ones(len(numbers), dtype=bool)
        suspects = frame[places].with_columns(pl.all().str.strip_chars().replace("", None))
        is_kept[places] = suspects.select(pl.any_horizontal(pl.all().is_not_null())).to_series().to_numpy()
        leads = (
            suspects.select(pl.coalesce(pl.all()).str.contains(r"^\D{1,12}$")).to_series().fill_null(False).to_numpy()
        )
        refuse_totals(
            zip(numbers[places[leads]].tolist(), frame[places[leads]].iter_rows(), strict=True),
            lambda column, word: int((frame.to_series(column) == word).sum()),
            self.origin,
        )
        if not is_kept.all():
            frame, numbers = frame.filter(is_kept), numbers[is_kept]
        return Batch({column: frame.to_series(column.index) for column in selection.columns}, len(numbers), numbers)

    def _regular(self, text: str, lines: int) -> pl.DataFrame | None:
        """Polars refuses a long row and pads a short one. With the right number of separators, there is neither."""
        data = text.encode()
        codes = np.frombuffer(data, dtype=np.uint8)
        is_separator = codes == ord(self.separator)
        if '"' in text:
            # Polars keeps a quote that has padding beside it as part of the cell.
            if (
                f'{self.separator} "' in text
                or '" ' in text
                or '  "' in text
                or '\n "' in text
                or text.startswith(' "')
            ):
                return None
            is_separator &= ~np.logical_xor.accumulate(codes == _QUOTE)
        if np.count_nonzero(is_separator) != lines * (len(self.header.names) - 1):
            return None
        try:
            # The added line keeps Polars from taking the data's first bytes for a mark of compression or encoding.
            frame = pl.read_csv(
                b"\n" + data, skip_lines=1, has_header=False, separator=self.separator, schema=self._schema
            )
        except pl.exceptions.PolarsError:
            return None
        return frame if len(frame) == lines else None

    def _row_by_row(self, text: str, first: int) -> tuple[pl.DataFrame, Ints]:
        names = self.header.names
        width, named = len(names), max(place for place, name in enumerate(names) if name.strip()) + 1
        if '" ' in text:
            text = re.sub(rf'" +(?={re.escape(self.separator)}|$)', '"', text, flags=re.MULTILINE)
        reader = csv.reader(
            io.StringIO(text, newline="\n"), delimiter=self.separator, skipinitialspace=True, strict=True
        )
        cells: list[str] = []
        numbers, line = [], first
        try:
            for row in reader:
                if len(row) == width:
                    cells += row
                    numbers.append(line)
                elif not is_blank(row):
                    if len(row) < named or not is_blank(row[width:]):
                        raise refusal("error.ragged_row", place=self.origin.row(line), found=len(row), expected=named)
                    cells += row[:width] + [""] * (width - len(row))
                    numbers.append(line)
                line = first + reader.line_num
        except csv.Error:
            raise refusal("error.bad_quotes", place=self.origin.row(line)) from None
        frame = pl.DataFrame([cells[place::width] for place in range(width)], self._schema, orient="col")
        return frame, np.array(numbers, dtype=np.int64)
