"""`explain`."""

from dataclasses import KW_ONLY, replace

from fourfold._analyses.questions import explanation
from fourfold._api.command import Command
from fourfold._api.declaring import Option, one_of, option
from fourfold._api.public import public
from fourfold._api.result import Result
from fourfold._api.values import (
    listed,
)
from fourfold._core.errors import refusal
from fourfold._core.metrics.catalogue import PURPOSES
from fourfold._words.message import OptionName


class ExplanationResult(Result[explanation.Explanation]):
    """What `explain` returns. Print it, or take its `to_dict()`.

    Examples
    --------
    >>> ff.explain("recall").to_dict()["kind"]
    'explanation'
    """

    kind = "explanation"


def _words(value: object, name: str) -> str:
    return " ".join(map(str, listed(value)))


class Explain(Command[ExplanationResult], kw_only=False):
    """What a metric or a cell means, by any of its names; the metrics for a `purpose`; or the whole glossary.

    Returns
    -------
    ExplanationResult

    Examples
    --------
    >>> "TP" in str(ff.explain("再現率"))
    True
    """

    operands = ("name",)

    name: Option[str, str | None] = replace(option(_words), is_repeatable=True)
    _: KW_ONLY
    purpose: Option[str, str | None] = one_of(PURPOSES)

    def run(self) -> ExplanationResult:
        if self.name is not None and self.purpose is not None:
            raise refusal("error.flags_clash", options=["NAME", OptionName("purpose")])
        if self.purpose is not None:
            record = explanation.explain_purpose(self.purpose)
        else:
            record = explanation.glossary() if self.name is None else explanation.explain_name(self.name)
        return self.deliver(ExplanationResult, record)


explain = public(Explain)
