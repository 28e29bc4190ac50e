"""Excel and OpenDocument workbooks. Cells keep their own values, with no trip through text."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import compress, islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._core.spelling import name_key
from fourfold._inputs.columns import Selection
from fourfold._inputs.formats import layout
from fourfold._inputs.formats.layout import Header, is_blank
from fourfold._inputs.formats.series import text_of
from fourfold._inputs.formats.workbook_xml import ErrorCells, inspect_sheet, refuse_oversized
from fourfold._inputs.request import Request
from fourfold._inputs.table import Batch, InputTable

_BATCH_ROWS = 50_000


def workbook_table(path: Path, origin: Origin, request: Request) -> InputTable:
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
    return InputTable(chosen.origin, chosen.header.names, chosen.batches, chosen.top_rows)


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
        self._merged_down = [each for each in self._sheet.merged_cell_ranges or () if each[1][0] > each[0][0]]
        # Of a header in two rows, the lower has every name once the merged cells are filled.
        continued = {number for (top, _), (bottom, _) in self._merged_down for number in range(top + 1, bottom + 1)}
        top_rows = islice(self._rows(), max(layout.HEADER_WITHIN, request.file.header_row or 0))
        texts = [(number, list(map(text_of, row))) for number, row in top_rows]
        lower = layout.find_header(((number, row) for number, row in texts if number not in continued), request)
        self.header: Header | None = (
            lower if lower and lower.is_complete and not request.file.header_row else layout.find_header(texts, request)
        )
        self.top_rows = self.header.top_rows(texts) if self.header else []

    def _rows(self, selection: Selection | None = None) -> Iterator[tuple[int, list[Any]]]:
        """Rows from the first, with their numbers. Columns begin at the first that holds anything."""
        if self._sheet.start is None:
            return
        left, errors = self._sheet.start[1], dict[int, list[tuple[int, str]]]()
        for (row_index, column), text in self._errors.items():
            errors.setdefault(row_index + 1, []).append((column - left, text))
        # A cell merged down several rows holds its value in each. A count does not, or it would be multiplied.
        case = {column.index for column in (selection.truth, *selection.tests)} if selection else set()
        counts = {selection.count.index} if selection and selection.count else set()
        merged_to = {(top + 1, column - left): bottom + 1 for (top, column), (bottom, _) in self._merged_down}
        merged_columns = {column for _, column in merged_to}
        carried: dict[int, tuple[int, Any]] = {}
        for number, row in enumerate(self._sheet.iter_rows(), 1):
            for column, text in errors.get(number, ()):
                if 0 <= column < len(row):
                    row[column] = text
            continued = set()
            for column in (each for each in merged_columns if 0 <= each < len(row)):
                if (number, column) in merged_to:
                    carried[column] = merged_to[number, column], row[column]
                elif column in carried and number <= carried[column][0]:
                    continued.add(column)
                    row[column] = "" if column in counts else carried[column][1]
            # With its truth and its calls all merged, a case is merely several rows high.
            yield number, [] if case and case <= continued else row

    def batches(self, selection: Selection) -> Iterator[Batch]:
        assert self.header is not None
        data_rows = (each for each in islice(self._rows(selection), self.header.number, None) if not is_blank(each[1]))
        while rows := list(islice(data_rows, _BATCH_ROWS)):
            yield self._batch(rows, selection)

    def _batch(self, rows: list[tuple[int, list[Any]]], selection: Selection) -> Batch:
        is_suspect = layout.suspect_places(
            np.array([not layout.is_empty(row[selection.truth.index]) for _, row in rows])
        )
        totals = layout.total_words(selection)
        is_suspect |= [bool(re.search(totals, " ".join(map(str, row[: layout.LEADING_CELLS])))) for _, row in rows]
        layout.refuse_totals(
            compress(rows, is_suspect),
            lambda column, word: sum(row[column] == word for _, row in rows),
            selection,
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
