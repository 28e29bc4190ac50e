"""What python-calamine does not tell about a zipped workbook, from its XML."""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

from fourfold._core import limits

Place = tuple[int, int]
Attributes = dict[str, str]
_CHUNK = 1 << 22
_TRUE = ("1", "true")
# Parsing in Python takes longer than calamine's whole read, so a sheet with none of these bytes is spared it.
_SIGNS = (b'"e"', b"'e'", b'hidden="1', b'hidden="t', b"hidden='", b"f></", b"v></v", b"v/>", b"v />")
_TRUSTED_ABOVE = 1 << 20


@dataclass
class SheetFacts:
    """Rows and columns count from 0. A merge runs from one corner to the other."""

    rows: int = 0
    columns: int = 0
    errors: dict[Place, str] = field(default_factory=dict)
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    hidden: list[range] = field(default_factory=list)
    # For each column, the rows whose formulas have no result.
    uncalculated: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))


class _Reader:
    """Calls the methods `start_NAME` and `end_NAME` for elements, with `text` holding the last one's characters."""

    def __init__(self) -> None:
        self.text: list[str] = []

    def parse(self, stream: IO[bytes]) -> None:
        starts: dict[str, Callable[[Attributes], None] | None] = {}
        ends: dict[str, Callable[[], None] | None] = {}

        def start(tag: str, attributes: Attributes) -> None:
            if tag not in starts:
                name = tag.rpartition(":")[2].replace("-", "_")
                starts[tag], ends[tag] = getattr(self, f"start_{name}", None), getattr(self, f"end_{name}", None)
            self.text.clear()
            if handle := starts[tag]:
                handle(attributes)

        parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.CharacterDataHandler = start, self.text.append
        parser.EndElementHandler = lambda tag: (handle := ends[tag]) and handle()
        parser.ParseFile(stream)


class _XlsxSheet(_Reader):
    def __init__(self, *, is_stale: bool) -> None:
        super().__init__()
        self.facts = SheetFacts()
        self._is_stale = is_stale
        self._row = self._column = -1
        self._kind, self._value, self._has_formula = "", "", False
        self.calculated: set[int] = set()
        self.zeros: dict[int, list[int]] = defaultdict(list)

    def start_row(self, attributes: Attributes) -> None:
        self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
        if attributes.get("hidden") in _TRUE:
            self.facts.hidden.append(range(self._row, self._row + 1))

    def start_c(self, attributes: Attributes) -> None:
        self._row, self._column = _place(attributes["r"]) if "r" in attributes else (self._row, self._column + 1)
        self._kind, self._value, self._has_formula = attributes.get("t", ""), "", False

    def end_f(self) -> None:
        self._has_formula = True

    def end_v(self) -> None:
        self._value = "".join(self.text)

    def end_c(self) -> None:
        facts, row, column = self.facts, self._row, self._column
        if self._value or self._kind == "inlineStr":
            facts.rows, facts.columns = max(facts.rows, row + 1), max(facts.columns, column + 1)
        if self._kind == "e":
            facts.errors[row, column] = self._value
        if self._has_formula:
            if not self._value and self._kind not in ("str", "inlineStr"):
                facts.uncalculated[column].append(row)
            elif self._is_stale and self._value == "0" and self._kind != "b":
                self.zeros[column].append(row)
            else:
                self.calculated.add(column)


def _place(reference: str) -> Place:
    letters = reference.rstrip("0123456789")
    column = 0
    for letter in letters.upper():
        column = 26 * column + ord(letter) - 64
    return int(reference[len(letters) :]) - 1, column - 1


def xlsx_facts(archive: zipfile.ZipFile, sheet: str) -> SheetFacts:
    book, links = (
        ElementTree.fromstring(archive.read(f"xl/{name}")) for name in ("workbook.xml", "_rels/workbook.xml.rels")
    )
    entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    member = archive.getinfo(target[1:] if target.startswith("/") else f"xl/{target.removeprefix('xl/')}")
    # A program that cannot calculate stores 0 for each formula, and asks Excel to do it.
    is_stale = any(each.get("fullCalcOnLoad") in _TRUE for each in book.iterfind("{*}calcPr"))
    reader = _XlsxSheet(is_stale=is_stale)
    with archive.open(member) as stream:
        if member.file_size < _TRUSTED_ABOVE or not _is_ordinary(stream, (*_SIGNS, *[b"f>"] * is_stale)):
            stream.seek(0)
            reader.parse(stream)
    for column in reader.zeros.keys() - reader.calculated:
        reader.facts.uncalculated[column] += reader.zeros[column]
    return reader.facts


def _is_ordinary(stream: IO[bytes], signs: tuple[bytes, ...]) -> bool:
    """Whether a sheet declares a size within the limit, and shows no sign of anything to report."""
    parser, chunk = ElementTree.XMLPullParser(["start"]), stream.read(_CHUNK)  # type: ignore[var-annotated]
    parser.feed(chunk[:4096])
    declared = [each.get("ref", "") for _, each in parser.read_events() if each.tag.endswith("}dimension")]  # type: ignore[misc,union-attr]
    if not declared or ":" not in declared[0]:
        return False
    row, column = _place(declared[0].partition(":")[2])
    while chunk and not any(sign in chunk for sign in signs):
        chunk = (more := stream.read(_CHUNK)) and chunk[-16:] + more
    return not chunk and (row + 1) * (column + 1) <= limits.WORKBOOK_CELLS


class _OdsBook(_Reader):
    def __init__(self) -> None:
        super().__init__()
        self.sheets: dict[str, SheetFacts] = {}
        self._facts = SheetFacts()
        self._rows = self._columns = range(0)
        self._is_error = False

    def start_table(self, attributes: Attributes) -> None:
        self._facts, self._rows = self.sheets.setdefault(attributes.get("table:name", ""), SheetFacts()), range(0)

    def start_table_row(self, attributes: Attributes) -> None:
        self._rows, self._columns = _following(self._rows, attributes.get("table:number-rows-repeated")), range(0)
        if attributes.get("table:visibility", "visible") != "visible":
            self._facts.hidden.append(self._rows)

    def start_table_cell(self, attributes: Attributes) -> None:
        self._columns = _following(self._columns, attributes.get("table:number-columns-repeated"))
        facts, row, column = self._facts, self._rows.start, self._columns.start
        self._is_error = attributes.get("calcext:value-type") == "error"
        if "office:value-type" in attributes:
            facts.rows, facts.columns = max(facts.rows, self._rows.stop), max(facts.columns, self._columns.stop)
        elif "table:formula" in attributes:
            facts.uncalculated[column].append(row)
        down, across = (int(attributes.get(f"table:number-{each}-spanned", 1)) for each in ("rows", "columns"))
        if down * across > 1:
            facts.merges.append(((row, column), (row + down - 1, column + across - 1)))

    start_covered_table_cell = start_table_cell

    def end_p(self) -> None:
        facts, row, column = self._facts, self._rows.start, self._columns.start
        if self._is_error and facts.rows * facts.columns <= limits.WORKBOOK_CELLS:
            text = "".join(self.text)
            # LibreOffice has errors of its own, such as Err:502.
            places = ((each, other) for each in self._rows for other in self._columns)
            facts.errors |= dict.fromkeys(places, text if text.startswith("#") else "#ERROR")
        # A formula whose result is empty text has no type, but it does have a paragraph.
        if facts.uncalculated.get(column, [])[-1:] == [row]:
            facts.uncalculated[column].pop()


def _following(last: range, repeats: str | None) -> range:
    return range(last.stop, last.stop + int(repeats or 1))


def ods_facts(archive: zipfile.ZipFile) -> dict[str, SheetFacts]:
    reader = _OdsBook()
    with archive.open("content.xml") as stream:
        reader.parse(stream)
    return reader.sheets


def without_durations(archive: zipfile.ZipFile) -> io.BytesIO:
    """A copy in which [h]:mm is a plain number. calamine fails on a row whose duration is too long for Python."""
    styles, copy = ElementTree.fromstring(archive.read("xl/styles.xml")), io.BytesIO()
    for each in styles.iter():
        if re.search(r"(?i)\[(h+|m+|s+)\]", each.get("formatCode", "")):
            each.set("formatCode", "General")
        elif each.get("numFmtId") == "46":
            each.set("numFmtId", "0")
    with zipfile.ZipFile(copy, "w") as plain:
        for name in archive.namelist():
            plain.writestr(name, ElementTree.tostring(styles) if name == "xl/styles.xml" else archive.read(name))
    return copy
