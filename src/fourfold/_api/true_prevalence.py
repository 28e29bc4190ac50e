"""`true_prevalence`."""

from typing import Literal, Unpack

from fourfold._analyses.questions import true_prevalence as survey
from fourfold._api.calls import Delivery, public
from fourfold._api.options import (
    Number,
    OutputOptions,
    Whole,
    inference_of,
    require_all,
)
from fourfold._api.result import Result
from fourfold._api.scenario import stated_test
from fourfold._core.estimate import Estimate, worded
from fourfold._core.spelling import whole_number


class TruePrevalenceResult(Result[survey.TruePrevalence]):
    @property
    def apparent_prevalence(self) -> Estimate:
        return worded(self._report.record.apparent, self._report.lang)

    @property
    def true_prevalence(self) -> Estimate:
        return worded(self._report.record.true, self._report.lang)


@public
def true_prevalence(
    *,
    positives: Whole | None = None,
    tested: Whole | None = None,
    sensitivity: Number | None = None,
    specificity: Number | None = None,
    level: Number = 0.95,
    interval: Literal["wilson", "exact", "bootstrap", "none"] = "wilson",
    resamples: Whole = 2000,
    seed: Whole = 0,
    **options: Unpack[OutputOptions],
) -> TruePrevalenceResult:
    """The prevalence behind a rate of positive results, from a test of known sensitivity and specificity."""
    delivery = Delivery(options)
    require_all(positives=positives, tested=tested, sensitivity=sensitivity, specificity=specificity)
    size = whole_number(tested, "tested", 1)
    inference = inference_of({"level": level, "interval": interval, "resamples": resamples, "seed": seed})
    test = stated_test(sensitivity, specificity)
    record = survey.true_prevalence(whole_number(positives, "positives", 0, size), size, test, inference)
    return TruePrevalenceResult(delivery.report("true_prevalence", record), delivery.format)
