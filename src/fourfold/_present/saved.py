"""A report as a `.fourfold` file, and back."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from fourfold._core.errors import refusal
from fourfold._core.provenance import Provenance
from fourfold._core.storing.envelope import sealed
from fourfold._core.storing.values import as_record
from fourfold._present.report import Report
from fourfold._words.terms import Terms
from fourfold._words.texts import Lang

_MOST_CUTS = 10_000
_SETTINGS: dict[str, Any] = {"lang": Lang, "terms": Terms, "command": str, "steps": bool, "lists_cuts": bool}


def as_saved(report: Report[Any]) -> bytes:
    if report.as_read is not None:
        raise refusal("error.plain_json")
    if report.lists_cuts and any(
        len(each) > _MOST_CUTS for each in next(iter(report.sheets().values())).columns.values()
    ):
        raise refusal("error.too_many_cuts_to_save", limit=_MOST_CUTS)
    # A file is known by its name and hash. Where it lay means nothing on another machine.
    origins = tuple(replace(each, path=None, stamp=None, digest=each.sha256) for each in report.provenance.origins)
    settings = {name: getattr(report, name) for name in _SETTINGS}
    provenance = replace(report.provenance, origins=origins)
    return sealed(report.kind, {**settings, "provenance": provenance, "record": report.record})


def report_from(kind: str, record_type: Any, content: Mapping[str, Any]) -> Report[Any]:
    settings = {name: as_record(content[name], hint) for name, hint in _SETTINGS.items()}
    provenance = as_record(content["provenance"], Provenance)
    return Report(kind, as_record(content["record"], record_type), provenance=provenance, **settings)
