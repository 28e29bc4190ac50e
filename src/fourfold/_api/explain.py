"""`explain`."""

from typing import Unpack

from fourfold._analyses.questions import explanation
from fourfold._api.calls import Delivery, public
from fourfold._api.options import OutputOptions, choice
from fourfold._api.result import Result
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import PURPOSES


@public
def explain(
    name: str | None = None, *, purpose: str | None = None, **options: Unpack[OutputOptions]
) -> Result[explanation.Explanation]:
    """What a metric or a cell means, by any of its names; the metrics for a `purpose`; or the whole glossary."""
    delivery = Delivery(options)
    if name is not None and purpose is not None:
        raise refusal("error.flags_clash", options=["NAME", "--purpose"])
    if purpose is not None:
        record = explanation.explain_purpose(choice(purpose, "purpose", PURPOSES))
    else:
        record = explanation.glossary() if name is None else explanation.explain_name(str(name))
    return Result(delivery.report("explanation", record), delivery.format)
