"""A command to try, where the columns were not named. `rows` are a table's first, as text, if they are at hand."""

import re
from collections.abc import Mapping, Sequence

from fourfold._core.spelling import folded, plain_number
from fourfold._inputs.labels.vocabulary import MISSING, label_key, usual
from fourfold._inputs.request import Request
from fourfold._words.shell import command_line

TopRows = Sequence[Sequence[str]]
_NAMES_ROWS = re.compile(r"(^|[^a-z])(id|no|name|date|sample|specimen|index)($|[^a-z])|番号|検体|日付|氏名")


def is_cross_table(rows: TopRows) -> bool:
    """Two rows of two counts, perhaps with totals."""
    counts = [folded(cell) for row in rows for cell in row[1:] if cell.strip()]
    is_square = len(rows) in (2, 3) and len(counts) in (2 * len(rows), 3 * len(rows))
    return is_square and all(map(str.isdecimal, counts)) and not set(counts) <= {"0", "1"}


def _kind_of(cells: Sequence[str]) -> str:
    keys = set(map(label_key, cells)) - MISSING
    if keys and all(map(usual, keys)):
        return "known"
    if len(keys) == 2:
        return "two"
    return "numbers" if keys and all(plain_number(key) is not None for key in keys) else "other"


def suggested_command(
    request: Request, file: str, header: Sequence[str], rows: TopRows, found: Mapping[str, str]
) -> str:
    """`found` are the columns that were given or have conventional headers, by their role."""
    kinds = {
        name: _kind_of([row[place] for row in rows if place < len(row)])
        for place, name in enumerate(header)
        if name and name not in found.values() and not _NAMES_ROWS.search(folded(name))
    }

    def take(*preferred: str) -> str:
        name = next((name for kind in preferred for name in kinds if kinds[name] == kind), None)
        kinds.pop(name or "", None)
        return name or "COLUMN"

    truth = (found.get("truth") or take("known", "two", "other")) if request.needs_truth else None
    if not request.kinds:
        return command_line(["--truth", truth])
    role = next((role for role in found if role != "truth"), None)
    if role is None:
        has_calls = "known" in kinds.values() or "numbers" not in kinds.values()
        role = request.kinds[0] if has_calls or "score" not in request.kinds else "score"
    test = found.get(role) or (take("known", "two", "other") if role == "predicted" else take("numbers", "other"))
    if truth is None:
        return command_line([f"--{role}", test])
    return command_line(["fourfold", request.command, file, "--truth", truth, f"--{role}", test])
