"""`sample_size`."""

from typing import Unpack

from fourfold._analyses.questions import sample_size as sizes
from fourfold._api.calls import Delivery, public
from fourfold._api.options import (
    Number,
    Numbers,
    OutputOptions,
    confidence,
    listed,
    refuse_together,
    require_all,
)
from fourfold._api.result import Result
from fourfold._core.errors import refusal
from fourfold._core.spelling import proportion
from fourfold._words.message import OptionName


class SampleSizeResult(Result[sizes.SampleSize]):
    @property
    def n(self) -> int:
        return self._report.record.subjects

    @property
    def n_for_sensitivity(self) -> int | None:
        return self._subjects("sensitivity")

    @property
    def n_for_specificity(self) -> int | None:
        return self._subjects("specificity")

    def _subjects(self, metric: str) -> int | None:
        need = self._report.record.needs.get(metric)
        return need.subjects if need else None


@public
def sample_size(
    *,
    sensitivity: Number | None = None,
    specificity: Number | None = None,
    prevalence: Number | None = None,
    half_width: Number | None = None,
    lower_bound: Numbers | None = None,
    power: Number | None = None,
    level: Number = 0.95,
    **options: Unpack[OutputOptions],
) -> SampleSizeResult:
    """The subjects needed for intervals of a `half_width`, or for their lower limits to clear a `lower_bound`.

    Give the expected `sensitivity`, `specificity` or both. Two bounds are for those two, in that order.
    `power` is 80% unless given.
    """
    delivery = Delivery(options)
    refuse_together(half_width=half_width, lower_bound=lower_bound)
    refuse_together(half_width=half_width, power=power)
    both = {"sensitivity": sensitivity, "specificity": specificity}
    expected = {
        name: proportion(value, name, ends=half_width is None) for name, value in both.items() if value is not None
    }
    require_all(prevalence=prevalence, **({} if expected else both))
    share, sureness = proportion(prevalence, "prevalence", ends=False), confidence(level, "level")
    if half_width is not None:
        width = proportion(half_width, "half_width", ends=False)
        record = sizes.for_half_width(expected, share, width, sureness)
    elif bounds := [proportion(each, "lower_bound", ends=False) for each in listed(lower_bound)]:
        if len(bounds) > len(expected):
            raise refusal("error.bound_for_each")
        record = sizes.for_lower_bound(
            expected, share, bounds, confidence(0.8 if power is None else power, "power"), sureness
        )
    else:
        raise refusal("error.one_flag_needed", options=[OptionName("half_width"), OptionName("lower_bound")])
    return SampleSizeResult(delivery.report("sample_size", record), delivery.format)
