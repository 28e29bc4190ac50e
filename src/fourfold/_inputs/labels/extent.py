"""How far a column's numbers reach, and what lies outside them: bounds, and codes that nobody named."""

import math
import re
from collections.abc import Iterator

import numpy as np

from fourfold._core.arrays import Floats
from fourfold._core.errors import refusal
from fourfold._core.kernels.parallel import spans
from fourfold._core.provenance import Bound
from fourfold._core.spelling import folded
from fourfold._words.figures import exact
from fourfold._words.message import Message, OptionName

# Surveys tell "refused" from "unknown" by 997, 998 and 999, or by 777, 888 and 999.
_RUNS = [int(digit * (size - 1) + last) for size in range(3, 10) for digit, last in ("99", "98", "97", "88", "77")]
_NINES = (98, 99, *_RUNS, 99.9, 99.99, 999.9, 999.99, 9999.9)
_USUAL_CODES = frozenset([-1, -7, -8, -9, *_NINES, *(-code for code in _NINES)])
# Some instruments spell it with a Cyrillic letter.
_NAMES_A_CT = re.compile(r"(^|[^a-z])c[tqp\u0442](value)?($|[^a-z])")
_LEAST_CT = 5
# Both ends are found while a chunk is in the cache.
_CHUNK = 1 << 16


class Extent:
    """One column over all batches and files. Usual codes at either end are kept apart from `low` and `high`."""

    def __init__(self, name: str, *, is_lower_positive: bool) -> None:
        """Where lower is positive, a 0 that means no signal would be the strongest result."""
        self.name = name
        self.low, self.high = math.inf, -math.inf
        self.bounds: dict[Bound, Message] = {}
        # Cells as written that were ranked under (True) or over (False) every number.
        self.beyond: dict[bool, set[str]] = {True: set(), False: set()}
        self._codes: set[float] = set()
        self._suspects = _USUAL_CODES | ({0} if is_lower_positive or _NAMES_A_CT.search(folded(name)) else set())

    def add(self, values: Floats) -> None:
        while len(values):
            chunks = [values[chunk] for chunk in spans(len(values), _CHUNK)]
            lows, highs = zip(*((np.fmin.reduce(chunk), np.fmax.reduce(chunk)) for chunk in chunks), strict=True)
            ends = np.fmin.reduce(lows), np.fmax.reduce(highs)
            low, high = (float(str(end)) for end in ends)
            if math.isnan(low):
                return
            is_apart = [math.isinf(end) or end in self._suspects for end in (low, high)]
            if not any(is_apart):
                self.low, self.high = min(self.low, low), max(self.high, high)
                return
            self._codes |= {low, high} & self._suspects
            values = values[values > ends[0]] if is_apart[0] else values[values < ends[1]]

    def refuse_numbers_beyond_bounds(self) -> None:
        """Beside a 1, nobody can say where <3 ranks."""
        numbers = [*filter(math.isfinite, (self.low, self.high)), *self._codes]
        for is_below, outermost, innermost in ((True, min, max), (False, max, min)):
            if not (own := [bound for bound in self.bounds if bound.is_below == is_below]):
                continue
            bound = innermost(own, key=lambda each: (each.limit, each.is_inclusive == is_below, each.text))
            opposite = [each.limit for each in self.bounds if each.is_below != is_below and each.limit != bound.limit]
            if bound.covers(number := outermost(numbers + opposite, default=math.nan)):
                raise refusal(
                    "error.number_beyond_bound" + "-code" * (number in self._unnamed_codes()),
                    column=self.name,
                    text=bound.text,
                    place=self.bounds[bound],
                    number=number,
                    option=bound.option,
                    as_missing=OptionName("missing_value", exact(number)),
                )

    def _unnamed_codes(self) -> list[float]:
        def stands_apart(code: float) -> bool:
            gap = max(self.low - code, code - self.high)
            if code in (0, -1) and self.low >= _LEAST_CT:
                return True
            if code < 0 <= self.low and (code < -1 or self.low % 1 or self.high % 1):
                return True
            return gap > self.high - self.low and code not in (0, -1)

        return sorted(filter(stands_apart, self._codes)) if self.low <= self.high else []

    def rule_doubts(self, rule: str, edge: float) -> Iterator[Message]:
        """Every row on one side, as when 6.8% is held to a rule of 6.5."""
        ends = [*self._codes, *filter(math.isfinite, (self.low, self.high))]
        beyond = [-math.inf if is_below else math.inf for is_below, texts in self.beyond.items() if texts]
        if ends and not min(ends + beyond) <= edge <= max(ends + beyond):
            yield Message("finding.rule_outside", rule=rule, low=min(ends), high=max(ends))

    def doubts(self, *, is_ranked: bool) -> Iterator[Message]:
        for code in self._unnamed_codes():
            key = "finding.missing_code" if code else "finding.missing_code-ct"
            option = OptionName("missing_value", exact(code))
            yield Message(key, column=self.name, value=code, low=self.low, high=self.high, option=option)
        for is_below, texts in self.beyond.items():
            if texts:
                key = "finding.beyond_range-below" if is_below else "finding.beyond_range-above"
                yield Message(key + "-cut" * (not is_ranked), column=self.name, texts=sorted(texts)[:5])
