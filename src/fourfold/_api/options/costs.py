"""What each kind of error costs."""

from fourfold._api.declaring import Option, option
from fourfold._api.options.planning import Planning
from fourfold._api.values import Number
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import Metric, expected_cost
from fourfold._core.metrics.names import find_metric
from fourfold._core.spelling import name_key, number
from fourfold._words.texts import LANGUAGES, term


class Costs(Planning):
    cost_fn: Option[Number, float | None] = option(number)
    cost_fp: Option[Number, float | None] = option(number)

    def objective(self, name: str) -> Metric:
        names = (name_key(each) for lang in LANGUAGES for each in ("cost", *term("cost", lang)["names"]))
        if name_key(name) not in names:
            if self.given.keys() & {"cost_fn", "cost_fp"}:
                raise refusal("error.costs_unused")
            return find_metric(name)
        self.require_all("cost_fn", "cost_fp")
        miss, false_alarm = self.cost_fn or 0.0, self.cost_fp or 0.0
        if min(miss, false_alarm) < 0 or not 0 < miss + false_alarm < 1e100:
            raise refusal("error.bad_costs")
        return expected_cost(miss, false_alarm)
