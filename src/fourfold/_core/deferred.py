"""A part of a record that is worked out only when it is first wanted."""

from typing import Generic, TypeVar

from fourfold._core.errors import refusal

Source = TypeVar("Source")


class Deferred(Generic[Source]):
    """Its cached properties are plain data, made from a `source` that stays in memory.

    Saving works them all out. A loaded one has them, and no source.
    """

    def __init__(self, source: Source | None = None) -> None:
        self._source = source

    @property
    def is_live(self) -> bool:
        return self._source is not None

    @property
    def source(self) -> Source:
        if self._source is None:
            raise refusal("error.needs_the_data")
        return self._source
