"""Data that were read by the rules, but perhaps not as they were meant."""

from collections.abc import Iterator, Mapping, Sequence

from fourfold._core.provenance import Meaning
from fourfold._core.spelling import name_key
from fourfold._core.summaries.rows import Rows
from fourfold._inputs.columns import Selection
from fourfold._words.message import Message

_MANY_MISSING = 0.1
_COUNT_HEADERS = ("count", "counts", "n", "freq", "frequency", "件数", "度数", "個数", "人数", "例数")


def doubtful_labels(meanings: Mapping[str, Meaning]) -> Iterator[Message]:
    for label, meaning in meanings.items():
        yield Message("finding.label_in_doubt", label=label, meaning=Message(f"view.{meaning}_label"))


def many_missing(rows: Rows, missing_by_column: Mapping[str, int]) -> Iterator[Message]:
    """A blank often means negative, or too low to measure. Leaving those out flatters a test."""
    if rows.missing and rows.missing >= _MANY_MISSING * rows.read:
        column = max(missing_by_column, key=missing_by_column.__getitem__)
        yield Message("finding.many_missing", column=column, share=missing_by_column[column] / rows.read)


def unused_counts(header: Sequence[str], selection: Selection) -> Iterator[Message]:
    """A table of frequencies, read as one case a row."""
    if not (selection.count or selection.weight):
        used = {column.index for column in selection.columns}
        for place, name in enumerate(header):
            if place not in used and name_key(name) in _COUNT_HEADERS:
                yield Message("finding.count_unused", column=name.strip())
