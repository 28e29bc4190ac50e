"""What people put around a table: titles above it, blank rows in it, totals below it."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from fourfold._core.errors import refusal
from fourfold._core.provenance import Origin
from fourfold._core.spelling import name_key
from fourfold._inputs.columns import COMPLETE_FIT, fit
from fourfold._inputs.request import Request

HEADER_WITHIN = 200
# A total and a mean may both close a table.
CLOSING_ROWS = 2
_TOTALS = frozenset(
    "total totals subtotal grandtotal sum average mean 合計 総計 小計 総合計 計 平均 summe gesamt".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Header:
    """`number` is the row or line on which it ends. `rank` says how surely this is the header."""

    number: int
    names: list[str]
    rank: tuple[int, int]

    @property
    def is_complete(self) -> bool:
        return self.rank[0] == COMPLETE_FIT


def find_header(rows: Iterable[tuple[int, list[str]]], request: Request) -> Header | None:
    """The first row that names the wanted columns; failing that, the likeliest, for a message to list."""
    best, given = None, request.file.header_row
    for number, names in rows:
        if given is not None and number < given:
            continue
        if not is_blank(names):
            header = Header(number, names, (fit(request, names), sum(bool(name.strip()) for name in names)))
            best = header if best is None or header.rank > best.rank else best
        if given is not None or (best and best.is_complete):
            break
    return best


def is_empty(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell.strip())


def is_blank(row: Iterable[object]) -> bool:
    return all(map(is_empty, row))


def refuse_totals(
    suspects: Iterable[tuple[int, Sequence[object]]], occurrences: Callable[[int, str], int], origin: Origin
) -> None:
    """Suspects are the closing rows and those with no truth. A word that also leads other rows is data."""
    first_rows: dict[tuple[int, str], int] = {}
    times: Counter[tuple[int, str]] = Counter()
    for number, row in suspects:
        column, lead = next(((place, cell) for place, cell in enumerate(row) if not is_empty(cell)), (0, None))
        if isinstance(lead, str) and name_key(lead).rstrip(":") in _TOTALS:
            first_rows.setdefault((column, lead), number)
            times[column, lead] += 1
    for (column, lead), number in first_rows.items():
        if occurrences(column, lead) <= times[column, lead]:
            raise refusal("error.total_row", place=origin.row(number), word=lead)
