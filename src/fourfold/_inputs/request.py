"""What to read, and how."""

from dataclasses import dataclass, field
from typing import Literal

from fourfold._core.summaries.evidence import OutputKind

MissingChoice = Literal["drop", "error"]
IndeterminateChoice = Literal["exclude", "positive", "negative", "error"]


@dataclass(frozen=True, eq=False)
class ColumnRef:
    """A column of the data by its `header`, or `values` that the caller gave. Results call it `name`."""

    header: str | None = None
    values: object = None
    name: str | None = None


@dataclass(frozen=True)
class LabelFlags:
    positive: tuple[str, ...] = ()
    negative: tuple[str, ...] = ()
    indeterminate: tuple[str, ...] = ()


@dataclass(frozen=True)
class FileOptions:
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None


@dataclass(frozen=True, eq=False)
class Request:
    """With no `truth` or no `tests`, conventional headers are looked for, among the `kinds` allowed."""

    command: str
    truth: ColumnRef | None
    tests: tuple[ColumnRef, ...]
    kinds: tuple[OutputKind, ...]
    by: tuple[ColumnRef, ...] = ()
    count: ColumnRef | None = None
    weight: ColumnRef | None = None
    cluster: ColumnRef | None = None
    id: ColumnRef | None = None
    labels: LabelFlags = field(default_factory=LabelFlags)
    missing: MissingChoice = "drop"
    indeterminate_as: IndeterminateChoice = "exclude"
    lower_is_positive: bool = False
    bins: int | None = None
    threshold: float | None = None
    file: FileOptions = field(default_factory=FileOptions)
    # Of several scores, the places of those in which lower is positive.
    lower_tests: frozenset[int] = frozenset()

    def is_lower_positive(self, test: int) -> bool:
        return self.lower_is_positive or test in self.lower_tests

    @property
    def wanted(self) -> list[ColumnRef]:
        named = (self.truth, *self.tests, *self.by, self.count, self.weight, self.cluster, self.id)
        return [each for each in named if each]
