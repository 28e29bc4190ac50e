"""Where a result's rows came from, and how they were read: what an auditor needs."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from fourfold._words.message import Message

Meaning = Literal["negative", "positive", "indeterminate", "missing"]


def stamp_of(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


@dataclass
class Origin:
    """One file, sheet or frame."""

    name: str | None = None
    path: Path | None = None
    sheet: str | None = None
    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    # The hash, if it was taken while reading; otherwise the file's size and time as they were then.
    digest: str | None = None
    stamp: tuple[int, int] | None = None

    @property
    def sha256(self) -> str | None:
        """Of the bytes that were read. None for a large file that has changed since."""
        if self.digest is None and self.path is not None:
            import hashlib

            with suppress(OSError), self.path.open("rb") as file:
                digest = hashlib.file_digest(file, "sha256").hexdigest()
                self.digest = digest if stamp_of(self.path) == self.stamp else None
        return self.digest

    def whole(self) -> Message:
        if self.name is None:
            return Message("error.place_data")
        return Message("error.place_sheet" if self.sheet else "error.place_file", file=self.name, sheet=self.sheet)

    def row(self, number: int | None) -> Message:
        if number is None:
            return self.whole()
        return Message("error.place_line" if self.encoding else "error.place_row", within=self.whole(), number=number)

    def encoding_note(self) -> Message | str:
        """A wrong guess at the encoding shows up as an unknown column or label, so those messages name it."""
        return Message("error.read_as", encoding=self.encoding) if self.encoding else ""


@dataclass(frozen=True)
class ColumnUse:
    """A column's role (truth, predicted, score, by, …) and, for labels, what each was taken to mean."""

    role: str
    name: str
    labels: Mapping[str, Meaning] | None = None


@dataclass(frozen=True)
class Provenance:
    origins: tuple[Origin, ...] = ()
    columns: tuple[ColumnUse, ...] = ()
    guessed: tuple[ColumnUse, ...] = ()
    indeterminate_as: str = "exclude"
    # What was read by the rules, but may be a slip.
    doubts: tuple[Message, ...] = ()
