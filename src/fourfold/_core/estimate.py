"""A value with its interval, or with the reason why either is absent."""

import math
from dataclasses import dataclass, field, replace

from fourfold._words.message import Message
from fourfold._words.texts import Lang


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A metric's `value`, its limits `low` and `high`, and the `method` that gave them.

    An undefined value is NaN and absent limits are None; `reason` then says why.
    The AUC also has `standard_error` and, when binned, `bounds`. A difference has `p`, `p_adjusted`
    and `p_method`.
    """

    value: float
    low: float | None = None
    high: float | None = None
    method: str | None = None
    standard_error: float | None = field(default=None, repr=False)
    bounds: tuple[float, float] | None = field(default=None, repr=False)
    p: float | None = field(default=None, repr=False)
    p_adjusted: float | None = field(default=None, repr=False)
    p_method: str | None = field(default=None, repr=False)
    _why: Message | None = field(default=None, repr=False)
    _lang: Lang = field(default="en", repr=False, compare=False)

    @property
    def reason(self) -> str | None:
        return self._why.text(self._lang) if self._why else None

    def __float__(self) -> float:
        return self.value

    def __format__(self, format_spec: str) -> str:
        return format(self.value, format_spec) if format_spec else str(self)


def undefined(why: Message) -> Estimate:
    return Estimate(value=math.nan, _why=why)


def without_interval(value: float, why: Message) -> Estimate:
    return Estimate(value=float(value), _why=why)


def with_interval(value: float, limits: tuple[float, float], method: str, span: tuple[float, float]) -> Estimate:
    """An estimate whose limits are made to hold its value and to stay within `span`."""
    if math.isnan(limits[0]) or math.isnan(limits[1]):
        return without_interval(value, Message("reason.no_limits"))
    low, high = max(min(limits[0], value), span[0]), min(max(limits[1], value), span[1])
    return Estimate(value=float(value), low=float(low), high=float(high), method=method)


def has_width(estimate: Estimate) -> bool:
    return estimate.low is not None and estimate.high is not None and estimate.high > estimate.low + 1e-14


def worded(estimate: Estimate, lang: Lang) -> Estimate:
    return replace(estimate, _lang=lang)


def why(estimate: Estimate) -> Message | None:
    return estimate._why
