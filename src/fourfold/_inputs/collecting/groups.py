"""The groups of `--by` and `--strata`, in an order that the rows cannot change."""

import math
import re
from collections.abc import Sequence

import numpy as np

from fourfold._core import limits
from fourfold._core.arrays import Array, Ints
from fourfold._core.errors import refusal
from fourfold._core.spelling import plain_number
from fourfold._core.summaries.evidence import Grouping
from fourfold._core.summaries.frequencies import Frequencies, joint_ranks
from fourfold._core.summaries.rows import Rows
from fourfold._inputs.collecting.states import INDETERMINATE, MISSING, NEGATIVE, POSITIVE
from fourfold._inputs.labels.registry import Registry
from fourfold._inputs.selection import Column
from fourfold._words.message import OptionName


def positions(names: Sequence[str], ordered: Sequence[str]) -> Ints:
    """Where each name stands in a fixed order, which no order of the rows can change."""
    position = {name: place for place, name in enumerate(ordered)}
    return np.array([position[name] for name in names], dtype=np.int32)


def _natural(name: str) -> tuple[bool, float, str, str]:
    """Numbers by size, L2 before L10, and the blank last."""
    number = plain_number(name)
    return not name, math.inf if number is None else number, re.sub(r"\d+", lambda run: run[0].zfill(20), name), name


def grouping_of(
    grouped: Sequence[tuple[Column, Registry, Ints]], state: Array, frequencies: Frequencies
) -> Grouping | None:
    if not grouped:
        return None
    columns, registries, codes = zip(*grouped, strict=True)
    orders = [
        [*column.bands, ""] if column.edges else sorted(registry.codes, key=_natural)
        for column, registry in zip(columns, registries, strict=True)
    ]
    ranks = [
        positions(list(registry.codes), order).astype(np.uint16)[each]
        for registry, order, each in zip(registries, orders, codes, strict=True)
    ]
    group, groups = joint_ranks(ranks)
    group = group.astype(np.min_scalar_type(4 * groups))
    if groups > limits.GROUPS:
        raise refusal(
            "error.too_many_groups",
            option=OptionName(columns[0].role),
            columns=[column.name for column in columns],
            limit=limits.GROUPS,
        )
    example = np.empty(groups, dtype=np.intp)
    example[group] = np.arange(len(group))
    table = np.bincount(4 * group + state, frequencies.count, 4 * groups).reshape(groups, 4).astype(np.int64)
    # A group whose counts are all 0 was not observed.
    has_rows = table.any(axis=1)
    names = tuple(
        {column.name: order[rank[entry]] for column, order, rank in zip(columns, orders, ranks, strict=True)}
        for entry in example[has_rows]
    )
    rows = (
        Rows(each[NEGATIVE] + each[POSITIVE], each[MISSING], each[INDETERMINATE]) for each in table[has_rows].tolist()
    )
    return Grouping(names, tuple(rows), (np.cumsum(has_rows) - has_rows).astype(group.dtype)[group])
