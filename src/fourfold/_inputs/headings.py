"""The names that a column goes by."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Self

from fourfold._core.spelling import name_key


class Heading(str):
    """A name made of the `parts` in several header rows. A column that only `repeats` another goes by no name."""

    parts: tuple[str, ...]
    repeats: int | None

    def __new__(cls, *parts: str, repeats: int | None = None) -> Self:
        kept = tuple(dict.fromkeys(filter(None, map(str.strip, parts))))
        heading = super().__new__(cls, " ".join(kept))
        heading.parts, heading.repeats = kept, repeats
        return heading


def header_key(name: str) -> str:
    # NumPy's savetxt writes "# " before the first name.
    return name_key(name.removeprefix("# "))


def one_line(name: str) -> str:
    """A heading as it can be typed, though its cell holds several lines."""
    return " ".join(name.strip().splitlines())


class Names:
    """A header, for looking names up in."""

    def __init__(self, header: Sequence[str]) -> None:
        self._whole: defaultdict[str, dict[int, str]] = defaultdict(dict)
        self._partial: defaultdict[str, dict[int, str]] = defaultdict(dict)
        for place, name in enumerate(header):
            if getattr(name, "repeats", None) is None:
                self._whole[header_key(name)][place] = one_line(name)
                parts = getattr(name, "parts", ())
                for part in (*parts, *map(" ".join, zip(parts, parts[1:], strict=False))):
                    self._partial[header_key(part)][place] = one_line(part)

    def find(self, name: str) -> dict[int, str]:
        """The places of the columns that fit this name best, each with the name as the file spells it."""
        key = header_key(name)
        found = self._whole.get(key) or self._partial.get(key, {})
        return {place: each for place, each in found.items() if each == one_line(name)} or found
