"""Excel and OpenDocument workbooks. Cells keep their own values, with no trip through text."""

import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._core.spelling import name_key
from fourfold._inputs.columns import Selection
from fourfold._inputs.layout import (
    CLOSING_ROWS,
    HEADER_WITHIN,
    Header,
    find_header,
    is_blank,
    is_empty,
    refuse_totals,
)
from fourfold._inputs.request import Request
from fourfold._inputs.series import text_of
from fourfold._inputs.table import Batch, Table
from fourfold._inputs.workbook_xml import ErrorCells, inspect_sheet, refuse_oversized

_BATCH_ROWS = 50_000


def workbook_table(path: Path, origin: Origin, request: Request) -> Table:
    """The sheet that was named, or the only one that has the wanted columns."""
    try:
        refuse_oversized(path, origin)
        # An ODS file loads as it opens, so its extent is checked first.
        inspect_sheet(path, origin)
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = (
                _Sheet(book, path, replace(origin, sheet=name), request) for name in _sheet_names(book, origin, request)
            )
            chosen = _best(sheets, origin)
    except (CalamineError, zipfile.BadZipFile, zlib.error, ParseError, NotImplementedError, RuntimeError):
        raise refusal("error.bad_workbook", place=origin.whole()) from None
    assert chosen.header is not None
    chosen.origin.header_row = chosen.header.number
    return Table(chosen.origin, chosen.header.names, chosen.batches)


def _sheet_names(book: CalamineWorkbook, origin: Origin, request: Request) -> list[str]:
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    names, wanted = [each.name for each in sheets], request.file.sheet
    if wanted is None:
        return [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    found = [wanted] if wanted in names else [name for name in names if name_key(name) == name_key(wanted)]
    if not found and wanted.isdecimal() and 1 <= int(wanted[:9]) <= len(names):
        found = [names[int(wanted) - 1]]
    if not found:
        raise refusal("error.unknown_sheet", place=origin.whole(), name=wanted, sheets=names)
    return found


class _Sheet:
    def __init__(self, book: CalamineWorkbook, path: Path, origin: Origin, request: Request) -> None:
        self.origin = origin
        self._errors: ErrorCells = inspect_sheet(path, origin)
        self._sheet: CalamineSheet = book.get_sheet_by_name(origin.sheet or "")
        top = islice(self._rows(), max(HEADER_WITHIN, request.file.header_row or 0))
        self.header: Header | None = find_header(((number, list(map(text_of, row))) for number, row in top), request)

    def _rows(self) -> Iterator[tuple[int, list[Any]]]:
        """Rows from the first, with their numbers. Columns begin at the first that holds anything."""
        return enumerate(self._sheet.iter_rows(), 1) if self._sheet.start else iter(())

    def _data_rows(self) -> Iterator[tuple[int, list[Any]]]:
        assert self.header is not None
        assert self._sheet.start is not None
        left, errors = self._sheet.start[1], dict[int, list[tuple[int, str]]]()
        for (row_index, column), text in self._errors.items():
            errors.setdefault(row_index + 1, []).append((column - left, text))
        # A cell merged down several rows holds its value in each.
        merged_to = {
            (top + 1, column - left): bottom + 1
            for (top, column), (bottom, _) in self._sheet.merged_cell_ranges or ()
            if top >= self.header.number and bottom > top
        }
        merged_columns = {column for _, column in merged_to}
        carried: dict[int, tuple[int, Any]] = {}
        for number, row in islice(self._rows(), self.header.number, None):
            for column, text in errors.get(number, ()):
                if 0 <= column < len(row):
                    row[column] = text
            for column in (each for each in merged_columns if 0 <= each < len(row)):
                if (number, column) in merged_to:
                    carried[column] = merged_to[number, column], row[column]
                elif column in carried and number <= carried[column][0]:
                    row[column] = carried[column][1]
            if not is_blank(row):
                yield number, row

    def batches(self, selection: Selection) -> Iterator[Batch]:
        data_rows = self._data_rows()
        while rows := list(islice(data_rows, _BATCH_ROWS)):
            yield self._batch(rows, selection)

    def _batch(self, rows: list[tuple[int, list[Any]]], selection: Selection) -> Batch:
        untrue = [each for each in rows[:-CLOSING_ROWS] if is_empty(each[1][selection.truth.index])]
        refuse_totals(
            untrue + rows[-CLOSING_ROWS:],
            lambda column, word: sum(row[column] == word for _, row in rows),
            self.origin,
        )
        cells = {column: [row[column.index] for _, row in rows] for column in selection.columns}
        return Batch(dict(cells), len(rows), [number for number, _ in rows])


def _best(sheets: Iterator[_Sheet], origin: Origin) -> _Sheet:
    best, complete = None, []
    for sheet in sheets:
        if sheet.header:
            complete += [sheet.origin.sheet] if sheet.header.is_complete else []
            if best is None or best.header is None or sheet.header.rank > best.header.rank:
                best = sheet
    if len(complete) > 1:
        raise refusal("error.several_sheets", place=origin.whole(), sheets=complete)
    if best is None:
        raise refusal("error.no_rows", place=origin.whole())
    return best
