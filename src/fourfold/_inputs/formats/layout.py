"""What people put around a table: titles above it, blank rows in it, totals below it."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal

import numpy as np

from fourfold._core.arrays import Bools
from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._core.spelling import name_key, plain_number
from fourfold._inputs.columns import COMPLETE_FIT, Column, Selection, fit
from fourfold._inputs.labels.vocabulary import label_key, usual
from fourfold._inputs.request import Request

HEADER_WITHIN = 200
_TOP_ROWS = 50
# A total and a mean may both close a table.
_CLOSING_ROWS = 2
# A total's name stands in one of a row's first cells.
LEADING_CELLS = 2
_SURE_TOTAL = r"合\s*計|小\s*計|総\s*計|(?i:grand total)"
_ANY_TOTAL = r"計|(?i:total)"
_TOTALS = "(sub|grand)?totals?|総?合計|総計|小計|計|summe|gesamt"
_STATISTICS = (
    "sum|average|avg|mean|median|min(imum)?|max(imum)?|sd|std|st(andard)?dev(iation)?|count"
    "|(平均|最大|最小)値?|中央値|標準偏差|(件|例|陽性|陰性)数|陽性率"
)
_TOTAL, _SUMMARY = (re.compile(rf"({words}):?(\(.*\))?") for words in (_TOTALS, f"{_TOTALS}|{_STATISTICS}"))


@dataclass(frozen=True)
class Header:
    """`number` is the row or line on which it ends. `rank` says how surely this is the header."""

    number: int
    names: list[str]
    rank: tuple[int, int]

    @property
    def is_complete(self) -> bool:
        return self.rank[0] == COMPLETE_FIT

    def top_rows(self, rows: Iterable[tuple[int, list[str]]]) -> list[list[str]]:
        return list(islice((row for number, row in rows if number > self.number and not is_blank(row)), _TOP_ROWS))


def find_header(rows: Iterable[tuple[int, list[str]]], request: Request) -> Header | None:
    """The first row that names the wanted columns; failing that, the likeliest, for a message to list."""
    best, given = None, request.file.header_row
    for number, names in rows:
        if given is not None and number < given:
            continue
        if not is_blank(names):
            header = Header(number, names, (fit(request, names), sum(map(_could_be_a_name, names))))
            best = header if best is None or header.rank > best.rank else best
        if given is not None or (best and best.is_complete):
            break
    return best


def _could_be_a_name(cell: str) -> bool:
    return bool(cell.strip()) and plain_number(cell.strip()) is None


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_blank(row: Iterable[object]) -> bool:
    return all(map(is_empty, row))


def stray_header(
    cells: Mapping[Column, Any], entry: int, *, is_under_header: bool
) -> Literal["repeated_header", "second_header"] | None:
    """Whether a row repeats the header, or continues it: units or subheadings, words that no other row holds."""
    if all(name_key(str(each[entry])) == name_key(column.name) for column, each in cells.items()):
        return "repeated_header"

    def could_head(column: Any) -> bool:
        cell = column[entry]
        is_word = isinstance(cell, str) and not (usual(label_key(cell)) or re.search(r"\d", cell))
        return is_empty(cell) or (is_word and all(column[at] != cell for at in range(len(column))[1:_TOP_ROWS]))

    return "second_header" if is_under_header and all(map(could_head, cells.values())) else None


def refuse_totals(
    suspects: Iterable[tuple[int, Sequence[object]]],
    occurrences: Callable[[int, str], int],
    selection: Selection,
    origin: Origin,
) -> None:
    """Suspects are the closing rows, those with no truth, and those that match `total_words`.

    A doubtful word is data if it also stands in other rows, or if its column names groups.
    """
    names = {column.index for column in (*selection.by, selection.cluster) if column}
    first_rows: dict[tuple[int, str], int] = {}
    times: Counter[tuple[int, str]] = Counter()
    for number, row in suspects:
        cells = ((column, cell) for column, cell in enumerate(row) if not is_empty(cell))
        for words, (column, cell) in zip((_SUMMARY, _TOTAL), cells, strict=False):
            if isinstance(cell, str) and words.fullmatch(name_key(cell[:40])):
                first_rows.setdefault((column, cell), number)
                times[column, cell] += 1
    for (column, cell), number in first_rows.items():
        if re.search(_ANY_TOTAL if selection.count else _SURE_TOTAL, cell):
            raise refusal("error.total_row", place=origin.row(number), word=cell)
        if column not in names and occurrences(column, cell) <= times[column, cell]:
            raise refusal("error.total_row-doubtful", place=origin.row(number), word=cell)


def total_words(selection: Selection) -> str:
    """What makes any row a suspect. In a table of counts, a total row would look just like a case."""
    return _ANY_TOTAL if selection.count else f"{_SURE_TOTAL}|(?i:sub-?total)"


def suspect_places(has_truth: Bools) -> Bools:
    """The rows with no truth, and the last that have one: notes may stand below a total."""
    is_suspect = ~has_truth
    is_suspect[np.flatnonzero(has_truth)[-_CLOSING_ROWS:]] = True
    return is_suspect
