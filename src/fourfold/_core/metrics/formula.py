"""An expression of the four cells that can compute itself and print itself as text and JavaScript."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fourfold._core.arrays import Numbers
from fourfold._core.summaries.cells import Cells

_OPERATIONS: dict[str, Callable[..., Numbers]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    # NumPy's, which give NaN and infinity where Python's would raise.
    "/": np.divide,
    "sqrt": np.sqrt,
}
_BINDING = {"+": 1, "-": 1, "*": 2, "/": 2}
_TEXT = {"*": "×", "-": "−", "sqrt": "√"} | {cell: cell.upper() for cell in Cells._fields}
_JAVASCRIPT = {"sqrt": "Math.sqrt"}


@dataclass(frozen=True)
class Formula:
    symbol: str | float
    operands: tuple[Formula, ...] = ()

    def __add__(self, other: Formula | float) -> Formula:
        return Formula("+", (self, _formula(other)))

    def __sub__(self, other: Formula | float) -> Formula:
        return Formula("-", (self, _formula(other)))

    def __mul__(self, other: Formula) -> Formula:
        return Formula("*", (self, other))

    def __rmul__(self, factor: float) -> Formula:
        return self if factor == 1 else Formula("*", (_formula(factor), self))

    def __truediv__(self, other: Formula | float) -> Formula:
        return Formula("/", (self, _formula(other)))

    def __call__(self, cells: Cells) -> Numbers:
        """The value, in floating point: products of whole counts would overflow."""
        return self._compiled(cells)

    @cached_property
    def _compiled(self) -> Callable[[Cells], Numbers]:
        """Nested closures, which run several times faster than a walk over the tree."""
        symbol = self.symbol
        if not isinstance(symbol, str):
            return lambda _: symbol
        if not self.operands:
            place = Cells._fields.index(symbol)
            return lambda cells: cells[place] * 1.0
        operation, (first, *rest) = _OPERATIONS[symbol], [operand._compiled for operand in self.operands]
        if not rest:
            return lambda cells: operation(first(cells))
        second = rest[0]
        return lambda cells: operation(first(cells), second(cells))

    def __reduce__(self) -> tuple[type[Formula], tuple[object, ...]]:
        return Formula, (self.symbol, self.operands)

    def text(self, cell_texts: Mapping[str, str] | None = None) -> str:
        return self._written({**_TEXT, **(cell_texts or {})})

    def javascript(self) -> str:
        """An expression of the variables tp, fn, fp and tn."""
        return self._written(_JAVASCRIPT)

    def _written(self, spellings: Mapping[str, str], within: int = 0) -> str:
        if not isinstance(self.symbol, str):
            return f"{self.symbol:.15g}"
        symbol = spellings.get(self.symbol, self.symbol)
        if not self.operands:
            return symbol
        if len(self.operands) == 1:
            return f"{symbol}({self.operands[0]._written(spellings)})"
        binding = _BINDING[self.symbol]
        left = self.operands[0]._written(spellings, binding + (self.symbol == "/"))
        right = self.operands[1]._written(spellings, binding + (self.symbol in "-/"))
        return f"({left} {symbol} {right})" if binding < within else f"{left} {symbol} {right}"

    @property
    def summed_cells(self) -> frozenset[str]:
        """The cells, if this is a plain sum of cells; otherwise nothing."""
        if self.symbol in Cells._fields:
            return frozenset([str(self.symbol)])
        if self.symbol == "+" and all(parts := [operand.summed_cells for operand in self.operands]):
            return parts[0] | parts[1]
        return frozenset()

    @property
    def is_proportion(self) -> bool:
        if self.symbol != "/":
            return False
        top, bottom = (operand.summed_cells for operand in self.operands)
        return bool(top) and top < bottom

    def empty_denominator(self, cells: Cells) -> Formula | None:
        """The innermost denominator, or factor of one, that is zero for these cells."""
        for operand in self.operands:
            if found := operand.empty_denominator(cells):
                return found
        if self.symbol == "/" and self.operands[1](cells) == 0:
            return self.operands[1]._zero_factor(cells)
        return None

    def _zero_factor(self, cells: Cells) -> Formula:
        if self.symbol not in ("*", "/", "sqrt"):
            return self
        return next((part._zero_factor(cells) for part in self.operands if part(cells) == 0), self)


def _formula(value: Formula | float) -> Formula:
    return value if isinstance(value, Formula) else Formula(float(value))


def sqrt(formula: Formula) -> Formula:
    return Formula("sqrt", (formula,))


TP, FN, FP, TN = (Formula(cell) for cell in Cells._fields)
TOTAL = TP + FN + FP + TN
