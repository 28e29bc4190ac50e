"""From a saved file to the result or the summary that it holds."""

from importlib import import_module
from typing import Any, get_args

from fourfold._api.plain_json import from_plain_json
from fourfold._api.result import Result
from fourfold._core.errors import refusal
from fourfold._core.storing.envelope import as_damage, content_of, read_json
from fourfold._core.storing.values import as_record
from fourfold._core.summaries.additive import ConfusionMatrix, ScoreTable
from fourfold._present.saved import report_from
from fourfold._words.texts import default_language

Loaded = Result[Any] | ConfusionMatrix | ScoreTable
_SUMMARIES: dict[str, type[ConfusionMatrix | ScoreTable]] = {each.kind: each for each in (ConfusionMatrix, ScoreTable)}


def result_type(kind: str, path: object) -> type[Result[Any]]:
    """Every kind of result is a public name."""
    package = import_module("fourfold")
    # The likeliest name comes first, since each that is tried must be imported.
    for name in sorted(package.__all__, key=lambda name: name.lower() != kind.replace("_", "") + "result"):
        if name.endswith("Result") and getattr(found := getattr(package, name), "kind", None) == kind:
            return found  # type: ignore[no-any-return]
    raise refusal("error.saved_unknown_kind", path=str(path), kind=kind)


def loaded(path: object) -> Loaded:
    envelope = read_json(path)
    with as_damage(path):
        if (kind := envelope["kind"]) in _SUMMARIES:
            return as_record(content_of(envelope, path), _SUMMARIES[kind])
        result = result_type(kind, path)
        if "format" not in envelope:
            str(plain := from_plain_json(result, envelope, default_language()))
            return plain
        # The view says what it shows. A result class may share its base with one for another record.
        (record_type,) = get_args(import_module(f"fourfold._present.views.{kind}").data.__annotations__["report"])
        report = report_from(kind, record_type, content_of(envelope, path))
        # A fault is found here, and not by whoever shows the result later.
        report.data(), report.document()
        return result(report, "text")
