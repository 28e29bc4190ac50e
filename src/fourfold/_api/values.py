"""What options take, and the parsers that several share. Each takes text too, as a flag gives it."""

import os
from collections.abc import Iterable, Sequence, Sized
from typing import Any, Protocol

import numpy as np

from fourfold._core.errors import refusal
from fourfold._core.spelling import folded, proportion
from fourfold._words.message import OptionName


class SupportsArray(Protocol):
    def __array__(self) -> Any: ...


Number = float | str
Whole = int | str
Numbers = Number | Iterable[Number]
Names = str | Sequence[str]
FilePath = str | os.PathLike[str]
# A column's name or place, or the column itself: a list, an array, a series or a tensor.
Column = str | int | Iterable[Any] | Sized | SupportsArray
Labels = str | float | Sequence[str | float]


def is_scalar(value: object) -> bool:
    """An array of no dimensions. A Spark Connect frame answers any attribute, with a column."""
    return isinstance(dimensions := getattr(value, "ndim", None), int) and dimensions == 0


def listed(value: Any) -> list[Any]:
    """A repeatable flag's keyword takes one value or several."""
    if value is None:
        return []
    if isinstance(value, str | bytes | os.PathLike) or not isinstance(value, Iterable) or is_scalar(value):
        return [value]
    return list(value)


def text(value: object, name: str) -> str:
    return str(value)


def is_on(value: Any, name: str) -> bool:
    if not (np.isscalar(value) and value in (True, False)):
        raise refusal("error.not_a_switch", name=name, value=value)
    return bool(value)


def choice(value: object, name: str, choices: Sequence[str]) -> Any:
    word = folded(str(value)).replace("_", "-")
    if word not in choices:
        raise refusal("error.not_a_choice", option=OptionName(name), value=value, choices=list(choices))
    return word


def inner_proportion(value: object, name: str) -> float:
    """Strictly between 0 and 1."""
    return proportion(value, name, ends=False)


def confidence(value: object, name: str) -> float:
    level = inner_proportion(value, name)
    if not 0.5 <= level <= 0.9999:
        raise refusal("error.not_a_confidence", option=OptionName(name), value=value)
    return level
