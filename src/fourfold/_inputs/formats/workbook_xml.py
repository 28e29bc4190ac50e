"""What python-calamine does not tell about a zipped workbook: its size before loading, and its error cells."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from fourfold._core import limits
from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin

_CHUNK = 1 << 22
_DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>]*+(?<!/)>')
_ERROR_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]{1,3})(\d{1,9})"[^>]*? t="e"[^#]*?(#[^<]{1,20})<')
_ODS_PART = re.compile(rb"<table:(table|table-row|(?:covered-)?table-cell)([ />][^>]*)")
_ODS_REPEATS = re.compile(rb'number-(?:rows|columns)-repeated="(\d{1,12})"')

ErrorCells = dict[tuple[int, int], str]


def refuse_oversized(path: Path, origin: Origin) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > limits.WORKBOOK_BYTES:
        raise refusal("error.workbook_too_large", place=origin.whole(), limit=limits.WORKBOOK_BYTES // 2**20)


def inspect_sheet(path: Path, origin: Origin) -> ErrorCells:
    """The error cells by row and column, from 0. Refuses a sheet whose cells lie too far apart to load."""
    if not zipfile.is_zipfile(path):
        return {}
    with zipfile.ZipFile(path) as archive:
        if "content.xml" in archive.namelist():
            rows, columns, errors = _ods_sheet(archive, origin.sheet)
        elif member := _xlsx_member(archive, origin.sheet):
            rows, columns, errors = _xlsx_sheet(archive, member)
        else:
            return {}
    if rows * columns > limits.WORKBOOK_CELLS:
        raise refusal(
            "error.sheet_too_large",
            place=origin.whole(),
            rows=rows,
            columns=columns,
            limit=limits.WORKBOOK_CELLS,
        )
    return errors


def _chunks(archive: zipfile.ZipFile, member: str, boundary: bytes) -> Iterator[bytes]:
    """The member in pieces that each end just after `boundary`."""
    with archive.open(member) as stream:
        pending: list[bytes] = []
        while chunk := stream.read(_CHUNK):
            whole, found, rest = chunk.rpartition(boundary)
            if found:
                yield b"".join([*pending, whole, found])
                pending = []
            pending.append(rest)
        yield b"".join(pending)


def _xlsx_member(archive: zipfile.ZipFile, sheet: str | None) -> str | None:
    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return None
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    ids = [
        value
        for each in book.iterfind(".//{*}sheet")
        for key, value in each.attrib.items()
        if each.get("name") == sheet and key.endswith("}id")
    ]
    targets = (link.get("Target", "") for link in links if link.get("Id") in ids)
    members = (target[1:] if target.startswith("/") else f"xl/{target}" for target in targets)
    return next((member for member in members if member in archive.namelist()), None)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _xlsx_sheet(archive: zipfile.ZipFile, member: str) -> tuple[int, int, ErrorCells]:
    rows = columns = 0
    errors: ErrorCells = {}
    # Only a long sheet is taken at its word, because looking at every cell of one is slow.
    is_small = None if archive.getinfo(member).file_size > 8 * _CHUNK else False
    for chunk in _chunks(archive, member, b"row>"):
        if is_small is None:
            # The declared size counts cells that are only formatted, so a large one must be checked.
            declared = _DIMENSION.search(chunk)
            is_small = bool(declared and 1 < _column_number(declared[1]) * int(declared[2]) <= limits.WORKBOOK_CELLS)
        if not is_small and (cells := _FILLED_CELL.findall(chunk)):
            rows = max(rows, int(cells[-1][1]))
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
        if b' t="e"' in chunk:
            for letters, row, text in _ERROR_CELL.findall(chunk):
                errors[int(row) - 1, _column_number(letters) - 1] = text.decode(errors="replace")
    return rows, columns, errors


def _ods_sheet(archive: zipfile.ZipFile, sheet: str | None) -> tuple[int, int, ErrorCells]:
    """The extent is that of the largest sheet, since all of an ODS file's sheets load together."""
    from html import unescape

    rows = columns = row = column = 0
    errors: ErrorCells = {}
    is_wanted = False
    for chunk in _chunks(archive, "content.xml", b"table-row>"):
        for tag, attributes in _ODS_PART.findall(chunk):
            repeated = _ODS_REPEATS.search(attributes) if b"repeated" in attributes else None
            times = int(repeated[1]) if repeated else 1
            if tag == b"table":
                row, is_wanted = 0, f'table:name="{sheet}"' in unescape(attributes.decode(errors="replace"))
            elif tag == b"table-row":
                row, column = row + times, 0
            else:
                column += times
                if b"value-type" in attributes:
                    rows, columns = max(rows, row), max(columns, column)
                    if is_wanted and b'value-type="error"' in attributes:
                        errors[row - 1, column - 1] = "#N/A" if b"NA()" in attributes else "#ERROR"
    return rows, columns, errors
